import json
from collections import Counter

import numpy as np
import pytest
import torch
from PIL import Image

import scoring
from scoring.nets.backbone import normalised
from scoring.runtime.boxes import merged_boxes
from scoring.runtime.weights import FILES
from scoring.training import dinov2, student
from scoring.training.__main__ import train
from scoring.training.datasets import SETS, Sample, load, split_of
from scoring.training.stages import example_of
from scoring.training.views import make_view
from scoring.vocabulary import ACTIONS, DENSE, LOOK, SCENES
from tests.pictures import box_map, clouds

SPOT = [0.6, 0.2, 0.2, 0.3]
MASK = (255 * box_map((300, 200), (180, 40, 60, 60))).astype(np.uint8)
PICTURE = np.dstack([MASK, 0 * MASK, 0 * MASK])


def test_the_split_is_seventy_ten_twenty():
    shares = Counter(split_of(f"{index}.webp") for index in range(5000))
    assert [shares[name] / 5000 for name in ("train", "validation", "test")] == pytest.approx([0.7, 0.1, 0.2], abs=0.02)


def test_near_duplicates_fall_in_one_split(tmp_path):
    (tmp_path / "fddb" / "images").mkdir(parents=True)
    for index in range(40):
        Image.fromarray(clouds(120, 90, index % 4) // (1 + index % 3)).save(
            tmp_path / "fddb" / "images" / f"{index}.png"
        )
    sizes = [len(load(tmp_path, "fddb", split)) for split in ("train", "validation", "test")]
    assert sum(sizes) == 40 and not any(size % 10 for size in sizes)


@pytest.fixture
def example(tmp_path):
    Image.fromarray(PICTURE).save(tmp_path / "photo.png")
    Image.fromarray(MASK).save(tmp_path / "mask.png")
    labels = {"fixations": np.array([[0.7, 0.35]]), "faces": np.array([SPOT]), "object_mask": tmp_path / "mask.png"}
    return example_of(Sample(tmp_path / "photo.png", **labels, dataset="fddb"))


@pytest.mark.parametrize("seed", range(8))
def test_labels_follow_the_picture_through_every_view(example, seed, monkeypatch):
    monkeypatch.setattr("scoring.training.views._recoloured", lambda pixels, rng: pixels)
    pixels, targets = make_view(example, (320, 240), 8, np.random.default_rng(seed))

    def middle(values):
        places = zip(np.indices(values.shape), values.shape, strict=True)
        return [np.average((at + 0.5) / side, weights=values) for at, side in places]

    red = middle((pixels[..., 0] > 200) & (pixels[..., 1:].max(-1) < 5))
    [(left, top, right, bottom)] = merged_boxes(targets["scores"][0], targets["boxes"][0], 0.5)
    assert middle(targets["maps"][DENSE.index("objects")]) == pytest.approx(red, abs=0.015)
    assert ((top + bottom) / 2, (left + right) / 2) == pytest.approx(red, abs=0.015)
    assert middle(targets["maps"][DENSE.index("gaze")]) == pytest.approx(red, abs=0.06)


def test_dinov2_and_the_backbone_match_their_reference_implementations(photos):
    import timm
    from transformers import Dinov2Model

    pixels = np.array(Image.fromarray(photos[1]).resize((280, 210)))[None]
    images = normalised(torch.from_numpy(pixels))
    with torch.no_grad():
        states = Dinov2Model.from_pretrained(dinov2.NAME)(images, output_hidden_states=True).hidden_states
        pooled = (
            timm.create_model(f"hf-hub:{student.START}", pretrained=True).eval().forward_features(images).mean((2, 3))
        )
        assert torch.allclose(student._pretrained_backbone().eval()(torch.from_numpy(pixels))[1], pooled, atol=1e-4)
    expected = torch.cat([torch.nn.functional.layer_norm(states[tap + 1][0, 1:], (384,)) for tap in dinov2.TAPS], 1)
    ours = dinov2.Dinov2(torch.device("cpu"), torch.float32)(pixels)[0].flatten(1).T
    assert (ours - expected).abs().mean() < 1e-4


def test_training_that_was_stopped_goes_on_to_the_same_weights(example, tmp_path, monkeypatch):
    monkeypatch.setattr(student, "BATCH", 2)
    monkeypatch.setattr(student, "SAVED_EVERY", 2)
    example.labels.whole.update(
        actions=np.eye(15, dtype="f")[0], scenes=np.eye(8, dtype="f")[0], look=np.ones(LOOK, "f")
    )
    checkpoint = tmp_path / "checkpoint.pt"
    whole = student.fit_student([example], 3, 0, torch.device("cpu"), checkpoint).state_dict()
    assert torch.load(checkpoint)[0] == 2
    resumed = student.fit_student([example], 3, 0, torch.device("cpu"), checkpoint).state_dict()
    assert all(torch.equal(value, resumed[name]) for name, value in whole.items())


def write_data(data):
    """The least data that has every label: a red square is the subject of each training photo."""
    names = [
        next(n for n in map("{}.png".format, range(99)) if split_of(n) == split) for split in ("train", "validation")
    ]
    labels = {
        "osie": {"fixations": [[0.7, 0.35]]},
        "eyecrowd": {"fixations": [[0.7, 0.35]], "faces": [SPOT]},
        "fddb": {"faces": [SPOT]},
        "coco": {"objects": [{"class": "person", "box": SPOT}]},
        "pets": {"heads": [SPOT]},
        "icdar2015": {"text": [[0, 0, 0.1, 0, 0.1, 0.1, 0, 0.1]]},
    }
    for dataset in SETS:
        folders = {"actions": ACTIONS, "scenes": SCENES}.get(dataset, ["images", "masks"])
        for index, folder in enumerate(folders):
            (data / dataset / folder).mkdir(parents=True)
            for name in names:
                picture = MASK if folder == "masks" else PICTURE if folder == "images" else clouds(90, 60, index)
                Image.fromarray(picture).save(data / dataset / folder / name)
        (data / dataset / "labels.json").write_text(json.dumps(dict.fromkeys(names, labels.get(dataset, {}))))


def test_one_command_trains_a_model_folder_and_keeps_its_stages(tmp_path, monkeypatch):
    write_data(tmp_path / "data")
    monkeypatch.setattr(student, "BATCH", 4)
    monkeypatch.setattr("scoring.training.fit_fusion.STAGES", [(20, 1e-3)] * 3)
    monkeypatch.setattr("scoring.training.fit_ranker.STEPS", 40)
    first, again = tmp_path / "first", tmp_path / "again"

    train(first, tmp_path / "data", cache=tmp_path / "cache", steps=80)
    monkeypatch.setattr("scoring.training.stages.fit_student", None)
    train(again, tmp_path / "data", cache=tmp_path / "cache", steps=80)

    assert all((first / name).read_bytes() == (again / name).read_bytes() for name in FILES)
    analysis = scoring.analyse(PICTURE, model_dir=first)
    for values in analysis.importance, analysis.components["gaze"], analysis.components["objects"]:
        row, column = np.unravel_index(values.argmax(), values.shape)
        assert 0.55 < column / values.shape[1] < 0.85 and 0.15 < row / values.shape[0] < 0.55
