"""The geometry of a placement: how much of each pixel its outline covers, and what it hides of the items behind it."""

import base64
import io
import math
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from carriers.measure.visibility import Visibility
from carriers.sizes import Size, fit_within
from collage.errors import CollageError
from collage.pages.items import PhotoItem, Placement
from collage.pages.margins import Box, PageArea
from collage.pages.page import Page

FINENESS, BAND = 4, 256  # a clip is drawn this many times too large, this many rows at a time, and then shrunk
MASK_CELLS, SAMPLES = 24, 4  # of a visibility mask each way, and the points tried each way in a cell
MOST_VEIL_PIXELS = 16_000_000


def to_canvas(placement: Placement) -> np.ndarray:
    """Return the affine matrix from the pixels of the upright item to the canvas's. (0, 0) is a pixel's middle."""
    x, y, width, height = placement.pixel_box
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -placement.angle, 1)
    matrix[:, 2] += x, y
    return matrix


def rings(placement: Placement, radius: int = 0) -> list[np.ndarray]:
    """Return the outlines on the canvas, each (n, 2). Rounded corners are cut off straight."""
    (width, height), cut = placement.size, 0.6 * min(radius, min(placement.size) / 2)
    found = [np.multiply(ring, placement.size) for ring in placement.rings]
    if cut and not placement.clip:
        half = np.array([(0, cut), (cut, 0), (width - cut, 0), (width, cut)])
        found = [np.vstack([half, (width, height) - half])]
    return [cv2.transform(ring[None] - 0.5, to_canvas(placement))[0] for ring in found]


def bounds(placement: Placement, canvas: Size) -> Box:
    """Return the box around the outline, within the canvas. Its width and height are 0 if nothing shows."""
    points = (np.vstack(rings(placement)) + 0.5).round(2)
    left, top = np.clip(np.floor(points.min(0)), 0, canvas).astype(int).tolist()
    right, bottom = np.clip(np.ceil(points.max(0)), 0, canvas).astype(int).tolist()
    return left, top, right - left, bottom - top


def packed_veil(opacity: np.ndarray) -> str:
    return base64.b64encode(cv2.imencode(".png", opacity)[1].tobytes()).decode()


def unpacked_veil(text: str) -> np.ndarray:
    try:
        image = Image.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"])
        if image.width * image.height > MOST_VEIL_PIXELS:
            raise ValueError("it is too large")
        return np.asarray(image.convert("L"))
    except (ValueError, OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise CollageError(f"A blend's veil in the plan is damaged: {error}.") from error


def quarter_disc(radius: int) -> np.ndarray:
    """Return how much of each pixel of a top left corner lies inside a rounded outline."""
    offsets = radius - 0.5 - np.arange(radius, dtype=np.float32)
    return np.clip(radius + 0.5 - np.hypot(offsets, offsets[:, None]), 0, 1)


def corners_of(pixels: np.ndarray, radius: int) -> list[np.ndarray]:
    """Return views of the four corners, each turned to be a top left one."""
    radius = min(radius, len(pixels) // 2, pixels.shape[1] // 2)
    return [pixels[::down, ::across][:radius, :radius] for down in (1, -1) for across in (1, -1) if radius]


def coverage(placement: Placement, radius: int, size: Size | None = None, *, abutting: bool = False) -> np.ndarray:
    """Return how much shows of each pixel of the upright item, drawn at `size`: (height, width) uint8.

    A clip that is `abutting` others is drawn a pixel too large, or the background would show through where they meet.
    """
    width, height = size or placement.size
    scale = width / placement.size[0]
    covered = (
        _clipped(placement, (width, height), abutting) if placement.clip else np.full((height, width), 255, np.uint8)
    )
    for corner in corners_of(covered, 0 if placement.clip else round(radius * scale)):
        corner[:] = np.rint(corner * quarter_disc(len(corner)))
    if placement.feather:
        inside = np.pad(covered > 127, 1).astype(np.uint8)
        depth = cv2.distanceTransform(inside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1] - 0.5
        ramp = np.clip(depth / np.float32(placement.feather * scale), 0, 1)
        covered = np.rint(covered * ramp * ramp * (3 - 2 * ramp)).astype(np.uint8)
    if placement.veil:
        covered = cv2.multiply(covered, cv2.resize(unpacked_veil(placement.veil), (width, height)), scale=1 / 255)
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
        return cv2.remap(
            coverage(placement, radius, size), at.astype(np.float32), None, cv2.INTER_NEAREST
        ) / np.float32(255)

    return opacity(placement) * math.prod(1 - opacity(other) for other in above)


def placements_above(page: Page, item: PhotoItem) -> list[Placement]:
    """Return the placements of the photos in front of an item that are near enough to hide some of it."""
    if not page.may_overlap:
        return []
    later = page.photo_items[page.place_of(item.photo_id) + 1 :]
    return [other.placement for other in later if _are_near(item.placement, other.placement)]


def is_covered(placement: Placement, above: Sequence[Placement]) -> bool:
    """Tell whether any of the others hides part of a placement."""
    near = [other for other in above if _are_near(placement, other)]
    if not near:
        return False
    steps = np.linspace(0.02, 0.98, MASK_CELLS)
    points = cv2.transform(np.stack(np.meshgrid(steps, steps), -1) * placement.size - 0.5, to_canvas(placement))
    detail = 2 * MASK_CELLS * SAMPLES
    return bool((seen_at(points, placement, near, 0, detail) < seen_at(points, placement, [], 0, detail)).any())


def visibility(placement: Placement, above: Sequence[Placement], area: PageArea) -> Visibility:
    """Return what will be seen of an item, after its clip, the items above it and the trim."""
    steps = (np.arange(MASK_CELLS * SAMPLES) + 0.5) / (MASK_CELLS * SAMPLES)
    upright = np.stack(np.meshgrid(steps, steps), -1) * placement.size - 0.5
    points = cv2.transform(upright, to_canvas(placement))
    untrimmed = ((points + 0.5 >= area.trim[:2]) & (points + 0.5 <= area.trim[2:])).all(-1)
    if area.avatar:
        untrimmed &= ~((points >= area.avatar[:2]) & (points <= area.avatar[2:])).all(-1)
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
    return math.dist(first.middle, second.middle) < (math.hypot(*first.box[2:]) + math.hypot(*second.box[2:])) / 2 + 1


def _clipped(placement: Placement, size: Size, abutting: bool) -> np.ndarray:
    width, height = size
    polygons = [np.rint(np.multiply(ring, size) * FINENESS - 0.5).astype(np.int32) for ring in placement.rings]
    covered = np.empty((height, width), np.uint8)
    for top in range(0, height, BAND):
        band = covered[top : top + BAND]
        fine = np.zeros((len(band) * FINENESS, width * FINENESS), np.uint8)
        moved = [polygon - np.array([0, top * FINENESS], np.int32) for polygon in polygons]
        cv2.fillPoly(fine, moved, (255,))
        if abutting:
            cv2.polylines(fine, moved, True, (255,), 2 * FINENESS - 2)
        band[:] = cv2.resize(fine, (width, len(band)), interpolation=cv2.INTER_AREA)
    return covered
