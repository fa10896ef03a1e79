"""Retarget an array: validate, plan, render."""

from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np

from carriers import auto
from carriers.damage import Damage, measure
from carriers.device import Array, Device, device_namespace, to_host
from carriers.guide import Guide
from carriers.registry import CARRIERS, check_name
from carriers.render import render
from carriers.warps import Size, Warp

LONGEST_SIDE = 65_500  # the most that JPEG holds
MOST_PIXELS = 300_000_000


@dataclass(frozen=True)
class Fitted:
    """A photo at its new size: the RGB uint8 `image`, the `carrier` that made it, and the `damage` done."""

    image: np.ndarray = field(repr=False)
    carrier: str
    damage: Damage
    warp: Warp = field(repr=False)
    source_size: Size

    def source_xy(self) -> np.ndarray:
        """Return the (x, y) source pixel shown by each output pixel, (height, width, 2); NaN where there is none."""
        return self.warp.source_xy(self.source_size, (self.image.shape[1], self.image.shape[0]))


def retarget(
    image: Array,
    size: Size,
    importance: Array | None = None,
    carrier: str = "seam",
    *,
    faces: Any = None,
    bodies: Array | None = None,
    protect: Array | None = None,
    remove: Array | None = None,
    device: Device = "auto",
    **settings: Any,
) -> Fitted:
    """Fit an image to a new size. No model is needed.

    Parameters
    ----------
    image : (height, width, 3) uint8, RGB.
    size : (width, height) in pixels.
    importance : 2-D map, not negative, over the whole image at any resolution. By default, local contrast.
    carrier : one of `names()`, or "auto".
    faces : boxes (x, y, width, height) in pixels.
    bodies, protect, remove : 2-D maps or masks at any resolution: where people are, what must stay, what must go.
    device : "auto", "cpu" or "cuda".
    settings : the carrier's own, such as ``exact=True`` for "seam".

    Examples
    --------
    >>> retarget(np.zeros((60, 80, 3), np.uint8), (40, 60), carrier="aad").image.shape
    (60, 40, 3)
    """
    xp = device_namespace(device)
    image = xp.asarray(check_image(image))
    given = {"importance": importance, "bodies": bodies, "protect": protect, "remove": remove}
    maps: dict[str, Array] = {
        name: check_map(name, xp.asarray(values)) for name, values in given.items() if values is not None
    }
    return fit(Guide(image, faces=_check_faces(faces), **maps), check_size(size), carrier, **settings)


def fit(guide: Guide, size: Size, carrier: str, **settings: Any) -> Fitted:
    """Plan with a guide, and render from its image."""
    carrier, warp, damage = plan(guide, size, carrier, **settings)
    return Fitted(to_host(render(guide.image, warp, size)), carrier, damage, warp, guide.size)  # waits for the device


def plan(guide: Guide, size: Size, carrier: str, **settings: Any) -> tuple[str, Warp, Damage]:
    """Return the carrier used, its warp and its damage. `settings` go to the carrier's own planner."""
    known = {} if check_name(carrier) == "auto" else CARRIERS[carrier].__kwdefaults__ or {}
    if unknown := sorted(settings.keys() - known.keys()):
        raise ValueError(f"The carrier {carrier} has no setting {unknown[0]!r}. It has: {', '.join(known) or 'none'}.")
    if carrier == "auto":
        return auto.choose(guide, size)
    planned = CARRIERS[carrier](guide, size, **settings)
    return carrier, planned, measure(guide, planned, size)


def check_image(image: Array) -> Array:
    shape: tuple[int, ...] = getattr(image, "shape", ())
    dtype = getattr(image, "dtype", type(image).__name__)
    if len(shape) != 3 or shape[2] != 3 or 0 in shape or dtype != np.uint8:
        raise ValueError(f"An image must be a (height, width, 3) uint8 array, not {dtype} of shape {shape}.")
    return image


def check_size(size: Any) -> Size:
    if np.shape(size) != (2,) or not all(isinstance(side, Integral) and int(side) >= 1 for side in size):
        raise ValueError(f"A size must be a width and a height in whole pixels, each at least 1, not {size!r}.")
    width, height = int(size[0]), int(size[1])
    if max(width, height) > LONGEST_SIDE or width * height > MOST_PIXELS:
        limits = f"{LONGEST_SIDE} pixels a side and {MOST_PIXELS // 10**6} megapixels"
        raise ValueError(f"The size {width}x{height} is past the limits of {limits}.")
    return width, height


def check_map(name: str, values: Array) -> Array:
    """Return a 2-D map scaled, if it goes past 1 as 8-bit masks do, to peak at 1."""
    if values.ndim != 2 or values.size == 0:
        raise ValueError(f"`{name}` must be a 2-D map, not an array of shape {values.shape}.")
    low, high = float(values.min()), float(values.max())
    if not 0 <= low <= high < np.inf:
        raise ValueError(f"`{name}` must be finite and not negative, but runs from {low} to {high}.")
    return values.astype(np.float32) / high if high > 1 else values


def _check_faces(faces: Any) -> np.ndarray | None:
    if faces is None or len(faces) == 0:
        return None
    boxes = np.asarray(faces, np.float64)
    if boxes.ndim != 2 or boxes.shape[1] != 4 or not np.isfinite(boxes).all():
        raise ValueError(f"`faces` must be a list of (x, y, width, height) boxes, not {faces!r}.")
    return boxes
