// The editor of one saved collage: its tools, its pages and its panel.

import { button, careful, counted, h, newKey, save } from "./dom.js";
import { ask, Link, Refusal, ROOT } from "./link.js";
import { Messages } from "./messages.js";
import { Panel } from "./panel.js";
import { Sheet } from "./sheet.js";
import { giveWayTo, setThumbnail, thumbnail } from "./thumbnails.js";
import { chooser, Uploads } from "./uploads.js";

const TAB = newKey();
const MODES = {
  arrange: ["Arrange", "Drag a photo onto another, or to another page. Drag a gap to resize."],
  pan: ["Pan", "Drag a photo inside its cell. Pinch or scroll to zoom."],
  paint: ["Keep", "Paint what must stay in view."],
  erase: ["Erase", "Take paint off."],
};
const PILE_HINT = "Drag a print to move it, and its handles to turn or resize it.";
const FORMATS = { jpg: "JPEG", png: "PNG", webp: "WebP", tif: "TIFF", pdf: "PDF" };
const MOST_WARNINGS = 6;

export class Board {
  mode = "arrange";
  selected = null; // an item's id
  chosenPage = null; // of a spread's two, the one that was last touched
  isSwapping = false;
  isDownloading = false;
  sheets = [new Sheet(this), new Sheet(this)];
  messages = new Messages();
  element = h("div.board", { onkeydown: (event) => this.#key(event) }, this.messages.element);

  // `leave` goes to the start screen, and `discard` deletes the collage.
  constructor(id, choices, { leave, discard }) {
    Object.assign(this, { choices, leave, discard });
    this.link = Link.to(`/collages/${id}`, (state) => ({ tab: TAB, seen: state?.revision ?? 0 }));
    this.uploads = Uploads.to(this.link.path);
    this.link.listener = (answer) => this.#answered(answer);
    this.uploads.listener = () => this.draw();
    this.uploads.onEmpty = () => this.link.send("take");
    giveWayTo(() => this.isBusy || this.uploads.left > 0 || this.sheets.some(({ picture }) => !picture.complete));
    this.link.send("look").then(() => this.state?.waiting && !this.uploads.left && this.link.send("take"));
  }

  get state() {
    return this.link.state;
  }

  get isBusy() {
    return this.link.waiting.length > 0;
  }

  get sheet() {
    const { sheets, page } = this.state;
    return sheets.find(({ id }) => id === this.chosenPage) ?? sheets.find(({ id }) => id === page);
  }

  get page() {
    return this.state?.sheets && this.sheet.id;
  }

  get cell() {
    return this.sheet.cells.find(({ id }) => id === this.selected);
  }

  get text() {
    return this.sheet.texts.find(({ id }) => id === this.selected);
  }

  get item() {
    return this.cell ?? this.text;
  }

  // What was typed goes first, so that steps are taken in the order in which the visitor made them.
  send(kind, details = {}) {
    this.panel?.fields.flush();
    return this.link.send(kind, { page: this.page, ...details });
  }

  upload(files, purpose = {}) {
    this.uploads.add(files, { page: this.page, ...purpose });
  }

  // One photo that is dropped on the selected one replaces it. Others are added to the page that they fall on.
  drop(files, target) {
    const page = target.closest?.("[data-page]")?.dataset.page;
    const replaces = files.length === 1 && this.selected !== null && target.closest?.(".cell")?.dataset.item === String(this.selected);
    this.upload(files, replaces ? { role: "replace", item: this.selected } : page ? { page } : {});
  }

  select(item, page = this.chosenPage) {
    this.panel.fields.flush();
    if (item !== this.selected) this.element.getRootNode().activeElement?.closest(".panel textarea")?.blur();
    Object.assign(this, { selected: item, chosenPage: page, isSwapping: false });
    this.draw();
  }

  // Select an item, or finish a swap with it. Returns whether it was the latter.
  choose(item, page) {
    const swaps = this.isSwapping && item !== this.selected;
    if (swaps) this.send("swap", { page, item: this.selected, other: item });
    this.select(swaps ? this.selected : item, page);
    return swaps;
  }

  startSwap() {
    this.isSwapping = !this.isSwapping;
    this.draw();
  }

  under({ clientX, clientY }) {
    const found = this.element.getRootNode().elementsFromPoint(clientX, clientY);
    const [cell, page] = [".cell", "[data-page]"].map((selector) => found.map((each) => each.closest(selector)).find(Boolean));
    return { cell, page };
  }

  // Light up what a drag would drop on.
  aim(target) {
    this.aimed?.classList.remove("target");
    this.aimed = target;
    target?.classList.add("target");
  }

  // Run a request that changes nothing, and say so if it fails.
  async attempt(request) {
    try {
      return await request();
    } catch (error) {
      this.#say([error instanceof Refusal ? error.message : "The server cannot be reached. Try again in a moment."]);
    }
  }

  #prepareShuffle() {
    if (!this.isBusy) ask("POST", `${this.link.path}/pages/${this.page}/next-shuffle`).catch(() => {});
  }

  #say(lines) {
    this.messages.say(lines, () => this.draw());
    this.draw();
  }

