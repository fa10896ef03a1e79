"""The pictures of a saved collage. Each has an address that changes only when the picture does."""

import base64
import hashlib
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, TypeVar

import cv2
import numpy as np

from collage.apps.web.saved_collage import SavedCollage
from collage.project.editor import Editor
from collage.project.project import Project

PREVIEW_SIDE, THUMBNAIL_SIDE = 2000, 300  # the first is the most; the browser asks for what its screen shows
ALTERNATIVES = 4
Value = TypeVar("Value")

_remembering = threading.Lock()


def remembered(saved: SavedCollage, key: Any, make: Callable[[], Value]) -> Value:
    with _remembering:
        found = saved.drawn.get(key)
    if found is None:
        found = make()
        with _remembering:
            saved.drawn[key] = found
    return found


def encoded(image: np.ndarray) -> tuple[bytes, str]:
    """Return a picture for the screen, and its media type."""
    if image.shape[2] == 4:
        return cv2.imencode(".png", cv2.cvtColor(image, cv2.COLOR_RGBA2BGRA))[1].tobytes(), "image/png"
    settings = [cv2.IMWRITE_JPEG_QUALITY, 90, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    return cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), settings)[1].tobytes(), "image/jpeg"


def data_url(image: np.ndarray) -> str:
    """A picture that travels in the visitor's own connection, and so has no address that another could open."""
    data, kind = encoded(image)
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def versions(project: Project, pages: Iterable[int]) -> list[str]:
    """Return, for each of these pages, a fingerprint of all that its picture shows."""
    pictures = [each and each.digest() for each in (project.background, project.logo)]
    shared = hashlib.sha256((project.design.model_dump_json() + str(pictures)).encode()).hexdigest()

    def version(index: int) -> str:
        page = project.pages[index]
        originals = [project.photos[item.photo_id].original for item in page.photo_items]
        text = shared + page.model_dump_json() + str([(photo.digest(), photo.turn) for photo in originals])
        if index and project.pages[index - 1].bleeds and not originals:  # it may show the right half of that photo
            text += version(index - 1)
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    return list(map(version, pages))


def page_picture(saved: SavedCollage, project: Project, index: int, version: str, side: int) -> tuple[bytes, str]:
    return remembered(saved, (version, side), lambda: encoded(project.preview(side, index).image))


def alternatives(saved: SavedCollage, editor: Editor) -> tuple[str, list[tuple[Project, str]]]:
    """Return a name for other layouts of the page, and each with a thumbnail. Moving things about changes neither."""
    project, page = editor.project, editor.current_page
    asked = [
        (
            item.id,
            item.photo_id,
            item.direction.weight,
            item.direction.uncut,
            item.direction.locked and page.cell_of(item),
        )
        for item in sorted(page.photo_items, key=lambda item: item.id)
    ]
    name = hashlib.sha256(repr((project.design, page.id, page.layout, page.seed, asked)).encode()).hexdigest()[:16]

    def find() -> list[tuple[Project, str]]:
        quick = project.design.changed(carrier="crop")  # which looks the same at that size
        found = project.alternatives(ALTERNATIVES, editor.page)
        return [
            (each, data_url(replace(each, design=quick).preview(THUMBNAIL_SIDE, editor.page).image)) for each in found
        ]

    return name, remembered(saved, name, find)
