"""Smart crops: many photos, several sizes, and rectangles in place of pixels."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from typer.testing import CliRunner

import collage
from collage.apps.cli import app
from collage.photos import photo as photo_module
from tests.pictures import clouds, decoded, encoded, inside, mean_difference


def run(*words):
    return CliRunner().invoke(app, ["retarget", *map(str, words)])


@pytest.mark.parametrize(
    ("asked", "size"),
    [
        ("4:5", (320, 400)),
        (" 16 : 9", (600, 338)),
        ("1.91:1", (600, 314)),
        ("300x", (300, 200)),
        ("300px x", (300, 200)),
        ("X100", (150, 100)),
        ("1inx", (300, 200)),
        ("100x70px", (100, 70)),
        ((20, 30), (20, 30)),
    ],
)
def test_the_kinds_of_size(album, asked, size):
    assert collage.retarget(album[2], asked).image.shape[1::-1] == size  # of a photo of 600x400


@pytest.mark.parametrize("asked", ["4:0", "0x", "x", "400", "4:5:6", "99999x", "x60000"])
def test_a_bad_size_is_named(album, asked):
    with pytest.raises(collage.CollageError, match="Bad size"):
        collage.retarget(album[2], asked)


@given(st.integers(1, 30), st.integers(1, 30), st.none() | st.tuples(st.floats(0, 1), st.floats(0, 1)))
def test_the_box_of_a_ratio_is_the_picture(album, photos, across, down, focus):
    fitted = collage.retarget(album[2], f"{across}:{down}", "crop", focus=focus)
    assert np.array_equal(inside(photos[2], fitted.box), fitted.image)
    x, y, width, height = fitted.box
    assert width == 600 or height == 400
    if focus:
        assert x == pytest.approx(np.clip(600 * focus[0] - width / 2, 0, 600 - width), abs=1)
        assert y == pytest.approx(np.clip(400 * focus[1] - height / 2, 0, 400 - height), abs=1)


def test_a_folder_goes_to_each_size_under_names_that_never_clash(folder, photos):
    (folder / "sub").mkdir()
    for name in "sub/a.png", "sub/b.jpg", "sub/b.heic":
        Image.fromarray(photos[1]).save(folder / name)
    (folder / "0.mov").write_bytes(b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom" + bytes(400))
    for _ in range(2):  # the second run meets the first one's results among the photos
        done = run(folder, "-o", folder / "out", "--size", "4:5", "--size", "100x")
        assert done.exit_code == 0 and done.stdout.count("Wrote") == 14 and "0.mov: a video" in done.stderr
    written = {path.relative_to(folder / "out").as_posix() for path in (folder / "out").rglob("*.*")}
    assert len(written) == 14
    assert written >= {"0-4-5.jpg", "3-100x.jpg", "sub/a-100x.png", "sub/b.jpg-4-5.jpg", "sub/b.heic-4-5.jpg"}
    assert (folder / "out/2-4-5.jpg").read_bytes() == collage.retarget(folder / "2.jpg", "4:5").encode()


def test_rectangles_alone_are_those_of_the_pictures(folder, tmp_path):
    sizes = ["--size", "1:2", "--size", "300x100", "--json"]
    alone = json.loads(run(folder, *sizes).stdout)
    assert sorted(tmp_path.iterdir()) == [folder] and {crop["carrier"] for crop in alone} == {"crop"}
    drawn = json.loads(run(folder, *sizes, "-o", tmp_path / "out", "--format", "png").stdout)
    for crop, written in zip(alone, drawn, strict=True):
        x, y, width, height = crop["box"]
        expected = Image.open(crop["photo"]).resize(
            crop["size"], Image.Resampling.LANCZOS, (x, y, x + width, y + height)
        )
        assert written.items() >= crop.items() and mean_difference(Image.open(written["file"]), expected) < 2


def test_each_photo_is_scored_and_decoded_once_for_all_sizes(tmp_path, analysed, monkeypatch):
    (tmp_path / "a.jpg").write_bytes(encoded(clouds(3000, 2000), "JPEG"))
    decodes, real = [], photo_module.decode_file
    monkeypatch.setattr(photo_module, "decode_file", lambda *arguments: decodes.append(1) or real(*arguments))
    crops = list(collage.retarget_many(tmp_path, ["400x", "300x300", "900x300"], tmp_path / "out"))
    assert (len(crops), len(analysed), len(decodes)) == (3, 1, 1)


def test_a_named_photo_that_fails_fails_the_command_but_not_the_others(folder, tmp_path):
    done = run(folder / "0.jpg", folder / "gone.jpg", "-o", tmp_path / "out", "--size", "1:1")
    assert done.exit_code == 1 and "gone.jpg" in done.stderr and (tmp_path / "out/0-1-1.jpg").exists()


def test_nothing_is_written_if_a_result_would_replace_a_users_file(folder, tmp_path):
    (tmp_path / "out").mkdir()
    shutil.copy(folder / "0.jpg", tmp_path / "out/3-1-1.jpg")
    done = run(folder, "-o", tmp_path / "out", "--size", "1:1")
    assert "--overwrite" in done.stderr and len(list((tmp_path / "out").iterdir())) == 1
    assert "Give a folder" in run(folder, "-o", tmp_path / "a.jpg", "--size", "1:1").stderr


@pytest.mark.parametrize("kind", ["jpg", "webp", "avif"])
def test_quality_trades_bytes_for_likeness(folder, tmp_path, photos, kind):
    found, output = [], tmp_path / f"out.{kind}"
    for quality in 20, 95:  # the second replaces the first, which it knows by its signature
        assert run(folder / "2.jpg", "-o", output, "--size", "600x", "--quality", quality).exit_code == 0
        found.append((output.stat().st_size, mean_difference(Image.open(output), photos[2])))
    assert found[0][0] < found[1][0] / 3 and found[1][1] < min(3, found[0][1])
    low, high = (collage.make(folder, (300, 200), quality=quality).encode(kind) for quality in (20, 95))
    assert len(low) < len(high) / 2


@pytest.mark.parametrize("kind", ["png", "webp", "avif", "tif"])
def test_transparency_is_kept(photos, kind):
    alpha = np.zeros((400, 600), np.uint8)
    alpha[:, 200:], alpha[:, 400:] = 128, 255
    cutout = encoded(np.dstack([photos[2], alpha]))
    saved = decoded(collage.retarget(cutout, "600x", quality=95).encode(kind))
    assert mean_difference(saved[..., 3], alpha) < 1 and mean_difference(saved[:, 210:, :3], photos[2][:, 210:]) < 4
    padded = [collage.retarget(cutout, (300, 400), "pad", **fill) for fill in ({}, {"fill": "red"})]
    assert [fitted.alpha[0, -1] for fitted in padded] == [0, 255] and padded[1].image[0, 0].tolist() == [255, 0, 0]
    assert decoded(padded[0].encode("jpg"))[200, 20].min() > 250


def test_a_focus_is_checked(album):
    assert collage.retarget(album[2], "1:1", focus="90%, 50%").box == (200, 0, 400, 400)
    with pytest.raises(collage.CollageError, match="fractions"):
        collage.retarget(album[2], "1:1", focus=(300, 200))
    with pytest.raises(collage.CollageError, match="cannot be seam"):
        collage.retarget(album[2], "1:1", "seam", focus=(0.5, 0.5))