  #answered(answer) {
    if (this.link.isGone) return this.leave(answer?.refusal);
    const { action, refusal } = answer ?? {};
    if (action && action.page !== this.state?.page) this.chosenPage = null;
    if (action?.kind === "shuffle" && !refusal) setTimeout(() => this.#prepareShuffle(), 150); // one is seldom the last
    if (action?.kind === "take") this.whyWaiting = refusal;
    else if (action && (refusal || (!this.isBusy && action.kind !== "look"))) this.messages.say(refusal?.split("\n"), () => this.draw());
    this.draw();
  }

  draw() {
    const { state, uploads, link } = this;
    const isTaking = link.waiting.some(({ kind }) => kind === "take" || kind === "samples");
    const stuck = state?.waiting && this.whyWaiting && !isTaking && [`${counted(state.waiting, "file")} waiting. ${this.whyWaiting}`];
    const notes = [
      ...uploads.notes(),
      isTaking && { lines: ["Laying out your photos…"] },
      this.isDownloading && { lines: ["Drawing it at full size…"] },
      stuck && { lines: stuck, isAlert: true, actions: [["Try again", () => link.send("take")], ["Drop them", () => link.send("drop")]] },
      state?.notices.length && { lines: state.notices, isAlert: true, actions: [["Dismiss", () => this.send("dismiss")]] },
    ];
    this.messages.show(notes, link.isOffline || uploads.isOffline);
    this.element.ariaBusy = String(this.isBusy || uploads.left > 0);
    if (!state?.sheets) return this.onEmpty?.();
    if (!this.panel) this.#build();
    this.element.dataset.tool = this.mode;
    this.table.style.setProperty("--aspect", state.aspect * state.sheets.length);
    this.sheets.forEach(({ element }, at) => (state.sheets[at] ? element.parentNode || this.table.append(element) : element.remove()));
    this.#drawStrip();
    this.undo.disabled = !state.canUndo && !this.isBusy;
    this.redo.disabled = !state.canRedo && !this.isBusy;
    if (this.wasBook !== state.design.book) this.format.value = state.design.book ? "pdf" : "jpg";
    this.wasBook = state.design.book;
    this.panel.fields.show();
    if (!this.element.isConnected) return;
    state.sheets.forEach((data, at) => {
      this.sheets[at].show(data); // last, since it measures its room
      this.sheets[at].element.classList.toggle("current", state.sheets.length > 1 && data.id === this.page);
    });
  }

