import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageOps

import carriers
import collage
from carriers.measure.matching import recover_warp
from tests.pictures import box_map, noise


@pytest.mark.parametrize(
    ("carrier", "size"),
    [("crop", (300, 400)), ("scale", (600, 220)), ("seam", (420, 400)), ("sns", (180, 200)), ("aad", (800, 400))],
)
def test_a_known_geometry_is_recovered(photos, carrier, size):
    fitted = carriers.retarget(photos[2], size, box_map((60, 40), (17, 2, 24, 28)), carrier)
    found = recover_warp(photos[2], fitted.image).source_xy((600, 400), size)
    assert (np.linalg.norm(found - fitted.source_xy(), axis=-1) < 3).mean() > 0.85


def test_the_parts_name_what_was_done(photos):
    source = photos[0]
    versions = {
        "same": source,
        "smaller": Image.fromarray(source).resize((300, 300)),
        "half a face": source[:, 225:],
        "squeezed": Image.fromarray(source).resize((256, 512)),
        "letterboxed": np.pad(source, ((0, 0), (256, 256), (0, 0))),
    }
    damage = dict(zip(versions, collage.assess_damage(source, versions.values()), strict=True))
    assert damage["same"].quality > 0.99 and damage["smaller"].quality > 0.97
    assert damage["half a face"].faces > 0.8 and damage["half a face"].squeezed < 0.02
    assert damage["squeezed"].crushed == pytest.approx(0.2, abs=0.02) and damage["squeezed"].lost < 0.02
    assert damage["letterboxed"].blank == pytest.approx(0.5, abs=0.1) and damage["letterboxed"].lost < 0.05


def test_an_unrelated_picture_scores_near_zero(photos):
    for other in photos[2], noise(200, 300), np.zeros((1, 1, 3), np.uint8):
        assert 0 <= collage.assess(photos[0], other) < 0.15


@pytest.mark.parametrize(
    "edit",
    [
        lambda image: ImageEnhance.Brightness(image).enhance(1.25),
        lambda image: ImageEnhance.Contrast(image).enhance(0.6),
        lambda image: ImageOps.colorize(image.convert("L"), "#201000", "#fff0d0"),
    ],
    ids=["brighter", "flatter", "sepia"],
)
def test_colour_is_not_judged(photos, edit):
    for result in Image.fromarray(photos[2][:, 150:450]), Image.fromarray(photos[2]).resize((400, 400)):
        plain, edited = collage.assess_damage(photos[2], [result, edit(result)])
        assert edited.quality == pytest.approx(plain.quality, abs=0.02)


def test_a_shear_through_the_subject_is_found_and_costs_much(photos):
    source = photos[0]
    crop, sheared = source[:, 60:400], np.vstack([source[:300, 60:400], source[300:, 85:425]])
    clean, torn = collage.assess_damage(source, [crop, sheared])
    assert clean.torn == 0 and torn.torn > 1 and torn.quality < clean.quality - 0.2
    assert max(torn.deductions, key=torn.deductions.get) == "torn"
