"""Lists of edges whose ends are the keys of plain tables, or that say which are undirected, as Gephi's do."""

from collections.abc import Iterator, Sequence

from factwalk.formats.plain.fields import Field
from factwalk.formats.plain.headers import relation_name
from factwalk.formats.plain.targets import Target
from factwalk.formats.tables import Row, Table
from factwalk.formats.triples import UNTYPED_RELATION, positions
from factwalk.graphs.records import FactRecord, Record, Ref

_UNDIRECTED = {"directed": False, "undirected": True, "mutual": True}
_RELATION_COLUMNS = ("relation", "relationship", "predicate", "label", "kind")


def direction_column(table: Table) -> int | None:
    for at, name in enumerate(map(relation_name, table.header)):
        if name in ("type", "direction") and (values := _sampled(table, at)):
            known = [value for value in values if value.lower() in _UNDIRECTED]
            return at if 2 * len(known) >= len(values) else None
    return None


def ends_in(table: Table, candidates: Sequence[Target]) -> list[Target | None]:
    """For the subjects and for the objects, the table that has most of them, if one has a good part."""
    subject, _, target = positions(table.header) or (0, 1, 2)
    ends: list[Target | None] = []
    for values in (_sampled(table, subject), _sampled(table, target)):
        shares = {candidate: candidate.share(values) for candidate in candidates}
        # Of tables with the same ids, one that lists plain nodes is meant.
        best = max(shares, key=lambda found: (shares[found], not found.sheet.type), default=None)
        ends.append(best if best and shares[best] >= 0.3 else None)
    return ends


def _sampled(table: Table, at: int) -> set[str]:
    return {cells[at] for cells in table.sample if at < len(cells) and cells[at]}


class EdgeList:
    def __init__(self, table: Table, ends: Sequence[Target | None], candidates: Sequence[Target]) -> None:
        self._table = table
        self._ends = ends
        self._keys = [target for target in candidates if target.is_key]
        self._names = [relation_name(cell) for cell in table.header]
        self._subject, relation, self._object = positions(table.header) or (0, 1, 2)
        self._direction = direction_column(table)
        named = (self._names.index(name) for name in _RELATION_COLUMNS if name in self._names)
        places = (at for at in (relation, *named) if at is not None and at != self._direction)
        self._relation = next((at for at in places if _sampled(table, at)), None)
        self._qualifiers: list[Field] = []

    def records(self) -> Iterator[Record]:
        self._table.survey(self._survey)
        for field in self._qualifiers:
            field.settle()
        for line, cells in self._table.rows():
            direction = "" if self._direction is None else cells[self._direction].lower()
            yield FactRecord(
                self._node(cells[self._subject], self._ends[0]),
                ("" if self._relation is None else cells[self._relation]) or UNTYPED_RELATION,
                self._node(cells[self._object], self._ends[1]),
                tuple(
                    (f.name, f.literal(value)) for f in self._qualifiers for value in f.values(cells[f.at])
                ),
                line,
                _UNDIRECTED.get(direction, False),
            )

    def _survey(self, rows: Iterator[Row]) -> None:
        roles = (self._subject, self._relation, self._object, self._direction)
        self._qualifiers = sorted(
            (
                Field(self._table, at, name or f"column {at + 1}", None)
                for at, name in enumerate(self._names)
                if at not in roles and name != "id"
            ),
            key=lambda field: field.name,
        )
        for line, cells in rows:
            for at in (self._subject, self._object):
                if not cells[at]:
                    problem = f"{self._table.header[at]} is empty. Fill it in or remove the row."
                    raise self._table.file.error(problem, line)
            if self._direction is not None and cells[self._direction].lower() not in ("", *_UNDIRECTED):
                problem = f"the type {cells[self._direction]!r} is neither Directed nor Undirected."
                raise self._table.file.error(f"{problem} Put relations in a column called Label.", line)
            for field in self._qualifiers:
                if cells[field.at]:
                    field.see(cells[field.at], line)

    def _node(self, cell: str, end: Target | None) -> Ref:
        if end is None:
            return Ref(str(cell))
        # The ends of one column may lie in several tables, where their ids are not mere numbers.
        found = (target.find(cell) for target in (end, *(() if cell.isdigit() else self._keys)))
        return next(filter(None, found), None) or Ref(str(cell), True, end.sheet.scope)
