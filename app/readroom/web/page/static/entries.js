// A list of files and folders.

import { get } from "./api.js";
import { el, note } from "./dom.js";
import { counted, sizeText, timeElement } from "./format.js";
import { icon } from "./icons.js";
import { go, href } from "./route.js";

export function entryRow(entry, label) {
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

function turner(path, part, listing, idPrefix) {
  const total = listing.folders + listing.files;
  const first = (part - 1) * listing.part_size + 1;
  const last = Math.min(part * listing.part_size, total);
  const turn = (label, target, disabled) => {
    const onclick = () => go(href("files", { path, part: target }));
    return el("button", { type: "button", id: idPrefix && `${idPrefix}-${label}`, disabled, onclick }, label);
  };
  const lastPart = Math.ceil(total / listing.part_size);
  return el(
    "div",
    { class: "actions" },
    first <= last && el("span", { class: "muted" }, `${first.toLocaleString("en")}–${last.toLocaleString("en")}`),
    turn("Previous", Math.min(part - 1, lastPart), part === 1),
    turn("Next", part + 1, part >= lastPart),
    turn("Last", lastPart, part === lastPart),
  );
}

/** A part of what `listing` holds. The buttons for the other parts come first too, so the keyboard reaches them. */
export function entryList(path, part, listing) {
  const { folders, files } = listing;
  const counts = [folders && counted(folders, "folder"), files && counted(files, "file")];
  const isLong = part > 1 || folders + files > listing.part_size;
  const count = el("span", { class: "muted" }, counts.filter(Boolean).join(", "));
  return [
    el("div", { class: "bar" }, count, isLong && turner(path, part, listing, "part")),
    listing.left_out.length > 0 && note(`Not listed: ${listing.left_out.join("; ")}.`),
    el("ul", { class: "entries" }, listing.entries.map((entry) => entryRow(entry, entry.path.split("/").pop()))),
    isLong && el("div", { class: "bar last" }, el("span"), turner(path, part, listing, null)),
  ];
}

export const listingOf = (path, part, signal) => get("list", { path, part }, signal);
export const isEmpty = (listing) => listing.folders + listing.files + listing.left_out.length === 0;
