// The Files view of one folder.

import { el, fill } from "./dom.js";
import { acceptDrops } from "./dropping.js";
import { entryList, isEmpty, listingOf } from "./entries.js";
import { icon } from "./icons.js";
import { emptyState, load } from "./loading.js";
import { href, redirect } from "./route.js";
import { searchForm } from "./search-form.js";
import { heading, historyLink } from "./trail.js";
import { upload } from "./uploads.js";

function uploadButton(onChosen, { folder }) {
  const picker = el("input", { type: "file", multiple: true, webkitdirectory: folder, hidden: true });
  picker.addEventListener("change", () => {
    onChosen([...picker.files].map((file) => ({ name: file.webkitRelativePath || file.name, file })));
    picker.value = ""; // Or choosing the same file again would do nothing.
  });
  const attributes = { type: "button", class: !folder && "primary", onclick: () => picker.click() };
  return [picker, el("button", attributes, folder ? "Add a folder" : [icon("upload"), "Upload"])];
}

const limitedTo = (words, globs) => globs.length > 0 && el("p", { class: "muted" }, `${words} ${globs.join(", ")}`);

export function folderView({ session, fields, signal }) {
  const { path = "" } = fields;
  const part = Number.parseInt(fields.part) || 1;
  const panel = el("div", { class: "panel" });
  const hint = session.may_write ? "Drop files here, or choose Upload." : "It holds nothing that your token may see.";
  const send = (chosen) => {
    upload(session, chosen.map(({ name, file }) => ({ path: path ? `${path}/${name}` : name, file })));
  };
  const buttons = session.may_write && [true, false].map((folder) => uploadButton(send, { folder }));
  const uploading = el("span", { class: "actions" }, buttons);
  const drops = new AbortController();

  async function content() {
    const listing = await listingOf(path, part, signal);
    if (listing.is_file) return redirect(href("file", { path }));
    if (listing.is_in_container) {
      uploading.remove();
      drops.abort();
    }
    return isEmpty(listing) ? emptyState("folder", "This folder is empty", hint) : entryList(path, part, listing);
  }

  if (session.may_write) {
    acceptDrops(`Drop to upload to ${path || "the top folder"}`, send, AbortSignal.any([signal, drops.signal]));
    // The old list stays until the new one has come, so the page does not jump.
    addEventListener("changed", () => content().then((list) => fill(panel, list), () => {}), { signal });
  }
  load(panel, content);
  return [
    heading(path, [path && historyLink(path), buttons && uploading]),
    searchForm({ path }, signal),
    panel,
    limitedTo("Your token is limited to", session.paths),
    limitedTo("You may write only in", session.write_paths),
  ];
}
