// The form that asks for a token.

import { get, token } from "./api.js";
import { el } from "./dom.js";

export function signInForm(firstProblem, onSignedIn) {
  const input = el("input", { id: "token", type: "password", autocomplete: "off", required: true });
  const problem = el("p", { class: "problem", role: "alert", hidden: !firstProblem }, firstProblem);
  const button = el("button", { class: "primary" }, "Sign in");

  async function submit(event) {
    event.preventDefault();
    button.disabled = true;
    try {
      const typed = input.value.trim();
      if (!/^[!-~]+$/.test(typed)) throw new Error("That is not a token: a token is ASCII, with no spaces.");
      token.set(typed);
      onSignedIn(await get("session"));
    } catch (error) {
      token.forget();
      problem.textContent = error.message;
      problem.hidden = button.disabled = false;
      input.focus();
      input.select();
    }
  }

  const label = el("label", { for: "token" }, "Token");
  return el(
    "main",
    { class: "card" },
    el("h1", {}, "Sign in to readroom"),
    el("p", { class: "muted" }, "Browse the shared files, see what agents changed, and connect a client."),
    el("form", { onsubmit: submit }, label, input, problem, el("div", { class: "actions" }, button)),
    el(
      "p",
      { class: "muted" },
      "Ask whoever runs this server for a token. If that is you, look where you started it: ",
      "the server printed your token there, or the command that shows it.",
    ),
  );
}
