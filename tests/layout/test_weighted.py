"""Weights in a template: no photo gets a smaller cell than one of less weight."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from collage import CollageError
from collage.layout.tiles import areas
from collage.layout.weighted import assign_by_weight
from collage.options import templates
from tests.layout.test_layout import mixed, problem_for


def sixty_cells():
    rows = [row for row, height in enumerate([1, 2, 3, 5, 7, 4]) for _ in range(height)]
    columns = [column for column, width in enumerate([3, 1, 4, 2, 5, 9, 2, 6, 8, 7]) for _ in range(width)]
    return np.array(templates.parse("/".join(" ".join(f"{row}{column}" for column in columns) for row in rows)))


def in_order(weights, sizes):
    return not ((weights[:, None] > weights) & (sizes[:, None] < sizes - 1e-9)).any()


@pytest.mark.parametrize("seed", range(60))
def test_it_is_the_best_of_all_placements_or_there_is_none(seed):
    rng = np.random.default_rng(seed)
    tiles = np.array(templates.built_in()[rng.choice(["stagger", "magazine", "pinwheel", "corner"])])
    count = len(tiles)
    photos = {photo: {"weight": rng.choice([0.5, 1, 1, 2, 3])} for photo in range(count)}
    pins = dict(enumerate(rng.permutation(count)[: seed % 3].tolist()))
    for photo, tile in pins.items():
        photos[photo]["cell"] = tile + 1
    problem = problem_for(mixed(count, seed), steepness=rng.random(count), photos=photos)
    costs, sizes = problem.costs(tiles), areas(tiles)
    possible = {
        order: costs[range(count), order].sum()
        for order in itertools.permutations(range(count))
        if in_order(problem.weights, sizes[list(order)]) and all(order[photo] == tile for photo, tile in pins.items())
    }
    if possible:
        assert possible[tuple(assign_by_weight(problem, tiles))] == pytest.approx(min(possible.values()), abs=1e-4)
    else:
        with pytest.raises(CollageError, match=r"conflict: .*is pinned to cell.* is to be (bigger|smaller)"):
            assign_by_weight(problem, tiles)


@pytest.mark.parametrize("distinct", [60, 7])
def test_sixty_cells_take_sixty_weights(distinct):
    tiles, weights = sixty_cells(), np.random.default_rng(0).permutation(np.resize(np.geomspace(0.3, 3, distinct), 60))
    order = assign_by_weight(problem_for(mixed(60), photos={at: {"weight": w} for at, w in enumerate(weights)}), tiles)
    assert sorted(order) == list(range(60)) and in_order(weights, areas(tiles)[order])


def test_a_conflict_among_sixty_names_the_pin():
    photos = {at: {"weight": weight} for at, weight in enumerate(np.geomspace(0.3, 3, 60))}
    photos[59]["cell"] = 2  # the heaviest, in the smallest
    with pytest.raises(CollageError, match="p59 is pinned to cell 2"):
        assign_by_weight(problem_for(mixed(60), photos=photos), sixty_cells())


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_the_solver_leaves_ctrl_c_to_python():
    script = """if True:
        import signal, pytest
        from tests.layout.test_weighted import *
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with pytest.raises(CollageError):
            problem = problem_for(mixed(5), photos={0: {"cell": 1, "weight": 0.5}})
            assign_by_weight(problem, np.array(templates.built_in()["magazine"]))
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
    """
    assert subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2]).returncode == 0
