"""Tells total rows and footnotes from the rows of a table."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from factwalk.formats.tables import headers
from factwalk.formats.tables.grid import Grid, Mask
from factwalk.formats.textfile import TextFile
from factwalk.formats.values import ValueColumn
from factwalk.graphs.terms import Kind
from factwalk.text import fold, shorten
from factwalk.text.spellings import is_missing, kind_of

Figures = NDArray[np.float64]

_MOST_NOTES = 60
_SUM = r"(?:sub-? ?|sous-|grand |overall )?tota(?:l|ls|le|les|al|ux)|sum|somme|suma|\w*summe"
_WORD = (
    rf"{_SUM}|(?:ins)?gesamt(?:ergebnis)?|ergebnis|average|mean|durchschnitt|moyenne|promedio|合计|合計|итого"
)
_ONLY_LABEL = re.compile(rf"(?:{_WORD})(?: general)?\W*")
_LABEL = re.compile(rf"^(?:{_WORD})\b|\b(?:{_WORD})\W*$")
_NO_ONES_NAME = re.compile(
    r"grand total|sub-? ?total|sous-total|zwischensumme|gesamt|totals|total general|:$"
)
_HINT = re.compile(r"tota|sum|somme|gesamt|ergebnis|average|mean|durchschnitt|moyenne|promedio|合|итого")
_NOTE = re.compile(r"[*†(©\[].+|# .+|\w[\w ]*:(?: .+)?|[_-]{3,}|\d\)? .+ .+\.", re.S)


def label(cells: Sequence[str]) -> str:
    """The words that may mark this row as a total."""
    if not _has_hint(cells):
        return ""
    texts = [cell for cell in cells if cell not in ("", "-") and kind_of(cell) is Kind.TEXT]
    return (
        texts[0] if 0 < len(set(texts)) <= 2 and len(texts[0]) < 60 and _LABEL.search(fold(texts[0])) else ""
    )


def _has_hint(texts: Sequence[str]) -> bool:
    """A quick test that nearly all rows and columns fail."""
    return bool(_HINT.search("\t".join(texts).lower()))


def is_note(cells: Sequence[str], apart: bool) -> bool:
    """Whether a row at the end of a table reads like "Source: accounts", or is a sentence set `apart`."""
    texts = [cell for cell in cells if cell]
    return len(texts) == 1 and (bool(_NOTE.fullmatch(texts[0])) or (apart and texts[0].count(" ") > 2))


def is_only_numbers(cells: Sequence[str]) -> bool:
    return not all(cells) and all(kind_of(cell) is Kind.NUMBER for cell in cells if cell)


def is_plainly_total(cells: Sequence[str], always_filled: Iterable[int]) -> bool:
    """Whether the label and the gaps are proof enough. A company may be called Total, but has a city too."""
    text = fold(label(cells))
    if not _ONLY_LABEL.fullmatch(text):
        return False
    return bool(_NO_ONES_NAME.search(text)) or any(cells[at] in ("", "-") for at in always_filled)


def take_totals(
    file: TextFile, header: list[str], grid: Grid, is_data: Mask, kinds: dict[int, Kind], decimal_commas: bool
) -> dict[int, str]:
    """Takes the totals and notes out of `is_data`. Gives what stood there, by line."""
    grid = replace(grid, columns=grid.columns[: len(header)])
    suspects = _labelled(grid, is_data, kinds) | _at_the_end(grid, is_data)
    if not suspects:
        return {}
    others = is_data.copy()
    others[list(suspects)] = False
    ids = {at for at in kinds if headers.is_id(headers.relation_name(header[at]))}
    full = [at for at in kinds if others[grid.columns[at].rows].sum() >= 0.9 * others.sum() > 0]
    described = [at for at in full if kinds[at] is not Kind.NUMBER or at in ids]
    numeric = [at for at in kinds if kinds[at] is Kind.NUMBER and at not in ids]
    sums = _adding_up(_numbers(file, grid, is_data, numeric, decimal_commas), is_data, suspects)
    left_out = {}
    for row, cells in sorted(suspects.items()):
        text, line = label(cells), int(grid.lines[row])
        gaps = any(not cells[at] for at in full)
        if text:
            is_sum = row in sums and (gaps or len(described) < 2 or is_bare_label(cells))
            # No row has words where all others have a number or a date.
            is_sum |= gaps and any(cells[at] == text and kinds[at] is not Kind.TEXT for at in full)
        else:
            is_sum = row in sums and bool(full) and not cells[full[0]]
        is_remark = is_note(cells, apart=True) and len(full) > 1
        if is_sum or is_remark or is_plainly_total(cells, described or full):
            is_data[row] = False
            left_out[line] = shorten(text or (" ".join(cells) if is_remark else "sums"), 30)
        elif is_bare_label(cells) and len(described) < 2:
            problem = f"the row {text!r} is kept, since its numbers are not the sums of the others."
            file.notice(f"{problem} If it is a total, remove it.", line)
    return left_out


def footer(grid: Grid, is_data: Mask) -> list[int]:
    """Below a table of full rows, all the short rows from the first note on, such as a key to its symbols."""
    rows, filled = np.flatnonzero(is_data), grid.filled()
    last_full = max(np.flatnonzero(filled[rows] > 2), default=len(rows))
    tail = rows[last_full + 1 :].tolist()
    if len(tail) > _MOST_NOTES or (filled[rows[: last_full + 1]] > 2).sum() < 0.7 * (last_full + 1):
        return []
    for at, row in enumerate(tail):
        cells, apart = grid.row(row), not filled[row - 1]
        explains_symbols = apart and any(is_missing(grid.row(other)[0]) for other in tail[at + 1 : at + 3])
        if filled[row] == 1 and (is_note(cells, apart) or explains_symbols):
            return list(tail[at:])
    return []


def _labelled(grid: Grid, is_data: Mask, kinds: dict[int, Kind]) -> dict[int, list[str]]:
    texts = [cells for at, cells in enumerate(grid.columns) if kinds.get(at) is Kind.TEXT]
    sparse = is_data & (replace(grid, columns=texts).filled() <= 3)
    hinted = (cells for cells in grid.columns if _has_hint(cells.values))
    rows = {row for cells in hinted for row in cells.rows_where(_may_be_label).tolist() if sparse[row]}
    return {row: cells for row in sorted(rows) if label(cells := grid.row(row))}


def _may_be_label(text: str) -> bool:
    return len(text) < 60 and _has_hint([text]) and bool(_LABEL.search(fold(text)))


def _at_the_end(grid: Grid, is_data: Mask) -> dict[int, list[str]]:
    """The last rows, for as long as they look like notes or bare sums."""
    found: dict[int, list[str]] = {}
    for row in np.flatnonzero(is_data)[-_MOST_NOTES:].tolist() if len(grid.columns) > 1 else ():
        cells = grid.row(row)
        is_short = grid.widths is not None and grid.widths[row] < len(cells)
        apart = bool(found) or is_short or not any(grid.row(row - 1))
        if is_note(cells, apart) or is_only_numbers(cells):
            found[row] = cells
        elif not label(cells):
            found.clear()
    return found


def _numbers(file: TextFile, grid: Grid, is_data: Mask, numeric: list[int], decimal_commas: bool) -> Figures:
    """A row for each of the grid's, with 0 where there is no number."""
    figures = np.zeros((len(grid), len(numeric)))
    for place, cells in enumerate(grid.columns[at] for at in numeric):
        column = ValueColumn(replace(file, columns=[]), "", decimal_commas=decimal_commas, units=True)
        column.see_all(
            (cells.values[code], 0, 1) for code in np.unique(cells.codes[is_data[cells.rows]]).tolist()
        )
        if column.spellings and column.spellings[0].kind is Kind.NUMBER:
            values = np.array([float(column.reading(text) or 0) for text in cells.values])
            figures[cells.rows, place] = values[cells.codes]
    return figures * is_data[:, None]


