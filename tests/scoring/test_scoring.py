import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import collage
import scoring
from scoring.nets.model import Model
from scoring.runtime.exported import Exported
from scoring.runtime.gathering import Gathering
from scoring.runtime.network import Network
from scoring.runtime.preprocessing import SIZES
from scoring.runtime.weights import FILES, SHIPPED, WEIGHTS
from tests.pictures import shown_box

ASTRONAUT_FACE = (224, 120)  # the middle of it, in scikit-image's photo, which no head was trained on


def on_grey(image, size, *corners):
    canvas = Image.new("RGB", size, (120, 125, 130))
    for corner in corners:
        canvas.paste(Image.fromarray(image), corner)
    return np.asarray(canvas)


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
        assert analysis.parsing[name].mean() > 0.2
    assert coffee.parsing["person"].mean() < 0.02 and rocket.parsing["animal"].mean() < 0.02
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


def test_a_head_has_its_hair_and_a_cats_its_ears(photos):
    astronaut, cat = scoring.analyse(photos[0]), scoring.analyse(on_grey(photos[1], (900, 600), (400, 100)))
    [(x, y, width, height)] = astronaut.heads
    assert x < 170 and y < 35 and x + width > 280 and y + height > 170 and width < 190
    [(x, y, width, height)] = cat.heads
    assert not len(cat.faces) and x < 520 and y < 125 and x + width > 760 and y + height > 350


@pytest.mark.parametrize(("index", "columns", "kind"), [(0, np.s_[20:370], "person"), (1, np.s_[50:400], "animal")])
def test_people_and_animals_come_apart_with_masks(photos, index, columns, kind):
    scene = on_grey(photos[index][:, columns], (800, len(photos[index])), (0, 0), (450, 0))
    living = sorted((each for each in scoring.analyse(scene).subjects if each.kind != "object"), key=lambda s: s.box[0])
    assert [each.kind for each in living] == [kind, kind]
    assert [np.nonzero(each.mask)[1].mean() * 20 for each in living] == pytest.approx([175, 625], abs=60)


@pytest.mark.parametrize("left", [20, 120, 330])
def test_a_sign_is_whole_or_absent(photos, left):
    photo = Image.fromarray(photos[2])
    box = ImageDraw.Draw(photo).textbbox((left, 20), "Open daily", ImageFont.load_default(36))
    ImageDraw.Draw(photo).rectangle(np.add(box, (-10, -10, 10, 10)).tolist(), "white")
    ImageDraw.Draw(photo).text((left, 20), "Open daily", "black", ImageFont.load_default(36))
    width = shown_box(collage.retarget(photo, (300, 400), "crop").source_xy(), (*box[:2], box[2] - box[0], 20))[1]
    assert width in (0, box[2] - box[0])


def test_the_export_agrees_with_the_torch_modules(photos, monkeypatch):
    model, engine = Model.load(SHIPPED / WEIGHTS), Exported(SHIPPED)
    for size in SIZES[1], SIZES[4], SIZES[-1]:
        pixels = np.array(Image.fromarray(photos[0]).resize(size))[None]
        for found, expected in zip(engine("describe", pixels), model.run("describe", pixels), strict=True):
            assert np.allclose(found, expected, atol=2e-3, rtol=2e-3)
    exported = scoring.analyse_many(photos)
    monkeypatch.setattr("scoring.analysis.load_network", lambda *_: Network(Gathering(model.run)))
    monkeypatch.setattr("scoring.runtime.gathering.BATCH", 2)
    for found, expected in zip(exported * 2, scoring.analyse_many(photos * 2), strict=True):
        assert np.allclose(found.importance, expected.importance, atol=2e-3)
        assert np.allclose(found.scores, expected.scores, atol=0.01) and np.allclose(
            found.heads, expected.heads, atol=0.5
        )


def test_the_shipped_model_is_small_and_names_no_folder():
    files = [(SHIPPED / name).read_bytes() for name in FILES]
    assert sum(map(len, files)) < 30_000_000 and not any(b"site-packages" in data for data in files)


def test_a_model_of_the_first_version_gets_the_upgrade_step(tmp_path, photos, monkeypatch):
    with pytest.raises(scoring.ModelError, match="folder that training wrote"):
        scoring.analyse(photos[0], model_dir=tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"DINOv2")
    with pytest.raises(scoring.ModelError, match="leave out model_dir"):
        scoring.analyse(photos[0], model_dir=tmp_path)
    monkeypatch.setenv("COLLAGE_HEADS", "heads.safetensors")
    with pytest.raises(scoring.ModelError, match=r"Unset it.*scoring\.training --ratings"):
        collage.score(photos[0])
