import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw, ImageFont

import scoring
from scoring.nets.backbone import IMAGENET_MEAN, IMAGENET_STD, TAPS, WIDTH, Backbone
from scoring.nets.model import Stages
from scoring.runtime.network import BATCH, Network
from scoring.runtime.preprocessing import network_input
from scoring.runtime.weights import find_backbone, find_heads
from scoring.vocabulary import BACKBONE

ASTRONAUT_FACE = (224, 120)  # the middle of it, in scikit-image's photo, which no head was trained on


def on_grey(image, size, *corners):
    canvas = Image.new("RGB", size, (120, 125, 130))
    for corner in corners:
        canvas.paste(Image.fromarray(image), corner)
    return np.asarray(canvas)


def test_the_backbone_matches_the_reference_implementation(photos):
    from transformers import Dinov2Model

    pixels = network_input(photos[1])[None]
    normalised = torch.tensor((pixels / 255 - IMAGENET_MEAN) / IMAGENET_STD).float().permute(0, 3, 1, 2)
    with torch.no_grad():
        states = Dinov2Model.from_pretrained(BACKBONE)(normalised, output_hidden_states=True).hidden_states
    expected = torch.cat([torch.nn.functional.layer_norm(states[tap + 1][0, 1:], (WIDTH,)) for tap in TAPS], 1)
    for dtype, tolerance in (torch.float32, 1e-4), (torch.bfloat16, 0.05):
        ours = Backbone(find_backbone(), torch.device("cpu"), dtype)(pixels)[0].flatten(1).T
        assert (ours - expected).abs().mean() < tolerance


def test_a_face_is_found_and_matters_most(photos):
    analysis = scoring.analyse(photos[0])
    [(x, y, width, height)] = analysis.faces
    assert np.hypot(x + width / 2 - ASTRONAUT_FACE[0], y + height / 2 - ASTRONAUT_FACE[1]) < 20 and 80 < height < 170
    assert analysis.importance.min() >= 0 and analysis.importance.max() == 1
    row, column = np.unravel_index(analysis.importance.argmax(), analysis.importance.shape)
    assert x < column / analysis.importance.shape[1] * 512 < x + width
    assert y < row / analysis.importance.shape[0] * 512 < y + height


def test_there_is_no_face_on_a_cup_or_a_rocket(photos):
    assert [len(analysis.faces) for analysis in scoring.analyse_many(photos[2:])] == [0, 0]


def test_faces_at_both_edges_make_a_photo_fragile(photos):
    head = photos[0][20:240, 130:320]
    one, two = scoring.analyse_many(
        [on_grey(head, (760, 400), (280, 90)), on_grey(head, (760, 400), (0, 90), (570, 90))]
    )
    assert (len(one.faces), len(two.faces)) == (1, 2)
    assert one.retargetability > 0.85 and two.retargetability < one.retargetability - 0.15
    assert two.loss(two.aspect) == pytest.approx(0, abs=1e-6) and two.loss(two.aspect * 1.3) < two.loss(
        two.aspect / 1.3
    )


def test_every_component_and_attribute_is_there(photos):
    astronaut, cat, coffee, rocket = scoring.analyse_many(photos)
    assert len(astronaut.attributes) == 14 and all(0 <= value <= 1 for value in astronaut.attributes.values())
    assert astronaut.attributes["people"] > 0.7 > coffee.attributes["people"]
    assert {"things", "stuff", "classification", "action", "scene", "faces", "text", "gaze"} <= set(cat.components)
    for analysis, name in (astronaut, "person"), (cat, "animal"), (coffee, "tableware"), (rocket, "sky"):
        assert max(analysis.parsing, key=lambda kind: analysis.parsing[kind].sum()) == name
    assert coffee.components["action"].max() < 0.1 and rocket.components["action"].max() < 0.1


def test_a_sign_is_read_as_text_and_matters(photos):
    photo = Image.fromarray(photos[3]).resize((420, 640))
    ImageDraw.Draw(photo).text((20, 60), "NO ENTRY", "white", ImageFont.load_default(44))
    analysis = scoring.analyse(np.asarray(photo))
    sign = np.s_[4:7, 2:20]
    assert analysis.components["text"][sign].mean() > 0.4 > analysis.components["text"][15:].mean() * 5
    assert analysis.importance[sign].mean() > 2 * analysis.importance.mean()


def test_small_faces_in_a_group_are_found(photos):
    head = np.asarray(Image.fromarray(photos[0][:330, 90:360]).resize((90, 110)))
    places = [(20 + 120 * column, 40 + 170 * row) for row in range(4) for column in range(8)]
    assert len(scoring.analyse(on_grey(head, (1000, 720), *places)).faces) == pytest.approx(32, abs=3)


def test_the_cpus_export_agrees_with_the_torch_modules(photos, monkeypatch):
    exported = scoring.analyse_many(photos)
    network = Network(Stages.load(find_backbone(), find_heads(), "cpu", torch.float32))
    monkeypatch.setattr("scoring.analysis.load_network", lambda *_: network)
    monkeypatch.setitem(BATCH, "cpu", BATCH["cuda"])
    for found, expected in zip(exported, scoring.analyse_many(photos), strict=True):
        assert np.corrcoef(found.importance.ravel(), expected.importance.ravel())[0, 1] > 0.98
        assert found.retargetability == pytest.approx(expected.retargetability, abs=0.04)
        assert found.faces == pytest.approx(expected.faces, abs=8)


def test_the_model_may_come_from_a_folder(tmp_path, photos):
    with pytest.raises(scoring.ModelError, match=r"has no model\.safetensors"):
        scoring.analyse(photos[0], model_dir=tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"half a download")
    with pytest.raises(scoring.ModelError, match="not a whole checkpoint"):
        scoring.analyse(photos[0], model_dir=tmp_path)
    (tmp_path / "model.safetensors").unlink()
    (tmp_path / "model.safetensors").symlink_to(find_backbone())
    assert np.array_equal(scoring.analyse(photos[0], model_dir=tmp_path).faces, scoring.analyse(photos[0]).faces)


def test_offline_without_the_model_says_what_to_do(tmp_path):
    offline = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-m", "collage", "demo"], env=offline, cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 1 and "--model-dir" in run.stderr and "Traceback" not in run.stderr
