"""Excel's workbooks from before 2007, through xlrd."""

import io
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from factwalk.formats.cells import cell_text
from factwalk.formats.tables.workbook.number_formats import dress
from factwalk.formats.tables.workbook.sheet import MergedCells, RawSheet
from factwalk.formats.textfile import TextFile


def read(file: TextFile) -> Iterator[RawSheet]:
    import xlrd

    content = file.path.read_bytes()
    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    formats = [book.format_map.get(style.format_key) for style in book.xf_list]
    patterns = [(found and found.format_str) or "" for found in formats]

    def shown(cell: Any) -> str:
        pattern = patterns[cell.xf_index]
        match cell.ctype:
            case xlrd.XL_CELL_DATE if "[h" in pattern.lower() or "[m" in pattern.lower():
                return cell_text(timedelta(seconds=round(cell.value * 86400)))
            case xlrd.XL_CELL_DATE:
                moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
                return cell_text(moment.time() if cell.value < 1 else moment)
            case xlrd.XL_CELL_NUMBER if style := dress(pattern):
                return style(cell.value)
            case xlrd.XL_CELL_BOOLEAN:
                return cell_text(bool(cell.value))
            case xlrd.XL_CELL_ERROR:
                return str(xlrd.error_text_from_code.get(cell.value, ""))
        return cell_text(cell.value)

    for source in book.sheets():
        sheet = RawSheet(file, source.name, visible=not source.visibility)
        sheet.merged = [MergedCells(column, first, end - 1) for first, end, column, _ in source.merged_cells]
        sheet.hidden_rows = [range(at, at + 1) for at, row in source.rowinfo_map.items() if row.hidden]
        sheet.hidden_columns = [
            range(at, at + 1) for at, column in source.colinfo_map.items() if column.hidden
        ]
        for row in source.get_rows():
            sheet.add(list(map(shown, row)))
        yield sheet
