// Short messages in the corner of the window.

import { el, fill } from "./dom.js";
import { icon } from "./icons.js";

const SHOWN_MILLISECONDS = 6000;
const live = el("div", { "aria-live": "polite" });
export const corner = el("div", { class: "corner" }, live);

export function closeButton(onclick) {
  return el("button", { type: "button", class: "quiet", "aria-label": "Dismiss", onclick }, icon("close"));
}

export const clearNotices = () => fill(live);

/** A failure stays until it is dismissed. */
export function notify(message, { failed = false } = {}) {
  const notice = el("div", { class: failed ? "notice failed" : "notice" }, el("span", {}, message));
  notice.append(closeButton(() => notice.remove()));
  fill(live, notice);
  if (!failed) setTimeout(() => notice.remove(), SHOWN_MILLISECONDS);
}
