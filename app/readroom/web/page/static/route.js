// Where the person is, kept after the # so that Back, reload and bookmarks work: #file?path=docs/guide.md&line=40

import { queryString } from "./api.js";

export function href(view, fields = {}) {
  const query = queryString(fields).replaceAll("%2F", "/");
  return `#${view}${query && "?"}${query}`;
}

export function currentRoute() {
  const [, view, query] = location.hash.match(/^#?([^?]*)(.*)$/s);
  return { view, fields: Object.fromEntries(new URLSearchParams(query)) };
}

export function redraw() {
  dispatchEvent(new Event("hashchange"));
}

export function go(target) {
  if (target === location.hash) redraw();
  else location.hash = target;
}
