"""Carriers on one photo, side by side."""

import functools
import os
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Unpack

import numpy as np

from carriers import Damage
from carriers.backend import Device
from carriers.backend.device import device_namespace, to_host
from carriers.measure.content import Content
from carriers.methods.registry import NAMES
from carriers.render.rendering import render
from carriers.render.resample import resize
from carriers.retargeting import fit
from carriers.sizes import Size, fit_within
from carriers.warps import Warp
from collage.errors import CollageError
from collage.lab.sheet import NARROWEST_TILE, labelled_sheet
from collage.options import MachineKeywords, MachineOptions, RetargetOptions
from collage.photos.album import Given, Progress, ScoredPhoto, files_of, no_progress, score_one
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
    damage: Damage
    seconds: float
    image: np.ndarray = field(repr=False)
    warp: Warp = field(repr=False)


@dataclass(frozen=True)
class Comparison:
    """The `trials` of one photo at one `size`, and the carrier that was `predicted` to be the best of the four."""

    trials: list[Trial]
    predicted: str
    size: Size
    photo: ScoredPhoto = field(repr=False)
    device: Device = field(repr=False)

    @property
    def winner(self) -> str:
        """The carrier of the highest quality. Of those that tie, it is the first."""
        return max(self.trials, key=lambda trial: round(trial.damage.quality, 4)).carrier

    @functools.cached_property
    def image(self) -> np.ndarray:
        """A labelled sheet, RGB uint8."""
        width, height = max(NARROWEST_TILE, self.trials[0].image.shape[1]), self.trials[0].image.shape[0]
        source_size = self.photo.analysis.size
        long_side = round(max(source_size) * min(np.divide((width, height), source_size)))
        tiles = [("source", "", resize(self.photo.original.working_copy().rgb, fit_within(source_size, long_side)))]
        for trial in self.trials:
            figures = f"quality {trial.damage.quality:.2f}, {1000 * trial.seconds:.0f} ms"
            tiles.append((", ".join([trial.carrier, *self.marks(trial)]), figures, trial.image))
        return labelled_sheet(tiles)

    def marks(self, trial: Trial) -> list[str]:
        """Return "winner" and "predicted", as far as they hold for a trial."""
        return [
            mark for mark, name in (("winner", self.winner), ("predicted", self.predicted)) if name == trial.carrier
        ]

    def full_size(self, trial: Trial, size: Size | None = None) -> np.ndarray:
        """Draw a trial's result at the size that was asked for, or at another of that shape."""
        size = size or self.size
        return to_host(render(device_namespace(self.device).asarray(self.photo.pixels_for(size)), trial.warp, size))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the sheet, in the format of the path's extension. The input photo is never overwritten."""
        save_picture(path, self.encode, files_of([self.photo]))

    def encode(self, extension: str = "jpg") -> bytes:
        return encoding.encode(self.image, extension)


def compare(
    photo: Given,
    size: Size | str,
    *,
    carriers: Iterable[str] | str | None = None,
    importance: str = "fused",
    progress: Progress = no_progress,
    **machine: Unpack[MachineKeywords],
) -> Comparison:
    """Fit one photo to `size` with each of some `carriers`, by default "auto" and all the others but "select".

    `importance` is one of `IMPORTANCES`. The other parameters are as in `make`.
    """
    options, names = RetargetOptions.checked(size=size), carrier_names(carriers)
    machine_options = MachineOptions.checked(**machine)
    if importance not in IMPORTANCES:
        raise CollageError(f"Bad importance. Choose {', '.join(IMPORTANCES)}, not {importance!r}.")
    scored = score_one(photo, machine_options)
    pixels, device = scored.pixels_for(options.size), machine_options.device
    content = functools.partial(_content, scored.analysis, importance, pixels, device)
    trials: list[Trial] = []
    for name in names:
        progress("Comparing", len(trials), len(names))
        fit(content(), fit_within(options.size, 64), name)  # loads its kernels, untimed
        start = time.perf_counter()
        fitted = fit(content(), options.size, name)
        seconds = time.perf_counter() - start
        tile = resize(fitted.image, fit_within(options.size, TILE_SIDE))
        trials.append(Trial(name, fitted.damage, seconds, tile, fitted.warp))
    progress("Comparing", len(names), len(names))
    predicted = scored.analysis.best_carrier(options.size[0] / options.size[1])
    return Comparison(trials, predicted, options.size, scored, device)


def carrier_names(given: Iterable[str] | str | None) -> list[str]:
    """Check the names of some carriers. Each text may hold several, with commas or spaces between them."""
    if given is None:
        return ["auto", *NAMES]
    words = re.findall(r"[^\s,;]+", given if isinstance(given, str) else " ".join(given))
    if not words:
        raise CollageError("Name at least one carrier to compare.")
    return list(dict.fromkeys(RetargetOptions.checked(size=(1, 1), carrier=word).carrier for word in words))


def importance_map(photo: ScoredPhoto, importance: str) -> np.ndarray:
    """Return the map that the carriers are guided by, for one of `IMPORTANCES`."""
    return _content(photo.analysis, importance, photo.original.small_copy().rgb).importance.astype(np.float32)


def _content(analysis: Analysis, importance: str, pixels: np.ndarray, device: Device = "cpu") -> Content:
    if importance == "fused":
        return analysis.content(pixels, device=device)
    guide = analysis.components.get(importance)
    return Content(pixels, guide, size=analysis.size, suggest=analysis.best_carrier, device=device)
