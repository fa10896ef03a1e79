"""What the Python API returns."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from carriers import Damage, RetargetedImage
from carriers.sizes import Size
from carriers.warps import Warp
from collage.options import Design
from collage.pages.margins import Box
from collage.photos import signature
from collage.photos.album import Given, ScoredPhoto, Skipped
from collage.project import destinations
from collage.render import encoding
from collage.render.cell_warp import magnification


@dataclass(frozen=True)
class Cell:
    """One photo's place in a collage.

    `photo` is an index into `Collage.photos`, `number` counts cells from 1 in reading order, and `box` is x, y, width,
    height.
    """

    photo: int
    number: int
    box: Box
    carrier: str
    warp: Warp = field(repr=False)
    damage: Damage
    faces_cut: int
    source_size: Size

    @property
    def magnification(self) -> float:
        return magnification(self.warp, self.source_size, self.box[2:])

    def source_xy(self) -> np.ndarray:
        """Return the (x, y) source pixel shown by each of the cell's pixels, (height, width, 2); NaN if none."""
        return self.warp.source_xy(self.source_size, self.box[2:])


@dataclass(frozen=True)
class Collage:
    """A uint8 `image`, which is RGB unless the background is transparent, and its `cells`.

    `photos` is the input, with folders expanded. Those `skipped` could not be read; `pick` had those `left_out`.
    """

    image: np.ndarray = field(repr=False)
    cells: list[Cell]
    skipped: list[Skipped]
    left_out: list[Skipped]
    photos: list[Any] = field(repr=False)
    design: Design = field(repr=False)
    inputs: list[Path] = field(repr=False)  # every file that saving must spare

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a JPEG, PNG, WebP, TIFF or PDF, by the path's extension. An input photo is never overwritten."""
        save_picture(path, self.encode, self.inputs)

    def encode(self, extension: str = "jpg") -> bytes:
        """Return the bytes that `save` would write."""
        return encoding.encode(self.image, extension, self.design.dpi, self.design.bleed, signature.COLLAGE)


@dataclass(frozen=True)
class RetargetedPhoto(RetargetedImage):
    """One photo at a new size."""

    photo: Given = field(repr=False)
    dpi: int
    inputs: list[Path] = field(repr=False)  # the photo's file, and the masks'

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a JPEG, PNG, WebP, TIFF or PDF, by the path's extension. An input is never overwritten."""
        save_picture(path, self.encode, self.inputs)

    def encode(self, extension: str = "jpg") -> bytes:
        return encoding.encode(self.image, extension, self.dpi)


@dataclass(frozen=True)
class Scores:
    """The `photos` that were scored, each with an index, a name and an analysis, and those `skipped`."""

    photos: list[ScoredPhoto]
    skipped: list[Skipped]


def save_picture(
    path: str | os.PathLike[str], encode: Callable[[str], bytes], inputs: Sequence[Path], *, overwrite: bool = True
) -> None:
    """Write what `encode` returns for the path's extension."""
    target = Path(path).expanduser()
    with destinations.writing([target], inputs, overwrite=overwrite) as drafts:
        drafts.write(target, encode(target.suffix))
