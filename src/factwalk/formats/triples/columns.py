"""A table's rows by the thousand, as columns. Plain stretches of text are cut without a Python loop."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from factwalk.formats.cells import tidy
from factwalk.formats.tables.rows import DelimitedTable, Row
from factwalk.graphs.batches import batches

_CHARACTERS_AT_ONCE = 1 << 17
_ROWS_AT_ONCE = 2000
_SURVEY_SHARE = 0.25


class Columns(NamedTuple):
    lines: Sequence[int]
    cells: list[list[str]]


def column_blocks(table: DelimitedTable, rows: Iterator[Row], *, surveying: bool) -> Iterator[Columns]:
    """The same as `rows`, which is one of the table's two passes."""
    if type(table) is DelimitedTable:
        line = table.skip
        with table.file.open(*((0.0, _SURVEY_SHARE) if surveying else (_SURVEY_SHARE, 1.0))) as stream:
            for _ in range(line):
                stream.readline()
            while text := stream.read(_CHARACTERS_AT_ONCE) + stream.readline():
                if (cells := _plain_columns(table, tidy(text).removesuffix("\n"))) is None:
                    break
                yield Columns(range(line + 1, line + 1 + len(cells[0])), cells)
                line += len(cells[0])
            else:
                return
        if line > table.skip:
            # The table's own reader takes over from the first stretch that needs care.
            file = replace(table.file, on_read=lambda _: None) if surveying else table.file
            rows = replace(table, file=file, skip=line).rows()
    for some in batches(rows, _ROWS_AT_ONCE):
        lines, each = zip(*some, strict=True)
        yield Columns(lines, list(map(list, zip(*each, strict=True))))


def _plain_columns(table: DelimitedTable, text: str) -> list[list[str]] | None:
    """None unless every line is one whole row of data."""
    delimiter, width, count = table.delimiter, table.width, text.count("\n") + 1
    columns: list[Sequence[str]]
    if table.quoted and '"' in text:
        if table.escape:
            return None
        try:
            rows = list(csv.reader(text.split("\n"), delimiter=delimiter, strict=True, skipinitialspace=True))
        except csv.Error:
            return None
        if len(rows) != count or set(map(len, rows)) != {width}:
            return None
        columns = list(zip(*rows, strict=True))
    else:
        # Each line's end becomes a cell, and they must all fall in one column.
        cells = text.replace("\n", f"{delimiter}\n{delimiter}").split(delimiter)
        if len(cells) + 1 != count * (width + 1) or cells[width :: width + 1].count("\n") != count - 1:
            return None
        columns = [cells[at :: width + 1] for at in range(width)]
    stripped = [list(map(str.strip, column)) for column in columns]
    header = tuple(table.header)
    repeats_header = header and header[0] in stripped[0] and header in zip(*stripped, strict=True)
    has_empty_row = not all(stripped[0]) and not all(map(any, zip(*stripped, strict=True)))
    return None if repeats_header or has_empty_row else stripped
