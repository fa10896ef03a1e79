// The editor's picture. It draws what the server sends and reports gestures; every decision is the server's.

const BRUSH = 0.07; // radius, in fractions of a cell's width
const DRAG = 5; // pixels before a press becomes a drag
const TILT = 4; // degrees for each press
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const percent = (fraction) => `${100 * fraction}%`;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function element(tag, className, properties = {}, style = {}) {
  const made = Object.assign(document.createElement(tag), { className }, properties);
  Object.assign(made.style, style);
  return made;
}

function boxStyle([x, y, width, height]) {
  return { left: percent(x), top: percent(y), width: percent(width), height: percent(height) };
}

// The even-odd rule, for a point and rings in fractions of the picture.
function isInside([x, y], rings) {
  let inside = false;
  for (const ring of rings)
    ring.forEach(([x1, y1], index) => {
      const [x2, y2] = ring.at(index - 1);
      if (y1 > y !== y2 > y && x < x1 + ((x2 - x1) * (y - y1)) / (y2 - y1)) inside = !inside;
    });
  return inside;
}

// An outline that is no upright box, drawn over the cell's box. It alone takes the pointer.
function outlineElement({ box, outline }) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", box.join(" "));
  svg.setAttribute("preserveAspectRatio", "none");
  path.setAttribute("d", outline.map((ring) => `M${ring.join("L")}Z`).join(""));
  svg.append(path);
  return svg;
}

const isBox = ({ outline: [ring, ...others] }) => !others.length && ring.length === 4 && ring.every(([x, y], index) => x === ring.at(index - 1)[0] || y === ring.at(index - 1)[1]);

class Board {
  mode = "swap";
  selected = null; // a photo's index
  picking = false; // the next photo chosen swaps with the selected one
  brush = [0.5, 0.5];
  waiting = []; // one action is sent at a time, so that none is lost
  sent = null;

  constructor(root) {
    this.root = root;
    this.$ = (selector) => root.querySelector(selector);
    root.addEventListener("click", (event) => this.clicked(event.target.closest("button")));
    root.addEventListener("keydown", (event) => this.keyPressed(event));
    this.$(".zoom").onchange = ({ target }) => this.edit("pan", { zoom: target.value / this.cell.zoom });
    this.$(".carrier").onchange = ({ target }) => this.edit("direct", { changes: { carrier: target.value } });
    this.$(".caption").onchange = ({ target }) => this.edit("direct", { changes: { caption: target.value } });
  }

  get cell() {
    return this.data.cells.find((cell) => cell.photo === this.selected);
  }

  send(kind, details = {}) {
    this.waiting.push({ kind, ...details });
    this.pump();
  }

  edit(kind, details = {}) {
    if (this.cell) this.send(kind, { photo: this.selected, ...details });
  }

  pump() {
    if (!this.sent && this.waiting.length) {
      this.sent = { id: `${Date.now()}-${Math.random()}`, ...this.waiting.shift() };
      this.trigger("action", this.sent);
    }
    const busy = [this.sent, ...this.waiting].some((action) => action && action.kind !== "alternatives");
    this.root.classList.toggle("busy", busy);
    this.root.ariaBusy = String(Boolean(this.sent));
  }

  update(data, trigger) {
    const redraw = data.picture !== this.data?.picture || JSON.stringify(data.cells) !== JSON.stringify(this.data.cells);
    const answered = this.sent?.id === data.answered ? this.sent : null;
    if (data.pile !== Boolean(this.data?.pile)) this.mode = data.pile ? "move" : "swap";
    Object.assign(this, { data, trigger });
    if (answered) this.sent = null;
    if (redraw || (answered && answered.kind !== "alternatives")) this.drawStage();
    if (answered && (answered.kind !== "alternatives" || data.error)) this.error = data.error;
    this.drawControls();
    this.drawAlternatives(answered?.kind === "alternatives");
    this.pump();
  }

