"""The Python API."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from carriers.device import Device, device_namespace
from carriers.fitted import Fitted, fit
from carriers.warps import Size
from collage.album import THREADS, Progress, Scored, no_progress, score_all
from collage.layout import Box, lay_out
from collage.layout.losses import Losses
from collage.options import CollageOptions, RetargetOptions, ScoreOptions
from collage.results import Cell, Collage, Retargeted, Scores
from collage.sources import Source, expand

BACKGROUND = 255


def make(
    photos: Source | Iterable[Source],
    size: Size | str = (3600, 2400),
    layout: str = "auto",
    carrier: str = "auto",
    gap: int = 0,
    seed: int = 0,
    cache: bool = True,
    *,
    device: Device = "auto",
    model_dir: Path | str | None = None,
    progress: Progress = no_progress,
) -> Collage:
    """Make a collage.

    Parameters
    ----------
    photos : paths of files or folders, bytes, open files, PIL images or RGB uint8 arrays.
        One that cannot be read is listed in the result's `skipped`.
    size : (width, height) in pixels, or text such as "1920x1080".
    layout : "auto" for a searched mosaic, or "grid".
    carrier : how photos are fitted to their cells: "auto" or one of `carriers.names()`.
    gap : white pixels between cells and around them.
    seed : the same seed gives the same collage, and another seed another arrangement.
    cache : whether to reuse and store analyses.
    device : "auto", "cpu" or "cuda".
    model_dir : a folder holding the backbone's ``model.safetensors``, instead of the download.
    progress : called with the stage's name, the steps done and the steps in all.

    Raises
    ------
    CollageError : for a bad option, no usable photo, or a canvas that is too small.
    scoring.ModelError : if the backbone cannot be had.
    """
    options = CollageOptions.checked(
        size=size, layout=layout, carrier=carrier, gap=gap, seed=seed, cache=cache, device=device, model_dir=model_dir
    )
    sources = expand(photos)
    scored, skipped = score_all(sources, options, progress)
    losses = Losses.of([item.analysis for item in scored])
    boxes = lay_out(losses, options.size, layout=options.layout, gap=options.gap, seed=options.seed)
    image = np.full((options.size[1], options.size[0], 3), BACKGROUND, np.uint8)

    def draw(item: Scored, box: Box) -> Cell:
        x, y, width, height = box
        fitted = _fit(item, (width, height), options)
        image[y : y + height, x : x + width] = fitted.image
        return Cell(item.index, box, fitted.carrier, fitted.damage, fitted.warp, fitted.source_size)

    cells = []
    progress("Fitting", 0, len(scored))
    with ThreadPoolExecutor(THREADS) as pool:
        for cell in pool.map(draw, scored, boxes):
            cells.append(cell)
            progress("Fitting", len(cells), len(scored))
    return Collage(image, cells, skipped, sources)


def retarget(
    photo: Source,
    size: Size | str,
    carrier: str = "auto",
    *,
    cache: bool = True,
    device: Device = "auto",
    model_dir: Path | str | None = None,
) -> Retargeted:
    """Fit one photo to a new size. The parameters are those of `make`."""
    options = RetargetOptions.checked(size=size, carrier=carrier, cache=cache, device=device, model_dir=model_dir)
    [item], _ = score_all([photo], options, no_progress)
    return Retargeted(**vars(_fit(item, options.size, options)), photo=photo)


def score(
    photos: Source | Iterable[Source],
    *,
    cache: bool = True,
    device: Device = "auto",
    model_dir: Path | str | None = None,
    progress: Progress = no_progress,
) -> Scores:
    """Analyse photos without making anything of them. The parameters are those of `make`."""
    options = ScoreOptions.checked(cache=cache, device=device, model_dir=model_dir)
    return Scores(*score_all(expand(photos), options, progress, hold=0))


def _fit(item: Scored, size: Size, options: RetargetOptions) -> Fitted:
    source = item.analysis.size
    pixels = item.photo.pixels(source, max(size[0] / source[0], size[1] / source[1]))
    item.photo.release()
    guide = item.analysis.guide(device_namespace(options.device).asarray(pixels))
    return fit(guide, size, options.carrier)
