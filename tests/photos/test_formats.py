"""Files as cameras, phones and editors write them."""

import io
import struct
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, ImageOps

from collage.errors import PhotoError
from collage.photos.colour import DISPLAY_P3, declared_space
from collage.photos.photo import Photo
from tests.pdfs import cmyk_profile
from tests.pictures import clouds, encoded, mean_difference

PICTURE = clouds(96, 64)
JPEG = encoded(PICTURE, "JPEG", quality=95, subsampling=0)
MP4 = b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom" + bytes(400)
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
ORANGE = np.full((32, 32, 3), (200, 100, 50), np.uint8)
# That orange's numbers in each space, as sRGB, by the matrices of CSS Color 4.
P3_ORANGE, ADOBE_ORANGE = (215, 93, 31), (227, 100, 42)


def pixels(source):
    return Photo(source, "test").working_copy().rgb


def exif_with(tags):
    (exif := Image.Exif()).update(tags)
    return exif.tobytes()


def ten_bit_heic():
    deep = PICTURE.astype(np.uint16) * 257
    pillow_heif.from_bytes("RGB;16", (96, 64), deep.tobytes()).save(file := io.BytesIO(), quality=95, chroma=444)
    return file.getvalue()


def by_opencv(extension, depth, *settings):
    deep = np.rint(PICTURE[..., ::-1] / 255 * (2**depth - 1)).astype(np.uint16)
    return cv2.imencode(extension, deep, settings)[1].tobytes()


other = Image.fromarray(255 - PICTURE)
FILES = {
    "progressive": lambda: encoded(PICTURE, "JPEG", quality=95, progressive=True),
    "CMYK": lambda: encoded(Image.fromarray(PICTURE).convert("CMYK"), "JPEG", quality=98, icc_profile=cmyk_profile()),
    "MPO": lambda: encoded(PICTURE, "MPO", quality=95, save_all=True, append_images=[other]),
    "Ultra HDR": lambda: JPEG + encoded(other.convert("L").reduce(4), "JPEG"),
    "motion photo": lambda: JPEG + MP4,
    "no end marker": lambda: JPEG[:-2],
    "progressive, no end marker": lambda: encoded(PICTURE, "JPEG", quality=95, progressive=True)[:-2],
    "nonsense orientation": lambda: encoded(PICTURE, "JPEG", quality=95, exif=exif_with({274: 77})),
    "broken EXIF": lambda: encoded(PICTURE, "JPEG", quality=95, exif=b"Exif\0\0nonsense"),
    "broken EXIF in a WebP": lambda: encoded(PICTURE, "WEBP", lossless=True, exif=b"Exif\0\0nonsense"),
    "broken profile": lambda: encoded(PICTURE, icc_profile=b"broken"),
    "10-bit HEIC": ten_bit_heic,
    "10-bit AVIF": lambda: by_opencv(".avif", 10, cv2.IMWRITE_AVIF_DEPTH, 10),
    "16-bit PNG": lambda: by_opencv(".png", 16),
    "16-bit TIFF": lambda: by_opencv(".tif", 16),
    "palette": lambda: encoded(Image.fromarray(PICTURE).quantize(256, Image.Quantize.MAXCOVERAGE, 4)),
    "animated GIF": lambda: encoded(PICTURE, "GIF", save_all=True, append_images=[other]),
    "BMP": lambda: encoded(PICTURE, "BMP"),
}


@pytest.mark.parametrize("kind", FILES)
def test_each_kind_shows_the_picture_whatever_its_extension(kind, tmp_path):
    (tmp_path / "photo.txt").write_bytes(FILES[kind]())
    assert mean_difference(pixels(tmp_path / "photo.txt"), PICTURE) < 10


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_out_upright(kind, orientation):
    expected = Image.fromarray(PICTURE)
    expected.getexif()[274] = orientation
    data = encoded(PICTURE, kind, exif=expected.getexif().tobytes(), **({} if kind == "TIFF" else {"quality": 95}))
    expected = ImageOps.exif_transpose(expected)
    for source in data, Image.open(io.BytesIO(data)):
        found = Photo(source, "test").working_copy()
        assert found.size == expected.size and mean_difference(found.rgb, expected) < 8


