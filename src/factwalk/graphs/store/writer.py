"""Turns records into rows: staged as integers, then merged set-wise."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

from factwalk.errors import InputError
from factwalk.graphs.records import NodeRecord, Record, Ref
from factwalk.graphs.store import indexing, naming
from factwalk.graphs.store.interning import Interner
from factwalk.graphs.store.schema import FACTS_BY_OBJECT, NODE, run_script
from factwalk.metering import current_meter
from factwalk.text import printable

_VALUES_PER_STATEMENT = 7 * 100
_VALUES_AT_ONCE = 100 * _VALUES_PER_STATEMENT
_EXAMPLES = 5

_SCRATCH = """
CREATE TEMP TABLE staged (
    subject INT, relation INT, object INT, qualifier_set INT, undirected INT, line INT, tag INT
);
CREATE TEMP TABLE changed (term INTEGER PRIMARY KEY)
"""

# An undirected edge takes the direction in which it was first written, so that it counts once.
_ALIGN_UNDIRECTED = """
CREATE INDEX temp.staged_undirected ON staged (subject, object, relation, qualifier_set) WHERE undirected;
UPDATE staged AS s SET subject = object, object = subject WHERE rowid IN (
    SELECT s.rowid FROM staged s WHERE s.undirected AND coalesce(
        (SELECT min(f.subject != s.subject) FROM facts f WHERE f.undirected
            AND f.subject IN (s.subject, s.object) AND f.relation = s.relation
            AND f.object = s.subject + s.object - f.subject AND f.qualifier_set = s.qualifier_set),
        (SELECT min(t.rowid) FROM staged t WHERE t.undirected AND t.subject = s.object
            AND t.object = s.subject AND t.relation = s.relation AND t.qualifier_set = s.qualifier_set)
        < (SELECT min(t.rowid) FROM staged t WHERE t.undirected AND t.subject = s.subject
            AND t.object = s.object AND t.relation = s.relation AND t.qualifier_set = s.qualifier_set)));
