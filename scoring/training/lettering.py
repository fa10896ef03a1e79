"""Training data for lettering: made-up words, drawn on photos as signs, prints and pages."""

import functools
import io

import numpy as np
import pymupdf_fonts
from PIL import Image, ImageDraw, ImageFont

FONTS = ("figo", "figbo", "figbi", "notos", "notosbo", "ubuntubo", "ubuntu", "spacembo", "cascadiab", "fimo")
LETTERS = list("eeeeetttaaaaooooiiinnnsssrrrhhlllddccuummfpgwybvkxjqz")


def with_lettering(pixels: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Draw one or two blocks of text. Return the picture, and a mask of the lines from 0 to 1."""
    photo, mask = Image.fromarray(pixels), Image.new("L", pixels.shape[1::-1])
    for _ in range(rng.integers(1, 3)):
        block, lines = _block(rng, photo.size)
        angle, squeeze = (rng.normal(0, 7), rng.uniform(0.65, 1.15)) if rng.random() < 0.5 else (0, 1)
        size = max(1, round(block.width * squeeze)), block.height
        block, lines = (each.resize(size).rotate(angle, Image.Resampling.BILINEAR, True) for each in (block, lines))
        corner = tuple(
            round(rng.uniform(-0.03 * side, max(0, 1.03 * side - own)))
            for side, own in zip(photo.size, block.size, strict=True)
        )
        photo.paste(block, corner, block)  # type: ignore[arg-type]
        mask.paste(255, corner, lines)  # type: ignore[arg-type]
    return np.asarray(photo), np.asarray(mask) / np.float32(255)


def _block(rng: np.random.Generator, room: tuple[int, int]) -> tuple[Image.Image, Image.Image]:
    is_page = rng.random() < 0.12
    height = round(max(room) * np.exp(rng.uniform(np.log(0.025), np.log(0.05 if is_page else 0.15))))
    font, width = _font(FONTS[rng.integers(len(FONTS))], max(6, height)), room[0] * rng.uniform(0.15, 0.8)
    count = rng.integers(4, 11) if is_page else rng.choice([1, 1, 1, 2, 3])
    lines, margin = [_line(rng, font, width) for _ in range(count)], round(height * rng.uniform(0.15, 0.9))
    size = round(max(map(font.getlength, lines))) + 2 * margin, round(1.25 * font.size * count) + 2 * margin
    ink, ground = _colours(rng)
    block = Image.new("RGBA", size, (*ground, 255 if is_page or rng.random() < 0.6 else 0))
    mask, outline = Image.new("L", size), int(rng.random() < 0.2)
    for index, line in enumerate(lines):
        corner = margin, margin + 1.25 * font.size * index
        ImageDraw.Draw(block).text(corner, line, ink, font, stroke_width=outline, stroke_fill=ground)
        ImageDraw.Draw(mask).rectangle((*corner, margin + font.getlength(line), corner[1] + 1.25 * font.size), 255)
    return block, mask


def _line(rng: np.random.Generator, font: ImageFont.FreeTypeFont, width: float) -> str:
    words: list[str] = []
    case = [str.upper, str.title, str.lower][rng.integers(3)]
    while not words or font.getlength(" ".join(words)) < 0.7 * width:
        word = "".join(rng.choice(LETTERS, rng.integers(2, 9))) if rng.random() < 0.87 else str(rng.integers(2030))
        words.append(case(word))
    return " ".join(words)


def _colours(rng: np.random.Generator) -> tuple[tuple[int, ...], tuple[int, ...]]:
    dark = rng.integers(0, 190, 3) * (rng.random(3) < 0.4) + rng.integers(0, 40)
    light = 255 - rng.integers(0, 190, 3) * (rng.random(3) < 0.2) - rng.integers(0, 50)
    ink, ground = (dark, light) if rng.random() < 0.5 else (light, dark)
    return tuple(ink.tolist()), tuple(ground.tolist())


@functools.cache
def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(io.BytesIO(_font_file(name)), size, layout_engine=ImageFont.Layout.BASIC)


@functools.cache
def _font_file(name: str) -> bytes:
    return bytes(pymupdf_fonts.myfont(name))
