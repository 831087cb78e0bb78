// Undoing changes, at once or after a preview of what that comes to.

import { post } from "./api.js";
import { diffOfLines } from "./diff.js";
import { actionButton, el, fill, note } from "./dom.js";
import { counted, timeElement } from "./format.js";
import { load } from "./loading.js";
import { notify } from "./notices.js";
import { href } from "./route.js";

function obstacle({ path, later }) {
  const file = el("a", { href: href("activity", { path }) }, path);
  if (!later) return el("li", {}, file, " has changed on the host since, or you may not change it.");
  const by = later.on_host ? "on the host" : `by ${later.who}`;
  return el("li", {}, file, ` was changed later ${by}, `, timeElement(later.time), ".");
}

function obstacles({ left, left_count, is_refused }) {
  const opening = is_refused ? "Nothing was undone, because that would discard later work:" : "Left as it is:";
  const rest = left_count > left.length && el("li", {}, `and ${counted(left_count - left.length, "more file")}`);
  return left.length > 0 && el("div", {}, opening, el("ul", {}, left.map(obstacle), rest));
}

function remarks({ merged, altered }) {
  return [
    merged > 0 && ` Later edits to ${counted(merged, "file")} are kept.`,
    altered > 0 && ` The host wrote to ${counted(altered, "file")} since the delete, and that is kept.`,
  ];
}

/** Resolves to whether anything was undone. What stood in the way goes to `showProblem`. */
export async function undo(request, showProblem = (words) => notify(words, { failed: true })) {
  try {
    const outcome = await post("undo", request);
    const words = outcome.change ? `Undone, in ${counted(outcome.file_count, "file")}.` : "There was nothing to undo.";
    if (outcome.is_refused) showProblem(obstacles(outcome));
    else notify([words, remarks(outcome), obstacles(outcome)], { failed: outcome.left.length > 0 });
    if (outcome.change) dispatchEvent(new Event("changed"));
    return Boolean(outcome.change);
  } catch (error) {
    showProblem(error.message);
    return false;
  }
}

function previewOf(outcome) {
  const problem = outcome.left.length > 0 && el("div", { class: "problem" }, obstacles(outcome));
  if (outcome.is_refused) return problem;
  const unnamed = outcome.file_count - outcome.files.length;
  const files = [...outcome.files, unnamed && `and ${counted(unnamed, "more file")}`].filter(Boolean);
  return [
    note(files.length ? "Undoing comes to this:" : "There is nothing to undo.", remarks(outcome)),
    problem,
    el("ul", { class: "touched" }, files.map((file) => el("li", {}, file))),
    outcome.diff.length > 0 && diffOfLines(outcome.diff),
    outcome.diff_may_go_on && note("Of a long diff, only the start is shown."),
  ];
}

/** In a dialog, so that the list stays as it is behind it. */
export function reviewUndo(title, request, signal) {
  const [body, problem, confirming] = [el("div"), el("div"), el("span")];
  const close = () => dialog.close();
  const closing = el("button", { type: "button", onclick: close }, "Close");
  const bar = el("div", { class: "bar" }, el("h2", {}, title), el("div", { class: "actions" }, confirming, closing));
  const onclose = () => dialog.remove();
  const dialog = el("dialog", { class: "review", "aria-label": title, onclose }, bar, problem, body);
  const showProblem = (words) => fill(problem, el("div", { class: "problem", role: "alert" }, words));
  document.querySelector("main").append(dialog);
  dialog.showModal();
  load(body, async () => {
    const outcome = await post("undo", { ...request, dry_run: true }, signal);
    const confirm = async () => (await undo({ ...request, newest: outcome.newest }, showProblem)) && close();
    const label = outcome.change_count ? `Undo ${counted(outcome.change_count, "change")}` : "Undo what can be";
    if (outcome.file_count) fill(confirming, actionButton({ class: "primary" }, confirm, label));
    return previewOf(outcome);
  });
}
