"""Rows of one width, from delimited text or from cells in memory. `layouts` finds the header."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Final, TypeVar

import numpy as np

from factwalk.errors import InputError
from factwalk.formats.cells import tidy
from factwalk.formats.tables.grid import Grid, GridBuilder, numbers
from factwalk.formats.textfile import MAX_LINE, TextFile
from factwalk.metering import current_meter

if TYPE_CHECKING:
    from _csv import Reader


Row = tuple[int, list[str]]  # the line on which it starts, and its cells

DELIMITERS = "\t|;,"  # the rarer in prose, the earlier
SAMPLE_ROWS = 200
BACKSLASHED_QUOTE = r'(?<!\\)\\"(?!"|{0}|$)'
_OFTEN_UNQUOTED = "\t|"
_CHARACTERS_AT_ONCE, _ROWS_AT_ONCE = 1 << 16, 500
_Result = TypeVar("_Result")
_WHOLE_HEAD = 200_000  # a longer head may end within a row


class Shape(Enum):
    PROPERTIES = auto()  # Gremlin or neo4j-admin
    APOC = auto()
    TRIPLES = auto()
    PLAIN = auto()


class _BadQuote(InputError):
    """The quotes are not written as CSV's standard has them."""


class _StrayQuote(_BadQuote):
    """A cell opens with a quote but is not a quoted cell."""


@dataclass
class DelimitedTable:
    """`header` is empty if the file has none. Data begins after line `skip`."""

    file: TextFile
    delimiter: str
    header: list[str]
    width: int
    skip: int = 0
    quoted: bool = True
    quote: str = '"'
    escape: str = ""  # what stands before a quote within quotes, where that is not a second quote
    units: list[str] = field(default_factory=list)  # the row under the header, if it gives them
    ragged: bool = False  # whether short rows are passed on as they are, and none is ever skipped
    sample: list[list[str]] = field(default_factory=list, repr=False)  # the first rows of data

    @property
    def decimal_commas(self) -> bool:
        return self.delimiter == ";"

    def survey(self, look: Callable[[Iterator[Row]], None]) -> None:
        """The first pass. `look` is called again if quotes turn out to be written in another way."""
        self._trying_quotes(lambda: look(self._rows(0.0, 0.25)))

    def rows(self) -> Iterator[Row]:
        """The second pass."""
        return self._rows(0.25, 1.0)

    def with_cells(self, rows: Iterator[Row], needed: Sequence[int]) -> Iterator[Row]:
        """Skips the rows in which one of the `needed` columns is empty."""
        for line, cells in rows:
            if empty := [at for at in needed if not cells[at]]:
                self.file.skip(f"{self.header[empty[0]]} is empty. Fill it in or remove the row.", line)
            else:
                yield line, cells

    def whole(self) -> Grid:
        """Every row after `skip`, whatever its width, in one pass."""
        return self._trying_quotes(self._grid)

    def _trying_quotes(self, read: Callable[[], _Result]) -> _Result:
        self.file.require_short_lines()
        try:
            return read()
        except _BadQuote as error:
            with self.file.open(0.0, 0.0) as stream:
                escaped = not self.escape and any("\\" + self.quote in line for line in stream)
            if escaped:
                self.escape = "\\"
                return self._trying_quotes(read)
            if not (isinstance(error, _StrayQuote) and self.delimiter in _OFTEN_UNQUOTED):
                raise
            self.quoted, self.escape = False, ""
            return read()

    def _grid(self) -> Grid:
        builder, lines, widths = GridBuilder(), [numbers()], [numbers()]
        for starts, rows in self._batches(0.0, 0.25):
            builder.add_rows(rows)
            lines.append(numbers(starts))
            widths.append(numbers(map(len, rows)))
        columns = [cells.stripped() for cells in builder.grid().columns]
        return Grid(columns, np.concatenate(lines), np.concatenate(widths))

    def _rows(self, start: float, end: float) -> Iterator[Row]:
        header, width = self.header, self.width
        short: Row | None = None
        for lines, rows in self._batches(start, end):
            for line, raw in zip(lines, rows, strict=True):
                cells = [*map(str.strip, raw)]
                if not any(cells) or (header and cells[:width] == header):
                    continue
                problem = "" if len(cells) == width else self.misfit(cells)
                short = (line, cells) if problem and len(cells) < width else None
                if problem and self.ragged:
                    raise self.file.error(problem, line)
                if problem:
                    self.file.skip(problem, line)
                else:
                    yield line, cells[:width]
        if short:  # the last row, so more may be missing
            raise self.file.error(self.misfit(short[1]), short[0])

    def _batches(self, start: float, end: float) -> Iterator[tuple[Sequence[int], list[list[str]]]]:
        """Rows as they were cut, and the line on which each starts."""
        with self.file.open(start, end) as stream:
            stretches = iter(lambda: tidy(stream.read(_CHARACTERS_AT_ONCE) + stream.readline()), "")
            lines = islice(chain.from_iterable(map(io.StringIO, stretches)), self.skip, None)
            reader = _reader(lines, self.delimiter, self.quoted, quote=self.quote, escape=self.escape)
            while True:
                current_meter().check()
                first, rows = self.skip + reader.line_num + 1, list[list[str]]()
                try:
                    rows.extend(islice(reader, _ROWS_AT_ONCE))
                except csv.Error as error:
                    raise self._quote_error(str(error), self._starts(first, rows)[-1]) from error
                if not rows:
                    return
                one_line_each = self.skip + reader.line_num + 1 == first + len(rows)
                yield (
                    range(first, first + len(rows)) if one_line_each else self._starts(first, rows)[:-1],
                    rows,
                )

    def _starts(self, first: int, rows: list[list[str]]) -> list[int]:
        """Of each row, and of the one that follows."""
        starts = [first]
        for cells in rows:
            if (breaks := "".join(cells).count("\n")) and self.delimiter in _OFTEN_UNQUOTED:
                self._require_one_row(cells, starts[-1])
            starts.append(starts[-1] + 1 + breaks)
        return starts

    def misfit(self, cells: list[str]) -> str:
        """What is wrong with the number of a row's cells, if anything."""
        if len(cells) < self.width and not self.ragged:
            found = f"the row has {len(cells)} of {self.width} cells"
            return f"{found}. Complete it, or copy the file again if it is cut off."
        if any(cells[self.width :]):
            found = f"the row has {len(trimmed(cells))} cells where {self.width} are expected"
            advice = f'Put "quotes" around text that holds {self.delimiter!r}'
            return f"{found}. {advice if self.delimiter else 'Give each column a header'}."
        return ""

    def _require_one_row(self, cells: list[str], line: int) -> None:
        """Two stray quotes would swallow the rows between them."""
        lines = self.delimiter.join(cells).split("\n")
        holds_row = any("\n" in cell and cell.count(self.delimiter) >= self.width - 1 for cell in cells)
        if holds_row and all(text.count(self.delimiter) == self.width - 1 for text in lines):
            problem = (
                'a quote opens here and takes in the rows below. Close it, or write it as "" inside quotes.'
            )
            raise self.file.error(problem, line)

    def _quote_error(self, reason: str, line: int) -> Exception:
        if "expected after" in reason:
            problem = 'text follows a closing quote. Write a quote inside quotes as "".'
            return _StrayQuote(self.file.error(problem, line))
        problem = "a quote opens here and never closes. Close it, or copy the file again if it is cut off."
        return _BadQuote(self.file.error(problem, line))


