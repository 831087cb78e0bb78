// Getting a list of `{ path, file }` to the server, in as few changes as its limits allow. An empty folder has no file.

import { post, sendFiles } from "./api.js";

const HASHED_BYTES = 32 * 1024 * 1024; // The server's version of a larger file is not its hash.

const sizeOf = (item) => item.file?.size ?? 0;
export const totalSize = (items) => items.reduce((total, item) => total + sizeOf(item), 0);

/** Lists that each fit in one upload. */
export function inParts(items, session) {
  const parts = [];
  let room = -1;
  for (const item of items) {
    if (sizeOf(item) > room || parts.at(-1).length === session.max_upload_files) {
      parts.push([]);
      room = session.max_upload_size;
    }
    parts.at(-1).push(item);
    room -= sizeOf(item);
  }
  return parts;
}

/** Over plain http a browser has no hashes. The server then finds out, once the file has been sent. */
async function isSame(file, version) {
  if (!crypto.subtle || file.size > HASHED_BYTES) return false;
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await file.arrayBuffer()));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("").startsWith(version);
}

/** Sort items by what is at their paths now. One that differs is given the `version` that it would replace. */
export async function survey(items, session, signal) {
  const found = { fresh: [], same: [], different: [], refused: [] };
  for (const part of inParts(items, session)) {
    const entry = part.map(({ path, file }) => `${file ? file.size : "folder"}:${path}`);
    const { prospects } = await post("upload/check", { entry }, signal);
    for (const [index, { problem, exists, version }] of prospects.entries()) {
      const { path, file } = part[index];
      signal?.throwIfAborted();
      if (problem) found.refused.push({ path, problem });
      else if (!exists) found.fresh.push({ path, file });
      else if (!file || (await isSame(file, version))) found.same.push({ path, file });
      else found.different.push({ path, file, version });
    }
  }
  return found;
}

/** All of the part is stored, as one change, or none of it. */
export function store(part, onProgress, signal) {
  const form = new FormData();
  for (const { path, file, version } of part) {
    const field = version ? `replace-${version}` : "create";
    form.append(file ? field : "folder", file ?? new Blob(), encodeURIComponent(path));
  }
  return sendFiles(form, onProgress, signal);
}
