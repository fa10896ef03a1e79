"""Read the TIFFs that Pillow cannot: every photometric kind at every depth, with tifffile."""

import logging
import struct
from contextlib import suppress
from typing import Any

import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageFile
from tifffile import EXTRASAMPLE, PHOTOMETRIC

MODES = {  # for the others, the first three samples are taken as RGB
    PHOTOMETRIC.MINISWHITE: "L",
    PHOTOMETRIC.MINISBLACK: "L",
    PHOTOMETRIC.SEPARATED: "CMYK",
    PHOTOMETRIC.YCBCR: "YCbCr",
    PHOTOMETRIC.CIELAB: "LAB",
    PHOTOMETRIC.ICCLAB: "LAB",
}
BAND = 256  # rows that are converted at a time, so that the copies along the way stay small
_Tag = ExifTags.Base

logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # it reports each broken tag


class DeepTiff(ImageFile.ImageFile):
    """It loads as 8 bits, and as stored: its EXIF says how to turn it."""

    format = "deep TIFF"

    @property
    def is_raw(self) -> bool:
        page = self._page
        behind_a_preview = page.is_reduced and _Tag.Make in page.tags and _Tag.SubIFDs in page.tags
        return bool(behind_a_preview or page.photometric == PHOTOMETRIC.CFA or _Tag.DNGVersion in page.tags)

    @property
    def is_plain(self) -> bool:
        return bool(np.max(self._page.bitspersample) <= 8 and self._page.sampleformat == 1)

    def _open(self) -> None:
        assert self.fp
        file = tifffile.TiffFile(self.fp)
        self._page: Any = file.pages.first
        self._size, self._mode = (self._page.imagewidth, self._page.imagelength), "RGB"
        for name, tag in ("icc_profile", _Tag.InterColorProfile), ("xmp", _Tag.XMLPacket):
            if isinstance(self._page.tags.valueof(tag), bytes):
                self.info[name] = self._page.tags.valueof(tag)
        self._exif = Image.Exif()
        self._exif.bigtiff, self._exif.endian = file.is_bigtiff, file.byteorder
        with suppress(SyntaxError, ValueError, OSError, struct.error):
            self._exif.load_from_fp(self.fp, self._page.offset)
        self._exif._loaded = True

    def load(self) -> Any:
        if self._im is None:
            picture = _picture(self._page)
            self.im, self._mode = picture.im, picture.mode
        return Image.Image.load(self)


def _picture(page: Any) -> Image.Image:
    planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]
    samples = np.moveaxis(planes[..., 0], 0, 2) if len(planes) > 1 else planes[0]
    mode, depth = MODES.get(page.photometric, "RGB"), np.max(page.bitspersample)
    if page.photometric == PHOTOMETRIC.PALETTE:
        return Image.fromarray(_eight_bits(page.colormap.T[None], 16)[0][samples[..., 0]])
    if mode == "LAB":
        return _from_lab(samples[..., :3], depth, is_signed=page.photometric == PHOTOMETRIC.CIELAB)
    if mode == "YCbCr" and page.compression == tifffile.COMPRESSION.JPEG:  # whose decoder has converted it
        mode = "RGB"
    levels, colours = _eight_bits(samples, depth), Image.getmodebands(mode)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        levels[..., 0] = 255 - levels[..., 0]
    extra = next(iter(page.extrasamples), EXTRASAMPLE.UNSPECIFIED)
    if extra != EXTRASAMPLE.UNSPECIFIED and mode in ("L", "RGB"):
        stored = mode + ("a" if extra == EXTRASAMPLE.ASSOCALPHA else "A")
        return _image(stored, levels[..., : colours + 1]).convert(mode + "A")
    return _image(mode, levels[..., :colours])


def _eight_bits(samples: np.ndarray, depth: int) -> np.ndarray:
    """White is the highest whole number, or 1.0. Some programs write floats that run to 255 or 65,535 instead."""
    if samples.dtype.kind == "f":
        sample = samples[::16, ::16]
        typical = np.median(sample[sample > 0]) if (sample > 0).any() else 0
        white = 1 if typical < 2 else 255 if typical < 256 else 65535
    else:
        white = 2 ** (int(depth) - (samples.dtype.kind == "i")) - 1
    levels = np.empty(samples.shape, np.uint8)
    for top in range(0, len(samples), BAND):
        band = np.nan_to_num(samples[top : top + BAND].astype(np.float32)) * np.float32(255 / white)
        levels[top : top + BAND] = np.rint(band.clip(0, 255))
    return levels


def _from_lab(samples: np.ndarray, depth: int, is_signed: bool) -> Image.Image:
    levels = (samples.view(f"u{samples.itemsize}") >> (int(depth) - 8)).astype(np.uint8)
    if not is_signed:
        levels[..., 1:] ^= 128
    return _image("LAB", levels)


def _image(mode: str, levels: np.ndarray) -> Image.Image:
    return Image.frombytes(mode, levels.shape[1::-1], np.ascontiguousarray(levels).data)
