"""Commands that make collages."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import collage
from collage.apps.cli import parameters as shared
from collage.apps.cli.terminal import name_skipped, reporting, say
from collage.errors import CollageError

if TYPE_CHECKING:
    from collage.options import Design
    from collage.photos.album import Progress
    from collage.project.saving import Target

Names = list[str] | None
SavePlan = Annotated[
    Path | None,
    Option(
        parser=shared.home_path,
        metavar="PATH",
        help="Also write a .json plan, or a .collage file that holds the photos too.",
    ),
]
FLAGS = {"bigger": {"weight": 2}, "smaller": {"weight": 0.5}, "uncut": {"uncut": True}}
VALUES = {"pin": "cell", "fit": "carrier", "zoom": "zoom", "pan": "pan", "caption": "caption"}


def make(
    photos: shared.Photos,
    output: shared.Output,
    size: shared.Size = "3600x2400",
    dpi: shared.Dpi = 300,
    layout: shared.Layout = "auto",
    carrier: shared.Carrier = "auto",
    seed: Annotated[int, Option(help="Another seed gives another arrangement.")] = 0,
    order: Annotated[str, Option(help="free, or keep the order: given, or time (of capture).")] = "free",
    placement: Annotated[str, Option(help="optimal, or for comparison greedy or blind.")] = "optimal",
    gap: shared.Gap = "0",
    margin: Annotated[str | None, Option(metavar="LENGTH", help="Around the photos. By default, the gap.")] = None,
    corners: Annotated[str, Option(metavar="LENGTH", help="The radius of each photo's corners.")] = "0",
    bleed: Annotated[str, Option(metavar="LENGTH", help="Added on every side, for the printer to trim.")] = "0",
    background: Annotated[str, Option(help="A colour, or transparent.")] = "white",
    background_photo: Annotated[Path | None, Option(help="A picture to lie behind the photos.")] = None,
    title: Annotated[str, Option(help="A line above the photos.")] = "",
    captions: Annotated[str, Option(help="Caption every photo with its name or date.")] = "none",
    pick: Annotated[int | None, Option(metavar="N", help="Use only the best and most varied N.")] = None,
    per_page: Annotated[int | None, Option(metavar="N", help="Make numbered images, or one PDF.")] = None,
    pin: Annotated[Names, Option(metavar="PHOTO=CELL", help="Cells count from 1, in reading order.")] = None,
    bigger: Annotated[Names, Option(metavar="PHOTO", help="Give it twice the area.")] = None,
    smaller: Annotated[Names, Option(metavar="PHOTO", help="Give it half the area.")] = None,
    uncut: Annotated[Names, Option(metavar="PHOTO", help="Show all of it.")] = None,
    fit: Annotated[Names, Option(metavar="PHOTO=CARRIER", help="A carrier for this photo alone.")] = None,
    zoom: Annotated[Names, Option(metavar="PHOTO=FACTOR", help="Close in, from 1 to 8.")] = None,
    pan: Annotated[Names, Option(metavar="PHOTO=X,Y", help="The point to centre, in fractions.")] = None,
    caption: Annotated[Names, Option(metavar="PHOTO=TEXT", help="A caption for this photo.")] = None,
    alternatives: Annotated[int, Option(min=1, max=12, help="Write up to this many layouts, numbered.")] = 1,
    save_plan: SavePlan = None,
    overwrite: shared.Overwrite = False,
    cache: shared.Cache = True,
    device: shared.Device = "auto",
    model_dir: shared.ModelDir = None,
) -> None:
    """Make a collage. Each option that names a PHOTO may be repeated."""
    given = dict(locals())
    from collage.api import checked_options
    from collage.options import CollageOptions
    from collage.photos.album import files_of
    from collage.photos.sources import expand, without_earlier_output
    from collage.project.saving import Target, likely_page_count
    from collage.render.encoding import kind_of

    with reporting() as progress:
        options = {name: value for name, value in given.items() if name in CollageOptions.model_fields}
        wanted = checked_options(options | {"directions": _directions(given)})
        if alternatives > 1 and per_page:
            raise CollageError("Choose --alternatives or --per-page, not both.")
        kind_of(output.suffix, wanted.full_size)
        sources = without_earlier_output(expand(photos), output)
        files = files_of(sources)
        target = Target(output, save_plan, overwrite, [*files, *files_of([background_photo, layout])])
        target.check(likely_page_count(files, wanted), alternatives)
        machine = shared.machine(cache, device, model_dir)
        project = collage.arrange(
            sources, background_photo=background_photo, progress=progress, **machine, **dict(wanted)
        )
        name_skipped(project.skipped)
        name_skipped(project.left_out, "Left out")
        projects = project.alternatives(alternatives) if alternatives > 1 else [project]
        _write(projects, target, project.design, progress)


def demo(
    output: shared.Output = Path("demo.jpg"), overwrite: shared.Overwrite = False, model_dir: shared.ModelDir = None
) -> None:
    """Make a collage of sample photos."""
    from collage.photos.samples import sample_photos

    make(sample_photos(), output, size="1200x720", gap="8", overwrite=overwrite, model_dir=model_dir)


def render(
    plan: Annotated[Path, Argument(help="A .json plan or a .collage file.", readable=False)],
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", parser=shared.home_path, metavar="PATH", help="By default, the plan's name with .jpg."
        ),
    ] = None,
    size: Annotated[str | None, Option(metavar="WxH", help=shared.SIZE_HELP)] = None,
    dpi: Annotated[int | None, Option(help="By default, the plan's.")] = None,
    lock: Annotated[Names, Option(metavar="PHOTO", help="Keep its cell when shuffling.")] = None,
    shuffle: Annotated[bool, Option("--shuffle", help="Arrange the photos that are not locked anew.")] = False,
    save_plan: SavePlan = None,
    overwrite: shared.Overwrite = False,
    cache: shared.Cache = True,
    device: shared.Device = "auto",
    model_dir: shared.ModelDir = None,
) -> None:
    """Draw a saved collage again, at any size."""
    from collage.options import MachineOptions
    from collage.pages.arranging import find_photo
    from collage.photos.album import files_of
    from collage.project import destinations, plans
    from collage.project.saving import Target
    from collage.render.encoding import kind_of

    with reporting() as progress:
        machine = MachineOptions.checked(**shared.machine(cache, device, model_dir))
        contents = plans.read(plan.expanduser())
        design, pages = contents.design.resized(size, dpi), len(contents.pages)
        output = output or plan.with_suffix(".jpg")
        kind_of(output.suffix, design.full_size)
        # The plan is an input too, but --save-plan may update it.
        destinations.check_replaceable(destinations.page_paths(output, pages), [plan], overwrite=True)
        target = Target(output, save_plan, overwrite, files_of([*contents.photos, contents.background]))
        target.check(pages)
        editor = collage.Editor(collage.Project.of_contents(contents, machine, progress))
        locked = {find_photo(name, [slot.photo for slot in editor.project.slots]) for name in lock or ()}
        for page in range(len(editor.project.pages)):
            editor.page = page
            for photo in locked & {slot.photo.index for slot in editor.slots}:
                editor.direct(photo, locked=True)
            if shuffle:
                editor.shuffle()
        _write([editor.project], target, design, progress)


def _directions(given: dict[str, Any]) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = defaultdict(dict)

    def add(photo: str, fields: dict[str, Any]) -> None:
        for field, value in fields.items():
            if found[photo].setdefault(field, value) != value:
                raise CollageError(f"These directions conflict: {photo} has {field} {found[photo][field]} and {value}.")

    for option, fields in FLAGS.items():
        for photo in given[option] or ():
            add(photo, fields)  # type: ignore[arg-type]
    for option, field in VALUES.items():
        for photo, equals, value in (text.partition("=") for text in given[option] or ()):
            if not equals:
                raise typer.BadParameter(f"--{option} takes PHOTO=VALUE, not {photo!r}.")
            add(photo, {field: value.split(",") if option == "pan" else value})
    return found


def _write(projects: list["collage.Project"], target: "Target", design: "Design", progress: "Progress") -> None:
    for project, paths in zip(projects, target.save(projects, design, progress), strict=True):
        count, pages = len(project.slots), f" on {len(project.pages)} pages" * (len(project.pages) > 1)
        say(f"Wrote {paths[0]}{f' to {paths[-1]}' * (len(paths) > 1)}: {count} photo{'s' * (count != 1)}{pages}.")
    for plan in target.plans(len(projects)):
        say(f"Wrote {plan}.")
