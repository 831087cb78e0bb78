// A token that was just made, and each client's configuration with the token in it. It is kept nowhere.

import { copyButton } from "./connect.js";
import { el, fill } from "./dom.js";

export function newToken({ token, clients }, advice) {
  const secret = el("code", {}, token);
  const [where, snippet] = [el("p", { class: "note" }), el("pre", { tabindex: 0 })];
  const options = clients.map((client) => el("option", {}, client.title));
  const choice = el("select", { "aria-label": "Client", onchange: show }, options);

  function show() {
    const client = clients[choice.selectedIndex];
    fill(where, client.where);
    fill(snippet, client.text);
  }

  show();
  return [
    el("p", {}, advice),
    el(
      "div",
      { class: "panel address" },
      el("div", {}, el("span", { class: "muted" }, "Token"), secret),
      copyButton(secret, "Copy the token"),
    ),
    el(
      "div",
      { class: "panel configuration" },
      el("div", { class: "bar" }, choice, copyButton(snippet, "Copy the configuration")),
      where,
      snippet,
    ),
  ];
}
