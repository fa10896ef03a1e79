import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from carriers.measure.curve import LOG_CHANGES
from collage import CollageError
from collage.layout.annealing import ALIKE
from collage.layout.assignment import cheapest_assignment
from collage.layout.engine import lay_out
from collage.layout.problem import LayoutPhoto, LayoutProblem, pixel_boxes
from collage.layout.tiles import areas, cell_numbers, is_partition, near_misses
from collage.options import Design, templates
from collage.options.layouts import LAYOUTS
from collage.pages.margins import PageArea

TEMPLATES = {name: np.array(tiles) for name, tiles in templates.built_in().items()}


def problem_for(aspects, size=(3600, 2400), steepness=0.5, photos=None, **settings):
    slopes = np.broadcast_to(steepness, len(aspects))
    every = [
        LayoutPhoto(f"p{at}", aspect, slope * np.abs(LOG_CHANGES), 1 - slope, **(photos or {}).get(at, {}))
        for at, (aspect, slope) in enumerate(zip(aspects, slopes, strict=True))
    ]
    return LayoutProblem(every, size, **settings)


def mixed(count, seed=0):
    return np.random.default_rng(seed).choice([3 / 2, 4 / 3, 2 / 3, 3 / 4, 1, 16 / 9], count)


def changes(problem, tiles):
    return np.abs(np.log(np.divide(*pixel_boxes(tiles, problem.size, problem.gap)[:, 2:].T)) - problem.shapes)


@given(
    st.lists(st.floats(0.05, 90), min_size=1, max_size=45),
    st.tuples(st.integers(90, 900), st.integers(90, 900)),
    st.integers(0, 7),
)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_cells_tile_the_canvas_with_even_gaps(layout, aspects, size, gap):
    frame, covered = PageArea.of(Design(size=size, gap=gap)), np.zeros(size[::-1], int)
    try:
        [tiles] = lay_out(problem_for(aspects, frame.region, gap=gap), layout)
    except CollageError:
        assert layout not in ("auto", "grid") and min(size) < 3 * len(aspects) * (gap + 1)
        return
    for x, y, w, h in frame.boxes(tiles):
        assert min(w, h) >= 1 and min(x, y) >= gap and x + w <= size[0] - gap and y + h <= size[1] - gap
        covered[y : y + h + gap, x : x + w + gap] += 1
    assert len(tiles) == len(aspects) and (covered[gap:, gap:] == 1).all() and is_partition(tiles)


