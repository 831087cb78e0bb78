// The panel in the corner that shows an upload, and asks before a file is replaced.

import { actionButton, el, fill } from "./dom.js";
import { counted, sizeText } from "./format.js";
import { corner } from "./notices.js";

const panel = el("section", { class: "uploads", "aria-label": "Uploads" });

export const hidePanel = () => fill(panel).remove();

export function showPanel(title, button, ...rest) {
  fill(panel, el("header", {}, el("strong", { role: "status" }, title), button), rest);
  corner.append(panel);
}

/** Returns a function that takes the number of bytes sent. */
export function showProgress(title, cancel, bytes) {
  const progress = el("progress", { "aria-label": "Upload progress", max: bytes || 1, value: 0 });
  const amount = el("small", { class: "muted" });
  showPanel(title, cancel, progress, amount);
  return (sent) => {
    progress.value = sent;
    amount.textContent = `${sizeText(sent)} of ${sizeText(bytes)}`;
  };
}

/** Resolves to those of `items` that are to be replaced. */
export function askToReplace(items, cancel, hasChangedAgain, signal) {
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    const boxes = items.map(() => el("input", { type: "checkbox", checked: true }));
    const chosen = () => items.filter((_, index) => boxes[index].checked);
    const replace = actionButton({ class: "primary" }, () => resolve(chosen()));
    const keep = actionButton({}, () => resolve([]), "Keep what is there");
    const label = () => {
      const which = chosen().length === items.length ? "all" : chosen().length;
      fill(replace, items.length === 1 ? "Replace" : `Replace ${which}`);
    };
    const rows = items.map(({ path }, index) => el("li", {}, el("label", { class: "choice" }, boxes[index], path)));
    const subject = `${counted(items.length, "file")} ${items.length === 1 ? "is" : "are"} already there`;
    const title = hasChangedAgain ? `${subject}, and changed since you were asked` : subject;
    label();
    showPanel(title, cancel, el("ul", { onchange: label }, rows), el("div", { class: "actions" }, replace, keep));
  });
}
