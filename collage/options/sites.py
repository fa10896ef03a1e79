"""What the sites behind some size presets draw over a picture. The measures are generous estimates."""

from typing import NamedTuple


class Overlays(NamedTuple):
    """Bands along the top and the bottom, and the profile picture's left, top, right and bottom, all in fractions."""

    top: float = 0.0
    bottom: float = 0.0
    avatar: tuple[float, float, float, float] | None = None


OVERLAYS = {
    "none": Overlays(),
    "story": Overlays(top=0.135, bottom=0.135),
    "xheader": Overlays(avatar=(0.0, 0.62, 0.27, 1.0)),
    "linkedinbanner": Overlays(avatar=(0.0, 0.42, 0.26, 1.0)),
    "facebookcover": Overlays(avatar=(0.0, 0.7, 0.22, 1.0)),
}
