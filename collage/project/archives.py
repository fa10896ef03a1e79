"""ZIP archives that are the same, byte for byte, whenever and wherever they are written."""

import stat
import zipfile

EARLIEST = (1980, 1, 1, 0, 0, 0)  # that the format can hold
UNIX = 3


def add_file(archive: zipfile.ZipFile, name: str, data: bytes | str) -> None:
    entry = zipfile.ZipInfo(name, EARLIEST)
    entry.create_system = UNIX
    entry.external_attr = (stat.S_IFREG | 0o644) << 16
    archive.writestr(entry, data)
