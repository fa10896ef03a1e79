"""Choose among the layouts of a book's page, and put its photos in one."""

from collections.abc import Iterator, Sequence

import numpy as np

from collage.layout import flow
from collage.layout.flow import Flow, Runs, Wishes
from collage.layout.problem import LayoutProblem
from collage.layout.tiles import likeness
from collage.options import Design
from collage.pages.page import Page

MOST_TRIED = 30
SAME = 0.75  # the likeness from which two pages look like one layout


def flows(problem: LayoutProblem, wishes: Wishes, run: Runs, costs: np.ndarray) -> Iterator[tuple[float, Flow]]:
    """Yield the cheapest layouts of one run that look unlike each other, with their costs."""
    found: list[Flow] = []
    for number in np.argsort(costs, kind="stable")[:MOST_TRIED].tolist():
        if np.isfinite(costs[number]):
            layout = flow.flow(problem, wishes, run, number)
            if not repeats(layout, found).any():
                found.append(layout)
                yield float(costs[number]), layout


def repeats(layout: Flow, others: Sequence[Flow | None]) -> np.ndarray:
    """Tell which of the others look like a layout."""

    def is_alike(other: Flow | None) -> bool:
        if other is None or len(other.tiles) != len(layout.tiles):
            return False
        return likeness(layout.on_page, other.on_page) > SAME

    return np.array(list(map(is_alike, others)), bool)


def with_flow(page: Page, layout: Flow, design: Design) -> Page:
    """The photos lie in the middle of the room within the margins."""
    assert page.leaf
    width, height = layout.block
    window = (1 - width) / 2, (1 - height) / 2, (1 + width) / 2, (1 + height) / 2
    return page.with_leaf(extent="margins", window=window).on_tiles(layout.tiles, design)
