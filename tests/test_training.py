import json
from collections import Counter

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

from scoring.backbone import Backbone
from scoring.faces import find_faces
from scoring.heads import Heads
from scoring.network_input import network_input
from scoring.training.__main__ import train
from scoring.training.datasets import TRAINING_SETS, Sample, split_of
from scoring.training.views import make_view
from scoring.weights import find_backbone
from tests.pictures import box_map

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


def test_the_command_learns_from_a_folder(tmp_path):
    names = [
        next(name for name in map("{}.png".format, range(99)) if split_of(name) == s) for s in ("train", "validation")
    ]
    labels = {"fixations": [[0.7, 0.35]], "faces": [SPOT]}, {"objects": [{"class": "person", "box": SPOT}]}
    for dataset in TRAINING_SETS:
        for kind, picture in ("images", PICTURE), ("masks", MASK):
            (tmp_path / dataset / kind).mkdir(parents=True)
            for name in names:
                Image.fromarray(picture).save(tmp_path / dataset / kind / name)
        (tmp_path / dataset / "labels.json").write_text(json.dumps(dict.fromkeys(names, labels[dataset == "coco"])))

    train(tmp_path, tmp_path / "heads.safetensors", tmp_path / "features", epochs=25)

    heads = Heads().eval()
    heads.load_state_dict(load_file(tmp_path / "heads.safetensors"))
    logits = heads(Backbone(find_backbone(), torch.device("cpu"))(network_input(PICTURE)[None]).float())
    for values in logits.gaze, logits.objects, logits.bodies, logits.faces:
        row, column = np.unravel_index(values[0].argmax().item(), values[0].shape)
        assert 0.58 < column / values.shape[2] < 0.8 and 0.18 < row / values.shape[1] < 0.5
