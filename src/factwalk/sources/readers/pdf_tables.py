"""Tables on a PDF page: those with drawn cells, and those whose columns only stand apart."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from factwalk.sources.readers.pdf_rules import Box, Rules
from factwalk.sources.readers.pdf_spans import WordRun, on_baselines

_Cell = list[WordRun]
PrintedTable = list[list[_Cell]]
_Stretch = tuple[float, float]

# In type sizes: the distance of a paragraph's lines, and of a table's rows.
_LINE, _ROW = 1.45, 3.2
_WORDS_OF_PROSE = 5
_MOST_CELLS = 20_000
_MARK = re.compile(r".|\d\d|.{1,5}[.)\]]")


def ruled_tables(spans: Sequence[WordRun], rules: Rules) -> Iterator[PrintedTable]:
    """A cell that spans several rows or columns is in each."""
    cells = defaultdict[Box, _Cell](list)
    for span in spans:
        if box := rules.box_at((span.left + span.right) / 2, span.y + 0.3 * span.size):
            cells[box].append(span)
    for boxes in _touching(list(cells)):
        lefts = sorted({box.left for box in boxes})
        tops = sorted({box.top for box in boxes}, reverse=True)
        if len(lefts) > 1 and len(lefts) * len(tops) <= _MOST_CELLS:
            rows = ([box for box in boxes if box.bottom < top <= box.top] for top in tops)
            table = [
                [next((cells[b] for b in row if b.left <= x < b.right), []) for x in lefts] for row in rows
            ]
            yield [line for row in table for line in _unstacked(row)]


def _touching(boxes: list[Box]) -> Iterator[list[Box]]:
    """A frame around other boxes is no cell of theirs."""
    inner = [a for a in boxes if len(boxes) > 1000 or not any(_holds(a, b) for b in boxes if b != a)]
    group: list[Box] = []
    bottom = 0.0
    for box in sorted(inner, key=lambda box: -box.top):
        if group and box.top < bottom:
            yield group
            group = []
        bottom = min(bottom, box.bottom) if group else box.bottom
        group.append(box)
    yield group


def _holds(outer: Box, box: Box) -> bool:
    return (
        outer.left <= box.left
        and outer.bottom <= box.bottom
        and outer.right >= box.right
        and outer.top >= box.top
    )


def _unstacked(row: list[_Cell]) -> list[list[_Cell]]:
    """Where every cell has several lines, and they were not wrapped, each line is a row."""
    filled = [cell for cell in row if cell]
    if len(filled) < 2 or any(len(cell) < 2 for cell in filled):
        return [row]
    lines = on_baselines([span for cell in filled for span in cell])
    figures = any(sum(not any(map(str.isalpha, span.text)) for span in cell) > 1 for cell in filled)
    if not figures and (len(lines) < 3 or any(span.text[0].islower() for cell in filled for span in cell)):
        return [row]
    return [[[span for span in cell if span in line] for cell in row] for line in map(set, lines)]


def aligned_tables(spans: Sequence[WordRun]) -> Iterator[PrintedTable]:
    """`spans` are in the file's order, which tells a cell's next line from the next row."""
    rows = _rows(_cells(_without_prose(spans)))
    start = 0
    while start < len(rows):
        end, columns = _run(rows, start)
        table = [[_in_column(row, column) for column in columns] for row in rows[start:end]]
        if _is_table(table):
            yield table
        start = max(end, start + 1)


def _is_below(upper: WordRun, lower: WordRun, reach: float) -> bool:
    return 0 < upper.y - lower.y <= reach * lower.size and upper.overlaps(lower)


def _without_prose(spans: Sequence[WordRun]) -> list[WordRun]:
    """Columns of text stand side by side too. But in the file, each line follows the one above."""
    in_rows = {span for pair in pairwise(spans) if pair[0].is_beside(pair[1]) for span in pair}
    chains: list[list[WordRun]] = []
    for before, span in zip([None, *spans], spans, strict=False):
        if not (before and in_rows.isdisjoint((before, span)) and _is_below(before, span, _ROW)):
            chains.append([])
        chains[-1].append(span)
    return [span for chain in chains if not _is_prose(chain) for span in chain]


def _is_prose(chain: list[WordRun]) -> bool:
    lengths = [max(len(span.text.split()), (span.right - span.left) / span.size / 3) for span in chain]
    return sum(length >= _WORDS_OF_PROSE for length in lengths) >= 3


def _cells(spans: list[WordRun]) -> list[_Cell]:
    line_of = {span: line for line in on_baselines(spans) for span in line}

    def continues(upper: WordRun, lower: WordRun) -> bool:
        across = sum(map(upper.overlaps, line_of[lower])) + sum(map(lower.overlaps, line_of[upper]))
        return _is_below(upper, lower, _LINE) and abs(upper.size - lower.size) < 0.6 and across == 2

    cells: list[_Cell] = []
    for span in spans:
        if not (cells and continues(cells[-1][-1], span)):
            cells.append([])
        cells[-1].append(span)
    return cells


def _rows(cells: list[_Cell]) -> list[list[_Cell]]:
    rows: list[list[_Cell]] = []
    bottom = 0.0
    for cell in sorted(cells, key=lambda cell: -cell[0].y):
        if not rows or cell[0].y < bottom - 0.3 * cell[0].size:
            rows.append([])
            bottom = cell[-1].y
        bottom = min(bottom, cell[-1].y)
        rows[-1].append(cell)
    by_column = ([_in_column(row, column) for column in _columns(row)] for row in rows)
    return [[cell for cell in line if cell] for row in by_column for line in _unstacked(row)]


def _columns(row: list[_Cell]) -> list[_Stretch]:
    return _merged([(min(span.left for span in cell), max(span.right for span in cell)) for cell in row])


def _run(rows: list[list[_Cell]], start: int) -> tuple[int, list[_Stretch]]:
    """Where the rows end whose cells keep to their columns, and those columns. A lone cell ends no table."""
    end, kept = start, list[_Stretch]()
    columns: list[_Stretch] = []
    for at in range(start, len(rows)):
        own = _columns(rows[at])
        wider = _merged([*columns, *own])
        top = max((cell[0] for cell in rows[at]), key=lambda span: span.y)
        far = at > start and min(cell[-1].y for cell in rows[at - 1]) - top.y > _ROW * top.size
        if far or len(wider) < max(len(columns), len(own), 2) or at - end > 1:
            break
        columns = wider
        if len(own) > 1:
            end, kept = at + 1, columns
    return end, kept


def _merged(stretches: list[_Stretch]) -> list[_Stretch]:
    merged: list[_Stretch] = []
    for left, right in sorted(stretches):
        if merged and left <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    return merged


def _in_column(row: list[_Cell], column: _Stretch) -> _Cell:
    return [span for cell in row for span in cell if column[0] <= span.left <= column[1]]


def _is_table(table: PrintedTable) -> bool:
    """A list's marks make a column too, and formulas and code make ragged ones."""
    if len(table) < 2:
        return False
    full = [row for row in table if sum(map(bool, row)) > 1]
    columns = [[cell for cell in column if cell] for column in zip(*table, strict=True)]
    marks = all(_MARK.fullmatch(cell[0].text) for cell in columns[0])
    is_framed = sum(map(bool, table[0])) >= len(columns) - 1 > 1 and all(row[0] for row in table[1:])
    is_ragged = sum(map(len, columns)) < 0.75 * len(table) * len(columns) and not (
        is_framed and len(full) == len(table)
    )
    if is_ragged or (len(columns) == 2 and marks):
        return False
    short = any(
        median(sum(len(s.text.split()) for s in cell) for cell in column) <= 4 for column in columns if column
    )
    return short and len(full) >= (2 if len(columns) > 2 else 3)
