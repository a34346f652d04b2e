"""Facts by the thousand, as columns. A reader of large files hands these to the store in place of records.

A term is one string, its key, so that a column can be looked up without a Python loop. A global id is its own
key, and every other key starts with a character that no text file holds.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from factwalk.graphs.records import FactRecord, NodeRecord, Record, Ref
from factwalk.graphs.terms import Kind, Literal

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Qualifiers = tuple[tuple[str, Literal], ...]

MARK = "\0"
_GLOBAL, _LOCAL = MARK + "g", MARK + "l"
LITERAL_PREFIXES = {kind: MARK + kind.value[0] for kind in Kind}
_KINDS = {prefix: kind for kind, prefix in LITERAL_PREFIXES.items()}


def key_of(term: Ref | Literal, scope: str = "") -> str:
    """`scope` is for a local id that has none of its own."""
    if isinstance(term, Literal):
        return LITERAL_PREFIXES[term.kind] + term.text
    if term.local:
        return f"{_LOCAL}{term.scope or scope}{MARK}{term.id}"
    return _GLOBAL + term.id if term.id.startswith(MARK) else term.id


def term_of(key: str) -> Ref | Literal:
    if not key.startswith(MARK):
        return Ref(key)
    if kind := _KINDS.get(key[:2]):
        return Literal(key[2:], kind)
    if key.startswith(_GLOBAL):
        return Ref(key[2:])
    scope, _, id = key[2:].partition(MARK)
    return Ref(id, True, scope)


@dataclass(frozen=True)
class FactBlock:
    """One column for each field of `FactRecord`. An empty column stands for that field's default."""

    subjects: Sequence[str]
    relations: Sequence[str]
    objects: Sequence[str]
    qualifiers: Sequence[Qualifiers] = ()
    lines: Sequence[int] = ()
    undirected: Sequence[bool] = ()
    tags: Sequence[str] = ()

    @classmethod
    def of(cls, facts: Sequence[FactRecord], scope: str) -> "FactBlock":
        subjects, relations, objects, *rest = zip(*facts, strict=True)
        return cls(
            [key_of(s, scope) for s in subjects], relations, [key_of(o, scope) for o in objects], *rest
        )

    def records(self) -> Iterator[FactRecord]:
        for at, relation in enumerate(self.relations):
            subject = term_of(self.subjects[at])
            assert isinstance(subject, Ref)
            yield FactRecord(
                subject,
                relation,
                term_of(self.objects[at]),
                self.qualifiers[at] if self.qualifiers else (),
                self.lines[at] if self.lines else 0,
                self.undirected[at] if self.undirected else False,
                self.tags[at] if self.tags else "",
            )


class CodedColumn(NamedTuple):
    """Row `rows[n]` has a fact that ends in `keys[codes[n]]`."""

    relation: str
    keys: Sequence[str]
    rows: "NDArray[np.int32]"
    codes: "NDArray[np.int32]"


@dataclass(frozen=True)
class RowBlock:
    """Declares the rows of a table, and states their cells. A value that repeats is looked up once."""

    nodes: Sequence[str]
    types: tuple[str, ...]
    lines: "NDArray[np.int32]"
    columns: Sequence[CodedColumn]

    def records(self) -> Iterator[Record]:
        cells: list[list[tuple[str, str]]] = [[] for _ in self.nodes]
        for relation, keys, rows, codes in self.columns:
            for row, code in zip(rows.tolist(), codes.tolist(), strict=True):
                cells[row].append((relation, keys[code]))
        for key, line, facts in zip(self.nodes, self.lines.tolist(), cells, strict=True):
            node = term_of(key)
            assert isinstance(node, Ref)
            yield NodeRecord(node, self.types, line)
            yield from (FactRecord(node, relation, term_of(end), (), line) for relation, end in facts)


Item = Record | FactBlock | RowBlock


def one_by_one(records: Iterable[Item]) -> Iterator[Record]:
    for record in records:
        if isinstance(record, FactBlock | RowBlock):
            yield from record.records()
        else:
            yield record
