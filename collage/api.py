"""The Python API."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from carriers.batch import each
from carriers.device import Device, device_namespace, to_host
from carriers.fitted import fit, plan
from carriers.render import render
from carriers.warps import Size
from collage.album import Progress, Scored, no_progress, score_all, score_one
from collage.errors import CollageError
from collage.layout import Box, lay_out
from collage.layout.losses import Losses
from collage.masks import read_mask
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
    xp = device_namespace(options.device)
    canvas = xp.full((options.size[1], options.size[0], 3), BACKGROUND, xp.uint8)

    def draw(item: Scored, box: Box) -> Cell:
        x, y, width, height = box
        guide = item.analysis.guide(item.pixels_for((width, height), options.device))
        item.photo.release()
        used, warp, damage = plan(guide, (width, height), options.carrier)
        canvas[y : y + height, x : x + width] = render(guide.image, warp, (width, height))
        return Cell(item.index, box, used, damage, warp, guide.size)

    cells = []
    progress("Fitting", 0, len(scored))
    for cell in each(xp, draw, scored, boxes):
        cells.append(cell)
        progress("Fitting", len(cells), len(scored))
    return Collage(to_host(canvas), cells, skipped, sources)  # the one download of pixels from the device


def retarget(
    photo: Source,
    size: Size | str,
    carrier: str = "auto",
    *,
    protect: Source | None = None,
    remove: Source | None = None,
    cache: bool = True,
    device: Device = "auto",
    model_dir: Path | str | None = None,
    **settings: Any,
) -> Retargeted:
    """Fit one photo to a new size.

    Parameters
    ----------
    protect, remove : masks of what must stay and what must go, with the photo's shape at any resolution.
        Each is a 2-D array, or a picture that is painted white on black or on transparency.
    settings : the carrier's own, such as ``exact=True`` for "seam".

    The others are those of `make`.
    """
    options = RetargetOptions.checked(size=size, carrier=carrier, cache=cache, device=device, model_dir=model_dir)
    item = score_one(photo, options)
    guide = item.analysis.guide(
        item.pixels_for(options.size if remove is None else item.analysis.size, options.device),  # a crop may close in
        protect=read_mask(protect, "protect", item.analysis.size),
        remove=read_mask(remove, "remove", item.analysis.size),
    )
    try:
        return Retargeted(**vars(fit(guide, options.size, options.carrier, **settings)), photo=photo)
    except ValueError as error:  # a carrier refuses a setting
        raise CollageError(str(error)) from error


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
