// A button for what cannot be undone: it first asks, in its own place.

import { actionButton, el, fill } from "./dom.js";
import { notify } from "./notices.js";

export function confirmingButton({ label, subject, question, action }) {
  const place = el("div", { class: "confirming" });
  const ask = el("button", { type: "button", "aria-label": `${label} ${subject}`, onclick: open }, label);

  function close() {
    fill(place, ask);
    ask.focus();
  }

  function open() {
    const attempt = () => action().catch((error) => notify(error.message, { failed: true }));
    // Cancel takes the first button's place, so that a double click ends nothing.
    const cancel = el("button", { type: "button", onclick: close }, "Cancel");
    const confirm = actionButton({ class: "danger" }, attempt, `Yes, ${label.toLowerCase()}`);
    fill(place, el("span", { role: "alert" }, question), confirm, cancel);
    cancel.focus();
  }

  return fill(place, ask);
}
