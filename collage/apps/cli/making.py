"""Commands that make collages."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import collage
from collage.apps.cli.parameters import (
    COLLAGE_OPTIONS,
    Output,
    Overwrite,
    Photos,
    Values,
    gathering,
    home_path,
    with_free_texts,
    with_machine,
)
from collage.apps.cli.terminal import name_skipped, reporting, say, warn
from collage.errors import CollageError
from collage.options import Design, MachineOptions
from collage.options.values import SIZES

if TYPE_CHECKING:
    from collage.photos.album import Progress
    from collage.project.saving import Target

SavePlan = Annotated[
    Path | None,
    Option(
        parser=home_path,
        metavar="PATH",
        help="Also write a .json plan, or a .collage file that holds the photos too.",
    ),
]
# Each option that directs a photo: the fields of its `Direction` that a flag sets, or the one that takes its value.
FLAGS: dict[str, Values] = {
    "bigger": {"weight": 2},
    "smaller": {"weight": 0.5},
    "uncut": {"uncut": True},
    "page_break": {"page_break": True},
    "cover": {"cover": True},
}
VALUES = {"pin": "cell", "fit": "carrier", "zoom": "zoom", "pan": "pan", "caption": "caption"}


def _repeatable(metavar: str, help: str) -> tuple[Any, None]:
    return Annotated[list[str] | None, Option(metavar=metavar, help=help)], None


DIRECTING = {
    "pin": _repeatable("PHOTO=CELL", "Cells count from 1, in reading order."),
    "bigger": _repeatable("PHOTO", "Give it twice the area."),
    "smaller": _repeatable("PHOTO", "Give it half the area."),
    "uncut": _repeatable("PHOTO", "Show all of it."),
    "fit": _repeatable("PHOTO=CARRIER", "A carrier for this photo alone."),
    "zoom": _repeatable("PHOTO=FACTOR", "Close in, from 1 to 8."),
    "pan": _repeatable("PHOTO=X,Y", "The point to centre, in fractions."),
    "caption": _repeatable("PHOTO=TEXT", "A caption for this photo."),
    "page_break": _repeatable("PHOTO", "Start a book's page with it."),
    "cover": _repeatable("PHOTO", "Put it on a book's cover."),
}


@with_machine
@gathering("directing", DIRECTING)
@gathering("options", COLLAGE_OPTIONS)
def make(
    photos: Photos,
    output: Output,
    alternatives: Annotated[int, Option(min=1, max=12, help="Write up to this many layouts, numbered.")] = 1,
    save_plan: SavePlan = None,
    overwrite: Overwrite = False,
    *,
    options: Values,
    directing: Values,
    machine: Values,
) -> None:
    """Make a collage. Each option that names a PHOTO may be repeated."""
    from collage.apps.cli.head_start import head_start
    from collage.photos.sources import expand, without_earlier_output

    with reporting() as progress, head_start(without_earlier_output(expand(photos), output)) as sources:
        from collage.api import checked_options
        from collage.photos.album import files_of
        from collage.photos.option_files import PICTURES, with_files
        from collage.project.saving import Target, likely_page_count
        from collage.render.encoding import kind_of

        options, named = with_files(with_free_texts(options))
        pictures = {name: options.pop(name, None) for name in PICTURES}
        directions = _directions(directing)
        wanted = checked_options(options | ({"directions": directions} if directions else {}))
        if alternatives > 1 and wanted.is_paged:
            raise CollageError(f"Choose --alternatives or {'--book' if wanted.book else '--per-page'}, not both.")
        kind_of(output.suffix, wanted.full_size, wanted.profile)
        files = files_of(sources)
        target = Target(output, save_plan, overwrite, [*files, *named, *files_of(pictures.values())])
        target.check(likely_page_count(files, wanted), alternatives)
        project = collage.arrange(sources, **pictures, progress=progress, **machine, **dict(wanted))
        name_skipped(project.skipped)
        name_skipped(project.left_out, "Left out")
        projects = project.alternatives(alternatives) if alternatives > 1 else [project]
        _write(projects, target, project.design, progress)


@with_machine
def demo(output: Output = Path("demo.jpg"), overwrite: Overwrite = False, *, machine: Values) -> None:
    """Make a collage of sample photos."""
    from collage.photos.samples import sample_photos

    make(photos=sample_photos(), output=output, size="1200x720", gap="8", overwrite=overwrite, **machine)


@with_machine
def render(
    plan: Annotated[Path, Argument(help="A .json plan or a .collage file.", readable=False)],
    output: Annotated[
        Path | None,
        Option("--output", "-o", parser=home_path, metavar="PATH", help="By default, the plan's name with .jpg."),
    ] = None,
    size: Annotated[str | None, Option(metavar="WxH", help=SIZES)] = None,
    dpi: Annotated[int | None, Option(help="By default, the plan's.")] = None,
    profile: Annotated[Path | None, Option(help="Convert to this ICC profile of a printer's.")] = None,
    crop_marks: Annotated[
        bool | None, Option(help="In a PDF, mark where to trim. By default, as the plan says.")
    ] = None,
    quality: Annotated[int | None, Option(help="Of a JPEG, WebP or AVIF. By default, the plan's.")] = None,
    lock: Annotated[list[str] | None, Option(metavar="PHOTO", help="Keep its cell when shuffling.")] = None,
    shuffle: Annotated[bool, Option("--shuffle", help="Arrange the photos that are not locked anew.")] = False,
    save_plan: SavePlan = None,
    overwrite: Overwrite = False,
    *,
    machine: Values,
) -> None:
    """Draw a saved collage again, at any size."""
    from collage.pages.directing import find_photo
    from collage.photos.album import files_of
    from collage.project import destinations, plans
    from collage.project.saving import Target, for_printer
    from collage.render.encoding import kind_of

    with reporting() as progress:
        machine_options = MachineOptions.checked(**machine)
        stored = plans.read(plan.expanduser())
        design, _ = stored.plan.design.resized(size, dpi, stored.plan.exact_lengths)
        design, named = for_printer(design, profile, crop_marks, quality)
        output, pages = output or plan.with_suffix(".jpg"), len(stored.plan.pages)
        kind_of(output.suffix, design.full_size, design.profile)
        # The plan is an input too, but --save-plan may update it.
        destinations.check_replaceable(destinations.page_paths(output, pages), [plan], overwrite=True)
        target = Target(
            output, save_plan, overwrite, named + files_of([*stored.photos.values(), stored.background, stored.logo])
        )
        target.check(pages)
        editor = collage.Editor(collage.Project.from_plan(stored, machine_options, progress))
        for name in lock or ():
            editor.direct(find_photo(name, list(editor.project.photos.values())), locked=True)
        if shuffle:
            _shuffle_every_page(editor)
        _write([editor.project], target, design, progress)


def _shuffle_every_page(editor: "collage.Editor") -> None:
    for page in range(len(editor.project.pages)):
        editor.page = page
        try:
            editor.shuffle()
        except CollageError as error:
            say(f"Page {page + 1} stays as it is. {error}", err=True)


def _directions(given: dict[str, Any]) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = defaultdict(dict)

    def add(photo: str, fields: dict[str, Any]) -> None:
        for field, value in fields.items():
            if found[photo].setdefault(field, value) != value:
                raise CollageError(f"These directions conflict: {photo} has {field} {found[photo][field]} and {value}.")

    for option, fields in FLAGS.items():
        for photo in given.get(option, ()):
            add(photo, fields)
    for option, field in VALUES.items():
        for photo, equals, value in (text.partition("=") for text in given.get(option, ())):
            if not equals:
                raise typer.BadParameter(f"--{option} takes PHOTO=VALUE, not {photo!r}.")
            add(photo, {field: value.split(",") if option == "pan" else value})
    return found


def _write(projects: list["collage.Project"], target: "Target", design: "Design", progress: "Progress") -> None:
    for project, paths in zip(projects, target.save(projects, design, progress), strict=True):
        files = f"{paths[0]} to {paths[-1]}" if len(paths) > 1 else paths[0]
        photos = "1 photo" if len(project.photos) == 1 else f"{len(project.photos)} photos"
        pages = f" on {len(project.pages)} pages" if len(project.pages) > 1 else ""
        say(f"Wrote {files}: {photos}{pages}.")
    warn(warning for project in projects for warning in project.warnings_at(design))
    for plan in target.plans(len(projects)):
        say(f"Wrote {plan}.")
