// Calls to the server. URLs are relative, so the page works under any path, and the token goes in a header only.

const TOKEN_KEY = `readroom token for ${location.pathname}`; // Several servers may share an origin.
const UNREACHABLE = "The server cannot be reached. Check your connection and try again.";

export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY),
  set: (value) => sessionStorage.setItem(TOKEN_KEY, value),
  forget: () => sessionStorage.removeItem(TOKEN_KEY),
};

function failure(status, body) {
  if (status === 401) dispatchEvent(new Event("unauthenticated"));
  // A proxy's own refusals are not JSON.
  const fallback = status ? `The server answered with HTTP ${status}.` : UNREACHABLE;
  return Object.assign(new Error(body?.error ?? fallback), { status, body });
}

async function send(method, url, signal, body) {
  const opened = new URL(".", location.href).href.slice(0, -1);
  const headers = { Authorization: `Bearer ${token.get()}`, "Readroom-Page": opened };
  try {
    return await fetch(url, { method, signal, body, headers });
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
export const post = (name, fields, signal = undefined) => call("POST", name, fields, signal);

/**
 * Send a form of files. This is not fetch, which reports no progress. Once all of it is sent, `signal` is ignored:
 * the server is storing it by then, and only its answer tells the truth.
 */
export function sendFiles(form, onProgress, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    const abort = () => request.abort();
    const keepGoing = () => signal.removeEventListener("abort", abort);
    request.open("POST", "files/?tree=true");
    request.responseType = "json";
    request.setRequestHeader("Authorization", `Bearer ${token.get()}`);
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.upload.onload = keepGoing;
    request.onloadend = () => {
      keepGoing();
      if (request.status === 201) resolve(request.response);
      else reject(failure(request.status, request.response));
    };
    signal.addEventListener("abort", abort);
    request.send(form);
  });
}