@dataclass
class HeldTable(DelimitedTable):
    """A table in memory. The first `skip` rows of its `grid` are titles and the header."""

    grid: Grid = field(default_factory=lambda: Grid([], numbers()))
    holds_records: bool = False  # as JSON and Parquet do, which have no totals or notes

    def survey(self, look: Callable[[Iterator[Row]], None]) -> None:
        look(self.rows())

    def _rows(self, start: float, end: float) -> Iterator[Row]:
        for number, cells in self.grid.rows(self.skip):
            if not (self.header and cells[: len(self.header)] == self.header):
                line = int(self.grid.lines[number])
                if problem := self.misfit(cells := cells + [""] * (self.width - len(cells))):
                    self.file.skip(problem, line)
                else:
                    yield line, cells[: self.width]


def first_rows(file: TextFile, delimiter: str, quote: str = '"') -> list[Row]:
    """The first rows that hold something, each with the line on which it ends."""
    head = tidy(file.head)
    if len(head) > _WHOLE_HEAD:
        head = head.rpartition("\n")[0] or head
    escape = "\\" if re.search(BACKSLASHED_QUOTE.format(re.escape(delimiter)), head, re.M) else ""
    reader = _reader(io.StringIO(head), delimiter, strict=False, quote=quote, escape=escape)
    rows = ((reader.line_num, [cell.strip() for cell in raw]) for raw in reader)
    return list(islice((row for row in rows if any(row[1])), SAMPLE_ROWS))


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty columns that a spreadsheet leaves at the end."""
    return cells[: max((index + 1 for index, cell in enumerate(cells) if cell), default=0)]


def _reader(
    lines: Iterable[str],
    delimiter: str,
    quoted: bool = True,
    strict: bool = True,
    quote: str = '"',
    escape: str = "",
) -> "Reader":
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    quoting: Final = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    if escape:  # csv's own escapechar would also swallow the backslashes of a Windows path
        escaped = partial(re.compile(rf"\\([\\{quote}])").sub, lambda m: m[0] if m[1] != quote else quote * 2)
        lines = map(escaped, lines)
    return csv.reader(
        lines, delimiter=delimiter, quotechar=quote, quoting=quoting, strict=strict, skipinitialspace=True
    )