  #build() {
    this.panel = new Panel(this, this.choices);
    const { fields } = this.panel;
    const tool = ([mode, [label, title]]) => fields.toggle(label, () => this.mode === mode, () => ((this.mode = mode), this.draw()), { title });
    this.undo = button("Undo", () => this.send("undo"), { title: "Ctrl+Z" });
    this.redo = button("Redo", () => this.send("redo"), { title: "Ctrl+Shift+Z" });
    this.format = h("select", { ariaLabel: "Format" }, Object.entries(FORMATS).map(([kind, name]) => new Option(name, kind)));
    this.table = h("div.table");
    this.strip = h("div.strip", { role: "group", ariaLabel: "Pages" });
    const hint = () => {
      if (this.isSwapping) return ["Now choose the photo to swap it with."];
      return [this.mode === "arrange" && this.sheet.isFree ? PILE_HINT : MODES[this.mode][1]];
    };
    const warnings = () => this.state.sheets.flatMap((sheet) => sheet.warnings).map((line) => h("p", {}, line));
    const files = h(
      "div.bar.files",
      {},
      button("‹ Your collages", () => (fields.flush(), this.leave())),
      chooser("Add photos", (files) => this.upload(files), { multiple: true }),
      h("span.space"),
      careful("Discard", "Delete for good?", () => (this.uploads.cancel(), this.discard())),
      button("Save project", () => this.#download("collage"), { title: "One file with the photos, to keep or to pass on" }),
      h("div.group", {}, this.format, button("Download", () => this.#download(this.format.value), { className: "primary" })),
    );
    const tools = h(
      "div.bar.tools",
      { role: "toolbar", ariaLabel: "Tools" },
      h("div.group", { role: "group", ariaLabel: "What dragging does" }, Object.entries(MODES).map(tool)),
      h("div.group", {}, this.undo, this.redo),
      button("Shuffle", () => this.send("shuffle"), { title: "Arrange the unlocked photos anew", onpointerenter: () => this.#prepareShuffle() }),
      fields.live("span.small.hint", hint),
    );
    const pages = fields.when(() => this.state.pages.length > 1 || this.state.design.book, this.strip, button("Add a page", () => this.send("add_page")));
    pages.classList.add("pages");
    this.element.prepend(files, tools, h("div.mat", {}, this.table), pages, fields.live("div.advice.of-page", warnings), this.panel.element);
    this.element.classList.add("ready");
  }

  #drawStrip() {
    const { id, pages, sheets, design, aspect } = this.state;
    if (pages.length === 1 && !design.book) return;
    const made = new Map([...this.strip.children].map((each) => [Number(each.dataset.page), each]));
    const buttons = pages.map((page, at) => {
      const turn = () => (this.send("look", { page: page.id }), (this.chosenPage = page.id), this.isSwapping || (this.selected = null));
      const each = made.get(page.id) ?? h("button.leaf", { onclick: turn, data: { page: page.id } }, thumbnail(), h("span"));
      const name = design.book ? (at ? String(at) : "Cover") : String(at + 1);
      Object.assign(each, { ariaLabel: at || !design.book ? `Page ${name}` : name, ariaPressed: sheets.some((sheet) => sheet.id === page.id) });
      each.classList.toggle("facing", design.book && at > 1 && at % 2 === 1);
      each.lastChild.textContent = name;
      each.firstChild.style.aspectRatio = aspect;
      setThumbnail(each.firstChild, `${ROOT}/collages/${id}/pages/${page.id}?version=${page.version}&side=200`);
      return each;
    });
    if (buttons.length !== made.size || buttons.some((each, at) => each !== this.strip.children[at])) this.strip.replaceChildren(...buttons);
  }

  // All that was typed, asked for or uploaded is saved first, so that the file is what the screen then shows.
  async #download(kind) {
    if (this.isDownloading) return;
    this.isDownloading = true;
    this.panel.fields.flush();
    this.draw();
    await this.uploads.settled();
    await this.link.settled();
    const found = await this.attempt(() => ask("POST", `${this.link.path}/downloads`, { kind }));
    this.isDownloading = false;
    if (!found) return this.draw();
    save(`${ROOT}${this.link.path}/downloads/${found.file}`);
    const more = found.warnings.length - MOST_WARNINGS;
    if (found.warnings.length) this.#say(["Before you print:", ...found.warnings.slice(0, MOST_WARNINGS), ...(more > 0 ? [`And ${more} more.`] : [])]);
    else this.draw();
  }

  #key(event) {
    if (event.key === "Escape") this.select(null);
    else if ((event.ctrlKey || event.metaKey) && /^[zy]$/i.test(event.key) && !event.target.matches("textarea, input:not([type])")) {
      event.preventDefault();
      this.send(event.shiftKey || event.key === "y" ? "redo" : "undo");
    }
    event.stopPropagation(); // Streamlit has keys of its own
  }
}
