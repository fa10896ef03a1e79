"""Made-up pictures whose right answers are known."""

import io

import cv2
import numpy as np
from PIL import Image


def noise(width, height, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)


def clouds(width, height, seed=0):
    return cv2.resize(noise(width // 12 + 2, height // 12 + 2, seed), (width, height), interpolation=cv2.INTER_CUBIC)


def ramp(width, height):
    """Red is x and green is y, so that a pixel tells where it came from. At most 256 a side."""
    x, y = np.meshgrid(np.arange(width), np.arange(height))
    return np.stack([x, y, 0 * x], -1).astype(np.uint8)


def box_map(size, *boxes):
    values = np.zeros(size[::-1], np.float32)
    for x, y, width, height in boxes:
        values[y : y + height, x : x + width] = 1
    return values


def shown_box(source_xy, box):
    """Return how many output pixels show a source box, and the width and height that they span."""
    x, y, width, height = box
    inside = ((source_xy >= (x - 0.5, y - 0.5)) & (source_xy < (x + width - 0.5, y + height - 0.5))).all(-1)
    return inside.sum(), inside.sum(1).max(), inside.sum(0).max()


def encoded(image, kind="PNG", **settings):
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file := io.BytesIO(), kind, **settings)
    return file.getvalue()


def decoded(data):
    return np.asarray(Image.open(io.BytesIO(data)))


def inside(image, box):
    x, y, width, height = box
    return image[y : y + height, x : x + width]


def mean_difference(a, b):
    return np.abs(np.asarray(a, float) - np.asarray(b, float)).mean()


def source_xy_error(result, cell, photo):
    """Return the median difference between a cell's pixels and those of its photo that `source_xy` names."""
    (x, y, width, height), points = cell.box, cell.source_xy()
    soft = cv2.GaussianBlur(photo, (0, 0), 0.45 / cell.magnification)
    expected = cv2.remap(soft, np.nan_to_num(points), None, cv2.INTER_LINEAR)
    drawn = result.image[y : y + height, x : x + width].astype(int)
    return np.median(np.abs(drawn - expected)[np.isfinite(points[..., 0])])
