// The Connect view: this server's address, and each client's configuration.

import { actionButton, el } from "./dom.js";
import { icon } from "./icons.js";
import { notify } from "./notices.js";
import { href } from "./route.js";

async function copy(source) {
  try {
    await navigator.clipboard.writeText(source.textContent);
    notify("Copied.");
  } catch {
    // Over plain http there is no navigator.clipboard.
    getSelection().selectAllChildren(source);
    notify(document.execCommand("copy") ? "Copied." : "Selected. Copy it with your keyboard.");
  }
}

export const copyButton = (source, label) =>
  actionButton({ "aria-label": label }, () => copy(source), icon("copy"), "Copy");

function howToTurnOnOAuth(session) {
  const address = session.url.replace(/\/mcp$/, "");
  const isSecure = /^(https:|http:\/\/(localhost|127\.0\.0\.1|\[::1\])([:/]|$))/.test(address);
  const options = `--oauth --public-url ${isSecure ? address : "https://files.example.com"}`;
  return [
    "they sign in with OAuth, which is off. To let them, start the server again with ",
    el("code", {}, options),
    ", which for make serve is ",
    el("code", {}, `ARGS="${options}"`),
    address.startsWith("https:") ? "." : ". They also need an https address that they can reach, in place of that one.",
  ];
}

function hostedClients(session) {
  const how = session.oauth
    ? "add the address above as a custom connector, then paste your token into the form that opens."
    : howToTurnOnOAuth(session);
  return el("p", { class: "muted" }, el("strong", {}, "Hosted clients"), ", such as claude.ai and ChatGPT: ", how);
}

export function connectView({ session, fields }) {
  const chosen = session.clients.find((client) => client.id === fields.client) ?? session.clients[0];
  const address = el("code", {}, session.url);
  const snippet = el("pre", { tabindex: 0 }, chosen.text);
  const link = (client) => {
    const attributes = { id: `client-${client.id}`, href: href("connect", { client: client.id }) };
    return el("a", { ...attributes, "aria-current": client === chosen && "true" }, client.title);
  };
  const instructions = el("div", {}, el("h2", {}, chosen.title), el("span", { class: "muted" }, chosen.where));
  const bar = el("div", { class: "bar" }, instructions, copyButton(snippet, "Copy the configuration"));
  return [
    el("h1", { tabindex: -1 }, "Connect a client"),
    el(
      "div",
      { class: "panel address" },
      el("div", {}, el("span", { class: "muted" }, "MCP address"), address),
      copyButton(address, "Copy the address"),
    ),
    el(
      "div",
      { class: "panel clients" },
      el("nav", { "aria-label": "Clients" }, session.clients.map(link)),
      el("section", {}, bar, snippet),
    ),
    hostedClients(session),
  ];
}
