"""The `collage` command. Heavy imports wait until a command runs."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import collage

app = typer.Typer(
    help="Photo collages that keep what matters in every photo.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Photos = Annotated[
    list[Path], Argument(help="Photos, or folders of them.", metavar="PHOTO_OR_FOLDER...", readable=False)
]
Photo = Annotated[Path, Argument(readable=False)]
Output = Annotated[Path, Option("--output", "-o", help="The file to write: .jpg, .png, .webp or .tif.")]
Size = Annotated[str, Option(metavar="WxH", help="Width and height in pixels.")]
Carrier = Annotated[
    str,
    Option(help="How a photo is fitted: auto, crop, scale, pad, seam, aad, multiop, shiftmap, filtering, sns or warp."),
]
Cache = Annotated[bool, Option(help="Reuse and store analyses.")]
Device = Annotated[str, Option(help="auto, cpu or cuda.")]
ModelDir = Annotated[Path | None, Option(help="A folder with DINOv2-small's model.safetensors, to use offline.")]


@app.command()
def make(
    photos: Photos,
    output: Output,
    size: Size = "3600x2400",
    layout: Annotated[str, Option(help="auto (a searched mosaic) or grid.")] = "auto",
    carrier: Carrier = "auto",
    gap: Annotated[int, Option(help="White pixels between and around the photos.")] = 0,
    seed: Annotated[int, Option(help="Another seed gives another arrangement.")] = 0,
    cache: Cache = True,
    device: Device = "auto",
    model_dir: ModelDir = None,
) -> None:
    """Make a collage."""
    from collage.output import check_destination, is_own_work, is_same_file
    from collage.sources import expand

    with _reporting() as progress:
        options = _checked("CollageOptions", size=size, layout=layout, carrier=carrier, gap=gap, seed=seed)
        sources = expand(photos)
        if is_own_work(output):  # the result of an earlier run, lying among the photos
            sources = [source for source in sources if not is_same_file(source, output)]
        check_destination(output, options["size"], sources)
        result = collage.make(sources, **options, **_scoring(cache, device, model_dir), progress=progress)
        _name_skipped(result.skipped)
        result.save(output)
    typer.echo(f"Wrote {output}: {len(result.cells)} photo{'s' * (len(result.cells) != 1)}.")


@app.command()
def demo(output: Output = Path("demo.jpg"), model_dir: ModelDir = None) -> None:
    """Make a collage of sample photos."""
    from collage.samples import sample_photos

    make(sample_photos(), output, size="1200x720", gap=8, model_dir=model_dir)


@app.command()
def retarget(
    photo: Photo,
    output: Output,
    size: Size,
    carrier: Carrier = "auto",
    protect: Annotated[Path | None, Option(help="A mask of what must stay: white on black.")] = None,
    remove: Annotated[Path | None, Option(help="A mask of what must go: white on black.")] = None,
    exact: Annotated[bool, Option("--exact", help="For seam: carve whole pixels at full size.")] = False,
    energy: Annotated[str | None, Option(help="For aad: asap (the default) or arap.")] = None,
    fill: Annotated[str | None, Option(help="For pad: a colour, such as white or #204060, instead of a blur.")] = None,
    cache: Cache = True,
    device: Device = "auto",
    model_dir: ModelDir = None,
) -> None:
    """Fit one photo to a new size."""
    from collage.output import check_destination

    with _reporting():
        options = _checked("RetargetOptions", size=size, carrier=carrier)
        check_destination(output, options["size"], [photo, protect, remove])
        options |= {name: value for name, value in (("exact", exact), ("energy", energy), ("fill", fill)) if value}
        fitted = collage.retarget(
            photo, **options, protect=protect, remove=remove, **_scoring(cache, device, model_dir)
        )
        fitted.save(output)
    typer.echo(f"Wrote {output}: carrier {fitted.carrier}, damage {fitted.damage.total:.3f}.")


@app.command()
def compare(
    photo: Photo,
    size: Size,
    output: Output = Path("compare.jpg"),
    cache: Cache = True,
    device: Device = "auto",
    model_dir: ModelDir = None,
) -> None:
    """Write a sheet of every carrier's result, with its quality and time."""
    from collage.output import check_destination
    from collage.report import damage_table

    with _reporting() as progress:
        check_destination(output, (1, 1), [photo])
        comparison = collage.compare(photo, size, **_scoring(cache, device, model_dir), progress=progress)
        comparison.save(output)
    typer.echo(damage_table((f"{t.carrier} ({1000 * t.seconds:.0f} ms)", t.damage) for t in comparison.trials))
    typer.echo(f"Wrote {output}.")


