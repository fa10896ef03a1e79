// Messages float at the foot of the window, so that they are in view wherever the visitor has scrolled.

import { button, h } from "./dom.js";

const OFFLINE = "The server cannot be reached. Nothing is lost: this goes on when it is back.";

export class Messages {
  element = h("div.messages");
  passing = null; // a refusal, or the like, which the next action replaces

  say(lines, redraw) {
    const dismiss = () => ((this.passing = null), redraw());
    this.passing = lines?.[0] ? { lines, actions: [["Dismiss", dismiss]], isAlert: true } : null;
  }

  // Each note has `lines`, and perhaps a `progress` and `actions`.
  show(notes, isOffline) {
    notes = [isOffline && { lines: [OFFLINE], isAlert: true }, ...notes, this.passing].filter(Boolean);
    const shown = JSON.stringify(notes);
    if (shown === this.shown) return;
    this.shown = shown;
    this.element.replaceChildren(...notes.map(noteElement));
  }
}

function noteElement({ lines, progress, actions = [], isAlert }) {
  return h(
    `div.note${isAlert ? ".alert" : ""}`,
    { role: isAlert ? "alert" : "status" },
    h("div.lines", {}, lines.map((line) => h("p", {}, line)), progress != null && h("progress", { value: progress })),
    actions.filter(Boolean).map(([label, act]) => button(label, act)),
  );
}
