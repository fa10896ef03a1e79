"""Read a user's protect or remove mask, or draw one from brush strokes."""

from collections.abc import Sequence

import numpy as np

from carriers.backend.maps import centres
from carriers.measure.content import GRID
from carriers.retargeting import check_map
from carriers.sizes import Size
from collage.errors import CollageError
from collage.photos.photo import Photo
from collage.photos.sources import Source


def read_mask(mask: Source | None, role: str, size: Size) -> np.ndarray | None:
    """Return a 2-D boolean mask. Bright marks it; in a picture with transparency, whatever is painted does."""
    if mask is None:
        return None
    if isinstance(mask, np.ndarray) and mask.ndim == 2:
        try:
            marked = check_map(role, mask) > 0.5
        except ValueError as error:
            raise CollageError(str(error)) from None
    else:
        pixels = Photo(mask, f"the {role} mask").working_copy()
        marked = (pixels.rgb.max(2) if pixels.alpha is None else pixels.alpha) > 127
    height, width = marked.shape
    if abs(width * size[1] - height * size[0]) > 0.02 * width * size[1] + max(size):
        raise CollageError(f"The {role} mask must have the shape of the upright photo, which is {size[0]}x{size[1]}.")
    if marked.all() or not marked.any():
        amount = "all" if marked.all() else "none"
        raise CollageError(f"The {role} mask marks {amount} of the photo. Paint it white on black, or on transparency.")
    return marked


def painted_mask(discs: Sequence[tuple[float, float, float]], aspect: float) -> np.ndarray | None:
    """Draw discs, given by x, y and radius. The radius is a fraction of the width, as x is."""
    if not discs:
        return None
    mask, at = np.zeros((GRID, GRID), bool), centres(GRID)
    for x, y, radius in discs:
        mask |= np.hypot(at - x, (at[:, None] - y) / aspect) <= max(radius, max(1, 1 / aspect) / GRID)
    return mask
