"""A table in memory, column by column. Each different text is held once, and empty cells cost nothing."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from numpy.typing import NDArray

from factwalk.formats.cells import Several, items_of

Numbers = NDArray[np.int32]
Mask = NDArray[np.bool_]

UNCOMPUTED = "#NO RESULT"  # stands for a formula that was saved without one
_CELLS_AT_ONCE = 200_000


def numbers(values: Iterable[int] = ()) -> Numbers:
    return np.fromiter(values, np.int32)


def _coder() -> defaultdict[str, int]:
    return defaultdict(count().__next__)


@dataclass(frozen=True, eq=False)
class GridColumn:
    """A column's filled cells: row `rows[n]` holds `values[codes[n]]`. Rows ascend, and repeat for a list."""

    values: list[str] = field(default_factory=list)
    rows: Numbers = field(default_factory=numbers)
    codes: Numbers = field(default_factory=numbers)
    hidden: bool = False

    @classmethod
    def of(cls, cells: Iterable[tuple[int, str]]) -> "GridColumn":
        """From each row's number and text."""
        coder = _coder()
        pairs = [(row, coder[item]) for row, cell in cells for item in items_of(cell)]
        return cls(list(coder), numbers(row for row, _ in pairs), numbers(code for _, code in pairs))

    @classmethod
    def joined(cls, parts: Sequence[tuple[int, "GridColumn"]]) -> "GridColumn":
        """Columns below one another, each from the given row on."""
        coder = _coder()
        codes = [numbers(map(coder.__getitem__, cells.values))[cells.codes] for _, cells in parts]
        rows = np.concatenate([cells.rows + np.int32(first) for first, cells in parts])
        return cls(list(coder), rows, np.concatenate(codes), all(cells.hidden for _, cells in parts))

    def __getitem__(self, row: int) -> str:
        first, last = self.rows.searchsorted(numbers((row, row + 1))).tolist()
        items = [self.values[code] for code in self.codes[first:last]]
        return Several(items) if len(items) > 1 else items[0] if items else ""

    @property
    def has_lists(self) -> bool:
        return bool((self.rows[1:] == self.rows[:-1]).any())

    def counts(self) -> list[int]:
        """How often each value occurs."""
        return list(np.bincount(self.codes, minlength=len(self.values)).tolist())

    def first_rows(self) -> Numbers:
        first = np.zeros(len(self.values), np.int32)
        first[self.codes[::-1]] = self.rows[::-1]
        return first

    def rows_where(self, test: Callable[[str], object]) -> Numbers:
        passes = np.fromiter(map(bool, map(test, self.values)), bool)
        return self.rows.compress(passes[self.codes])

    def texts(self, height: int) -> list[str]:
        """Every row's text, with "" for none. Of a list, the last item."""
        codes = np.full(height, -1)
        codes[self.rows] = self.codes
        return list(map([*self.values, ""].__getitem__, codes.tolist()))

    def rewritten(self, values: Sequence[str | None]) -> "GridColumn":
        """With these in place of its values. Equal ones become one, and None empties a cell."""
        coder: dict[str | None, int] = defaultdict(count().__next__, {None: -1})
        codes = numbers(map(coder.__getitem__, values))[self.codes]
        kept = [value for value in coder if value is not None]
        return GridColumn(kept, self.rows[codes >= 0], codes[codes >= 0], self.hidden)

    def stripped(self) -> "GridColumn":
        values = list(map(str.strip, self.values))
        return self if values == self.values else self.rewritten([value or None for value in values])

    def moved(self, places: Numbers) -> "GridColumn":
        """With each row at its new place, or gone where that is -1."""
        rows = places[self.rows]
        codes = self.codes[rows >= 0]
        used = np.bincount(codes, minlength=len(self.values)) > 0
        values = list(map(self.values.__getitem__, np.flatnonzero(used).tolist()))
        return GridColumn(values, rows[rows >= 0], (used.cumsum(dtype=np.int32) - 1)[codes], self.hidden)


