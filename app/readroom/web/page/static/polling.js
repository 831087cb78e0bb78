// Asking again, for as long as somebody is looking.

/** Run `ask` every few seconds and whenever the window is returned to. One that fails is made good by the next. */
export function repeat(ask, seconds, signal) {
  let busy = false;
  async function tick() {
    if (busy || document.hidden) return;
    busy = true;
    await ask().catch(() => {});
    busy = false;
  }
  const timer = setInterval(tick, seconds * 1000);
  signal.addEventListener("abort", () => clearInterval(timer));
  addEventListener("focus", tick, { signal });
  document.addEventListener("visibilitychange", tick, { signal });
}
