"""Small jobs that take every path through the carriers, and looks that do so for pages."""

import carriers
from tests.pictures import box_map, clouds

SOURCE = (36, 24)
IMAGE = clouds(*SOURCE)
SUBJECT = {"importance": box_map(SOURCE, (2, 4, 9, 12), (24, 6, 10, 12)), "faces": [(3, 5, 7, 8)]}
MASKS = {"protect": box_map(SOURCE, (26, 8, 4, 4)), "remove": box_map(SOURCE, (16, 8, 3, 6))}

JOBS = {
    f"{carrier} {label}": {"carrier": carrier, "size": size, **guidance}
    for carrier in [*carriers.names(), "auto"]
    for label, size, guidance in (
        ("narrower", (20, 24), SUBJECT),
        ("shorter, unguided", (18, 7), {}),
        ("wider, masked", (44, 24), SUBJECT | MASKS),
    )
}
JOBS["shiftmap, with a cut"] = {
    "carrier": "shiftmap",
    "size": (22, 24),
    "importance": box_map(SOURCE, (1, 8, 5, 6), (30, 8, 5, 6)),
}
JOBS["seam exact"] = {"carrier": "seam", "size": (32, 24), "exact": True}
JOBS["auto, with fill"] = {"carrier": "auto", "size": (12, 24), **SUBJECT, "faces": [(3, 5, 7, 8), (25, 7, 7, 8)]}
LOOKS = {
    "mosaic": {},
    "translucent": {"gap": 3, "corners": 6, "background": "#0008", "title": "Summer", "captions": "name"},
    "directed": {"directions": {0: {"zoom": 1.5}, 1: {"uncut": True}, 2: {"keep": [(0.9, 0.5, 0.1)]}}},
    "banded": {"keep_clear": "story", "gap": 0, "style": "noir"},
    "shape": {"shape": "heart", "style": "glass"},
    "pile": {"style": "vintage"},
    "blend": {"style": "dream"},
}


def run(job, device):
    return carriers.retarget(IMAGE, **JOBS[job], device=device)
