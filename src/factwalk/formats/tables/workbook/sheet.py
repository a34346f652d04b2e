"""One sheet as its reader finds it, and what its merged, hidden and uncomputed cells mean."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from factwalk.formats.cells import cell_text
from factwalk.formats.tables import headers
from factwalk.formats.tables.grid import UNCOMPUTED, Grid, GridBuilder, GridColumn, numbers
from factwalk.formats.textfile import TextFile
from factwalk.graphs.terms import Kind
from factwalk.metering import current_meter
from factwalk.text.spellings import kind_of

MAX_CELLS = 50_000_000  # from a sheet's first cell to its last
# A sheet may always span this many, and more if a tenth are filled.
_ALWAYS_SPANNED = 16_000_000
_CELLS_AT_ONCE = 20_000
_YEAR = re.compile(r"(?:19|20)\d\d")


class MergedCells(NamedTuple):
    """Merged cells. Rows and columns count from 0, and the last row is part of it."""

    column: int
    first: int
    last: int


class RawSheet:
    def __init__(self, file: TextFile, title: str, *, visible: bool = True) -> None:
        self.title, self.visible = cell_text(title), visible
        self.merged: list[MergedCells] = []
        self.hidden_rows: list[range] = []
        self.hidden_columns: list[range] = []
        self._file = file
        self._builder = GridBuilder()
        self._waiting: list[list[str]] = []
        self._size = 0

    @property
    def height(self) -> int:
        return self._builder.height + len(self._waiting)

    def require_modest(self, spanned: int, filled: int) -> None:
        if spanned > min(MAX_CELLS, max(_ALWAYS_SPANNED, 10 * filled)):
            advice = "Delete any stray cell far below or beside the table, or save the sheet as CSV."
            raise self._file.error(f"the sheet {self.title!r} spans too many cells ({spanned:,}). {advice}")

    def add(self, cells: list[str]) -> None:
        """The next row. Formulas without a result count only beside other cells."""
        self._waiting.append([] if UNCOMPUTED in cells and set(cells) <= {"", UNCOMPUTED} else cells)
        self._size += len(cells) + 1
        if self._size > _CELLS_AT_ONCE:
            self._flush()

    def _flush(self) -> None:
        current_meter().check()
        self._builder.add_rows(self._waiting)
        self._waiting, self._size = [], 0

    def finished(self) -> tuple[TextFile, Grid] | None:
        if not self.visible:
            self._file.notice(f"the sheet {self.title!r} is hidden, so it is left out.")
            return None
        self._flush()
        grid = self._builder.grid()
        filled = grid.filled()
        if not filled.any():
            return None
        columns = [
            replace(cells, hidden=any(at in some for some in self.hidden_columns))
            for at, cells in enumerate(self._filled_down(grid))
        ]
        grid = replace(grid, columns=columns)
        piece = self._file.piece(self.title, "row", grid.digest())
        if hidden := sum(int(np.count_nonzero(filled[rows.start : rows.stop])) for rows in self.hidden_rows):
            piece.notice(
                f"{hidden:,} hidden or filtered row{' counts' if hidden == 1 else 's count'} like the others."
            )
        return piece, grid

    def _filled_down(self, grid: Grid) -> list[GridColumn]:
        """A label that is merged downwards speaks for each of its rows. An amount counts once."""
        filled = grid.filled()
        header = int((filled > 1).argmax())
        first_used = next(at for at, cells in enumerate(grid.columns) if len(cells.rows))
        added = defaultdict[int, list[tuple[int, str]]](list)
        for at, first, last in sorted(set(self.merged)):
            if not (header < first < last and at < len(grid.columns) and (text := grid.columns[at][first])):
                continue
            is_id = headers.is_id(headers.relation_name(grid.columns[at][header]))
            if kind_of(text) is not Kind.NUMBER or at == first_used or is_id or _YEAR.fullmatch(text):
                start = max(first, added[at][-1][0] if added[at] else 0) + 1
                added[at] += [
                    (row, text) for row in (start + np.flatnonzero(filled[start : last + 1])).tolist()
                ]
        columns = list(grid.columns)
        for at, more in added.items():
            cells = GridColumn.joined([(0, GridColumn.of(more)), (0, columns[at])])
            _, firsts = np.unique(cells.rows, return_index=True)
            columns[at] = GridColumn(cells.values, cells.rows[firsts], cells.codes[firsts]).moved(
                numbers(range(len(grid)))
            )
        return columns
