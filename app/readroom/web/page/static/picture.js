// A picture, or a page of a PDF.

import { get } from "./api.js";
import { el } from "./dom.js";

async function image(blob, alt) {
  const element = el("img", { src: URL.createObjectURL(blob), alt });
  try {
    await element.decode(); // So that it has its height when the person's place is restored.
  } catch {
    throw new Error("This browser cannot show the picture. Download it instead.");
  } finally {
    URL.revokeObjectURL(element.src);
  }
  return element;
}

async function storedBytes({ path }, signal) {
  const response = await fetch((await get("link", { path }, signal)).url, { signal });
  if (!response.ok) throw new Error("The picture could not be loaded at full size.");
  return response.arrayBuffer();
}

export async function pictureOf(found, fields, signal) {
  const isFull = fields.size === "full" && found.has_full_size;
  const bytes = isFull
    ? await storedBytes(fields, signal)
    : Uint8Array.from(atob(found.data), (character) => character.charCodeAt(0));
  const alt = found.place ? `Page ${found.place.number}` : fields.path;
  const shown = await image(new Blob([bytes], { type: found.mime_type }), alt);
  const kind = found.place ? "page" : isFull && "full";
  return el("div", { class: `picture ${kind || ""}`, tabindex: isFull && 0 }, shown);
}
