"""Method selection, and placement by retargetability."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

import carriers
import collage
from scoring.vocabulary import RANKED_CARRIERS


@pytest.fixture(scope="module")
def scored(photos):
    return collage.score([*photos, photos[1][:, 100:350]]).photos


def test_select_runs_and_names_the_carrier_that_the_svms_rank_first(scored):
    photo = scored[2]
    for at, name in enumerate(RANKED_CARRIERS):
        selection = np.full((2, 3, 4), -1.0)
        selection[0, :, at] = selection[1, :, 0] = 1
        told = replace(photo, analysis=replace(photo.analysis, selection=selection), warps={})
        fitted = collage.retarget(told, (300, 400), "select")
        assert fitted.carrier == name == told.analysis.suggested_carriers[0]
        assert np.array_equal(fitted.image, collage.retarget(photo, (300, 400), name).image)
        assert [cell.carrier for cell in collage.make([told], (300, 400), carrier="Select").cells] == [name]
        assert {collage.retarget(told, size, "select").carrier for size in ((600, 200), (590, 400))} == {"crop"}


def test_the_svms_give_up_a_crop_only_where_it_would_lose_much(photos):
    astronaut = photos[0][:300]
    wall = np.full((300, 400, 3), 200, np.uint8)
    apart = np.hstack([astronaut[:, 140:310], wall, astronaut[:, 140:310][:, ::-1]])
    fitted, cropped = (collage.retarget(apart, (370, 300), carrier) for carrier in ("select", "crop"))
    assert fitted.carrier != "crop" and fitted.damage.total < cropped.damage.total - 0.1
    assert collage.retarget(photos[0], (384, 512), "select").carrier == "crop"


def test_select_without_scoring_says_what_it_needs(photos):
    with pytest.raises(ValueError, match="needs a scored photo"):
        carriers.retarget(photos[0], (100, 200), carrier="select")


@pytest.mark.parametrize(("layout", "size"), [("pinwheel", (900, 600)), ("magazine", (500, 800))])
def test_few_fixed_cells_get_the_least_damage_of_all_assignments(scored, layout, size):
    five = scored[:5]
    project = collage.arrange(five, size=size, layout=layout, gap=6)
    cells = [item.placement.size for item in project.pages[0].photo_items]
    damage = [[collage.make([photo], cell).cells[0].damage.total for cell in cells] for photo in five]
    least = min(np.mean(np.array(damage)[range(5), order]) for order in itertools.permutations(range(5)))
    assert project.mean_damage() == pytest.approx(least, abs=1e-3)
    assert project.placed("optimal").mean_damage() <= project.placed("average").mean_damage() + 1e-4


def test_the_average_placement_cannot_tell_a_fragile_photo_from_a_sturdy_one(scored):
    photo, steep = scored[2], np.minimum(5 * scored[2].analysis.loss_curve, 1)
    fragile = replace(photo, analysis=replace(photo.analysis, loss_curve=steep))
    for album in [photo, fragile], [fragile, photo]:
        cells = collage.make(album, (900, 400), template="a a b", placement="average").cells
        assert [cell.box[2] for cell in sorted(cells, key=lambda cell: cell.photo)] == [600, 300]
