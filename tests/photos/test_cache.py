import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import collage
from collage.options import MachineOptions
from collage.photos import cache
from scoring import ModelError, model_identity
from scoring.runtime.weights import find_heads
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
    (tmp_path / "model.safetensors").write_bytes(b"half a download")
    with pytest.raises(ModelError, match="not a whole checkpoint"):
        collage.score(photos[0], model_dir=tmp_path)


def test_the_identity_follows_the_engine_the_backbone_and_the_heads(tmp_path, monkeypatch):
    seen = [model_identity("cpu"), model_identity("cuda")]
    for content in b"one", b"another":
        (tmp_path / "model.safetensors").write_bytes(content)
        seen.append(model_identity("cpu", tmp_path))
    (heads := tmp_path / "heads").write_bytes(find_heads().read_bytes())
    monkeypatch.setenv("COLLAGE_HEADS", str(heads))
    assert model_identity("cpu") == seen[0]
    heads.write_bytes(b"retrained")
    seen.append(model_identity("cpu"))
    monkeypatch.setattr("scoring.runtime.identity.EXPORT_VERSION", -1)
    assert len({*seen, model_identity("cpu")}) == 6


def test_cached_photos_need_no_model(folder, tmp_path):
    collage.score(folder, device="cpu")
    script = f"""if True:
        import sys, collage
        assert len(collage.score({str(folder)!r}, device="cpu").photos) == 4
        assert not {{"torch", "onnxruntime", "huggingface_hub"}} & set(sys.modules)
    """
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    assert subprocess.run([sys.executable, "-c", script], env=offline).returncode == 0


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


def test_old_exports_give_way_but_the_users_models_stay(tmp_path):
    from scoring.runtime.exported import MOST_KEPT, STAGES, _keep

    models, files = tmp_path / "models", [f"{stage}.onnx" for stage in STAGES]
    mine = [models / "llama" / "weights", models / ("f" * 16) / "describe.onnx", models / "notes.txt"]
    mine += [models / "a copy" / name for name in files] + [models / ("e" * 16) / name for name in (*files, "notes")]
    for path in mine + [tmp_path / "draft" / name for name in files]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    for number in range(10):
        _keep(tmp_path / "draft", models / f"{number:016}")
        os.utime(models / f"{number:016}", (number, number))
    assert sorted(int(path.name) for path in models.glob("0*")) == list(range(10 - MOST_KEPT, 10))
    assert all(path.exists() for path in mine)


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
