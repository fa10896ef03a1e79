"""What the browser may ask of a collage. An action names items and pages by their ids, and points on the canvas."""

from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from collage.apps.limits import check_canvas
from collage.apps.web.looks import KINDS
from collage.errors import CollageError
from collage.options import Design, styles
from collage.options.directions import MOST_WEIGHT
from collage.pages import outlines
from collage.pages.items import PhotoItem
from collage.project.editor import Editor

BRUSH = 0.07  # radius, as a share of a photo's width on the page
Number = Annotated[float, Field(ge=-1000, le=1000)]
# These mean the same whatever the picture shows by now, so they are done even if another tab has changed it.
BLIND = {"take", "drop", "dismiss", "look", "samples", "restyle", "resize", "choose", "add_text", "edit_text"}


class Action(BaseModel):
    """`seen` is the revision that was on the screen. Points and shifts are in fractions of the canvas."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    kind: str
    key: str = Field(max_length=60)
    tab: str = Field(max_length=60)
    seen: int
    page: int | None = None
    item: int | None = None
    other: int | None = None  # an item, or a page
    axis: int = Field(0, ge=0, le=1)
    to: Number | None = None
    by: Number = 0
    shift: tuple[Number, Number] = (0, 0)
    angle: Number = 0
    scale: float = Field(1, gt=0.01, le=100)
    points: list[tuple[Number, Number]] = Field([], max_length=2000)
    value: str | int = ""
    changes: dict[str, Any] = {}


def apply(editor: Editor, action: Action) -> None:
    """Take the step, on an editor that is turned to the action's page."""
    match action.kind:
        case "add_page" | "delete_page" as kind:
            getattr(editor, kind)()
        case "move_page":
            editor.move_page(editor.page, min(max(editor.page + int(action.by), 0), len(editor.project.pages) - 1))
        case "edit_page":
            editor.edit_page(**action.changes)
        case "divider":
            _move_divider(editor, action)
        case "choose" if action.value in KINDS:
            editor.restyle(**KINDS[str(action.value)] | ({"order": "free"} if editor.project.design.book else {}))
        case "restyle":
            _restyle(editor, action.changes)
        case "resize":
            check_canvas(editor.project.design_at(str(action.value)).full_size)
            editor.resize(str(action.value))
        case "unset" if action.value in ("background_photo", "logo"):
            (editor.set_logo if action.value == "logo" else editor.set_background)(None)
        case "pick":
            editor.pick(int(action.value))
        case "add_text":
            editor.add_text("Your text", box=(0.3, 0.42, 0.4, 0.16))
        case "edit_text":
            editor.edit_text(action.item or 0, **action.changes)
        case "place_text":
            editor.place_text(action.item or 0, *action.shift, action.angle, action.scale)
        case "remove_text":
            editor.remove_text(action.item or 0)
        case _:
            _apply_to_photo(editor, item_of(editor, action.item), action)


def item_of(editor: Editor, id: int | None) -> PhotoItem:
    for page in editor.project.pages:
        for item in page.photo_items:
            if item.id == id:
                return item
    raise CollageError("That photo is no longer in the collage.")


def _apply_to_photo(editor: Editor, item: PhotoItem, action: Action) -> None:
    photo = item.photo_id
    match action.kind:
        case "remove" | "turn" | "mend" | "bring_forward" | "break_before" as kind:
            getattr(editor, kind)(photo)
        case "swap":
            editor.swap(photo, item_of(editor, action.other).photo_id)
        case "move":
            editor.move_to_page(photo, [page.id for page in editor.project.pages].index(action.other or 0))
        case "place":
            editor.place(photo, *action.shift, action.angle, action.scale)
        case "pan":
            start, end = _in_photo(editor, item, [(0, 0), action.shift])
            editor.pan(photo, end[0] - start[0], end[1] - start[1], action.scale)
        case "paint" | "erase" as kind:
            getattr(editor, kind)(photo, _in_photo(editor, item, action.points), BRUSH)
        case "direct":
            editor.direct(photo, **action.changes)
        case "weigh":
            editor.direct(photo, weight=min(max(item.direction.weight * action.scale, 1 / MOST_WEIGHT), MOST_WEIGHT))
        case "reset":
            editor.direct(photo, zoom=1, pan=None, keep=(), carrier=None)
        case _:
            raise CollageError(f"There is no action {action.kind!r:.40}.")


def _in_photo(editor: Editor, item: PhotoItem, points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Take points of the canvas to fractions of a photo's cell. The right half of a spread is one page further on."""
    page, _ = editor.project.find(item.photo_id)
    placement = editor.project.planned(page).planner.view_of(item).placement  # inside its border, above its caption
    design = editor.project.design
    if not points:
        return []
    pixels = np.array([points], float) * design.full_size
    if item not in editor.current_page.items and page.bleeds:
        pixels[..., 0] += design.size[0]
    return [(x, y) for x, y in (outlines.in_item(placement, pixels)[0] / placement.size).tolist()]


def _move_divider(editor: Editor, action: Action) -> None:
    """A divider is named by an item whose left or upper edge it is, which holds however the dividers move."""
    page, design = editor.current_page, editor.project.design
    ids, length = [item.id for item in page.photo_items], design.full_size[action.axis]
    for index, divider in enumerate(editor.dividers()):
        if divider.axis == action.axis and action.item in [ids[at] for at in divider.after]:
            area = page.area(design)
            now = area.to_canvas(action.axis, divider.position) / length
            wanted = now + action.by if action.to is None else action.to
            return editor.move_divider(index, area.to_region(action.axis, wanted * length))
    raise CollageError("That gap is no longer there.")


def _restyle(editor: Editor, changes: dict[str, Any]) -> None:
    """Each value is checked by itself first, since the editor would take any other text for a file on the server."""
    design = editor.project.design
    for name, value in changes.items():
        if name == "style":
            styles.named(str(value))
        else:
            Design.checked(**{"size": design.size, "dpi": design.dpi, name: value})
    editor.restyle(**changes)
    check_canvas(editor.project.design.full_size)
