"""When a photo was taken: from its EXIF, a Google Takeout sidecar or its name."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path, PurePath

import numpy as np
from PIL import ExifTags, Image

from collage.options.paths import on_disk
from collage.photos.formats import exif_of

_Tag = ExifTags.Base
EXIF_DATES = (  # each with its fraction of a second and its zone
    (_Tag.DateTimeOriginal, _Tag.SubsecTimeOriginal, _Tag.OffsetTimeOriginal),
    (_Tag.DateTimeDigitized, _Tag.SubsecTimeDigitized, _Tag.OffsetTimeDigitized),
    (_Tag.DateTime, _Tag.SubsecTime, _Tag.OffsetTime),
)
LONGEST_SIDECAR_STEM, MOST_SIDECAR_BYTES = 46, 1_000_000  # Takeout cuts longer names short
_WRITTEN = re.compile(r"\s*(\d{4})\D(\d\d)\D(\d\d)(?:\D(\d\d)\D(\d\d)(?:\D(\d\d))?)?")
_IN_A_NAME = re.compile(
    r"(?<![\da-f]{3})(?<!\d)((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)"
    r"(?:(?:[-_ T]| at )?(\d\d)[-_.:h]?(\d\d)[-_.:m]?(\d\d)\d{0,3})?(?!\d)"
)


def from_exif(image: Image.Image) -> datetime | None:
    """The result has a zone if the file gives one."""
    tags = exif_of(image) | exif_of(image, ExifTags.IFD.Exif)
    for date, fraction, zone in EXIF_DATES:
        match = _WRITTEN.match(_text(tags.get(date)))
        taken = _moment(match.groups()) if match else None
        if taken:
            digits = _text(tags.get(fraction))
            taken += timedelta(seconds=float(f"0.{digits}") if digits.isdecimal() else 0)
            with suppress(ValueError):
                return taken.replace(tzinfo=datetime.strptime(_text(tags.get(zone)), "%z").tzinfo)
            return taken
    return None


def from_sidecar(photo: Path) -> datetime | None:
    for sidecar in map(on_disk, map(Path, sidecars_of(photo))):
        with suppress(OSError):
            if sidecar.is_file() and sidecar.stat().st_size <= MOST_SIDECAR_BYTES:
                taken = in_sidecar(sidecar.read_bytes())
                if taken:
                    return taken
    return None


def in_sidecar(text: bytes) -> datetime | None:
    """Takeout gives the instant but not the place, so the result is in this computer's zone."""
    try:
        seconds = int(json.loads(text)["photoTakenTime"]["timestamp"])
        return datetime.fromtimestamp(seconds, UTC).astimezone() if seconds else None
    except (OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError):
        return None


def from_name(name: str) -> datetime | None:
    """Read a date that has its year first, as phones and messengers write it.

    >>> print(from_name("PXL_20240102_153000123.jpg"), from_name("IMG-20240102-WA0001.jpg"), from_name("DSC_2024.jpg"))
    2024-01-02 15:30:00 2024-01-02 00:00:00 None
    """
    for match in _IN_A_NAME.finditer(PurePath(name).stem):
        year, _, *rest = match.groups()
        taken = _moment([year, *rest]) or _moment([year, *rest[:2]])
        if taken:
            return taken
    return None


def instants(times: Sequence[datetime | None]) -> list[float]:
    """Return seconds by which to sort, or infinity. A time without a zone takes the nearest known one."""
    clocks = np.array([time.replace(tzinfo=UTC).timestamp() if time else np.inf for time in times])
    offsets = {
        at: offset.total_seconds() for at, time in enumerate(times) if time and (offset := time.utcoffset()) is not None
    }
    known = list(offsets)
    for at in np.flatnonzero(np.isfinite(clocks)).tolist() if known else ():
        offsets.setdefault(at, offsets[known[np.abs(clocks[known] - clocks[at]).argmin()]])
    return [clock - offsets.get(at, 0) for at, clock in enumerate(clocks.tolist())]


def sidecars_of(photo: PurePath) -> Iterator[PurePath]:
    """An edit shares its original's sidecar, and that of a numbered copy has the number last."""
    match = re.fullmatch(r"(.*?)(?:-edited)?(\(\d+\))?", photo.stem, re.DOTALL)
    assert match
    for stem, number in dict.fromkeys([(photo.stem, ""), (match[1], match[2] or "")]):
        for name in f"{stem}{photo.suffix}.supplemental-metadata", stem + photo.suffix, stem:
            for written in dict.fromkeys([name, name[:LONGEST_SIDECAR_STEM]]):
                yield photo.with_name(f"{written}{number}.json")


def _text(value: object) -> str:
    return (value.decode("latin-1") if isinstance(value, bytes) else str(value or "")).strip("\0 ")


def _moment(parts: Sequence[str | None]) -> datetime | None:
    year, month, day, hour, minute, second = (int(part or 0) for part in [*parts, None, None, None][:6])
    try:
        return datetime(year, month, day, hour, minute, second) if year > 1800 else None
    except ValueError:
        return None
