"""What the sites behind some size presets draw over a picture. The measures are generous estimates."""

from typing import Any, NamedTuple

from collage.options.sizes import plain_name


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


def checked_site(name: str) -> str:
    if plain_name(name) not in OVERLAYS:
        raise ValueError(f"Choose {', '.join(OVERLAYS)}, not {name!r}.")
    return plain_name(name)


def site_of(size: Any) -> str:
    """Return the site whose preset a size is given as, or "none"."""
    return plain_name(size) if isinstance(size, str) and plain_name(size) in OVERLAYS else "none"
