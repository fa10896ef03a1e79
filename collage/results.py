"""What the Python API returns."""

import os
from dataclasses import dataclass, field

import numpy as np

from carriers import Damage, Fitted
from carriers.resample import fit_within, resize
from carriers.warps import Size, Warp
from collage import output
from collage.album import Scored, Skipped
from collage.layout import Box
from collage.sources import Source


@dataclass(frozen=True)
class Cell:
    """One photo's place in a collage. `photo` is an index into `Collage.photos`; `box` is x, y, width, height."""

    photo: int
    box: Box
    carrier: str
    damage: Damage
    warp: Warp = field(repr=False)
    source_size: Size

    def source_xy(self) -> np.ndarray:
        """Return the (x, y) source pixel shown by each of the cell's pixels, (height, width, 2); NaN if none."""
        return self.warp.source_xy(self.source_size, self.box[2:])


@dataclass(frozen=True)
class Collage:
    """An RGB uint8 `image`, its `cells`, and the photos `skipped`. `photos` is the input, with folders expanded."""

    image: np.ndarray = field(repr=False)
    cells: list[Cell]
    skipped: list[Skipped]
    photos: list[Source] = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a JPEG, PNG, WebP or TIFF, by the path's extension. An input photo is never overwritten."""
        output.save(self.image, path, self.photos)

    def encode(self, extension: str = "jpg") -> bytes:
        """Return the bytes that `save` would write."""
        return output.encode(self.image, extension)

    def preview(self, long_side: int) -> bytes:
        """Return a JPEG no larger than this along either side."""
        height, width = self.image.shape[:2]
        return output.encode(resize(self.image, fit_within((width, height), long_side)), "jpg")


@dataclass(frozen=True)
class Retargeted(Fitted):
    """One photo at a new size."""

    photo: Source = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a JPEG, PNG, WebP or TIFF, by the path's extension. The input photo is never overwritten."""
        output.save(self.image, path, [self.photo])


@dataclass(frozen=True)
class Scores:
    """The `photos` that were scored, each with an index, a name and an analysis, and those `skipped`."""

    photos: list[Scored]
    skipped: list[Skipped]
