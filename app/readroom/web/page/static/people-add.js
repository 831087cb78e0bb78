// The form that makes a token, beside what that token would see and could change.

import { get, post } from "./api.js";
import { el, fill } from "./dom.js";
import { counted } from "./format.js";
import { load } from "./loading.js";
import { newToken } from "./people-token.js";
import { href } from "./route.js";

const PAUSE_MILLISECONDS = 350;
const KINDS = { write: "Can change", read: "Can only read", hidden: "Cannot see" };
const LIFETIMES = { "": "Never", "1d": "In a day", "7d": "In a week", "30d": "In 30 days", "1y": "In a year" };

function partRow({ path, files, is_some }) {
  const where = path ? `${path}/` : "the top folder";
  if (is_some) return el("li", {}, `${counted(files, "file")} in ${where}`);
  return el("li", {}, path, path.endsWith("/") && el("small", {}, counted(files, "file")));
}

function reachContent(reach) {
  const kind = ([access, title]) => {
    const parts = reach.parts.filter((part) => part.access === access);
    const heading = el("h3", {}, `${title} ${counted(reach.files[access], "file")}`);
    return parts.length > 0 && el("section", { class: access }, heading, el("ul", {}, parts.map(partRow)));
  };
  const notes = [
    !reach.parts.length && "The workspace is empty.",
    reach.unlisted > 0 && `${counted(reach.unlisted, "more path")} not listed.`,
    !reach.is_complete && "The time ran out, so this covers only the first part of the workspace.",
    ...reach.notes,
  ];
  return [Object.entries(KINDS).map(kind), notes.map((note) => note && el("p", { class: "note" }, note))];
}

function field(label, control, hint) {
  const hintId = hint && `${control.id}-hint`;
  if (hint) control.setAttribute("aria-describedby", hintId);
  return el("div", {}, el("label", { for: control.id }, label), control, hint && el("small", { id: hintId }, hint));
}

const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
const globs = (id, placeholder) => el("textarea", { id, placeholder, rows: 2, ...plain });

export function addPersonView({ session, signal }) {
  const name = el("input", { id: "person-name", required: true, maxlength: 64, ...plain });
  const paths = globs("person-paths", "Everything");
  const denied = globs("person-denied", "Nothing");
  const write = el("input", { type: "checkbox" });
  const writePaths = globs("person-write-paths", "All that it sees");
  const writing = field("Only in", writePaths, !session.may_write && "Once the server is started with --writable.");
  const lifetimes = Object.entries(LIFETIMES).map(([value, text]) => el("option", { value }, text));
  const expires = el("select", { id: "person-expires" }, lifetimes);
  const problem = el("p", { class: "problem", role: "alert", hidden: true });
  const button = el("button", { class: "primary" }, "Make the token");
  const reach = el("div", { class: "panel reach", role: "region", "aria-label": "What it matches" });
  const heading = el("h1", { tabindex: -1 }, "Add a person or agent");
  let pause, asking, asked;

  const rights = () => ({
    write: write.checked,
    paths: paths.value.trim(),
    denied: denied.value.trim(),
    write_paths: write.checked && writePaths.value.trim(),
  });

  function preview() {
    const wanted = rights();
    if (signal.aborted || asked === JSON.stringify(wanted)) return;
    asked = JSON.stringify(wanted);
    asking?.abort();
    asking = new AbortController();
    const own = asking.signal;
    load(reach, async () => reachContent(await get("people/preview", wanted, own)));
  }

  function changed() {
    writing.hidden = !write.checked;
    clearTimeout(pause);
    pause = setTimeout(preview, PAUSE_MILLISECONDS);
  }

  async function submit(event) {
    event.preventDefault();
    button.disabled = true;
    try {
      const issued = await post("people/add", { name: name.value.trim(), expires: expires.value, ...rights() });
      const done = el("div", { class: "actions" }, el("a", { class: "button", href: href("people") }, "Done"));
      fill(heading, `Token for ${name.value.trim()}`);
      const advice = "Copy it now, and send it privately. It cannot be shown again.";
      body.replaceWith(el("div", { class: "issued" }, newToken(issued, advice), done));
      heading.focus();
    } catch (error) {
      fill(problem, error.message);
      problem.hidden = button.disabled = false;
    }
  }

  const questions = el(
    "div",
    { class: "panel questions" },
    field("Name", name, "It is shown beside their changes and reads."),
    field("Can see", paths, "One path or glob on each line, like docs/** or *.md"),
    field("Except", denied, "Like hr/** or *.xlsx"),
    el("label", { class: "choice" }, write, "Can change files"),
    writing,
    field("Expires", expires),
  );
  const actions = el("div", { class: "actions" }, button, el("a", { class: "button", href: href("people") }, "Cancel"));
  const body = el("form", { class: "adding", onsubmit: submit, oninput: changed }, questions, reach, problem, actions);
  writing.hidden = true;
  signal.addEventListener("abort", () => asking.abort());
  preview();
  return [heading, body];
}
