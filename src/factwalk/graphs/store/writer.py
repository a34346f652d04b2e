"""One import: its sources are staged as integers and merged, and then the derived tables catch up."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from factwalk.errors import InputError
from factwalk.graphs.blocks import Item
from factwalk.graphs.catalogue import TableEntry
from factwalk.graphs.store import display_names, search_index
from factwalk.graphs.store.bulk import DeferredIndexes, number
from factwalk.graphs.store.catalogue import StoredRows, note_table, stored_rows
from factwalk.graphs.store.fact_merge import Merger
from factwalk.graphs.store.intake import Intake
from factwalk.graphs.store.locations import Locations
from factwalk.graphs.store.removal import Removed, remove_sources
from factwalk.graphs.store.row_ids import Interner
from factwalk.graphs.store.schema import NODE
from factwalk.text import printable

_EXAMPLES = 5


@dataclass(frozen=True)
class Undeclared:
    """Local ids that facts use and nothing declares. `examples` are the first few, as (id, file, line)."""

    count: int = 0
    examples: tuple[tuple[str, str, int], ...] = ()


@dataclass(frozen=True)
class Added:
    """What an import added that the store did not hold, and what it took the place of.

    `namesakes` are older sources that stay, though a new one has the same name.
    """

    nodes: int
    edges: int
    properties: int
    undeclared: Undeclared
    removed: Removed = field(default_factory=Removed)
    namesakes: tuple[str, ...] = ()


def _net(added: Added, removed: Removed) -> tuple[Added, Removed]:
    """Without what was only written anew."""
    nodes, edges, properties = (
        getattr(added, part) - getattr(removed, part) for part in ("nodes", "edges", "properties")
    )
    return (
        Added(max(nodes, 0), max(edges, 0), max(properties, 0), added.undeclared),
        Removed((), max(-nodes, 0), max(-edges, 0), max(-properties, 0)),
    )


class Batch:
    """The files of one import. `importing` makes and finishes it."""

    def __init__(self, db: sqlite3.Connection, path: Path, scope: str, name_property: str | None) -> None:
        self._db = db
        self._scope = scope
        self._name_property = name_property
        self._ids = Interner(db, scope)
        self._merger = Merger(db)
        self.locations = Locations(db, path)
        self._last_term = number(db, "SELECT max(id) FROM terms")
        self._last_fact = number(db, "SELECT max(id) FROM facts")
        self._sources: set[int] = set()
        self._unwanted: set[int] = set()
        self._renewed: set[int] = set()
        self._indexes = DeferredIndexes(db)
        self._broken = False
        self._added: Added | None = None
        db.execute("CREATE TEMP TABLE changed (term INTEGER PRIMARY KEY)")
        if not self._ids.terms.needs_index:
            self._indexes.defer("terms_by_text")
            self._indexes.defer("terms_by_magnitude")

    def add(
        self,
        source_name: str,
        digest: str,
        records: Iterable[Item],
        path: Path | None = None,
        recipe: str = "",
        table: TableEntry | None = None,
        cells: bytes | None = None,
    ) -> int:
        """Add one source. `digest` stands for its content: the same digest is the same source.

        With a `path`, what earlier imports took from there is removed, unless this one adds it again.
        The `recipe` is kept with the path, for the next import to see, and `cells` with the `table`.
        Returns the source's number.
        """
        broken, self._broken, self._added = self._broken, True, None
        db = self._db
        db.execute(
            "INSERT OR IGNORE INTO sources (name, digest) VALUES (?, ?)", (printable(source_name), digest)
        )
        source = number(db, "SELECT id FROM sources WHERE digest = ?", digest)
        self._sources.add(source)
        if table is not None:
            note_table(db, source, table, cells)
        if path is not None:
            self.locations.note(path, source, recipe)
        with closing(Intake(db, self._ids, self._scope, source, source_name)) as intake:
            intake.read(records)
            for undirected, staging in ((False, intake.directed), (True, intake.undirected)):
                if staging.count > self._last_fact / 2:
                    self._indexes.defer("facts_by_object")
                for rows in staging.ranges():
                    self._merger.merge(source, rows, undirected=undirected)
                self._merger.end_pass()
        self._broken = broken
        return source

    def reserve(self, nodes: Sequence[str]) -> None:
        """Number the nodes with these keys in this order, before any edge mentions them."""
        self._ids.terms.of(nodes)

    def holds(self, digest: str) -> bool:
        return bool(number(self._db, "SELECT id FROM sources WHERE digest = ?", digest))

    def stored_cells(self) -> dict[int, bytes]:
        """By source, the oldest first."""
        return dict(self._db.execute("SELECT source, cells FROM tables WHERE cells NOT NULL ORDER BY source"))

    def stored_rows(self, source: int) -> Iterator[StoredRows]:
        return stored_rows(self._db, source)

    def renew(self, old: int, new: int) -> None:
        """The new source says what the old one did, with other links, and takes its place."""
        if old != new:
            self.locations.hand_over(old, new)
            self._renewed.add(old)

    def dropped(self, source: int) -> tuple[str, int, int]:
        """A source's name, how many of its facts this import does not state again, and how many it has.

        Local ids differ from one version of a file to the next, so they are not compared.
        """
        [(name, lost, total)] = self._db.execute(
            """SELECT (SELECT name FROM sources WHERE id = :old), total(max(was - now, 0)), total(was) FROM (
                SELECT sum(o.source = :old) AS was, sum(o.source != :old) AS now
                FROM origins o CROSS JOIN facts f ON f.id = o.fact
                CROSS JOIN terms s ON s.id = f.subject CROSS JOIN terms v ON v.id = f.object
                WHERE o.source = :old OR o.source IN (SELECT value FROM json_each(:new))
                GROUP BY iif(s.scope, 0, s.id), f.relation, iif(v.scope, 0, v.id), f.qualifier_set)""",
            {"old": source, "new": json.dumps(list(self._sources))},
        )
        return name, 0 if source in self._sources else int(lost), int(total)

    def remove(self, source: int) -> None:
        """Remove a source when the import ends, unless the import adds it again."""
        self._unwanted.add(source)

    @property
    def added(self) -> Added:
        if self._added is None:
            new = f"SELECT count(*) FROM terms NOT INDEXED WHERE id > ? AND kind = {NODE}"
            nodes = number(self._db, new, self._last_term)
            self._added = Added(nodes, self._merger.edges, self._merger.properties, self._undeclared())
        return self._added

    def finish(self) -> None:
        """Remove what was replaced, and work out ids, names, types and the search index for what changed."""
        if self._broken:
            raise InputError("A file of this import could not be read, so nothing was imported.")
        self.close()
        self._indexes.build()
        added = self.added
        outdated = (self.locations.settle() | self._unwanted) - self._sources
        names = [name for id, name in self._db.execute("SELECT id, name FROM sources") if id in outdated]
        removed = remove_sources(self._db, sorted(outdated | self._renewed), successors=sorted(self._sources))
        if self._renewed:
            added, removed = _net(added, removed)
        namesakes = self.locations.namesakes(self._sources)
        self._added = replace(
            added, removed=replace(removed, sources=tuple(dict.fromkeys(names))), namesakes=namesakes
        )
        display_names.describe_changes(self._db, self._last_term, self._last_fact, self._name_property)
        search_index.index_changes(self._db, self._last_term)

    def close(self) -> None:
        self._ids.close()

    def _undeclared(self) -> Undeclared:
        if not number(self._db, "SELECT count(*) FROM scopes"):
            return Undeclared()
        missing = """FROM terms t WHERE t.id > ? AND t.scope != 0
            AND NOT EXISTS (SELECT 1 FROM declarations WHERE node = t.id)"""
        if not (count := number(self._db, f"SELECT count(*) {missing}", self._last_term)):
            return Undeclared()
        first = self._db.execute(
            f"SELECT t.id, t.text {missing} ORDER BY t.id LIMIT {_EXAMPLES}", (self._last_term,)
        )
        mention = """SELECT s.name, o.line FROM facts f CROSS JOIN origins o ON o.fact = f.id
            CROSS JOIN sources s ON s.id = o.source WHERE f.subject = :node OR f.object = :node
            ORDER BY s.id, o.line LIMIT 1"""
        examples = tuple(
            (text, *self._db.execute(mention, {"node": node}).fetchone()) for node, text in first.fetchall()
        )
        return Undeclared(count, examples)
