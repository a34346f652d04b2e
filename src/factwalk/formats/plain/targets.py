"""The columns by which a table's rows can be found."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from factwalk.formats.plain.fields import Field, key_of, loosely
from factwalk.formats.plain.headers import comparable
from factwalk.formats.plain.keys import refers_to
from factwalk.formats.plain.sheet import Sheet
from factwalk.graphs.records import Ref
from factwalk.graphs.terms import Kind

_LIST_MARKS = re.compile(r"\s*[;|,\n]\s*")
_SAMPLE = 2000
_SPARE_COLUMNS = 20  # keys stand near the left


@dataclass(eq=False)
class Target:
    """The columns by which other tables may refer to a table's rows: one, or a first and a last name."""

    sheet: Sheet
    fields: Sequence[Field]
    is_spare: bool = False  # unique, but perhaps by chance, so only a column named after the table may use it

    def __str__(self) -> str:
        return f"{self.sheet.name}.{' + '.join(field.name for field in self.fields)}"

    @property
    def is_key(self) -> bool:
        return self.fields[0] is self.sheet.key

    def share(self, values: Collection[str]) -> float:
        """How many of these values find a row."""
        known = self.fields[0].loose_keys if len(self.fields) == 1 else self._index[1]
        sample = sorted(values)[:: len(values) // _SAMPLE + 1]
        found = sum(
            loosely(key_of(value)) in known
            or all(loosely(part) in known for part in _LIST_MARKS.split(value))
            for value in sample
        )
        return found / len(sample) if sample else 0.0

    def find(self, value: str) -> Ref | None:
        """The row with this value, or else the only one that differs just in case or accents."""
        exact, loose = self._index
        return exact.get(key := key_of(value)) or loose.get(loosely(key))

    def find_all(self, cell: str) -> list[Ref]:
        """The rows that a cell lists. What no row declares is still a node, which the import reports."""
        if found := self.find(cell):
            return [found]
        parts = [part for part in _LIST_MARKS.split(cell) if part]
        if not any(map(self.find, parts)):
            parts = [cell]
        return [self.find(part) or Ref(key_of(part), True, self.sheet.scope) for part in parts]

    @cached_property
    def _index(self) -> tuple[dict[str, Ref | None], dict[str, Ref | None]]:
        exact: dict[str, Ref | None] = {}
        loose: dict[str, Ref | None] = {}
        for node, _, cells in self.sheet.rows():
            key = " ".join(filter(None, (key_of(cells[field.at]) for field in self.fields)))
            if key and not (self.is_key and key in exact):
                exact[key] = None if key in exact else node  # namesakes
                loose[loosely(key)] = None if loosely(key) in loose else node
        return exact, loose


def targets(sheets: Sequence[Sheet]) -> list[Target]:
    found = []
    for sheet in sheets:
        found += [Target(sheet, [sheet.key])] if sheet.key else []
        found += [Target(sheet, sheet.naming)] if sheet.naming and sheet.naming != [sheet.key] else []
        for field in sheet.fields:
            is_handle = (field.is_id and not field.subject) or comparable(field.name) in ("email", "username")
            own = is_handle or (field.is_id and refers_to(field, sheet))
            unused = field is not sheet.key and field not in sheet.naming
            if (
                unused
                and field.is_distinct()
                and (own or (field.kind is Kind.TEXT and field.at < _SPARE_COLUMNS))
            ):
                found.append(Target(sheet, [field], is_spare=not own))
    return found
