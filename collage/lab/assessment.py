"""Judge any tool's retargeted image, from its pixels alone."""

from collections.abc import Iterable, Iterator
from typing import Unpack

from carriers.backend.stopping import check_stop
from carriers.measure.damage import Damage, measure
from carriers.measure.matching import recover_warp
from collage.options import MachineKeywords, MachineOptions
from collage.photos.album import Given, score_one
from collage.photos.photo import Photo
from collage.photos.sources import Source, name_of


def assess(
    source: Source,
    retargeted: Source,
    **machine: Unpack[MachineKeywords],
) -> float:
    """Return the quality of a retargeted image, from 0 to 1. Higher is better.

    Both images may be anything that `make` takes as a photo, and the options are those of `make`.
    """
    [damage] = assess_damage(source, [retargeted], **machine)
    return damage.quality


def assess_damage(
    source: Given,
    results: Iterable[Source | Photo],
    **machine: Unpack[MachineKeywords],
) -> Iterator[Damage]:
    """Yield the damage, with its parts, of each retargeted version of one source."""
    scored = score_one(source, MachineOptions.checked(**machine))
    pixels = scored.original.working_copy().rgb
    content = scored.analysis.content(pixels)
    for index, result in enumerate(results, 1):
        check_stop()
        image = (result if isinstance(result, Photo) else Photo(result, name_of(result, index))).working_copy()
        yield measure(content, recover_warp(pixels, image.rgb), image.size)
