"""A database's table as a plain table, with its cells exactly as they are."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from factwalk.formats.cells import Number, cell_text
from factwalk.formats.tables.body import Body, DeclaredSchema, ForeignKey
from factwalk.formats.tables.grid import Grid, GridBuilder, GridColumn
from factwalk.formats.textfile import TextFile
from factwalk.graphs.terms import Kind
from factwalk.metering import current_meter
from factwalk.text.spellings import ISO_DATE

ROWS_AT_ONCE = 2000
_FLAGS = {"0": "false", "1": "true", "false": "false", "true": "true"}


@dataclass
class Declared:
    """`kinds` are those of the columns' types, with None where a type says nothing."""

    name: str
    columns: list[str]
    kinds: list[Kind | None]
    key: list[str] = field(default_factory=list)
    links: list[ForeignKey] = field(default_factory=list)


def table_body(file: TextFile, table: Declared, batches: Iterable[Sequence[Sequence[object]]]) -> Body:
    builder, binary = GridBuilder(blank=None), set[int]()
    for rows in batches:
        current_meter().check()
        builder.add_rows([list(map(_text, row)) for row in rows])
        binary.update(
            at
            for at, column in enumerate(zip(*rows, strict=True))
            if {bytes, memoryview} & set(map(type, column))
        )
    grid = builder.grid(len(table.columns))
    kept = [at for at, cells in enumerate(grid.columns) if cells.values or at not in binary]
    typed = [_typed(grid.columns[at], table.kinds[at]) for at in kept]
    grid = Grid([cells for cells, _ in typed], grid.lines)
    schema = DeclaredSchema([kind for _, kind in typed], table.key, table.links)
    header = [table.columns[at] for at in kept]
    piece = file.piece(table.name, "row", repr((header, schema, grid.digest())))
    if binary:
        piece.notice(f"binary data is left out: {', '.join(table.columns[at] for at in sorted(binary))}.")
    return Body(piece, header, grid, schema=schema)


def _text(value: object) -> str | None:
    match value:
        case str():
            return value
        case None:
            return None
        case bool():
            return str(value).lower()
        case int() | float():
            return None if math.isnan(value) else Number(value)
        case Decimal():
            return None if value.is_nan() else Number(f"{value:f}")
        case bytes() | memoryview():
            # Sixteen bytes are usually a UUID, and so a key.
            return value.hex() if len(value) == 16 else None
        case datetime():
            return value.isoformat(" ")
        case date() | time():
            return value.isoformat()
        case timedelta():
            return Number(f"{value.total_seconds() / 3600:.15g}")
        case dict():
            return json.dumps(value, ensure_ascii=False, default=str)
    return str(cell_text(value))


def _typed(cells: GridColumn, declared: Kind | None) -> tuple[GridColumn, Kind]:
    """SQLite lets a column hold anything, so most of its values have to agree with its type."""
    values = [value for value in cells.values if value]
    if declared is Kind.BOOLEAN and all(value in _FLAGS for value in values):
        return replace(cells, values=[_FLAGS.get(value, value) for value in cells.values]), Kind.BOOLEAN
    if not values:
        return cells, declared or Kind.TEXT
    if 2 * len(cells.rows_where(lambda value: isinstance(value, Number))) > len(cells.rows_where(bool)):
        return cells, Kind.NUMBER
    is_dated = all(len(value) >= len("2025-04-03") and ISO_DATE.read(value) for value in values)
    return cells, Kind.DATE if is_dated else Kind.TEXT
