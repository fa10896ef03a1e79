"""Text in its place on a page, and what makes it legible on the ground that it lies on."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from carriers.backend.device import to_host
from collage.pages import outlines
from collage.pages.items import Placement
from collage.render.canvas import Canvas, Layer, colour_channels
from collage.text.setting import Block, Ink, PlacedBlock, pixels_of

WHITE, BLACK = (255, 255, 255, 255), (28, 28, 30, 255)
DARK_LABEL, LIGHT_LABEL = (0, 0, 0, 165), (255, 255, 255, 225)
LABEL_PADDING, LABEL_RADIUS = (0.55, 0.22), 0.3  # type sizes
CONTRAST, DARK_CONTRAST = 4.5, 8.0  # WCAG 2's ratio for text; black gets lost in a texture, and needs more there
EVEN_CONTRAST = 4.0  # which white or black has on any plain colour
CHOSEN_CONTRAST = 1.5, 3.0  # for a colour that the user chose, on an even ground and on any other
MOST_SHADE = 0.4  # opacity; more looks like a smudge, so the text gets a label instead
LIGHT_GROUND = 0.45  # luminance from which that label is white
SHADE_REACH = 3.0  # type sizes, over which a shade fades out around its text
OVERHANG = 0.6  # type sizes, by which accents and swashes may leave their lines


class Lettering(NamedTuple):
    """A block that just fills its placement. Without a colour it is black or white, whichever reads best."""

    block: Block
    placement: Placement
    colour: str | None = None
    label: bool = False  # whether it lies on a label

    @property
    def size(self) -> float:
        """The type size, in pixels."""
        return float(np.divide(self.placement.box[2:], self.block.extent).min())

    def padded(self, across: float, down: float) -> Placement:
        """Return its placement, grown on each side by these type sizes."""
        size = (np.add(self.block.extent, (2 * across, 2 * down)) * self.size).clip(1)
        x, y = (self.placement.middle - size / 2).tolist()
        return Placement.model_construct(box=(x, y, *size.tolist()), angle=self.placement.angle)


class Patch(NamedTuple):
    """The pixels that lay at (x, y) before text was drawn over them."""

    pixels: np.ndarray
    x: int
    y: int


def within(room: Placement, block: Block, size: float, across: float = 0.5, down: float = 0.5) -> Placement:
    """Return a block's place in a room, with these shares of the spare width and height before it."""
    width, height = np.multiply(block.extent, size) / room.size
    left, top = across * (1 - width), down * (1 - height)
    box = room.part((left, top, left + width, top + height)).box
    return Placement.model_construct(box=box, angle=room.angle)


def with_ground(canvas: Canvas, lettering: Lettering) -> PlacedBlock:
    """Choose the ink, lay a label or a soft shade if the text needs one, and return the text to be drawn on that."""
    ink = colour_channels(lettering.colour) if lettering.colour else None
    if lettering.label:
        ink = ink or WHITE
        _lay_label(canvas, lettering, ink)
    else:
        ink = _on_its_ground(canvas, lettering, ink)
    x, y = lettering.placement.middle
    return PlacedBlock(lettering.block, x, y, lettering.size, lettering.placement.angle, Ink(ink))


def draw_text(canvas: Canvas, text: PlacedBlock) -> Patch:
    """Draw text, and return what it has covered."""
    size = (np.add(text.block.extent, 2 * OVERHANG) * text.size).clip(1)
    around = Placement.model_construct(box=(text.x - size[0] / 2, text.y - size[1] / 2, *size), angle=text.angle)
    x, y, width, height = outlines.bounds(around, canvas.size)
    covered = Patch(canvas.finished((x, y, width, height)).copy(), x, y)
    if width and height:
        pixels = pixels_of(text._replace(x=text.x - x, y=text.y - y), (width, height))
        canvas.lay(Layer(canvas.xp.asarray(pixels), x, y))
    return covered


def _on_its_ground(canvas: Canvas, lettering: Lettering, chosen: tuple[int, ...] | None) -> tuple[int, ...]:
    """Lay what the text needs to stand out, and return its ink."""
    darkest, typical, lightest = np.percentile(_luminance(_ground_of(canvas, lettering)), (3, 50, 97))
    is_even = _contrast(darkest, lightest) < 1.3
    wanted: dict[tuple[int, ...], float] = {WHITE: CONTRAST, BLACK: DARK_CONTRAST}
    if is_even:
        wanted = dict.fromkeys(wanted, EVEN_CONTRAST)
    if chosen:
        wanted = {chosen: CHOSEN_CONTRAST[0 if is_even else 1]}
    opacity, ink = min((_shade_for(ink, darkest, lightest, ratio), ink) for ink, ratio in wanted.items())
    if opacity > MOST_SHADE:
        ink = chosen or (BLACK if typical > LIGHT_GROUND else WHITE)
        _lay_label(canvas, lettering, ink)
    elif opacity > 0.02:
        _lay_shade(canvas, lettering, _is_light(ink), opacity)
    return ink


