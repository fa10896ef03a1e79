"""What the Python API returns."""

import io
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from carriers import RetargetedImage
from collage.options import Design
from collage.pages.margins import Box
from collage.photos import signature
from collage.photos.album import Given, ScoredPhoto, Skipped
from collage.photos.decode import Pixels
from collage.project import destinations
from collage.project.warnings import CollageWarning
from collage.render import encoding
from collage.render.canvas import straight
from collage.render.cell import Cell
from collage.render.drawing import Drawn


@dataclass(frozen=True)
class Collage:
    """A uint8 `image`, which is RGB unless the background is transparent, and its `cells`.

    `photos` is the input, with folders expanded. Those `skipped` could not be read. Those `left_out` are twins, or
    were not picked.
    `warnings` are what a person should know before paying for a print.
    """

    image: np.ndarray = field(repr=False)
    cells: list[Cell]
    skipped: list[Skipped]
    left_out: list[Skipped]
    warnings: list[CollageWarning]
    photos: list[Any] = field(repr=False)
    design: Design = field(repr=False)
    inputs: list[Path] = field(repr=False)  # every file that saving must spare
    drawn: Drawn = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a JPEG, PNG, WebP, AVIF, TIFF or PDF, by the path's extension. An input photo is never overwritten."""
        save_picture(path, self.encode, self.inputs)

    def encode(self, extension: str = "jpg") -> bytes:
        """Return the bytes that `save` would write."""
        design, drawn, file = self.design, self.drawn._replace(image=self.image), io.BytesIO()
        if encoding.kind_of(extension) != "pdf":
            return encoding.encode(self.image, extension, design.dpi, signature.COLLAGE, design.profile, design.quality)
        page = encoding.pdf_page(drawn.without_texts(), drawn.texts, design.profile)
        encoding.write_pages(file, [page], design.model_copy(update={"book": False}))
        return file.getvalue()


@dataclass(frozen=True)
class RetargetedPhoto(RetargetedImage):
    """One photo at a new size. `box` is the part of the photo that shows.

    If the photo has transparency, `image` shows it on white, and `alpha` is saved in the formats that can hold it.
    """

    alpha: np.ndarray | None = field(repr=False)
    box: Box
    photo: Given = field(repr=False)
    dpi: int
    quality: int | None
    inches: tuple[float, ...] = field(repr=False)
    inputs: list[Path] = field(repr=False)  # the photo's file, and the masks'

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a JPEG, PNG, WebP, AVIF, TIFF or PDF, by the path's extension. An input is never overwritten."""
        save_picture(path, self.encode, self.inputs)

    def encode(self, extension: str = "jpg") -> bytes:
        kind, image = encoding.kind_of(extension), self.image
        if kind == "pdf":
            return encoding.encode_pdf(image, self.inches)
        if self.alpha is not None and kind not in ("jpg", "jpeg"):
            image = straight(np.dstack([Pixels(image, self.alpha, self.source_size).premultiplied(), self.alpha]))
        return encoding.encode(image, kind, self.dpi, quality=self.quality)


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
