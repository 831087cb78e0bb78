// The Activity view: who changed what and when, and Undo.

import { get, post } from "./api.js";
import { diffOf } from "./diff.js";
import { actionButton, el, fill } from "./dom.js";
import { timeElement } from "./format.js";
import { icon } from "./icons.js";
import { emptyState, pager } from "./loading.js";
import { notify } from "./notices.js";
import { href, redraw } from "./route.js";

function undoButton(change, problem, signal) {
  const undo = async () => {
    try {
      notify((await post("undo", { id: change.id })).summary);
      if (!signal.aborted) redraw();
    } catch (error) {
      if (signal.aborted) notify(error.message, { failed: true });
      else fill(problem, el("p", { class: "problem", role: "alert" }, error.message));
    }
  };
  return actionButton({ "aria-label": `Undo: ${change.summary}` }, undo, icon("undo"), "Undo");
}

function row(change, signal) {
  const problem = el("div");
  const details = el("div", { hidden: true });
  const onclick = () => {
    if (!details.firstChild) details.append(diffOf(change.id, signal));
    details.hidden = !details.hidden;
    toggle.setAttribute("aria-expanded", String(!details.hidden));
  };
  const action = change.undoes ? `undo of ${change.undoes}` : change.action;
  const toggle = el(
    "button",
    { type: "button", class: "toggle", "aria-expanded": "false", onclick },
    icon("chevron"),
    el(
      "span",
      {},
      el("strong", {}, change.who),
      ` ${change.summary}`,
      el("small", {}, timeElement(change.time), ` · ${action} · ${change.id}`),
    ),
  );
  const control = change.undone_by
    ? el("span", { class: "badge" }, "Undone")
    : change.may_undo && undoButton(change, problem, signal);
  return el("li", {}, el("div", { class: "change" }, toggle, control), problem, details);
}

export function activityView({ fields: { path }, signal }) {
  const list = el("ul", { class: "changes" });
  const hint = "What agents and people change through this server appears here. Edits made on the host do not.";
  const foot = pager(async (cursor) => {
    const page = await get("history", { path, cursor }, signal);
    list.append(...page.changes.map((change) => row(change, signal)));
    return { next: page.cursor, ending: !list.firstChild && emptyState("clock", "No changes yet", hint) };
  }, "Show older");
  const actions = el(
    "div",
    { class: "actions" },
    path && el("a", { class: "button", href: href("activity") }, "All activity"),
    el("button", { type: "button", id: "refresh", onclick: redraw }, icon("refresh"), "Refresh"),
  );
  return [
    el("div", { class: "heading" }, el("h1", { tabindex: -1 }, path ? `Activity in ${path}` : "Activity"), actions),
    el("div", { class: "panel" }, list, foot),
  ];
}
