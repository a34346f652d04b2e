"""Finds the tables on a sheet, which may stand beside and below one another."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np

from factwalk.formats.tables import totals
from factwalk.formats.tables.grid import Grid
from factwalk.formats.tables.header_row import TITLE_ROWS, may_head
from factwalk.formats.tables.headers import is_column_word, is_id
from factwalk.formats.tables.rows import trimmed
from factwalk.graphs.terms import Kind
from factwalk.text.spellings import is_missing, kind_of, usual_kind

_MOST_GAPS = 2000
_MOST_DEPTH = 4
_NEAR = 8  # rows that show what a table holds


def regions(grid: Grid, depth: int = _MOST_DEPTH) -> list[Grid]:
    """Empty columns and rows part two tables only where what follows can stand by itself."""
    parts = (_stacked(grid) or _side_by_side(grid)) if depth else []
    return [region for part in parts for region in regions(part, depth - 1)] or [grid]


def _some(grid: Grid, start: int, end: int) -> list[list[str]]:
    """The first rows of several cells."""
    rows = (cells for _, cells in grid.rows(start, min(end, start + TITLE_ROWS + _NEAR)))
    return list(islice((cells for cells in rows if sum(map(bool, cells)) > 1), _NEAR))


def _stacked(grid: Grid) -> list[Grid]:
    filled = grid.filled()
    wide = np.flatnonzero(filled > 1)
    empty_before = (filled == 0).cumsum()[wide]
    starts, top = [0], int(wide[0]) if len(wide) else 0
    for at in (np.flatnonzero(np.diff(empty_before)) + 1)[:_MOST_GAPS].tolist():
        last, row = int(wide[at - 1]), int(wide[at])
        titles = last + 1 + np.flatnonzero(filled[last + 1 : row])
        titled = bool(len(titles)) and filled[titles[-1] - 1] == 0
        above = _some(grid, max(top, last + 1 - _NEAR), last + 1)
        is_preamble = len(starts) == 1 and last < TITLE_ROWS and _is_preamble(above, grid.row(row))
        if is_preamble:
            top = row
        elif _begins_table(grid.row(top), above, _some(grid, row, len(grid)), titled):
            starts.append(int(titles[-1]) if titled else row)
            top = row
    return [grid.between(*span) for span in pairwise([*starts, len(grid)])] if starts[1:] else []


def _is_preamble(rows: list[list[str]], following: list[str]) -> bool:
    """Details of an export, such as "Date,2025-04-03", are pairs and have no header of their own."""
    if len(rows) < 2:
        return True
    if any(sum(map(bool, cells)) > 2 for cells in rows):
        return False
    first, *values = (kind_of(trimmed(cells)[-1]) for cells in rows)
    has_header = first is Kind.TEXT and (Kind.TEXT not in values[:2] and len(values) > 1)
    return not has_header and not all(is_column_word(cell) for cell in rows[0] if cell)


def _begins_table(header: list[str], above: list[list[str]], below: list[list[str]], titled: bool) -> bool:
    if len(above) < 2 or len(below) < 2 or below[0] == header or totals.is_bare_label(below[0]):
        return False
    names = {at: cell for at, cell in enumerate(below[0]) if cell}
    if any(is_missing(name) or not may_head(name) for name in names.values()):
        return False
    if any(row[at] == name for row in (*above[1:], *below[1:]) for at, name in names.items()):
        return False
    before, after = _kinds(above[1:]), _kinds(below[1:])
    words = [at for at, name in names.items() if kind_of(name) is Kind.TEXT]
    over_values = sum(after.get(at, Kind.TEXT) is not Kind.TEXT for at in words)
    usual = sum(is_column_word(names[at]) or names[at] in header for at in words)
    if over_values:
        return bool(over_values > 1 or usual or titled or before != after)
    return 2 * usual > len(names) or (
        titled and before.keys() != after.keys() and min(map(len, names.values())) > 1
    )


def _kinds(rows: list[list[str]]) -> dict[int, Kind]:
    """Of each column that is in use."""
    return {at: kind for at, column in enumerate(zip(*rows, strict=True)) if (kind := usual_kind(column))}


def _side_by_side(grid: Grid) -> list[Grid]:
    used = [at for at, cells in enumerate(grid.columns) if len(cells.rows) > 1 or _has_neighbours(grid, at)]
    starts = [0]
    for left, right in pairwise(used):
        if right > left + 1 and _stands_alone(_columns(grid, starts[-1], right), _columns(grid, right, None)):
            starts.append(right)
    return [_columns(grid, *span) for span in pairwise([*starts, len(grid.columns)])] if starts[1:] else []


def _has_neighbours(grid: Grid, at: int) -> bool:
    """Whether a column's one cell is a header among others, and not a title."""
    rows = grid.columns[at].rows
    return bool(len(rows)) and at > 0 and bool(grid.columns[at - 1][int(rows[0])])


def _columns(grid: Grid, start: int, end: int | None) -> Grid:
    return replace(grid, columns=grid.columns[start:end], widths=None)


def _stands_alone(left: Grid, rest: Grid) -> bool:
    """Numbers that go on in the same rows after an empty column belong to the labels on their left."""
    right = _columns(rest, 0, next((at for at, c in enumerate(rest.columns) if not len(c.rows)), None))
    rows, beside = (np.flatnonzero(part.filled() > 1) for part in (right, left))
    if len(rows) < 2 or len(beside) < 2:
        return False
    header, *sample = _some(right, int(rows[0]), len(right))
    labels = right.columns[0]
    has_labels = _kinds(sample).get(0, Kind.TEXT) is not Kind.NUMBER or is_id(header[0])
    if not (sample and header[0] and has_labels) or not all(map(may_head, header)):
        return False
    unique = len(labels.values) == len(labels.rows)
    return not np.array_equal(rows, beside) or (unique and len(set(_kinds(sample).values())) > 1)


def titles(grid: Grid, header_row: int) -> Iterator[str]:
    """The lone cells above a header, the nearest first."""
    rows = [[cell for cell in cells if cell] for _, cells in grid.rows(0, header_row)]
    return (cells[0] for cells in reversed(rows) if len(cells) == 1)
