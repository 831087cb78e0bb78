// The People view: everyone who has a token, for the owner.

import { get, post, token } from "./api.js";
import { el, fill } from "./dom.js";
import { timeElement } from "./format.js";
import { load } from "./loading.js";
import { notify } from "./notices.js";
import { addPersonView } from "./people-add.js";
import { clientRow, clientsView, lastUse } from "./people-clients.js";
import { confirmingButton } from "./people-confirm.js";
import { newToken } from "./people-token.js";
import { href, redraw } from "./route.js";

const KEEP_IT =
  "This tab now uses the new token. Copy it into your clients. If the server is started with READROOM_TOKEN, " +
  "unset that: the new token is in its state folder, and readroom token owner prints it.";

const listed = (globs) => globs.map((glob, index) => [index > 0 && ", ", el("code", {}, glob)]);

function rights(person) {
  const seen = [person.paths.length ? listed(person.paths) : "everything"];
  if (person.denied.length) seen.push(" except ", listed(person.denied));
  if (person.write_paths.length) return ["Reads ", seen, ". Writes ", listed(person.write_paths)];
  return [person.may_write ? "Reads and writes " : "Reads ", seen];
}

function revokeButton({ name, expired }) {
  async function action() {
    await post("people/revoke", { name });
    notify(`The token of ${name} has ended.`);
    redraw();
  }

  const question = expired ? "It has expired already." : "Its links and clients end with it.";
  return confirmingButton({ label: expired ? "Remove" : "Revoke", subject: name, question, action });
}

function replaceButton(onReplaced) {
  async function action() {
    const issued = await post("people/replace-owner", { confirm: true });
    token.set(issued.token);
    onReplaced(issued);
  }

  const question = "Your token ends everywhere, with its links and clients.";
  return confirmingButton({ label: "Replace", subject: "your token", question, action });
}

function personRow(person, onReplaced) {
  const facts = [
    person.created && ["added ", timeElement(person.created), " · "],
    person.expires && !person.expired && ["expires ", timeElement(person.expires), " · "],
    lastUse(person.last_used),
    " · ",
    el("a", { href: href("reads", { who: person.name }), "aria-label": `Reads of ${person.name}` }, "reads"),
  ];
  const badge = (person.is_owner && "You") || (person.expired && "Expired");
  const about = el(
    "div",
    {},
    el("strong", {}, person.name),
    badge && el("span", { class: "badge" }, badge),
    el("p", {}, rights(person)),
    el("small", {}, facts),
  );
  return el(
    "li",
    {},
    el("div", { class: "holder" }, about, person.is_owner ? replaceButton(onReplaced) : revokeButton(person)),
    person.clients.length > 0 && el("ul", { "aria-label": `Clients of ${person.name}` }, person.clients.map(clientRow)),
  );
}

function peopleView({ signal }) {
  const heading = el("h1", { tabindex: -1 }, "People");
  const add = el("a", { class: "button", href: href("add-person") }, "Add a person or agent");
  const panel = el("div", { class: "panel" });

  function onReplaced(issued) {
    add.remove();
    fill(heading, "Your new token");
    panel.className = "issued";
    const done = el("button", { type: "button", onclick: redraw }, "Done");
    fill(panel, newToken(issued, KEEP_IT), el("div", { class: "actions" }, done));
    heading.focus();
  }

  load(panel, async () => {
    const { people } = await get("people", {}, signal);
    return el("ul", { class: "holders" }, people.map((person) => personRow(person, onReplaced)));
  });
  return [el("div", { class: "heading" }, heading, add), panel];
}

const hasOwnClients = (session) => session.oauth && !session.is_owner && !session.is_client;

export const PEOPLE_VIEWS = [
  { name: "people", title: "People", icon: "people", offered: (session) => session.is_owner, draw: peopleView },
  { name: "add-person", title: "Add a person", under: "people", draw: addPersonView },
  { name: "clients", title: "Clients", icon: "people", offered: hasOwnClients, draw: clientsView },
];
