"""Everything that a store holds, node by node, as its sources stated it."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from factwalk.graphs.blocks import Qualifiers
from factwalk.graphs.records import Ref
from factwalk.graphs.store.bookkeeping import hidden_types
from factwalk.graphs.store.database import cancellable, explained, open_store
from factwalk.graphs.store.schema import KINDS, NODE
from factwalk.graphs.terms import Literal

_CACHE_KIB = 128 * 1024
_NODES_BETWEEN_REPORTS = 1000


class StoredStatement(NamedTuple):
    """A fact without its subject. `tags` are the languages and datatypes given to a literal, "" for none."""

    relation: str
    object: Ref | Literal
    qualifiers: Qualifiers = ()
    undirected: bool = False
    tags: tuple[str, ...] = ("",)


class Description(NamedTuple):
    """`types` are all that the store shows, and `declared` those that do not follow from facts."""

    node: Ref
    types: tuple[str, ...]
    declared: tuple[str, ...]
    is_object: bool


class Contents:
    """One snapshot, which can be gone through any number of times. Ids are those that the store shows."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        # Hears now and then how many nodes a pass has described.
        self.on_progress: Callable[[int], None] = lambda _: None
        self._relations = dict(db.execute("SELECT id, key FROM relations"))
        self.relation_names = dict(db.execute("SELECT key, name FROM relations"))
        self._tags = {0: "", **dict(db.execute("SELECT id, key FROM tags"))}
        self._qualifiers = lru_cache(10_000)(self._read_qualifiers)
        [(self.nodes,)] = db.execute("SELECT count(*) FROM nodes")
        [(self.edges, self.properties, self.undirected)] = db.execute(
            """SELECT coalesce(sum(edges), 0), coalesce(sum(properties), 0), coalesce(sum(undirected), 0)
            FROM relations"""
        )
        self._hidden = set(hidden_types(db))
        # Each such node has one fact, its name.
        left_out = sum(n for type, n in db.execute("SELECT name, nodes FROM types") if type in self._hidden)
        self.nodes, self.properties = self.nodes - left_out, self.properties - left_out
        # The properties that were given with --name, the latest first.
        self.name_properties = [
            key for (key,) in db.execute("SELECT key FROM name_properties ORDER BY id DESC")
        ]

    def describe(self) -> Iterator[tuple[Description, Iterator[StoredStatement]]]:
        """Each node, with the facts of which it is the subject. Use those before going on."""
        tags = (
            "(SELECT group_concat(DISTINCT tag) FROM origins WHERE fact = f.id)"
            if len(self._tags) > 1
            else "''"
        )
        facts = self._db.execute(
            f"""SELECT f.subject, f.relation, v.kind, coalesce(n.scoped_id, v.text), v.scope != 0,
                f.qualifier_set, f.undirected, CASE WHEN v.kind != {NODE} THEN {tags} END
            FROM facts f INDEXED BY facts_by_subject CROSS JOIN terms v ON v.id = f.object
            LEFT JOIN nodes n ON n.id = v.id
            WHERE +f.relation IN (SELECT id FROM relations WHERE edges + properties)
            ORDER BY f.subject, f.relation, f.object, f.qualifier_set"""
        )
        groups = groupby(facts, lambda row: row[0])
        subject, rows = next(groups, (0, iter(())))
        described = 0
        for row, description in self.descriptions():
            if described % _NODES_BETWEEN_REPORTS == 0:
                self.on_progress(described)
            if self._hidden.isdisjoint(description.types):
                described += 1
                yield description, (self._statement(*fact[1:]) for fact in (rows if row == subject else ()))
            if row == subject:
                subject, rows = next(groups, (0, iter(())))

    def descriptions(self) -> Iterator[tuple[int, Description]]:
        """Each node's row and what it is."""
        rows = self._db.execute(
            """SELECT n.id, coalesce(n.scoped_id, t.text), t.scope != 0,
                EXISTS (SELECT 1 FROM facts WHERE object = n.id), y.position, y.type, EXISTS (
                SELECT 1 FROM declarations d WHERE d.node = n.id AND d.type IN (y.type, '"' || y.type || '"'))
            FROM nodes n CROSS JOIN terms t ON t.id = n.id LEFT JOIN node_types y ON y.node = n.id
            ORDER BY n.id"""
        )
        for (row, id, local, is_object), group in groupby(rows, lambda row: row[:4]):
            types = sorted(row[4:] for row in group if row[5] is not None)
            declared = tuple(name for _, name, is_declared in types if is_declared)
            yield (
                row,
                Description(
                    Ref(id, bool(local)), tuple(name for _, name, _ in types), declared, bool(is_object)
                ),
            )

    def _statement(
        self, relation: int, kind: int, text: str, local: int, qualifier_set: int, undirected: int, tags: str
    ) -> StoredStatement:
        return StoredStatement(
            self._relations[relation],
            Ref(text, bool(local)) if kind == NODE else Literal(text, KINDS[kind]),
            self._qualifiers(qualifier_set) if qualifier_set else (),
            bool(undirected),
            tuple(sorted(self._tags[int(tag)] for tag in tags.split(","))) if tags else ("",),
        )

    def _read_qualifiers(self, qualifier_set: int) -> Qualifiers:
        rows = self._db.execute(
            """SELECT q.key, v.text, v.kind FROM qualifiers q CROSS JOIN terms v ON v.id = q.value
            WHERE q.qualifier_set = ? ORDER BY q.key, v.text, v.kind""",
            (qualifier_set,),
        )
        return tuple((key, Literal(text, KINDS[kind])) for key, text, kind in rows)


@contextmanager
def contents(path: Path) -> Iterator[Contents]:
    with closing(open_store(path)) as db, explained(path), cancellable(db):
        db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        db.execute("BEGIN")
        yield Contents(db)
