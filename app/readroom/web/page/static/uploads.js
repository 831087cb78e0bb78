// Uploads, one after another. They go on while the person moves between views.

import { actionButton, el } from "./dom.js";
import { counted } from "./format.js";
import { closeButton } from "./notices.js";
import { undo } from "./undo.js";
import { inParts, store, survey, totalSize } from "./upload-batch.js";
import { askToReplace, hidePanel, showPanel, showProgress } from "./upload-panel.js";

const OVERTAKEN = [409, 412]; // A file changed between asking and sending.
const ATTEMPTS = 3;
const SETTLING_MILLISECONDS = 700; // For the server to finish what it had received when the connection broke.
const FAILURES = {
  0: "The server could not be reached, or a file could not be read.",
  401: "Your token has ended.",
  403: "You may no longer write there.",
  409: "The files on the server keep changing.",
  412: "The files on the server keep changing.",
  413: "It is more than the server, or a proxy before it, takes at once.",
  507: "The server's disk is full.",
};

let current = null;
let turn = Promise.resolve();
let signedIn = new AbortController();

const fileCount = (items) => items.filter((item) => item.file).length;

class Upload {
  stored = 0;
  same = 0;
  kept = 0;
  refused = [];
  changes = [];
  isRunning = false;

  constructor(session, items) {
    this.session = session;
    this.waiting = items;
    this.total = fileCount(items);
    this.forgotten = signedIn.signal;
  }

  async run() {
    if (this.forgotten.aborted) return;
    const cancelling = new AbortController();
    const warn = (event) => event.preventDefault();
    this.signal = AbortSignal.any([cancelling.signal, this.forgotten]);
    this.cancel = el("button", { type: "button", class: "quiet", onclick: () => cancelling.abort() }, "Cancel");
    this.isRunning = true;
    this.doubtful = 0;
    current = this;
    addEventListener("beforeunload", warn);
    const failure = await this.attempt(1).then(() => null, (error) => error);
    removeEventListener("beforeunload", warn);
    this.isRunning = false;
    if (this.forgotten.aborted) return;
    this.report(failure);
    dispatchEvent(new Event("changed"));
  }

  async attempt(number) {
    await this.decide(number > 1);
    const bytes = totalSize(this.waiting);
    const show = showProgress(`Uploading ${counted(fileCount(this.waiting), "file")}`, this.cancel, bytes);
    try {
      for (const part of inParts(this.waiting, this.session)) {
        const [sent, size] = [bytes - totalSize(this.waiting), totalSize(part)];
        await this.send(part, (share) => show(sent + share * size));
      }
    } catch (error) {
      if (!OVERTAKEN.includes(error.status) || number === ATTEMPTS) throw error;
      await this.attempt(number + 1);
    }
  }

  /** Leave in `waiting` what is to be sent. */
  async decide(isAgain) {
    showPanel("Comparing with the server's files", this.cancel);
    const agreed = new Map(this.waiting.map((item) => [item.path, item.version]));
    const { fresh, same, different, refused } = await survey(this.waiting, this.session, this.signal);
    const settled = different.filter((item) => agreed.get(item.path) === item.version);
    const open = different.filter((item) => agreed.get(item.path) !== item.version);
    const chosen = open.length ? await askToReplace(open, this.cancel, isAgain, this.signal) : [];
    this.same += fileCount(same);
    this.kept += open.length - chosen.length;
    this.refused.push(...refused);
    this.waiting = [...fresh, ...settled, ...chosen];
  }

  async send(part, onProgress) {
    this.signal.throwIfAborted();
    try {
      const { change, unchanged } = await store(part, onProgress, this.signal);
      if (change) this.changes.push(change);
      this.same += unchanged;
      this.stored += fileCount(part) - unchanged;
    } catch (error) {
      const isUnanswered = !error.body && !(error.status >= 400 && error.status < 500);
      if (!isUnanswered || !(await this.hasArrived(part))) throw error;
      this.stored += fileCount(part);
    }
    this.waiting = this.waiting.slice(part.length);
  }

  /** Without an answer, only the files tell. A part is stored whole or not at all, so a few of them are enough. */
  async hasArrived(part) {
    await new Promise((resolve) => setTimeout(resolve, SETTLING_MILLISECONDS));
    const samples = [part[0], part.at(-1)];
    try {
      const { fresh, different, refused } = await survey(samples, this.session);
      const isAsBefore = ({ path, version }) => samples.some((item) => item.path === path && item.version === version);
      return fresh.length + refused.length === 0 && !different.some(isAsBefore);
    } catch {
      this.doubtful = fileCount(part);
      return false;
    }
  }

  get outcome() {
    const all = counted(this.total, "file");
    return this.stored === this.total ? `Uploaded ${all}` : `Uploaded ${this.stored.toLocaleString("en")} of ${all}`;
  }

  report(failure) {
    const isCancelled = failure && this.signal.aborted;
    const remarks = [
      failure && !isCancelled && (FAILURES[failure.status ?? 0] ?? "The server could not store the files."),
      this.doubtful && `No answer came for ${counted(this.doubtful, "file")}. Retry finds out what arrived.`,
      this.same && `Already the same: ${counted(this.same, "file")}.`,
      this.kept && `Not replaced: ${counted(this.kept, "file")}.`,
    ].filter(Boolean);
    const problem = ({ path, problem }) => el("li", {}, el("div", {}, el("strong", {}, path), el("span", {}, problem)));
    const undoAll = async () => (await undo({ id: this.changes })) && hidePanel();
    const buttons = [
      failure && actionButton({ class: "primary" }, () => enqueue(this), "Retry"),
      this.changes.length > 0 && actionButton({}, undoAll, "Undo"),
    ].filter(Boolean);
    showPanel(
      failure ? `${isCancelled ? "Cancelled" : "Stopped"}. ${this.outcome}` : this.outcome,
      closeButton(hidePanel),
      remarks.length > 0 && el("p", {}, remarks.join(" ")),
      el("ul", {}, this.refused.map(problem)),
      buttons.length > 0 && el("div", { class: "actions" }, buttons),
    );
  }
}

function enqueue(next) {
  turn = turn.then(() => next.run());
  return turn;
}

/** Queue a list of `{ path, file }`. */
export const upload = (session, items) => enqueue(new Upload(session, items));

/** For the sign-in form, which anyone may see, so it names no file. */
export const unfinishedUpload = () => current?.isRunning && `${current.outcome}. Sign in again to send the rest.`;

export function forgetUploads() {
  signedIn.abort();
  signedIn = new AbortController();
  current = null;
  hidePanel();
}