@given(st.integers(1, 6), st.integers(0, 999))
def test_the_assignment_equals_brute_force(count, seed):
    costs = np.random.default_rng(seed).random((count, count))
    least = min(costs[range(count), order].sum() for order in itertools.permutations(range(count)))
    assert costs[range(count), cheapest_assignment(costs)].sum() == pytest.approx(least, abs=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_a_directed_template_equals_brute_force(seed):
    rng, template = np.random.default_rng(seed), TEMPLATES["pinwheel"]
    problem = problem_for(mixed(5, seed), steepness=rng.random(5), photos={0: {"weight": 0.8}, 1: {"cell": 1}})
    allowed = [
        tiles
        for tiles in map(np.array, itertools.permutations(template))
        if cell_numbers(tiles)[1] == 1 and areas(tiles)[0] < areas(tiles).min() + 1e-9
    ]
    assert problem.cost(lay_out(problem, template)[0]) == pytest.approx(min(map(problem.cost, allowed)), abs=1e-4)


@pytest.mark.parametrize("count", [9, 14, 20, 60])
def test_a_mosaic_keeps_shapes_balances_sizes_and_lines_edges_up(count):
    [tiles] = lay_out(problem := problem_for(mixed(count, count), gap=10))
    assert changes(problem, tiles).mean() < 0.5 / count + 0.02 and areas(tiles).max() / areas(tiles).min() < 2.7
    assert len(near_misses(tiles, problem.tolerance)) <= count // 30


def test_a_perfect_fit_is_found():
    problem = problem_for([1, 2, 2, 0.5], (2500, 1000))  # a square, two strips stacked beside it, and a tall one
    assert changes(problem, lay_out(problem)[0]).max() < 0.01


@pytest.mark.parametrize("fragile", [0, 1, 2])
def test_the_fragile_or_uncut_photo_keeps_its_shape(fragile):
    steep = problem_for([1.5] * 3, steepness=np.where(np.arange(3) == fragile, 1.0, 0.05))
    for problem in steep, problem_for([1.5] * 3, photos={fragile: {"uncut": True}}):
        changed = changes(problem, lay_out(problem)[0])
        assert changed[fragile] < 0.02 < changed.max()


def test_the_seed_decides_the_arrangement():
    first, again, other = (lay_out(problem_for(mixed(10), seed=seed))[0].tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_alternatives_differ_and_the_best_is_first():
    found = lay_out(problem := problem_for(mixed(10), choices=4))
    assert len({frozenset(map(tuple, tiles.round(2))) for tiles in found}) == 4
    assert list(map(problem.cost, found)) == sorted(map(problem.cost, found))


def test_seven_photos_make_a_grid_of_four_and_three():
    for aspect in 1, 4 / 3, 3 / 2:
        boxes = pixel_boxes(lay_out(problem_for([aspect] * 7, (1200, 700)), "grid")[0], (1200, 700), 0)
        assert boxes.tolist() == [
            *[[x, 0, 300, 300] for x in (0, 300, 600, 900)],
            *[[x, 300, 400, 400] for x in (0, 400, 800)],
        ]


@given(st.integers(1, 60), st.floats(0.4, 2.5))
def test_all_cells_of_a_grid_have_one_shape(count, aspect):
    [tiles] = lay_out(problem_for([aspect] * count), "grid")
    widths, heights = (tiles[:, 2:] - tiles[:, :2]).T
    assert np.ptp(widths / heights) < 1e-9


@pytest.mark.parametrize("count", [2, 7, 23, 90])
def test_rows_columns_and_a_kept_order_read_as_given(count):
    problem, expected = problem_for(mixed(count)), list(range(1, count + 1))
    assert cell_numbers(lay_out(problem, "rows")[0]).tolist() == expected
    assert cell_numbers(lay_out(problem, "columns")[0][:, [1, 0, 3, 2]]).tolist() == expected
    for layout in "auto", "grid":
        assert cell_numbers(lay_out(replace(problem, ordered=True), layout)[0]).tolist() == expected


@pytest.mark.parametrize("count", [3, 8, 25])
def test_the_hero_is_by_far_the_largest(count):
    shares = areas(lay_out(problem_for(mixed(count), photos={2: {"weight": 2}}), "hero")[0])
    assert shares[2] > 1.4 * np.delete(shares, 2).max()


@pytest.mark.parametrize("layout", ["auto", "rows", "grid", TEMPLATES["gallery"]], ids=str)
def test_pins_hold(layout):
    count = 8 if isinstance(layout, str) else len(layout)
    [tiles] = lay_out(problem_for(mixed(count), photos={0: {"cell": count}, 3: {"cell": 1}}), layout)
    assert cell_numbers(tiles)[[0, 3]].tolist() == [count, 1]


def test_weights_scale_the_areas():
    shares = areas(lay_out(problem_for(mixed(9), photos={0: {"weight": 2}, 1: {"weight": 0.5}}))[0])
    assert shares[:2] * 9.5 == pytest.approx([2, 0.5], rel=0.2)


def test_look_alikes_are_kept_apart():
    for seed in range(4):
        [tiles] = lay_out(problem_for([1.5] * 9, alike=np.array([[0, 1], [4, 5]]), seed=seed))
        assert not share_an_edge(tiles[0], tiles[1]) and not share_an_edge(tiles[4], tiles[5])


def share_an_edge(first, second):
    across, down = np.minimum(first[2:], second[2:]) - np.maximum(first[:2], second[:2])
    return (across == 0 and down > 0) or (down == 0 and across > 0)


@pytest.mark.parametrize("name", ["quad", "pinwheel", "wall"])
def test_look_alikes_cost_where_they_share_an_edge_but_not_a_corner(name):
    tiles = TEMPLATES[name]
    plain = problem_for([1.5] * len(tiles))
    assert plain.cost(tiles) == pytest.approx(plain.costs(tiles).trace())
    for pair in itertools.combinations(range(len(tiles)), 2):
        extra = replace(plain, alike=np.array([pair])).cost(tiles) - plain.cost(tiles)
        assert extra == pytest.approx(ALIKE * share_an_edge(*tiles[list(pair)]))


def test_look_alikes_in_a_template_go_to_opposite_corners():
    [tiles] = lay_out(problem_for([1.5] * 4, alike=np.array([[0, 1]])), TEMPLATES["quad"])
    assert not share_an_edge(tiles[0], tiles[1])


@given(st.integers(2, 16), st.integers(0, 99), st.sampled_from(["auto", "rows", "columns", "hero"]), st.booleans())
def test_a_bigger_photo_is_clearly_the_biggest(count, seed, layout, ordered):
    asked = {"photos": {seed % count: {"weight": 2}}, "ordered": ordered and layout != "hero"}
    shares = areas(lay_out(problem_for(mixed(count, seed), **asked), layout)[0])
    assert shares[seed % count] >= 1.25 * np.delete(shares, seed % count).max()


def test_small_faces_get_more_room_and_a_small_photo_less():
    shares = areas(
        lay_out(problem_for([1.5] * 8, steepness=0.1, photos={0: {"least_share": 0.5}, 1: {"most_pixels": 1e5}}))[0]
    )
    assert shares[0] > 1.2 / 8 and shares[1] < 0.9 / 8


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"photos": {0: {"cell": 2}, 3: {"cell": 2}}}, "p0 is pinned to cell 2; p3 is pinned to cell 2"),
        ({"photos": {0: {"cell": 2}}, "ordered": True}, "p0 is pinned to cell 2; the order puts p0 in cell 1"),
        ({"photos": {0: {"cell": 9}}}, "the last cell is 5"),
        ({"photos": {0: {"cell": 1, "weight": 0.5}}}, "p0 is pinned to cell 1; p0 is to be smaller"),
    ],
)
def test_conflicts_are_named(settings, message):
    with pytest.raises(CollageError, match=message):
        lay_out(problem_for(mixed(5), **settings), TEMPLATES["pinwheel"])


