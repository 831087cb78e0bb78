// The heading of the Files views: a path, with a link to each folder on the way.

import { el } from "./dom.js";
import { icon } from "./icons.js";
import { href } from "./route.js";

export function heading(path, actions, { opening = "" } = {}) {
  const names = path.split("/").filter(Boolean);
  const parts = ["Files", ...names].map((name, depth) => [
    depth > 0 && el("span", { class: "slash" }, "/"),
    depth < names.length || opening
      ? el("a", { href: href("files", { path: names.slice(0, depth).join("/") }) }, el("bdi", {}, name))
      : el("bdi", {}, name),
  ]);
  const title = el("h1", { class: "trail", tabindex: -1 }, opening, parts);
  return el("div", { class: "heading" }, title, el("div", { class: "actions" }, actions));
}

export function historyLink(path) {
  return el("a", { class: "button", href: href("activity", { path }) }, icon("clock"), "History");
}
