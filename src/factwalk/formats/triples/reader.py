"""Delimited triples: subject, relation and object in a row, with qualifiers under further headers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, count, filterfalse
from operator import itemgetter

from factwalk.formats.tables.rows import DelimitedTable, Row
from factwalk.formats.textfile import TextFile
from factwalk.formats.triples.columns import Columns, column_blocks
from factwalk.formats.triples.roles import roles
from factwalk.formats.values import ValueColumn
from factwalk.graphs.blocks import LITERAL_PREFIXES, FactBlock, key_of, one_by_one
from factwalk.graphs.records import Record, Ref
from factwalk.graphs.terms import Kind
from factwalk.graphs.vocabulary import UNTYPED_RELATION, is_iri
from factwalk.text import shorten, spoken

_MEASURES = {"year", "date", "age", "count", "price", "amount", "rating", "score", "population"}
_SAMPLED_OBJECTS = 5000
_ROWS_AS_TEXT = 1000
_COMPARED_NAMES = 20_000


@dataclass
class _Objects:
    """What the first pass learns of one relation."""

    column: ValueColumn
    rows_as_text: int = 0
    sample: set[str] = field(default_factory=set)
    own_subjects: set[str] = field(default_factory=set)
    from_numbers: bool = True
    to_addresses: bool = True  # which are values, unless the file's subjects are IRIs too

    @property
    def undecided(self) -> bool:
        """Once the objects are known to be text, a few more are enough to tell the user why."""
        return bool(self.column.spellings) or self.rows_as_text < _ROWS_AS_TEXT

    def see(self, subject: str, target: str, line: int) -> None:
        self.column.see(target, line)
        self.to_addresses = self.to_addresses and is_iri(target)
        if not self.column.spellings:
            self.rows_as_text += 1
            return
        self.from_numbers = self.from_numbers and subject[0].isdigit() and subject[-1].isdigit()
        if len(self.sample) < _SAMPLED_OBJECTS:
            self.sample.add(target)
            if subject == target:
                self.own_subjects.add(target)

    def are_nodes(self, numeric_subjects: set[str]) -> bool:
        """Whether objects that look like values are names all the same, as the film 1984 is."""
        if self.column.likely_kind is Kind.TEXT or _MEASURES.intersection(spoken(self.column.name).split()):
            return False
        known = len((self.sample & numeric_subjects) - self.own_subjects)
        return 2 * known + self.from_numbers > len(self.sample) and known > 0


class _LetterCase:
    """Tells of the first two names that differ in case alone. They stay apart, as a film and a tag may."""

    def __init__(self, file: TextFile, what: str) -> None:
        self._file, self._what = file, what
        self._first: dict[str, str] = {}
        self._done = False

    def see(self, names: Iterable[str]) -> None:
        for name in () if self._done else dict.fromkeys(names):
            other = self._first.setdefault(name.casefold(), name)
            if other != name and len(name) > 2 and not any(map(str.isdigit, name)):
                pair = f"{shorten(other, 40)!r} and {shorten(name, 40)!r}"
                self._file.notice(f"{pair} count as two {self._what}. If they are one, spell them alike.")
                self._done = True
                return
        self._done = self._done or len(self._first) > _COMPARED_NAMES


class TripleReader:
    def __init__(self, table: DelimitedTable) -> None:
        self._table = table
        self._file = table.file
        self._positions = roles(table.header)
        self._relations: dict[str, _Objects] = {}
        self._qualifiers: dict[int, ValueColumn] = {}
        self._numeric_subjects: set[str] = set()
        self._has_iri_subjects = any(
            is_iri(cells[self._positions[0]]) for cells in table.sample if cells[self._positions[0] :]
        )

    def records(self) -> Iterator[Record]:
        return one_by_one(self.blocks())

    def blocks(self) -> Iterator[FactBlock]:
        self._table.survey(self._survey)
        values = self._literal_relations()
        self._numeric_subjects = set()
        for column in self._qualifiers.values():
            column.settle()
        extras = sorted(self._qualifiers.items(), key=lambda item: item[1].name)
        node_case, relation_case = _LetterCase(self._file, "nodes"), _LetterCase(self._file, "relations")
        for lines, cells in self._whole_rows(self._table.rows(), surveying=False):
            subjects, relations, objects = self._triples(cells)
            relation_case.see(relations)
            node_case.see(subjects)
            node_case.see(o for r, o in zip(relations, objects, strict=True) if r not in values)
            if type(self._table) is not DelimitedTable:  # such a cell may hold any character
                subjects = [key_of(Ref(str(subject))) for subject in subjects]
                objects = [
                    o if r in values else key_of(Ref(str(o))) for r, o in zip(relations, objects, strict=True)
                ]
            for at in compress(count(), map(values.__contains__, relations)) if values else ():
                objects[at] = values[relations[at]](objects[at])
            qualifiers = [
                tuple(
                    [(column.name, column.literal(cells[at][row])) for at, column in extras if cells[at][row]]
                )
                for row in range(len(lines) if extras else 0)
            ]
            yield FactBlock(subjects, relations, objects, qualifiers, lines)

    def _whole_rows(self, rows: Iterator[Row], *, surveying: bool) -> Iterator[Columns]:
        for lines, cells in column_blocks(self._table, rows, surveying=surveying):
            if not all(map(all, triples := self._triples(cells))):
                whole = list(map(all, zip(*triples, strict=True)))
                for at in (at for at, is_whole in enumerate(whole) if not is_whole):
                    missing = ("subject", "relation", "object")[[column[at] for column in triples].index("")]
                    self._file.skip(f"the row has no {missing}. Fill it in or remove the row.", lines[at])
                lines, cells = (
                    list(compress(lines, whole)),
                    [list(compress(column, whole)) for column in cells],
                )
            if lines:
                yield Columns(lines, cells)

    def _triples(self, cells: list[list[str]]) -> tuple[list[str], list[str], list[str]]:
        subject_at, relation_at, object_at = self._positions
        relations = [UNTYPED_RELATION] * len(cells[0]) if relation_at is None else cells[relation_at]
        return cells[subject_at], relations, cells[object_at]

    def _column(self, name: str) -> ValueColumn:
        return ValueColumn(self._file, name, decimal_commas=self._table.decimal_commas)

    def _survey(self, rows: Iterator[Row]) -> None:
        self._relations = {}
        self._numeric_subjects = set()
        names = self._table.header or [""] * self._table.width
        self._qualifiers = {
            at: self._column(name) for at, name in enumerate(names) if at not in self._positions
        }
        for lines, cells in self._whole_rows(rows, surveying=True):
            triples = self._triples(cells)
            if self._positions[1] is not None:
                self._see_objects(lines, *triples)
            for at, column in self._qualifiers.items():
                for line, cell in compress(zip(lines, cells[at], strict=True), cells[at]):
                    if not column.name:
                        raise self._file.error(f"column {at + 1} has a value but no header. Name it.", line)
                    column.see(cell, line)

    def _see_objects(
        self, lines: Sequence[int], subjects: list[str], relations: list[str], targets: list[str]
    ) -> None:
        digit_first = compress(subjects, map(str.isdigit, map(itemgetter(0), subjects)))
        self._numeric_subjects.update([subject for subject in digit_first if subject[-1].isdigit()])
        present = dict.fromkeys(relations)
        for relation in filterfalse(self._relations.__contains__, present):
            self._relations[relation] = _Objects(self._column(relation))
        undecided = {name: objects for name in present if (objects := self._relations[name]).undecided}
        for at in compress(count(), map(undecided.__contains__, relations)) if undecided else ():
            undecided[relations[at]].see(subjects[at], targets[at], lines[at])

    def _literal_relations(self) -> dict[str, Callable[[str], str]]:
        """For each relation that ends in values, what turns a cell into the key of one."""
        values = {}
        for relation, objects in self._relations.items():
            if not objects.are_nodes(self._numeric_subjects):
                objects.column.settle()
                if objects.column.kind is not Kind.TEXT or (
                    objects.to_addresses and not self._has_iri_subjects
                ):
                    values[relation] = _keys_of(objects.column)
        return values


def _keys_of(column: ValueColumn) -> Callable[[str], str]:
    if column.verbatim:
        return LITERAL_PREFIXES[column.kind].__add__
    return lambda cell: key_of(column.literal(cell))
