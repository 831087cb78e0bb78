// Line icons on a 20 by 20 grid.

const SVG = "http://www.w3.org/2000/svg";
const PATHS = {
  alert: "M10 2.5a7.5 7.5 0 1 0 0 15 7.5 7.5 0 0 0 0-15zM10 6v4.5M10 13.5v.1",
  chevron: "M8 5l5 5-5 5",
  clock: "M10 2.5a7.5 7.5 0 1 0 0 15 7.5 7.5 0 0 0 0-15zM10 6v4l2.5 2",
  close: "M5 5l10 10M15 5L5 15",
  copy: "M7.5 7.5h9v9h-9zM12.5 4.5v-1h-9v9h1",
  download: "M10 3v10M6 9l4 4 4-4M4 16.5h12",
  eye: "M2 10c2-3.7 4.7-5.5 8-5.5s6 1.8 8 5.5c-2 3.7-4.7 5.5-8 5.5S4 13.7 2 10zM10 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  file: "M4.5 2.5h7l4 4v11h-11zM11.5 2.5v4h4",
  folder: "M2.5 4h5l2 2.5h8V16h-15z",
  people: "M7.5 3.5a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM2 16.5a5.5 4.5 0 0 1 11 0M13 3.8a3 3 0 0 1 0 5.4M15 12.5a4.5 4.5 0 0 1 3 4",
  plug: "M7 2.5v4M13 2.5v4M5 6.5h10V9a5 5 0 0 1-10 0zM10 14v3.5",
  refresh: "M16 8a6.3 6.3 0 1 0 0 4.5M16.5 3.5V8H12",
  search: "M9 3.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11zM13 13l4 4",
  undo: "M7 4L3.5 7.5 7 11M4 7.5h8a4.2 4.2 0 0 1 0 8.5H8",
  upload: "M10 13V3M6 7l4-4 4 4M4 16.5h12",
};

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
