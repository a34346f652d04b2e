"""What to tell the user when a write fails."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from factwalk.errors import InputError, ServiceError

_WRONG_PLACE = {
    *(errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOENT, errno.ENOTDIR),
    *(errno.EISDIR, errno.EEXIST, errno.ENAMETOOLONG, errno.ELOOP),
}


@contextmanager
def write_errors(path: Path) -> Iterator[None]:
    """Turn the system's errors into ours: a wrong place is bad input, a full disk a failed service."""
    try:
        yield
    except OSError as error:
        cause = f"Cannot write {path}: {error.strerror or error}."
        if error.errno in _WRONG_PLACE:
            raise InputError(f"{cause} Choose another place for it.") from error
        advice = no_room_advice("Check the disk and try again.")
        raise ServiceError(f"{cause} Nothing was changed. {advice}") from error


def no_room_advice(usual: str) -> str:
    """What to do about a failed write. A limit on the size of files looks just like a full disk."""
    if sys.platform != "win32":
        import resource

        if (limit := resource.getrlimit(resource.RLIMIT_FSIZE)[0]) != resource.RLIM_INFINITY:
            return f"{usual} The size of a file is limited to {limit:,} bytes here (ulimit -f)."
    return usual
