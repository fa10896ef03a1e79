// The line to one piece of work on the server. Actions go one at a time, in order, and again until they are answered.
// A link outlives the page that shows it, and what it has not yet sent outlives a reload.

import { newKey, pause } from "./dom.js";

export const ROOT = "/studio";
const RETRY = 700; // milliseconds

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// Throws a Refusal if the server said no, and another error if it could not be reached.
export async function ask(method, path, body) {
  const isJson = body && !(body instanceof Blob);
  const headers = isJson ? { "Content-Type": "application/json" } : {};
  const answer = await fetch(ROOT + path, { method, headers, body: isJson ? JSON.stringify(body) : body });
  if ([502, 504].includes(answer.status)) throw new Error("a proxy could not reach the server");
  if (answer.ok) return answer.json();
  const { detail } = await answer.json().catch(() => ({}));
  throw new Refusal(detail ?? "The server could not do that. Your work is as it was.", answer.status);
}

export const kept = {
  get: (name, otherwise) => JSON.parse(sessionStorage.getItem(`collage ${name}`)) ?? otherwise,
  set: (name, value) => sessionStorage.setItem(`collage ${name}`, JSON.stringify(value)),
};

export class Link {
  static open = new Map();
  static to = (path, context) => Link.open.get(path) ?? Link.open.set(path, new Link(path, context)).get(path);

  state = null;
  isOffline = false;
  isGone = false;
  listener = () => {};
  #sending = null;

  // `context` returns the fields that every action has, as they are when the visitor acts.
  constructor(path, context) {
    Object.assign(this, { path, context, waiting: kept.get(path, []) });
  }

  send(kind, details = {}) {
    this.waiting.push({ kind, key: newKey(), ...this.context(this.state), ...details });
    kept.set(this.path, this.waiting);
    this.#sending ??= this.#sendAll().finally(() => (this.#sending = null));
    this.listener();
    return this.#sending;
  }

  // Resolves once all that was asked for is saved.
  settled() {
    return this.#sending;
  }

  async #sendAll() {
    while (this.waiting.length) {
      const action = this.waiting[0];
      let refusal;
      try {
        this.state = await ask("POST", `${this.path}/actions`, action);
        refusal = this.state.refusal;
      } catch (error) {
        if (!(error instanceof Refusal)) {
          this.isOffline = true;
          this.listener();
          await pause(RETRY);
          continue;
        }
        this.isGone = error.status === 404;
        refusal = error.message;
      }
      this.isOffline = false;
      this.waiting.shift();
      kept.set(this.path, this.waiting);
      this.listener({ action, refusal });
    }
  }
}
