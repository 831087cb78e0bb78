// The bar above a preview: what the file is, and the ways to another part or form of it.

import { el } from "./dom.js";
import { counted, sizeText } from "./format.js";
import { go, href } from "./route.js";

const ENCODINGS = (
  "utf-8 utf-16-le utf-16-be cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp437 cp874 iso8859-2 iso8859-15 " +
  "koi8-r mac-roman gb18030 big5 shift_jis euc-jp cp949"
).split(" ");

function numberForm(id, label, attributes, onChosen) {
  const input = el("input", { type: "number", id, min: 1, required: true, "aria-label": label, ...attributes });
  const onsubmit = (event) => {
    event.preventDefault();
    onChosen(input.valueAsNumber);
  };
  return el("form", { class: "number", onsubmit }, input);
}

function switcher(label, choices) {
  const link = ([text, target, isCurrent]) => el("a", { href: target, "aria-current": isCurrent && "true" }, text);
  return el("nav", { class: "switcher", "aria-label": label }, choices.map(link));
}

function turning({ kind, number, count }, at) {
  const turnTo = (page) => go(at({ page }));
  const turn = (label, page) => {
    const attributes = { type: "button", id: `page-${label}`, disabled: page < 1 || page > count };
    return el("button", { ...attributes, onclick: () => turnTo(page) }, label);
  };
  const label = kind[0].toUpperCase() + kind.slice(1);
  const chosen = numberForm("page-number", `${label} number`, { max: count, value: number }, turnTo);
  const position = [el("span", { class: "muted" }, label), chosen, el("span", { class: "muted" }, `of ${count}`)];
  return el("span", { class: "actions" }, turn("Previous", number - 1), position, turn("Next", number + 1));
}

function encodings(found, fields, at) {
  const option = (value, text) => el("option", { value, selected: value === (fields.encoding ?? "") }, text);
  const detected = found.encoding && !fields.encoding ? found.encoding.toUpperCase() : null;
  const onchange = (event) => go(at({ encoding: event.target.value }));
  return el(
    "select",
    { id: "encoding", "aria-label": "Encoding", onchange },
    option("", detected ? `${detected}, detected` : "Detect the encoding"),
    ENCODINGS.map((name) => option(name, name.toUpperCase())),
  );
}

function jumps(found, at) {
  if (!found.next && !found.has_earlier) return null;
  const button = (label, target) => el("button", { type: "button", onclick: () => go(target) }, label);
  const as = "text"; // A table can only be read from its start.
  const toLine = (line) => go(at({ line, as }));
  return [
    numberForm("line-number", "Go to line", { placeholder: "Go to line", max: found.total_lines }, toLine),
    button("Start", at({})),
    button("End", at({ end: true, as })),
  ];
}

export function controls(found, fields) {
  const { path, encoding, version } = fields;
  const { place, forms } = found;
  const as = forms && found.is_text_form && "text";
  const at = (more) => href("file", { path, version, encoding, as, page: place?.number, ...more });
  const facts = [
    found.format,
    !place && found.pixels && `${found.pixels.join(" × ")} pixels`,
    found.size !== undefined && sizeText(found.size),
    found.lines && found.total_lines && counted(found.total_lines, "line"),
  ];
  const isFull = fields.size === "full";
  const actions = [
    place?.count > 1 && place.kind !== "sheet" && turning(place, at),
    found.kind === "text" && jumps(found, at),
    (found.encoding || found.kind === "binary") && encodings(found, fields, at),
    found.kind === "picture" && found.has_full_size &&
      el("a", { class: "button", href: at({ size: !isFull && "full" }) }, isFull ? "Fit to the window" : "Full size"),
    forms && switcher("Form", [[forms[0], at({ as: null }), !as], [forms[1], at({ as: "text" }), as]]),
  ];
  const sheet = (name, index) => [name, at({ page: index + 1 }), index + 1 === place.number];
  const summary = el("span", { class: "muted" }, facts.filter(Boolean).join(" · "));
  return [
    el("div", { class: "bar controls" }, summary, el("div", { class: "actions" }, actions)),
    place?.kind === "sheet" && el("div", { class: "bar" }, switcher("Sheets", place.names.map(sheet))),
  ];
}
