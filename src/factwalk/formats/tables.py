"""Delimited text: finds the delimiter and the header, and yields rows of one width."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Final

from factwalk.formats.textfile import MAX_LINE, TextFile, composed

if TYPE_CHECKING:
    from _csv import Reader

Row = tuple[int, list[str]]  # the line on which it starts, and its cells

_DELIMITERS = "\t|;,"  # the rarer in prose, the earlier
_OFTEN_UNQUOTED = "\t|"
_EXCEL_HINT = re.compile(r"sep=(.)\n", re.I)
_SAMPLE_ROWS = 200
_TITLE_ROWS = 20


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
            reader = _reader(map(composed, islice(stream, self.skip, None)), self.delimiter, self.quoted)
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

    def _fitted(self, cells: list[str], line: int) -> list[str]:
        found = f"the row has {len(cells)} of {self.width} cells"
        if len(cells) < self.width:
            raise self.file.error(f"{found}. Complete it, or copy the file again if it is cut off.", line)
        if any(cells[self.width :]):
            found = f"the row has {len(_trimmed(cells))} cells where {self.width} are expected"
            raise self.file.error(f'{found}. Put "quotes" around text that holds {self.delimiter!r}.', line)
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


def find_table(file: TextFile, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table in a file, or None if no delimiter gives it a known header or three columns."""
    hint = _EXCEL_HINT.match(file.head)
    samples = {d: _sample(file.head, d)[1 if hint else 0 :] for d in (hint[1] if hint else _DELIMITERS)}
    headed = []
    for delimiter, rows in samples.items():
        for end, cells in rows[:_TITLE_ROWS]:
            if is_header(cells):
                headed.append(Table(file, delimiter, cells, len(cells), skip=end))
                break
            if len(cells) > 2 and all(cells[:3]):
                break  # data, not a title
    if headed:  # split at the wrong delimiter, a header can still end in ":ID"
        return max(headed, key=lambda table: (table.width, table.delimiter == ","))

    best: tuple[int, Table] | None = None
    for delimiter, rows in samples.items():
        skip = 1 if hint else 0
        while rows and rows[0][1][0].startswith("#") and len(rows[0][1]) < 3:
            skip = rows.pop(0)[0]
        widths = Counter(len(cells) for _, cells in rows if len(cells) > 2)
        for width, count in widths.most_common(1):
            if 2 * count >= len(rows) and (best is None or count > best[0] * 1.5):
                best = count, Table(file, delimiter, [], width, skip)
    return best[1] if best else None


def _reader(lines: Iterable[str], delimiter: str, quoted: bool = True, strict: bool = True) -> "Reader":
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    quoting: Final = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=delimiter, quoting=quoting, strict=strict, skipinitialspace=True)


def _sample(head: str, delimiter: str) -> list[Row]:
    """The first rows that hold something, each with the line on which it ends."""
    reader = _reader(io.StringIO(composed(head)), delimiter, strict=False)
    rows = ((reader.line_num, _trimmed([cell.strip() for cell in raw])) for raw in reader)
    return list(islice((row for row in rows if row[1]), _SAMPLE_ROWS))


def _trimmed(cells: list[str]) -> list[str]:
    """Without the empty columns that a spreadsheet leaves at the end."""
    return cells[: max((index + 1 for index, cell in enumerate(cells) if cell), default=0)]
