"""Load the model and the compiled kernels before the first visitor needs them."""

import logging

import collage
from collage.options import ScoreOptions
from collage.samples import sample_photos
from scoring import ModelError


def warm_up(machine: ScoreOptions) -> None:
    try:
        collage.make(sample_photos()[:3], (900, 300), **dict(machine.changed(cache=False)))
    except ModelError as error:
        logging.getLogger(__name__).warning("%s", error)
