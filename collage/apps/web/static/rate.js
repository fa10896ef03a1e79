// The Rate page. Every click is saved at once, under the name that is in the box at that moment.

import { ARROWS, button, capital, careful, clamp, counted, h, pause, percent, refill, save } from "./dom.js";
import { ask, kept, Link, ROOT } from "./link.js";
import { Messages } from "./messages.js";
import { acceptDrops, chooser, Uploads } from "./uploads.js";

const TOOLS = ["Grade", "Blind pairs", "Mark what matters", "Results"];
const LOOKING = 500; // milliseconds for which a new pair takes no vote, so that a double click is one

export function mount(root) {
  new RatePage(root);
}

class RatePage {
  link = Link.to("/study", () => ({}));
  uploads = Uploads.to("/study");
  messages = new Messages();
  tool = kept.get("tool", TOOLS[0]);
  point = [0.5, 0.5];
  name = h("input", { ariaLabel: "Your name", maxLength: 60, placeholder: "anonymous", disabled: true });
  controls = h("div.bar");
  work = h("div.rating");
  pictures = new Map(); // by their place on the page, so that they do not flicker

  constructor(root) {
    const take = (files) => this.uploads.add(files);
    this.name.oninput = () => this.send("look");
    this.link.listener = (answer) => {
      if (answer) this.messages.say(answer.refusal?.split("\n"), () => this.draw());
      this.draw();
    };
    this.uploads.listener = () => this.draw();
    this.uploads.onEmpty = () => this.link.send("take");
    acceptDrops(root, take);
    const top = h(
      "div.bar",
      {},
      h("label", {}, h("span", {}, "Your name"), this.name),
      chooser("Add photos", take, { multiple: true }),
      h("span.space"),
      careful("Discard", "Delete all ratings?", () => this.discard()),
      button("Export", async () => (await this.link.settled(), save(`${ROOT}/study/export`)), { className: "primary" }),
    );
    this.element = h("div.rate", {}, h("h2", {}, "Rate"), top, this.controls, this.work, this.messages.element);
    root.append(this.element);
    this.link.send("look").then(() => Object.assign(this.name, { value: this.link.state?.rater ?? "", disabled: false }));
  }

  send(kind, details = {}) {
    return this.link.send(kind, { rater: this.name.value, photo: this.link.state.photo, ...details });
  }

  async discard() {
    await this.link.settled();
    await ask("DELETE", "/study");
    this.name.value = "";
    this.link.send("look");
  }

  draw() {
    const { state, waiting, isOffline } = this.link;
    this.messages.show(this.uploads.notes(), isOffline || this.uploads.isOffline);
    this.element.ariaBusy = String(waiting.length > 0 || this.uploads.left > 0);
    const shown = JSON.stringify([state, this.tool]);
    if (!state || shown === this.shown) return;
    if (this.isPressed) return void addEventListener("pointerup", () => setTimeout(() => this.draw()), { once: true });
    this.shown = shown;
    this.element.onpointerdown ??= () => {
      this.isPressed = true; // a button that is replaced under the pointer would lose its click
      for (const kind of ["pointerup", "pointercancel"]) addEventListener(kind, () => (this.isPressed = false), { once: true });
    };
    refill(this.controls, state.photos.length ? this.chooseControls(state) : []);
    const tools = [this.grade, this.pairs, this.marks, this.results];
    refill(this.work, state.photos.length ? tools[TOOLS.indexOf(this.tool)].call(this, state) : this.empty(state));
  }

  keyed(label, act, more = {}) {
    return button(label, act, { data: { key: (more.ariaLabel ?? label).replaceAll(" ", "-") }, ...more });
  }

  empty({ hasCollage }) {
    const offers = [hasCollage && button("Use my collage's photos", () => this.send("collage")), button("Use the samples", () => this.send("samples"))];
    return [h("div.dropzone", {}, h("p", {}, "Drop the photos to be rated here, as many as you like."), h("div.row", {}, offers))];
  }

  chooseControls({ photos, photo, canUndo }) {
    const at = photos.findIndex(({ id }) => id === photo);
    const go = (by) => () => this.send("look", { photo: photos.at((at + by) % photos.length).id });
    const options = photos.map(({ id, name, done }, index) => new Option(`${index + 1}. ${name}${done ? " ✓" : ""}`, id, false, id === photo));
    const list = h("select", { ariaLabel: "Photo", data: { key: "photo" }, onchange: () => this.send("look", { photo: list.value }) }, options);
    const open = (tool) => () => (kept.set("tool", (this.tool = tool)), this.draw());
    return [
      h("div.group", {}, TOOLS.map((tool) => this.keyed(tool, open(tool), { ariaPressed: tool === this.tool }))),
      h("div.group.photos", {}, this.keyed("‹", go(-1), { ariaLabel: "Previous photo" }), list, this.keyed("›", go(1), { ariaLabel: "Next photo" })),
      this.keyed("Undo", () => this.send("undo"), { disabled: !canUndo }),
    ];
  }

