"""Justified columns, in the order given."""

from collections.abc import Iterator

import numpy as np

from collage.layout import rows
from collage.layout.problem import LayoutProblem


def layouts(problem: LayoutProblem) -> Iterator[np.ndarray]:
    return rows.layouts(problem, columns=True)
