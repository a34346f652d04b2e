"""The rows of a plain table that are data, apart from its metadata, headings, totals and notes."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from factwalk.formats.tables import headers, totals
from factwalk.formats.tables.grid import Grid, GridColumn, Mask
from factwalk.formats.tables.header_row import TITLE_ROWS, is_period
from factwalk.formats.tables.regions import titles
from factwalk.formats.tables.rows import HeldTable
from factwalk.formats.tables.rules import TableRules
from factwalk.formats.textfile import TextFile
from factwalk.graphs.terms import Kind
from factwalk.text import shorten
from factwalk.text.spellings import is_missing, kind_of, usual_kind

HEADING_COLUMN = "section"
_SAMPLE = 60


class ForeignKey(NamedTuple):
    columns: list[str]
    table: str
    targets: list[str]


class DeclaredSchema(NamedTuple):
    """What a database declares of a table. Its cells are taken exactly as they are."""

    kinds: list[Kind]
    key: list[str]
    links: list[ForeignKey]


@dataclass(eq=False)
class Body:
    """`header` is as written. `left_out` has, by line, what stood in the rows that are no data."""

    file: TextFile
    header: list[str]
    grid: Grid
    decimal_commas: bool = False
    units: dict[str, str] = field(default_factory=dict)  # by header
    left_out: dict[int, str] = field(default_factory=dict)
    schema: DeclaredSchema | None = None
    source: int = 0  # its number in the store, if it was read from there
    # For rows that are only linked to: the scope and the ids that they already have.
    nodes: tuple[str, list[str]] | None = None


def body_of(table: HeldTable) -> Body:
    grid, file = table.grid, table.file
    header = table.header + [""] * (len(grid.columns) - len(table.header))
    grid = replace(grid, columns=grid.columns + [GridColumn()] * (len(header) - len(grid.columns)))
    below, repeats = np.arange(len(grid)) >= table.skip, _repeats_of(header, grid)
    is_data = below & (grid.filled() > 0) & ~repeats
    units = {name: unit.strip("()[]") for name, unit in zip(header, table.units, strict=False) if unit != "-"}
    body = Body(file, header, grid, table.decimal_commas, units)
    if not (table.holds_records or TableRules(file).has("", "all-rows")):
        for row in totals.footer(grid, is_data):
            is_data[row] = False
            body.left_out[int(grid.lines[row])] = shorten(" ".join(grid.row(row)), 30)
        kinds = _kinds(grid, is_data)
        _take_metadata(body, is_data, kinds)
        _take_headings(body, is_data, table.skip, repeats & below)
        body.left_out |= totals.take_totals(file, header, body.grid, is_data, kinds, table.decimal_commas)
        if kinds.get(first := min(kinds, default=0)) is Kind.DATE and not header[first]:
            body.header = [*body.header[:first], "date", *body.header[first + 1 :]]
    _require_whole_rows(table, is_data)
    body.grid = replace(body.grid, widths=None).only(is_data)
    return body


def _repeats_of(header: list[str], grid: Grid) -> Mask:
    """A long report repeats its header on each page."""
    repeats = np.zeros(len(grid), bool)
    at = next((at for at, name in enumerate(header) if name), 0)
    if (first := grid.columns[at] if header else GridColumn()).values.count(header[at] if header else ""):
        for row in first.rows[first.codes == first.values.index(header[at])].tolist():
            repeats[row] = grid.row(row) == header
    return repeats


def _kinds(grid: Grid, is_data: Mask) -> dict[int, Kind]:
    """What most cells of each column look like, going by a sample that reaches the end."""
    kinds = {}
    for at, cells in enumerate(grid.columns):
        codes = cells.codes[is_data[cells.rows]]
        texts = [cells.values[code] for code in codes[:: -(len(codes) // _SAMPLE + 1)]]
        if kind := usual_kind(texts):
            kinds[at] = kind
    return kinds


def _take_metadata(body: Body, is_data: Mask, kinds: dict[int, Kind]) -> None:
    """Rows such as "Unit" and "Frequency" under the header have words where the data has none."""
    typed = [at for at, kind in kinds.items() if kind is not Kind.TEXT]
    rows, misfits = [], set[int]()
    for row in np.flatnonzero(is_data)[:TITLE_ROWS].tolist() if len(typed) > 1 else ():
        cells = body.grid.row(row)
        filled = [at for at in typed if cells[at] and not is_missing(cells[at])]
        words = [at for at in filled if kind_of(cells[at]) is Kind.TEXT and not cells[at].isdigit()]
        if totals.label(cells) or sum(map(bool, cells)) < 2:
            break
        if min(kinds) not in words and not len(words) == len(filled) > 1:
            break
        if min(kinds) not in words and any(
            len(body.grid.columns[at].rows_where(cells[at].__eq__)) > 2 for at in words
        ):
            break  # a word that stands for a missing figure
        rows.append((row, cells))
        misfits.update(words)
    if len(misfits) < 2 or is_data.sum() - len(rows) < 3:
        return
    for row, cells in rows:
        is_data[row] = False
        label = next(filter(None, cells))
        body.left_out[int(body.grid.lines[row])] = shorten(label, 30)
        if headers.singular(label.lower()) == "unit":
            body.units |= {
                body.header[at]: cells[at] for at in typed if cells[at] != label and not cells[at].isdigit()
            }


def _take_headings(body: Body, is_data: Mask, header_end: int, repeats: Mask) -> None:
    """A row with one cell of text, above full rows, says what group those belong to."""
    grid, filled = body.grid, body.grid.filled()
    rows = np.flatnonzero(is_data)
    alone = filled[rows] == 1
    places = np.flatnonzero(alone[:-1] & ~alone[1:])
    if not 0 < len(places) <= len(rows) / 2:
        return
    texts = {row: "".join(grid.row(row)) for row in rows[places].tolist()}
    texts = {row: text for row, text in texts.items() if not totals.is_bare_label([text])}
    if any(_is_like_next(text, grid.columns[0][row + 1]) for row, text in texts.items()):
        return
    title = next(titles(grid, header_end), "")
    # Where the header is repeated under each heading, the first heading is above the first header.
    under_title = bool(title) and all(repeats[row + 1 : row + 3].any() for row in texts)
    set_apart = len(texts) > 1 and all(filled[row - 1] == 0 for row in texts)
    on_top = rows[0] in texts and (len(texts) > 1 or sum(map(is_period, body.header)) > 1)
    if not (texts and (under_title or set_apart or on_top)):
        return
    is_data[list(texts)] = False
    starts = {0: title if under_title else ""} | texts
    groups = np.searchsorted(list(starts), np.arange(len(grid)), "right").astype(np.int32) - 1
    kept = np.flatnonzero(is_data & (filled > 1)).astype(np.int32)
    column = GridColumn([""] * len(starts), kept, groups[kept]).rewritten(
        [t.rstrip(":") or None for t in starts.values()]
    )
    body.header = [*body.header, HEADING_COLUMN]
    body.grid = replace(grid, columns=[*grid.columns, column])


def _is_like_next(text: str, following: str) -> bool:
    """Whether a lone cell is one more id, such as A17 above A18, of which nothing else is known."""
    return text != following and re.sub(r"\d+", "0", text) == re.sub(r"\d+", "0", following)


def _require_whole_rows(table: HeldTable, is_data: Mask) -> None:
    """A row of text with too few cells is cut off, and one with too many has a delimiter in a cell."""
    grid = table.grid
    if grid.widths is None:
        return
    width = max(int(grid.widths[table.skip - 1]), len(table.header))
    faulty = grid.widths < min(
        width, max((at + 1 for at, c in enumerate(grid.columns) if len(c.rows)), default=0)
    )
    for cells in grid.columns[width:]:
        faulty[cells.rows] = True
    for row in np.flatnonzero(faulty & is_data)[:1].tolist():
        problem = replace(table, width=width).misfit(grid.row(row)[: grid.widths[row]])
        raise table.file.error(problem, int(grid.lines[row]))
