// The method lab's uploader. The page runs again once a file has arrived.

import { h } from "./dom.js";
import { Messages } from "./messages.js";
import { acceptDrops, chooser, Uploads } from "./uploads.js";

export function mount(root, { label, role }, changed) {
  const uploads = new Uploads("/lab");
  const messages = new Messages();
  const take = (files) => uploads.add(files.slice(0, 1), { role });
  uploads.listener = () => messages.show(uploads.notes(), uploads.isOffline);
  uploads.onEmpty = changed;
  acceptDrops(root, take);
  root.append(h("div", {}, chooser(label, take)), messages.element);
}
