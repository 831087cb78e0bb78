// What is shown while an answer is awaited, and when it is empty, fails or has more to come.

import { actionButton, el, fill } from "./dom.js";
import { icon } from "./icons.js";

export function emptyState(iconName, title, hint) {
  return el("div", { class: "state" }, icon(iconName), el("strong", {}, title), hint && el("p", {}, hint));
}

function loadingState() {
  return el("div", { class: "state loading", role: "status" }, el("span", { class: "spinner" }), "Loading…");
}

function failedState(error, retry) {
  return el(
    "div",
    { class: "state", role: "alert" },
    icon("alert"),
    el("p", {}, error.message),
    el("button", { type: "button", onclick: retry }, "Try again"),
  );
}

/** Fill `container` with what `produce` resolves to. */
export async function load(container, produce) {
  if (container.contains(document.activeElement)) {
    container.tabIndex = -1;
    container.focus({ preventScroll: true }); // The button that was pressed is about to go.
  }
  fill(container, loadingState());
  try {
    fill(container, await produce());
  } catch (error) {
    if (error.name !== "AbortError") fill(container, failedState(error, () => load(container, produce)));
  }
}

/**
 * The foot of a list that comes in pages. `addPage(cursor)` adds one to the list, and resolves to
 * `{ next, ending }`: the cursor that follows, or else what to show at the end.
 */
export function pager(addPage, label = "Show more") {
  const foot = el("div");
  const step = (cursor) =>
    load(foot, async () => {
      const { next, ending } = await addPage(cursor);
      return next ? el("div", { class: "more" }, actionButton({}, () => step(next), label)) : ending;
    });
  step(null);
  return foot;
}