  drawStage() {
    const { picture, aspect, cells, dividers } = this.data;
    const focused = this.root.getRootNode().activeElement?.dataset.key;
    this.$(".stage").style.setProperty("--aspect", aspect);
    this.$(".picture").src = picture;
    this.$(".cells").replaceChildren(...cells.map((cell) => this.cellElement(cell)));
    this.$(".dividers").replaceChildren(...dividers.map((divider, index) => this.dividerElement(divider, index)));
    this.$(".marks").replaceChildren();
    if (focused) (this.$(`[data-key="${focused}"]`) ?? this.$(".cell")).focus({ preventScroll: true });
  }

  drawControls() {
    const { data, cell } = this;
    const button = (name) => this.$(`[data-do="${name}"]`);
    this.root.dataset.tool = this.mode;
    for (const tool of this.root.querySelectorAll("[data-mode]")) tool.ariaPressed = tool.dataset.mode === this.mode;
    for (const each of this.$(".cells").children) each.ariaPressed = each.dataset.key === `photo-${this.selected}`;
    button("undo").disabled = !data.canUndo;
    button("redo").disabled = !data.canRedo;
    this.$('[data-mode="move"]').hidden = this.$(".for-piles").hidden = !data.pile;
    this.$(".pages").hidden = data.page[1] === 1;
    this.$(".page").textContent = `Page ${data.page[0] + 1} of ${data.page[1]} ›`;
    Object.assign(this.$(".error"), { textContent: this.error, hidden: !this.error });
    this.$(".hint").hidden = Boolean(cell);
    this.$(".inspector").hidden = !cell;
    if (!cell) return;
    Object.assign(this.$(".name"), { textContent: cell.name, title: cell.name });
    this.$(".advice").hidden = !cell.advice;
    this.$(".advice span").textContent = cell.advice?.problem;
    button("remedy").textContent = cell.advice?.remedy;
    button("remedy").hidden = !cell.advice?.remedy;
    button("lock").ariaPressed = cell.locked;
    button("uncut").ariaPressed = cell.uncut;
    button("pick").ariaPressed = this.picking;
    Object.assign(this.$(".zoom"), { max: data.mostZoom, value: cell.zoom });
    const label = (name) => (name === "auto" && (cell.carrier ?? "auto") === "auto" ? `auto (${cell.used})` : name);
    this.$(".carrier").replaceChildren(...data.carriers.map((name) => new Option(label(name), name)));
    this.$(".carrier").value = cell.carrier ?? "auto";
    if (this.root.getRootNode().activeElement !== this.$(".caption")) this.$(".caption").value = cell.caption;
  }

  drawAlternatives(justAsked) {
    const { alternatives, few } = this.data;
    this.$('[data-do="alternatives"]').hidden = Boolean(alternatives) || few;
    clearTimeout(this.idle);
    if (!alternatives && few && !justAsked) this.idle = setTimeout(() => this.sent || this.send("alternatives"), 900);
    if (this.thumbnails === String(alternatives)) return;
    this.thumbnails = String(alternatives);
    const buttons = (alternatives ?? []).map((src, index) => {
      const button = element("button", "", { onclick: () => this.send("adopt", { index }) });
      button.append(element("img", "", { src, alt: `Layout ${index + 1}` }));
      return button;
    });
    this.$(".thumbnails").replaceChildren(...buttons);
  }

  cellElement(cell) {
    const made = element("button", "cell", { ariaLabel: `Cell ${cell.number}: ${cell.name}` }, boxStyle(cell.box));
    made.style.zIndex = this.data.pile ? cell.depth : "";
    if (!isBox(cell)) made.classList.add("shaped"), made.append(outlineElement(cell));
    const badges = made.appendChild(element("span", "badges"));
    if (cell.advice) badges.append(element("span", "warning", { textContent: "!" }));
    if (cell.locked) badges.append(element("span", "", { textContent: "locked" }));
    if (cell.painted) badges.append(element("span", "", { textContent: "painted" }));
    made.title = cell.advice?.sentence ?? "";
    made.dataset.key = `photo-${cell.photo}`;
    made.onpointerdown = (event) => event.button === 0 && this.pressed(event, made, cell);
    made.onkeydown = (event) => this.keyOnCell(event, cell);
    made.onwheel = (event) => this.wheeled(event, cell);
    return made;
  }

