"""Where sources were imported from, which tells when a file is a later version of one."""

import json
import os
import sqlite3
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from factwalk.graphs.store.bulk import number
from factwalk.graphs.store.run_tables import RUN_SOURCE


class Location(NamedTuple):
    stored: bytes
    source: int
    batch: int
    # Where the file should be now.
    path: Path
    recipe: str


def known_locations(db: sqlite3.Connection, store: Path) -> list[Location]:
    """A file that has left its place is looked for at the same path from the store: both may have moved."""
    recipes = dict(db.execute("SELECT path, recipe FROM recipes"))
    folder = store.resolve().parent
    locations = []
    for stored, source, batch, nearby in db.execute("SELECT path, source, batch, nearby FROM locations"):
        path = Path(os.fsdecode(stored))
        moved = Path(os.path.normpath(folder / os.fsdecode(nearby)))
        path = moved if _is_gone(path) and not _is_gone(moved) else path
        locations.append(Location(stored, source, batch, path, recipes.get(stored, "")))
    return locations


def located(path: Path) -> Path:
    """A link keeps its own name, so that pointing it at a newer file counts as an edit."""
    return path.absolute().parent.resolve() / path.name


def _is_gone(path: Path) -> bool:
    return not os.path.exists(path)  # noqa: PTH110 (Path.exists raises in a folder that cannot be read)


class Locations:
    """The places that one import reads."""

    def __init__(self, db: sqlite3.Connection, store: Path) -> None:
        self._db, self._store = db, store
        self._last_source = number(db, "SELECT max(id) FROM sources")
        self._read: set[tuple[Path, int]] = set()

    def note(self, path: Path, source: int, recipe: str) -> None:
        self._read.add((located(path), source))
        self._db.execute("INSERT OR REPLACE INTO recipes VALUES (?, ?)", (os.fsencode(located(path)), recipe))

    def settle(self) -> set[int]:
        """Record the places. Returns the sources that were there before and have no copy elsewhere."""
        db, paths = self._db, {path for path, _ in self._read}
        known = known_locations(db, self._store) if paths else []
        earlier = [location for location in known if location.path in paths]
        batch = number(db, "SELECT max(batch) FROM locations") + 1
        db.executemany(
            "DELETE FROM locations WHERE path = ? AND source = ?", [place[:2] for place in earlier]
        )
        db.executemany("UPDATE locations SET batch = ? WHERE batch = ?", {(batch, p.batch) for p in earlier})
        db.executemany(
            "INSERT OR REPLACE INTO locations VALUES (?, ?, ?, ?)",
            [
                (os.fsencode(path), source, os.fsencode(self._nearby(path)), batch)
                for path, source in self._read
            ],
        )
        copied = {place.source for place in known if place.path not in paths and not _is_gone(place.path)}
        return {place.source for place in earlier} - copied

    def namesakes(self, sources: Collection[int]) -> tuple[str, ...]:
        """Names that a new source shares with an older one, which may be an earlier version of it."""
        rows = self._db.execute(
            """SELECT DISTINCT name FROM sources
            WHERE id NOT IN (SELECT value FROM json_each(:ours)) AND digest NOT GLOB :run AND name IN (
                SELECT name FROM sources WHERE id > :last AND id IN (SELECT source FROM locations))""",
            {"ours": json.dumps(list(sources)), "run": RUN_SOURCE + "*", "last": self._last_source},
        )
        return tuple(name for (name,) in rows)

    def _nearby(self, path: Path) -> str:
        try:
            return os.path.relpath(path, self._store.resolve().parent)
        except ValueError:  # on another drive
            return str(path)
