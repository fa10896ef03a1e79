"""Load the model and the compiled kernels before the first visitor needs them."""

import logging

import collage
from collage.options import MachineOptions
from collage.photos.samples import sample_photos
from scoring import ModelError
from scoring.vocabulary import RANKED_CARRIERS


def warm_up(machine: MachineOptions) -> None:
    try:
        photos = collage.score(sample_photos()[:3], **dict(machine.changed(cache=False))).photos
        collage.make(photos, (900, 300), **dict(machine))
        for carrier in RANKED_CARRIERS:
            collage.retarget(photos[0], (40, 60), carrier, **dict(machine))
    except ModelError as error:
        logging.getLogger(__name__).warning("%s", error)
