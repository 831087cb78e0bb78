// Calls to the server. URLs are relative, so the page works under any path, and the token goes in a header only.

const TOKEN_KEY = `readroom token for ${location.pathname}`; // Several servers may share an origin.
const UNREACHABLE = "The server cannot be reached. Check your connection and try again.";
// The server words its refusals for agents, and a last sentence that names a tool is of no use to a person.
const TOOL_ADVICE = /(?<=\.) [^.]*\b(list_files|get_history|read_file|read_binary_file) [^.]*\.$/;

export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY),
  set: (value) => sessionStorage.setItem(TOKEN_KEY, value),
  forget: () => sessionStorage.removeItem(TOKEN_KEY),
};

function failure(status, body) {
  if (status === 401) dispatchEvent(new Event("unauthenticated"));
  // A proxy's own refusals are not JSON.
  const fallback = status ? `The server answered with HTTP ${status}.` : UNREACHABLE;
  return Object.assign(new Error(body?.error?.replace(TOOL_ADVICE, "") ?? fallback), { status });
}

async function send(method, url, signal, body) {
  try {
    return await fetch(url, { method, signal, body, headers: { Authorization: `Bearer ${token.get()}` } });
  } catch (error) {
    throw signal?.aborted ? error : failure(0);
  }
}

export function queryString(fields) {
  const pairs = Object.entries(fields).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  return String(new URLSearchParams(pairs.filter(([, value]) => value)));
}

async function call(method, name, fields, signal) {
  const response = await (method === "GET"
    ? send(method, `api/${name}?${queryString(fields)}`, signal)
    : send(method, `api/${name}`, signal, queryString(fields)));
  const body = await response.json().catch(() => null);
  signal?.throwIfAborted();
  if (!response.ok || !body) throw failure(response.status, body);
  return body;
}

export const get = (name, fields = {}, signal = undefined) => call("GET", name, fields, signal);
export const post = (name, fields) => call("POST", name, fields);

const fileUrl = (path) => `files/${path.split("/").map(encodeURIComponent).join("/")}`;

/** The version of the file at `path`, or null if there is none. */
export async function versionOf(path, signal) {
  const response = await send("HEAD", fileUrl(path), signal);
  return response.ok ? response.headers.get("ETag") : null;
}

/** With a `version`, replaces that file. This is not fetch, which reports no progress. */
export function putFile({ path, file, version }, onProgress, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("PUT", fileUrl(path));
    request.responseType = "json";
    request.setRequestHeader("Authorization", `Bearer ${token.get()}`);
    if (version) request.setRequestHeader("If-Match", version);
    request.upload.onprogress = (event) => onProgress(event.loaded);
    const abort = () => request.abort();
    signal.addEventListener("abort", abort);
    request.onloadend = () => {
      signal.removeEventListener("abort", abort);
      if (request.status === 200 || request.status === 201) resolve();
      else reject(failure(request.status, request.response));
    };
    request.send(file);
  });
}
