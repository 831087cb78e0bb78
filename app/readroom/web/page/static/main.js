// The frame of the page: who is signed in, and which view is shown.

import { get, token } from "./api.js";
import { el, fill } from "./dom.js";
import { icon } from "./icons.js";
import { load } from "./loading.js";
import { corner } from "./notices.js";
import { currentRoute, href } from "./route.js";
import { signInForm } from "./sign-in.js";
import { VIEWS } from "./views.js";

const EXPIRED = "Your token has expired or been revoked.";

// Reloading leaves nothing of the last person's work in the page.
function signOut() {
  token.forget();
  history.replaceState(null, "", location.pathname);
  location.reload();
}

function header(session, navigation) {
  const brand = el("span", { class: "brand" }, el("img", { src: "static/icon.svg", alt: "" }), "readroom");
  const account = el(
    "div",
    { class: "account" },
    el("strong", {}, session.name),
    !session.may_write && el("span", { class: "badge" }, "Read-only"),
    el("button", { type: "button", class: "quiet", onclick: signOut }, "Sign out"),
  );
  return el("header", { class: "top" }, el("div", {}, brand, navigation, account));
}

function showWorkspace(session) {
  const navigation = el("nav", { "aria-label": "Views" });
  const main = el("main", { class: "view" });
  const signedIn = new AbortController();
  let visit;

  function draw() {
    visit?.abort();
    visit = new AbortController();
    const focusedId = document.activeElement.id; // A control that is in both views keeps the focus.
    const { view, fields } = currentRoute();
    const shown = VIEWS.find(({ name }) => name === view) ?? VIEWS[0];
    const link = (tab) => {
      const current = tab.name === (shown.under ?? shown.name);
      return el("a", { href: href(tab.name), "aria-current": current && "page" }, icon(tab.icon), tab.title);
    };
    fill(navigation, VIEWS.filter((tab) => tab.icon && (tab.offered?.(session) ?? true)).map(link));
    fill(main, shown.draw({ session, fields, signal: visit.signal }));
    document.title = `${fields.path || shown.title} · readroom`;
    scrollTo(0, 0);
    (document.getElementById(focusedId) ?? main.querySelector("h1")).focus({ preventScroll: true });
  }

  function expire() {
    signedIn.abort();
    visit.abort();
    showSignIn(EXPIRED);
  }

  fill(document.body, header(session, navigation), main, corner);
  addEventListener("hashchange", draw, { signal: signedIn.signal });
  addEventListener("unauthenticated", expire, { signal: signedIn.signal });
  draw();
}

function showSignIn(problem) {
  token.forget();
  document.title = "Sign in · readroom";
  fill(document.body, signInForm(problem, showWorkspace));
  document.querySelector("input").focus();
}

function resume() {
  const waiting = el("main");
  fill(document.body, waiting);
  load(waiting, async () => {
    try {
      showWorkspace(await get("session"));
    } catch (error) {
      if (error.status !== 401) throw error;
      showSignIn(EXPIRED);
    }
  });
}

if (token.get()) resume();
else showSignIn();
