// The settings beside the picture, or under it on a phone.

import { button, capital, counted, h } from "./dom.js";
import { Fields } from "./fields.js";
import { ask, ROOT } from "./link.js";
import { chooser } from "./uploads.js";

const SIZES = [
  ["3600x2400", "Landscape"],
  ["2400x3600", "Portrait"],
  ["2400x2400", "Square"],
  ["a4", "A4, portrait"],
  ["a4 landscape", "A4, landscape"],
  ["a3", "A3, portrait"],
  ["8x10in", "Print, 8 × 10 in"],
  ["30x20cm", "Print, 30 × 20 cm"],
  ["11x8.5in", "Book, 11 × 8.5 in"],
  ["8x8in", "Book, 8 × 8 in"],
  ["1920x1080", "Screen, HD"],
  ["3840x2160", "Screen, 4K"],
  ["1080x1350", "Instagram post"],
  ["story", "Phone story"],
];
const ORDERS = { free: "Best fit", given: "As added", time: "By time taken" };
const TITLE_PLACES = { auto: "Automatic", above: "Above", below: "Below", on: "On the picture", cell: "In a cell" };
const CAPTIONS = { none: "None", name: "File names", date: "Dates", description: "The photos' descriptions" };
const CAPTION_PLACES = { auto: "Automatic", on: "On the photos", beneath: "Beneath them" };
const ALIGNS = { left: "Left", centre: "Centre", right: "Right" };
const EXTENTS = { margins: "Within the margins", page: "The whole page", spread: "Both pages" };
const NUMBERS = { outer: "At the outer edge", centre: "In the middle", none: "None" };
const pairs = (names) => () => Object.entries(names);
const named = (names) => names.map((name) => [name, capital(name)]);

export class Panel {
  fields = new Fields();
  tab = "Layout";

  constructor(board, choices) {
    Object.assign(this, { board, choices });
    const { fields } = this;
    const tabs = { Layout: this.#layout(), Style: this.#style(), Text: this.#text(), Print: this.#print() };
    const open = (name) => () => ((this.tab = name), board.select(null));
    this.element = h(
      "div.panel",
      {},
      h("div.tabs.group", {}, Object.keys(tabs).map((name) => fields.toggle(name, () => !board.item && this.tab === name, open(name)))),
      fields.when(() => board.cell, this.#photo()),
      fields.when(() => board.text, this.#freeText()),
      Object.entries(tabs).map(([name, content]) => fields.when(() => !board.item && this.tab === name, content)),
    );
  }

  get design() {
    return this.board.state.design;
  }

  #restyle = (changes) => this.board.send("restyle", { changes });

  // The reader and the changer of one option of the design.
  #option(name, toValue = (value) => value) {
    return [() => this.design[name], () => (value) => this.#restyle({ [name]: toValue(value) })];
  }

  #length(label, name, share) {
    const limits = () => ({ min: 0, max: Math.max(8, Math.round(share * Math.min(...this.design.size)), this.design[name] ?? 0) });
    const [read, change] = this.#option(name, Number);
    return this.fields.range(label, limits, () => read() ?? 0, change);
  }

  #gallery(label, group, names, read, choose) {
    const url = (name) => `${ROOT}/collages/${this.board.state.id}/looks/${group}/${name}?of=${this.board.state.sample}`;
    return this.fields.gallery(label, names, url, read, choose);
  }

  #file(label, role, isSet, unset) {
    const upload = chooser(label, (files) => this.board.upload(files.slice(0, 1), { role }));
    return h("div.row", {}, upload, isSet && this.fields.when(isSet, button("Remove", unset, { ariaLabel: `Remove: ${label}` })));
  }

