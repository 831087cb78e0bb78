// Files and folders dropped anywhere on the window.

import { notify } from "./notices.js";

const settled = (call) => new Promise(call);

async function filesIn(entry) {
  if (entry.isFile) {
    const file = await settled((resolve, reject) => entry.file(resolve, reject));
    return [{ name: entry.fullPath.slice(1), file }];
  }
  const reader = entry.createReader();
  const found = [];
  // A reader gives its entries in batches, and an empty one at the end.
  for (let batch; (batch = await settled((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    found.push(await Promise.all(batch.map(filesIn)));
  }
  return found.length ? found.flat(2) : [{ name: entry.fullPath.slice(1), file: null }];
}

async function droppedFiles(transfer) {
  const found = [...transfer.items]
    .filter((item) => item.kind === "file")
    .map((item) => {
      const entry = item.webkitGetAsEntry();
      const file = item.getAsFile();
      return entry?.isDirectory ? filesIn(entry) : { name: file.name, file };
    });
  return (await Promise.all(found)).flat();
}

/**
 * Until `signal` ends it, calls `onDropped` with a list of `{ name, file }`.
 * A name may have folders in it, and an empty folder has no file.
 */
export function acceptDrops(invitation, onDropped, signal) {
  const withdraw = () => delete document.body.dataset.drop;
  const listen = (type, handle) => {
    const ifFiles = (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      handle(event);
    };
    addEventListener(type, ifFiles, { signal });
  };
  listen("dragover", () => (document.body.dataset.drop = invitation));
  listen("dragleave", (event) => event.relatedTarget || withdraw());
  listen("drop", async (event) => {
    withdraw();
    try {
      const files = await droppedFiles(event.dataTransfer);
      if (files.length) onDropped(files);
      else notify("There are no files in what you dropped.");
    } catch (error) {
      notify(`What you dropped could not be read: ${error.message}`, { failed: true });
    }
  });
  signal.addEventListener("abort", withdraw);
}
