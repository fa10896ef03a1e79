"""Draw an analysis's maps over its photo."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from carriers.render.resample import resize
from carriers.sizes import fit_within
from collage.lab.sheet import labelled_sheet
from collage.photos.album import Progress, ScoredPhoto
from collage.project import destinations
from collage.render import encoding
from scoring import Analysis
from scoring.vocabulary import THINGS

SIDE = 480


def overlay(photo: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Tint a grey copy of the photo with a map in [0, 1]."""
    values = cv2.resize(values, photo.shape[1::-1], interpolation=cv2.INTER_LINEAR)
    heat = cv2.applyColorMap(np.rint(255 * values).astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]
    return (0.4 * photo.mean(2, keepdims=True) + 0.6 * heat).astype(np.uint8)


def with_subjects(photo: np.ndarray, analysis: Analysis) -> np.ndarray:
    """Outline people and animals in blue, lettering in yellow and heads in green."""
    photo, bodies = photo.copy(), np.reshape([each.box for each in analysis.subjects if each.kind != "object"], (-1, 4))
    for boxes, colour in (
        (bodies, (70, 160, 255)),
        (analysis.lettering, (255, 220, 60)),
        (analysis.heads, (80, 255, 160)),
    ):
        for x, y, width, height in np.rint(boxes * photo.shape[1] / analysis.size[0]).astype(int).tolist():
            cv2.rectangle(photo, (x, y), (x + width, y + height), colour, 2)
    return photo


def with_window(photo: np.ndarray, window: Sequence[float]) -> np.ndarray:
    """Frame a part of the photo, given in fractions, in white."""
    left, top, right, bottom = np.rint(np.multiply(window, np.tile(photo.shape[1::-1], 2) - 1)).astype(int).tolist()
    return cv2.rectangle(photo.copy(), (left, top), (right, bottom), (255, 255, 255), 2)


def with_numbers(image: np.ndarray, boxes: Sequence[tuple[int, Sequence[int]]]) -> np.ndarray:
    """Put a number at the foot of each box."""
    picture = Image.fromarray(np.ascontiguousarray(image))
    cell_side = (picture.width * picture.height / max(len(boxes), 9)) ** 0.5
    draw, size = ImageDraw.Draw(picture), max(10, round(0.16 * cell_side))
    for number, (x, y, width, height) in boxes:
        middle = x + width / 2, y + height - min(size, height / 2)
        draw.circle(middle, 0.8 * size, "black")
        draw.text(middle, str(number), "white", ImageFont.load_default(size * (1 if number < 100 else 0.7)), "mm")
    return np.asarray(picture)


def maps_sheet(scored: ScoredPhoto) -> np.ndarray:
    """Return a labelled sheet of the photo, its importance and every component."""
    analysis = scored.analysis
    photo = resize(scored.original.small_copy().rgb, fit_within(analysis.size, SIDE))
    notes = {
        "importance": f"{analysis.object_oriented:.0%} object, {1 - analysis.object_oriented:.0%} scene",
        "faces": f"{len(analysis.faces)} found",
        "things": _largest({name: values for name, values in analysis.parsing.items() if name in THINGS}),
        "stuff": _largest({name: values for name, values in analysis.parsing.items() if name not in THINGS}),
    }
    tiles = [("photo", f"retargetability {analysis.retargetability:.2f}", with_subjects(photo, analysis))]
    for name, values in ({"importance": analysis.importance} | analysis.components).items():
        tiles.append((name, notes.get(name, ""), overlay(photo, values)))
    return labelled_sheet(tiles)


def map_paths(photos: Sequence[Path], folder: Path) -> list[Path]:
    """Return where each photo's sheet goes. They are numbered so that photos of the same name stay apart."""
    digits = len(str(len(photos)))
    return [folder / f"{number:0{digits}}-{photo.stem}-maps.jpg" for number, photo in enumerate(photos, 1)]


def write_maps(
    photos: Sequence[ScoredPhoto], folder: Path, inputs: Sequence[Path], progress: Progress, *, overwrite: bool
) -> None:
    """Write a sheet for each photo: all of them, or none."""
    destinations.make_folder(folder)
    paths = map_paths([Path(scored.name) for scored in photos], folder)
    with destinations.writing(paths, inputs, overwrite=overwrite) as drafts:
        for done, (scored, path) in enumerate(zip(photos, paths, strict=True), 1):
            drafts.write(path, encoding.encode(maps_sheet(scored), path.suffix))
            progress("Drawing", done, len(photos))


def _largest(maps: dict[str, np.ndarray]) -> str:
    areas = {name: (values > 0.5).mean() for name, values in maps.items()}
    return ", ".join([name for name in sorted(areas, key=lambda name: -areas[name]) if areas[name] > 0.01][:3])
