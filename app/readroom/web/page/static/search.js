// The search form, and the view of what it finds in names and in contents.

import { get } from "./api.js";
import { el, fill } from "./dom.js";
import { entryList } from "./entries.js";
import { icon } from "./icons.js";
import { pager } from "./loading.js";
import { go, href } from "./route.js";
import { heading } from "./trail.js";

const SWITCHES = { match_case: "Match case", regex: "Regular expression", include_ignored: "Include ignored files" };

export function searchForm(fields, signal) {
  const label = "Search names and contents";
  const input = el("input", { type: "search", id: "q", name: "q", placeholder: label, "aria-label": label });
  input.value = fields.q ?? "";

  const choice = ([name, text]) => {
    const box = el("input", { type: "checkbox", id: name, name, value: "true", checked: Boolean(fields[name]) });
    box.addEventListener("change", () => form.requestSubmit());
    return el("label", { class: "choice" }, box, text);
  };
  const onsubmit = (event) => {
    event.preventDefault();
    const { path } = fields;
    go(input.value ? href("search", { path, ...Object.fromEntries(new FormData(form)) }) : href("files", { path }));
  };
  const form = el(
    "form",
    { class: "search", role: "search", onsubmit },
    el("div", { class: "field" }, input, el("button", {}, icon("search"), "Search")),
    fields.q && Object.entries(SWITCHES).map(choice),
  );

  const focusOnSlash = (event) => {
    if (event.key !== "/" || event.target === input) return;
    event.preventDefault();
    input.focus();
  };
  addEventListener("keydown", focusOnSlash, { signal });
  return form;
}

/** A regular expression is not highlighted: the browser's engine is not the server's, and could hang on it. */
function highlighted(text, { q, regex, match_case }) {
  if (regex) return text;
  const literal = new RegExp(`(${q.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, match_case ? "" : "i");
  return text.split(literal).map((part, index) => (index % 2 ? el("mark", {}, part) : part));
}

function contentMatches(fields, signal) {
  const { path, q: pattern, regex, include_ignored } = fields;
  const list = el("ul", { class: "matches" });
  const notes = el("div");
  let group;
  const foot = pager(async (cursor) => {
    const query = { path, pattern, regex, include_ignored, ignore_case: !fields.match_case, cursor };
    const page = await get("search", query, signal);
    for (const match of page.matches) {
      if (group?.dataset.path !== match.path) {
        group = list.appendChild(el("li", { "data-path": match.path }, el("h3", {}, match.path)));
      }
      const target = href("file", { path: match.path, line: match.line });
      const text = el("span", {}, highlighted(match.text, fields));
      group.append(el("a", { class: "line", "data-number": match.line, href: target }, text));
    }
    fill(notes, page.notes.map((note) => el("p", { class: "note" }, `The search ${note}.`)));
    return { next: page.cursor, ending: !group && el("p", { class: "note" }, "No file contains that.") };
  }, "Search further");
  return [list, foot, notes];
}

/** What has a * in it is taken for a glob. Anything else may be any part of a name. */
function nameGlob(text) {
  return text.includes("*") ? text : `${text.includes("/") ? "**/" : ""}*${text.replace(/[\\?[\]{},]/g, "\\$&")}*`;
}

function section(title, content) {
  return el("section", { class: "panel", "aria-label": title }, el("h2", { class: "bar" }, title), content);
}

export function searchView({ fields, signal }) {
  const { path = "", q, regex, include_ignored } = fields;
  const noNames = el("p", { class: "note" }, "No name matches.");
  const names = () => entryList({ path, include_ignored, glob: nameGlob(q) }, noNames, signal);
  return [
    heading(path, [], { searching: true }),
    searchForm(fields, signal),
    q && !regex && section("Names", names()),
    q && section("Contents", contentMatches(fields, signal)),
  ];
}
