"""A table's cells as the store keeps them, so that a later import can link to them without their file."""

import json
import zlib
from dataclasses import asdict
from pathlib import Path

import numpy as np

from factwalk.formats.cells import Number
from factwalk.formats.options import ReadOptions
from factwalk.formats.tables.body import Body, DeclaredSchema, ForeignKey
from factwalk.formats.tables.grid import Grid, GridColumn, Numbers, numbers
from factwalk.formats.textfile import TextFile
from factwalk.graphs.store.catalogue import StoredRows
from factwalk.graphs.store.locations import located
from factwalk.graphs.terms import Kind

_FILE_FIELDS = ("part", "is_only_part", "counting")


def packed(body: Body) -> bytes:
    """JSON, a zero byte, and then the lines, and each column's rows and codes, as steps of 32 bits."""
    file, grid = body.file, body.grid
    described = {
        "file": {name: getattr(file, name) for name in _FILE_FIELDS},
        "path": str(located(file.path)),
        "digest": file.digest,
        "options": asdict(file.options),
        "header": body.header,
        "decimal_commas": body.decimal_commas,
        "units": body.units,
        "left_out": list(body.left_out.items()),
        "schema": body.schema,
        "rows": len(grid),
        "columns": [
            (cells.values, _numbers_in(cells), cells.hidden, len(cells.rows)) for cells in grid.columns
        ],
    }
    arrays = [grid.lines, *(array for cells in grid.columns for array in (cells.rows, cells.codes))]
    steps = np.diff(np.concatenate(arrays), prepend=0).astype("<i4")
    return zlib.compress(json.dumps(described).encode() + b"\0" + steps.tobytes(), 1)


def _numbers_in(cells: GridColumn) -> list[int]:
    if Number not in set(map(type, cells.values)):
        return []
    return [at for at, value in enumerate(cells.values) if isinstance(value, Number)]


def unpacked(source: int, content: bytes) -> Body:
    text, _, steps = zlib.decompress(content).partition(b"\0")
    saved, rest = json.loads(text), np.frombuffer(steps, "<i4").cumsum(dtype=np.int32)

    def take(count: int) -> Numbers:
        nonlocal rest
        taken, rest = rest[:count], rest[count:]
        return taken

    lines, columns = take(saved["rows"]), []
    for values, typed, hidden, count in saved["columns"]:
        for at in typed:
            values[at] = Number(values[at])
        columns.append(GridColumn(values, take(count), take(count), hidden))
    file = TextFile(Path(saved["path"]), digest=saved["digest"], **saved["file"])
    file.options = ReadOptions.parse(saved["options"])
    if schema := saved["schema"]:
        schema = DeclaredSchema(
            list(map(Kind, schema[0])), schema[1], [ForeignKey(*link) for link in schema[2]]
        )
    grid = Grid(columns, lines)
    return Body(
        file,
        saved["header"],
        grid,
        saved["decimal_commas"],
        saved["units"],
        dict(saved["left_out"]),
        schema,
        source,
    )


def from_facts(rows: StoredRows) -> Body:
    """A table of format 3, which kept no cells. It is only linked to, and stays as it is."""
    columns = [GridColumn.of(cells) for cells in rows.values.values()]
    file = TextFile(Path(f"{rows.type}.csv"), digest=rows.scope)
    grid = Grid(columns, numbers(range(len(rows.ids))))
    return Body(file, list(rows.values), grid, source=rows.source, nodes=(rows.scope, rows.ids))
