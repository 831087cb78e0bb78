// The frame of the page: who is signed in, and which view is shown.

import { get, token } from "./api.js";
import { el, fill } from "./dom.js";
import { icon } from "./icons.js";
import { load } from "./loading.js";
import { clearNotices, corner } from "./notices.js";
import { recalled, remember, returnToPlace, watchPlace } from "./place.js";
import { repeat } from "./polling.js";
import { currentRoute, href } from "./route.js";
import { signInForm } from "./sign-in.js";
import { forgetUploads, unfinishedUpload } from "./uploads.js";
import { VIEWS } from "./views.js";

const EXPIRED = "Your token has expired or been revoked.";
const TOKEN_CHECK_SECONDS = 20;
let interrupted = null; // Whose token ended in this tab, and where they were.

const leavePlace = () => history.replaceState(null, "", location.pathname);

// Reloading leaves nothing of the last person's work in the page.
function signOut() {
  token.forget();
  forgetUploads();
  leavePlace();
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

function tabs(session, shown) {
  const link = (tab) => {
    const current = tab.name === (shown.under ?? shown.name);
    return el("a", { href: href(tab.name), "aria-current": current && "page" }, icon(tab.icon), tab.title);
  };
  return VIEWS.filter((tab) => tab.icon && (tab.offered?.(session) ?? true)).map(link);
}

function showWorkspace(session) {
  const navigation = el("nav", { "aria-label": "Views" });
  const main = el("main", { class: "view" });
  const signedIn = new AbortController();
  const { signal } = signedIn;
  let visit;

  function draw() {
    visit?.abort();
    visit = new AbortController();
    // Back can reach the addresses of whoever had the tab before, and those name their files.
    if ((recalled("who") ?? session.name) !== session.name) leavePlace();
    remember("who", session.name);
    const focusedId = document.activeElement.id; // A control that is in both views keeps the focus.
    const { view, fields } = currentRoute();
    const shown = VIEWS.find(({ name }) => name === view) ?? VIEWS[0];
    fill(navigation, tabs(session, shown));
    fill(main, shown.draw({ session, fields, signal: visit.signal }));
    document.title = `${fields.path || shown.title} · readroom`;
    (document.getElementById(focusedId) ?? main.querySelector("h1")).focus({ preventScroll: true });
    returnToPlace(main, focusedId);
  }

  function expire() {
    signedIn.abort();
    visit.abort();
    interrupted = { name: session.name, address: location.href, state: history.state };
    showSignIn([EXPIRED, unfinishedUpload()].filter(Boolean).join(" "));
  }

  clearNotices();
  if (interrupted?.name !== session.name) forgetUploads();
  else if (!location.hash) history.replaceState(interrupted.state, "", interrupted.address);
  interrupted = null;
  fill(document.body, header(session, navigation), main, corner);
  addEventListener("hashchange", draw, { signal });
  addEventListener("unauthenticated", expire, { signal });
  watchPlace(signal);
  repeat(() => get("session", {}, signal), TOKEN_CHECK_SECONDS, signal); // Or an open file would outstay its token.
  draw();
}

function showSignIn(problem) {
  const signedOut = new AbortController();
  const hidePlace = () => recalled("who") && leavePlace();
  const onSignedIn = (session) => {
    signedOut.abort();
    showWorkspace(session);
  };
  token.forget();
  hidePlace();
  addEventListener("hashchange", hidePlace, { signal: signedOut.signal });
  document.title = "Sign in · readroom";
  fill(document.body, signInForm(problem, onSignedIn));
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

// A browser can keep a page as it was and show it again on Back, after its person has signed out.
addEventListener("pagehide", () => (document.body.hidden = true));
addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  if (!token.get()) leavePlace(); // The entry's state, which `showSignIn` goes by, may not outlast the reload.
  location.reload();
});

if (token.get()) resume();
else showSignIn();
