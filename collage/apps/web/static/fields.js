// Controls that show the saved collage. One sends an action only when the visitor changes it, and is never
// overwritten while that action is on its way or the visitor is typing.

import { button, capital, h } from "./dom.js";
import { setThumbnail, thumbnail } from "./thumbnails.js";

const TYPING = 600; // milliseconds of rest after which typed text is sent

export class Fields {
  #showers = [];
  #unsent = new Map(); // by control: the action for what was typed in it
  #pending = new Map(); // by control: how many of its changes are on their way

  show() {
    for (const show of this.#showers) show();
  }

  // Send what has been typed, as before a download.
  flush() {
    for (const send of [...this.#unsent.values()]) send();
  }

  // `read` returns the saved value. `change` returns a function that takes a new one, so that it is bound to whatever
  // was selected when the visitor began.
  #bind(control, property, read, change, { whenTyping = false } = {}) {
    const note = () => {
      const [take, value] = [change(), control[property]];
      this.#unsent.set(control, async () => {
        this.#unsent.delete(control);
        this.#pending.set(control, (this.#pending.get(control) ?? 0) + 1);
        await take(value);
        this.#pending.set(control, this.#pending.get(control) - 1);
        this.show();
      });
    };
    const send = () => this.#unsent.get(control)?.();
    control.oninput = () => {
      note();
      clearTimeout(control.resting);
      if (whenTyping) control.resting = setTimeout(send, TYPING);
    };
    control.onchange = send;
    control.onblur = () => (send(), this.show());
    this.#showers.push(() => {
      const isTyping = whenTyping && control.getRootNode().activeElement === control && control.wasTyped;
      if (!(isTyping || this.#unsent.has(control) || this.#pending.get(control))) control[property] = read() ?? "";
    });
    control.addEventListener("input", () => (control.wasTyped = true));
    control.addEventListener("focusout", () => (control.wasTyped = false));
    return control;
  }

  #labelled(label, control) {
    control.ariaLabel = label;
    return h("label", {}, h("span", {}, label), control);
  }

  text(label, read, change, { lines = 0, isLive = true, ...more } = {}) {
    const control = lines ? h("textarea", { rows: lines, maxLength: 300, ...more }) : h("input", { maxLength: 300, ...more });
    return this.#labelled(label, this.#bind(control, "value", read, change, { whenTyping: isLive }));
  }

  // `options` returns pairs of a value and its label.
  select(label, options, read, change) {
    const control = h("select");
    this.#showers.push(() => {
      const pairs = options();
      if (control.listed === String(pairs)) return;
      control.listed = String(pairs);
      control.replaceChildren(...pairs.map(([value, text]) => new Option(text, value)));
    });
    return this.#labelled(label, this.#bind(control, "value", read, change));
  }

  range(label, limits, read, change) {
    const control = h("input", { type: "range" });
    this.#showers.push(() => Object.assign(control, limits()));
    return this.#labelled(label, this.#bind(control, "value", read, change));
  }

  colour(label, read, change) {
    return this.#labelled(label, this.#bind(h("input", { type: "color" }), "value", read, change));
  }

  tick(label, read, change) {
    return this.#labelled(label, this.#bind(h("input", { type: "checkbox" }), "checked", read, change));
  }

  toggle(label, read, act, more) {
    const made = button(label, act, more);
    this.#showers.push(() => (made.ariaPressed = Boolean(read())));
    return made;
  }

  // A choice among pictures.
  gallery(label, names, url, read, choose) {
    const choices = names.map((name) => {
      const image = thumbnail();
      const made = h("button.look", { onclick: () => choose(name) }, image, h("span", {}, capital(name)));
      this.#showers.push(() => {
        setThumbnail(image, url(name));
        made.ariaPressed = read() === name;
      });
      return made;
    });
    return h("div.gallery", { role: "group", ariaLabel: label }, choices);
  }

  // Elements that show only while a condition holds.
  when(condition, ...children) {
    const made = h("div.when", {}, ...children);
    this.#showers.push(() => (made.hidden = !condition()));
    return made;
  }

  // An element whose children follow the collage.
  live(name, children) {
    const made = h(name);
    this.#showers.push(() => {
      const wanted = children();
      const listed = wanted.map((child) => child.textContent ?? child).join();
      if (listed !== made.listed) made.replaceChildren(...wanted);
      made.listed = listed;
    });
    return made;
  }
}
