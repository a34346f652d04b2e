"""Lists of edges whose ends are the keys of plain tables, or that say which are undirected, as Gephi's do."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse

from factwalk.formats.cells import items_of
from factwalk.formats.plain.targets import KeySample, Target
from factwalk.formats.tables.headers import is_code, relation_name
from factwalk.formats.tables.rows import DelimitedTable, Row
from factwalk.formats.triples.roles import roles
from factwalk.formats.values import ValueColumn
from factwalk.graphs.records import FactRecord, Record, Ref
from factwalk.graphs.terms import Kind
from factwalk.graphs.vocabulary import UNTYPED_RELATION
from factwalk.text.spellings import is_missing

_UNDIRECTED = {"directed": False, "undirected": True, "mutual": True}
_RELATION_COLUMNS = ("relation", "relationship", "predicate", "label", "kind")


def direction_column(table: DelimitedTable) -> int | None:
    for at, name in enumerate(map(relation_name, table.header)):
        if name in ("type", "direction") and (values := _sampled(table, at)):
            known = [value for value in values if value.lower() in _UNDIRECTED]
            return at if 2 * len(known) >= len(values) else None
    return None


def ends_in(table: DelimitedTable, candidates: Sequence[Target]) -> list[Target | None]:
    """For the subjects and for the objects, the table that has most of them, if one has a good part."""
    subject, _, target = roles(table.header)
    ends: list[Target | None] = []
    for sample in (KeySample(_sampled(table, subject)), KeySample(_sampled(table, target))):
        shares = {candidate: candidate.share(sample) for candidate in candidates}
        # Of tables with the same ids, one that lists plain nodes is meant.
        best = max(shares, key=lambda found: (shares[found], not found.sheet.type), default=None)
        ends.append(best if best and shares[best] >= 0.3 else None)
    return ends


def _sampled(table: DelimitedTable, at: int) -> set[str]:
    return {cells[at] for cells in table.sample if at < len(cells) and cells[at]}


class EdgeList:
    def __init__(
        self, table: DelimitedTable, ends: Sequence[Target | None], candidates: Sequence[Target]
    ) -> None:
        self._table = table
        self._ends = ends
        self._keys = [target for target in candidates if target.is_key]
        self._names = [relation_name(cell) for cell in table.header]
        self._subject, relation, self._object = roles(table.header)
        self._direction = direction_column(table)
        named = (self._names.index(name) for name in _RELATION_COLUMNS if name in self._names)
        places = (at for at in (relation, *named) if at is not None and at != self._direction)
        self._relation = next((at for at in places if _sampled(table, at)), None)
        self._qualifiers: dict[int, ValueColumn] = {}

    def records(self) -> Iterator[Record]:
        self._table.survey(self._survey)
        for column in self._qualifiers.values():
            column.settle()
        for line, cells in self._table.with_cells(self._table.rows(), (self._subject, self._object)):
            direction = "" if self._direction is None else cells[self._direction].lower()
            yield FactRecord(
                self._node(cells[self._subject], self._ends[0]),
                ("" if self._relation is None else cells[self._relation]) or UNTYPED_RELATION,
                self._node(cells[self._object], self._ends[1]),
                tuple(
                    (column.name, column.literal(value))
                    for at, column in self._qualifiers.items()
                    for value in items_of(cells[at])
                    if column.kind is Kind.TEXT or not is_missing(value)
                ),
                line,
                _UNDIRECTED.get(direction, False),
            )

    def _survey(self, rows: Iterator[Row]) -> None:
        taken = (self._subject, self._relation, self._object, self._direction)
        names = {
            at: name or f"column {at + 1}"
            for at, name in enumerate(self._names)
            if at not in taken and name != "id"
        }
        self._qualifiers = {
            at: ValueColumn(
                self._table.file,
                name,
                Kind.TEXT if is_code(name) else None,
                decimal_commas=self._table.decimal_commas,
                units=True,
            )
            for at, name in sorted(names.items(), key=lambda item: item[1])
        }
        for line, cells in self._table.with_cells(rows, (self._subject, self._object)):
            if self._direction is not None and cells[self._direction].lower() not in ("", *_UNDIRECTED):
                problem = f"the type {cells[self._direction]!r} is neither Directed nor Undirected."
                raise self._table.file.error(f"{problem} Put relations in a column called Label.", line)
            for at, column in self._qualifiers.items():
                for value in filterfalse(is_missing, items_of(cells[at])):
                    column.see(value, line)

    def _node(self, cell: str, end: Target | None) -> Ref:
        if end is None:
            return Ref(str(cell))
        # The ends of one column may lie in several tables, where their ids are not mere numbers.
        found = (target.find(cell) for target in (end, *(() if cell.isdigit() else self._keys)))
        return next(filter(None, found), None) or Ref(str(cell), True, end.sheet.scope)
