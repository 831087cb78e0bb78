// The kept versions of one file.

import { get, post } from "./api.js";
import { actionButton, el } from "./dom.js";
import { fullTime, sizeText } from "./format.js";
import { icon } from "./icons.js";
import { emptyState, pager } from "./loading.js";
import { notify } from "./notices.js";
import { href, redraw } from "./route.js";
import { heading, historyLink } from "./trail.js";

export const versionsLink = (path) => el("a", { class: "button", href: href("versions", { path }) }, "Versions");

export function restoreButton(path, version, onRestored) {
  const restore = async () => {
    try {
      const { change } = await post("restore", { path, version });
      notify(change ? "Restored. What it replaced is kept as a version." : "The file is already like that.");
      onRestored();
    } catch (error) {
      notify(error.message, { failed: true });
    }
  };
  return actionButton({}, restore, icon("undo"), "Restore");
}

function row(version, isNewest, { session, path, signal }) {
  const title = version.is_result ? `As ${version.who} left it` : `Before ${version.who} changed it`;
  const facts = el("small", {}, `${fullTime(version.time)} · ${sizeText(version.size)}`);
  const view = el("a", { class: "button", href: href("file", { path, version: version.id }) }, "View");
  const restore = session.may_write && restoreButton(path, version.id, () => signal.aborted || redraw());
  const control = version.is_current ? el("span", { class: "badge" }, isNewest ? "Current" : "Same as now") : restore;
  return el("li", {}, el("div", {}, title, facts), el("div", { class: "actions" }, control, view));
}

export function versionsView({ session, fields: { path = "" }, signal }) {
  const list = el("ul", { class: "versions" });
  const hint = "A version is kept whenever a file is written, replaced or deleted through this server.";
  let last;
  const addPage = async (cursor) => {
    const page = await get("versions", { path, cursor }, signal);
    for (const version of page.versions) {
      // What one change found is usually what the one before it left.
      if (last?.id === version.id && !last.is_result) list.lastChild.remove();
      list.append(row(version, !list.firstChild, { session, path, signal }));
      last = version;
    }
    return { next: page.cursor, ending: !last && emptyState("clock", "No kept versions", hint) };
  };
  return [
    heading(path, [historyLink(path)], { opening: "Versions of " }),
    el("div", { class: "panel" }, list, pager(addPage, "Show older", "older")),
  ];
}
