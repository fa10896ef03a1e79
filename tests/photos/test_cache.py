import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import collage
from collage.options import MachineOptions
from collage.photos import cache
from scoring import ModelError, model_identity
from scoring.runtime.weights import FILES, SHIPPED, WEIGHTS
from tests.pictures import noise


def test_the_cache_goes_by_content_and_changes_no_pixel(folder, analysed):
    fresh = collage.make(folder, (600, 400))
    (folder / "0.jpg").rename(folder / "0 renamed.jpg")
    assert np.array_equal(collage.make(folder, (600, 400)).image, fresh.image) and len(analysed) == 4
    assert np.array_equal(collage.make(folder, (600, 400), cache=False).image, fresh.image) and len(analysed) == 8
    Image.open(folder / "1.jpg").rotate(180).save(folder / "1.jpg")
    collage.make(folder, (300, 400))
    assert len(analysed) == 9


def test_a_new_version_reuses_nothing(photos, analysed, monkeypatch):
    collage.score(photos[0])
    for count, name in enumerate(["ANALYSIS_VERSION", "DECODER_VERSION"], 2):
        monkeypatch.setattr(f"scoring.runtime.identity.{name}", -1)
        collage.score(photos[0])
        assert len(analysed) == count


def test_another_model_folder_is_not_answered_from_the_cache(photos, tmp_path):
    collage.score(photos[0])
    for name in FILES:
        (tmp_path / name).write_bytes(b"half a copy")
    with pytest.raises(ModelError, match="damaged"):
        collage.score(photos[0], model_dir=tmp_path)


def test_the_identity_follows_the_engine_and_the_weights(tmp_path):
    copy = shutil.copytree(SHIPPED, tmp_path / "copy")
    assert model_identity("cpu", copy) == model_identity("cpu") != model_identity("cuda")
    (copy / WEIGHTS).write_bytes(b"retrained")
    assert model_identity("cpu", copy) != model_identity("cpu")


def test_cached_photos_need_no_model(folder):
    collage.score(folder, device="cpu")
    script = f"""if True:
        import sys, collage
        assert len(collage.score({str(folder)!r}, device="cpu").photos) == 4
        assert not {{"torch", "onnxruntime", "huggingface_hub"}} & set(sys.modules)
    """
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_damaged_store_or_entry_is_replaced(photos, private_cache, analysed):
    (private_cache / "analyses").mkdir()
    (private_cache / "analyses" / "cache.db").write_bytes(b"rubbish" * 999)
    [scored] = [collage.score(photos[0]) for _ in range(3)][-1].photos
    assert len(scored.analysis.faces) == 1 and len(analysed) == 2
    cache.write("analyses", cache._key(scored.original.digest(), MachineOptions()), b"rubbish")
    assert [len(collage.score(photos[0]).photos) for _ in range(2)] == [1, 1] and len(analysed) == 3


@pytest.mark.parametrize("section", ["analyses", "batches"])
def test_a_damaged_store_takes_nothing_else_with_it(section, private_cache):
    (private_cache / section / "2026").mkdir(parents=True)
    for name in "cache.db", "notes.txt", "2026/photo.jpg":
        (private_cache / section / name).write_bytes(b"rubbish" * 999)
    for _ in range(2):
        cache.write(section, "key", b"value")
    assert cache.read(section, "key", bytes) == b"value"
    assert (private_cache / section / "notes.txt").exists() and (private_cache / section / "2026/photo.jpg").exists()


def test_a_cache_that_cannot_be_written_costs_only_time(photos, private_cache, analysed):
    (private_cache / "analyses").write_text("a file in the folder's way")
    assert [len(collage.score(photos[0]).photos) for _ in range(2)] == [1, 1] and len(analysed) == 2


def test_an_entry_is_far_too_small_to_hold_the_photo():
    [scored] = collage.score(noise(1000, 800)).photos
    assert cache.read("analyses", cache._key(scored.original.digest(), MachineOptions()), len) < 70_000


def test_the_oldest_entries_give_way(monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 1_000_000)
    for key in range(100):
        cache.write("test", str(key), bytes(50_000))
    kept = [key for key in range(100) if cache.read("test", str(key), len)]
    assert kept[0] >= 80 and kept[-1] == 99


def test_processes_share_it():
    script = """if True:
        import sys
        from collage.photos import cache
        for key in range(200):
            cache.write("test", f"{sys.argv[1]}{key}", bytes([key]) * 9000)
    """
    writers = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert all(cache.read("test", f"{name}{key}", set) == {key} for name in "ab" for key in range(200))
