"""Albums of any size from a few large photos. Each file differs, so that no cache serves one for another."""

import tempfile
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps

pillow_heif.register_heif_opener()
FOLDER = Path(tempfile.gettempdir(), "retarget-collage-benchmark")  # kept for the next run
SIZES = {"large": (4000, 3000), "small": (1024, 768)}
SETTINGS = {"jpg": {"quality": 92}, "heic": {"quality": 50, "enc_params": {"preset": "ultrafast"}, "tile_size": 512}}
DISTINCT = {"jpg": 50, "heic": 12}


def published(kit: Path) -> list[Path]:
    """Return the kit's large photos as they are."""
    return sorted((kit / "data" / "large").iterdir())


def as_an_iphone_tags(kit: Path, photos: list[Path]) -> list[Path]:
    """Return copies with the Display P3 profile of one of those, in which a portrait lies on its side."""
    profiles = (Image.open(path).info.get("icc_profile", b"") for path in published(kit))
    profile = next(
        profile for profile in profiles if "Display P3".encode("utf-16-be") in profile or b"Display P3" in profile
    )
    (folder := FOLDER / "tagged").mkdir(exist_ok=True)
    for path in photos:
        photo, exif = Image.open(path), Image.Exif()
        if photo.height > photo.width:
            photo, exif[ExifTags.Base.Orientation] = photo.transpose(Image.Transpose.ROTATE_90), 6
        photo.save(folder / path.name, icc_profile=profile, exif=exif, **SETTINGS["jpg"])
    return [folder / path.name for path in photos]


def album(kit: Path, count: int, size: str = "large", kind: str = "jpg") -> list[Path]:
    """Return cuts of the kit's large photos at one size, in one format."""
    sources, paths = published(kit), []
    (folder := FOLDER / f"{size}-{kind}").mkdir(parents=True, exist_ok=True)
    for index in range(min(count, DISTINCT[kind])):
        paths.append(path := folder / f"{index}.{kind}")
        if not path.exists():
            rng, photo = np.random.default_rng(index), ImageOps.exif_transpose(Image.open(sources[index % 12]))
            shape = SIZES[size][:: 1 if photo.width > photo.height else -1]
            photo = ImageOps.fit(photo, shape, Image.Resampling.BICUBIC, rng.uniform(0, 0.06), tuple(rng.random(2)))
            (ImageOps.mirror(photo) if index // 12 % 2 else photo).save(path, **SETTINGS[kind])
    return _repeated(paths, count, folder)


def _repeated(paths: list[Path], count: int, folder: Path) -> list[Path]:
    """Make up the number with copies. Each ends in an empty box of its own length, which decoders pass over."""
    folder.mkdir(parents=True, exist_ok=True)
    copies = [folder / f"{index}{paths[0].suffix}" for index in range(len(paths), count)]
    for index, copy in enumerate(copies):
        if not copy.exists():
            copy.write_bytes(paths[index % len(paths)].read_bytes() + (8 + index).to_bytes(4) + b"free" + bytes(index))
    return (paths + copies)[:count]
