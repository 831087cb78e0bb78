// Where the person is, kept after the # so that Back, reload and bookmarks work: #file?path=docs/guide.md&line=40

import { queryString } from "./api.js";
import { savePlace } from "./place.js";

export function href(view, fields = {}) {
  const query = queryString(fields).replaceAll("%2F", "/");
  return `#${view}${query && "?"}${query}`;
}

export function currentRoute() {
  const [, view, query] = location.hash.match(/^#?([^?]*)(.*)$/s);
  return { view, fields: Object.fromEntries(new URLSearchParams(query)) };
}

export function redraw() {
  savePlace();
  dispatchEvent(new Event("hashchange"));
}

export function go(target) {
  savePlace();
  if (target === location.hash) redraw();
  else location.hash = target;
}

/** Go on to another address in place of this one, so that Back does not come here again. */
export function redirect(target) {
  location.replace(target);
}
