// The start screen: a place to drop photos, and the visitor's collages.

import { button, careful, counted, h } from "./dom.js";
import { ROOT } from "./link.js";
import { thumbnail } from "./thumbnails.js";
import { chooser } from "./uploads.js";

export function startScreen({ collages, choices }, { take, samples, open, discard }) {
  return h(
    "div.start",
    {},
    h("h1", {}, "Collages that keep what matters"),
    h("p.lead", {}, "Add your photos. Faces stay whole, subjects stay in view, and every photo gets a place that suits it."),
    h(
      "div.dropzone",
      {},
      h("p", {}, "Drop photos, a folder or a saved project here"),
      h(
        "div.row",
        {},
        chooser("Choose photos", take, { multiple: true, className: "primary" }),
        chooser("Choose a folder", take, { webkitdirectory: true }),
        button("Try the samples", samples),
      ),
    ),
    h(
      "p.small",
      {},
      "JPEG, HEIC, PNG, WebP and more. Your photos and every step are saved on the computer that serves this page, ",
      `for this browser alone. Discarding deletes them at once; otherwise they go ${choices.days} days after you last open them.`,
    ),
    collages.length > 0 && h("h2", {}, "Your collages"),
    h("div.cards", {}, collages.map((collage) => card(collage, open, discard))),
  );
}

function card({ id, title, photos, waiting, revision, changed }, open, discard) {
  const when = new Date(1000 * changed).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const name = title || "Photos that wait";
  return h(
    "div.card",
    {},
    h(
      "button.open",
      { onclick: () => open(id), ariaLabel: `Open ${name}` },
      thumbnail(photos && `${ROOT}/collages/${id}/cover?revision=${revision}`),
      h("strong", {}, name),
      h("span.small", {}, `${counted(photos || waiting, "photo")} · ${when}`),
    ),
    careful("Discard", "Delete for good?", () => discard(id)),
  );
}
