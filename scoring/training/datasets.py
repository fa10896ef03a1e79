"""Read the labelled photo sets, split by a hash of each file's name."""

import functools
import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from scoring.vocabulary import THINGS

Split = Literal["train", "validation", "test"]
SETS = (
    "osie",
    "eyecrowd",
    "ecssd",
    "duts",
    "pets",
    "fddb",
    "coco",
    "stanford-background",
    "icdar2015",
    "actions",
    "scenes",
)
TWINS = 0.9  # correlation of two thumbnails above which FDDB's photos are taken for the same
_COCO_CLASSES = (  # in the order of `THINGS`
    "person",
    "bicycle,car,motorcycle,airplane,bus,train,truck,boat",
    "traffic light,fire hydrant,stop sign,parking meter,bench",
    "bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe",
    "backpack,umbrella,handbag,tie,suitcase",
    "frisbee,skis,snowboard,sports ball,kite,baseball bat,baseball glove,skateboard,surfboard,tennis racket",
    "bottle,wine glass,cup,fork,knife,spoon,bowl",
    "banana,apple,sandwich,orange,broccoli,carrot,hot dog,pizza,donut,cake",
    "chair,couch,potted plant,bed,dining table,toilet",
    "tv,laptop,mouse,remote,keyboard,cell phone",
    "microwave,oven,toaster,sink,refrigerator",
    "book,clock,vase,scissors,teddy bear,hair drier,toothbrush",
)
THING_OF = {name: thing for thing, names in zip(THINGS, _COCO_CLASSES, strict=True) for name in names.split(",")}


@dataclass(frozen=True)
class Sample:
    """A photo and its human labels, as fractions of its width and height. None means not labelled."""

    path: Path
    fixations: np.ndarray | None = None
    faces: np.ndarray | None = None
    animal_heads: np.ndarray | None = None
    object_mask: Path | None = None
    things: list[dict[str, Any]] | None = None
    stuff_mask: Path | None = None
    text: np.ndarray | None = None
    category: str | None = None
    dataset: str = ""

    def image(self) -> np.ndarray:
        return np.array(ImageOps.exif_transpose(Image.open(self.path)).convert("RGB"))

    def objects(self) -> np.ndarray | None:
        return np.array(Image.open(self.object_mask).convert("L")) if self.object_mask else None

    def outline(self, thing: str, size: tuple[int, int]) -> np.ndarray | None:
        """Draw every one of a kind of thing as a uint8 mask. A crowd has no outline, so its box is drawn."""
        if self.things is None:
            return None
        polygons: list[list[float]] = []
        for item in self.things:
            if THING_OF[item["class"]] == thing:
                x, y, width, height = item["box"]
                polygons += item.get("polygons") or [[x, y, x + width, y, x + width, y + height, x, y + height]]
        return draw_polygons(polygons, size)


def draw_polygons(polygons: Iterable[Any], size: tuple[int, int]) -> np.ndarray:
    mask = Image.new("L", size)
    for polygon in polygons:
        ImageDraw.Draw(mask).polygon((np.reshape(polygon, (-1, 2)) * size).ravel().tolist(), fill=255)
    return np.array(mask)


def split_of(name: str) -> Split:
    """Put 70% of names in training, 10% in validation (for tuning) and 20% in test (for reporting)."""
    bucket = int(hashlib.sha256(name.encode()).hexdigest(), 16) % 10
    return "train" if bucket < 7 else "validation" if bucket == 7 else "test"


def load(data: Path, name: str, split: Split) -> list[Sample]:
    """Return one split of the set in ``data / name``."""
    folder = data / name
    paths = [path for path in sorted(folder.glob("*/*.*")) if path.parent.name != "masks"]
    deciding = _first_twins(tuple(paths)) if name == "fddb" else paths
    paths = [path for path, first in zip(paths, deciding, strict=True) if split_of(first.name) == split]
    if name in ("actions", "scenes"):
        return [Sample(path, category=path.parent.name, dataset=name) for path in paths]
    labels = json.loads((folder / "labels.json").read_bytes()) if (folder / "labels.json").exists() else {}
    return [_labelled(path, labels.get(path.name, {}), name) for path in paths]


@functools.cache
def _first_twins(paths: tuple[Path, ...]) -> list[Path]:
    """Return, for each photo, the first of those that look the same, so that all of them fall in one split."""
    from scipy.sparse.csgraph import connected_components

    thumbnails = [_thumbnail(path) for path in paths]
    groups = connected_components(np.atleast_2d(np.corrcoef(thumbnails)) > TWINS)[1].tolist()
    return [paths[groups.index(group)] for group in groups]


def _thumbnail(path: Path) -> np.ndarray:
    return np.asarray(Image.open(path).convert("L").resize((16, 16), Image.Resampling.BOX)).ravel()


def _labelled(path: Path, labels: dict[str, Any], dataset: str) -> Sample:
    def points(name: str, length: int) -> np.ndarray | None:
        return np.reshape(labels[name], (-1, length)) if name in labels else None

    mask = path.parents[1] / "masks" / f"{path.stem}.png"
    return Sample(
        path,
        fixations=points("fixations", 2),
        faces=points("faces", 4),
        animal_heads=points("heads", 4) if labels.get("heads") else None,
        object_mask=mask if dataset in ("ecssd", "duts", "pets") else None,
        things=labels.get("objects"),
        stuff_mask=mask if dataset == "stanford-background" else None,
        text=points("text", 8),
        dataset=dataset,
    )