def display_p3_profile():
    """sRGB's profile with the colorants of Apple's, whose curves are the same."""
    profile = bytearray(SRGB)
    colorants = {
        b"rXYZ": (0.51512, 0.2412, -0.00105),
        b"gXYZ": (0.29198, 0.69225, 0.04189),
        b"bXYZ": (0.1571, 0.06657, 0.78407),
    }
    for tag, xyz in colorants.items():
        [offset] = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(65536 * value) for value in xyz))
    return bytes(profile)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_a_display_p3_profile_is_converted(kind):
    data = encoded(ORANGE, kind, icc_profile=display_p3_profile(), **({} if kind == "TIFF" else {"quality": 100}))
    assert pixels(data)[16, 16].tolist() == pytest.approx(P3_ORANGE, abs=4)


def test_display_p3_is_converted_quickly_to_what_littlecms_gives():
    colours = Image.fromarray(np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8))
    data = encoded(colours, icc_profile=display_p3_profile())
    expected = ImageCms.profileToProfile(colours, io.BytesIO(display_p3_profile()), ImageCms.createProfile("sRGB"))
    assert declared_space(Image.open(io.BytesIO(data))) == DISPLAY_P3
    assert np.abs(pixels(data).astype(int) - expected).max() <= 2


def test_spaces_that_are_named_without_a_profile_are_converted():
    heic = encoded(ORANGE, "HEIF", quality=100, save_nclx_profile=True, color_primaries=12, transfer_characteristics=13)
    assert pixels(heic)[16, 16].tolist() == pytest.approx(P3_ORANGE, abs=4)
    exif = Image.Exif()
    exif[0x8769] = {0xA001: 0xFFFF, 0xA005: {1: "R03"}}
    assert pixels(encoded(ORANGE, "JPEG", quality=100, exif=exif))[16, 16].tolist() == pytest.approx(
        ADOBE_ORANGE, abs=3
    )


def test_grey_is_scaled_and_transparency_is_kept():
    grey = PICTURE[..., 0]
    assert np.array_equal(pixels(encoded(grey.astype(np.uint16) * 257))[..., 1], grey)
    assert mean_difference(pixels(encoded(grey, "JPEG", quality=95))[..., 2], grey) < 2
    assert np.array_equal(Photo(encoded(np.dstack([PICTURE, grey])), "test").working_copy().alpha, grey)


def claiming(width, height):
    header, small = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0), encoded(PICTURE)
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    ("reason", "data"),
    [
        ("not an image", b"hello"),
        ("empty", b""),
        ("a JPEG file that is truncated", JPEG[: len(JPEG) // 2]),
        ("a PNG file that is truncated", encoded(PICTURE)[:2000]),
        ("a WebP file that is truncated", encoded(PICTURE, "WEBP")[:300]),
        ("a HEIC file that is truncated", encoded(PICTURE, "HEIF")[:700]),
        ("an AVIF file that is truncated", encoded(PICTURE, "AVIF")[:400]),
        ("a TIFF file that is truncated", encoded(PICTURE, "TIFF")[:2000]),
        ("an SVG file", b'<?xml version="1.0"?>\n<!-- a logo -->\n<svg/>'),
        ("a Targa file", encoded(PICTURE, "TGA")),
        ("an icon file", encoded(PICTURE, "ICO")),
        ("a .zip file", b"PK\3\4" + bytes(99)),
        ("not an image", b"BMW, to be sold"),
        ("300 megapixels", claiming(20_000, 20_000)),
        ("300 megapixels", claiming(900_000, 900_000)),
        ("a video", MP4),
        ("RAW", encoded(PICTURE, "TIFF", tiffinfo={50706: b"\1\4\0\0"})),
        ("RAW", b"FUJIFILMCCD-RAW " + JPEG),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(reason, data, tmp_path):
    (tmp_path / "photo.jpg").write_bytes(data)
    for source in data, tmp_path / "photo.jpg":
        with pytest.raises(PhotoError, match=f"test: .*{reason}"):
            pixels(source)