def test_greedy_serves_the_least_retargetable_first_and_blind_the_first_given():
    problem, template = problem_for([2.0, 2.0], (300, 100), steepness=[0.1, 0.9]), np.array(templates.parse("a a b"))
    widest = {
        placement: areas(lay_out(replace(problem, placement=placement), template)[0]).argmax()
        for placement in ("optimal", "greedy", "blind")
    }
    assert widest == {"optimal": 1, "greedy": 1, "blind": 0}


@pytest.mark.parametrize("layout", ["auto", "grid"])
def test_the_smallest_canvas_works_and_a_smaller_one_is_refused(layout):
    assert (pixel_boxes(lay_out(problem_for(mixed(12), (12, 9), gap=2), layout)[0], (12, 9), 2)[:, 2:] == 1).all()
    with pytest.raises(CollageError, match="too small for 12 photos"):
        lay_out(problem_for(mixed(12), (11, 9), gap=2), layout)


def test_templates_tile_the_canvas_and_no_straight_cut_divides_the_pinwheel():
    assert all(map(is_partition, TEMPLATES.values()))
    for low, high in TEMPLATES["pinwheel"][:, ::2].T, TEMPLATES["pinwheel"][:, 1::2].T:
        assert all(((low < cut) & (cut < high)).any() for cut in low[low > 0])


@pytest.mark.parametrize("text", ["a a b\na a c", "\ufeffA;a;B\r\n\r\n;;\r\na;A;c\r\n", "# mine\n1,1,2 / 1,1,3"])
def test_a_template_reads_the_same_however_it_is_saved(text, tmp_path):
    (tmp_path / "mine.txt").write_bytes(text.encode())
    assert np.multiply(templates.parse(templates.read(tmp_path / "mine.txt")), 6).tolist() == [
        [0, 0, 4, 6],
        [4, 0, 6, 3],
        [4, 3, 6, 6],
    ]


@pytest.mark.parametrize(
    ("text", "message"), [("a b/a", "Row 2"), ("a a/a b", "'a'.*not one rectangle"), ("#", "no cells")]
)
def test_a_bad_template_says_why(text, message):
    with pytest.raises(CollageError, match=message):
        templates.parse(text)
