// The collage page: the start screen, or the collage that this tab has open.

import { Board } from "./board.js";
import { h, pause } from "./dom.js";
import { ask, kept, Refusal } from "./link.js";
import { Messages } from "./messages.js";
import { startScreen } from "./start.js";
import { acceptDrops } from "./uploads.js";

export function mount(root) {
  new Page(root).show();
}

class Page {
  messages = new Messages();
  board = null;
  starting = null; // the collage that the start screen's files go to

  constructor(root) {
    this.root = root;
    acceptDrops(root, (files, target) => (this.board?.panel ? this.board.drop(files, target) : this.take(files)));
    // Another tab may have changed the collage meanwhile.
    addEventListener("focus", () => root.isConnected && this.board?.panel && !this.board.isBusy && this.board.send("look"));
  }

  // Ask until the server answers.
  async insist(method, path) {
    for (; ; await pause(700)) {
      try {
        const answer = await ask(method, path);
        this.messages.show([], false);
        return answer ?? true;
      } catch (error) {
        if (error instanceof Refusal) return this.say(error.message);
        this.messages.show([], true);
      }
    }
  }

  say(message) {
    this.messages.say(message && [message], () => this.messages.show([], false));
    this.messages.show([], false);
  }

  async show() {
    this.root.append(this.messages.element);
    const home = await this.insist("GET", "/collages");
    if (!home) return;
    this.home = home;
    const id = kept.get("open", null);
    if (id) this.open(id);
    else this.root.replaceChildren(this.startScreen(), this.messages.element);
  }

  startScreen() {
    return startScreen(this.home, {
      take: (files) => this.take(files),
      samples: async () => (await this.fresh())?.send("samples"),
      open: (id) => this.open(id),
      discard: (id) => this.discard(id),
    });
  }

  // The start screen stays until the collage has a picture.
  open(id) {
    kept.set("open", id);
    this.say(null);
    const board = new Board(id, this.home.choices, { leave: (why) => this.board === board && this.leave(why), discard: () => this.discard(id) });
    const before = h("div.before", {}, ...this.root.querySelectorAll(".start"));
    board.onEmpty = () => board.state && !before.firstChild && before.append(this.startScreen());
    this.board = board;
    this.root.replaceChildren(board.element, before, this.messages.element);
    board.draw();
    return board;
  }

  async fresh() {
    if (this.board) return this.board;
    this.starting ??= this.insist("POST", "/collages").then((made) => ((this.starting = null), made && this.open(made.id)));
    return this.starting;
  }

  async take(files) {
    if (files.length) (await this.fresh())?.upload(files);
  }

  async leave(why) {
    this.board = null;
    kept.set("open", null);
    await this.show();
    this.say(why);
  }

  async discard(id) {
    this.board = null;
    if (await this.insist("DELETE", `/collages/${id}`)) await this.leave();
  }
}
