// What is shown while an answer is awaited, and when it is empty, fails or has more to come.

import { el, fill } from "./dom.js";
import { icon } from "./icons.js";
import { awaited, recalled, remember } from "./place.js";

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
    fill(container, await awaited(produce()));
  } catch (error) {
    if (error.name !== "AbortError") fill(container, failedState(error, () => load(container, produce)));
  }
}

/**
 * The foot of a list that comes in pages. `addPage(cursor)` adds one to the list, and resolves to
 * `{ next, ending }`: the cursor that follows, or else what to show at the end.
 * With a `key`, Back and reload bring as many pages as there were.
 */
export function pager(addPage, label = "Show more", key = null) {
  const foot = el("div");
  const wanted = (key && recalled(key)) ?? 1;
  let cursor = null;
  let count = 0;
  const step = () =>
    load(foot, async () => {
      let page;
      do {
        page = await addPage(cursor);
        cursor = page.next;
        count += 1;
      } while (cursor && count < wanted);
      if (key && count > wanted) remember(key, count);
      if (!cursor) return page.ending;
      return el("div", { class: "more" }, el("button", { type: "button", onclick: step }, label));
    });
  step();
  return foot;
}
