"""Read the labelled photo sets, split by a hash of each file's name."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from PIL import Image, ImageDraw

Split = Literal["train", "validation", "test"]
TRAINING_SETS = ("osie", "eyecrowd", "ecssd", "fddb", "coco")


@dataclass(frozen=True)
class Sample:
    """A photo and its human labels, as fractions of its width and height. None means not labelled."""

    path: Path
    fixations: np.ndarray | None = None
    faces: np.ndarray | None = None
    object_mask: Path | None = None
    people: list[dict[str, Any]] | None = None

    def image(self) -> np.ndarray:
        return np.array(Image.open(self.path).convert("RGB"))

    def objects(self) -> np.ndarray | None:
        return np.array(Image.open(self.object_mask).convert("L")) if self.object_mask else None

    def bodies(self, size: tuple[int, int]) -> np.ndarray | None:
        """Draw people's outlines, or the box of a crowd, which has none, as a uint8 mask."""
        if self.people is None:
            return None
        mask = Image.new("L", size)
        for person in self.people:
            x, y, width, height = person["box"]
            box = [x, y, x + width, y, x + width, y + height, x, y + height]
            for polygon in person.get("polygons") or [box]:
                ImageDraw.Draw(mask).polygon((np.reshape(polygon, (-1, 2)) * size).ravel().tolist(), fill=255)
        return np.array(mask)


def split_of(name: str) -> Split:
    """Put 70% of names in training, 10% in validation (for tuning) and 20% in test (for reporting)."""
    bucket = int(hashlib.sha256(name.encode()).hexdigest(), 16) % 10
    return "train" if bucket < 7 else "validation" if bucket == 7 else "test"


def load(data: Path, name: str, split: Split) -> list[Sample]:
    """Return one split of the set in ``data / name``."""
    folder = data / name
    paths = [path for path in sorted((folder / "images").iterdir()) if split_of(path.name) == split]
    if name == "ecssd":
        return [Sample(path, object_mask=folder / "masks" / f"{path.stem}.png") for path in paths]
    labels = json.loads((folder / "labels.json").read_bytes())
    return [_labelled(path, labels[path.name]) for path in paths]


def _labelled(path: Path, labels: dict[str, Any]) -> Sample:
    return Sample(
        path,
        fixations=np.reshape(labels["fixations"], (-1, 2)) if "fixations" in labels else None,
        faces=np.reshape(labels["faces"], (-1, 4)) if "faces" in labels else None,
        people=[item for item in labels["objects"] if item["class"] == "person"] if "objects" in labels else None,
    )
