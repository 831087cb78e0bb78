// The person's place in a view, kept with its entry in the tab's history so that Back and reload return to it.

const SAVE_MILLISECONDS = 150; // Browsers limit how often the history may be written.
let loads = 0;
let whenSettled = null;
let saving;

export const recalled = (key) => history.state?.[key];

export function remember(key, value) {
  history.replaceState({ ...history.state, [key]: value }, "");
}

/** Count a load as part of the view, which has its full height only once they have all ended. */
export async function awaited(loading) {
  loads += 1;
  try {
    return await loading;
  } finally {
    loads -= 1;
    setTimeout(settle);
  }
}

function settle() {
  if (!whenSettled) return;
  const top = recalled("top");
  if (top !== undefined) scrollTo(0, top); // After each load, so that a slow one further down holds nobody up.
  if (loads) return;
  const arrive = whenSettled;
  whenSettled = null;
  arrive();
}

/** For a view that was just drawn: go to where the person was, or else to what it marks with `data-target`. */
export function returnToPlace(main, focusedId) {
  clearTimeout(saving);
  const [top, link] = [recalled("top"), recalled("link")];
  const focusedAtFirst = document.activeElement;
  scrollTo(0, 0);
  whenSettled = () => {
    if (top === undefined) main.querySelector("[data-target]")?.scrollIntoView({ block: "center", inline: "center" });
    const followed = link && main.querySelector(`a[href="${CSS.escape(link)}"]`);
    const focused = followed || document.getElementById(focusedId);
    if (document.activeElement === focusedAtFirst) focused?.focus({ preventScroll: true });
  };
  setTimeout(settle);
}

export function savePlace() {
  clearTimeout(saving);
  if (!whenSettled) remember("top", scrollY);
}

export function watchPlace(signal) {
  history.scrollRestoration = "manual";
  const saveSoon = () => {
    clearTimeout(saving);
    if (!whenSettled) saving = setTimeout(savePlace, SAVE_MILLISECONDS);
  };
  const takeOver = () => (whenSettled = null); // Whoever acts before the last load ends has chosen their own place.
  const leave = (event) => {
    const link = event.target.closest("a[href^='#']");
    if (!link) return;
    takeOver();
    savePlace();
    remember("link", link.getAttribute("href"));
  };
  addEventListener("scroll", saveSoon, { signal });
  for (const type of ["wheel", "touchmove"]) addEventListener(type, takeOver, { signal, passive: true });
  addEventListener("click", leave, { signal, capture: true });
  addEventListener("beforeunload", savePlace, { signal });
  signal.addEventListener("abort", () => clearTimeout(saving));
}
