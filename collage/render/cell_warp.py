"""Plan the warp that fits one photo to its cell, as directed."""

import math
from typing import NamedTuple

import numpy as np

from carriers.backend.device import Device, device_namespace, to_host
from carriers.measure.content import Content
from carriers.measure.damage import Damage, measure
from carriers.measure.footprint import footprint
from carriers.measure.visibility import Visibility
from carriers.methods import crop
from carriers.retargeting import plan
from carriers.sizes import Size
from carriers.warps import AxisWarp, Warp, Window
from collage.options import Direction
from collage.photos.album import ScoredPhoto
from collage.photos.masks import painted_mask

UNNOTICED = 0.02  # log of the squeeze that an uncut photo takes before it is padded instead
WHOLE_FACE = 0.9
REMEMBERED = 4  # warps for each photo


class Fit(NamedTuple):
    carrier: str
    warp: Warp
    damage: Damage
    faces_cut: int  # that are partly or wholly out of the cell


def fit(photo: ScoredPhoto, direction: Direction, size: Size, carrier: str, device: Device, seen: Window) -> Fit:
    """Plan for a cell of this size, of which the window `seen` is left after trimming."""
    carrier = direction.carrier or carrier
    key = size, seen, carrier, device, direction.uncut, direction.zoom, direction.pan, direction.keep
    if (found := photo.fits.get(key)) is None:
        xp, protect = device_namespace(device), painted_mask(direction.keep, photo.analysis.aspect)
        content = photo.analysis.content(
            lambda: xp.asarray(photo.original.small_copy().rgb), protect=protect, visibility=Visibility(seen), xp=xp
        )
        name, warp, damage = _plan(content, direction, size, carrier)
        found = Fit(name, warp, damage, _faces_cut(content, warp, size) if damage.faces > 0.01 else 0)
        for eldest in list(photo.fits)[: 1 - REMEMBERED]:
            photo.fits.pop(eldest, None)
        photo.fits[key] = found
    return found


def window_of(warp: Warp) -> Window:
    """Return the box, in fractions of the photo, around what a warp shows."""
    left, top, right, bottom = warp.frame
    points = to_host(warp.sample(warp.xp.linspace(left, right, 3), warp.xp.linspace(top, bottom, 3))).reshape(-1, 2)
    (left, top), (right, bottom) = points.min(0).tolist(), points.max(0).tolist()
    return left, top, right, bottom


def magnification(warp: Warp, source_size: Size, size: Size) -> float:
    """Return how many output pixels a source pixel spans, along the axis where that is most."""
    shown, filled = (np.subtract(window[2:], window[:2]) for window in (window_of(warp), warp.frame))
    return float((filled * size / np.maximum(shown * source_size, 1e-9)).max())


def _faces_cut(content: Content, warp: Warp, size: Size) -> int:
    shown = footprint(warp, content.size, size, content.visibility).shown
    return int((content.box_means(shown, content.faces) < WHOLE_FACE).sum())


def _plan(content: Content, direction: Direction, size: Size, carrier: str) -> tuple[str, Warp, Damage]:
    if direction.uncut and direction.carrier not in ("pad", "scale"):
        fits = abs(math.log(content.kept_width(size))) < UNNOTICED and content.visibility.is_whole
        carrier = "scale" if fits else "pad"
    if not direction.framed:
        return plan(content, size, carrier)
    width, height = (extent / direction.zoom for extent in content.largest_window(size))
    if direction.pan is None:
        window = crop.best_window(content, width, height)[0]
    else:
        left, top = (
            min(max(at - span / 2, 0), 1 - span) for at, span in zip(direction.pan, (width, height), strict=True)
        )
        window = left, top, left + width, top + height
    warp = AxisWarp.of_window(window, content.xp)
    return "crop", warp, measure(content, warp, size)
