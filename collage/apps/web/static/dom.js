// Make elements. Text is only ever set as text, so no name or caption can become markup.

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
export const percent = (fraction) => `${100 * fraction}%`;
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const capital = (text) => text[0].toUpperCase() + text.slice(1).replaceAll("_", " ");
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const newKey = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// `h("button.big", {onclick}, "Go")`. Children that are false or null are left out.
export function h(name, { style, data, ...properties } = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = Object.assign(document.createElement(tag), properties);
  if (classes.length) made.classList.add(...classes);
  Object.assign(made.style, style);
  Object.assign(made.dataset, data);
  made.append(...children.flat(3).filter((child) => child || child === 0));
  return made;
}

export const button = (label, onclick, more = {}) => h("button", { type: "button", onclick, ...more }, label);

export function boxStyle([x, y, width, height]) {
  return { left: percent(x), top: percent(y), width: percent(width), height: percent(height) };
}

// Replace an element's children, and leave the keyboard's focus on the one with the same key.
export function refill(parent, children) {
  const focused = parent.getRootNode().activeElement;
  const key = parent.contains(focused) && focused.dataset.key;
  parent.replaceChildren(...children.filter(Boolean));
  if (key) parent.querySelector(`[data-key~="${key.split(" ")[0]}"]`)?.focus({ preventScroll: true });
}

// A button that asks once more before it does what cannot be undone.
export function careful(label, question, act, more = {}) {
  const made = button(label, () => (made.textContent === question ? act() : (made.textContent = question)), more);
  made.onblur = () => (made.textContent = label);
  return made;
}

export function save(url) {
  h("a", { href: url, download: "" }).click();
}
