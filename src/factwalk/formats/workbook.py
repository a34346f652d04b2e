"""The sheets of an xlsx workbook, as rows of text."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from factwalk.errors import FactwalkError
from factwalk.formats.cells import cell_text
from factwalk.formats.tables import Row, trimmed
from factwalk.formats.textfile import MAX_PACKING, TextFile
from factwalk.formats.values import Number
from factwalk.metering import current_meter

MAX_UNPACKED = 2_000_000_000  # bytes of XML in a workbook
MAX_CELLS = 50_000_000  # in a sheet, counting the empty ones before a row's last
_ALWAYS_UNPACKED = 100_000_000
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
_UNCOMPUTED = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)
_OVERLAP = 10_000


def is_workbook(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(re.fullmatch(r"xl/workbook\w*\.xml", name) for name in archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def read_sheets(file: TextFile) -> list[tuple[TextFile, list[Row]]]:
    """Each visible sheet that holds something."""
    import openpyxl

    try:
        with file.path.open("rb") as stream, zipfile.ZipFile(file.path) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which do not matter here
            _require_modest(file, sum(entry.file_size for entry in archive.infolist()))
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            return list(_sheets(file, book, archive))
    except (FactwalkError, MemoryError):
        raise
    except (
        Exception
    ) as error:  # openpyxl lets through whatever zipfile, the XML parser or its own code raises
        problem = (
            f"the workbook is damaged ({type(error).__name__}). Open it and save it again as xlsx or CSV."
        )
        raise file.error(problem) from error


def _require_modest(file: TextFile, unpacked: int) -> None:
    if unpacked > min(MAX_UNPACKED, max(_ALWAYS_UNPACKED, file.size * MAX_PACKING)):
        limits = f"{MAX_PACKING} times its size or {MAX_UNPACKED // 10**9} GB"
        raise file.error(f"the workbook unpacks to over the limit of {limits}. Save its sheets as CSV.")


def _sheets(file: TextFile, book: Any, archive: zipfile.ZipFile) -> Iterator[tuple[TextFile, list[Row]]]:
    for number, sheet in enumerate(book.worksheets, 1):
        if sheet.sheet_state != "visible":
            file.notice(f"the sheet {sheet.title!r} is hidden, so it is left out.")
            continue
        sheet.reset_dimensions()  # some writers state wrong ones, which would cut the sheet short
        rows = dict(_rows(file, sheet))
        merged, uncomputed = _beyond_values(archive, sheet._worksheet_path)
        _fill_merged(rows, merged)
        piece = file.piece(cell_text(sheet.title), "row", repr(rows))
        # A total that was never computed is left out anyway.
        if lost := [
            (column, row) for column, row in uncomputed if row != max(rows, default=0) or len(rows) < 3
        ]:
            problem = f"the formula in column {lost[0][0]} has no saved result, so it counts as no value."
            piece.notice(f"{problem} Open the workbook in a spreadsheet and save it again.", lost[0][1])
        file.on_read(0.2 * number / len(book.worksheets))
        if rows:
            yield piece, list(rows.items())


def _rows(file: TextFile, sheet: Any) -> Iterator[Row]:
    count = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        count += len(row) or 1
        if count > MAX_CELLS:
            raise file.error(
                f"the sheet {sheet.title!r} is over the limit of {MAX_CELLS:,} cells. Save it as CSV."
            )
        if not number % 1000:
            current_meter().check()
        if cells := trimmed([_shown(cell) for cell in row]):
            yield number, cells


def _shown(cell: Any) -> str:
    """A cell's value, with what its format adds to the meaning: leading zeros or a per cent sign."""
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool):
        pattern = cell.number_format or ""
        if re.fullmatch("00+", pattern) and value == int(value):
            return f"{int(value):0{len(pattern)}}"
        if pattern.endswith("%") and not pattern.endswith("\\%"):
            return Number(cell_text(value * 100.0) + "%")
    return cell_text(value)


def _beyond_values(
    archive: zipfile.ZipFile, path: str
) -> tuple[set[tuple[str, int, int]], list[tuple[str, int]]]:
    """The merged ranges and the formulas without a result, neither of which a streaming read shows."""
    merged, uncomputed, text = set(), set(), b""
    with archive.open(path) as stream:
        while chunk := stream.read(1 << 20):
            text = text[-_OVERLAP:] + chunk
            merged |= {
                (column.decode(), int(first), int(last)) for column, first, last in _MERGED.findall(text)
            }
            if b"<f" in text:
                uncomputed |= {(column.decode(), int(row)) for column, row in _UNCOMPUTED.findall(text)}
    return merged, sorted(uncomputed, key=lambda place: place[::-1])


def _fill_merged(rows: dict[int, list[str]], merged: set[tuple[str, int, int]]) -> None:
    """A cell merged downwards speaks for each of its rows, unless it is part of the header."""
    from openpyxl.utils import column_index_from_string

    last_row = max(rows, default=0)
    header = next((number for number, cells in rows.items() if sum(map(bool, cells)) > 1), 0)
    for column, first, last in merged:
        at, top = column_index_from_string(column) - 1, rows.get(first, [])
        if first > header and at < len(top):
            for cells in filter(None, map(rows.get, range(first + 1, min(last, last_row) + 1))):
                cells += [""] * (at + 1 - len(cells))
                cells[at] = top[at]
