"""Read PDFs back with PDFium, and make ICC profiles whose effect is known."""

import struct
import warnings
from typing import NamedTuple

import numpy as np
import pypdfium2
from skimage.color import lab2rgb, rgb2lab

from collage.photos.colour import SRGB_TAG


class Letter(NamedTuple):
    """In points, from the bottom left."""

    text: str
    size: float
    left: float
    bottom: float
    right: float
    top: float


def pages_of(pdf):
    return list(pypdfium2.PdfDocument(pdf))


def words_on(page):
    return " ".join(page.get_textpage().get_text_range().split())


def letters_on(page):
    text = page.get_textpage()
    found = [
        Letter(text.get_text_range(at, 1), pypdfium2.raw.FPDFText_GetFontSize(text, at), *text.get_charbox(at))
        for at in range(text.count_chars())
    ]
    return [letter for letter in found if letter.text.strip()]


def rendered(page, width):
    return np.asarray(page.render((width - 0.01) / page.get_width()).to_pil().convert("RGB"))


def swapping_profile():
    """An RGB profile in which the first channel is green, and the second red. It is as long as a printer's."""
    swapped = SRGB_TAG.replace(b"rXYZ", b"@XYZ").replace(b"gXYZ", b"rXYZ").replace(b"@XYZ", b"gXYZ")
    swapped += np.random.default_rng(0).bytes(40_000)
    return struct.pack(">I", len(swapped)) + swapped[4:]


def cmyk_profile():
    """A press whose cyan, magenta and yellow are exactly one minus sRGB's red, green and blue."""

    def grid(steps, axes):
        return np.indices([steps] * axes).reshape(axes, -1).T / (steps - 1)

    def table(values, inputs, steps):
        outputs, ramp = values.shape[1], bytes(range(256))
        head = b"mft1" + bytes(4) + bytes([inputs, outputs, steps, 0]) + (np.eye(3) * 65536).astype(">i4").tobytes()
        data = head + ramp * inputs + np.rint(values.clip(0, 255)).astype(np.uint8).tobytes() + ramp * outputs
        return data + bytes(-len(data) % 4)

    inks = grid(9, 4)
    to_lab = table(rgb2lab((1 - inks[:, :3]) * (1 - inks[:, 3:])) * (2.55, 1, 1) + (0, 128, 128), 4, 9)
    with warnings.catch_warnings(action="ignore"):  # most of the grid is outside sRGB
        colours = lab2rgb(grid(33, 3) * (100, 255, 255) - (0, 128, 128))
    from_lab = table(np.pad(255 * (1 - colours), ((0, 0), (0, 1))), 3, 33)
    start = 132 + 12 * 4
    places = {b"A2B": (start, len(to_lab)), b"B2A": (start + len(to_lab), len(from_lab))}
    tags = b"".join(name + intent + struct.pack(">2I", *at) for name, at in places.items() for intent in (b"0", b"1"))
    body = struct.pack(">I", 4) + tags + to_lab + from_lab
    head = struct.pack(">I", 128 + len(body)) + bytes(4) + b"\2\0\0\0prtrCMYKLab " + SRGB_TAG[24:128]
    return head + body