DROP INDEX staged_undirected
"""


@dataclass(frozen=True)
class Undeclared:
    """Local ids that facts use and nothing declares. `examples` are the first few, as (id, file, line)."""

    count: int = 0
    examples: tuple[tuple[str, str, int], ...] = ()


@dataclass(frozen=True)
class Added:
    """What an import added that the store did not hold."""

    nodes: int
    edges: int
    properties: int
    undeclared: Undeclared


class Batch:
    """The files of one import. `importing` makes and finishes it."""

    def __init__(self, db: sqlite3.Connection, scope: str, name_property: str | None) -> None:
        self._db = db
        self._name_property = name_property
        self._ids = Interner(db, scope)
        self._last_term = self._number("SELECT max(id) FROM terms")
        self._last_fact = self._number("SELECT max(id) FROM facts")
        self._edges = self._properties = 0
        self._broken = False
        self._added: Added | None = None
        run_script(db, _SCRATCH)
        if not self._last_fact:
            # Sorting once at the end is much faster than inserting all over an index.
            db.execute("DROP INDEX facts_by_object")

    def add(self, source_name: str, digest: str, records: Iterable[Record]) -> None:
        """Add one file. `digest` stands for its content: the same digest is the same source."""
        broken, self._broken, self._added = self._broken, True, None
        self._db.execute(
            "INSERT OR IGNORE INTO sources (name, digest) VALUES (?, ?)", (printable(source_name), digest)
        )
        source = self._number("SELECT id FROM sources WHERE digest = ?", digest)
        self._stage(source, source_name, records)
        self._merge(source)
        self._broken = broken

    @property
    def added(self) -> Added:
        if self._added is None:
            nodes = self._number(
                f"SELECT count(*) FROM terms WHERE id > ? AND kind = {NODE}", self._last_term
            )
            self._added = Added(nodes, self._edges, self._properties, self._undeclared())
        return self._added

    def finish(self) -> None:
        """Work out ids, names, types and the search index for whatever changed."""
        if self._broken:
            raise InputError("A file of this import could not be read, so nothing was imported.")
        if not self._last_fact:
            self._db.execute(FACTS_BY_OBJECT)
        self._added = self.added
        self.close()
        naming.describe_changes(self._db, self._last_term, self._last_fact, self._name_property)
        indexing.index_changes(self._db)

    def close(self) -> None:
        self._ids.close()

    def _number(self, sql: str, *parameters: object) -> int:
        return int(self._db.execute(sql, parameters).fetchone()[0] or 0)

    def _stage(self, source: int, source_name: str, records: Iterable[Record]) -> None:
        ids = self._ids
        nodes, literals, relations = ids.nodes, ids.literals, ids.relations
        facts: list[int] = []
        declarations: list[tuple[int, int, str, int, int]] = []
        for record in records:
            try:
                if isinstance(record, NodeRecord):
                    for position, type in enumerate(record.types or ("",)):
                        type.encode()
                        declarations.append((nodes[record.ref], source, type, position, record.line))
                else:
                    subject, relation, end, qualifiers, line, undirected, tag = record
                    facts.extend(
                        (
                            nodes[subject],
                            relations[relation],
                            nodes[end] if isinstance(end, Ref) else literals[end.text, end.kind],
                            ids.qualifier_sets[qualifiers] if qualifiers else 0,
                            1 if undirected and isinstance(end, Ref) else 0,
                            line,
                            ids.tags[tag] if tag else 0,
                        )
                    )
            except UnicodeEncodeError as error:
                raise InputError(
                    f"{source_name}, line {record.line}: this is not valid Unicode. Save the file as UTF-8."
                ) from error
            if len(facts) + len(declarations) >= _VALUES_AT_ONCE:
                self._flush(facts, declarations)
        self._flush(facts, declarations)

    def _flush(self, facts: list[int], declarations: list[tuple[int, int, str, int, int]]) -> None:
        current_meter().check()
        # `facts` is flat, seven values to a row. Many rows to a statement are much faster than one.
        for start in range(0, len(facts), _VALUES_PER_STATEMENT):
            values = facts[start : start + _VALUES_PER_STATEMENT]
            rows = ",".join(["(?,?,?,?,?,?,?)"] * (len(values) // 7))
            self._db.execute(f"INSERT INTO staged VALUES {rows}", values)
        self._db.executemany("INSERT OR IGNORE INTO declarations VALUES (?, ?, ?, ?, ?)", declarations)
        self._db.executemany("INSERT OR IGNORE INTO changed VALUES (?)", [row[:1] for row in declarations])
        facts.clear()
        declarations.clear()

    def _merge(self, source: int) -> None:
        db = self._db
        before = self._number("SELECT max(id) FROM facts")
        if self._number("SELECT EXISTS (SELECT 1 FROM staged WHERE undirected)"):
            run_script(db, _ALIGN_UNDIRECTED)
        # Both statements read in the order of the indexes that they write.
        db.execute(
            """CREATE INDEX temp.in_order
            ON staged (subject, relation, object, qualifier_set, undirected, line, tag)"""
        )
        db.execute(
            """INSERT OR IGNORE INTO facts (subject, relation, object, qualifier_set, undirected)
            SELECT subject, relation, object, qualifier_set, undirected FROM staged INDEXED BY in_order
            ORDER BY subject, relation, object, qualifier_set"""
        )
        db.execute(
            """INSERT OR IGNORE INTO origins (fact, source, line, tag)
            SELECT f.id, ?, s.line, s.tag FROM staged s INDEXED BY in_order
            CROSS JOIN facts f USING (subject, relation, object, qualifier_set)""",
            (source,),
        )
        run_script(db, "DROP INDEX in_order;\nDELETE FROM staged")
        db.execute(
            "INSERT OR IGNORE INTO changed SELECT subject FROM facts NOT INDEXED WHERE id > ?", (before,)
        )
        self._count_facts(before)

    def _count_facts(self, after: int) -> None:
        counts = self._db.execute(
            f"""SELECT sum(t.kind = {NODE}), sum(t.kind != {NODE}), sum(f.undirected), f.relation
            FROM facts f NOT INDEXED CROSS JOIN terms t ON t.id = f.object
            WHERE f.id > ? GROUP BY f.relation""",
            (after,),
        ).fetchall()
        self._db.executemany(
            """UPDATE relations
            SET edges = edges + ?, properties = properties + ?, undirected = undirected + ? WHERE id = ?""",
            counts,
        )
        self._edges += sum(row[0] for row in counts)
        self._properties += sum(row[1] for row in counts)

    def _undeclared(self) -> Undeclared:
        missing = """FROM terms t WHERE t.id > ? AND t.scope != 0
            AND NOT EXISTS (SELECT 1 FROM declarations WHERE node = t.id)"""
        new = (self._last_term,)
        first = self._db.execute(f"SELECT t.id, t.text {missing} ORDER BY t.id LIMIT {_EXAMPLES}", new)
        mention = """SELECT s.name, o.line FROM facts f CROSS JOIN origins o ON o.fact = f.id
            CROSS JOIN sources s ON s.id = o.source WHERE f.subject = :node OR f.object = :node
            ORDER BY s.id, o.line LIMIT 1"""
        examples = tuple(
            (text, *self._db.execute(mention, {"node": node}).fetchone()) for node, text in first.fetchall()
        )
        return Undeclared(self._number(f"SELECT count(*) {missing}", *new), examples)
