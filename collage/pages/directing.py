"""Match the directions that the user gave by name with the photos that they are for."""

import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from collage.errors import CollageError
from collage.options import Direction
from collage.photos.album import ScoredPhoto, Skipped


def directions_by_photo(
    photos: Sequence[ScoredPhoto | Skipped], given: Mapping[int | str, Direction]
) -> dict[int, Direction]:
    """Return the direction for each photo that has any, by its index. Several for one photo add up."""
    found: dict[int, Direction] = {}
    for key, direction in given.items():
        index = find_photo(key, photos)
        found[index] = found.get(index, Direction()).changed(**direction.model_dump(exclude_defaults=True))
    return found


def find_photo(key: int | str, photos: Sequence[ScoredPhoto | Skipped]) -> int:
    """Return the index of the photo that is named by its index, or by the end of its path in any letter case."""

    def parts(name: str) -> tuple[str, ...]:
        return PurePath(unicodedata.normalize("NFC", name.replace("\\", "/")).casefold()).parts

    wanted = parts(str(key))
    matches = [photo for photo in photos if photo.name == key]
    matches = matches or [p for p in photos if isinstance(key, str) and parts(p.name)[-len(wanted) :] == wanted]
    matches = matches or [photo for photo in photos if str(photo.index) == str(key)]
    if len(matches) > 1:
        names = ", ".join(f"{photo.name} (index {photo.index})" for photo in matches)
        raise CollageError(f"A direction names {key!r}, which could be any of {names}. Give more of its path.")
    if not matches:
        raise CollageError(f"A direction names {key!r}, which is not one of the photos.")
    return matches[0].index
