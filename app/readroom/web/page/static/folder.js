// The Files view of one folder.

import { el, fill } from "./dom.js";
import { acceptDrops } from "./dropping.js";
import { entryList } from "./entries.js";
import { icon } from "./icons.js";
import { emptyState } from "./loading.js";
import { searchForm } from "./search.js";
import { heading, historyLink } from "./trail.js";
import { upload } from "./uploads.js";

function uploadButton(onChosen) {
  const picker = el("input", { type: "file", multiple: true, hidden: true });
  picker.addEventListener("change", () => {
    onChosen([...picker.files].map((file) => ({ name: file.name, file })));
    picker.value = ""; // Or choosing the same file again would do nothing.
  });
  const onclick = () => picker.click();
  return [picker, el("button", { type: "button", class: "primary", onclick }, icon("upload"), "Upload")];
}

export function folderView({ session, fields: { path = "" }, signal }) {
  const panel = el("div", { class: "panel" });
  const hint = session.may_write ? "Drop files here, or choose Upload." : "It holds nothing that your token may see.";
  const list = () => fill(panel, entryList({ path }, emptyState("folder", "This folder is empty", hint), signal));
  const send = (chosen) => upload(chosen.map(({ name, file }) => ({ path: path ? `${path}/${name}` : name, file })));
  if (session.may_write) {
    acceptDrops(`Drop to upload to ${path || "the top folder"}`, send, signal);
    addEventListener("uploaded", list, { signal });
  }
  return [
    heading(path, [path && historyLink(path), session.may_write && uploadButton(send)]),
    searchForm({ path }, signal),
    list(),
    session.paths.length > 0 && el("p", { class: "muted" }, `Your token is limited to ${session.paths.join(", ")}`),
  ];
}