@app.command()
def assess(
    source: Photo,
    results: Annotated[list[Path], Argument(help="Retargeted versions of it, by any tool.", readable=False)],
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    cache: Cache = True,
    device: Device = "auto",
    model_dir: ModelDir = None,
) -> None:
    """Score retargeted images against their source, from 0 to 1, and say what each one harmed."""
    from collage.report import damage_record, damage_table

    rows = []
    with _reporting() as progress:
        damages = collage.assess_damage(source, results, **_scoring(cache, device, model_dir))
        for result, damage in zip(results, damages, strict=True):
            rows.append((str(result), damage))
            progress("Assessing", len(rows), len(results))
    typer.echo(json.dumps([damage_record(*row) for row in rows]) if as_json else damage_table(rows))


@app.command()
def score(
    photos: Photos,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with face boxes and loss curves.")] = False,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    maps: Annotated[Path | None, Option(metavar="FOLDER", help="Write each photo's maps there, as overlays.")] = None,
    testable: Annotated[bool, Option("--testable", help="Only photos that suit testing a new method.")] = False,
    cache: Cache = True,
    device: Device = "auto",
    model_dir: ModelDir = None,
) -> None:
    """Say how well each photo survives a change of shape, from 0 to 1."""
    from collage import report
    from collage.overlays import write_maps

    if as_json and as_csv:
        raise typer.BadParameter("Choose --json or --csv, not both.")
    with _reporting() as progress:
        scores = collage.score(photos, **_scoring(cache, device, model_dir), progress=progress)
        listed = list(filter(report.suits_testing, scores.photos)) if testable else scores.photos
        for done, _ in enumerate(write_maps(listed, maps) if maps and listed else (), 1):
            progress("Drawing", done, len(listed))
    _name_skipped(scores.skipped)
    if as_json:
        typer.echo(json.dumps(list(map(report.score_record, listed))))
    else:
        typer.echo(report.score_csv(listed) if as_csv else report.score_table(listed))


@app.command()
def serve(port: Annotated[int, Option(min=1, max=65535)] = 8501) -> None:
    """Start the web app, for this computer only."""
    from collage.web.server import run

    run(port)


def _checked(model: str, **values: Any) -> dict[str, Any]:
    from collage import options

    return dict(getattr(options, model).checked(**values).model_dump(include=set(values)))


def _scoring(cache: bool, device: str, model_dir: Path | None) -> dict[str, Any]:
    return {"cache": cache, "device": device, "model_dir": model_dir}


def _name_skipped(skipped: Iterable[object]) -> None:
    for photo in skipped:
        typer.echo(f"Skipped {photo}", err=True)


@contextmanager
def _reporting() -> Iterator[Callable[[str, int, int], None]]:
    """Show progress on a terminal, and turn the errors meant for users into a message and exit status 1."""
    from tqdm import tqdm

    from scoring import ModelError

    logging.basicConfig(format="%(message)s")
    logging.getLogger("scoring").setLevel(logging.INFO)
    bars: dict[str, Any] = {}

    def progress(stage: str, done: int, total: int) -> None:
        if stage not in bars:
            bars[stage] = tqdm(desc=stage, total=total, unit="", leave=False, disable=None)
        bars[stage].update(done - bars[stage].n)
        if done == total:
            bars.pop(stage).close()

    try:
        yield progress
    except (collage.CollageError, ModelError) as error:
        for bar in bars.values():
            bar.close()
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None
