"""What the home holds that can be made again. A note beside each copy says which files it stands for."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from factwalk.files.permissions import PRIVATE

# How a cache's files begin. Nothing of another name is ever removed.
_STEMS = {
    "graphs": re.compile(r"((?:at-)?[0-9a-f]{16})(?:-[0-9a-f]{16}\.db.*|\.(?:note|stamp|lock|.*prefix))"),
    "documents": re.compile(r"([0-9a-f]{20})\.(?:sqlite.*|note|lock)"),
}
_REPLIES = {"wikidata": "replies.sqlite*", "calls": "*"}


@dataclass(frozen=True)
class Cache:
    """`paths` are its own files. It copies `files`, which it found at `sources`."""

    kind: str
    paths: Sequence[Path]
    sources: Sequence[str] = ()
    files: Sequence[str] = field(default=(), repr=False)
    fingerprint: str = ""

    @property
    def size(self) -> int:
        size = 0
        for path in self.paths:
            with suppress(OSError):
                size += path.stat().st_size
        return size

    def path(self, suffix: str) -> Path | None:
        return next((path for path in self.paths if path.name.endswith(suffix)), None)

    def remove(self) -> None:
        """The note goes last, so that a file that Windows keeps while it is open is tried again."""
        with suppress(OSError):
            for path in sorted(self.paths, key=lambda path: path.suffix == ".note"):
                path.unlink(missing_ok=True)


def note_origin(
    stem: Path, sources: Sequence[str], files: Iterable[Path | str], fingerprint: str = ""
) -> None:
    """Call it before the cache whose files begin with `stem` is made. `sources` must hold no password."""
    note = stem.with_name(f"{stem.name}.note")
    text = json.dumps({"sources": sources, "files": list(map(str, files)), "fingerprint": fingerprint})
    with suppress(OSError):
        if note.read_text("ascii", "replace") == text:
            return
    with suppress(OSError):  # a read-only home gets no new copy either
        note.parent.mkdir(0o700, parents=True, exist_ok=True)
        note.touch(PRIVATE)
        note.write_text(text, "ascii")


def copies(home: Path) -> list[Cache]:
    """The caches of graphs and documents."""
    found = []
    for kind, pattern in _STEMS.items():
        groups = defaultdict[str, list[Path]](list)
        with suppress(OSError):
            for path in sorted((home / kind).iterdir()):
                if match := pattern.fullmatch(path.name):
                    groups[match[1]].append(path)
        for stem, paths in groups.items():
            try:
                found.append(Cache(kind, paths, **json.loads((home / kind / f"{stem}.note").read_bytes())))
            except (OSError, ValueError, TypeError):
                found.append(Cache(kind, paths))
    return found


def list_caches(home: Path) -> list[Cache]:
    replies = (
        Cache(kind, [path for path in (home / kind).glob(pattern) if path.is_file()])
        for kind, pattern in _REPLIES.items()
    )
    found = (*copies(home), *replies)
    return [cache for cache in found if any(path.suffix not in (".note", ".lock") for path in cache.paths)]


def remove_orphans(home: Path) -> list[Cache]:
    """Removes the copies of files that are gone. Gives the indexes that have lost only some of theirs."""
    thinned = []
    for cache in copies(home):
        if not cache.path(".note"):
            # Nothing tells whose copy it is. SQLite keeps this file beside a store that is open.
            if not cache.path("-shm"):
                cache.remove()
        elif any(map(is_gone, cache.files)):
            if cache.kind == "graphs" or all(map(is_gone, cache.files)):
                cache.remove()
            else:
                thinned.append(cache)
    return thinned


def is_gone(file: str) -> bool:
    try:
        os.stat(file)  # noqa: PTH116 (a Path for each of many files is slow)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
