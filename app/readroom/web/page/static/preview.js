// The Files view of one file.

import { get } from "./api.js";
import { actionButton, el, fill } from "./dom.js";
import { entryList, isEmpty, listingOf } from "./entries.js";
import { icon } from "./icons.js";
import { emptyState, load } from "./loading.js";
import { notify } from "./notices.js";
import { pictureOf } from "./picture.js";
import { controls } from "./preview-controls.js";
import { readersLink } from "./reads.js";
import { go, href, redirect } from "./route.js";
import { searchForm } from "./search-form.js";
import { textOf } from "./text.js";
import { heading, historyLink } from "./trail.js";
import { restoreButton, versionsLink } from "./versions.js";

/** By a signed link, so that the browser streams the file to disk and the token stays out of the URL. */
async function download(path) {
  try {
    el("a", { href: (await get("link", { path })).url, download: true }).click();
  } catch (error) {
    notify(error.message, { failed: true });
  }
}

/** Each note is shown once, however many stretches it comes with. */
function notesBox(warning) {
  const box = el("ul", { class: "notes", "aria-label": "About this preview" });
  const said = new Set();
  const show = (notes) => {
    notes.filter(Boolean).forEach((words) => said.add(words));
    fill(box, [...said].map((words) => el("li", {}, icon("alert"), words)));
  };
  show([warning]);
  return [box, show];
}

async function members(path, signal) {
  const listing = await listingOf(path, 1, signal);
  if (isEmpty(listing)) return null;
  return el("section", { class: "members", "aria-label": "Files inside" }, entryList(path, 1, listing));
}

async function content(fields, signal) {
  const { path } = fields;
  const found = await get("preview", fields, signal);
  if (found.kind === "folder") return redirect(href("files", { path }));
  if (found.kind === "archive") return (await members(path, signal)) || emptyState("folder", "This archive is empty");
  const [notes, showNotes] = notesBox(found.warning);
  let body;
  if (found.kind === "binary") body = emptyState("file", "No preview", "It is a binary file. Download it instead.");
  else if (found.kind === "picture") body = await pictureOf(found, fields, signal);
  else if ((found.lines ?? found.tree).length) body = textOf(found, fields, showNotes, signal);
  else body = emptyState("file", "This file has no text in it");
  showNotes(found.notes ?? []);
  return [controls(found, fields), notes, body, found.has_members && (await members(path, signal))];
}

export function previewView({ session, fields, signal }) {
  const { path = "" } = fields;
  const panel = el("div", { class: "panel preview" });
  load(panel, () => content(fields, signal));
  const downloadButton = actionButton({}, () => download(path), icon("download"), "Download");
  if (fields.version) {
    const restore = session.may_write && restoreButton(path, fields.version, () => go(href("file", { path })));
    const present = el("a", { href: href("file", { path }) }, "See the file as it is now");
    const said = el("p", { class: "muted" }, "A kept version. ", present);
    return [heading(path, [versionsLink(path), restore]), said, panel];
  }
  return [
    heading(path, [readersLink(session, path), versionsLink(path), historyLink(path), downloadButton]),
    searchForm({ path, within: "file" }, signal),
    panel,
  ];
}
