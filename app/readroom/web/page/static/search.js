// What a search finds: names, exact text, and passages on the topic.

import { get } from "./api.js";
import { el, fill, note } from "./dom.js";
import { entryRow } from "./entries.js";
import { counted } from "./format.js";
import { load, pager } from "./loading.js";
import { mark } from "./marking.js";
import { href } from "./route.js";
import { searchForm } from "./search-form.js";
import { heading } from "./trail.js";

function names(fields, signal) {
  const list = el("ul", { class: "entries" });
  const addPage = async (cursor) => {
    const page = await get("names", { ...fields, cursor }, signal);
    list.append(...page.entries.map((entry) => entryRow(entry, entry.path)));
    return { next: page.cursor, ending: !list.firstChild && note("No name matches.") };
  };
  return [list, pager(addPage, "More names", "names")];
}

const fileHeading = (path, detail) =>
  el("h3", {}, el("a", { href: href("file", { path }) }, path), detail && el("small", {}, detail));

function hitLink(path, { line, place, text, phrase }) {
  const words = el("span", {}, text);
  mark([words], phrase);
  const target = href("file", { path, line, mark: phrase });
  return el("a", { class: "line", "data-number": line, href: target }, words, place && el("small", {}, place));
}

function fileHits(first, fields, signal) {
  const { path } = first;
  const hits = el("div");
  const addPage = async (cursor) => {
    const page = cursor ? await get("hits", { ...fields, path, cursor }, signal) : first;
    hits.append(...page.hits.map((hit) => hitLink(path, hit)));
    return { next: page.cursor };
  };
  const title = fileHeading(path, first.count && counted(first.count, "line"));
  return el("li", {}, title, hits, pager(addPage, "More in this file", `hits in ${path}`));
}

function exactText(fields, signal) {
  const list = el("ul", { class: "matches" });
  const notes = el("div");
  const said = new Set();
  const addPage = async (cursor) => {
    const page = await get("search", { ...fields, cursor }, signal);
    list.append(...page.files.map((file) => fileHits(file, fields, signal)));
    page.notes.forEach((words) => said.add(words));
    fill(notes, said.size > 0 && note([...said].join(" ")));
    return { next: page.cursor, ending: !list.firstChild && note("No file contains that.") };
  };
  return [list, pager(addPage, "More files", "files"), notes];
}

function topics(fields, signal) {
  const passage = ({ path, line, place, text }) => {
    const link = el("a", { class: "passage", href: href("file", { path, line }) }, text);
    return el("li", {}, fileHeading(path, place), link);
  };
  const found = el("div");
  load(found, async () => {
    const { passages, notes } = await get("topics", fields, signal);
    return [
      passages.length ? el("ul", { class: "matches" }, passages.map(passage)) : note("No passage is about that."),
      notes.length > 0 && note(notes.join(" ")),
    ];
  });
  return found;
}

function section(title, content) {
  return el("section", { class: "panel", "aria-label": title }, el("h2", { class: "bar" }, title), content);
}

export function searchView({ fields, signal }) {
  const { path = "", q, regex, within } = fields;
  const isWide = q?.trim() && !regex && !within;
  return [
    heading(path, [], { opening: "Search in " }),
    searchForm(fields, signal),
    isWide && section("Names", names(fields, signal)),
    q && section("Exact text", exactText(fields, signal)),
    isWide && section("On this topic", topics(fields, signal)),
  ];
}