  picture(alt, query, keepsOld = false) {
    const url = `${ROOT}/study/photos/${this.link.state.photo}?${new URLSearchParams(query)}`;
    let image = this.pictures.get(alt);
    if (!image || (image.getAttribute("src") !== url && !keepsOld)) this.pictures.set(alt, (image = h("img", { alt, draggable: false })));
    if (image.getAttribute("src") !== url) image.src = url;
    return image;
  }

  source() {
    return h("figure.source", {}, this.picture("The photo", {}), h("figcaption", {}, "The photo"));
  }

  grade({ grades, attributes, choices }) {
    const result = (given, at) => {
      const grade = (value) =>
        this.keyed(capital(value), () => this.send("grade", { result: at, value }), { ariaPressed: value === given, ariaLabel: `Result ${at + 1}: ${value}` });
      return h("figure", {}, this.picture(`Result ${at + 1}`, { show: "result", at }), h("div.grades", {}, choices.grades.map(grade)));
    };
    const attribute = (value) => {
      const tick = ({ currentTarget }) => {
        const on = currentTarget.ariaPressed !== "true";
        currentTarget.ariaPressed = on;
        this.send("attribute", { value, on });
      };
      return this.keyed(capital(value), tick, { ariaPressed: attributes.includes(value) });
    };
    return [
      h("div.figures", {}, this.source(), grades.map(result)),
      h("p.small", {}, "What the photo has. These are exported with your grades of it."),
      h("div.row", {}, choices.attributes.map(attribute)),
    ];
  }

  pairs({ rater, round, photo }) {
    const images = ["A", "B"].map((name, at) => this.picture(`Result ${name}`, { show: "pair", rater, round, at }));
    const vote = (label, value) => this.keyed(label, () => this.send("vote", { value, round, photo }), { disabled: true });
    const buttons = [vote("A is better", "A"), vote("B is better", "B"), vote("No difference", "same")];
    const hadFocus = this.work.getRootNode().activeElement?.dataset.key;
    Promise.allSettled([...images.map((image) => image.decode()), pause(LOOKING)]).then(() => {
      for (const each of buttons) each.disabled = false;
      if (!this.work.getRootNode().activeElement) buttons.find((each) => each.dataset.key === hadFocus)?.focus();
    });
    return [
      h("div.figures", {}, this.source(), images.map((image, at) => h("figure", {}, image, buttons[at]))),
      h("div.row", {}, buttons[2], h("span.small", {}, `${counted(round, "vote")} of yours on this photo`)),
    ];
  }

  marks({ rater, marks, photo }) {
    const image = this.picture(`Regions ${photo}`, { show: "marks", rater, marks }, true);
    const pointer = h("span.pointer");
    const moveTo = (point) => {
      this.point = point.map((at) => clamp(at, 0, 1));
      [pointer.style.left, pointer.style.top] = this.point.map(percent);
    };
    const mark = () => this.send("mark", { point: this.point });
    const onkeydown = (event) => {
      if (event.key === "Enter" && !event.repeat) mark();
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      moveTo(this.point.map((at, axis) => at + 0.04 * ARROWS[event.key][axis]));
    };
    image.alt = "The photo, divided into regions";
    image.onclick = (event) => (moveTo([event.offsetX / image.clientWidth, event.offsetY / image.clientHeight]), mark());
    moveTo(this.point);
    const ariaLabel = "Regions. Arrows move the pointer; Enter marks.";
    return [
      h("p.small", {}, "Click a region once if it matters (1), twice if it matters somewhat (0.5), and again to clear it (0)."),
      h("div.marker", { tabIndex: 0, role: "application", ariaLabel, onkeydown, data: { key: "marker" } }, image, pointer),
    ];
  }

  results({ tally }) {
    const row = ([name, [wins, shown]]) => h("label", {}, h("span", {}, name), h("progress", { value: wins / shown }), `${wins} of ${shown}`);
    return [h("p.small", {}, tally.length ? "Wins in everybody's blind pairs. No difference counts as half." : "Nobody has voted yet."), h("div.tally", {}, tally.map(row))];
  }
}
