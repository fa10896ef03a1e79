"""Tell a server's lack of room, files or memory from a client's mistake."""

import errno
import os
from typing import NamedTuple

STATUSES = {
    errno.ENOSPC: 507,
    errno.EDQUOT: 507,
    errno.EFBIG: 507,
    errno.EMFILE: 503,
    errno.ENFILE: 503,
    errno.ENOMEM: 503,
}


class Shortage(NamedTuple):
    status: int
    reason: str


def shortage_behind(error: BaseException) -> Shortage | None:
    """Look through an error and its causes. Skipped photos and native libraries keep only the system's words."""
    own_code = errno.ENOMEM if isinstance(error, MemoryError) else getattr(error, "errno", None)
    for code, status in STATUSES.items():
        if code == own_code or os.strerror(code) in str(error):
            return Shortage(status, os.strerror(code))
    cause = error.__cause__ or error.__context__
    return shortage_behind(cause) if cause else None