def _ground_of(canvas: Canvas, lettering: Lettering) -> np.ndarray:
    """Return the colours under some text, seen over white and without their grain, (n, 3)."""
    placement = lettering.padded(0, 0)
    x, y, width, height = outlines.bounds(placement, canvas.size)
    if not (width and height):
        return np.full((1, 3), 255.0)
    pixels = to_host(canvas.pixels[y : y + height, x : x + width])  # waits for the device
    step = max(1.0, lettering.size / 6)
    small = cv2.resize(pixels, (math.ceil(width / step), math.ceil(height / step)), interpolation=cv2.INTER_AREA)
    if placement.angle:
        xs, ys = np.linspace(x, x + width, small.shape[1]), np.linspace(y, y + height, len(small))
        places = outlines.in_item(placement, np.dstack(np.meshgrid(xs, ys)))
        inside = ((places >= 0) & (places <= placement.size)).all(-1)
        small = small[inside] if inside.any() else small
    colours = small.reshape(-1, pixels.shape[2]).astype(float)
    return colours[:, :3] + (255 - colours[:, 3:] if pixels.shape[2] == 4 else 0)


def _luminance(colours: np.ndarray) -> np.ndarray:
    """Return WCAG 2's relative luminance, from 0 to 1, of sRGB colours from 0 to 255."""
    levels = colours / 255
    return np.where(levels < 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4) @ (0.2126, 0.7152, 0.0722)


def _contrast(first: np.ndarray | float, second: np.ndarray | float) -> float:
    return float((np.maximum(first, second) + 0.05) / (np.minimum(first, second) + 0.05))


def _is_light(ink: tuple[int, ...]) -> bool:
    """Tell whether an ink stands out more from black than from white."""
    return bool(_luminance(np.array(ink[:3])) > 0.18)


def _shade_for(ink: tuple[int, ...], darkest: float, lightest: float, wanted: float) -> float:
    """Return the opacity of black under a light ink, or of white under a dark one, that gives this contrast."""
    own = float(_luminance(np.array(ink[:3])))
    if min(_contrast(own, darkest), _contrast(own, lightest)) >= wanted and not darkest < own < lightest:
        return 0.0

    def level(luminance: float) -> float:
        """Return the sRGB level, from 0 to 1, of a grey this bright. Shades are mixed in those levels."""
        return 1.055 * max(luminance, 0.0031) ** (1 / 2.4) - 0.055

    if _is_light(ink):
        return min(0.9, 1 - level((own + 0.05) / wanted - 0.05) / level(lightest))
    # A white haze looks worse on a photo than a dark one, so it counts more when the ink is chosen.
    return min(0.9, 1.5 * (level((own + 0.05) * wanted - 0.05) - level(darkest)) / max(1 - level(darkest), 0.01))


def _lay_label(canvas: Canvas, lettering: Lettering, ink: tuple[int, ...]) -> None:
    colour = DARK_LABEL if _is_light(ink) else LIGHT_LABEL
    placement = lettering.padded(*LABEL_PADDING)
    premultiplied = [round(channel * colour[3] / 255) for channel in colour[:3]]
    pixels = canvas.xp.asarray(np.full((*placement.size[::-1], 4), (*premultiplied, colour[3]), np.uint8))
    canvas.lay(canvas.placed(pixels, placement, round(LABEL_RADIUS * lettering.size)))


def _lay_shade(canvas: Canvas, lettering: Lettering, is_dark: bool, opacity: float) -> None:
    x, y, width, height = outlines.bounds(lettering.padded(SHADE_REACH, SHADE_REACH), canvas.size)
    if not (width and height):
        return
    step = max(1.0, lettering.size / 8)
    grid = math.ceil(width / step), math.ceil(height / step)
    xs, ys = ((np.arange(count) + 0.5) * length / count for count, length in zip(grid, (width, height), strict=True))
    inner = lettering.padded(0, 0)
    places = outlines.in_item(inner, np.dstack(np.meshgrid(xs + x, ys + y))) - np.divide(inner.size, 2)
    distance = np.hypot(*(np.abs(places) - np.divide(inner.size, 2)).clip(0).transpose(2, 0, 1)) / lettering.size
    fading = (1 - distance / SHADE_REACH).clip(0)
    cover = cv2.resize((255 * opacity * fading**3 * (4 - 3 * fading)).astype(np.float32), (width, height))
    shade = canvas.xp.full((1, 1, 3), 0 if is_dark else 255, canvas.xp.uint8)
    canvas.lay(Layer(shade, x, y, cover=canvas.xp.asarray(np.rint(cover).astype(np.uint8))))
