"""Break a sequence of photos into a book's pages at the least cost, by dynamic programming."""

from typing import NamedTuple

import numpy as np

FACING_ALIKE, FOLLOWING_ALIKE = 0.22, 0.08  # cost of as many photos as on the page opposite, or overleaf; by eye
ODD_COUNT = 0.6  # cost of a last page whose back is blank


class Run(NamedTuple):
    """The photos of a page or, for a lone one that `spreads`, of two."""

    start: int
    length: int
    spreads: bool = False


def cheapest_breaks(costs: np.ndarray, spreads: np.ndarray, pages: int | None) -> list[Run] | None:
    """Return the runs of pages 1, 2 and so on, or None if there is no way to make that many.

    `costs[start, count - 1]` is the cost of a page, and `spreads[start]` that of a spread. One starts on an even page.
    """
    photos, most = costs.shape
    # A state is the photos used, the last page's count (0 for a spread), and the pages used, or their parity.
    states = pages + 1 if pages else 2
    is_left_next = np.arange(states) % 2 == 1
    alike = np.where(is_left_next, FOLLOWING_ALIKE, FACING_ALIKE).astype(np.float32)
    least = np.full((photos + 1, most + 1, states), np.inf, np.float32)
    least[0, 0, 0] = 0

    def later(values: np.ndarray, by: int) -> np.ndarray:
        moved = np.roll(values, by, -1)
        if pages:
            moved[..., :by] = np.inf
        return moved

    for start in range(photos):
        counts = np.arange(1, min(most, photos - start) + 1)
        arriving = least[start]
        best, second = np.partition(arriving, 1, 0)[:2]
        before = np.where(arriving[counts] == best, np.minimum(second, best + alike), best)
        least[start + counts, counts] = later(before + costs[start, counts - 1, None], 1)
        least[start + 1, 0] = later(np.where(is_left_next, best + spreads[start], np.inf), 2)

    ends = least[photos].min(0)
    used = pages or int(ends[1] + ODD_COUNT < ends[0])
    if not np.isfinite(ends[used]):
        return None
    runs, end, count = [], photos, int(least[photos, :, used].argmin())
    while end:
        runs.append(Run(end - max(count, 1), max(count, 1), count == 0))
        end, used = runs[-1].start, (used - (1 if count else 2)) % states
        arriving = least[end, :, used].copy()
        arriving[count] += alike[used] * bool(count)
        count = int(arriving.argmin())
    return runs[::-1]
