// The OAuth clients that a person has let in.

import { get, post } from "./api.js";
import { el } from "./dom.js";
import { timeElement } from "./format.js";
import { icon } from "./icons.js";
import { emptyState, load } from "./loading.js";
import { notify } from "./notices.js";
import { confirmingButton } from "./people-confirm.js";
import { redraw } from "./route.js";

export const lastUse = (seconds) => (seconds ? ["last used ", timeElement(seconds)] : "not used yet");

export function clientRow(client) {
  async function action() {
    await post("clients/end", { id: client.id });
    notify(`Disconnected ${client.name}.`);
    redraw();
  }

  const access = client.may_write ? "reads and writes" : "reads only";
  const connected = client.created && [" · connected ", timeElement(client.created)];
  return el(
    "li",
    { class: "holder" },
    icon("plug"),
    el(
      "div",
      {},
      el("strong", {}, client.name),
      el("small", {}, `${client.address} · ${access}`, connected, " · ", lastUse(client.last_used)),
    ),
    confirmingButton({ label: "Disconnect", subject: client.name, question: "It will have to sign in again.", action }),
  );
}

export function clientsView({ signal }) {
  const panel = el("div", { class: "panel" });
  load(panel, async () => {
    const { clients } = await get("clients", {}, signal);
    if (clients.length) return el("ul", { class: "holders" }, clients.map(clientRow));
    return emptyState("plug", "No clients", "A client that you let in with OAuth, such as claude.ai, is listed here.");
  });
  return [el("h1", { tabindex: -1 }, "Your clients"), panel];
}
