"""Find a layout by its name in `collage.options.layouts`."""

import importlib
from collections.abc import Iterator

import numpy as np

from collage.layout.problem import LayoutProblem


def layouts_by(name: str, problem: LayoutProblem) -> Iterator[np.ndarray]:
    """Run the function `layouts` of the file of this name. Each result has a tile for each photo."""
    return importlib.import_module(f"collage.layout.{name}").layouts(problem)
