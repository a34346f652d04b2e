"""Takes back what `writer` wrote, in whatever order and syntax another tool has left it."""

import pickle
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import groupby

from factwalk.formats.rdf import iris
from factwalk.formats.textfile import TextFile
from factwalk.graphs.records import FactRecord, NodeRecord, Record, Ref
from factwalk.graphs.terms import Literal

_TYPE, _SUBJECT, _PREDICATE, _OBJECT = (
    iris.RDF + name for name in ("type", "subject", "predicate", "object")
)


def restored(file: TextFile, read: Callable[[float, float], Iterator[FactRecord]]) -> Iterator[Record]:
    """`read` gives the file's triples as they stand, and takes its progress from one share to another."""
    # The parts of reified statements wait in a temporary database, since they may not fit in memory.
    with closing(sqlite3.connect("")) as db:
        db.execute("CREATE TABLE parts (statement TEXT, part BLOB)")
        db.execute("CREATE TABLE reified (triple TEXT PRIMARY KEY) WITHOUT ROWID")
        db.executemany(
            "INSERT INTO parts VALUES (?, ?)",
            (
                (r.subject.id, pickle.dumps(r[1:]))
                for r in (read(0.0, 0.4) if _has_statements(file) else ())
                if _is_part(r)
            ),
        )
        any_reified = False
        for id, rows in groupby(db.execute("SELECT * FROM parts ORDER BY statement"), lambda row: row[0]):
            for fact in _statement(file, [FactRecord(Ref(id), *pickle.loads(part)) for _, part in rows]):
                any_reified = True
                db.execute("INSERT OR IGNORE INTO reified VALUES (?)", (repr(fact[:3]),))
                yield from _fact(file, fact)

        declared: NodeRecord | None = None
        for record in read(0.4, 1.0):
            if _is_part(record):
                continue
            if (types := _declared_types(record)) is not None:
                # A node's types are one record, which keeps their order.
                node = _node(file, record.subject)
                if declared and declared.ref != node:
                    yield declared
                declared = NodeRecord(
                    node, (declared.types if declared and declared.ref == node else ()) + types
                )
            elif not (
                any_reified
                and db.execute("SELECT 1 FROM reified WHERE triple = ?", (repr(record[:3]),)).fetchall()
            ):
                yield from _fact(file, record)
        if declared:
            yield declared


def _has_statements(file: TextFile) -> bool:
    """Whether anything may be reified. In Turtle, the line that declares our prefix does not count."""
    with file.open(0.0, 0.0) as stream:
        lines = (line for line in stream if "fact:" in line or "Statement" in line)
        return any(not line.startswith("@prefix") for line in lines)


def _is_part(triple: FactRecord) -> bool:
    return triple.subject.id.startswith(iris.FACT)


def _declared_types(triple: FactRecord) -> tuple[str, ...] | None:
    if triple.relation != _TYPE or not isinstance(triple.object, Ref):
        return None
    if (name := iris.unwrapped(iris.TYPE, triple.object.id)) is not None:
        return (name,)
    return () if triple.object.id == iris.ANY_NODE else None


def _statement(file: TextFile, parts: list[FactRecord]) -> Iterator[FactRecord]:
    """One record for each language or datatype of the object."""
    ends = {part.relation: part.object for part in parts}
    subject, predicate = ends.get(_SUBJECT), ends.get(_PREDICATE)
    if not (isinstance(subject, Ref) and isinstance(predicate, Ref) and _OBJECT in ends):
        problem = f"the statement <{parts[0].subject.id}> lacks its subject, predicate or object"
        raise file.error(f"{problem}. Complete it, or export the graph again.")
    qualifiers = tuple(
        (key, part.object if isinstance(part.object, Literal) else Literal(part.object.id))
        for part in parts
        if (key := iris.unwrapped(iris.QUALIFIER, part.relation)) is not None
    )
    for part in parts:
        if part.relation == _OBJECT:
            yield FactRecord(
                subject, predicate.id, part.object, qualifiers, 0, iris.UNDIRECTED in ends, part.tag
            )


def _fact(file: TextFile, triple: FactRecord) -> Iterator[Record]:
    subject = _node(file, triple.subject)
    end = _node(file, triple.object) if isinstance(triple.object, Ref) else triple.object
    yield from (NodeRecord(node) for node in (subject, end) if isinstance(node, Ref) and node.local)
    name = iris.unwrapped(iris.RELATION, triple.relation)
    yield FactRecord(subject, triple.relation if name is None else name, end, *triple[3:])


def _node(file: TextFile, ref: Ref) -> Ref:
    if ref.local and ref.id.startswith(f"_:{iris.BLANK}"):
        with suppress(ValueError):
            return ref._replace(id=bytes.fromhex(ref.id.removeprefix(f"_:{iris.BLANK}")).decode())
    if (id := iris.unwrapped(iris.LOCAL, ref.id)) is not None:
        return Ref(id, True, file.scope)
    return ref if (id := iris.unwrapped(iris.NODE, ref.id)) is None else Ref(id)
