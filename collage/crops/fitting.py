"""Fit one scored photo to any number of sizes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from carriers.backend import Device
from carriers.backend.device import device_namespace, to_host
from carriers.measure.damage import Damage, measure
from carriers.render.rendering import render, render_premultiplied
from carriers.retargeting import plan
from carriers.sizes import Size
from carriers.warps import AxisWarp, PadWarp, Warp
from collage.errors import CollageError
from collage.options.crops import CropOptions, CropSize
from collage.pages.margins import Box
from collage.pages.views import window_of
from collage.photos.album import ScoredPhoto, files_of
from collage.photos.decode import Pixels
from collage.photos.masks import read_mask
from collage.photos.sources import Source
from collage.project.results import RetargetedPhoto
from collage.render.cell_warp import magnification


@dataclass(frozen=True)
class Crop:
    """How a photo is fitted to one size. `box` is the part of the upright photo that shows, in its pixels."""

    photo: str
    asked: CropSize
    size: Size
    source_size: Size
    box: Box
    carrier: str
    damage: Damage
    warp: Warp = field(repr=False)
    file: Path | None = None  # where it was written

    def record(self) -> dict[str, Any]:
        """Return it as JSON has it."""
        fields: dict[str, Any] = {
            "photo": self.photo,
            "asked": self.asked.name,
            "size": self.size,
            "source_size": self.source_size,
        }
        fields |= {"box": self.box, "carrier": self.carrier, "damage": round(self.damage.total, 4)}
        return fields | ({"file": str(self.file)} if self.file else {})


class Fitter:
    """All sizes share the photo's maps and its decoded pixels. `settings` are the carrier's own."""

    def __init__(
        self,
        photo: ScoredPhoto,
        options: CropOptions,
        device: Device,
        masks: Mapping[str, Source | None],
        settings: Mapping[str, Any],
    ) -> None:
        self.photo, self.options, self._settings, self._xp = photo, options, settings, device_namespace(device)
        self._inputs, self._decoded = files_of([photo, *masks.values()]), dict[int, Pixels]()
        maps = {role: read_mask(mask, role, photo.analysis.size) for role, mask in masks.items()}

        def picture() -> np.ndarray:
            return (self._pixels(1) if settings.get("exact") else photo.original.small_copy()).rgb

        self._content = photo.analysis.content(picture, device=device, **maps)

    def plan(self, asked: CropSize) -> Crop:
        source, size = self.photo.analysis.size, asked.for_photo(self.photo.analysis.size)
        try:
            carrier, warp, damage = self._around_focus(size) or plan(
                self._content, size, self.options.carrier, **self._settings
            )
        except ValueError as error:  # a carrier refuses a setting
            raise CollageError(str(error)) from error
        left, top, right, bottom = np.multiply(window_of(warp), source * 2).tolist()
        x, y = round(left), round(top)
        box = x, y, max(1, min(round(right - left), source[0] - x)), max(1, min(round(bottom - top), source[1] - y))
        return Crop(self.photo.name, asked, size, source, box, carrier, damage, warp)

    def draw(self, crop: Crop) -> RetargetedPhoto:
        xp, warp = self._xp, crop.warp
        source = self._pixels(magnification(warp, crop.source_size, crop.size))
        if source.alpha is None:
            image, alpha = to_host(render(xp.asarray(source.rgb), warp, crop.size)), None
        else:
            layers = xp.asarray(source.premultiplied()), xp.asarray(source.alpha)
            image, alpha = _on_white(to_host(render_premultiplied(*layers, warp, crop.size)), warp)
        dpi, quality = self.options.dpi, self.options.quality
        inches = crop.asked.inches(crop.size, dpi)
        fitted = image, crop.carrier, crop.damage, warp, crop.source_size
        return RetargetedPhoto(*fitted, alpha, crop.box, self.photo.original.source, dpi, quality, inches, self._inputs)

    def _around_focus(self, size: Size) -> tuple[str, Warp, Damage] | None:
        if not self.options.focus:
            return None
        extent, pixels = np.array(self._content.largest_window(size)), self._content.size
        start = np.minimum(np.rint((self.options.focus - extent / 2).clip(0) * pixels) / pixels, 1 - extent)
        left, top, right, bottom = np.concatenate([start, start + extent]).tolist()
        warp = AxisWarp.of_window((left, top, right, bottom))
        return "crop", warp, measure(self._content, warp, size)

    def _pixels(self, scale: float) -> Pixels:
        """A very large copy is in no cache, so it is held here for the other sizes."""
        reduction = self.photo.original.reduction_for(scale)
        if reduction not in self._decoded:
            self._decoded[reduction] = self.photo.original.decoded(scale)
        return self._decoded[reduction]


def _on_white(premultiplied: np.ndarray, warp: Warp) -> tuple[np.ndarray, np.ndarray]:
    """Return RGB and alpha. Fill is transparent, unless its colour was asked for."""
    if isinstance(warp, PadWarp) and warp.fill:
        is_fill = np.isnan(warp.source_xy((1, 1), premultiplied.shape[1::-1])[..., 0])
        premultiplied[is_fill] = (*warp.fill, 255)
    return premultiplied[..., :3] + (255 - premultiplied[..., 3:]), premultiplied[..., 3]
