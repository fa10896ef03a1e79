"""A photo's border, lower edge and shadow, in pixels."""

from typing import NamedTuple

from carriers.sizes import Size
from collage.options import Design
from collage.options.sizes import parse_share
from collage.pages.items import Placement

PILE_BORDER, PILE_SHADOW, PILE_LOWER_EDGE = "3%", "3.5%", "14%"
WIDEST = 0.25  # of a photo's short side


class Edges(NamedTuple):
    border: int
    lower: int  # added to the border below the photo
    shadow: float

    @classmethod
    def of(cls, design: Design, size: tuple[float, float]) -> "Edges":
        """Return those of an item of this size. A pile has a border and a shadow unasked, and a blend has none."""
        if design.layout == "blend":
            return cls(0, 0, 0)

        def pixels(length: int | str | None, in_a_pile: int | str = 0) -> float:
            if length is None:
                length = in_a_pile if design.layout == "pile" else 0
            share = parse_share(length)
            return min(float(length) if share is None else share * min(size), WIDEST * min(size))

        border = pixels(design.border, PILE_BORDER)
        lower = pixels(design.lower_edge or None, PILE_LOWER_EDGE if design.caption_position == "beneath" else 0)
        return cls(int(border + 0.5), int(lower), pixels(design.shadow, PILE_SHADOW))

    def inner_size(self, size: Size) -> Size:
        return max(1, size[0] - 2 * self.border), max(1, size[1] - 2 * self.border - self.lower)


def inside_border(placement: Placement, design: Design) -> Placement:
    """Return the part of an item that shows its photo."""
    edges, (width, height) = Edges.of(design, placement.size), placement.size
    if not (edges.border or edges.lower):
        return placement
    if placement.clip and not placement.angle:
        from collage.pages.polygon_cells import inset  # only such cells need shapely

        return inset(placement, edges.border, edges.lower)
    inner_width, inner_height = edges.inner_size(placement.size)
    right, bottom = edges.border + inner_width, edges.border + inner_height
    part = placement.part((edges.border / width, edges.border / height, right / width, bottom / height))
    return part.in_box((round(part.box[0]), round(part.box[1]), inner_width, inner_height))


def lower_edge_of(placement: Placement, design: Design) -> Placement | None:
    """Return where a caption goes on a print's lower edge, if it has one that is straight."""
    edges, (width, height) = Edges.of(design, placement.size), placement.size
    if not edges.lower or placement.clip:
        return None
    side, room = max(edges.border, 0.03 * width) / width, (edges.lower + edges.border) / height
    return placement.part((side, 1 - 0.88 * room, 1 - side, 1 - 0.12 * room))


def inner_radius(placement: Placement, design: Design) -> int:
    """Return the radius of a photo's corners inside its border."""
    return max(0, design.corners - Edges.of(design, placement.size).border)
