"""Every carrier on one photo, side by side."""

import functools
import os
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

import numpy as np

import carriers
from carriers.backend.device import Array
from carriers.measure.content import Content
from carriers.render.resample import resize
from carriers.retargeting import fit
from carriers.sizes import Size, fit_within
from collage.errors import CollageError
from collage.lab.sheet import NARROWEST_TILE, labelled_sheet
from collage.options import MachineKeywords, MachineOptions, RetargetOptions
from collage.photos.album import Given, Progress, files_of, no_progress, score_one
from collage.project.results import save_picture
from collage.render import encoding
from scoring import Analysis
from scoring.vocabulary import SINGLE_MAPS

TILE_SIDE = 640
IMPORTANCES = ("fused", "contrast", *SINGLE_MAPS, "things", "stuff")  # all but the first go without faces and bodies


@dataclass(frozen=True)
class Trial:
    """One carrier's result, reduced for the sheet, and the seconds that planning and rendering it took in full."""

    carrier: str
    damage: carriers.Damage
    seconds: float
    image: np.ndarray = field(repr=False)


@dataclass(frozen=True)
class Comparison:
    """The `trials`, the carrier `predicted` to be best, and a labelled sheet as an RGB uint8 `image`."""

    trials: list[Trial]
    predicted: str
    image: np.ndarray = field(repr=False)
    photo: Given = field(repr=False)
    inputs: list[Path] = field(repr=False)  # the photo's file

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the sheet, in the format of the path's extension. The input photo is never overwritten."""
        save_picture(path, self.encode, self.inputs)

    def encode(self, extension: str = "jpg") -> bytes:
        return encoding.encode(self.image, extension)


def compare(
    photo: Given,
    size: Size | str,
    *,
    importance: str = "fused",
    progress: Progress = no_progress,
    **machine: Unpack[MachineKeywords],
) -> Comparison:
    """Fit one photo to `size` with every carrier. `importance` is one of `IMPORTANCES`; the rest are as in `make`."""
    options = RetargetOptions.checked(size=size)
    machine_options = MachineOptions.checked(**machine)
    if importance not in IMPORTANCES:
        raise CollageError(f"Bad importance. Choose {', '.join(IMPORTANCES)}, not {importance!r}.")
    scored, names = score_one(photo, machine_options), ["auto", *carriers.names()]
    content = functools.partial(_content, scored.analysis, importance)
    trials: list[Trial] = []
    pixels = scored.pixels_for(options.size, machine_options.device)
    for name in names:
        progress("Comparing", len(trials), len(names))
        fit(content(pixels), fit_within(options.size, 64), name)  # loads its kernels, untimed
        start = time.perf_counter()
        fitted = fit(content(pixels), options.size, name)
        seconds = time.perf_counter() - start
        trials.append(Trial(name, fitted.damage, seconds, resize(fitted.image, fit_within(options.size, TILE_SIDE))))
    progress("Comparing", len(names), len(names))
    predicted = scored.analysis.best_carrier(options.size[0] / options.size[1])
    return Comparison(trials, predicted, _sheet(scored.original.working_copy().rgb, trials), photo, files_of([scored]))


def _content(analysis: Analysis, importance: str, pixels: Array) -> Content:
    if importance == "fused":
        return analysis.content(pixels)
    return Content(pixels, analysis.components.get(importance), size=analysis.size)


def _sheet(source: np.ndarray, trials: list[Trial]) -> np.ndarray:
    width, height = max(NARROWEST_TILE, trials[0].image.shape[1]), trials[0].image.shape[0]
    source_size = source.shape[1], source.shape[0]
    original = resize(
        source, fit_within(source_size, round(max(source_size) * min(np.divide((width, height), source_size))))
    )
    tiles = [("source", "", original)]
    for trial in trials:
        figures = f"quality {trial.damage.quality:.2f}, damage {trial.damage.total:.2f}"
        tiles.append((f"{trial.carrier}, {1000 * trial.seconds:.0f} ms", figures, trial.image))
    return labelled_sheet(tiles)
