"""The one measure of what a warp does to a photo."""

import math
from dataclasses import asdict, dataclass, replace

import numpy as np

from carriers.backend.maps import resize_map
from carriers.measure.bending import bent_edges, bent_lines
from carriers.measure.content import Content, Room
from carriers.measure.footprint import Footprint, footprint
from carriers.measure.framing import framing_damage
from carriers.measure.tears import tear_damage
from carriers.sizes import Size
from carriers.warps import AxisWarp, Warp

FACE_COST = 0.7  # chosen by judgement, not fitted, as is the rest unless it says otherwise
LINE_COST = 0.4
# Harm by the share of a face that is shown. Half a face is worse than none.
FACE_SHOWN = (0.0, 0.1, 0.3, 0.55, 0.88, 1.0)
FACE_HARM = (0.75, 0.95, 1.25, 1.25, 0.85, 0.0)
FACE_FORFEIT = (1.0, 1.0, 1.0, 1.0, 0.4, 0.0)  # of the worth of the part that is shown
CRAMPED_HARM = 0.3  # at most, for a whole face whose hair or chin meets the edge
CUT_HAIR = 3.0  # how quickly that is reached, by the share of the head that is cut
SHUNNED_HARM = 0.4  # added for showing none of a face that is too large to fit
SUBJECT_SQUEEZE = 0.035  # share of its width that a subject may lose; a change of 5% starts to show
VISIBLE_FACE_SQUEEZE = 0.085  # the benchmarks count a face as squeezed from 8%
# What people mind in each part. benchmarks/assessment.py fits these to their votes.
DISLIKES = {"lost": 1.0, "crushed": 2.7, "shrunk": 0.7, "faces": 0.2, "lines": 0.6, "edges": 0.7, "torn": 0.2}


@dataclass(frozen=True)
class Damage:
    """The parts of the damage. 0 is none; about 1 is ruin."""

    lost: float = 0.0  # share of the photo's worth that is not shown
    squeezed: float = 0.0  # worth whose shape is visibly changed; any squeeze past 1.5 counts in full
    crushed: float = 0.0  # how severe the squeezing is: it keeps growing where `squeezed` has levelled off
    shrunk: float = 0.0  # worth that is shown smaller than a crop would show it
    faces: float = 0.0  # faces and heads lost, sliced, cramped or squeezed
    framing: float = 0.0  # lettering cut, a sliver of a person, a body with no head, a main subject cut or cramped
    lines: float = 0.0  # straight lines bent or broken
    edges: float = 0.0  # outlines bent out of their shape
    torn: float = 0.0  # cuts: through a subject, between its parts, or across an edge or a change of texture
    blank: float = 0.0  # share of the output that shows no photo
    unwanted: float = 0.0  # what is left of something masked for removal

    @property
    def total(self) -> float:
        """What carriers and layouts minimise, in [0, 1]. It is strict: a result should not look edited at all."""
        harm = self.lost + self.squeezed + FACE_COST * self.faces + self.framing + LINE_COST * self.lines
        return math.tanh(harm + self.torn + self.blank + self.unwanted)

    @property
    def quality(self) -> float:
        """How people would rank the result among others that may all look edited, in [0, 1]. Higher is better."""
        return 1 - sum(self.deductions.values())

    @property
    def deductions(self) -> dict[str, float]:
        """What each part takes off the `quality`. With it, they add up to 1."""
        parts = asdict(self)
        disliked = {part: weight * parts[part] for part, weight in DISLIKES.items()} | {"blank": self.blank}
        harm = max(sum(disliked.values()), 1e-9)
        return {part: share * math.tanh(harm) / harm for part, share in disliked.items()}


def measure(content: Content, warp: Warp, size: Size) -> Damage:
    """Judge `warp`, drawn at `size`, by its geometry alone."""
    return judge(content, warp, size, footprint(warp, content.size, size, content.visibility))


def judge(content: Content, warp: Warp, size: Size, prints: Footprint) -> Damage:
    """Like `measure`, for a caller that already has the footprint."""
    return with_lines(without_lines(content, size, prints), content, warp, size, prints)


