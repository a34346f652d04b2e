"""Finds a table's delimiter and header, and tells node and edge tables, triples and plain tables apart."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from factwalk.errors import InputError
from factwalk.formats.property_graphs.apoc_csv import is_apoc_header
from factwalk.formats.property_graphs.property_headers import is_property_header
from factwalk.formats.tables.grid import Grid
from factwalk.formats.tables.header_row import TITLE_ROWS, under_header, with_header
from factwalk.formats.tables.headers import table_name, unused_name
from factwalk.formats.tables.regions import regions, titles
from factwalk.formats.tables.rows import (
    BACKSLASHED_QUOTE,
    DELIMITERS,
    SAMPLE_ROWS,
    DelimitedTable,
    HeldTable,
    Row,
    Shape,
    first_rows,
    trimmed,
)
from factwalk.formats.tables.rules import TableRules
from factwalk.formats.textfile import TextFile
from factwalk.formats.triples.roles import named_roles
from factwalk.formats.triples.table_or_triples import (
    cannot_be_triples,
    names_its_subjects,
    only_sounds_like_edges,
)

_EXCEL_HINT = re.compile(r"sep=(.)\n", re.I)
_SINGLE_QUOTED = r"(?m)(?:^|{0})'[^'\n]*'(?:{0}|$)"


@dataclass
class Layout:
    """`plain` is the same rows as a plain table, where triples could also be read as one."""

    shape: Shape
    table: DelimitedTable
    plain: DelimitedTable | None = None

    @property
    def file(self) -> TextFile:
        return self.table.file


def text_layout(file: TextFile, forced: Shape | None = None) -> Layout | None:
    """None if the text is no table."""
    file.require_short_lines()
    hint = _EXCEL_HINT.match(file.head)
    candidates = []
    for delimiter in hint[1] if hint else DELIMITERS:
        table = DelimitedTable(file, delimiter, [], 0, skip=1 if hint else 0)
        candidates.append((table, first_rows(file, delimiter)[table.skip :]))
    layout = _layout(candidates, forced)
    if layout is None or layout.shape is not Shape.TRIPLES:
        return _with_neo4j_quotes(file, [table for table, _ in candidates]) or layout
    return layout


def grid_layouts(file: TextFile, grid: Grid, forced: Shape | None, delimiter: str = "") -> list[Layout]:
    """The tables on a sheet. The first goes by the sheet's name, the others by a title or a header."""
    parts = [grid] if TableRules(file).has("", "all-rows") else regions(grid)
    layouts = [_held(file, part, forced if len(parts) == 1 else Shape.PLAIN, delimiter) for part in parts]
    taken = {table_name(file).casefold()}
    for at, layout in enumerate(layouts):
        if at and layout and isinstance(table := layout.table, HeldTable):
            title = next(titles(table.grid, table.skip), "").rstrip(":")
            name = unused_name(title if 0 < len(title) <= 40 else next(filter(None, table.header)), taken)
            piece = replace(file.piece(name, file.counting, f"{file.digest} {at}"), is_only_part=False)
            layouts[at] = Layout(layout.shape, replace(table, file=piece))
    return list(filter(None, layouts))


def several_tables(file: TextFile) -> list[Layout]:
    """For text that is no one table. Nothing unless it is several."""
    delimiter = max(DELIMITERS, key=lambda delimiter: _evenness(first_rows(file, delimiter)))
    with suppress(InputError):
        if len(regions(grid := DelimitedTable(file, delimiter, [], 0).whole())) > 1:
            return grid_layouts(file, grid, Shape.PLAIN, delimiter)
    return []


def record_layout(file: TextFile, header: list[str], grid: Grid) -> Layout | None:
    """The layout of records whose columns have names."""
    rows = [(0, header), *((number + 1, cells) for number, cells in islice(grid.rows(), SAMPLE_ROWS))]
    bare = HeldTable(file, "", [], len(header), grid=grid, holds_records=True)
    return _layout([(bare, rows)], TableRules(file).shape, headed=True)


def plain_tables(table: DelimitedTable) -> list[HeldTable]:
    """Reads text that holds one or more plain tables into memory."""
    if isinstance(table, HeldTable):
        return [table]
    grid = replace(table, skip=1 if _EXCEL_HINT.match(table.file.head) else 0).whole()
    layouts = grid_layouts(table.file, grid, Shape.PLAIN, table.delimiter)
    return [layout.table for layout in layouts if isinstance(layout.table, HeldTable)]


def _held(file: TextFile, grid: Grid, forced: Shape | None, delimiter: str) -> Layout | None:
    rows = [(number + 1, cells) for number, cells in islice(grid.rows(), SAMPLE_ROWS)]
    return _layout([(HeldTable(file, delimiter, [], len(grid.columns), grid=grid), rows)], forced)


