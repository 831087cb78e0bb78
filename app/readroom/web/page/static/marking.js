// Marking a phrase in text that is already in the page.

import { el } from "./dom.js";

function textNodes(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes;
}

function spansOf(phrase, text) {
  const words = phrase.trim().split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const found = (flags) => [...text.matchAll(new RegExp(words.join("\\s*"), flags))];
  const exact = found("g");
  return (exact.length ? exact : found("gi")).map((match) => [match.index, match.index + match[0].length]);
}

/** The phrase may run through several of `elements`, as over a line's end or a bold word. Returns the first mark. */
export function mark(elements, phrase) {
  if (!phrase?.trim()) return null;
  const nodes = elements.flatMap(textNodes);
  const text = nodes.map((node) => node.data).join("");
  const spans = spansOf(phrase, text);
  let first = null;
  let nodeEnd = text.length;
  // From the end, so that splitting a node moves nothing that is still to be marked.
  for (const node of nodes.reverse()) {
    const nodeStart = nodeEnd - node.length;
    for (const [start, end] of spans.filter(([start, end]) => start < nodeEnd && end > nodeStart).reverse()) {
      const inside = node.splitText(Math.max(start - nodeStart, 0));
      inside.splitText(Math.min(end, nodeEnd) - Math.max(start, nodeStart));
      first = el("mark");
      inside.replaceWith(first);
      first.append(inside);
    }
    nodeEnd = nodeStart;
  }
  return first;
}
