"""The columns by which a table's rows can be found."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from factwalk.formats.cells import Several
from factwalk.formats.plain.fields import Field, all_loosely, key_text, loosely
from factwalk.formats.plain.keys import refers_to
from factwalk.formats.plain.sheet import Sheet
from factwalk.formats.tables.grid import GridColumn
from factwalk.formats.tables.headers import comparable
from factwalk.graphs.blocks import key_of
from factwalk.graphs.records import Ref
from factwalk.graphs.terms import Kind, Literal

_LIST_MARKS = re.compile(r"\s*[;|,\n]\s*")
_SAMPLE = 500
_NAMESAKES = -1  # in place of a row
_SPARE_COLUMNS = 20  # keys stand near the left


class KeySample:
    """Some of a column's values as loose keys, which are made once for all the targets that it is held to."""

    def __init__(self, values: Collection[str]) -> None:
        def key(text: str) -> str:
            return loosely(key_text(text))

        cells = list(islice(values, 0, None, len(values) // _SAMPLE + 1))
        self.keys = Counter(map(key, cells))
        # The cells that may list several, each with the keys of its items.
        self.lists = [
            (key(cell), items)
            for cell in filter(_LIST_MARKS.search, cells)
            if (items := {key(part) for part in _LIST_MARKS.split(cell) if part})
        ]
        self.items = {item for _, items in self.lists for item in items}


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

    @cached_property
    def rank(self) -> tuple[bool, bool, int, int, str]:
        """Of two tables with one key, the higher names the things."""
        sheet = self.sheet
        texts = sum(field.kind is Kind.TEXT for field in sheet.fields)
        return self.fields[0].is_distinct(), bool(sheet.naming), sheet.count, texts, sheet.name

    def share(self, sample: KeySample) -> float:
        """How many of its values find a row."""
        known = self._loose.keys()
        found = sum(sample.keys[key] for key in known & sample.keys.keys())
        if not known.isdisjoint(sample.items):
            found += sum(key not in known and items <= known for key, items in sample.lists)
        return found / (sample.keys.total() or 1)

    def find(self, value: str) -> Ref | None:
        row = self._row(value)
        return None if row is None or row == _NAMESAKES else self.sheet.ref(row)

    def found(self, field: Field) -> GridColumn:
        """A column's cells as the keys of the rows that they list. What finds no row is a node of its own."""
        cells, ids = field.cells, self.sheet.ids
        row_key, stray_key = (key_of(Ref("", True, self.sheet.scope + end)) for end in ("", "-"))

        def ends(value: str) -> list[str]:
            if field.exact:
                row = self._exact.get(key_text(value), _NAMESAKES)
                return [
                    row_key + ids[row] if row >= 0 else stray_key + value if value else key_of(Literal(""))
                ]
            rows = self._rows_of(value) or ([] if field.is_gap(value) else [(value, None)])
            return [
                stray_key + key_text(text) if row is None or row < 0 else row_key + ids[row]
                for text, row in rows
            ]

        found = list(map(ends, cells.values))
        if all(len(keys) < 2 for keys in found):
            return cells.rewritten([keys[0] if keys else None for keys in found])
        return GridColumn.of(
            zip(cells.rows.tolist(), (Several(found[code]) for code in cells.codes), strict=True)
        )

    def found_jointly(self, fields: Sequence[Field], count: int) -> GridColumn:
        """For a foreign key of several columns."""
        theirs = zip(*(field.texts(self.sheet.count) for field in self.fields), strict=True)
        rows = {key: row for row, key in enumerate(theirs) if all(key)}
        ours = zip(*(field.texts(count) for field in fields), strict=True)
        return GridColumn.of(
            (at, key_of(self.sheet.ref(rows[key]))) for at, key in enumerate(ours) if key in rows
        )

    def _rows_of(self, cell: str) -> list[tuple[str, int | None]]:
        """The items of a cell, each with its row. Nothing unless some item has one."""
        if (row := self._row(cell)) is not None:
            return [(cell, row)]
        if not _LIST_MARKS.search(cell):
            return []
        rows = [(part, self._row(part)) for part in _LIST_MARKS.split(cell) if part]
        return rows if any(row is not None for _, row in rows) else []

    def _row(self, value: str) -> int | None:
        """The row with this value, or else the one that differs just in case or accents."""
        row = self._exact.get(key := key_text(value))
        return self._loose.get(loosely(key)) if row is None else row

    @cached_property
    def _exact(self) -> dict[str, int]:
        texts = self.fields[0].texts(self.sheet.count)
        for field in self.fields[1:]:
            texts = [f"{a} {b}".strip() for a, b in zip(texts, field.texts(self.sheet.count), strict=True)]
        first = dict(zip(reversed(texts), range(len(texts) - 1, -1, -1), strict=True))
        if len(first) < len(texts) and not self.is_key:
            first |= {text: _NAMESAKES for row, text in enumerate(texts) if first[text] != row}
        first.pop("", None)
        return first

    @cached_property
    def _loose(self) -> dict[str, int]:
        keys = all_loosely(list(self._exact))
        rows = dict(zip(keys, self._exact.values(), strict=True))
        if len(rows) < len(keys):
            rows |= {key: _NAMESAKES for key, times in Counter(keys).items() if times > 1}
        return rows


def targets(sheets: Sequence[Sheet]) -> list[Target]:
    found = []
    for sheet in sheets:
        found += [Target(sheet, [sheet.key])] if sheet.key else []
        found += [Target(sheet, sheet.naming)] if sheet.naming and sheet.naming != [sheet.key] else []
        for field in (*sheet.fields, *sheet.hidden):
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
