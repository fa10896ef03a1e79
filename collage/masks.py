"""Read a user's protect or remove mask."""

import numpy as np

from carriers.fitted import check_map
from carriers.warps import Size
from collage.errors import CollageError
from collage.photo import Photo
from collage.sources import Source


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
        photo = Photo(mask, f"the {role} mask")
        opacity = photo.opacity()
        marked = (photo.working_copy()[0].max(2) if opacity is None else opacity) > 127
    height, width = marked.shape
    if abs(width * size[1] - height * size[0]) > 0.02 * width * size[1] + max(size):
        raise CollageError(f"The {role} mask must have the shape of the upright photo, which is {size[0]}x{size[1]}.")
    if marked.all() or not marked.any():
        amount = "all" if marked.all() else "none"
        raise CollageError(f"The {role} mask marks {amount} of the photo. Paint it white on black, or on transparency.")
    return marked