@dataclass(frozen=True, eq=False)
class Grid:
    """`lines` has each row's place in the file. `widths` has how many cells a row of text was cut into."""

    columns: list[GridColumn]
    lines: Numbers
    widths: Numbers | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def digest(self) -> str:
        content = hashlib.sha256()
        for cells in self.columns:
            content.update(
                json.dumps([cells.values, cells.hidden]).encode()
                + cells.rows.tobytes()
                + cells.codes.tobytes()
            )
        return content.hexdigest()

    def row(self, number: int) -> list[str]:
        return next(self.rows(number, number + 1), (0, [""] * len(self.columns)))[1]

    def rows(self, start: int = 0, end: int | None = None) -> Iterator[tuple[int, list[str]]]:
        """The rows that hold something, each with its number in the grid."""
        end = len(self) if end is None else min(end, len(self))
        step = min(_CELLS_AT_ONCE // (len(self.columns) + 1) + 1, 1000)
        for first in range(start, end, step):
            rows = defaultdict[int, list[str]](lambda: [""] * len(self.columns))
            bounds = numbers((first, min(first + step, end)))
            for at, cells in enumerate(self.columns):
                some = slice(*cells.rows.searchsorted(bounds).tolist())
                for row, code in zip(cells.rows[some].tolist(), cells.codes[some].tolist(), strict=True):
                    if (text := cells.values[code]) != UNCOMPUTED:
                        rows[row][at] = cells[row] if rows[row][at] else text
            yield from sorted(rows.items())

    def filled(self) -> Numbers:
        """How many cells each row fills."""
        filled = np.zeros(len(self), np.int32)
        for cells in self.columns:
            filled[cells.rows] += 1
        return filled

    def only(self, kept: Mask) -> "Grid":
        if kept.all():
            return self
        places = np.where(kept, kept.cumsum() - 1, -1).astype(np.int32)
        widths = None if self.widths is None else self.widths[kept]
        return Grid([cells.moved(places) for cells in self.columns], self.lines[kept], widths)

    def between(self, start: int, end: int) -> "Grid":
        rows = np.arange(len(self))
        return self.only((rows >= start) & (rows < end))


class GridBuilder:
    """Takes rows by the thousand. `blank` is what stands in an empty cell."""

    def __init__(self, blank: str | None = "") -> None:
        self._blank = blank
        self._columns: list[tuple[dict[str | None, int], list[Numbers], list[Numbers]]] = []
        self.height = 0

    def add_rows(self, rows: Sequence[Sequence[str | None]]) -> None:
        widths = numbers(map(len, rows))
        for width in np.unique(widths):
            alike = np.flatnonzero(widths == width)
            places = (alike + self.height).astype(np.int32)
            for at, texts in enumerate(zip(*map(rows.__getitem__, alike.tolist()), strict=True)):
                self.add_cells(at, places, texts)
        self.height += len(rows)

    def add_cells(self, at: int, rows: Numbers, texts: Iterable[str | None]) -> None:
        while at >= len(self._columns):
            self._columns.append((defaultdict(count().__next__, {self._blank: -1}), [numbers()], [numbers()]))
        coder, all_rows, all_codes = self._columns[at]
        codes = numbers(map(coder.__getitem__, texts))
        all_rows.append(rows[codes >= 0])
        all_codes.append(codes[codes >= 0])

    def grid(self, width: int = 0) -> Grid:
        """Its lines count from 1."""
        columns = []
        for coder, all_rows, all_codes in self._columns:
            rows, codes = np.concatenate(all_rows), np.concatenate(all_codes)
            order = rows.argsort(kind="stable")
            columns.append(GridColumn(list(coder)[1:], rows[order], codes[order]))  # type: ignore[arg-type]
        columns += [GridColumn()] * (width - len(columns))
        return Grid(columns, np.arange(1, self.height + 1, dtype=np.int32))
