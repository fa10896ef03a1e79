"""The command that fits photos to new sizes."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import collage
from collage.apps.cli.parameters import Overwrite, Photos, Values, fields_of, gathering, home_path, with_machine
from collage.apps.cli.terminal import name_skipped, reporting, say
from collage.errors import CollageError
from collage.options.crops import SIZES, CropOptions


@with_machine
@gathering("options", fields_of(CropOptions, without=["size"]))
def retarget(
    photos: Photos,
    size: Annotated[list[str], Option(help=f"{SIZES} May be repeated.")],
    output: Annotated[
        Path | None,
        Option("--output", "-o", parser=home_path, metavar="PATH", help="A folder or, for one photo, a file."),
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print each crop's rectangle. The carrier is then crop, unless you name one.")
    ] = False,
    file_type: Annotated[str | None, Option("--format", help="In a folder: jpg, png, webp, avif, tif or pdf.")] = None,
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
    """Fit photos to new sizes, or say where to crop them."""
    from tqdm import tqdm

    if not (output or as_json):
        raise typer.BadParameter("Give --output, --json or both.")
    options = ({"carrier": "crop"} if as_json else {}) | options | {"protect": protect, "remove": remove}
    options |= {name: value for name, value in (("exact", exact), ("energy", energy), ("fill", fill)) if value}
    crops, skipped = [], []
    with reporting() as progress:
        for result in collage.retarget_many(
            photos, size, output, format=file_type, overwrite=overwrite, progress=progress, **options, **machine
        ):
            if not isinstance(result, collage.Crop):
                skipped.append(result)
                continue
            crops.append(result.record())
            if not as_json:
                with tqdm.external_write_mode():
                    say(f"Wrote {result.file}: carrier {result.carrier}, damage {result.damage.total:.3f}.")
        if not crops:
            raise CollageError("\n".join(["No usable photo was found.", *map(str, skipped[:20])]))
    name_skipped(skipped)
    if as_json:
        typer.echo(json.dumps(crops))
    named = {os.path.expanduser(photo) for photo in photos}
    raise typer.Exit(any(photo.name in named for photo in skipped))
