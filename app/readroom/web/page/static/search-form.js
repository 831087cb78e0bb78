// The one search box.

import { el } from "./dom.js";
import { icon } from "./icons.js";
import { go, href } from "./route.js";

const SWITCHES = { match_case: "Match case", regex: "Regular expression", include_ignored: "Include ignored files" };

export function searchForm(fields, signal) {
  const label = fields.within ? "Search in this file" : "Search names, text and topics";
  const input = el("input", { type: "search", id: "q", name: "q", placeholder: label, "aria-label": label });
  input.value = fields.q ?? "";

  const choice = ([name, text]) => {
    const box = el("input", { type: "checkbox", id: name, name, value: "true", checked: Boolean(fields[name]) });
    box.addEventListener("change", () => form.requestSubmit());
    return el("label", { class: "choice" }, box, text);
  };
  const onsubmit = (event) => {
    event.preventDefault();
    const { path, within } = fields;
    const typed = Object.fromEntries(new FormData(form));
    go(input.value ? href("search", { path, within, ...typed }) : href("files", { path }));
  };
  const form = el(
    "form",
    { class: "search", role: "search", onsubmit },
    el("div", { class: "field" }, input, el("button", {}, icon("search"), "Search")),
    fields.q && Object.entries(SWITCHES).map(choice),
  );

  const focusOnSlash = (event) => {
    if (event.key !== "/" || event.target.matches("input, textarea, select")) return;
    event.preventDefault();
    input.focus();
  };
  addEventListener("keydown", focusOnSlash, { signal });
  return form;
}
