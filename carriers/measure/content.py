"""What a carrier knows about a photo."""

from collections.abc import Callable
from typing import Any

import numpy as np

from carriers.backend import Device
from carriers.backend.maps import blur, cell_overlaps, gradient_strength, resize_map
from carriers.backend.threads import cached_property
from carriers.measure.subjects import Subjects
from carriers.measure.tracing import find_edge_groups, find_lines
from carriers.measure.visibility import ALL_SEEN, Visibility
from carriers.render.resample import resize
from carriers.sizes import Size, fit_within
from carriers.warps import WHOLE, AxisWarp, Warp, Window

GRID = 128  # every map has this many cells each way, whatever the photo's shape
THUMBNAIL = 384  # pixels along the long side of the copy that edges and lines are found in
# The weights below were chosen by judgement, not fitted.
BACKGROUND = 0.06  # share of the worth that is spread evenly: nothing is free to lose
PROTECTED_WORTH = 3.0  # of a protect mask, where the whole photo is worth 1
DETAIL_RIGIDITY = 0.3
BODY_RIGIDITY = 0.3
FACE_STIFFNESS = 30.0
HEADROOM = (-0.15, -0.35, 0.15, 0.15)  # added to a face's left, top, right and bottom, in face sizes
HAIR = 0.15  # how much that room counts beside the face itself
FULL_FACE = 0.07  # faces smaller than this share of the long side count in proportion
TEXTURE = 0.35  # a change from flat to busy shows like this change of colour

Room = tuple[float | np.ndarray, float | np.ndarray]  # the width and height of a window, or of each of many


