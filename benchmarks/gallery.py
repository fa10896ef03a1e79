"""Draw the manual's pictures from the sample photos: ``python -m benchmarks.gallery``."""

import tempfile
from pathlib import Path

import numpy as np
import pypdfium2
import typer
from PIL import ExifTags, Image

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
DAYS = {"At home": "03:14", "Space centre": "07:20"}
BOOK = (
    ("coffee.png", "At home", "First things first"),
    ("chelsea.png", "At home", ""),
    ("motorcycle_left.png", "At home", "Nearly ready for the road"),
    ("camera.png", "At home", "The photographer"),
    ("astronaut.png", "Space centre", ""),
    ("rocket.jpg", "Space centre", "On the pad"),
    ("hubble_deep_field.jpg", "Space centre", "Far away"),
    ("moon.png", "Space centre", "Closer"),
)


def gallery(output: Path) -> None:
    photos, tiles = collage.score(sample_photos()).photos * 3, []
    for count, options in LOOKS:
        image = Image.fromarray(collage.make(photos[:count], SIZE, **options).image).resize(
            SHOWN, Image.Resampling.LANCZOS
        )
        named = [f"--{name.replace('_', '-')} {value}" for name, value in options.items() if isinstance(value, str)]
        tiles.append((" ".join(named), "", np.asarray(image)))
    Image.fromarray(labelled_sheet(tiles)).save(output, quality=88)


def book(output: Path) -> None:
    """Make a book of two occasions, and show its PDF as a viewer draws it."""
    with tempfile.TemporaryDirectory() as folder:
        for at, (name, occasion, caption) in enumerate(BOOK):
            exif, path = Image.Exif(), Path(folder, occasion, f"{at}.jpg")
            exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2026:{DAYS[occasion]} 10:{at:02}:00"
            exif[ExifTags.Base.ImageDescription] = caption
            path.parent.mkdir(exist_ok=True)
            Image.open(sample_photos()[0].with_name(name)).convert("RGB").save(path, exif=exif, quality=95)
        options = {"size": (700, 700), "title": "Our year", "subtitle": "2026", "language": "en-GB", "pages": 6}
        pdf = collage.arrange(folder, captions="description", caption_size=13, **options).encode("pdf")
    pages = [page.render(460 / page.get_width()).to_pil() for page in pypdfium2.PdfDocument(pdf)]
    sheet = Image.new("RGB", (1460, 980), "#8a8f94")
    for page, (x, y) in zip(pages, [(20, 20), (20, 500), (519, 20), (980, 20), (519, 500), (980, 500)], strict=True):
        sheet.paste(page, (x, y))
    sheet.save(output, quality=88)


def main(folder: Path = Path("docs/pictures")) -> None:
    gallery(folder / "gallery.jpg")
    book(folder / "book.jpg")


if __name__ == "__main__":
    typer.run(main)
