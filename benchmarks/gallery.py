"""Draw the README's gallery from the sample photos: ``python -m benchmarks.gallery``."""

from pathlib import Path

import numpy as np
import typer
from PIL import Image

import collage
from collage.lab.sheet import labelled_sheet
from collage.photos.samples import sample_photos

SIZE, SHOWN = (1200, 900), (480, 360)
LOOKS = (
    (18, {"shape": "heart", "gap": 8}),
    (18, {"shape_text": "40", "style": "party", "gap": 9, "border": 0}),
    (6, {"style": "polaroid"}),
    (6, {"layout": "blend"}),
    (5, {"layout": "comic", "style": "noir"}),
    (6, {"style": "glass"}),
)


def main(output: Path = Path("docs/pictures/gallery.jpg")) -> None:
    photos, tiles = collage.score(sample_photos()).photos * 3, []
    for count, options in LOOKS:
        image = Image.fromarray(collage.make(photos[:count], SIZE, **options).image).resize(
            SHOWN, Image.Resampling.LANCZOS
        )
        named = [f"--{name.replace('_', '-')} {value}" for name, value in options.items() if isinstance(value, str)]
        tiles.append((" ".join(named), "", np.asarray(image)))
    Image.fromarray(labelled_sheet(tiles)).save(output, quality=88)


if __name__ == "__main__":
    typer.run(main)
