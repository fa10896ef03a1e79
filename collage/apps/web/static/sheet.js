// One page of the picture. It draws what the server sends and reports gestures; every decision is the server's.
// A gesture shows at once, as a ghost, which stays until the server's picture has taken its place.

import { ARROWS, boxStyle, clamp, h, percent, refill } from "./dom.js";
import { follow, isGesturing } from "./gestures.js";
import { ROOT } from "./link.js";

const ZOOMS = { "+": 1.2, "=": 1.2, "-": 1 / 1.2 };
const TURNS = { "[": -4, "]": 4 };
const SIDE_STEP = 200; // pixels; the picture is drawn no larger than the screen shows it
const STEP = 0.02; // of the canvas, for each press of an arrow

const isBox = ({ outline: [ring, ...others] }) =>
  !others.length && ring.length === 4 && ring.every(([x, y], at) => x === ring.at(at - 1)[0] || y === ring.at(at - 1)[1]);

// An outline that is no upright box, drawn over the item's box. It alone takes the pointer.
function outlineElement({ box, outline }) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", box.join(" "));
  svg.setAttribute("preserveAspectRatio", "none");
  path.setAttribute("d", outline.map((ring) => `M${ring.join("L")}Z`).join(""));
  svg.append(path);
  return svg;
}

export class Sheet {
  picture = h("img.picture", { alt: "The collage", draggable: false });
  items = h("div.items");
  marks = h("div.marks");
  element = h("div.stage", { tabIndex: -1 }, this.picture, this.items, this.marks);
  armed = null; // the divider that was tapped, and that a finger may now drag
  brush = [0.5, 0.5];

  constructor(board) {
    this.board = board;
    this.picture.onload = () => this.#tidy();
    this.picture.onerror = () => setTimeout(() => (this.picture.src = this.picture.src), 1500);
    // Safari takes a drag that starts near the screen's edge for a swipe back, whatever the style says.
    const isGrabbed = ({ target }) => target.closest(".cell, .text, .handle");
    this.element.addEventListener("touchstart", (event) => isGrabbed(event) && event.preventDefault(), { passive: false });
    this.element.onpointerdown = ({ target }) => target === this.items && board.select(null, this.data.id);
  }

  show(data) {
    const { width, height } = this.element.getBoundingClientRect();
    const side = SIDE_STEP * Math.ceil((Math.max(width, height, 1) * Math.min(devicePixelRatio, 2)) / SIDE_STEP);
    const url = `${ROOT}/collages/${this.board.state.id}/pages/${data.id}?version=${data.version}&side=${side}`;
    this.data = data;
    this.element.dataset.page = data.id;
    if (this.picture.getAttribute("src") !== url) this.picture.src = url;
    const { selected, mode } = this.board;
    const shown = JSON.stringify([data, mode, this.armed]);
    if (shown !== this.shown && !isGesturing()) {
      this.shown = shown;
      const cells = [...data.cells].sort((first, second) => first.number - second.number);
      const paint = data.cells.flatMap((cell) => cell.paint.map((disc) => this.#dab(disc, "paint")));
      refill(this.items, [...cells.map(this.#cell), ...paint, ...data.dividers.map(this.#divider), ...data.texts.map(this.#text)]);
    }
    for (const each of this.items.querySelectorAll("[data-item]")) each.ariaPressed = each.dataset.item === String(selected);
    this.#showHandles();
    this.#tidy();
  }

  #tidy() {
    if (this.picture.complete && !isGesturing() && !this.board.isBusy) this.marks.querySelectorAll(":scope > :not(.brush)").forEach((mark) => mark.remove());
  }

  #send(kind, details) {
    this.board.send(kind, { page: this.data.id, ...details });
    return true;
  }

  #follow(event, handlers) {
    const end = (wasSent) => {
      if (!wasSent) this.marks.replaceChildren();
      this.board.aim(null);
      this.board.draw();
    };
    follow(event, { ...handlers, end });
  }

  #point({ clientX, clientY }) {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height];
  }

  #shift(start, event) {
    const [from, to] = [this.#point(start), this.#point(event)];
    return [to[0] - from[0], to[1] - from[1]];
  }

  #target(item, className, label) {
    const style = { ...boxStyle(item.box), zIndex: className === "text" ? 9000 : this.data.cells.indexOf(item) };
    const made = h(`button.${className}`, { ariaLabel: label, style, data: { key: `item-${item.id}`, item: item.id } });
    if (!isBox(item)) made.classList.add("shaped"), made.append(outlineElement(item));
    made.onkeydown = (event) => this.#key(event, item);
    return made;
  }

