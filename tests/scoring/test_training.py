import json
from collections import Counter

import numpy as np
import pytest
from PIL import Image

import scoring
from scoring.nets.backbone import Backbone
from scoring.runtime.faces import find_faces
from scoring.training.__main__ import train
from scoring.training.datasets import SETS, Sample, split_of
from scoring.training.views import make_view
from scoring.vocabulary import ACTIONS, SCENES
from tests.pictures import box_map, clouds

SPOT = [0.6, 0.2, 0.2, 0.3]
MASK = (255 * box_map((300, 200), (180, 40, 60, 60))).astype(np.uint8)
PICTURE = np.dstack([MASK, 0 * MASK, 0 * MASK])


def test_the_split_is_seventy_ten_twenty():
    shares = Counter(split_of(f"{index}.webp") for index in range(5000))
    assert [shares[name] / 5000 for name in ("train", "validation", "test")] == pytest.approx([0.7, 0.1, 0.2], abs=0.02)


@pytest.mark.parametrize("index", range(6))
def test_labels_follow_the_picture_through_every_view(tmp_path, index):
    Image.fromarray(PICTURE).save(tmp_path / "photo.png")
    Image.fromarray(MASK).save(tmp_path / "mask.png")
    sample = Sample(tmp_path / "photo.png", np.array([[0.7, 0.35]]), np.array([SPOT]), tmp_path / "mask.png")
    pixels, targets = make_view(sample, index, np.random.default_rng(index))

    def middle(values):
        return [
            np.average((at + 0.5) / side, weights=values)
            for at, side in zip(np.indices(values.shape), values.shape, strict=True)
        ]

    red = middle((pixels[..., 0] > 200) & (pixels[..., 1:].max(-1) < 5))
    [(x, y, width, height)] = find_faces(targets["faces"], targets["boxes"])
    for found in middle(targets["gaze"]), middle(targets["objects"]), (y + height / 2, x + width / 2):
        assert found == pytest.approx(red, abs=0.015)


def write_data(data):
    """The least data that has every label: a red square is the subject of each training photo."""
    names = [
        next(n for n in map("{}.png".format, range(99)) if split_of(n) == split) for split in ("train", "validation")
    ]
    looked_at = {"fixations": [[0.7, 0.35]], "faces": [SPOT]}
    labels = {
        "coco": {"objects": [{"class": "person", "box": SPOT}]},
        "icdar2015": {"text": [[0, 0, 0.1, 0, 0.1, 0.1, 0, 0.1]]},
    }
    for dataset in SETS:
        folders = {"actions": ACTIONS, "scenes": SCENES}.get(dataset, ["images", "masks"])
        for index, folder in enumerate(folders):
            (data / dataset / folder).mkdir(parents=True)
            for name in names:
                picture = MASK if folder == "masks" else PICTURE if folder == "images" else clouds(90, 60, index)
                Image.fromarray(picture).save(data / dataset / folder / name)
        (data / dataset / "labels.json").write_text(json.dumps(dict.fromkeys(names, labels.get(dataset, looked_at))))


def test_one_command_retrains_everything_and_caches_its_stages(tmp_path, monkeypatch):
    write_data(tmp_path / "data")
    monkeypatch.setattr("scoring.training.fit_semantics.STEPS", 40)
    monkeypatch.setattr("scoring.training.fit_fusion.STAGES", [(20, 1e-3)] * 3)
    monkeypatch.setattr("scoring.training.fit_ranker.STEPS", 40)
    first, again = tmp_path / "first.safetensors", tmp_path / "again.safetensors"

    train(first, tmp_path / "data", cache=tmp_path / "cache", epochs=25)
    monkeypatch.setattr(Backbone, "__call__", None)
    train(again, tmp_path / "data", cache=tmp_path / "cache", epochs=25)
    monkeypatch.undo()

    assert first.read_bytes() == again.read_bytes()
    monkeypatch.setenv("COLLAGE_HEADS", str(first))
    analysis = scoring.analyse(PICTURE)
    for values in analysis.importance, *(analysis.components[name] for name in ("gaze", "objects", "bodies")):
        row, column = np.unravel_index(values.argmax(), values.shape)
        assert 0.55 < column / values.shape[1] < 0.8 and 0.15 < row / values.shape[0] < 0.5
    scenes = scoring.analyse(clouds(90, 60, 3)).scenes
    assert max(scenes, key=scenes.get) == SCENES[3]
