"""Views with a label for each patch: text, then the classes of parsing. NaN means not known."""

import string
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scoring.runtime.preprocessing import input_size
from scoring.training.datasets import Sample, draw_polygons
from scoring.training.views import Framing
from scoring.vocabulary import PARSING, PATCH, STUFF, THINGS

WHOLE = Framing(np.zeros(2), np.ones(2))
CLOSE_UPS = 5
View = tuple[np.ndarray, np.ndarray]  # the network's input, and labels (rows, columns, 1 + len(PARSING))


def patch_views(sample: Sample, rng: np.random.Generator) -> Iterator[View]:
    image = sample.image()
    size = image.shape[1], image.shape[0]
    if sample.things is not None:
        masks = [sample.outline(thing, size) for thing in THINGS]
        pixels, labels = _view(image, WHOLE, dict(enumerate(masks, 1)))
        labels[np.nansum(labels, -1) > 0.8, -len(STUFF) :] = 0
        for thing in "animal", "food":
            labels[labels[..., 1 + THINGS.index(thing)] > 0.8, 0] = 0
        yield pixels, labels
    if sample.stuff_mask is not None:
        classes = np.array(Image.open(sample.stuff_mask))
        stuff = {1 + len(THINGS) + index: np.uint8(255) * (classes == index) for index in range(len(STUFF))}
        pixels, labels = _view(image, WHOLE, stuff)
        labels[np.nansum(labels, -1) > 0.9, : 1 + len(THINGS)] = 0
        yield pixels, labels
        signed, text = _add_signs(image, rng)
        yield _view(signed, WHOLE, {0: text})
    if sample.text is not None and len(sample.text):  # street text is too small for a patch, so move in on it
        text = draw_polygons(sample.text, size)
        for word in rng.choice(sample.text, CLOSE_UPS):
            extent = np.full(2, rng.uniform(0.15, 0.45))
            origin = np.clip(word.reshape(4, 2).mean(0) - extent * rng.uniform(0.2, 0.8, 2), 0, 1 - extent)
            yield _view(image, Framing(origin, extent), {0: text})


def _view(image: np.ndarray, frame: Framing, masks: dict[int, np.ndarray | None]) -> View:
    size = input_size(image.shape[1], image.shape[0])
    grid = size[0] // PATCH, size[1] // PATCH
    labels = np.full((grid[1], grid[0], 1 + len(PARSING)), np.nan, np.float32)
    for channel, mask in masks.items():
        if mask is not None:
            labels[..., channel] = frame.raster(mask, grid) / 255
    return frame.raster(image, size), labels


def _add_signs(image: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Write made-up words on a photo, some on a board. Return it and the mask of the words."""
    photo, mask = Image.fromarray(image), Image.new("L", image.shape[1::-1])
    draw = ImageDraw.Draw(photo)
    for _ in range(rng.integers(1, 4)):
        word = "".join(rng.choice(list(string.ascii_lowercase + "aeiou"), rng.integers(3, 10)))
        word, font = rng.choice([word, word.upper(), word.title()]), ImageFont.load_default(int(rng.integers(10, 44)))
        corner = tuple((rng.uniform(0, 0.8, 2) * photo.size).tolist())
        box, ink = draw.textbbox(corner, word, font), rng.integers(0, 256, 3)
        if rng.random() < 0.6:
            margin = rng.integers(2, 24) * np.array([-1, -1, 1, 1])
            draw.rectangle((box + margin).tolist(), tuple(((ink + 128) % 256).tolist()))
        draw.text(corner, word, tuple(ink.tolist()), font, stroke_width=int(rng.random() < 0.3))
        ImageDraw.Draw(mask).rectangle(box, 255)
    return np.array(photo), np.array(mask)
