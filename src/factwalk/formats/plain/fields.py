"""One column of a plain table: what the first pass learns of it, and the part that it comes to play."""

import re
from functools import cached_property

from factwalk.formats.plain import headers
from factwalk.formats.spellings import SERIAL_DATE
from factwalk.formats.tables import Several, Table
from factwalk.formats.values import Column
from factwalk.graphs.terms import Kind, Literal
from factwalk.text import fold, shorten, words

_ERRORS = frozenset(
    ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV", "#WERT!", "\\N")
)
# Missing among numbers and dates, but among text NA is Namibia and Null a surname.
_MISSING = frozenset(
    ("n/a", "na", "n.a.", "nan", "nat", "null", "none", "-", "--", "–", "—", "?", "tbd", "k.a.")
)
_WHOLE_WITH_POINT = re.compile(r"\d+\.0")
# Word processors curl quotes and lengthen dashes, so a pasted name differs from a typed one.
_AS_TYPED = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2014", "''\"\"---")
_KEPT_VALUES = 5000
_LONGEST_KEY = 300


def key_of(cell: str) -> str:
    """A column of ids with a gap comes out of pandas as "12.0"."""
    return cell[:-2] if cell.endswith(".0") and _WHOLE_WITH_POINT.fullmatch(cell) else str(cell)


def loosely(key: str) -> str:
    folded = fold(key)
    return " ".join((folded if folded.isascii() else folded.translate(_AS_TYPED)).split())


class Field:
    def __init__(self, table: Table, at: int, name: str, declared: Kind | None) -> None:
        self.at = at
        self.name = self.relation = name
        self.declared = declared
        self.is_id = headers.is_id(name)
        self.subject = headers.subject_of(name)
        self.filled = 0
        self.keys: set[str] = set()  # every value while most differ, else the first few thousand
        self.repeated: tuple[str, int] | None = None
        self.has_lists = False
        self.is_digits = True  # apart from the markers of missing values
        self.is_text = declared is Kind.TEXT or (declared is None and headers.is_code(name))
        self.column = Column(
            table.file,
            name,
            Kind.TEXT if self.is_text else declared,
            decimal_commas=table.decimal_commas,
            units=True,
        )
        self._file = table.file
        self._gaps: dict[str, int] = {}  # each marker of a missing value, and its first line
        self._values_seen = False

    def see(self, cell: str, line: int) -> None:
        self.has_lists = self.has_lists or isinstance(cell, Several)
        for value in cell.items if isinstance(cell, Several) else (cell,):
            if value in _ERRORS or (len(value) < 5 and value.lower() in _MISSING):
                self._gaps.setdefault(value, line)
                if value in _ERRORS:
                    continue
            else:
                self._values_seen = True
                self.is_digits = self.is_digits and key_of(value).isdigit()
                self.column.see(value, line)
            self.filled += 1
            if (key := key_of(value)) in self.keys:
                self.repeated = self.repeated or (key, line)
            elif len(key) <= _LONGEST_KEY and (len(self.keys) < _KEPT_VALUES or self.is_distinct(0.5)):
                self.keys.add(key)

    def is_distinct(self, share: float = 1.0) -> bool:
        return not self.has_lists and len(self.keys) >= share * self.filled > 0

    @property
    def kind(self) -> Kind:
        """The likeliest kind, even before it is settled."""
        fitting = self.column.spellings
        return fitting[0].kind if fitting and self._values_seen else Kind.TEXT

    @cached_property
    def loose_keys(self) -> set[str]:
        return {loosely(key) for key in self.keys}

    @property
    def named_keys(self) -> set[str]:
        """Without the markers of missing values."""
        return self.keys - self._gaps.keys() if self._gaps else self.keys

    def settle(self) -> None:
        if self._values_seen and not self.is_text:
            self.column.settle()
        for marker, line in self._gaps.items():
            if self.is_missing(marker):
                self._file.notice(f"{marker!r} under {self.name!r} counts as no value.", line)
        if self.column.kind is Kind.TEXT and self.repeated and len(self.keys) < _KEPT_VALUES:
            self._mention_spellings()
        dated = {"date", "datum", "fecha"} & set(words(self.name))
        if dated and self.column.kind is Kind.NUMBER and all(map(SERIAL_DATE.read, self.named_keys)):
            table = headers.table_name(self._file)
            advice = f"If they count days as a spreadsheet does, give --map '{table}.{self.name}=date'."
            self._file.notice(f"the values under {self.name!r} are read as numbers. {advice}")

    def _mention_spellings(self) -> None:
        """A category that is typed in two ways is two values, which a count would miss."""
        first: dict[str, str] = {}
        for key in sorted(self.keys):
            if (other := first.setdefault(loosely(key).rstrip("."), key)).split() != key.split():
                pair = f"{shorten(other, 40)!r} and {shorten(key, 40)!r} under {self.name!r}"
                self._file.notice(f"{pair} count as two values. If they are one, spell them alike.")
                return

    def is_missing(self, value: str) -> bool:
        return value in self._gaps and (value in _ERRORS or self.column.kind is not Kind.TEXT)

    def is_gap(self, value: str) -> bool:
        """Whether a value that is no other table's key just says that there is none."""
        return value in self._gaps

    def values(self, cell: str) -> list[str]:
        items = cell.items if isinstance(cell, Several) else (cell,)
        return [value for value in items if value and not self.is_missing(value)]

    def literal(self, value: str) -> Literal:
        if self.is_text and self.is_digits:
            return Literal(key_of(value))
        return self.column.literal(value.replace("\xa0", " ") if "\xa0" in value else value)
