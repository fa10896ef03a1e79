"""The parameters that several commands share."""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

SIZE_HELP = "Pixels (1920x1080), paper (A4, 'A4 landscape', 8x10in, 30x20cm) or a preset (story, instagram, 4k)."


def home_path(text: str) -> Path:
    """Read a path in which the shell left a ~, as it does after an equals sign."""
    return Path(os.path.expanduser(text))


Photos = Annotated[
    list[Path], Argument(help="Photos, or folders of them.", metavar="PHOTO_OR_FOLDER...", readable=False)
]
Photo = Annotated[Path, Argument(readable=False)]
Output = Annotated[
    Path,
    Option(
        "--output", "-o", parser=home_path, metavar="PATH", help="The file to write: .jpg, .png, .webp, .tif or .pdf."
    ),
]
Size = Annotated[str, Option(metavar="WxH", help=SIZE_HELP)]
Dpi = Annotated[int, Option(help="Pixels to the inch, for sizes on paper and in the file.")]
Layout = Annotated[str, Option(help="auto, rows, columns, grid, hero, or a template's name or file.")]
Carrier = Annotated[
    str,
    Option(help="How a photo is fitted: auto, crop, scale, pad, seam, aad, multiop, shiftmap, filtering, sns or warp."),
]
Gap = Annotated[str, Option(metavar="LENGTH", help="Between the photos: pixels, or a length such as 3mm.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Also replace files that this program did not write. Inputs are never replaced.")
]
Cache = Annotated[bool, Option(help="Reuse and store analyses.")]
Device = Annotated[str, Option(help="auto, cpu or cuda.")]
ModelDir = Annotated[Path | None, Option(help="A folder with DINOv2-small's model.safetensors, to use offline.")]


def machine(cache: bool, device: str, model_dir: Path | None) -> dict[str, Any]:
    return {"cache": cache, "device": device, "model_dir": model_dir}
