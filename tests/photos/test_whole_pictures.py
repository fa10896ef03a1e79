"""A file whose picture is whole opens and shows its true colours, however it is stored and whatever lies around it."""

import io
import struct
import zlib

import numpy as np
import pytest
import tifffile
from skimage.color import rgb2lab

from collage.photos.photo import Photo
from tests.photos.test_formats import ORANGE, P3_ORANGE, SRGB, display_p3_profile, exif_with, pixels
from tests.pictures import clouds, encoded, mean_difference

PICTURE = clouds(96, 64)
GREY = PICTURE[..., :1]
DEPTHS = {"u1": 255, "u2": 65535, ">u2": 65535, "u4": 2**32 - 1, "i2": 32767, "f2": 1, "f4": 1, "f8": 255}
# What each kind stores, from 0 to 255; its tags; and what it shows.
TIFFS = {
    "black is zero": (GREY[..., 0], {"photometric": "minisblack"}, GREY),
    "white is zero": (255 - GREY[..., 0], {"photometric": "miniswhite", "compression": "lzw"}, GREY),
    "RGB": (PICTURE, {"photometric": "rgb", "compression": "zlib"}, PICTURE),
    "planes": (PICTURE.transpose(2, 0, 1), {"photometric": "rgb", "planarconfig": "separate"}, PICTURE),
    "grey and alpha": (
        np.dstack([GREY, 0 * GREY + 51]),
        {"photometric": "minisblack", "extrasamples": [2]},
        GREY / 5 + 204,
    ),
    "premultiplied": (
        np.dstack([PICTURE // 2, 0 * GREY + 128]),
        {"photometric": "rgb", "extrasamples": [1]},
        PICTURE // 2 + 127,
    ),
    "black ink": (np.dstack([0 * PICTURE, 255 - GREY]), {"photometric": "separated"}, 33 + GREY * (222 / 255)),
    "turned": (PICTURE[::-1, ::-1], {"photometric": "rgb", "extratags": [(274, "H", 1, 3, True)]}, PICTURE),
}


def tiff(samples, **tags):
    tifffile.imwrite(file := io.BytesIO(), samples, **tags)
    return file.getvalue()


@pytest.mark.parametrize("kind", TIFFS)
def test_each_kind_of_tiff_at_each_depth(kind):
    levels, tags, expected = TIFFS[kind]
    for depth, white in DEPTHS.items():
        data = tiff((levels / 255 * white).astype(depth), **tags, byteorder=">" if ">" in depth else "<")
        assert mean_difference(pixels(data), expected) < 2, depth


def test_tiffs_of_lab_palettes_and_twelve_bits():
    lab = rgb2lab(PICTURE)
    lightness, hues = lab[..., :1] / 100, lab[..., 1:]
    files = [
        tiff(np.dstack([lightness * 65535, hues * 256 % 65536]).astype("u2"), photometric="cielab"),
        tiff(np.dstack([lightness * 255, hues % 256]).astype("u1"), photometric="cielab"),
        tiff(np.dstack([lightness * 255, hues + 128]).astype("u1"), photometric="icclab"),
        tiff(PICTURE, bigtiff=True),
    ]
    assert max(mean_difference(pixels(data), PICTURE) for data in files) < 10  # scikit-image's white is not TIFF's
    ramp = np.tile(np.arange(65535, -1, -1, dtype="u2"), (3, 1))
    palette = tiff(GREY[..., 0].astype("u2") * 257, photometric="palette", colormap=ramp)
    assert mean_difference(pixels(palette), 255 - GREY) == 0
    assert mean_difference(pixels(tiff(GREY[..., 0].astype("u2") * 16, bitspersample=12)), GREY) < 1


def chunk(kind, data, error=0):
    return len(data).to_bytes(4) + kind + data + (zlib.crc32(kind + data) ^ error).to_bytes(4)


def segment(marker, data):
    return bytes([0xFF, marker]) + (len(data) + 2).to_bytes(2) + data


SOUND = {"exif": exif_with({274: 6, 306: "2020:01:02 03:04:05"}), "icc_profile": display_p3_profile()}
BAD_CHUNKS = {
    "huge text": lambda: chunk(b"zTXt", b"k\0\0" + zlib.compress(bytes(20_000_000))),
    "much text": lambda: chunk(b"zTXt", b"k\0\0" + zlib.compress(bytes(900_000))) * 80,
    "wrong checksum": lambda: chunk(b"tEXt", b"k\0x", error=1),
    "unknown packing": lambda: chunk(b"iCCP", b"k\0\7junk"),
    "short": lambda: b"".join(chunk(kind, b"1") for kind in (b"pHYs", b"gAMA", b"cHRM", b"acTL")),
}
BAD_SEGMENTS = {
    "profile": segment(0xE2, b"ICC_PROFILE\0"),
    "Photoshop": segment(0xED, b"Photoshop 3.0\0" + b"8BIM\4\4"),
    "Adobe": segment(0xEE, b"Adobe"),
    "JFIF": segment(0xE0, b"JFIF"),
    "second picture": segment(0xE2, b"MPF\0junk"),
    "padding": b"\0\0junk",
    "large": segment(0xE3, bytes(65_000)) * 300,
}


def assert_same_photo(data, clean):
    assert np.array_equal(pixels(data), pixels(clean)) and pixels(data).shape == (96, 64, 3)
    assert Photo(data, "a").taken.year == 2020


@pytest.mark.parametrize("fault", BAD_CHUNKS)
def test_a_pngs_bad_metadata_is_passed_over_and_its_good_kept(fault):
    clean, bad = encoded(PICTURE, **SOUND), BAD_CHUNKS[fault]()
    for at in clean.index(b"IDAT") - 4, -12:
        assert_same_photo(clean[:at] + bad + clean[at:], clean)


@pytest.mark.parametrize("fault", BAD_SEGMENTS)
def test_a_jpegs_bad_metadata_is_passed_over_and_its_good_kept(fault, recwarn):
    clean = encoded(PICTURE, "JPEG", **SOUND)
    assert_same_photo(clean[:20] + BAD_SEGMENTS[fault] + clean[20:], clean)


def test_bad_metadata_in_other_formats():
    avif = encoded(PICTURE, "AVIF", quality=95, exif=exif_with({271: "Maker"}))
    files = [
        avif.replace(b"MM\0*", b"XXXX").replace(b"II*\0", b"XXXX"),
        tiff(PICTURE, extratags=[(700, "H", 3, (1, 2, 3), True)]),
        encoded(PICTURE)[:-12] + b"junk" * 99,
    ]
    assert max(mean_difference(pixels(data), PICTURE) for data in files) < 10


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF", "JPEG2000", "PPM"])
def test_whatever_trails_a_picture(kind):
    clean = encoded(PICTURE, kind)
    assert np.array_equal(pixels(clean + b"junk\xff" * 999), pixels(clean))


def bmp_with(profile):
    plain = encoded(ORANGE, "BMP")
    rows, start = plain[54:], 14 + 124
    more = bytes(16) + b"DEBM" + bytes(52) + struct.pack("<III", 124 + len(rows), len(profile), 0)
    return plain[:10] + struct.pack("<II", start, 124) + plain[18:54] + more + rows + profile


def jpeg_2000_with(profile):
    plain = encoded(ORANGE, "JPEG2000")
    header, box = plain.index(b"jp2h") - 4, plain.index(b"colr") - 4
    colours = (11 + len(profile)).to_bytes(4) + b"colr\2\0\0" + profile
    length = int.from_bytes(plain[header : header + 4]) + len(colours) - 15
    return plain[:header] + length.to_bytes(4) + plain[header + 4 : box] + colours + plain[box + 15 :]


def test_less_usual_ways_to_state_display_p3():
    fractions = [part for value in (6800, 3200, 2650, 6900, 1500, 600) for part in (value, 10_000)]
    files = [
        tiff(ORANGE, extratags=[(319, "2I", 6, fractions, True)]),
        tiff(ORANGE.astype("u2") * 257, iccprofile=display_p3_profile()),
        encoded(ORANGE, icc_profile=display_p3_profile() + bytes(2_000_000)),
        bmp_with(display_p3_profile()),
        jpeg_2000_with(display_p3_profile()),
    ]
    for data in files:
        assert pixels(data)[16, 16].tolist() == pytest.approx(P3_ORANGE, abs=4)


def test_a_profile_that_names_pq_is_tone_mapped():
    paper_white = np.full((16, 16, 3), 148, np.uint8)
    assert (
        pixels(encoded(paper_white, "JPEG", icc_profile=SRGB + b"cicp" + bytes([0, 0, 0, 0, 9, 16, 0, 1]))).min() > 230
    )
