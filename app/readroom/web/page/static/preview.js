// The Files view of one file: its text, its picture or its pages.

import { get } from "./api.js";
import { actionButton, el } from "./dom.js";
import { counted, sizeText } from "./format.js";
import { icon } from "./icons.js";
import { emptyState, load, pager } from "./loading.js";
import { notify } from "./notices.js";
import { readersLink } from "./reads.js";
import { go, href } from "./route.js";
import { heading, historyLink } from "./trail.js";

const LINES_BEFORE_MATCH = 10;

/** By a signed link, so that the browser streams the file to disk and the token stays out of the URL. */
async function download(path) {
  try {
    el("a", { href: (await get("link", { path })).url, download: true }).click();
  } catch (error) {
    notify(error.message, { failed: true });
  }
}

function bar(facts, ...controls) {
  const text = el("span", { class: "muted" }, facts.filter(Boolean).join(" · "));
  return el("div", { class: "bar" }, text, el("div", { class: "actions" }, controls));
}

function picture(found, alt, className) {
  const bytes = Uint8Array.from(atob(found.data), (character) => character.charCodeAt(0));
  const src = URL.createObjectURL(new Blob([bytes], { type: found.mime_type }));
  return el("div", { class: className }, el("img", { src, alt, onload: () => URL.revokeObjectURL(src) }));
}

function pdfPages({ path, page }, found, signal) {
  const number = Math.min(Math.max(Number.parseInt(page) || 1, 1), found.page_count);
  const turn = (label, target) => {
    const disabled = target < 1 || target > found.page_count;
    const onclick = () => go(href("file", { path, page: target }));
    return el("button", { type: "button", id: `page-${label}`, disabled, onclick }, label);
  };
  const sheet = el("div");
  const render = () => get("preview", { path, page: number }, signal);
  load(sheet, async () => picture(await render(), `Page ${number}`, "picture page"));
  return [
    bar(
      ["PDF", sizeText(found.size), `page ${number} of ${found.page_count}`],
      el("a", { class: "button", href: href("file", { path, as: "text" }) }, "Text"),
      found.page_count > 1 && [turn("Previous", number - 1), turn("Next", number + 1)],
    ),
    sheet,
  ];
}

/** A page may begin in the middle of the last line of the one before. */
function addLines(list, found, wanted) {
  const texts = found.text.split(found.text.includes("\n") ? /\r?\n/ : "\r");
  if (texts.at(-1) === "") texts.pop();
  texts.forEach((text, index) => {
    const number = found.first_line + index;
    const attributes = { class: number === wanted ? "line wanted" : "line", "data-number": number };
    if (list.lastChild?.dataset.number === String(number)) list.lastChild.firstChild.append(text);
    else list.append(el("div", attributes, el("span", {}, text || el("br"))));
  });
}

function textPages({ path }, first, wanted, signal) {
  const list = el("div", { class: "lines" });
  const foot = pager(async (position) => {
    const found = position ? await get("preview", { path, ...position }, signal) : first;
    if (found.kind !== "text") throw new Error("The file has changed, and is no longer text.");
    addLines(list, found, wanted);
    return { next: found.next };
  });
  const facts = [
    first.converted_from ? `${first.converted_from}, as text` : first.encoding.toUpperCase(),
    sizeText(first.size),
    first.total_lines && counted(first.total_lines, "line"),
  ];
  const restart = first.page_count ? "Pages" : first.first_line > 1 && "From the start";
  return [bar(facts, restart && el("a", { class: "button", href: href("file", { path }) }, restart)), list, foot];
}

async function content(fields, signal) {
  const wanted = Number.parseInt(fields.line) || 0;
  const offset = wanted > LINES_BEFORE_MATCH && wanted - LINES_BEFORE_MATCH;
  const found = await get("preview", { path: fields.path, offset }, signal);
  if (found.kind === "binary") return emptyState("file", "No preview", "It is a binary file. Download it instead.");
  if (found.kind === "picture") {
    return [bar([`${found.pixels.join(" × ")} pixels`]), picture(found, fields.path, "picture")];
  }
  if (found.page_count && !wanted && fields.as !== "text") return pdfPages(fields, found, signal);
  return found.text ? textPages(fields, found, wanted, signal) : emptyState("file", "This file has no text in it");
}

export function previewView({ session, fields, signal }) {
  const { path = "" } = fields;
  const panel = el("div", { class: "panel" });
  const focusedId = document.activeElement.id; // Previous and Next come back only once the file has loaded.
  load(panel, () => content(fields, signal)).then(() => document.getElementById(focusedId)?.focus());
  const downloadButton = actionButton({}, () => download(path), icon("download"), "Download");
  return [heading(path, [readersLink(session, path), historyLink(path), downloadButton]), panel];
}
