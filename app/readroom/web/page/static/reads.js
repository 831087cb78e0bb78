// The Reads view: who was given content from which file, for the owner.

import { get } from "./api.js";
import { el, fill } from "./dom.js";
import { counted, timeElement } from "./format.js";
import { icon } from "./icons.js";
import { emptyState, pager } from "./loading.js";
import { go, href } from "./route.js";

const GROUPINGS = { file: "By file", person: "By person", read: "In detail" };
const SPANS = { "": "Any time", "1h": "The last hour", "1d": "The last day", "7d": "The last week" };
const WAYS = {
  read_file: "Read",
  read_multiple_files: "Read in a batch",
  read_binary_file: "Read as bytes",
  search_text: "Search",
  find_passages: "Passage",
  query_table: "Query",
  get_outline: "Outline",
  get_history: "History",
  "resources/read": "Resource",
  download: "Download",
  "download by link": "Link",
};

const way = (tool) => WAYS[tool] ?? (tool.startsWith("api/") ? "This page" : tool);

function columnsFor(by, filters) {
  const detail = (narrower, text) => el("a", { href: href("reads", { ...filters, ...narrower, by: "read" }) }, text);
  const file = ({ path }) => detail({ path }, path);
  const person = ({ who, client }) => [detail({ who }, who), client && el("small", {}, `through ${client}`)];
  const amounts = { Times: (row) => counted(row.times, "time"), Last: (row) => timeElement(row.last) };
  if (by === "file") return { File: file, By: ({ people }) => (people > 1 ? `${people} people` : "1 person"), ...amounts };
  if (by === "person") return { Person: person, Files: (row) => counted(row.files, "file"), ...amounts };
  return { File: file, Person: person, How: (row) => way(row.tool), ...amounts };
}

function filterForm(by, filters) {
  const text = (name, label) => {
    const attributes = { id: `reads-${name}`, name, value: filters[name], placeholder: label, "aria-label": label };
    return el("input", { ...attributes, autocomplete: "off", autocapitalize: "off" });
  };
  const options = Object.entries(SPANS).map(([value, label]) => {
    return el("option", { value, selected: value === filters.since }, label);
  });
  const since = { id: "reads-since", name: "since", "aria-label": "When", onchange: () => form.requestSubmit() };
  const onsubmit = (event) => {
    event.preventDefault();
    go(href("reads", { ...Object.fromEntries(new FormData(form)), by }));
  };
  const controls = [text("path", "File or folder"), text("who", "Person"), el("select", since, options)];
  const form = el("form", { class: "reads-filters", onsubmit }, controls, el("button", { id: "reads-go" }, "Filter"));
  return form;
}

function keptFor(seconds) {
  const days = Math.round(seconds / 86400);
  return days ? counted(days, "day") : "less than a day";
}

function readsView({ fields, signal }) {
  const filters = { path: fields.path, who: fields.who, since: fields.since };
  const usual = fields.path || fields.who ? "read" : "file";
  const by = Object.hasOwn(GROUPINGS, fields.by) ? fields.by : usual;
  const columns = columnsFor(by, filters);
  const titles = Object.keys(columns).map((title) => el("th", { scope: "col" }, title));
  const rows = el("tbody");
  const table = el("table", { class: "reads", hidden: true }, el("thead", {}, el("tr", {}, titles)), rows);
  const gaps = el("div");

  async function addPage(cursor) {
    const page = await get("reads", { ...filters, by, cursor }, signal);
    const cells = (row) => Object.values(columns).map((cell) => el("td", {}, cell(row)));
    rows.append(...page.reads.map((row) => el("tr", {}, cells(row))));
    table.hidden = !rows.children.length;
    fill(gaps, page.gaps.map((gap) => el("p", { class: "problem", role: "alert" }, `${gap}.`)));
    const kept = `Reads are kept for ${keptFor(page.kept_seconds)}.`;
    const ending = table.hidden ? emptyState("eye", "No reads", kept) : el("p", { class: "note" }, kept);
    return { next: page.cursor, ending };
  }

  const tab = ([name, title]) => {
    const link = { id: `reads-by-${name}`, href: href("reads", { ...filters, by: name }) };
    return el("a", { ...link, "aria-current": name === by && "true" }, title);
  };
  const tabs = el("nav", { class: "groupings", "aria-label": "Grouping" }, Object.entries(GROUPINGS).map(tab));
  return [
    el("div", { class: "heading" }, el("h1", { tabindex: -1 }, "Who read what"), tabs),
    filterForm(by, filters),
    el("div", { class: "panel" }, gaps, table, pager(addPage, "Show more", "reads")),
  ];
}

export const READS_VIEWS = [
  { name: "reads", title: "Reads", icon: "eye", offered: (session) => session.is_owner, draw: readsView },
];

export function readersLink(session, path) {
  return session.is_owner ? el("a", { class: "button", href: href("reads", { path }) }, icon("eye"), "Readers") : null;
}