def without_lines(content: Content, size: Size, prints: Footprint) -> Damage:
    """Return every part but the lines, edges and tears, which are the slowest to judge."""
    severity = 1 - 1 / np.cosh(prints.squeeze / np.maximum(prints.shown, 1e-6))

    def boxes_shown(boxes: np.ndarray) -> np.ndarray:
        return content.box_means(prints.shown, boxes)

    def masks_shown(masks: np.ndarray) -> np.ndarray:
        return (masks * resize_map(prints.shown, masks.shape[:0:-1])).sum((1, 2)) / masks.sum((1, 2))

    face_shown, head_shown = boxes_shown(content.faces), boxes_shown(content.heads)
    faces = face_damage(content, face_shown, head_shown, content.room(size), face_squeeze(content, prints))
    return Damage(
        lost=float((content.worth * (1 - prints.shown)).sum()),
        squeezed=float((content.rigidity * prints.spoilt).sum()) if prints.spoilt.max() > 1e-9 else 0.0,
        crushed=float((content.worth * prints.shown * severity).sum()),
        shrunk=float((content.worth * prints.shrinking).sum()),
        faces=float(faces),
        framing=float(framing_damage(content, boxes_shown, masks_shown, content.room(size))),
        blank=prints.blank,
        unwanted=0.0 if content.remove is None else float(remnant_harm((content.unwanted * prints.shown).sum())),
    )


def with_lines(damage: Damage, content: Content, warp: Warp, size: Size, prints: Footprint) -> Damage:
    """Add the parts that only a warp that bends or cuts can have."""
    if isinstance(warp, AxisWarp) and warp.columns.shape[1] == warp.rows.shape[1] == 2:
        return damage
    torn = 0.0 if isinstance(warp, AxisWarp) else float(tear_damage(content, prints, size))
    lines, edges = float(bent_lines(content, prints, size)), float(bent_edges(content, prints, size))
    return replace(damage, lines=lines, edges=edges, torn=torn)


def remnant_harm(share_shown: np.ndarray) -> np.ndarray:
    """Even a sliver of an object that should be gone spoils the result."""
    return 1.5 * (share_shown + np.minimum(10 * share_shown, 1))


def face_damage(
    content: Content,
    face_shown: np.ndarray,
    head_shown: np.ndarray,
    room: Room,
    squeeze: np.ndarray | None = None,
) -> np.ndarray:
    """Sum the harm to the faces, which run along the last axis.

    `room` is the width and height of the window on offer. A face too large for it must be sliced, and then the more
    of it the better.
    """
    if not len(content.faces):
        return np.zeros(face_shown.shape[:-1])

    def by_share_shown(values: tuple[float, ...]) -> np.ndarray:
        return np.interp(face_shown, FACE_SHOWN, values)

    widths, heights = (content.faces[:, 2:] - content.faces[:, :2]).T
    fits = (widths <= room[0]) & (heights <= room[1])
    most_shown = np.minimum(room[0] / widths, 1) * np.minimum(room[1] / heights, 1)
    harm, shunned = by_share_shown(FACE_HARM), SHUNNED_HARM * np.maximum(1 - face_shown / most_shown, 0)
    harm = np.where(fits, harm, np.minimum(harm, FACE_HARM[0]) + shunned)
    harm = np.maximum(harm, np.minimum(CUT_HAIR * (1 - head_shown), CRAMPED_HARM))
    if squeeze is not None:
        harm = np.maximum(harm, squeezed_face_harm(squeeze))
    forfeit = fits * by_share_shown(FACE_FORFEIT) * face_shown * content.face_worth / FACE_COST
    return (harm * content.face_weights + forfeit).sum(-1)


def squeezed_face_harm(squeeze: np.ndarray) -> np.ndarray:
    """Nearly nothing up to 3%, which nobody sees, and nearly all at 12%."""
    return 1 - np.exp(-((squeeze / VISIBLE_FACE_SQUEEZE) ** 4))


def face_squeeze(content: Content, prints: Footprint) -> np.ndarray:
    """Return the mean squeeze over what is shown of each face."""
    shown = content.box_means(prints.shown, content.faces)
    return content.box_means(prints.squeeze, content.faces) / np.maximum(shown, 1e-6)
