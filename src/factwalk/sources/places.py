"""Where documents are: as the user names them, and as others are shown."""

import os
import re
from collections.abc import Sequence
from pathlib import PurePosixPath, PureWindowsPath

PathOrUrl = str | os.PathLike[str]

_URL = re.compile(r"[a-z][a-z0-9+]+://", re.IGNORECASE)


def as_locations(docs: PathOrUrl | Sequence[PathOrUrl] | None) -> list[PathOrUrl]:
    return [docs] if isinstance(docs, str | os.PathLike) else list(docs or ())


def is_site(location: PathOrUrl) -> bool:
    return isinstance(location, str) and bool(_URL.match(location))


def short_source(source: str) -> str:
    """A file by its folder and name, since the rest of its path is its owner's business. A URL stays whole.

    A run may come from another system, so both kinds of path are known everywhere.
    """
    for path in (PureWindowsPath(source), PurePosixPath(source)):
        if path.is_absolute():
            return "/".join(path.parts[1:][-2:])
    return source
