import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from carriers.backend.maps import bilinear, blur, resize_map
from carriers.render.rendering import render
from carriers.warps import WHOLE, AxisWarp, FieldWarp
from tests.pictures import clouds, mean_difference, noise

sides = st.integers(1, 90)


def mesh_of(warp, cells=40):
    middles = (np.arange(cells) + 0.5) / cells
    return FieldWarp(warp.sample(middles, middles))


@given(sides, sides, st.floats(0, 0.45), st.floats(0, 0.45), st.floats(0.55, 1), st.floats(0.55, 1))
def test_a_window_matches_pillows_lanczos(width, height, left, top, right, bottom):
    image = clouds(70, 50) // 2 + noise(70, 50) // 4 + 30  # clear of 0 and 255, where we clip between passes
    ours = render(image, AxisWarp.of_window((left, top, right, bottom)), (width, height))
    box = left * 70, top * 50, right * 70, bottom * 50
    planes = [Image.fromarray(plane) for plane in image.transpose(2, 0, 1).astype(np.float32)]
    unrounded = np.dstack([plane.resize((width, height), Image.Resampling.LANCZOS, box) for plane in planes])
    assert np.abs(ours - unrounded).max() < 1.3  # each of two passes rounds


@pytest.mark.parametrize("as_mesh", [False, True])
def test_a_whole_pixel_crop_copies_pixels(as_mesh):
    image, warp = noise(80, 60), AxisWarp.of_window((0.25, 0, 0.75, 1))
    assert np.array_equal(render(image, mesh_of(warp) if as_mesh else warp, (40, 60)), image[:, 20:60])


@pytest.mark.parametrize("as_mesh", [False, True])
def test_stripes_do_not_alias_where_a_warp_squeezes(as_mesh):
    stripes = np.zeros((40, 900, 3), np.uint8)
    stripes[:, ::2] = 254
    warp = AxisWarp(np.array([[0, 0.8, 1], [0, 0.55, 1]]), np.array([[0.0, 1], [0, 1]]))
    output = render(stripes, mesh_of(warp) if as_mesh else warp, (251, 40))
    assert np.abs(output[:, 3:-3].astype(int) - 127).max() <= 6


def test_a_mesh_matches_scipys_interpolation():
    image = clouds(120, 90)
    x, y = np.meshgrid(*[(np.arange(12) + 0.5) / 12] * 2)
    warp = FieldWarp(np.stack([0.1 + 0.8 * x + 0.03 * np.sin(6 * y), 0.1 + 0.8 * y**1.2], -1))
    points = warp.source_xy((120, 90), (200, 150))[..., ::-1].transpose(2, 0, 1)
    expected = np.stack([ndimage.map_coordinates(image[..., c].astype(float), points) for c in range(3)], -1)
    assert mean_difference(render(image, warp, (200, 150)), expected) < 0.4


def test_patches_copy_pixels_at_their_own_size():
    image = noise(30, 20)
    cells = np.random.default_rng(0).integers(0, (30, 20), (14, 17, 2))
    assert np.array_equal(
        render(image, FieldWarp((cells + 0.5) / (30, 20), (1 / 30, 1 / 20), cut=0.5), (17, 14)),
        image[cells[..., 1], cells[..., 0]],
    )


def test_threads_split_a_large_render_without_a_trace():
    image = clouds(1900, 1400) // 2 + 60
    expected = Image.fromarray(image).resize((1400, 1000), Image.Resampling.LANCZOS)
    assert np.abs(render(image, AxisWarp.of_window(WHOLE), (1400, 1000)).astype(int) - expected).max() <= 2


def test_map_helpers_match_numpy_and_scipy():
    rng = np.random.default_rng(0)
    values = rng.random((24, 36))
    assert np.allclose(resize_map(values, (12, 6)), values.reshape(6, 4, 12, 3).mean((1, 3)), atol=1e-6)
    assert np.allclose(
        resize_map(values, (72, 72)), ndimage.zoom(values, (3, 2), order=1, mode="nearest", grid_mode=True)
    )
    assert np.abs(blur(values, 2) - ndimage.gaussian_filter(values, 2))[6:-6, 6:-6].max() < 0.015
    x, y = rng.random((2, 50))
    expected = ndimage.map_coordinates(values, [y * 24 - 0.5, x * 36 - 0.5], order=1, mode="nearest")
    assert np.allclose(bilinear(values[..., None], x, y)[:, 0], expected)
