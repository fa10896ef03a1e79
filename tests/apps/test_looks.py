"""Shapes, styles and logos give the same picture through every front end."""

import httpx
import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import collage
from collage.apps.cli import app
from tests.pictures import decoded


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(np.pad(np.zeros((60, 90), np.uint8), 9, constant_values=255)).rotate(20, fillcolor=255).save(
        "shape.png"
    )
    Image.new("RGBA", (40, 20), (0, 200, 0, 200)).save("logo.png")
    (tmp_path / "look.toml").write_text(
        'size = [500, 400]\ntone = "sepia"\nborder = "3%"\ngap = 20\nbackground_dim = 0.5'
    )
    return {"shape": "shape.png", "logo": "logo.png", "style": "look.toml"}


@pytest.mark.parametrize("uploads", [True, False])
def test_every_front_end_makes_what_python_makes(folder, files, server, uploads):
    files, fields = (
        (files, {"gap": "4"}) if uploads else ({}, {"style": "polaroid", "shape": "heart", "size": "500x400"})
    )
    expected = collage.make(folder, **files, **fields).image
    arguments = [f"--{name}={value}" for name, value in (files | fields).items()]
    assert CliRunner().invoke(app, ["make", str(folder), "-o", "cli.png", *arguments]).exit_code == 0
    [first] = collage.batch([{"photos": folder, "output": "job.png", **files, **fields}], workers=1)
    [second] = collage.batch([{"photos": folder, "output": "default.png", **fields}], defaults=files, workers=1)
    assert first.status == second.status == "made"
    sent = [("photos", (path.name, path.read_bytes())) for path in sorted(folder.iterdir())]
    sent += [(name, (path, (folder.parent / path).read_bytes())) for name, path in files.items()]
    answer = httpx.post(f"{server.url}/api/collages", files=sent, data=fields | {"format": "png"}, timeout=120)
    for data in answer.content, *((folder.parent / f"{name}.png").read_bytes() for name in ("cli", "job", "default")):
        assert np.array_equal(decoded(data), expected)


def test_a_batch_is_redone_when_its_logo_or_style_changes(folder, files):
    def status():
        return collage.batch([{"photos": folder, "output": "job.png", **files}], workers=1)[0].status

    assert [status(), status()] == ["made", "unchanged"]
    Image.new("RGB", (41, 20)).save("logo.png")
    assert status() == "made"
    (folder.parent / "look.toml").write_text('size = "300x300"')
    assert status() == "made"


def test_the_server_opens_no_file_that_a_client_names(folder, files, server):
    photos = [("photos", (path.name, path.read_bytes())) for path in folder.iterdir()]
    for name, path in files.items():
        path = str(folder.parent / path)
        style = ("style", ("s.toml", f"{name} = '{path}'".encode()))
        for more, fields in ([], {name: path}), ([style], {}):
            assert (
                httpx.post(f"{server.url}/api/collages", files=photos + more, data=fields, timeout=60).status_code
                == 422
            )
