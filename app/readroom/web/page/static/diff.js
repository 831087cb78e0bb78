// One change's unified diff, with line numbers and the changed part of each line marked.

import { get } from "./api.js";
import { el, fill } from "./dom.js";
import { pager } from "./loading.js";

const HUNK = /^@@ -(\d+),(\d+) \+(\d+),(\d+) @@$/;
const KINDS = { "+": "added", "-": "removed", " ": "same" };

/** Mark what lies between the words that two lines begin and end with alike. */
function markDifference(removed, added) {
  const [before, after] = [removed, added].map((span) => span.textContent.match(/[\p{L}\p{M}\p{N}_]+|./gsu) ?? []);
  const shortest = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < shortest && before[head] === after[head]) head += 1;
  while (head + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;
  if (head + tail === 0) return;
  for (const [span, words, tag] of [[removed, before, "del"], [added, after, "ins"]]) {
    const end = words.length - tail;
    fill(span, words.slice(0, head).join(""), el(tag, {}, words.slice(head, end).join("")), words.slice(end).join(""));
  }
}

/**
 * Turns each line of a diff, in order, into an element or nothing.
 * It counts a hunk's lines, since a removed "-- comment" looks just like a file's heading.
 */
function diffReader() {
  let oldLine = 0, oldEnd = 0, newLine = 0, newEnd = 0;
  let firstHunk = true;
  let unpaired = [];
  let lastSpan;

  function hunkLine(line) {
    const kind = KINDS[line[0]];
    const span = el("span", {}, line.slice(1));
    lastSpan = span;
    const number = kind === "removed" ? oldLine : newLine;
    if (kind !== "added") oldLine += 1;
    if (kind !== "removed") newLine += 1;
    if (kind === "removed") unpaired.push(span);
    else if (kind === "same") unpaired = [];
    else if (unpaired.length) markDifference(unpaired.shift(), span);
    return el("div", { class: `line ${kind}`, "data-number": number }, span);
  }

  return (line) => {
    if (/^\\[+-]/.test(line)) return void lastSpan.append(line.slice(2)); // A long line goes on.
    if (oldLine < oldEnd || newLine < newEnd) return hunkLine(line);
    const hunk = line.match(HUNK)?.map(Number);
    const gap = hunk && !firstHunk && el("hr", { class: "gap" });
    firstHunk = !hunk;
    unpaired = [];
    if (line.startsWith("--- ")) return el("h3", {}, line.slice(4));
    if (!hunk) return el("p", { class: "note" }, line.replace(/^\\ /, ""));
    [oldLine, oldEnd, newLine, newEnd] = [hunk[1], hunk[1] + hunk[2], hunk[3], hunk[3] + hunk[4]];
    return gap;
  };
}

export function diffOfLines(lines) {
  return el("div", { class: "diff" }, lines.map(diffReader()));
}

/** Of the part of a change that lies within `path`. */
export function diffOf(id, path, signal) {
  const lines = el("div");
  const read = diffReader();
  const addPage = async (cursor) => {
    const page = await get("change", { id, path, cursor }, signal);
    lines.append(...page.diff.map(read).filter(Boolean));
    return { next: page.cursor };
  };
  return el("div", { class: "diff" }, lines, pager(addPage, "Show more", `diff of ${id}`));
}
