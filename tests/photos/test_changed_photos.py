"""A photo is drawn from the bytes that were scored, or not at all."""

import hashlib
import os

import numpy as np
import pytest
from PIL import Image

import collage
from collage.apps.batch import work
from collage.apps.batch.jobs import checked_jobs
from collage.options import MachineOptions
from collage.photos.photo import Photo
from collage.photos.pixel_cache import PixelCache
from collage.photos.stamps import stamp_of
from tests.pictures import clouds

CHANGED = "has changed since it was first read"


def turn(path):
    """Like an editor that keeps a file's date."""
    status = path.stat()
    Image.open(path).transpose(Image.Transpose.ROTATE_90).save(path)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.fixture
def no_memory(monkeypatch):
    for owner, shelf in (Photo, "decoded_copies"), (Photo, "small_copies"), (work.SharedPhoto, "decoded_copies"):
        monkeypatch.setattr(owner, shelf, PixelCache(0))


@pytest.mark.parametrize("cache", [True, False])
def test_a_finer_decoding_notices(tmp_path, cache):
    Image.fromarray(clouds(3000, 300)).save(tmp_path / "a.jpg")
    project = collage.arrange(tmp_path, size=(3000, 300), carrier="crop", cache=cache)
    turn(tmp_path / "a.jpg")
    with pytest.raises(collage.CollageError, match=rf"a\.jpg: it {CHANGED}"):
        project.render()


def test_the_first_decoding_after_a_cached_analysis_notices(folder):
    collage.score(folder)
    scored = collage.score(folder).photos
    turn(folder / "1.jpg")
    with pytest.raises(collage.CollageError, match=CHANGED):
        collage.make(scored, (300, 200))


def test_a_change_of_the_same_size_and_date_is_noticed(tmp_path, no_memory):
    Image.fromarray(clouds(200, 100)).save(tmp_path / "a.ppm")
    project = collage.arrange(tmp_path, size=(90, 90))
    turn(tmp_path / "a.ppm")
    with pytest.raises(collage.CollageError, match=CHANGED):
        project.render()


@pytest.mark.parametrize("name", ["a.json", "a.collage"])
def test_a_plan_saved_later_notices(folder, name):
    project = collage.arrange(folder, size=(300, 200))
    turn(folder / "1.jpg")
    with pytest.raises(collage.CollageError, match=CHANGED):
        project.save_plan(folder / name)
    assert not (folder / name).exists()


def test_a_file_is_hashed_once_and_again_after_a_touch_which_is_no_change(folder, no_memory, monkeypatch):
    data, hashed, sha256 = (folder / "1.jpg").read_bytes(), [], hashlib.sha256
    monkeypatch.setattr(hashlib, "sha256", lambda given=b"", **more: hashed.append(given) or sha256(given, **more))
    project = collage.arrange(folder / "1.jpg", size=(300, 200))
    expected = project.render().image
    assert hashed.count(data) == 1
    os.utime(folder / "1.jpg", (1, 1))
    assert np.array_equal(project.render().image, expected) and hashed.count(data) == 2


def test_changed_pixels_are_noticed(photos, no_memory):
    array, image = photos[1].copy(), Image.fromarray(photos[1])
    projects = [collage.arrange([photo], size=(90, 90)) for photo in (array, image)]
    array[:] = array[:, ::-1].copy()
    image.thumbnail((200, 200))
    for project in projects:
        with pytest.raises(collage.CollageError, match=CHANGED):
            project.render()


def test_a_worker_notices_what_another_scored(folder):
    [job] = checked_jobs([(1, {"photos": "1.jpg", "output": "a.jpg", "size": "90x90"})], folder / "jobs.csv", {})
    stamp, machine = stamp_of(job.photos[0]), MachineOptions()
    analysed = work.analyse(stamp, machine)
    work.forget_photos()  # as another process has never seen it
    turn(folder / "1.jpg")
    result = work.run(job, [stamp], [], machine, analysed).result
    assert result.status == "failed" and CHANGED in result.error and not job.output.exists()
