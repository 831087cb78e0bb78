// A list of files and folders, in pages.

import { get } from "./api.js";
import { el } from "./dom.js";
import { sizeText, timeElement } from "./format.js";
import { icon } from "./icons.js";
import { pager } from "./loading.js";
import { href } from "./route.js";

const byName = new Intl.Collator(undefined, { numeric: true }).compare;

function row(entry, label) {
  const kind = entry.is_folder ? "folder" : "file";
  const link = el(
    "a",
    { class: kind, href: href(entry.is_folder ? "files" : "file", { path: entry.path }) },
    icon(kind),
    el("span", {}, el("bdi", {}, label), entry.link_target && el("small", {}, `link to ${entry.link_target}`)),
    el("span", { class: "size" }, !entry.is_folder && sizeText(entry.size)),
    timeElement(entry.modified),
  );
  return el("li", {}, link);
}

/** The entries of the folder `query.path`, or with `query.glob` those that match it at any depth. */
export function entryList(query, whenEmpty, signal) {
  const list = el("ul", { class: "entries" });
  const foot = pager(async (cursor) => {
    const page = await get("list", { ...query, cursor }, signal);
    // Pages come in the server's order, so only a list that is whole can be put in a friendlier one.
    if (!cursor && !page.cursor) page.entries.sort((a, b) => b.is_folder - a.is_folder || byName(a.path, b.path));
    list.append(...page.entries.map((entry) => row(entry, query.glob ? entry.path : entry.path.split("/").pop())));
    return { next: page.cursor, ending: !list.firstChild && whenEmpty };
  });
  return [list, foot];
}
