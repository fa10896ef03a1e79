"""Commands that work on single photos."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import collage
from collage.apps.cli.parameters import Output, Overwrite, Photo, Photos, Values, fields_of, gathering, with_machine
from collage.apps.cli.terminal import name_skipped, reporting, say
from collage.options import RetargetOptions


@with_machine
@gathering("options", fields_of(RetargetOptions))
def retarget(
    photo: Photo,
    output: Output,
    protect: Annotated[Path | None, Option(help="A mask of what must stay: white on black.")] = None,
    remove: Annotated[Path | None, Option(help="A mask of what must go: white on black.")] = None,
    exact: Annotated[bool, Option("--exact", help="For seam: carve whole pixels at full size.")] = False,
    energy: Annotated[str | None, Option(help="For aad: asap (the default) or arap.")] = None,
    fill: Annotated[str | None, Option(help="For pad: a colour, such as white or #204060, instead of a blur.")] = None,
    overwrite: Overwrite = False,
    *,
    options: Values,
    machine: Values,
) -> None:
    """Fit one photo to a new size."""
    from collage.project.results import save_picture

    with reporting():
        options = dict(RetargetOptions.checked(**options))
        _check_output(output, options["size"], [photo, protect, remove], overwrite)
        options |= {name: value for name, value in (("exact", exact), ("energy", energy), ("fill", fill)) if value}
        fitted = collage.retarget(photo, **options, protect=protect, remove=remove, **machine)
        save_picture(output, fitted.encode, fitted.inputs, overwrite=overwrite)
    say(f"Wrote {output}: carrier {fitted.carrier}, damage {fitted.damage.total:.3f}.")


@with_machine
@gathering("options", fields_of(RetargetOptions, only=["size"]))
def compare(
    photo: Photo,
    output: Output = Path("compare.jpg"),
    overwrite: Overwrite = False,
    *,
    options: Values,
    machine: Values,
) -> None:
    """Write a sheet of every carrier's result, with its quality and time."""
    from collage.lab.report import damage_table
    from collage.project.results import save_picture

    with reporting() as progress:
        _check_output(output, (1, 1), [photo], overwrite)
        comparison = collage.compare(photo, options["size"], **machine, progress=progress)
        save_picture(output, comparison.encode, comparison.inputs, overwrite=overwrite)
    typer.echo(damage_table((f"{t.carrier} ({1000 * t.seconds:.0f} ms)", t.damage) for t in comparison.trials))
    say(f"Wrote {output}.")


@with_machine
def assess(
    source: Photo,
    results: Annotated[list[Path], Argument(help="Retargeted versions of it, by any tool.", readable=False)],
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    *,
    machine: Values,
) -> None:
    """Score retargeted images against their source, from 0 to 1, and say what each one harmed."""
    from collage.lab.report import damage_record, damage_table

    rows = []
    with reporting() as progress:
        damages = collage.assess_damage(source, results, **machine)
        for result, damage in zip(results, damages, strict=True):
            rows.append((str(result), damage))
            progress("Assessing", len(rows), len(results))
    say(json.dumps([damage_record(*row) for row in rows]) if as_json else damage_table(rows))


@with_machine
def score(
    photos: Photos,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with face boxes and loss curves.")] = False,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    maps: Annotated[Path | None, Option(metavar="FOLDER", help="Write each photo's maps there, as overlays.")] = None,
    testable: Annotated[bool, Option("--testable", help="Only photos that suit testing a new method.")] = False,
    overwrite: Overwrite = False,
    *,
    machine: Values,
) -> None:
    """Say how well each photo survives a change of shape, from 0 to 1."""
    from collage.lab import report
    from collage.lab.overlays import map_paths, write_maps
    from collage.photos.album import files_of
    from collage.photos.sources import expand, likely_photos
    from collage.project import destinations

    if as_json and as_csv:
        raise typer.BadParameter("Choose --json or --csv, not both.")
    with reporting() as progress:
        sources = expand(photos)
        files = files_of(sources)
        if maps and not testable:  # which photos are testable, and so the sheets' names, only scoring tells
            destinations.check_replaceable(map_paths(likely_photos(files), maps), files, overwrite=overwrite)
        scores = collage.score(sources, **machine, progress=progress)
        listed = list(filter(report.suits_testing, scores.photos)) if testable else scores.photos
        if maps and listed:
            write_maps(listed, maps, files, progress, overwrite=overwrite)
    name_skipped(scores.skipped)
    if as_json:
        typer.echo(json.dumps(list(map(report.score_record, listed))))
    else:
        say(report.score_csv(listed) if as_csv else report.score_table(listed))


def _check_output(output: Path, size: tuple[int, int], inputs: list[Path | None], overwrite: bool) -> None:
    from collage.photos.album import files_of
    from collage.project import destinations
    from collage.render.encoding import kind_of

    kind_of(output.suffix, size)
    destinations.check([output], files_of(inputs), overwrite=overwrite)
