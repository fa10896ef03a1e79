"""Tell what a file is by its content, and open it as far as its header."""

import io
import re
import struct

import filetype
import pillow_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from carriers.sizes import MOST_PIXELS

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
if Image.MAX_IMAGE_PIXELS:  # Pillow's own limit would refuse a 200-megapixel phone photo
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MOST_PIXELS)

FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP", "GIF", "PPM", "JPEG2000")
HEAD = 8192  # bytes that are enough to tell a video
RAW_MARKS = ((0, b"FUJIFILM"), (0, b"IIRO"), (0, b"IIRS"), (0, b"MMOR"), (0, b"IIU\0"), (0, b"FOVb"), (4, b"ftypcrx"))
UNREAD_MARKS = {
    b"\0\0\0\x0cJXL ": "JPEG XL",
    b"\xff\x0a": "JPEG XL",
    b"II\xbc": "JPEG XR",
    b"8BPS": "Photoshop",
    b"gimp xcf": "GIMP",
    b"%PDF": "PDF",
    b"%!PS": "PostScript",
    b"<svg": "Scalable Vector Graphics",
    b"v/1\x01": "floating-point OpenEXR",
    b"#?RADIANCE": "Radiance HDR",
}
RAW = "a camera RAW file; export it as JPEG or TIFF first"
_SCANS = re.compile(
    rb"(?:[^\xff]++|\xff[\x00\xc4\xd0-\xd7\xda\xdd])*+"
)  # coded data, and what parts one scan from the next
TOO_LARGE = f"past the limit of {MOST_PIXELS // 10**6} megapixels"


def refuse_other_media(head: bytes) -> None:
    if any(head.startswith(mark, at) for at, mark in RAW_MARKS):
        raise ValueError(RAW)
    if not filetype.is_image(head) and filetype.is_video(head):
        raise ValueError("a video, not a photo")
    for mark, name in UNREAD_MARKS.items():
        if head.startswith(mark):
            raise ValueError(f"a {name} file, which cannot be read; export it as JPEG, PNG or TIFF first")


def open_encoded(data: bytes) -> Image.Image:
    if not data:
        raise ValueError("the file is empty")
    if data.startswith((b"II*\0", b"MM\0*")) and _is_raw_tiff(data):
        raise ValueError(RAW)  # Pillow would open its thumbnail as if that were the photo
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
    except UnidentifiedImageError:
        refuse_other_media(data[:HEAD])
        raise ValueError("not an image in a format that can be read") from None
    except Image.DecompressionBombError:
        raise ValueError(TOO_LARGE) from None
    if image.width * image.height > MOST_PIXELS:
        raise ValueError(f"{image.width}x{image.height} is {TOO_LARGE}")
    _note_code_points(image, data)
    image.decodermaxblock = 2**22  # between blocks, a decoding thread has to wait for the interpreter
    return image


def exif_of(image: Image.Image) -> Image.Exif:
    """Broken metadata counts as none, as it does in viewers."""
    try:
        return image.getexif()
    except (SyntaxError, struct.error):
        return Image.Exif()


def with_end_marker(data: bytes) -> bytes | None:
    """Return a JPEG that lacks only its end marker, mended. If picture data is missing, what follows would show."""
    if not data.startswith(b"\xff\xd8") or data.endswith(b"\xff\xd9"):
        return None
    scans = _SCANS.match(data, _first_scan(data))
    data = data[: scans.end()] if scans else data  # a maker's trailer starts at a marker that no scan has
    versions = [data.removesuffix(b"\xff") + 64 * filler + b"\xff\xd9" for filler in (b"\x00", b"\xa5")]
    pictures = []
    for image in map(open_encoded, versions):
        image.draft(None, (max(1, image.width // 4), max(1, image.height // 4)))
        pictures.append(image.tobytes())
    return versions[0] if pictures[0] == pictures[1] else None


def _first_scan(jpeg: bytes) -> int:
    """Step over the segments of the header, which may hold a thumbnail with scans of its own."""
    at = 2
    while jpeg[at : at + 1] == b"\xff" and jpeg[at + 1 : at + 2] != b"\xda":
        at += 2 + int.from_bytes(jpeg[at + 2 : at + 4])
    return at


def _note_code_points(image: Image.Image, data: bytes) -> None:
    """Pillow does not report the primaries and the transfer curve that an AVIF or a PNG names, as pillow-heif does."""
    if image.format == "AVIF":
        found = re.search(rb"colrnclx\0(.)\0(.)", data[:HEAD], re.DOTALL)
    elif image.format == "PNG":
        found = re.search(rb"\x00\x04cICP(.)(.)", data[: data.find(b"IDAT")], re.DOTALL)
    else:
        return
    if found:
        image.info["nclx_profile"] = {"color_primaries": found[1][0], "transfer_characteristics": found[2][0]}


def _is_raw_tiff(data: bytes) -> bool:
    tags = Image.Exif()
    tags.load(data)
    is_preview = tags.get(ExifTags.Base.NewSubfileType, 0) & 1  # a RAW file has the real picture behind that
    from_camera = is_preview and ExifTags.Base.Make in tags and ExifTags.Base.SubIFDs in tags
    mosaiced = tags.get(ExifTags.Base.PhotometricInterpretation) == 32803
    return from_camera or mosaiced or ExifTags.Base.DNGVersion in tags or data.startswith(b"CR\x02", 8)
