"""What every carrier must do."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import carriers
from tests.pictures import box_map, clouds, noise, ramp, shown_box

ALL = [*carriers.names(), "auto"]
CONTENT_AWARE = [name for name in ALL if name not in ("scale", "pad")]
sizes = st.tuples(st.integers(1, 70), st.integers(1, 70))


@pytest.mark.parametrize("carrier", ALL)
@settings(max_examples=25)
@given(sizes, sizes)
@example((1, 1), (1, 1))
@example((1, 1), (50, 3))
@example((60, 40), (1, 1))
@example((3620, 39), (30, 60))
@example((40, 30), (900, 2))
def test_any_size_to_any_size(carrier, source, size):
    fitted = carriers.retarget(noise(*source), size, carrier=carrier)
    points = fitted.source_xy()
    assert fitted.image.shape == (size[1], size[0], 3) and fitted.image.dtype == np.uint8
    assert points.shape == (size[1], size[0], 2)
    shown = points[np.isfinite(points).all(-1)]
    assert len(shown) == size[0] * size[1] or (carrier == "pad" and len(shown))
    assert (shown >= 0).all() and (shown <= np.subtract(source, 1)).all()
    assert 0 <= fitted.damage.total <= 1


@pytest.mark.parametrize("carrier", ALL)
def test_the_same_size_changes_nothing(carrier):
    image = noise(640, 120)
    fitted = carriers.retarget(image, (640, 120), carrier=carrier)
    assert np.array_equal(fitted.image, image)
    assert np.allclose(fitted.source_xy(), np.indices((120, 640))[::-1].transpose(1, 2, 0), atol=0.01)
    assert fitted.damage.total < 1e-3


@pytest.mark.parametrize("carrier", ALL)
@pytest.mark.parametrize("size", [(121, 160), (240, 91), (401, 160), (301, 421), (61, 71)])
def test_pixels_come_from_where_source_xy_says(carrier, size):
    fitted = carriers.retarget(ramp(240, 160), size, box_map((240, 160), (130, 40, 70, 60)), carrier)
    error = (fitted.image[..., :2] - fitted.source_xy()).reshape(-1, 2)
    error = error[np.isfinite(error).all(1)]
    assert np.percentile(np.abs(error), 90) < 0.8  # each rounding to 8 bits gives up to 0.5
    assert np.abs(error[(np.abs(error) < 1).all(1)].mean(0)).max() < 0.15


@pytest.mark.parametrize("carrier", CONTENT_AWARE)
@pytest.mark.parametrize("size", [(200, 240), (360, 140), (560, 240), (360, 380)])
def test_a_face_stays_whole_and_keeps_its_shape(carrier, size):
    face = (230, 60, 70, 70)
    fitted = carriers.retarget(clouds(360, 240), size, box_map((360, 240), face), carrier, faces=[face])
    points = fitted.source_xy()
    _, width, height = shown_box(points, face)
    assert width / height == pytest.approx(1, abs=0.12)
    for corner in [(230, 60), (294, 60), (230, 124), (294, 124)]:
        assert shown_box(points, (*corner, 6, 6))[0] > 0


@pytest.mark.parametrize("carrier", ALL)
def test_a_flat_photo_stays_flat(carrier):
    flat = np.full((50, 80, 3), 200, np.uint8)
    fitted = carriers.retarget(flat, (35, 60), np.zeros((5, 8)), carrier)
    assert (fitted.image[np.isfinite(fitted.source_xy()[..., 0])] == 200).all()


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"image": np.zeros((4, 4), np.uint8)}, "uint8 array"),
        ({"image": np.zeros((4, 4, 3))}, "float64"),
        ({"size": (0, 5)}, r"\(0, 5\)"),
        ({"size": (2.5, 5)}, "whole pixels"),
        ({"size": (60_000, 60_000)}, "limits"),
        ({"carrier": "magic"}, "magic"),
        ({"importance": np.full((2, 2), np.nan)}, "importance"),
        ({"importance": np.zeros(4)}, "importance"),
        ({"faces": [(1, 2, 3)]}, "faces"),
        ({"device": "tpu"}, "tpu"),
    ],
)
def test_bad_arguments_are_named(change, named):
    with pytest.raises(ValueError, match=named):
        carriers.retarget(**{"image": noise(8, 8), "size": (4, 4), **change})
