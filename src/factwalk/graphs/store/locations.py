"""Where sources were imported from, which tells when a file is a later version of one."""

import json
import os
import re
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
        path = moved if is_gone(path) and not is_gone(moved) else path
        locations.append(Location(stored, source, batch, path, recipes.get(stored, "")))
    return locations


def located(path: Path) -> Path:
    """A link keeps its own name, so that pointing it at a newer file counts as an edit."""
    return path if is_address(path) else path.absolute().parent.resolve() / path.name


def is_address(path: Path) -> bool:
    """Whether this stands for a database on a server, as postgresql:/host/shop does."""
    return bool(re.match(r"[a-z]\w+:[/\\]", str(path)))


def is_gone(path: Path) -> bool:
    return not is_address(path) and not os.path.exists(path)  # noqa: PTH110 (Path.exists raises in a folder that cannot be read)


class Locations:
    """The places that one import reads."""

    def __init__(self, db: sqlite3.Connection, store: Path) -> None:
        self._db, self._store = db, store
        self._last_source = number(db, "SELECT max(id) FROM sources")
        self._read: set[tuple[Path, int]] = set()

    def note(self, path: Path, source: int, recipe: str) -> None:
        self._read.add((located(path), source))
        self._db.execute("DELETE FROM kept_sources WHERE source = ?", (source,))
        self._db.execute("INSERT OR REPLACE INTO recipes VALUES (?, ?)", (os.fsencode(located(path)), recipe))

    def known(self) -> list[Location]:
        return known_locations(self._db, self._store)

    def outdated(self, paths: Collection[Path]) -> set[int]:
        """The sources that were last read from these paths, and have no copy elsewhere."""
        known = self.known()
        copied = {place.source for place in known if place.path not in paths and not is_gone(place.path)}
        return {place.source for place in self._latest(known, paths)} - copied

    def _latest(self, known: list[Location], paths: Collection[Path]) -> list[Location]:
        kept = {source for (source,) in self._db.execute("SELECT source FROM kept_sources")}
        return [place for place in known if place.path in paths and place.source not in kept]

    def keep(self, source: int) -> None:
        """Later versions of its file no longer take its place."""
        self._db.execute("INSERT OR IGNORE INTO kept_sources VALUES (?)", (source,))

    def hand_over(self, old: int, new: int) -> None:
        for table in ("locations", "kept_sources"):
            self._db.execute(f"UPDATE OR REPLACE {table} SET source = ? WHERE source = ?", (new, old))

    def settle(self) -> set[int]:
        """Record the places. Returns the sources that they make `outdated`."""
        db, paths = self._db, {path for path, _ in self._read}
        outdated, earlier = self.outdated(paths), self._latest(self.known(), paths)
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
        return outdated

    def namesakes(self, sources: Collection[int]) -> tuple[str, ...]:
        """Names that a new source shares with an older one, which may be an earlier version of it."""
        rows = self._db.execute(
            """SELECT DISTINCT name FROM sources
            WHERE id NOT IN (SELECT value FROM json_each(:ours)) AND id NOT IN kept_sources
            AND digest NOT GLOB :run AND name IN (
                SELECT name FROM sources WHERE id > :last AND id IN (SELECT source FROM locations))""",
            {"ours": json.dumps(list(sources)), "run": RUN_SOURCE + "*", "last": self._last_source},
        )
        return tuple(name for (name,) in rows)

    def _nearby(self, path: Path) -> str:
        try:
            return str(path) if is_address(path) else os.path.relpath(path, self._store.resolve().parent)
        except ValueError:  # on another drive
            return str(path)