class Content:
    """A photo with its importance, faces, bodies and masks. Derived maps are computed on first use.

    Parameters
    ----------
    image : (height, width, 3) uint8, at any resolution.
        It may be a function that returns that, which a plain crop never calls. Then give `size` too.
    importance, bodies, objects, protect, remove : maps in [0, 1] over the whole photo, at any resolution.
        Without `importance`, local contrast stands in. `objects` are the animals and the main things.
    faces : (n, 4) boxes as x, y, width, height, in pixels of `size`.
    subjects : heads, bodies and lettering. Without them, heads are guessed from the faces.
        The attribute `faces` has the first `face_count` faces, and then each head that shows none.
    size : the photo's true size, if `image` is a reduced copy.
    visibility : the parts of the output that will be seen.
    suggest : names the carrier that is likely to suit a result of a given width over height.
    device : where a carrier takes its large steps. The content itself is small, and stays on the host.
    """

    def __init__(
        self,
        image: np.ndarray | Callable[[], np.ndarray],
        importance: np.ndarray | None = None,
        *,
        faces: np.ndarray | None = None,
        bodies: np.ndarray | None = None,
        objects: np.ndarray | None = None,
        protect: np.ndarray | None = None,
        remove: np.ndarray | None = None,
        subjects: Subjects | None = None,
        size: Size | None = None,
        visibility: Visibility = ALL_SEEN,
        suggest: Callable[[float], str] | None = None,
        device: Device = "cpu",
    ) -> None:
        self._fetch = image if callable(image) else lambda: image
        self.size: Size = size or (self.image.shape[1], self.image.shape[0])
        self.visibility, self.suggest, self.device = visibility, suggest, device
        self._by_contrast = importance is None and objects is None
        importance = blur(self.detail, 3) if importance is None else importance
        self._maps = {"importance": importance, "bodies": bodies, "objects": objects}
        self._maps |= {"protect": protect, "remove": remove}
        self._face_boxes = np.zeros((0, 4)) if faces is None else faces
        self.protect, self.remove = self._mask(protect), self._mask(remove)
        self.bodies = np.zeros((GRID, GRID), np.float32) if bodies is None else self._on_grid(bodies)
        self.importance = self._on_grid(importance)
        self.importance = self.importance / np.maximum(self.importance.max(), 1e-9)
        seen = _corners(self._face_boxes, self.size)
        self._subjects = self.subjects = subjects or Subjects(with_headroom(seen))
        faces, heads = np.vstack([seen, self.subjects.heads[len(seen) :]]), self.subjects.heads
        kept = np.asarray((faces[:, 2:] > faces[:, :2]).all(1))
        self._wanted: np.ndarray | int = 1
        if self.remove is not None:
            unwanted = self._on_grid(self.remove)
            self._wanted = wanted = np.maximum(1 - 4 * blur(unwanted, 2), 0)  # an object's halo goes with it
            self.importance, self.bodies, self.subjects = self.importance * wanted, self.bodies * wanted, Subjects()
            kept[kept] = self.box_means(unwanted, faces[kept]) < 0.5
        self.faces, self.heads = faces[kept], heads[kept]
        self.face_count = int(kept[: len(seen)].sum())

    @cached_property
    def image(self) -> np.ndarray:
        return self._fetch()

    @property
    def aspect(self) -> float:
        return self.size[0] / self.size[1]

    def kept_width(self, size: Size) -> float:
        """Return the share of the width that fills `size` at full height without distortion."""
        return size[0] / size[1] / self.aspect

    def grey(self, size: Size) -> np.ndarray:
        """Return the luma at `size`, uint8."""
        small = resize(self.image, size).astype(np.uint16)
        return ((77 * small[..., 0] + 150 * small[..., 1] + 29 * small[..., 2] + 128) >> 8).astype(np.uint8)

    def largest_window(self, size: Size) -> tuple[float, float]:
        """Return the width and height, as fractions, of the largest window with the shape of `size`."""
        return min(1, self.kept_width(size)), min(1, 1 / self.kept_width(size))

    def room(self, size: Size) -> tuple[float, float]:
        """Return the width and height of the part of the largest window that will be seen."""
        width, height = self.largest_window(size)
        return width * self.visibility.extent[0], height * self.visibility.extent[1]

    def starts_showing(self, box: Window, extent: float, axis: int) -> tuple[float, float]:
        """Return the earliest and latest start, along an axis, of a window of this extent in which `box` is seen."""
        seen = self.visibility.window
        return box[axis + 2] - seen[axis + 2] * extent, box[axis] - seen[axis] * extent

    @cached_property
    def rigid_things(self) -> np.ndarray:
        """How surely each cell shows a person, an animal or a main object, whose shape must not change."""
        things = self.importance if self._maps["objects"] is None else self._on_grid(self._maps["objects"])
        return np.maximum(things, self._marked)

    @cached_property
    def indivisible(self) -> np.ndarray:
        """How surely each cell shows something that no cut may run through: a known subject, or lettering."""
        lettering = self._touched(self.subjects.lettering)
        return np.maximum(self._marked if self._by_contrast else self.rigid_things, lettering) * self._wanted

    @property
    def _marked(self) -> np.ndarray:
        people = np.maximum(self.bodies, self._touched(self.heads))
        return people if self.protect is None else np.maximum(people, self._on_grid(self.protect))

    @cached_property
    def looks(self) -> np.ndarray:
        """Each cell's red, green and blue from 0 to 1, and its texture: (GRID, GRID, 4)."""
        colours = resize(self.image, (GRID, GRID)) / np.float32(255)
        return np.concatenate([colours, TEXTURE * blur(self.detail, 1.5)[..., None]], -1)

    @cached_property
    def thumbnail(self) -> np.ndarray:
        return self.grey(fit_within(self.size, THUMBNAIL))

    @cached_property
    def detail(self) -> np.ndarray:
        """How plainly a change of shape shows in each cell, from 0 (flat) to 1."""
        return self._on_grid(np.tanh(gradient_strength(self.thumbnail) / 16))

    @cached_property
    def worth(self) -> np.ndarray:
        """The cost of losing each cell. It sums to 1, and a protect mask adds to that."""
        worth = (1 - BACKGROUND) * _shares(self.importance + 1e-9) + BACKGROUND / GRID**2
        return worth if self.protect is None else worth + PROTECTED_WORTH * _shares(self._on_grid(self.protect))

    @cached_property
    def unwanted(self) -> np.ndarray:
        """Equal shares, summing to 1, in the cells that the remove mask touches. All zero without one."""
        return _shares(self._on_grid(np.zeros((1, 1)) if self.remove is None else self.remove) > 1e-3)

    @cached_property
    def rigidity(self) -> np.ndarray:
        """The cost of ruining each cell's shape: its worth, and more where distortion is easy to see."""
        detail = DETAIL_RIGIDITY * _shares(self.detail, at_least=0.1)
        return self.worth + detail + BODY_RIGIDITY * _shares(self.bodies, at_least=0.1)

    @cached_property
    def stiffness(self) -> np.ndarray:
        """The weight of each cell's shape in a least-squares warp: about 1 on average, and far more in a face."""
        stiffness = self.rigidity * GRID**2 + FACE_STIFFNESS * self.face_mask + self.bodies
        return stiffness if self.remove is None else stiffness * (1 - 0.99 * self._on_grid(self.remove))

    @cached_property
    def face_mask(self) -> np.ndarray:
        """1 in every cell that a face touches, and less in the rest of the head."""
        return np.maximum(self._touched(self.faces), HAIR * self._touched(self.heads))

    @cached_property
    def face_weights(self) -> np.ndarray:
        """Each face's share of the face damage. Bystanders in the distance count less."""
        extents = (self.faces[:, 2:] - self.faces[:, :2]) * self.size / max(self.size)
        weights = np.minimum(np.maximum(extents[:, 0], extents[:, 1]) / FULL_FACE, 1)
        return weights / np.maximum(weights.sum(), 1)

    @cached_property
    def face_worth(self) -> np.ndarray:
        areas = (self.faces[:, 2:] - self.faces[:, :2]).prod(1) * GRID**2
        return areas * self.box_means(self.worth, self.faces)

    @cached_property
    def lines(self) -> np.ndarray:
        """Points along each long straight edge, (n, points, 2), in fractions."""
        return find_lines(np.ascontiguousarray(self.thumbnail))

    @cached_property
    def edge_groups(self) -> np.ndarray:
        """Points along stretches of outlines, like `lines`."""
        return find_edge_groups(np.ascontiguousarray(self.thumbnail))

    def box_means(self, values: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        """Return the mean of a grid map inside each box (left, top, right, bottom)."""
        if not len(boxes):
            return np.zeros(0)
        down, across = self._box_cells(boxes)
        return ((down @ values) * across).sum(1) / (down.sum(1) * across.sum(1))

    @cached_property
    def transposed(self) -> "Content":
        """The content of the same photo with x and y exchanged."""
        maps: dict[str, Any] = {name: None if values is None else values.T for name, values in self._maps.items()}
        flipped = Content(
            lambda: self.image.swapaxes(0, 1),
            faces=self._face_boxes[:, [1, 0, 3, 2]],
            subjects=self._subjects.transposed(),
            size=self.size[::-1],
            visibility=self.visibility.transposed(),
            device=self.device,
            **maps,
        )
        flipped.thumbnail = self.thumbnail.T  # which spares shrinking the photo again
        flipped._by_contrast = self._by_contrast
        return flipped

    def narrowing(self, plan: Callable[["Content", Size], Warp], size: Size) -> Warp:
        """Run a planner that can only make a photo narrower, on the photo's side if it must get wider."""
        if self.kept_width(size) == 1:
            return AxisWarp.of_window(WHOLE)
        return plan(self, size) if self.kept_width(size) < 1 else plan(self.transposed, size[::-1]).transposed()

    def _on_grid(self, values: np.ndarray) -> np.ndarray:
        return resize_map(values, (GRID, GRID))

    def _mask(self, mask: np.ndarray | None) -> np.ndarray | None:
        return mask if mask is not None and mask.any() else None

    def _touched(self, boxes: np.ndarray) -> np.ndarray:
        down, across = self._box_cells(boxes)
        return (down.T @ across > 0).astype(np.float32)

    def _box_cells(self, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return cell_overlaps(boxes[:, 1], boxes[:, 3], GRID), cell_overlaps(boxes[:, 0], boxes[:, 2], GRID)


def _corners(boxes: np.ndarray, size: Size) -> np.ndarray:
    return np.clip(np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]) / (size * 2), 0, 1)


def with_headroom(faces: np.ndarray) -> np.ndarray:
    """Widen faces to take in hair, ears and chin. Boxes are left, top, right and bottom, in fractions of the photo."""
    return np.clip(faces + np.tile(faces[:, 2:] - faces[:, :2], 2) * HEADROOM, 0, 1)


def _shares(values: np.ndarray, at_least: float = 1e-12) -> np.ndarray:
    """Scale a grid map to sum to 1, or to less if its mean is below `at_least`."""
    return values / np.maximum(values.sum(), at_least * GRID**2)