  dividerElement({ axis, at: [position, low, high], span }, index) {
    const [along, across, length] = axis ? ["top", "left", "width"] : ["left", "top", "height"];
    const made = element(
      "div",
      `divider ${axis ? "level" : "upright"}`,
      { tabIndex: 0, role: "separator", ariaLabel: `Divider ${index + 1}`, ariaValueNow: Math.round(100 * position) },
      { [along]: percent(position), [across]: percent(span[0]), [length]: percent(span[1] - span[0]) },
    );
    const show = (to) => (made.style[along] = percent((position = clamp(to, low, high))));
    made.ariaOrientation = axis ? "horizontal" : "vertical";
    made.dataset.key = `divider-${index}`;
    made.onpointerdown = (event) =>
      this.drag(event, made, {
        move: (point) => show(point[axis]),
        drop: () => this.send("divider", { index, to: position }),
      });
    made.onkeydown = (event) => {
      if (!ARROWS[event.key]?.[axis]) return;
      event.preventDefault();
      if (!this.root.classList.contains("busy")) this.send("divider", { index, to: position + 0.02 * ARROWS[event.key][axis] });
    };
    return made;
  }

  // Follow a pointer. Points are in fractions of the picture.
  drag(start, target, { move, drop, tap }) {
    let dragging = false;
    target.setPointerCapture(start.pointerId);
    target.onpointermove = (event) => {
      dragging ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > DRAG;
      if (dragging) move(this.pointOf(event));
    };
    target.onpointerup = target.onpointercancel = (event) => {
      target.onpointermove = target.onpointerup = target.onpointercancel = null;
      if (event.type === "pointercancel") this.drawStage(), this.drawControls();
      else (dragging ? drop : tap)?.(this.pointOf(event));
    };
  }

