"""Facts by the thousand, as columns. A reader of large files hands these to the store in place of records.

A term is one string, its key, so that a column can be looked up without a Python loop. A global id is its own
key, and every other key starts with a character that no text file holds.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from factwalk.graphs.records import FactRecord, Record, Ref
from factwalk.graphs.terms import Kind, Literal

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


def one_by_one(records: Iterable[Record | FactBlock]) -> Iterator[Record]:
    for record in records:
        if isinstance(record, FactBlock):
            yield from record.records()
        else:
            yield record
