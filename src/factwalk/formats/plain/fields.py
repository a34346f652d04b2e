"""One column of a plain table: what its cells show, and the part that it comes to play."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from factwalk.formats.cells import Number
from factwalk.formats.tables import headers
from factwalk.formats.tables.body import Body
from factwalk.formats.tables.grid import UNCOMPUTED, GridColumn
from factwalk.formats.values import ValueColumn
from factwalk.graphs.blocks import LITERAL_PREFIXES, key_of
from factwalk.graphs.terms import Kind, Literal
from factwalk.text import counted, fold, shorten, words
from factwalk.text.spellings import MISSING, PLAIN_DECLARED, SERIAL_DATE, WHOLE_NUMBER

# Never a value: a spreadsheet's errors, and what a database's dump writes for none.
_ERRORS = frozenset(
    ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV", "#WERT!", "\\N", "NULL")
)
_MARKS = {*_ERRORS, *MISSING, UNCOMPUTED}
_WHOLE_WITH_POINT = re.compile(r"\d+\.0")
_ELAPSED = re.compile(r"(\d{1,5}):([0-5]\d)(?::([0-5]\d))?")
# Word processors curl quotes and lengthen dashes, so a pasted name differs from a typed one.
_AS_TYPED = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2014", "''\"\"---")
_MOST_CATEGORIES = 20_000
_LONGEST_KEY = 300


def key_text(cell: str) -> str:
    """A column of ids with a gap comes out of pandas as "12.0"."""
    return cell[:-2] if cell.endswith(".0") and _WHOLE_WITH_POINT.fullmatch(cell) else str(cell)


def loosely(key: str) -> str:
    folded = fold(key)
    return " ".join((folded if folded.isascii() else folded.translate(_AS_TYPED)).split())


def all_loosely(keys: list[str]) -> list[str]:
    """`loosely` of each, with a short cut for plain ASCII."""
    joined = "|".join(keys)
    is_plain = (
        joined.isascii()
        and joined.isprintable()
        and not any(gap in f"|{joined}|" for gap in ("  ", " |", "| "))
    )
    return list(map(str.lower if is_plain else loosely, keys))


class Field:
    """`declared` is the kind that a rule gives. A database's cells are `exact`, and have its kinds."""

    def __init__(self, body: Body, at: int, header: str, name: str, declared: Kind | None) -> None:
        self.at, self.header = at, header
        self.name = self.relation = name
        self.declared = declared
        self.exact = body.schema is not None and declared is None
        self.is_id = headers.is_id(name)
        self.subject = headers.subject_of(name)
        self.cells = body.grid.columns[at]
        self.uncomputed = 0
        self._body = body
        self._gaps: set[str] = set()  # the markers of missing values that it has
        self._remarks: dict[str, int] = {}  # each marker or error, and its first line
        if not self.exact:
            self._find_gaps()
        self.filled = len(self.cells.rows)
        self.has_lists = self.cells.has_lists
        named = (value for value in self.cells.values if value not in self._gaps and value)
        self.is_digits = all(value.isdigit() or key_text(value).isdigit() for value in named)
        self.is_text = declared is Kind.TEXT or (declared is None and headers.is_code(name))
        self.column = self._column()

    def _find_gaps(self) -> None:
        values = self.cells.values
        marked = _MARKS.intersection(values)
        if marked:
            lines = self._body.grid.lines[self.cells.first_rows()].tolist()
            self._remarks = {v: line for v, line in zip(values, lines, strict=True) if v in marked}
            self.uncomputed = len(self.cells.rows_where(UNCOMPUTED.__eq__))
            self._gaps = marked - _ERRORS - {UNCOMPUTED}
            self.cells = self.cells.rewritten([None if v in marked - self._gaps else v for v in values])

    def _column(self) -> ValueColumn:
        body, cells = self._body, self.cells
        kind = Kind.TEXT if self.is_text or self.exact else self.declared
        if kind is None and sorted(cells.values) == ["0", "1"] and headers.is_flag(self.name):
            kind = Kind.BOOLEAN
        if kind is None and (hours := _in_hours(cells.values)):
            cells = self.cells = cells.rewritten(hours)
        column = ValueColumn(body.file, self.name, kind, decimal_commas=body.decimal_commas, units=True)
        seen = zip(cells.values, body.grid.lines[cells.first_rows()].tolist(), cells.counts(), strict=True)
        column.see_all((value for value in seen if value[0] not in self._gaps) if self._gaps else seen)
        return column

    @property
    def key_texts(self) -> Sequence[str]:
        """Each value as a key."""
        values = self.cells.values
        return list(map(key_text, values)) if self.is_digits and "." in "".join(values) else values

    def texts(self, count: int) -> list[str]:
        """Each row's key, with "" for none."""
        return replace(self.cells, values=list(self.key_texts)).texts(count)

    @cached_property
    def keys(self) -> set[str]:
        return set(self.key_texts)

    @cached_property
    def named_keys(self) -> Sequence[str]:
        """Without the markers of missing values."""
        skipped = self._gaps | {""} if self.exact else self._gaps
        return [key for key in self.key_texts if key not in skipped] if skipped else self.key_texts

    @cached_property
    def repeated(self) -> tuple[str, int] | None:
        """The first key that is used again, and the line."""
        seen, texts = set[str](), self.key_texts
        for row, code in (
            zip(self.cells.rows, self.cells.codes, strict=True) if self.different < self.filled else ()
        ):
            if (key := texts[code]) in seen:
                return key, int(self._body.grid.lines[row])
            seen.add(key)
        return None

    @cached_property
    def different(self) -> int:
        if max(map(len, self.cells.values), default=0) > _LONGEST_KEY:
            return 0
        return len(self.keys if self.is_digits else self.cells.values)

    def is_distinct(self, share: float = 1.0) -> bool:
        return not self.has_lists and self.different >= share * self.filled > 0

    @property
    def kind(self) -> Kind:
        """The likeliest kind, even before it is settled."""
        if self.exact and self._body.schema:
            return self._body.schema.kinds[self.at]
        return self.column.likely_kind

    @property
    def is_whole(self) -> bool:
        """Whether its values are ids that order as numbers do."""
        if self.exact:
            return self.kind is Kind.NUMBER
        named = self.named_keys if self.is_digits and self.declared is not Kind.TEXT else ()
        return bool(named) and all(map(WHOLE_NUMBER.fullmatch, named))

    @property
    def stored_kind(self) -> Kind:
        """That of its literals, once it is settled."""
        if self.exact:
            return Kind.TEXT if self.is_text and self.is_digits else self.kind
        return self.column.kind

    @property
    def unit(self) -> str:
        unit = self.column.unit or self._body.units.get(self.header, "")
        return unit if self.stored_kind is Kind.NUMBER else ""

    def settle(self) -> None:
        file = self._body.file
        if self.exact:
            return
        if not self.is_text:
            self.column.settle()
        if self._gaps and (self.column.kind is not Kind.TEXT or (self.is_text and self.is_whole)):
            self.cells = self.cells.rewritten([None if v in self._gaps else v for v in self.cells.values])
        for marker, line in self._remarks.items():
            if marker == UNCOMPUTED:
                problem = f"the formula under {self.name!r} has no saved result, so it counts as no value."
                file.notice(f"{problem} Open the workbook in a spreadsheet and save it again.", line)
            elif marker not in self.cells.values:
                file.notice(f"{marker!r} under {self.name!r} counts as no value.", line)
        values = self.cells.values
        if (
            self.column.kind is Kind.TEXT
            and len(values) < _MOST_CATEGORIES
            and not (self.is_id or self.is_text)
        ):
            self._unite_spellings()
            if _is_elapsed(values):
                problem = f"the values under {self.name!r} may be hours or minutes, so they stay text."
                file.notice(f"{problem} Write them like 36:00:00.")
        dated = {"date", "datum", "fecha"} & set(words(self.name))
        if dated and self.column.kind is Kind.NUMBER and all(map(SERIAL_DATE.read, self.named_keys)):
            table = headers.table_name(file)
            advice = f"If they count days as a spreadsheet does, give --map '{table}.{self.name}=date'."
            file.notice(f"the values under {self.name!r} are read as numbers. {advice}")

    def _unite_spellings(self) -> None:
        """A category that is typed as Lyon and as LYON is one value. Codes may differ in case alone."""
        values, file = self.cells.values, self._body.file
        plain = [v.casefold() if len(v) > 2 and not _has_digit(v) else v for v in values]
        varies_in_case = len(set(plain)) < len(values)
        if varies_in_case and len(set(plain)) <= 0.75 * self.filled and not self.declared:
            usual: dict[str, str] = {}
            counts = self.cells.counts()
            for at in sorted(range(len(values)), key=lambda at: (-counts[at], not values[at].istitle())):
                usual.setdefault(plain[at], values[at])
            odd, meant = next((v, usual[p]) for v, p in zip(values, plain, strict=True) if v != usual[p])
            file.notice(f"{shorten(odd, 40)!r} under {self.name!r} is read as {shorten(meant, 40)!r}.")
            self.cells = self.cells.rewritten([usual[key] for key in plain])
        first: dict[str, str] = {}
        for key in sorted(self.cells.values) if varies_in_case or len(values) < self.filled else ():
            if (other := first.setdefault(loosely(key).rstrip("."), key)).split() != key.split():
                pair = f"{shorten(other, 40)!r} and {shorten(key, 40)!r} under {self.name!r}"
                file.notice(f"{pair} count as two values. If they are one, spell them alike.")
                return

    def is_gap(self, value: str) -> bool:
        """Whether a value that is no other table's key just says that there is none."""
        return value in self._gaps

    def literal(self, value: str) -> Literal:
        if self.is_text and self.is_digits and not self.exact:
            return Literal(key_text(value))
        if not self.exact:
            return self.column.literal(value)
        kind = self.stored_kind
        fits = PLAIN_DECLARED.read(value) if kind is Kind.NUMBER else value
        return Literal(str(value), kind if fits else Kind.TEXT)

    def literals(self) -> GridColumn:
        """Its cells, each as the key of a literal."""
        values, kind = self.cells.values, self.stored_kind
        as_written = (
            kind is Kind.TEXT
            if self.exact
            else self.column.verbatim and not (self.is_text and self.is_digits)
        )
        if as_written:
            return replace(self.cells, values=list(map(LITERAL_PREFIXES[kind].__add__, values)))
        return replace(self.cells, values=[key_of(self.literal(value)) for value in values])

    def unread(self) -> tuple[int, str]:
        """How many cells a figure leaves out, and a sentence on them."""
        if self.column.mixes_units:
            return 0, f"The amounts under {self.header!r} are in different units."
        if self.uncomputed:
            count, what = self.uncomputed, "a formula without a saved result"
        elif self.stored_kind is Kind.TEXT or not (self.exact or self.column.odd):
            return 0, ""
        else:
            rows = self.cells.rows_where(lambda value: value and self.literal(value).kind is Kind.TEXT)
            if not (count := len(rows)):
                return 0, ""
            what = f"no {self.stored_kind}, such as {shorten(self.cells[int(rows[0])], 40)!r}"
        return (
            count,
            f"{counted(count, 'cell')} under {self.header!r} hold{'s' * (count == 1)} {what}.",
        )


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _is_elapsed(values: Sequence[str]) -> bool:
    """Whether all are written as times, and one is too long for a time of day."""
    return all(map(_ELAPSED.fullmatch, values)) and any(int(v.partition(":")[0]) > 24 for v in values)


def _in_hours(values: Sequence[str]) -> list[str]:
    if not (_is_elapsed(values) and all(value.count(":") == 2 for value in values)):
        return []
    times = (map(int, value.split(":")) for value in values)
    return [Number(f"{hours + minutes / 60 + seconds / 3600:.15g} h") for hours, minutes, seconds in times]
