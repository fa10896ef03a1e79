"""Every carrier on one photo, side by side."""

import os
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import carriers
from carriers.device import Device
from carriers.fitted import fit
from carriers.resample import fit_within, resize
from carriers.warps import Size
from collage import output
from collage.album import Progress, no_progress, score_one
from collage.options import RetargetOptions
from collage.sheet import NARROWEST_TILE, labelled_sheet
from collage.sources import Source

TILE_SIDE = 640


@dataclass(frozen=True)
class Trial:
    """One carrier's result, reduced for the sheet, and the seconds that planning and rendering it took in full."""

    carrier: str
    damage: carriers.Damage
    seconds: float
    image: np.ndarray = field(repr=False)


@dataclass(frozen=True)
class Comparison:
    """The `trials`, and a labelled sheet of them as an RGB uint8 `image`."""

    trials: list[Trial]
    image: np.ndarray = field(repr=False)
    photo: Source = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        output.save(self.image, path, [self.photo])


def compare(
    photo: Source,
    size: Size | str,
    *,
    cache: bool = True,
    device: Device = "auto",
    model_dir: Path | str | None = None,
    progress: Progress = no_progress,
) -> Comparison:
    """Fit one photo to `size` with every carrier. The parameters are those of `make`."""
    options = RetargetOptions.checked(size=size, cache=cache, device=device, model_dir=model_dir)
    scored, names = score_one(photo, options), ["auto", *carriers.names()]
    trials: list[Trial] = []
    pixels = scored.pixels_for(options.size, options.device)
    for name in names:
        progress("Comparing", len(trials), len(names))
        fit(scored.analysis.guide(pixels), fit_within(options.size, 64), name)  # loads its kernels, untimed
        start = time.perf_counter()
        fitted = fit(scored.analysis.guide(pixels), options.size, name)
        seconds = time.perf_counter() - start
        trials.append(Trial(name, fitted.damage, seconds, resize(fitted.image, fit_within(options.size, TILE_SIDE))))
    progress("Comparing", len(names), len(names))
    return Comparison(trials, _sheet(scored.photo.working_copy()[0], trials), photo)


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
