"""Read the files that the options of many jobs name, each once."""

import functools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from collage.options import styles
from collage.photos.option_files import EMBEDDED, with_files

Options = tuple[dict[str, Any], list[Path]]  # and the files that they came from


class SharedFiles:
    """Relative paths start from `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._read = functools.cache(lambda name, value: with_files({name: value}, folder))

    def options(self, fields: Mapping[str, Any]) -> Options:
        """Return what `with_files` would."""
        given, files = dict(fields), list[Path]()
        style: dict[str, Any] = {}
        if _may_name_a_file(given.get("style")):
            style, more = self._read("style", given.pop("style"))
            files += more
        for name in "layout", "shape", *EMBEDDED:
            if _may_name_a_file(given.get(name)):
                found, more = self._read(name, given[name])
                given |= found
                files += more
        given, more = with_files(given, self.folder)
        return styles.overridden(style, given), files + more


def _may_name_a_file(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)