def _adding_up(figures: Figures, is_data: Mask, suspects: dict[int, list[str]]) -> set[int]:
    """The `suspects` whose numbers are sums: of the rows above, a group, or all others."""
    running, counts = figures.cumsum(axis=0) - figures, is_data.cumsum() - 1
    taken, before_group = np.zeros((2, figures.shape[1]))
    totals: set[int] = set()
    on_top, group_start = list[int](), 0
    for row in sorted(suspects):
        overall, count = running[row] - taken, counts[row] - len(totals) - len(on_top)
        # One row equals its own sum by chance, so that takes a label.
        enough = 1 if label(suspects[row]) else 2
        if (count >= enough and _match(figures[row], overall)) or (
            count - group_start >= enough and _match(figures[row], overall - before_group)
        ):
            totals.add(row)
            before_group, group_start = overall, count
        elif count:
            continue
        else:
            on_top.append(row)
        taken = taken + figures[row]
    return totals | {row for row in on_top if _match(figures[row], figures.sum(axis=0) - taken)}


def _match(numbers: Figures, sums: Figures) -> bool:
    """Rounding moves a total a little, and beside the sums a total row may hold averages."""
    equal = int(((numbers != 0) & np.isclose(numbers, sums, rtol=1e-4, atol=0.011)).sum())
    return equal > 0 and 3 * equal >= int((numbers != 0).sum())


def is_bare_label(cells: Sequence[str]) -> bool:
    return bool(_ONLY_LABEL.fullmatch(fold(label(cells))))
