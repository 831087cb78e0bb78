// A file's text, which grows by stretches in both directions.

import { get } from "./api.js";
import { el, holdingStill, note } from "./dom.js";
import { pager } from "./loading.js";
import { mark } from "./marking.js";
import { href } from "./route.js";
import { build } from "./tree.js";

const LINES_OF_A_PHRASE = 4; // On a printed page, a phrase can run on.

/** A stretch may begin in the middle of the last line of the one before. */
function addLines(body, found) {
  found.lines.forEach((pieces, index) => {
    const number = String(found.first_line + index);
    const built = pieces.map((piece) => build(piece)).filter(Boolean);
    const attributes = { class: "line", "data-number": number, "data-line": number };
    if (body.lastChild?.dataset.number === number) body.lastChild.firstChild.append(...built);
    else body.append(el("div", attributes, el("span", {}, built.length ? built : el("br"))));
  });
}

/** A table that goes on from the stretch before stays one table. */
function addTree(body, found, path) {
  const blocks = found.tree.map((node) => build(node, path));
  const rows = body.lastChild?.querySelector("tbody");
  const start = blocks.findIndex((block) => block.querySelector?.("tbody"));
  const repeatsHeadings = found.place?.kind === "sheet" && Number(blocks[0]?.dataset.line) < found.first_line;
  if (rows && (start === 0 || repeatsHeadings)) {
    rows.append(...blocks[start].querySelector("tbody").children);
    blocks.splice(0, start + 1);
  }
  for (const block of blocks) body.append(block);
}

/** A stretch and all that follows it, up to the line `before` if that is given. */
function onwards(first, source, before) {
  const body = el("div", { class: first.lines ? "lines" : `prose ${first.style}` });
  const addPage = async (position) => {
    const found = position ? await source.read({ ...position, before }) : first;
    if (found.lines) addLines(body, found);
    else addTree(body, found, source.path);
    source.showNotes(found.notes);
    const goesOn = found.next && !(found.next.offset >= before);
    return { next: goesOn && { ...found.next, seen: found.seen } };
  };
  return el("div", {}, body, pager(addPage, "Show more", `more before ${before}`));
}

function earlier(first, source, stretches) {
  const addPage = async (before) => {
    const found = before ? await source.read({ before }) : first;
    const added = before && onwards(found, source, before);
    if (added) holdingStill(stretches.firstChild, () => stretches.prepend(added));
    return { next: found.has_earlier && found.first_line };
  };
  return pager(addPage, "Earlier lines", "earlier");
}

function showWanted(stretches, line, phrase) {
  const blocks = [...stretches.querySelectorAll("[data-line]")];
  const index = blocks.findLastIndex((block) => Number(block.dataset.line) <= line);
  if (index < 0) return;
  const wanted = blocks[index];
  wanted.classList.add("wanted");
  const following = blocks.slice(index, index + LINES_OF_A_PHRASE);
  const target = mark([wanted], phrase) ?? mark(following, phrase) ?? wanted;
  target.dataset.target = "";
}

export function textOf(first, fields, showNotes, signal) {
  const { path, encoding, version } = fields;
  const as = first.is_text_form && "text";
  const read = async (position) => {
    const found = await get("preview", { path, encoding, version, as, page: first.place?.number, ...position }, signal);
    if (found.kind !== "text") throw new Error("The file has changed, and is no longer text.");
    return found;
  };
  const source = { path, read, showNotes };
  const stretches = el("div", { class: "stretches" }, onwards(first, source, undefined));
  if (fields.line) showWanted(stretches, Number(fields.line), fields.mark);
  if (fields.end) stretches.append(el("div", { "data-target": true }));
  const fromItsStart = el("a", { href: href("file", { ...fields, mark: null }) }, "Show it from its start");
  return [
    earlier(first, source, stretches),
    first.column > 1 && note(`Line ${first.first_line} is long, and starts before this. `, fromItsStart),
    stretches,
  ];
}
