"""Commands that work on single photos."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import collage
from collage.apps.cli.parameters import (
    Overwrite,
    Photo,
    Photos,
    Values,
    fields_of,
    gathering,
    home_path,
    with_machine,
)
from collage.apps.cli.terminal import name_skipped, reporting, say
from collage.options import RetargetOptions


@with_machine
@gathering("options", fields_of(RetargetOptions, only=["size"]))
def compare(
    photos: Photos,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            parser=home_path,
            metavar="PATH",
            help="The sheet to write; several are numbered.",
            show_default="compare.jpg, and none with --csv or --json",
        ),
    ] = None,
    carrier: Annotated[
        list[str] | None, Option("--carrier", "--carriers", help="Only these, such as crop,aad. May be repeated.")
    ] = None,
    results: Annotated[
        Path | None, Option(parser=home_path, metavar="FOLDER", help="Write each result there, at full size.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    overwrite: Overwrite = False,
    *,
    options: Values,
    machine: Values,
) -> None:
    """Fit photos with every carrier, and give each result's quality and time, with a summary."""
    from collage.lab import survey, survey_report

    _check_one_format(as_json, as_csv)
    sheet = output or (None if as_json or as_csv else Path("compare.jpg"))
    with reporting() as progress:
        files = survey.Files(sheet, results, overwrite)
        found = survey.survey(photos, options["size"], carrier, files, progress, machine)
    name_skipped(found.skipped)
    if as_json:
        typer.echo(json.dumps(survey_report.record(found)))
    elif as_csv:
        say(survey_report.as_csv(found))
    else:
        say(survey_report.table(found))
        say(f"Wrote {found.written[0]}{f' and {len(found.written) - 1} more' if found.written[1:] else ''}.")


@with_machine
def assess(
    source: Photo,
    results: Annotated[list[Path], Argument(help="Retargeted versions of it, by any tool.", readable=False)],
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    *,
    machine: Values,
) -> None:
    """Score retargeted images against their source, from 0 to 1, and say what each part takes off."""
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

    _check_one_format(as_json, as_csv)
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


def _check_one_format(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise typer.BadParameter("Choose --json or --csv, not both.")