  #layout() {
    const { board, fields, choices } = this;
    const size = () => {
      const typed = this.design.keep_clear === "story" ? "story" : this.design.size_on_paper;
      return SIZES.find(([value]) => value === (typed || this.design.size.join("x")))?.[0] ?? "";
    };
    const resize = () => (value) => value && board.send("resize", { value });
    const count = h("input", { type: "number", min: 1, ariaLabel: "How many photos to keep" });
    return [
      this.#gallery("Kind of collage", "kind", choices.kinds, () => board.state.kind, (value) => board.send("choose", { value })),
      fields.when(
        () => board.state.kind === "shape",
        this.#gallery("Shapes", "shape", choices.shapes, () => this.design.shape, (shape) => this.#restyle({ shape })),
        fields.text("Letters or digits", ...this.#option("shape_text"), { maxLength: 40, isLive: false }),
        this.#file("Upload a silhouette", "shape"),
      ),
      fields.when(() => this.design.book, this.#bookPage()),
      fields.select("Size", () => [...SIZES, ["", "Custom"]], size, resize),
      fields.text("Exact size", () => this.design.size.join(" × "), resize, { isLive: false, title: "Pixels, or paper: 8x10in, A3" }),
      fields.select("Layout", () => named(board.state.layouts), ...this.#option("layout")),
      fields.select("Order", pairs(ORDERS), ...this.#option("order")),
      h("div.row.pick", {}, button("Keep the best", () => count.value && board.send("pick", { value: Number(count.value) })), count, fields.live("span.small", () => [`of ${counted(board.state.photos, "photo")}`])),
      this.#alternatives(),
    ];
  }

  #bookPage() {
    const { board, fields } = this;
    const leaf = () => board.sheet.leaf ?? {};
    const change = (name) => () => {
      const page = board.page;
      return (value) => board.send("edit_page", { page, changes: { [name]: value } });
    };
    return [
      fields.live("strong", () => [leaf().number ? `Page ${leaf().number}` : "The cover"]),
      fields.when(
        () => leaf().number && leaf().extent === "margins",
        fields.text("Heading", () => leaf().heading, change("heading")),
        fields.text("Subheading", () => leaf().subheading, change("subheading")),
      ),
      fields.when(() => board.sheet.cells.length === 1, fields.select("Its photo covers", pairs(EXTENTS), () => leaf().extent, change("extent"))),
      h(
        "div.group",
        {},
        button("‹ Earlier", () => board.send("move_page", { by: -1 })),
        button("Later ›", () => board.send("move_page", { by: 1 })),
        button("Delete page", () => board.send("delete_page")),
      ),
      h("hr"),
    ];
  }

  #alternatives() {
    const { board } = this;
    const found = h("div.gallery");
    const find = async ({ currentTarget }) => {
      const { page } = board;
      currentTarget.disabled = true;
      await board.link.settled();
      const { name, pictures = [] } = (await board.attempt(() => ask("GET", `${board.link.path}/pages/${page}/alternatives`))) ?? {};
      const adopt = (other) => () => board.send("adopt", { page, value: name, other });
      found.replaceChildren(...pictures.map((src, at) => h("button.look", { onclick: adopt(at) }, h("img", { src, alt: `Layout ${at + 1}` }))));
      Object.assign(found, { page });
      currentTarget.disabled = false;
      this.fields.show();
    };
    return [button("Show other layouts", find), this.fields.when(() => found.page === board.page, found)];
  }

  #style() {
    const { board, fields, choices } = this;
    const isClear = () => this.design.background === "transparent";
    const unset = (value) => () => board.send("unset", { value });
    return [
      this.#gallery("Styles", "style", choices.styles, () => null, (style) => this.#restyle({ style })),
      this.#length("Gap", "gap", 1 / 16),
      this.#length("Margin", "margin", 1 / 8),
      this.#length("Corners", "corners", 1 / 16),
      fields.colour("Background", () => (isClear() ? "#ffffff" : this.design.background.slice(0, 7)), this.#option("background")[1]),
      fields.tick("Transparent", isClear, () => (on) => this.#restyle({ background: on ? "transparent" : "white" })),
      fields.select("Tone", pairs({ colour: "Colour", mono: "Black and white", sepia: "Sepia" }), ...this.#option("tone")),
      this.#file("A picture behind", "background_photo", () => board.state.has.background_photo, unset("background_photo")),
      this.#file("A logo", "logo", () => board.state.has.logo, unset("logo")),
    ];
  }

  #fonts(own) {
    return () => [["", "Automatic"], ...Object.entries(this.choices.fonts), ...(own?.() ? [["your own", "Your own"]] : [])];
  }

  // A colour that may be left to the program.
  #ink(label, read, change) {
    const automatic = button("Automatic", () => change()(null), { ariaLabel: `Automatic ${label.toLowerCase()}` });
    return h("div.row", {}, this.fields.colour(label, () => read()?.slice(0, 7) ?? "#1c1c1e", change), this.fields.when(read, automatic));
  }

  #text() {
    const { board, fields } = this;
    const addText = async () => {
      await board.send("add_text");
      board.select(board.sheet.texts.at(-1)?.id);
    };
    return [
      fields.text("Title", ...this.#option("title"), { lines: 2 }),
      fields.text("Subtitle", ...this.#option("subtitle")),
      fields.select("Title goes", pairs(TITLE_PLACES), ...this.#option("title_position")),
      fields.select("Aligned", pairs({ "": "Automatic", ...ALIGNS }), ...this.#option("title_align", (value) => value || null)),
      this.#ink("Title colour", ...this.#option("title_colour")),
      fields.select("Typeface", this.#fonts(() => this.design.font === "your own"), ...this.#option("font")),
      fields.select("Captions", pairs(CAPTIONS), ...this.#option("captions")),
      fields.select("Captions go", pairs(CAPTION_PLACES), ...this.#option("caption_position")),
      fields.when(() => this.design.book, fields.select("Page numbers", pairs(NUMBERS), ...this.#option("page_numbers"))),
      h("div.row", {}, button("Add text", addText), this.#file("Upload a font", "font")),
    ];
  }

  #print() {
    const { fields } = this;
    const measure = () => {
      const [inches, centimetres] = [1, 2.54].map((unit) => this.design.inches.map((side) => +(side * unit).toFixed(1)).join(" × "));
      return [`It prints at ${centimetres} cm (${inches} in).`];
    };
    const bleed = () => this.design.bleed_on_paper || (this.design.bleed ? `${this.design.bleed}px` : "0");
    const bleeds = () => Object.entries({ [bleed()]: bleed(), 0: "None", "3mm": "3 mm", "5mm": "5 mm", "0.125in": "1/8 inch" });
    return [
      fields.live("p.small", measure),
      fields.select("Bleed", bleeds, bleed, this.#option("bleed")[1]),
      fields.tick("Crop marks", ...this.#option("crop_marks")),
      this.#file("The printer's profile", "profile", () => this.design.profile, () => this.#restyle({ profile: "" })),
      h("p.small", {}, "A yellow mark on a photo says what to know before you pay for a print. Crop marks are for PDFs."),
    ];
  }

  #photo() {
    const { board, fields, choices } = this;
    const cell = () => board.cell ?? { warnings: [] };
    const act = (kind, details) => () => board.send(kind, { item: cell().id, ...details });
    const direct = (name) => () => {
      const item = cell().id;
      return (value) => board.send("direct", { item, changes: { [name]: value } });
    };
    const zoom = () => {
      const { id, zoom } = cell();
      return (value) => board.send("pan", { item: id, scale: value / zoom });
    };
    const flag = (label, name, title) => fields.toggle(label, () => cell()[name], () => direct(name)()(!cell()[name]), { title });
    const carriers = () => choices.carriers.map((name) => [name, name === "auto" && !cell().carrier ? `auto (${cell().used})` : name]);
    const advice = () => [...cell().warnings.map((line) => h("p", {}, line)), ...(cell().remedy ? [button(cell().remedy, act("mend"))] : [])];
    return [
      fields.live("strong.name", () => [cell().name ?? ""]),
      fields.when(() => cell().warnings.length, fields.live("div.advice", advice)),
      h("div.group", {}, button("Bigger", act("weigh", { scale: 2 })), button("Smaller", act("weigh", { scale: 0.5 }))),
      h("div.group", {}, flag("Lock", "locked", "Keep its cell when shuffling"), flag("Uncut", "uncut", "Show all of it")),
      fields.when(() => board.sheet.isFree, button("To front", act("bring_forward"))),
      fields.range("Zoom", () => ({ min: 1, max: choices.mostZoom, step: 0.1 }), () => cell().zoom, zoom),
      fields.select("Fitted by", carriers, () => cell().carrier ?? "auto", direct("carrier")),
      fields.text("Caption", () => cell().caption, direct("caption"), { lines: 2 }),
      h(
        "div.group",
        {},
        fields.toggle("Swap with…", () => board.isSwapping, () => board.startSwap(), { title: "Then choose the other photo" }),
        button("Turn", act("turn"), { title: "A quarter turn clockwise" }),
        button("Reset", act("reset"), { title: "Clear its pan, zoom, paint and carrier" }),
      ),
      fields.when(() => this.design.book, button("Start a page with it", act("break_before"))),
      h("div.row", {}, chooser("Replace", (files) => board.upload(files, { role: "replace", item: cell().id })), button("Remove", act("remove"))),
    ];
  }

  #freeText() {
    const { board, fields } = this;
    const setting = (name) => [
      () => board.text?.[name],
      () => {
        const item = board.text.id;
        return (value) => board.send("edit_text", { item, changes: { [name]: value } });
      },
    ];
    return [
      fields.text("Words", ...setting("text"), { lines: 3, maxLength: 5000 }),
      fields.select("Its typeface", this.#fonts(), ...setting("font")),
      fields.select("Alignment", pairs(ALIGNS), ...setting("align")),
      this.#ink("Colour", ...setting("colour")),
      fields.tick("Bold", ...setting("bold")),
      fields.tick("On a label", ...setting("label")),
      h("p.small", {}, "Drag it to move it, and its handles to turn or resize it."),
      button("Remove the text", () => board.send("remove_text", { item: board.text.id })),
    ];
  }
}
