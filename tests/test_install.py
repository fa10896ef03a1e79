import os
import site
import subprocess
import sys
import venv
from pathlib import Path

import httpx
import pytest

from tests.pictures import decoded
from tests.servers import serving


@pytest.mark.skipif(os.name == "nt", reason="uses a POSIX environment's layout")
def test_the_wheel_works_offline_outside_the_checkout(tmp_path, monkeypatch):
    """The new environment borrows this one's dependencies, but not its copy of the project, nor torch."""
    venv.create(tmp_path / "env", symlinks=True)
    python, [packages] = tmp_path / "env" / "bin" / "python", tmp_path.glob("env/lib/*/site-packages")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=Path(__file__).parents[1],
        check=True,
    )
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", *tmp_path.glob("*.whl")], check=True
    )
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    for name in "torch", "torchvision", "huggingface_hub", "onnx":  # which only the extras bring
        (packages / f"{name}.py").write_text("raise ImportError")
    monkeypatch.delenv("PYTHONPATH", raising=False)

    demo = subprocess.run([python.with_name("collage"), "demo"], cwd=tmp_path, capture_output=True, text=True)
    assert "6 photos" in demo.stdout and "Compiling loops" in demo.stderr, demo.stderr
    assert (packages / "collage" / "apps" / "web" / "static" / "board.js").exists()
    with serving("collage", "serve", "--port", folder=tmp_path, python=python) as server:
        files, form = [("photos", (tmp_path / "demo.jpg").read_bytes())] * 5, {"layout": "pinwheel", "size": "90x60"}
        answer = httpx.post(f"{server.url}/api/collages", files=files, data=form, timeout=120)
        assert decoded(answer.content).shape == (60, 90, 3) and httpx.get(server.url).status_code == 200
