import io
import time

import pytest

import collage
from collage.lab.rating import Entry, Study


def ratings(project):
    file = io.BytesIO()
    Study([Entry("grade", "Ann", "digest", ("crop", "good"))]).export(file, lambda digest: project.photos[0])
    return file.getvalue()


@pytest.mark.parametrize("write", [collage.Project.bundle, collage.Project.encode, ratings])
def test_an_archive_is_the_same_at_any_time_and_on_any_system(album, write, monkeypatch):
    project = collage.arrange(album[:2], size=(300, 200), per_page=1)
    first = write(project)
    monkeypatch.setattr(time, "time", lambda: 2e9)
    monkeypatch.setattr("zipfile.sys", type("Windows", (), {"platform": "win32"}))
    assert first.startswith(b"PK") and write(project) == first
