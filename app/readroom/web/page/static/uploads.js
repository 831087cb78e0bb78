// The queue of uploads, and the panel that shows it. It goes on while the person moves between views.

import { putFile, versionOf } from "./api.js";
import { el, fill } from "./dom.js";
import { counted, sizeText } from "./format.js";
import { closeButton, corner } from "./notices.js";

// A browser sends a whole body before it reads a refusal, so for a large file it pays to ask first.
const ASK_FIRST_BYTES = 4 * 1024 * 1024;
const VERSION_REQUIRED = 428;
const STALE = 412;

const header = el("header");
const progress = el("progress", { "aria-label": "Upload progress" });
const amount = el("small", { class: "muted" });
const problems = el("ul");
const panel = el("section", { class: "uploads", "aria-label": "Uploads" }, header, progress, amount, problems);
let batch = null;

function setHeader(text, button) {
  fill(header, el("strong", { class: "clipped", role: "status" }, text), button);
}

function showProgress(sent) {
  progress.max = batch.bytes || 1;
  progress.value = batch.finishedBytes + sent;
  amount.textContent = `${sizeText(progress.value)} of ${sizeText(batch.bytes)}`;
}

function report(item, message, button) {
  const text = el("div", {}, el("strong", {}, item.path), el("span", {}, message));
  return problems.appendChild(el("li", {}, text, button));
}

/** False if there is no file to replace. */
async function offerToReplace(item, signal) {
  const version = await versionOf(item.path, signal);
  if (!version) return false;
  const replace = () => {
    row.remove();
    upload([{ ...item, version }]);
  };
  const message = item.version ? "It has changed again since you were asked." : "It already exists.";
  const row = report(item, message, el("button", { type: "button", onclick: replace }, "Replace"));
  return true;
}

/** Whether the file was stored. */
async function send(item, signal) {
  if (!item.version && item.file.size > ASK_FIRST_BYTES && (await offerToReplace(item, signal))) return false;
  try {
    await putFile(item, showProgress, signal);
    return true;
  } catch (error) {
    if ([VERSION_REQUIRED, STALE].includes(error.status) && (await offerToReplace(item, signal))) return false;
    throw error;
  }
}

function dismiss() {
  fill(problems);
  panel.remove();
}

async function drain() {
  const cancelling = new AbortController();
  const { signal } = cancelling;
  const cancel = el("button", { type: "button", class: "quiet", onclick: () => cancelling.abort() }, "Cancel");
  const warn = (event) => event.preventDefault();
  let stored = 0;
  addEventListener("beforeunload", warn);
  progress.hidden = false;
  corner.append(panel);
  for (const item of batch.items) {
    setHeader(`Uploading ${item.file.name}`, cancel);
    showProgress(0);
    try {
      if (await send(item, signal)) stored += 1;
    } catch (error) {
      if (signal.aborted || error.status === 401) break;
      report(item, error.message);
    }
    batch.finishedBytes += item.file.size;
  }
  const all = counted(batch.items.length, "file");
  const outcome = stored === batch.items.length ? `Uploaded ${all}` : `Uploaded ${stored} of ${all}`;
  setHeader(signal.aborted ? `Cancelled. ${outcome}` : outcome, closeButton(dismiss));
  progress.hidden = true;
  fill(amount);
  batch = null;
  removeEventListener("beforeunload", warn);
  if (stored) dispatchEvent(new Event("uploaded"));
}

/** Queue a list of `{ path, file }`. */
export function upload(items) {
  const idle = !batch;
  batch ??= { items: [], bytes: 0, finishedBytes: 0 };
  for (const item of items) {
    batch.items.push(item);
    batch.bytes += item.file.size;
  }
  if (idle) drain();
}

addEventListener("unauthenticated", dismiss);