  pointOf({ clientX, clientY }) {
    const { left, top, width, height } = this.$(".stage").getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height];
  }

  pressed(event, target, cell) {
    if (this.choose(cell)) return;
    const start = this.pointOf(event);
    const [x, y, width, height] = cell.box;
    if (this.mode === "paint") {
      const points = [];
      const dab = ([across, down]) => {
        const point = [(across - x) / width, (down - y) / height];
        if (points.length && Math.hypot(point[0] - points.at(-1)[0], point[1] - points.at(-1)[1]) < BRUSH / 2) return;
        points.push(point);
        this.showDab(cell, point, "dab");
      };
      const finish = () => this.edit("paint", { points, radius: BRUSH });
      dab(start);
      return this.drag(event, target, { move: dab, drop: finish, tap: finish });
    }
    const ghost = this.ghostOf(cell);
    const under = (point) => {
      const hits = this.data.cells.filter(({ outline }) => isInside(point, outline));
      return this.data.cells.indexOf(hits.sort((first, second) => first.depth - second.depth).at(-1));
    };
    this.drag(event, target, {
      move: (point) => {
        Object.assign(ghost.style, boxStyle([x + point[0] - start[0], y + point[1] - start[1], width, height]));
        this.$(".marks").replaceChildren(ghost);
        const over = this.mode === "swap" ? under(point) : -1;
        [...this.$(".cells").children].forEach((each, index) => each.classList.toggle("target", index === over));
      },
      drop: (point) => {
        const other = this.data.cells[under(point)];
        if (this.mode === "move") this.edit("place", { across: point[0] - start[0], down: point[1] - start[1] });
        else if (this.mode === "pan") this.edit("pan", { across: (point[0] - start[0]) / width, down: (point[1] - start[1]) / height });
        else if (other && other.photo !== cell.photo) this.edit("swap", { other: other.photo });
        else this.drawStage(), this.drawControls();
      },
    });
  }

  ghostOf({ box: [x, y, width, height], outline: [ring] }) {
    const corners = ring.map(([across, down]) => `${percent((across - x) / width)} ${percent((down - y) / height)}`);
    const ghost = element("div", "ghost", {}, { overflow: "hidden", clipPath: `polygon(${corners})` });
    const whole = boxStyle([-x / width, -y / height, 1 / width, 1 / height]);
    ghost.append(element("img", "", { src: this.data.picture }, { position: "absolute", ...whole }));
    return ghost;
  }

  showDab({ box: [x, y, width, height] }, [across, down], className) {
    this.$(".brush")?.remove();
    const place = { left: percent(x + across * width), top: percent(y + down * height) };
    this.$(".marks").append(element("div", className, {}, { ...place, width: percent(2 * BRUSH * width) }));
  }

  // Select a photo, or finish a swap with it. Returns whether it was the latter.
  choose(cell) {
    const swapping = this.picking && this.cell && cell.photo !== this.selected;
    this.root.getRootNode().activeElement?.matches(".caption") && this.$(".caption").blur();
    if (swapping) this.edit("swap", { other: cell.photo });
    else this.selected = cell.photo;
    this.picking = false;
    this.drawControls();
    return swapping;
  }

  wheeled(event, cell) {
    if (!["pan", "move"].includes(this.mode) || cell.photo !== this.selected) return;
    event.preventDefault();
    this.zooming = (this.zooming ?? 1) * Math.exp(-event.deltaY / 600);
    clearTimeout(this.wheelRest);
    this.wheelRest = setTimeout(() => (this.magnify(this.zooming), (this.zooming = 1)), 120);
  }

  magnify(factor) {
    if (this.mode === "move") this.edit("place", { scale: factor });
    else this.edit("pan", { zoom: factor });
  }

  keyOnCell(event, cell) {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const arrow = ARROWS[key];
    const command = { s: "pick", l: "lock", Delete: "remove", Backspace: "remove" }[key];
    const zoom = { "+": 1.2, "=": 1.2, "-": 1 / 1.2 }[key];
    if (event.ctrlKey || event.metaKey || !(arrow || command || zoom || key === "Enter" || key === " ")) return;
    event.preventDefault();
    const wasSelected = this.selected === cell.photo;
    if (this.choose(cell)) return;
    if (command) this.command(command);
    else if (zoom) this.magnify(zoom);
    else if (arrow && this.mode === "move") this.edit("place", { across: 0.02 * arrow[0], down: 0.02 * arrow[1] });
    else if (arrow && this.mode !== "paint") this.edit("pan", { across: 0.05 * arrow[0], down: 0.05 * arrow[1] });
    else if (this.mode === "paint") {
      if (arrow) this.brush = this.brush.map((at, axis) => clamp(at + BRUSH * arrow[axis], 0, 1));
      else if (wasSelected) this.edit("paint", { points: [this.brush], radius: BRUSH });
      this.showDab(cell, this.brush, "dab brush");
    }
  }

  keyPressed(event) {
    if (event.key === "Escape") {
      Object.assign(this, { selected: null, picking: false });
      this.drawControls();
    } else if ((event.ctrlKey || event.metaKey) && /^[zy]$/i.test(event.key) && !event.target.matches(".caption")) {
      event.preventDefault();
      this.send(event.shiftKey || event.key === "y" ? "redo" : "undo");
    } else return;
    event.stopPropagation();
  }

  clicked(button) {
    if (button?.dataset.mode) this.mode = button.dataset.mode;
    if (button?.dataset.do) this.command(button.dataset.do);
    if (button && !button.matches(".cell")) this.drawControls();
  }

  command(name) {
    if (["undo", "redo", "shuffle", "alternatives"].includes(name)) this.send(name);
    else if (name === "previous" || name === "next") this.send("page", { to: this.data.page[0] + (name === "next" ? 1 : -1) });
    else if (name === "bigger" || name === "smaller") this.edit("weigh", { factor: name === "bigger" ? 2 : 0.5 });
    else if (name === "left" || name === "right") this.edit("place", { angle: name === "left" ? -TILT : TILT });
    else if (name === "lock") this.edit("direct", { changes: { locked: !this.cell.locked } });
    else if (name === "uncut") this.edit("direct", { changes: { uncut: !this.cell.uncut } });
    else if (name === "pick") (this.picking = !this.picking), this.drawControls();
    else this.edit(name);
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".board");
  (root.board ??= new Board(root)).update(data, setTriggerValue);
}
