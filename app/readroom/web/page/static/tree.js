// Elements from the trees that the server makes of a file. Only the tags and attributes named here can come of it.

import { el } from "./dom.js";
import { href } from "./route.js";

const TAGS = new Set([
  ...["a", "br", "code", "del", "em", "ins", "s", "span", "strong"],
  ...["blockquote", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "li", "ol", "p", "pre", "ul"],
  ...["table", "tbody", "td", "th", "thead", "tr"],
]);

/** A link in a file leads out to the web or a mail program, or to another file here. Any other leads nowhere. */
function linkAttributes(address, path) {
  if (/^(https?:\/\/|mailto:)/i.test(address)) return { href: address, target: "_blank", rel: "noopener noreferrer" };
  if (/^([a-z][\w+.-]*:|\/\/|#|$)/i.test(address)) return {};
  try {
    const base = `file:///${path.split("/").map(encodeURIComponent).join("/")}`;
    return { href: href("file", { path: decodeURIComponent(new URL(address, base).pathname.slice(1)) }) };
  } catch {
    return {};
  }
}

export function build(node, path) {
  if (typeof node === "string") return node;
  const [tag, { kind, line, start, to }, ...children] = node;
  const attributes = { "data-kind": kind, "data-line": line, start, ...(tag === "a" && linkAttributes(to, path)) };
  if (line) attributes.dir = "auto";
  const element = el(TAGS.has(tag) ? tag : "span", attributes, children.map((child) => build(child, path)));
  return tag === "table" ? el("div", { class: "table", tabindex: 0 }, element) : element;
}
