// One row of Activity: a change, its Undo, and on request its files and diffs.

import { get } from "./api.js";
import { diffOf } from "./diff.js";
import { actionButton, el, fill } from "./dom.js";
import { counted, timeElement } from "./format.js";
import { icon } from "./icons.js";
import { pager } from "./loading.js";
import { recalled, remember } from "./place.js";
import { href } from "./route.js";
import { undo } from "./undo.js";

function fileRow({ path, verb, is_folder, moved_from }) {
  const gone = is_folder ? "activity" : "versions";
  const link = el("a", { href: href(verb === "deleted" ? gone : "file", { path }) }, is_folder ? `${path}/` : path);
  return el("li", {}, el("span", { class: "verb" }, verb), el("span", {}, moved_from && `${moved_from} to `, link));
}

function filesOf(id, signal) {
  const list = el("ul", { class: "touched", "aria-label": "Files" });
  const addPage = async (offset) => {
    const page = await get("change/files", { id, offset }, signal);
    list.append(...page.files.map(fileRow));
    return { next: page.offset };
  };
  return [list, pager(addPage, "More files", `files of ${id}`)];
}

/** In the history of one path, a change to several files must not pass for a change to that one. */
function undoButtons(change, path, problem) {
  const showProblem = (words) => fill(problem, el("div", { class: "problem", role: "alert" }, words));
  const button = (label, request) => {
    const action = async () => (await undo({ id: change.id, ...request }, showProblem)) && fill(problem);
    return actionButton({ "aria-label": `${label}: ${change.summary}` }, action, icon("undo"), label);
  };
  if (!path || change.files < 2) return button("Undo");
  return [button("Undo only here", { path }), button(`Undo all ${counted(change.files, "file")}`)];
}

function controlOf(change, path, problem) {
  const badge = (words) => el("span", { class: "badge" }, words);
  if (change.undone_by) return badge("Undone");
  if (change.expired) return badge("Too old to undo");
  return change.may_undo && undoButtons(change, path, problem);
}

function opener(change, path, details, signal) {
  const key = `opened ${change.id}`;
  const show = (isOpen) => {
    if (isOpen && !details.firstChild) fill(details, filesOf(change.id, signal), diffOf(change.id, path, signal));
    details.hidden = !isOpen;
    toggle.setAttribute("aria-expanded", String(isOpen));
  };
  const onclick = () => {
    remember(key, details.hidden);
    show(details.hidden);
  };
  const toggle = el("button", { type: "button", class: "toggle", title: `Change ${change.id}`, onclick });
  show(Boolean(recalled(key)));
  return toggle;
}

/** `update` takes the change as the server has it now. */
export function changeRow(first, path, signal) {
  const [problem, details, controls] = [el("div"), el("div"), el("div", { class: "actions" })];
  const toggle = opener(first, path, details, signal);
  const box = el("input", { type: "checkbox", value: first.id, "aria-label": `Select: ${first.summary}` });
  const [words, facts] = [el("span"), el("small")];
  const element = el("li", {}, el("div", { class: "change" }, box, toggle, controls), problem, details);
  let standing;
  function update(change) {
    const spread = change.files > 1 && ` · ${counted(change.files, "file")}${path ? " in all" : ""}`;
    fill(words, ` ${change.summary}`);
    fill(facts, timeElement(change.time), ` · ${change.on_host ? "on the host" : change.action}`, spread);
    const now = String([change.undone_by, change.may_undo, change.expired]);
    if (now === standing) return;
    standing = now;
    if (controls.contains(document.activeElement)) toggle.focus({ preventScroll: true });
    fill(controls, controlOf(change, path, problem));
    box.disabled = !change.may_undo || Boolean(change.undone_by);
    box.checked &&= !box.disabled;
  }
  fill(toggle, icon("chevron"), el("span", {}, el("strong", {}, first.who), words, facts));
  update(first);
  return { element, update };
}
