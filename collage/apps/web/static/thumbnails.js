// Small pictures load one at a time, once they are in view and no edit waits, so that they never hold one up.

import { h, pause } from "./dom.js";

const waiting = new Set();
let isLoading = false;
let isBusy = () => false;

const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) waiting[isIntersecting ? "add" : "delete"](target);
  loadAll();
});

export function giveWayTo(test) {
  isBusy = test;
}

export function thumbnail(url) {
  const image = h("img", { alt: "", draggable: false });
  if (url) setThumbnail(image, url);
  return image;
}

export function setThumbnail(image, url) {
  if (image.dataset.url === url) return;
  image.dataset.url = url;
  watcher.unobserve(image);
  watcher.observe(image);
}

async function loadAll() {
  if (isLoading) return;
  isLoading = true;
  for (const image of waiting) {
    while (isBusy()) await pause(100);
    if (!waiting.delete(image)) continue;
    watcher.unobserve(image);
    if (!image.isConnected) continue;
    image.src = image.dataset.url;
    await image.decode().catch(() => delete image.dataset.url);
  }
  isLoading = false;
}
