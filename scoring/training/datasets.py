"""Read the labelled photo sets, split by a hash of each file's name."""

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
SETS = ("osie", "eyecrowd", "ecssd", "fddb", "coco", "stanford-background", "icdar2015", "actions", "scenes")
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
    paths = [
        path for path in sorted(folder.glob("*/*.*")) if path.parent.name != "masks" and split_of(path.name) == split
    ]
    if name in ("actions", "scenes"):
        return [Sample(path, category=path.parent.name, dataset=name) for path in paths]
    if name in ("ecssd", "duts", "pets"):
        return [Sample(path, object_mask=folder / "masks" / f"{path.stem}.png", dataset=name) for path in paths]
    if name == "stanford-background":
        return [Sample(path, stuff_mask=folder / "masks" / f"{path.stem}.png", dataset=name) for path in paths]
    labels = json.loads((folder / "labels.json").read_bytes())
    return [_labelled(path, labels[path.name], name) for path in paths]


def _labelled(path: Path, labels: dict[str, Any], dataset: str) -> Sample:
    def points(name: str, length: int) -> np.ndarray | None:
        return np.reshape(labels[name], (-1, length)) if name in labels else None

    things = labels.get("objects")
    return Sample(
        path, points("fixations", 2), points("faces", 4), things=things, text=points("text", 8), dataset=dataset
    )
