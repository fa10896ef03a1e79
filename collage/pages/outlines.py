"""The geometry of a placement: how much of each pixel its outline covers, and what it hides of the items behind it."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from carriers.measure.visibility import Visibility
from carriers.sizes import Size, fit_within
from collage.pages.items import PhotoItem, Placement
from collage.pages.margins import Box, PageArea
from collage.pages.page import Page

FINENESS, BAND = 4, 256  # a clip is drawn this many times too large, this many rows at a time, and then shrunk
MASK_CELLS, SAMPLES = 24, 4  # of a visibility mask each way, and the points tried each way in a cell
CORNERS = ((0, 0), (1, 0), (1, 1), (0, 1))


def to_canvas(placement: Placement) -> np.ndarray:
    """Return the affine matrix from the pixels of the upright item to the canvas's. (0, 0) is a pixel's middle."""
    x, y, width, height = placement.pixel_box
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -placement.angle, 1)
    matrix[:, 2] += x, y
    return matrix


def bounds(placement: Placement, canvas: Size) -> Box:
    """Return the box around the outline, within the canvas. Its width and height are 0 if nothing shows."""
    points = np.multiply(placement.clip or CORNERS, placement.size) - 0.5
    points = (cv2.transform(points[None], to_canvas(placement))[0] + 0.5).round(6)
    left, top = np.clip(np.floor(points.min(0)), 0, canvas).astype(int).tolist()
    right, bottom = np.clip(np.ceil(points.max(0)), 0, canvas).astype(int).tolist()
    return left, top, right - left, bottom - top


def quarter_disc(radius: int) -> np.ndarray:
    """Return how much of each pixel of a top left corner lies inside a rounded outline."""
    offsets = radius - 0.5 - np.arange(radius, dtype=np.float32)
    return np.clip(radius + 0.5 - np.hypot(offsets, offsets[:, None]), 0, 1)


def corners_of(pixels: np.ndarray, radius: int) -> list[np.ndarray]:
    """Return views of the four corners, each turned to be a top left one."""
    radius = min(radius, len(pixels) // 2, pixels.shape[1] // 2)
    return [pixels[::down, ::across][:radius, :radius] for down in (1, -1) for across in (1, -1) if radius]


def coverage(placement: Placement, radius: int, size: Size | None = None) -> np.ndarray:
    """Return how much shows of each pixel of the upright item, drawn at `size`: (height, width) float32."""
    width, height = size or placement.size
    scale = width / placement.size[0]
    covered = _clipped(placement, (width, height)) if placement.clip else np.ones((height, width), np.float32)
    for corner in corners_of(covered, round(radius * scale)):
        corner *= quarter_disc(len(corner))
    if placement.feather:
        inside = np.pad(covered > 0.5, 1).astype(np.uint8)
        depth = cv2.distanceTransform(inside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1] - 0.5
        ramp = np.clip(depth / np.float32(placement.feather * scale), 0, 1)
        covered *= ramp * ramp * (3 - 2 * ramp)
    return covered


def in_item(placement: Placement, points: np.ndarray) -> np.ndarray:
    """Take (rows, columns, 2) points of the canvas to the pixels of the upright item."""
    return cv2.transform(points, cv2.invertAffineTransform(to_canvas(placement)))


def seen_at(
    points: np.ndarray, placement: Placement, above: Sequence[Placement], radius: int, detail: int
) -> np.ndarray:
    """Return how much an item shows at these points of the canvas. Outlines are drawn `detail` pixels long at most."""

    def opacity(placement: Placement) -> np.ndarray:
        size = fit_within(placement.size, detail)
        at = (in_item(placement, points) + 0.5) * np.divide(size, placement.size) - 0.5
        return cv2.remap(coverage(placement, radius, size), at.astype(np.float32), None, cv2.INTER_NEAREST)

    return opacity(placement) * math.prod(1 - opacity(other) for other in above)


def placements_above(page: Page, item: PhotoItem) -> list[Placement]:
    """Return the placements of the photos in front of an item that are near enough to hide some of it."""
    if not page.may_overlap:
        return []
    later = page.photo_items[page.place_of(item.photo_id) + 1 :]
    return [other.placement for other in later if _are_near(item.placement, other.placement)]


def visibility(placement: Placement, above: Sequence[Placement], area: PageArea) -> Visibility:
    """Return what will be seen of an item, after its clip, the items above it and the trim."""
    if placement.is_plain and not above:
        return Visibility(area.untrimmed(placement.pixel_box))
    steps = (np.arange(MASK_CELLS * SAMPLES) + 0.5) / (MASK_CELLS * SAMPLES)
    upright = np.stack(np.meshgrid(steps, steps), -1) * placement.size - 0.5
    points = cv2.transform(upright, to_canvas(placement))
    untrimmed = ((points + 0.5 >= area.trim[:2]) & (points + 0.5 <= area.trim[2:])).all(-1)
    seen = untrimmed * seen_at(points, placement, above, 0, 2 * MASK_CELLS * SAMPLES)
    mask = seen.reshape(MASK_CELLS, SAMPLES, MASK_CELLS, SAMPLES).mean((1, 3), dtype=np.float64)
    rows, columns = np.flatnonzero(mask.any(1)), np.flatnonzero(mask.any(0))
    if not len(rows):
        return Visibility(mask=mask)
    left, top, right, bottom = int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1
    window = left / MASK_CELLS, top / MASK_CELLS, right / MASK_CELLS, bottom / MASK_CELLS
    return Visibility(window, mask[top:bottom, left:right].copy())


def _are_near(first: Placement, second: Placement) -> bool:
    """Compare the circles around them, which no angle changes."""
    middles = [np.add(each.box[:2], np.divide(each.box[2:], 2)) for each in (first, second)]
    return math.dist(*middles) < (math.hypot(*first.size) + math.hypot(*second.size)) / 2


def _clipped(placement: Placement, size: Size) -> np.ndarray:
    width, height = size
    polygon = np.rint(np.multiply(placement.clip or CORNERS, size) * FINENESS - 0.5).astype(np.int32)
    covered = np.empty((height, width), np.float32)
    for top in range(0, height, BAND):
        band = covered[top : top + BAND]
        fine = np.zeros((len(band) * FINENESS, width * FINENESS), np.uint8)
        cv2.fillPoly(fine, [polygon], (255,), offset=(0, -top * FINENESS))
        band[:] = cv2.resize(fine, (width, len(band)), interpolation=cv2.INTER_AREA) / 255
    return covered
