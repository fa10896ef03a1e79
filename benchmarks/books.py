"""Time and memory of whole books, as fresh commands: ``python -m benchmarks.books KIT``."""

import functools
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pikepdf
import typer
from PIL import ExifTags, Image

from benchmarks.common import Kit, peak_megabytes, print_machine, print_table, scratch, timed
from benchmarks.inputs import FOLDER, album


def dated_album(kit: Kit, count: int, kind: str = "large") -> list[Path]:
    """Return photos in occasions of about 20, a week apart. Each is a copy with an EXIF segment put in front."""
    (folder := FOLDER / f"dated-{kind}").mkdir(parents=True, exist_ok=True)
    rng, taken, paths = np.random.default_rng(0), datetime(2026, 1, 1, 9), []
    for index, source in enumerate(album(kit, count, kind)):
        taken += timedelta(days=7) if rng.random() < 0.05 else timedelta(minutes=3)
        paths.append(path := folder / f"{index}.jpg")
        if not path.exists():
            exif = Image.Exif()
            exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{taken:%Y:%m:%d %H:%M:%S}"
            segment = exif.tobytes()
            path.write_bytes(b"\xff\xd8\xff\xe1" + (len(segment) + 2).to_bytes(2) + segment + source.read_bytes()[2:])
    return paths


def row(photos: list[Path], *options: str) -> list[object]:
    with scratch() as folder:
        peaks, output = list[int](), folder / "book.pdf"
        command = functools.partial(peak_megabytes, "collage", "make", *photos, "--book", "-o", output, *options)
        new, seen = (timed(lambda: peaks.append(command())) for _ in range(2))
        with pikepdf.open(output) as pdf:
            pages = len(pdf.pages)
        return [len(photos), pages, f"{new:.1f}", f"{seen:.1f}", peaks[0], round(output.stat().st_size / 1e6)]


def main(kit: Kit) -> None:
    print_machine()
    many = dated_album(kit, 500)
    rows = (
        row(many[:count], *options) for count, *options in [(40,), (500, "--pages=60"), (500,), (500, "--pages=400")]
    )
    print_table(["photos of 12 MP", "pages", "s, new photos", "s, scored before", "peak MB", "PDF, MB"], rows)


if __name__ == "__main__":
    typer.run(main)
