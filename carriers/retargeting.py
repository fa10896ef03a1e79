"""Retarget an array: validate, plan, render."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from carriers.backend import Device
from carriers.backend.device import Array, device_namespace, to_host
from carriers.measure.content import Content
from carriers.measure.damage import Damage, measure
from carriers.methods import auto
from carriers.methods.registry import CHOOSERS, check_name, planner
from carriers.render.rendering import render
from carriers.sizes import Size, check_size
from carriers.warps import Warp


@dataclass(frozen=True)
class RetargetedImage:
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
) -> RetargetedImage:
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
    device_namespace(device)  # refuses one that cannot be used
    image = to_host(check_image(image))
    given = {"importance": importance, "bodies": bodies, "protect": protect, "remove": remove}
    maps: dict[str, Array] = {
        name: check_map(name, to_host(values)) for name, values in given.items() if values is not None
    }
    return fit(Content(image, faces=_check_faces(faces), device=device, **maps), check_size(size), carrier, **settings)


def fit(content: Content, size: Size, carrier: str, **settings: Any) -> RetargetedImage:
    """Plan for this content, and render from its image on its device."""
    carrier, warp, damage = plan(content, size, carrier, **settings)
    drawn = render(device_namespace(content.device).asarray(content.image), warp, size)
    return RetargetedImage(to_host(drawn), carrier, damage, warp, content.size)


def plan(content: Content, size: Size, carrier: str, **settings: Any) -> tuple[str, Warp, Damage]:
    """Return the carrier used, its warp and its damage. `settings` go to the carrier's own planner."""
    known = {} if check_name(carrier) in CHOOSERS else planner(carrier).__kwdefaults__ or {}
    unknown = sorted(settings.keys() - known.keys())
    if unknown:
        raise ValueError(f"The carrier {carrier} has no setting {unknown[0]!r}. It has: {', '.join(known) or 'none'}.")
    if carrier == "select" and content.remove is None:  # the suggestion knows nothing of what must be erased
        if not content.suggest:
            raise ValueError("The carrier select needs a scored photo. Call collage.retarget.")
        carrier = content.suggest(size[0] / size[1])
    if carrier in CHOOSERS:
        return auto.choose(content, size)
    planned = planner(carrier)(content, size, **settings)
    return carrier, planned, measure(content, planned, size)


def check_image(image: Array) -> Array:
    shape: tuple[int, ...] = getattr(image, "shape", ())
    dtype = getattr(image, "dtype", type(image).__name__)
    if len(shape) != 3 or shape[2] != 3 or 0 in shape or dtype != np.uint8:
        raise ValueError(f"An image must be a (height, width, 3) uint8 array, not {dtype} of shape {shape}.")
    return image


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
