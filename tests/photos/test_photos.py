"""Finding photos, decoding no more of them than is needed, and the hard ones."""

import io
import subprocess
import sys
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import carriers
import collage
from collage.photos.decode import Pixels
from collage.photos.photo import Photo
from collage.photos.pixel_cache import PixelCache
from collage.photos.sources import MOST_PHOTOS, expand
from tests.pictures import clouds, encoded, mean_difference


@pytest.mark.parametrize(("kind", "widths"), [("JPEG", [3600, 7200, 7200, 7200]), ("BMP", [3600, 3600, 7200, 7200])])
def test_a_large_photo_is_decoded_only_as_finely_as_needed(kind, widths):
    large = clouds(7200, 640)
    photo = Photo(encoded(large, kind), "test")
    working = photo.working_copy()
    assert working.size == (7200, 640) and working.rgb.shape == (160, 1800, 3)
    assert mean_difference(working.rgb, Image.fromarray(large).resize((1800, 160), Image.Resampling.LANCZOS)) < 4
    assert photo.pixels(0.24).rgb is working.rgb
    assert [photo.pixels(scale).rgb.shape[1] for scale in (0.3, 0.5, 0.6, 3)] == widths


@pytest.mark.parametrize(("kind", "periods"), [("JPEG", (3.5, 4.4, 5, 7, 9, 13)), ("PNG", (2.3, 3, 5, 9))])
def test_stripes_too_fine_for_the_output_blend_to_grey(kind, periods):
    """Each band of the photo has one period. Pillow's Lanczos filter, at full size, is the reference."""
    rows = np.repeat([127.5 + 100 * np.cos(np.arange(4000) * 2 * np.pi / period) for period in periods], 200, axis=0)
    stripes = Image.fromarray(rows.astype(np.uint8)).convert("RGB")
    [photo] = collage.score([encoded(stripes, kind, quality=95)]).photos
    for width in 200, 400, 800, 1200, 1800:
        size = width, len(rows) * width // 4000
        reference = np.asarray(stripes.resize(size, Image.Resampling.LANCZOS))
        for image in collage.make(photo, size).image, collage.retarget(photo, size).image:
            middles = slice(size[1] // len(periods) // 2, None, size[1] // len(periods)), slice(20, -20), 1
            assert (image[middles].std(1) < reference[middles].std(1) + 4).all()


def test_threads_that_want_one_photo_decode_it_once():
    shelf, owner, made = PixelCache(2400), Photo(b"", ""), []

    def make():
        time.sleep(0.05)
        made.append(Pixels(np.zeros((10, 10, 3), np.uint8), None, (10, 10)))
        return made[-1]

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: shelf.get(owner, 1, make), range(4)))
    assert len(made) == 1 and all(pixels is made[0] for pixels in found)


def test_the_shelf_is_bounded_and_lets_go_with_the_owner():
    shelf, owners, made = PixelCache(2400), [Photo(b"", "") for _ in range(9)], []

    def make():
        made.append(weakref.ref(pixels := Pixels(np.zeros((10, 10, 3), np.uint8), None, (10, 10))))
        return pixels

    for at in *range(8), 0, 8:
        shelf.get(owners[at], 1, make)
    del owners[4]
    assert [at for at, held in enumerate(made) if held()] == [0, 2, 3, 5, 6, 7, 8]


def test_the_callers_pil_image_is_left_as_it_was():
    image = Image.open(io.BytesIO(encoded(clouds(3600, 200), "JPEG")))
    assert Photo(image, "test").working_copy().rgb.shape == (100, 1800, 3) and image.size == (3600, 200)


def test_folders_and_patterns_expand_in_natural_order_without_clutter(tmp_path):
    names = ["a2.JPG", "A10.jpg", "sub [1]/a2.JPG", "sub [1]/é 写真.png"]
    for name in [*names, ".DS_Store", "._a2.JPG", "Thumbs.db", ".git/x.jpg"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    paths = [tmp_path / name for name in names]
    assert expand([b"first", str(tmp_path)]) == [b"first", *paths] and expand(tmp_path / "*") == paths
    assert expand(tmp_path / "sub [1]") == paths[2:] and expand(f"{tmp_path}/**/a2.*") == paths[::2]
    with pytest.raises(collage.CollageError, match=str(MOST_PHOTOS)):
        expand([b""] * (MOST_PHOTOS + 1))


def test_a_dot_a_strip_and_a_plain_colour_work_with_every_carrier():
    plain = [np.full((height, width, 3), 90, np.uint8) for width, height in ((1, 1), (3620, 39), (300, 200))]
    scored = collage.score(plain).photos
    for carrier in "auto", *carriers.names():
        image = collage.make(scored, (300, 200), carrier=carrier).image
        assert image.max() <= 91 and image.min() >= (75 if carrier == "pad" else 89)


def test_a_banner_of_a_standing_person_shows_the_head(photos):
    portrait = np.ascontiguousarray(photos[0][:, 40:400])
    rows = collage.retarget(portrait, (360, 120), "crop").source_xy()[:, 180, 1]
    assert rows[0] < 80 and 165 < rows[-1] < 250


def test_a_white_cat_on_a_pale_ground_is_kept(photos):
    photo = Image.new("L", (1100, 300), 235)
    photo.paste(Image.fromarray(photos[1][:, 80:380]).convert("L").point(lambda value: 205 + value // 4), (780, 0))
    assert collage.retarget(photo, (330, 300)).source_xy()[..., 0].min() > 700


def test_doubling_keeps_the_whole_photo(photos):
    small = Image.fromarray(photos[0][:383, 120:324])
    fitted = collage.retarget(small, (408, 766))
    assert mean_difference(fitted.image, small.resize((408, 766), Image.Resampling.LANCZOS)) < 1


def test_what_is_transparent_does_not_matter(photos):
    alpha = np.zeros((512, 512), np.uint8)
    alpha[330:, 260:] = 255
    [scored] = collage.score(Image.fromarray(np.dstack([photos[0], alpha]))).photos
    assert scored.analysis.importance[:24].max() == 0 and not len(scored.analysis.faces)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_the_largest_real_photos_and_canvas_stay_under_3_gb(tmp_path):
    for name, size in ("phone.jpg", (16320, 12240)), ("panorama.jpg", (25000, 4000)):
        Image.fromarray(clouds(200, 150)).resize(size, Image.Resampling.NEAREST).save(tmp_path / name)
    script = """if True:
        import collage
        result = collage.make(".", (12500, 8000))
        result.save("out.jpg")
        print(len(result.cells), open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
    """
    count, kilobytes = map(int, subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split())
    assert count == 2 and kilobytes < 2_900_000
