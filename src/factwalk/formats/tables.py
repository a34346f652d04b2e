"""Rows of one width, from delimited text or from cells in memory. `layouts` finds the header."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import islice
from typing import TYPE_CHECKING, Final

from factwalk.formats.textfile import MAX_LINE, TextFile, composed

if TYPE_CHECKING:
    from _csv import Reader

Row = tuple[int, list[str]]  # the line on which it starts, and its cells

DELIMITERS = "\t|;,"  # the rarer in prose, the earlier
SAMPLE_ROWS = 200
_OFTEN_UNQUOTED = "\t|"
_WHOLE_HEAD = 200_000  # a longer head may end within a row


class Shape(Enum):
    PROPERTIES = auto()  # Gremlin or neo4j-admin
    APOC = auto()
    TRIPLES = auto()
    PLAIN = auto()


class _StrayQuote(Exception):
    """A cell opens with a quote but is not a quoted cell."""


@dataclass
class Table:
    """`header` is empty if the file has none. Data begins after line `skip`."""

    file: TextFile
    delimiter: str
    header: list[str]
    width: int
    skip: int = 0
    quoted: bool = True
    quote: str = '"'
    escape: str = ""  # what stands before a quote within quotes, where that is not a second quote
    ragged: bool = False  # whether short rows are passed on as they are
    sample: list[list[str]] = field(default_factory=list, repr=False)  # the first rows of data

    @property
    def decimal_commas(self) -> bool:
        return self.delimiter == ";"

    def survey(self, look: Callable[[Iterator[Row]], None]) -> None:
        """The first pass. `look` is called again if quotes turn out to be plain text in this file."""
        self.file.require_short_lines()
        try:
            look(self._rows(0.0, 0.25))
        except _StrayQuote:
            self.quoted = False
            look(self._rows(0.25, 0.25))

    def rows(self) -> Iterator[Row]:
        """The second pass."""
        return self._rows(0.25, 1.0)

    def _rows(self, start: float, end: float) -> Iterator[Row]:
        header, width, line = self.header, self.width, self.skip + 1
        with self.file.open(start, end) as stream:
            lines = map(composed, islice(stream, self.skip, None))
            reader = _reader(lines, self.delimiter, self.quoted, quote=self.quote, escape=self.escape)
            try:
                for raw in reader:
                    cells = [*map(str.strip, raw)]
                    following = self.skip + reader.line_num + 1
                    if following > line + 1 and self.delimiter in _OFTEN_UNQUOTED:
                        self._require_one_row(raw, line)
                    if any(cells) and not (header and cells[:width] == header):
                        yield line, cells if len(cells) == width else self._fitted(cells, line)
                    line = following
            except csv.Error as error:
                raise self._quote_error(str(error), line) from error

    def short_row(self, cells: list[str], line: int) -> Exception:
        found = f"the row has {len(cells)} of {self.width} cells"
        return self.file.error(f"{found}. Complete it, or copy the file again if it is cut off.", line)

    def _fitted(self, cells: list[str], line: int) -> list[str]:
        if len(cells) < self.width and not self.ragged:
            raise self.short_row(cells, line)
        if any(cells[self.width :]):
            found = f"the row has {len(trimmed(cells))} cells where {self.width} are expected"
            advice = f'Put "quotes" around text that holds {self.delimiter!r}'
            raise self.file.error(
                f"{found}. {advice if self.delimiter else 'Give each column a header'}.", line
            )
        return cells[: self.width]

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
        if "expected after" not in reason:
            problem = (
                "a quote opens here and never closes. Close it, or copy the file again if it is cut off."
            )
            return self.file.error(problem, line)
        if self.delimiter in _OFTEN_UNQUOTED:
            return _StrayQuote()
        return self.file.error('text follows a closing quote. Write a quote inside quotes as "".', line)


@dataclass
class HeldTable(Table):
    """A table that is not delimited text, such as a sheet. `source` gives all its rows, titles too."""

    source: Callable[[], Iterable[Row]] = tuple

    def survey(self, look: Callable[[Iterator[Row]], None]) -> None:
        look(self.rows())

    def _rows(self, start: float, end: float) -> Iterator[Row]:
        for line, cells in self.source():
            if (
                line > self.skip
                and any(cells)
                and not (self.header and cells[: len(self.header)] == self.header)
            ):
                padded = cells + [""] * (self.width - len(cells))
                yield line, padded if len(padded) == self.width else self._fitted(padded, line)


class Several(str):
    """A cell that holds a list, as JSON can."""

    items: tuple[str, ...]

    def __new__(cls, items: Iterable[str]) -> "Several":
        values = tuple(items)
        cell = super().__new__(cls, "; ".join(values))
        cell.items = values
        return cell


def first_rows(file: TextFile, delimiter: str, quote: str = '"') -> list[Row]:
    """The first rows that hold something, each with the line on which it ends."""
    head = composed(file.head)
    if len(head) > _WHOLE_HEAD:
        head = head.rpartition("\n")[0] or head
    reader = _reader(io.StringIO(head), delimiter, strict=False, quote=quote)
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
        lines = (line.replace(escape + quote, quote * 2) for line in lines)
    return csv.reader(
        lines, delimiter=delimiter, quotechar=quote, quoting=quoting, strict=strict, skipinitialspace=True
    )
