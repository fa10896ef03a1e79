"""The things in a photo that a crop should show whole or not at all."""

from dataclasses import dataclass, field

import numpy as np


def _no_boxes() -> np.ndarray:
    return np.zeros((0, 4))


@dataclass(frozen=True)
class Subjects:
    """Boxes are (n, 4): left, top, right and bottom, in fractions of the photo. All arrays are on the host."""

    heads: np.ndarray = field(default_factory=_no_boxes)  # one for each face, then those that show none or an animal's
    bodies: np.ndarray = field(default_factory=lambda: np.zeros((0, 1, 1)))  # a coarse mask of each person and animal
    bodies_heads: np.ndarray = field(default_factory=_no_boxes)  # each one's head or, if none is seen, all of it
    lettering: np.ndarray = field(default_factory=_no_boxes)
    main: np.ndarray = field(default_factory=_no_boxes)  # the main subject, if there is one
    room: np.ndarray = field(default_factory=_no_boxes)  # around it and around heads, with more on the side they face
    animal_heads: int = 0  # how many of the last heads are animals'

    def transposed(self) -> "Subjects":
        swapped = [1, 0, 3, 2]
        return Subjects(
            self.heads[:, swapped],
            self.bodies.swapaxes(1, 2),
            self.bodies_heads[:, swapped],
            self.lettering[:, swapped],
            self.main[:, swapped],
            self.room[:, swapped],
            self.animal_heads,
        )
