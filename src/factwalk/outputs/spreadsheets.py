"""Cells whose text stays text: no spreadsheet takes one for a formula."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

from factwalk.text import printable

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_SIGNED_NUMBER = re.compile(r"[+-]\d+(?:[.,]\d+)*(?:[eE][+-]?\d+)?%?")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_XLSX_CELL_LENGTH = 32_767


def spreadsheet_csv(rows: Iterable[Iterable[str | None]]) -> bytes:
    """Every CSV for people. Without the byte order mark, Excel reads it in the system's code page."""
    text = io.StringIO()
    # Quoted, a cell stays whole where a spreadsheet splits at semicolons.
    cells = ([_csv_cell(printable(cell or "")) for cell in row] for row in rows)
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(cells)
    return text.getvalue().encode("utf-8-sig")


def _csv_cell(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running it as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def set_xlsx_text(cell: Any, text: str) -> None:
    """Put text in an openpyxl cell, which would otherwise take "=…" for a formula and "#N/A" for an error."""
    cell.value = _NOT_IN_XML.sub("\ufffd", text)[:_XLSX_CELL_LENGTH]
    cell.data_type = "s"
    # Keeps it text when someone edits the cell.
    cell.quotePrefix = bool(_FORMULA.match(text))
