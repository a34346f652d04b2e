"""Who can read what factwalk writes: the home is private, and a copy is no more readable than its source."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

PRIVATE = 0o600
_GROUP, _OTHERS = stat.S_IRWXG, stat.S_IRWXO
_WITH_USERS_DATA = (
    "graphs",
    "documents",
    "runs",
    "calls",
    "wikidata",
    "approved",
    "written",
    "uploads",
    "curation",
)


def private_home(home: Path) -> Path:
    """Makes the home, and closes it to others. One that also holds other things keeps its own mode."""
    # Whoever writes there next reports a home that cannot be used.
    with suppress(OSError):
        home.mkdir(0o700, parents=True, exist_ok=True)
        if home.stat().st_mode & (_GROUP | _OTHERS):
            ours = (*_WITH_USERS_DATA, "models", "conversations")
            if all(entry.name.partition(".")[0] in ours for entry in home.iterdir()):
                restrict(home, PRIVATE)
                return home
            for name in _WITH_USERS_DATA:
                (home / name).mkdir(0o700, exist_ok=True)
                restrict(home / name, PRIVATE)
    return home


def copy_mode(copy: Path, sources: Iterable[Path]) -> int:
    """The widest mode for a file that holds their data. What is no file, such as a server, is private."""
    above = Path(os.path.realpath(copy)).parents
    place = next(folder for folder in above if os.path.isdir(folder)).stat()  # noqa: PTH112 (it never raises)
    group = place.st_gid if place.st_mode & stat.S_ISGID or not hasattr(os, "getegid") else os.getegid()

    @cache
    def allowed(path: Path, by_group: int, by_others: int) -> int:
        try:
            status = path.stat()
        except (OSError, ValueError):
            return PRIVATE
        if status.st_mode & by_others:
            return 0o666
        return 0o660 if status.st_mode & by_group and status.st_gid == group else PRIVATE

    mode = 0o666
    for source in (Path(os.path.realpath(source)) for source in sources):
        mode &= allowed(source, stat.S_IRGRP, stat.S_IROTH)
        # A closed folder guards its files, and guards the copy too if that is inside it.
        for folder in (folder for folder in source.parents if folder not in above):
            mode &= allowed(folder, stat.S_IXGRP, stat.S_IXOTH)
    return mode


def restrict(path: Path, mode: int) -> bool:
    """Shuts out those whom `mode` does not let read, and tells whether there were any."""
    barred = (0 if mode & stat.S_IRGRP else _GROUP) | (0 if mode & stat.S_IROTH else _OTHERS)
    with suppress(OSError):  # not every file system has modes
        if os.name == "posix" and (now := stat.S_IMODE(path.stat().st_mode)) & barred:
            path.chmod(now & ~barred)
            return True
    return False
