"""Whether crops keep heads, signs and main subjects whole: ``python -m benchmarks.subjects KIT``."""

from collections.abc import Iterator

import numpy as np
import typer
from PIL import Image, ImageDraw, ImageFont

import collage
from benchmarks.common import Kit, print_machine, print_table
from benchmarks.peers import vips_source_xy
from carriers.sizes import halved
from scoring.training.datasets import Sample, load

WORDS = ("OPEN DAILY", "No Entry", "Happy Birthday", "SALE 50%", "Platform 9", "Welcome home", "-196 C", "FARM SHOP")
BOARDS = (("black", "white"), ("white", "#205030"), ("white", "#b02020"), ("#202060", "#f0e060"))
WHOLE = 0.98
Row = tuple[str, str]


def window_of(source_xy: np.ndarray) -> np.ndarray:
    return np.hstack([np.nanmin(source_xy, (0, 1)), np.nanmax(source_xy, (0, 1)) + 1])


def share_shown(window: np.ndarray, corners: np.ndarray) -> float:
    sides = np.minimum(window[2:], corners[2:]) - np.maximum(window[:2], corners[:2])
    return float(sides.clip(0).prod() / (corners[2:] - corners[:2]).prod())


def head_rows(pets: list[Sample]) -> Iterator[Row]:
    pets, whole = [sample for sample in pets if sample.animal_heads is not None], []
    for sample, photo in zip(pets, collage.score([sample.path for sample in pets]).photos, strict=True):
        x, y, width, height = sample.animal_heads[0] * (photo.analysis.size * 2)
        for size in halved(photo.analysis.size), (300, 300), (400, 200):
            room = np.multiply(size, np.divide(photo.analysis.size, size).min())
            if width <= room[0] and height <= room[1]:
                window = window_of(collage.retarget(photo, size).source_xy())
                whole.append(share_shown(window, np.array([x, y, x + width, y + height])) >= WHOLE)
    yield (
        f"a pet's head that fits is at least 98% shown ({len(whole)} half, square and 2:1 crops)",
        f"{np.mean(whole):.1%}",
    )


def with_sign(sample: Sample, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Draw a sign in a typeface and in words that training does not use. Return the photo and the words' box."""
    photo = Image.fromarray(sample.image())
    draw, words = ImageDraw.Draw(photo), WORDS[rng.integers(len(WORDS))]
    size = photo.width * rng.uniform(0.15, 0.35) / ImageFont.load_default(100).getlength(words) * 100
    font, (ink, board) = ImageFont.load_default(size), BOARDS[rng.integers(len(BOARDS))]
    corner = rng.uniform(8, photo.width - font.getlength(words) - 8), rng.uniform(4, photo.height - 1.4 * size)
    box = np.array(draw.textbbox(corner, words, font))
    draw.rectangle((box + 0.3 * size * np.array([-1, -1, 1, 1])).tolist(), board)
    draw.text(corner, words, ink, font)
    return np.asarray(photo), box


def sign_rows(samples: list[Sample]) -> Iterator[Row]:
    rng, shares = np.random.default_rng(0), []
    for sample in samples:
        photo, box = with_sign(sample, rng)
        shares.append(share_shown(window_of(collage.retarget(photo, halved(photo.shape[1::-1])).source_xy()), box))
    cut = np.mean([1 - WHOLE < share < WHOLE for share in shares])
    yield f"half crops that cut through a drawn sign ({len(shares)} photos)", f"{cut:.1%}"


def object_rows(name: str, samples: list[Sample]) -> Iterator[Row]:
    crops = {"`crop`": lambda path, size: collage.retarget(path, size, "crop").source_xy(), "libvips": vips_source_xy}
    collage.score([sample.path for sample in samples])
    for method, crop in crops.items():
        lost = []
        for sample in samples:
            mask = sample.objects() > 127
            left, top, right, bottom = np.rint(window_of(crop(sample.path, halved(mask.shape[::-1])))).astype(int)
            lost.append(1 - mask[top:bottom, left:right].sum() / max(mask.sum(), 1))
        yield f"{name}'s subjects lost to a half crop ({len(lost)} photos), {method}", f"{np.mean(lost):.1%}"


def main(kit: Kit, split: str = "test") -> None:
    print_machine()
    pets, osie, stanford, duts, ecssd = (
        load(kit / "data", name, split) for name in ("pets", "osie", "stanford-background", "duts", "ecssd")
    )
    rows = [*head_rows(pets), *sign_rows(osie + stanford), *object_rows("DUTS", duts), *object_rows("ECSSD", ecssd)]
    print_table(["measure", "result"], rows)


if __name__ == "__main__":
    typer.run(main)
