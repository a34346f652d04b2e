"""Where a passage is from, as it is shown to others."""

from pathlib import PurePosixPath, PureWindowsPath


def short_source(source: str) -> str:
    """A file by its folder and name, since the rest of its path is its owner's business. A URL stays whole.

    A run may come from another system, so both kinds of path are known everywhere.
    """
    for path in (PureWindowsPath(source), PurePosixPath(source)):
        if path.is_absolute():
            return "/".join(path.parts[1:][-2:])
    return source
