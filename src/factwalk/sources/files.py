"""Finds the files under the paths that the user named."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from factwalk.errors import InputError
from factwalk.files.paths import user_path
from factwalk.outputs import is_report
from factwalk.sources.base import Skipped
from factwalk.sources.readers import format_of

_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet")
# What saved pages and programs leave beside documents. Nobody expects it to be read.
_CLUTTER = (
    ".css",
    ".js",
    ".map",
    ".ico",
    ".svg",
    ".woff",
    ".woff2",
    ".ttf",
    ".pyc",
    ".lock",
    ".ini",
    ".toml",
)
_STORES = (".db", ".db-wal", ".db-shm", ".db-journal", ".factwalk")
_CLUTTER_FOLDERS = ("__MACOSX", "__pycache__", "node_modules")


def shown(path: Path | str) -> str:
    """A path as valid text, though its bytes may not be."""
    return os.fspath(path).encode("utf-8", "backslashreplace").decode()


def existing(location: str | os.PathLike[str]) -> Path:
    if not os.fspath(location).strip():
        raise InputError("The path for --docs is empty. Pass a file, a folder or a site's URL.")
    path = user_path(location)
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        raise InputError(f"{shown(path)} does not exist. Pass --docs a file, a folder or a site's URL.")
    return path.resolve()


def find_files(roots: Sequence[Path], home: Path) -> tuple[list[Path], list[Skipped]]:
    """The files to read, each once, and those passed over. A file that was named is always tried."""
    files: dict[Path, None] = {}
    skipped: list[Skipped] = []
    seen = {home.resolve()}
    for root in roots:
        for path in _walk(root, seen, skipped) if root.is_dir() else [root]:
            if not path.is_file():
                skipped.append(Skipped(shown(path), "it is a broken link, a pipe or a device."))
            elif path == root or format_of(path.name) or not path.suffix:
                if path == root or not (format_of(path.name) in ("markdown", "html") and is_report(path)):
                    files[path] = None
            elif path.suffix.lower() in _TABLES:
                skipped.append(Skipped(shown(path), "it is a table. Load it with `factwalk import`."))
            elif path.suffix.lower() not in (*_CLUTTER, *_STORES):
                reason = f"{shown(path.suffix)} files are not read. Save it as text, HTML, PDF or .docx."
                skipped.append(Skipped(shown(path), reason))
    return list(files), [entry for entry in skipped if Path(entry.source) not in files]


def _walk(folder: Path, seen: set[Path], skipped: list[Skipped]) -> Iterator[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        skipped.append(Skipped(shown(folder), f"the folder cannot be read ({error.strerror})."))
        return
    seen.add(folder.resolve())
    for path in entries:
        if path.name.startswith((".", "~$")) or path.name in _CLUTTER_FOLDERS:
            continue
        real = Path(os.path.realpath(path))
        if real in seen:
            continue
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises without permission)
            yield from _walk(path, seen, skipped)
        else:
            seen.add(real)
            yield path
