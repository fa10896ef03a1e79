import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from collage.options import CollageOptions, Direction, styles, templates
from collage.options.shapes import SHAPES
from collage.photos.samples import sample_photos

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.skipif(not (shutil.which("bash") and shutil.which("curl")), reason="needs bash and curl")
@pytest.mark.parametrize(
    "name", ["cli", "python", "crops", "http", "batch", "shapes", "styles", "text", "books", "print"]
)
def test_the_examples_run(name, tmp_path, monkeypatch, server):
    """In a folder with the holiday/ that the pages speak of. Blocks marked `console` are left out."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    (tmp_path / "holiday").mkdir()
    for path, stem in zip(sample_photos(), ("anna", "cat", "coffee", "rocket", "bike", "ben"), strict=True):
        Image.open(path).save(f"holiday/{stem}.jpg")
    text, scope = (ROOT / "docs" / f"{name}.md").read_text("utf-8").replace("http://127.0.0.1:8501", server.url), {}
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(block, scope)
        elif language == "sh":
            subprocess.run(["bash", "-e", "-o", "pipefail", "-c", block], check=True)
        elif language in ("jsonl", "csv"):
            Path(f"jobs.{language}").write_text(block)
    written = [path for path in tmp_path.rglob("*.jpg") if path.parent.name != "holiday"]
    assert written and all(np.asarray(Image.open(path)).std() > 20 for path in written)


def test_every_option_and_template_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    names = [*CollageOptions.model_fields, *Direction.model_fields, *templates.built_in(), *SHAPES, *styles.built_in()]
    assert [name for name in names if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (name or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
