// The Activity view: who changed what and when. It keeps itself up to date.

import { get } from "./api.js";
import { changeRow } from "./change.js";
import { el, fill, holdingStill } from "./dom.js";
import { counted, fullTime } from "./format.js";
import { emptyState, pager } from "./loading.js";
import { repeat } from "./polling.js";
import { go, href } from "./route.js";
import { reviewUndo } from "./undo.js";

const REFRESH_SECONDS = 3;
const seconds = (localTime) => Math.floor(new Date(localTime ?? NaN) / 1000) || null;

function filterForm(fields, people) {
  const field = (name, label, attributes) =>
    el("label", {}, label, el("input", { id: name, name, value: fields[name], ...attributes }));
  const onsubmit = (event) => {
    event.preventDefault();
    go(href("activity", Object.fromEntries(new FormData(event.target))));
  };
  return el(
    "form",
    { class: "filters", "aria-label": "Filters", onsubmit },
    field("who", "Person", { list: "people-seen", placeholder: "Anyone", autocomplete: "off" }),
    field("path", "Path", { placeholder: "Anywhere" }),
    field("from", "From", { type: "datetime-local" }),
    field("to", "To", { type: "datetime-local" }),
    el("button", {}, "Filter"),
    people,
  );
}

function selectionBar(list, query, signal) {
  const boxes = () => [...list.querySelectorAll(".change > input:enabled")];
  const chosen = () => boxes().filter((box) => box.checked).map((box) => box.value);
  const button = (label, onclick) => el("button", { type: "button", onclick }, label);
  const all = el("input", { type: "checkbox" });
  const reviewChosen = () => reviewUndo(`Undo ${counted(chosen().length, "change")}`, { id: chosen() }, signal);
  const undoChosen = button("", reviewChosen);
  const bounds = [query.path && `in ${query.path}`, query.since && `since ${fullTime(query.since)}`];
  const title = [`Undo all by ${query.who}`, ...bounds].filter(Boolean).join(" ");
  const reviewTheirs = () => reviewUndo(title, query, signal);
  const undoTheirs = query.who && !query.until && button(`Undo all by ${query.who}…`, reviewTheirs);
  const update = () => {
    const count = chosen().length;
    fill(undoChosen, `Undo ${count} selected…`).hidden = count === 0;
    all.checked = count > 0 && count === boxes().length;
  };
  all.addEventListener("change", () => {
    boxes().forEach((box) => (box.checked = all.checked));
    update();
  });
  list.addEventListener("change", update);
  update();
  const actions = el("div", { class: "actions" }, undoChosen, undoTheirs);
  return el("div", { class: "bar selection" }, el("label", { class: "choice" }, all, "Select all shown"), actions);
}

/** Rows are kept and moved rather than drawn again, so what is open, selected or in view stays so. */
function changeList(list, people, query, signal) {
  const rows = new Map();
  const names = new Set();
  const nothing = emptyState("clock", "No changes", "What agents and people change appears here as it happens.");
  let oldest = null; // The cursor after the rows that are shown.
  let turn = Promise.resolve();
  const inTurn = (step) => (turn = turn.catch(() => {}).then(step));

  function rowOf(change) {
    if (rows.has(change.id)) rows.get(change.id).update(change);
    else rows.set(change.id, { ...changeRow(change, query.path, signal), time: change.time });
    if (!names.has(change.who)) people.append(el("option", { value: change.who }));
    names.add(change.who);
    return rows.get(change.id).element;
  }

  function changed() {
    nothing.hidden = Boolean(list.firstChild);
    list.dispatchEvent(new Event("change"));
  }

  /** Put these at the top. A row among them that the server no longer lists was a host's change, since superseded. */
  function place(changes, isAll) {
    const elements = changes.map(rowOf);
    const listed = new Set(changes.map((change) => change.id));
    for (const [id, { element, time }] of rows) {
      if (listed.has(id) || !(isAll || time > changes.at(-1).time)) continue;
      element.remove();
      rows.delete(id);
    }
    for (const [index, element] of elements.entries()) {
      if (list.children[index] !== element) list.insertBefore(element, list.children[index]);
    }
    changed();
  }

  async function refresh(isThorough) {
    const known = [...rows.values()].map((row) => row.time);
    const reach = isThorough ? Math.min(...known) : Math.max(...known);
    const changes = [];
    let cursor = null;
    do {
      const page = await get("history", { ...query, cursor }, signal);
      changes.push(...page.changes);
      cursor = page.cursor;
    } while (cursor && changes.at(-1).time > reach);
    const wanted = changes.filter((change) => !oldest || change.time >= Math.min(...known));
    const inView = scrollY > 0 && [...list.children].find((row) => row.getBoundingClientRect().bottom > 0);
    holdingStill(inView || null, () => place(wanted, !cursor));
  }

  const addPage = (cursor) =>
    inTurn(async () => {
      const page = await get("history", { ...query, cursor }, signal);
      list.append(...page.changes.map(rowOf));
      oldest = page.cursor;
      changed();
      return { next: page.cursor, ending: nothing };
    });
  const foot = pager(addPage, "Show older", "older");
  repeat(() => inTurn(() => refresh(false)), REFRESH_SECONDS, signal);
  addEventListener("changed", () => inTurn(() => refresh(true)).catch(() => {}), { signal });
  return foot;
}

export function activityView({ session, fields, signal }) {
  const { path, who } = fields;
  const query = { path, who, since: seconds(fields.from), until: fields.to && seconds(fields.to) + 60 };
  const list = el("ul", { class: "changes" });
  const people = el("datalist", { id: "people-seen" });
  const actions = [
    path && el("a", { class: "button", href: href("file", { path }) }, "Open"),
    Object.keys(fields).length > 0 && el("a", { class: "button", href: href("activity") }, "All activity"),
  ];
  const title = el("h1", { tabindex: -1 }, path ? `Activity in ${path}` : "Activity");
  const foot = changeList(list, people, query, signal);
  return [
    el("div", { class: "heading" }, title, el("div", { class: "actions" }, actions)),
    filterForm(fields, people),
    el("div", { class: "panel activity" }, session.may_write && selectionBar(list, query, signal), list, foot),
  ];
}
