// Files on their way to the server. Each stays in the queue until the server has it on disk, or is named with the reason.

import { button, counted, h, newKey, pause } from "./dom.js";
import { ask, kept, Refusal } from "./link.js";

const AT_ONCE = 3;
const TRIES = 3; // while the server can be reached; while it cannot, a file waits for as long as it takes

export class Uploads {
  static open = new Map();
  static to = (path) => Uploads.open.get(path) ?? Uploads.open.set(path, new Uploads(path)).get(path);

  waiting = [];
  sending = new Set();
  done = 0;
  isOffline = false;
  listener = () => {};
  onEmpty = () => {};

  constructor(path) {
    this.path = path;
    const reason = "The page was closed before it was sent. Add it again.";
    this.failed = kept.get(`unsent ${path}`, []).map((name) => ({ name, reason }));
    addEventListener("beforeunload", (event) => this.left && event.preventDefault());
    addEventListener("pagehide", () => this.#note());
  }

  get left() {
    return this.waiting.length + this.sending.size;
  }

  // Each of `files` is a File, or a File and its path. `purpose` has its role, and the page or item that it is for.
  add(files, purpose = {}) {
    const batch = Date.now();
    for (const each of files) {
      const file = each.file ?? each;
      const name = each.path ?? (file.webkitRelativePath || file.name);
      this.waiting.push({ file, name, query: { name, key: newKey(), batch, ...purpose } });
    }
    this.#note();
    this.#next();
  }

  async settled() {
    while (this.left) await pause(50);
  }

  retry() {
    this.waiting.push(...this.failed.filter(({ canRetry }) => canRetry));
    this.dismiss(({ canRetry }) => !canRetry);
    this.#next();
  }

  dismiss(stays = () => false) {
    this.failed = this.failed.filter(stays);
    this.#note();
    this.listener();
  }

  cancel() {
    this.waiting = [];
    for (const upload of this.sending) upload.isCancelled = true;
    this.dismiss();
  }

  #note() {
    const unsent = [...this.sending, ...this.waiting, ...this.failed.filter(({ canRetry }) => canRetry)];
    kept.set(`unsent ${this.path}`, unsent.map(({ name }) => name));
  }

  #next() {
    while (this.waiting.length && this.sending.size < AT_ONCE) {
      const upload = this.waiting.shift();
      this.sending.add(upload);
      this.#send(upload).then(() => {
        this.sending.delete(upload);
        this.done = this.left ? this.done + 1 : 0;
        if (!this.left) this.#note(), this.onEmpty();
        this.#next();
      });
    }
    this.listener();
  }

  async #send(upload) {
    const query = new URLSearchParams(Object.entries(upload.query).filter(([, value]) => value != null));
    for (let tries = 0; !upload.isCancelled; await pause(500)) {
      try {
        await ask("PUT", `${this.path}/uploads?${query}`, upload.file);
        this.isOffline = false;
        return;
      } catch (error) {
        if (error instanceof Refusal) return this.#fail(upload, error.message, error.status >= 500);
        this.isOffline = await fetch("/api/health").then(({ ok }) => !ok, () => true);
        this.listener();
        if (!this.isOffline && ++tries === TRIES) return this.#fail(upload, "It could not be read or sent.", true);
      }
    }
  }

  #fail(upload, reason, canRetry) {
    if (!upload.isCancelled) this.failed.push({ ...upload, reason, canRetry });
  }

  // What to tell the visitor, for `Messages.show`.
  notes() {
    const failures = this.failed.map(({ name, reason }) => `${name} did not arrive. ${reason}`);
    const actions = [this.failed.some(({ canRetry }) => canRetry) && ["Try again", () => this.retry()], ["Dismiss", () => this.dismiss()]];
    const total = this.done + this.left;
    return [
      this.left && { lines: [`Adding ${counted(total, "file")}: ${this.done} done`], progress: this.done / total },
      failures.length && { lines: failures, actions, isAlert: true },
    ];
  }
}

// A button that opens the system's file chooser.
export function chooser(label, take, { className = "", ...settings } = {}) {
  const input = h("input", { type: "file", hidden: true, ariaLabel: label, ...settings });
  input.onchange = () => {
    take([...input.files]);
    input.value = "";
  };
  return h("span.chooser", {}, button(label, () => input.click(), { className }), input);
}

// Let files, and folders of them, be dropped on an element.
export function acceptDrops(element, take) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  element.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    element.classList.add("dropping");
  });
  element.addEventListener("dragleave", () => element.classList.remove("dropping"));
  element.addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    element.classList.remove("dropping");
    const target = event.composedPath()[0];
    const items = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
    take((await Promise.all(items.filter(Boolean).map(filesIn))).flat(), target);
  });
}

async function filesIn(entry) {
  if (entry instanceof File) return [entry];
  if (entry.isFile) {
    const file = await new Promise((resolve) => entry.file(resolve, () => resolve(new Blob())));
    return [{ file, path: entry.fullPath.slice(1) }];
  }
  const reader = entry.createReader();
  const found = [];
  for (let some; (some = await new Promise((resolve) => reader.readEntries(resolve, () => resolve([])))).length; )
    found.push(...some);
  return (await Promise.all(found.map(filesIn))).flat();
}