  #cell = (cell) => {
    const made = this.#target(cell, "cell", `Cell ${cell.number}: ${cell.name}`);
    const badges = [cell.warnings.length > 0 && h("span.warning", {}, "!"), cell.locked && h("span", {}, "locked")];
    made.append(h("span.badges", {}, badges));
    made.title = cell.warnings.join(" ");
    made.onpointerdown = (event) => event.button === 0 && !isGesturing() && this.#pressed(event, cell, made);
    made.onwheel = (event) => this.#wheeled(event, cell);
    return made;
  };

  #text = (text) => {
    const made = this.#target(text, "text", `Text: ${text.text}`);
    made.onpointerdown = (event) => {
      if (event.button !== 0 || isGesturing()) return;
      this.board.select(text.id, this.data.id);
      this.#place(event, text);
    };
    return made;
  };

  #divider = ({ axis, items, at: [position, low, high], span }, index) => {
    const [along, across, length] = axis ? ["top", "left", "width"] : ["left", "top", "height"];
    const key = items.map((item) => `divider-${axis}-${item}`).join(" ");
    const made = h(`div.divider.${axis ? "level" : "upright"}${this.armed === key ? ".armed" : ""}`, {
      tabIndex: 0,
      role: "separator",
      ariaLabel: `Divider ${index + 1}`,
      ariaValueNow: Math.round(100 * position),
      ariaOrientation: axis ? "horizontal" : "vertical",
      style: { [along]: percent(position), [across]: percent(span[0]), [length]: percent(span[1] - span[0]) },
      data: { key },
    });
    const show = (to) => (made.style[along] = percent((position = clamp(to, low, high))));
    const send = (how) => ((this.shown = null), this.#send("divider", { axis, item: items[0], ...how }));
    made.onpointerdown = (event) => {
      const mayDrag = event.pointerType !== "touch" || this.armed === key; // a finger that scrolls must not move it
      const dragging = { move: (event) => show(this.#point(event)[axis]), drop: () => send({ to: position }) };
      this.#follow(event, { ...(mayDrag && dragging), tap: () => void (this.armed = mayDrag ? null : key) });
    };
    made.onkeydown = (event) => {
      if (!ARROWS[event.key]?.[axis]) return;
      event.preventDefault();
      show(position + STEP * ARROWS[event.key][axis]);
      send({ by: STEP * ARROWS[event.key][axis] });
    };
    return made;
  };

  #showHandles() {
    if (isGesturing()) return;
    this.items.querySelector(".frame")?.remove();
    const item = [...this.data.texts, ...this.data.cells].find(({ id }) => id === this.board.selected);
    if (!item || !this.#movesFreely(item)) return;
    const handle = (name, title) => h(`span.handle.${name}`, { title, onpointerdown: (event) => this.#twist(event, item, name) });
    const style = { ...boxStyle(item.frame), rotate: `${item.angle}deg` };
    this.items.append(h("div.frame", { style }, handle("turn", "Drag to turn"), handle("size", "Drag to resize")));
  }

  // Show a copy of an item, shifted, scaled and turned. One that is `inside` stays within the item's own outline.
  #ghost(item, { shift = [0, 0], scale = 1, angle = 0, inside = false }) {
    const [x, y, width, height] = item.box;
    const clipPath = `polygon(${item.outline[0].map(([across, down]) => `${percent((across - x) / width)} ${percent((down - y) / height)}`)})`;
    if (this.ghost?.item !== item || !this.ghost.outer.isConnected) {
      const whole = h("img", { src: this.picture.src, style: boxStyle([-x / width, -y / height, 1 / width, 1 / height]) });
      const inner = h("div.ghost", { style: { clipPath } }, whole);
      this.ghost = { item, inner, outer: h("div.ghostly", { style: boxStyle(item.box) }, inner) };
      this.marks.replaceChildren(this.ghost.outer);
    }
    const moved = `translate(${percent(shift[0] / width)}, ${percent(shift[1] / height)}) rotate(${angle}deg) scale(${scale})`;
    this.ghost.inner.style.transform = moved;
    this.ghost.outer.classList.toggle("inside", inside);
    this.ghost.outer.style.clipPath = inside ? clipPath : "";
  }

  // Whether a gesture moves, turns and resizes the item itself, rather than the photo in its cell.
  #movesFreely(item) {
    return "text" in item || (this.data.isFree && this.board.mode === "arrange");
  }

  #placing(item) {
    return "text" in item ? "place_text" : "place";
  }

  #place(start, item) {
    const send = (how) => this.#send(this.#placing(item), { item: item.id, ...how });
    this.#follow(start, {
      move: (event) => (this.#ghost(item, { shift: this.#shift(start, event) }), this.#aimAway(event, item)),
      drop: (event) => this.#dropAway(event, item) || send({ shift: this.#shift(start, event) }),
      pinch: (scale, angle) => this.#ghost(item, { scale, angle }),
      pinched: (scale, angle) => send({ scale, angle }),
    });
  }

  // A print that is dragged off its own page goes to the page that it is dropped on.
  #aimAway(event, item) {
    const { page } = this.board.under(event);
    const away = !("text" in item) && page && page.dataset.page !== String(this.data.id) ? page : null;
    this.board.aim(away);
    return away;
  }

  #dropAway(event, item) {
    const page = this.#aimAway(event, item);
    return page && this.#send("move", { item: item.id, other: Number(page.dataset.page) });
  }

  #twist(start, item, handle) {
    start.stopPropagation();
    const { left, top, width, height } = this.element.getBoundingClientRect();
    const middle = [left + (item.frame[0] + item.frame[2] / 2) * width, top + (item.frame[1] + item.frame[3] / 2) * height];
    const arm = ({ clientX, clientY }) => [clientY - middle[1], clientX - middle[0]];
    const change = (event) =>
      handle === "size"
        ? { scale: clamp(Math.hypot(...arm(event)) / Math.hypot(...arm(start)), 0.05, 20) }
        : { angle: ((Math.atan2(...arm(event)) - Math.atan2(...arm(start))) * 180) / Math.PI };
    this.#follow(start, {
      move: (event) => this.#ghost(item, change(event)),
      drop: (event) => this.#send(this.#placing(item), { item: item.id, ...change(event) }),
    });
  }

  #pressed(start, cell, element) {
    const { mode } = this.board;
    element.focus({ preventScroll: true });
    if (this.board.choose(cell.id, this.data.id)) return;
    if (mode === "paint" || mode === "erase") return this.#paint(start, cell);
    if (this.#movesFreely(cell)) return this.#place(start, cell);
    const pinching = {
      pinch: (scale) => this.#ghost(cell, { scale: clamp(scale, 1 / cell.zoom, 8), inside: true }),
      pinched: (scale) => this.#send("pan", { item: cell.id, scale: clamp(scale, 0.1, 8) }),
    };
    if (mode === "pan")
      return this.#follow(start, {
        ...pinching,
        move: (event) => this.#ghost(cell, { shift: this.#shift(start, event), inside: true }),
        drop: (event) => this.#send("pan", { item: cell.id, shift: this.#shift(start, event) }),
      });
    const otherAt = (event) => {
      const other = this.board.under(event).cell;
      return other?.dataset.item === String(cell.id) ? null : other;
    };
    this.#follow(start, {
      ...pinching,
      move: (event) => {
        this.#ghost(cell, { shift: this.#shift(start, event) });
        if (otherAt(event)) this.board.aim(otherAt(event));
        else this.#aimAway(event, cell);
      },
      drop: (event) =>
        otherAt(event) ? this.#send("swap", { item: cell.id, other: Number(otherAt(event).dataset.item) }) : this.#dropAway(event, cell),
    });
  }

  #dab([x, y, radius], className) {
    return h(`div.dab.${className}`, { style: { left: percent(x), top: percent(y), width: percent(2 * radius) } });
  }

  #paint(start, cell) {
    const { mode, state } = this.board;
    const radius = state.brush * cell.frame[2];
    const points = [];
    const dab = (event) => {
      const point = this.#point(event);
      if (points.length && Math.hypot(point[0] - points.at(-1)[0], point[1] - points.at(-1)[1]) < radius / 2) return;
      points.push(point);
      this.marks.append(this.#dab([...point, radius], mode));
    };
    const finish = () => this.#send(mode, { item: cell.id, points });
    dab(start);
    this.#follow(start, { move: dab, drop: finish, tap: finish });
  }

  #magnify(item, scale) {
    this.#send(this.#movesFreely(item) ? this.#placing(item) : "pan", { item: item.id, scale });
  }

  // A trackpad's pinch comes as a wheel with Ctrl.
  #wheeled(event, cell) {
    if (!event.ctrlKey && (this.board.mode !== "pan" || cell.id !== this.board.selected)) return;
    event.preventDefault();
    this.zooming = clamp((this.zooming ?? 1) * Math.exp(-event.deltaY / (event.ctrlKey ? 150 : 600)), 0.1, 8);
    this.#ghost(cell, { scale: this.zooming, inside: !this.data.isFree });
    clearTimeout(this.wheelRest);
    this.wheelRest = setTimeout(() => (this.#magnify(cell, this.zooming), (this.zooming = 1)), 120);
  }

  #key(event, item) {
    const { board } = this;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const [arrow, isText] = [ARROWS[key], "text" in item];
    const isKnown = arrow || ZOOMS[key] || TURNS[key] || ["s", "l", "Delete", "Backspace", "Enter", " "].includes(key);
    if (event.ctrlKey || event.metaKey || event.altKey || !isKnown) return;
    event.preventDefault();
    if (event.repeat && !arrow) return;
    const wasSelected = board.selected === item.id;
    if (board.choose(item.id, this.data.id)) return;
    const send = (kind, details) => this.#send(kind, { item: item.id, ...details });
    if (key === "Delete" || key === "Backspace") this.element.focus({ preventScroll: true }), send(isText ? "remove_text" : "remove");
    else if (ZOOMS[key]) this.#magnify(item, ZOOMS[key]);
    else if (this.#movesFreely(item) && (arrow || TURNS[key])) send(this.#placing(item), arrow ? { shift: arrow.map((by) => STEP * by) } : { angle: TURNS[key] });
    else if (isText) return;
    else if (key === "s") board.startSwap();
    else if (key === "l") send("direct", { changes: { locked: !item.locked } });
    else if (board.mode === "paint" || board.mode === "erase") this.#paintByKey(item, arrow, wasSelected);
    else if (arrow) send("pan", { shift: [0.05 * arrow[0] * item.frame[2], 0.05 * arrow[1] * item.frame[3]] });
  }

  #paintByKey(cell, arrow, wasSelected) {
    const { brush } = this.board.state;
    if (arrow) this.brush = this.brush.map((at, axis) => clamp(at + brush * arrow[axis], 0, 1));
    const point = this.brush.map((at, axis) => cell.box[axis] + at * cell.box[axis + 2]);
    if (!arrow && wasSelected) this.#send(this.board.mode, { item: cell.id, points: [point] });
    this.marks.replaceChildren(this.#dab([...point, brush * cell.frame[2]], "brush"));
  }
}