def _layout(
    candidates: list[tuple[DelimitedTable, list[Row]]], forced: Shape | None, headed: bool = False
) -> Layout | None:
    known = [
        found
        for table, rows in candidates
        if (found := _known_header(table, rows, 1 if headed else TITLE_ROWS))
    ]
    if known:  # split at the wrong delimiter, a header can still end in ":ID"
        table = max(known, key=lambda table: (table.width, table.delimiter == ","))
        if is_property_header(table.header) or is_apoc_header(table.header):
            return Layout(Shape.APOC if is_apoc_header(table.header) else Shape.PROPERTIES, table)
        if forced is Shape.PLAIN or (forced is None and only_sounds_like_edges(table)):
            return Layout(Shape.PLAIN, table)
        return Layout(Shape.TRIPLES, table, plain=None if forced else table)

    bare, rows = max(candidates, key=lambda candidate: _evenness(candidate[1]))
    if not rows:
        return None
    if headed:
        plain: DelimitedTable | None = _under(bare, rows, 0)
    else:
        plain = with_header(bare, rows, trusting=forced is Shape.PLAIN)
    triples = None if forced is Shape.PLAIN or (headed and not forced) else _bare_triples(bare, rows)
    if triples and (forced or not cannot_be_triples(triples, plain)):
        return Layout(
            Shape.TRIPLES, replace(triples, skip=plain.skip) if headed and plain else triples, plain
        )
    return Layout(Shape.PLAIN, plain) if plain else None


def _under(bare: DelimitedTable, rows: list[Row], at: int) -> DelimitedTable:
    return under_header(bare, rows[at], rows[at + 1 :])


def _known_header(bare: DelimitedTable, rows: list[Row], within: int = TITLE_ROWS) -> DelimitedTable | None:
    for at, (_, cells) in enumerate(rows[:within]):
        if is_property_header(cells) or is_apoc_header(cells) or named_roles(trimmed(cells)):
            return _under(bare, rows, at)
        if len(cells) > 2 and all(cells[:3]):
            break  # data, not a title
    return None


def _with_neo4j_quotes(file: TextFile, candidates: list[DelimitedTable]) -> Layout | None:
    """neo4j-admin may be told to quote with ', or to escape a quote with a backslash."""
    for bare in candidates:
        delimiter = re.escape(bare.delimiter)
        single = len(re.findall(_SINGLE_QUOTED.format(delimiter), file.head))
        double = len(re.findall(f'(?m)(?:^|{delimiter})"', file.head))
        if single and not double:
            bare = replace(bare, quote="'")
        elif double and re.search(BACKSLASHED_QUOTE.format(delimiter), file.head, re.M):
            bare = replace(bare, escape="\\")
        else:
            continue
        table = _known_header(bare, first_rows(file, bare.delimiter, bare.quote))
        if table and table.width > 1 and is_property_header(table.header) and _reads_better(table):
            return Layout(Shape.PROPERTIES, table)
    return None


def _reads_better(table: DelimitedTable) -> bool:
    """A song may be called 'Heroes', so single quotes count only on the header, a column or a delimiter."""
    if table.escape:
        return True
    plain = [cells for _, cells in first_rows(table.file, table.delimiter)][-len(table.sample) - 1 :]
    if any(len(cells) != len(other) for cells, other in zip(plain[1:], table.sample, strict=False)):
        return True
    columns = [[cell for cell in column if cell] for column in zip(*plain[1:], strict=False)]
    return any(len(cells) > 1 and all(c[0] == c[-1] == "'" for c in cells) for cells in (plain[0], *columns))


def _evenness(rows: list[Row]) -> int:
    """How many rows have the commonest number of cells, if that is more than one."""
    counts = (Counter(len(cut(cells)) for _, cells in rows) for cut in (list, trimmed))
    return max((count for found in counts for width, count in found.items() if width > 1), default=0)


def _bare_triples(bare: DelimitedTable, rows: list[Row]) -> DelimitedTable | None:
    data = [trimmed(cells) for _, cells in rows]
    titles = 0
    while titles < min(len(data), TITLE_ROWS) and len(data[titles]) < (
        3 if data[titles][0][:1] == "#" else 2
    ):
        titles += 1
    widths = Counter(len(cells) for cells in data[titles:] if len(cells) > 2)
    if not widths or widths.most_common(1)[0][0] != 3 or 2 * widths[3] < len(data) - titles:
        return None
    return replace(bare, width=3, skip=rows[titles - 1][0] if titles else bare.skip, sample=data[titles:])


def lists_records(layout: Layout) -> bool:
    """Among plain tables, `flight no,from,to,price` is one more of them and not a list of edges."""
    if layout.plain is not layout.table:
        return False
    return not names_its_subjects(layout.table) and 0 not in (named_roles(layout.table.header) or (0,))
