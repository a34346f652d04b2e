"""OpenDocument spreadsheets. Each cell has its value, its type and the text that it shows."""

import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from factwalk.formats.cells import cell_text
from factwalk.formats.tables.grid import UNCOMPUTED
from factwalk.formats.tables.workbook.number_formats import with_unit
from factwalk.formats.tables.workbook.sheet import MergedCells, RawSheet
from factwalk.formats.textfile import TextFile
from factwalk.text.spellings import undress

_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_MOST_SPACES = 1000


@cache
def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _attributes(element: Any) -> dict[str, str]:
    return {_local(name): value for name, value in reversed(element.items())}


def read(file: TextFile) -> Iterator[RawSheet]:
    from lxml import etree

    tags = ["{*}" + tag for tag in ("table", "table-column", "table-row", "style", "time-style")]
    styles, rows = _Styles(), None
    with zipfile.ZipFile(file.path) as archive, archive.open("content.xml") as xml:
        for event, element in etree.iterparse(xml, ("start", "end"), tag=tags, resolve_entities=False):
            tag, given = _local(element.tag), _attributes(element)
            if (event, tag) == ("start", "table"):
                visible = given.get("style-name") not in styles.hidden
                rows = _Rows(RawSheet(file, given.get("name", ""), visible=visible), styles)
            elif event == "start":
                continue
            elif rows is None:
                styles.note(element, given)
            elif tag == "table":
                yield rows.sheet
            elif tag == "table-column":
                rows.add_column(given)
            elif tag == "table-row":
                rows.add(element, given)
                element.clear()


class _Styles:
    """The names of those that hide a sheet, and of those that show a duration and not a time of day."""

    def __init__(self) -> None:
        self.hidden: set[str] = set()
        self.elapsed: set[str] = set()

    def note(self, element: Any, given: dict[str, str]) -> None:
        if given.get("truncate-on-overflow") == "false" or given.get("data-style-name") in self.elapsed:
            self.elapsed.add(given.get("name", ""))
        if any(
            _attributes(inner).get("display") == "false" for inner in element.iterfind("{*}table-properties")
        ):
            self.hidden.add(given.get("name", ""))


class _Rows:
    """A sheet ends in a million empty rows, written as one. So empty ones wait until something follows."""

    def __init__(self, sheet: RawSheet, styles: _Styles) -> None:
        self.sheet, self._styles = sheet, styles
        self._column_styles: list[tuple[range, str]] = []
        self._next = self._filled = self._width = 0

    def add_column(self, given: dict[str, str]) -> None:
        first = self._column_styles[-1][0].stop if self._column_styles else 0
        columns = range(first, first + int(given.get("number-columns-repeated", 1)))
        self._column_styles.append((columns, given.get("default-cell-style-name", "")))
        if given.get("visibility", "visible") != "visible":
            self.sheet.hidden_columns.append(columns)

    def add(self, row: Any, given: dict[str, str]) -> None:
        rows = range(self._next, self._next + int(given.get("number-rows-repeated", 1)))
        self._next, at, cells = rows.stop, 0, list[str]()
        for element in row.iterfind("*"):
            cell = _attributes(element)
            times = int(cell.get("number-columns-repeated", 1))
            if (spanned := int(cell.get("number-rows-spanned", 1))) > 1:
                self.sheet.merged.append(MergedCells(at, rows.start, rows.start + spanned - 1))
            if _local(element.tag) == "table-cell" and (text := self._shown(element, cell, at)):
                self._filled, self._width = self._filled + 1, max(self._width, at + times)
                self.sheet.require_modest(self._width * rows.stop, self._filled)
                cells += [""] * (at - len(cells)) + [text] * times
            at += times
        if given.get("visibility", "visible") != "visible":
            self.sheet.hidden_rows.append(rows)
        while cells and self.sheet.height < rows.stop:
            self.sheet.add(cells if self.sheet.height >= rows.start else [])

    def _shown(self, element: Any, cell: dict[str, str], at: int) -> str:
        text = "\n".join(map(_text, element.iterfind("{*}p"))).strip()
        if "value" in cell and not text.startswith("#"):
            value, unit = float(cell["value"]), undress(text).unit or cell.get("currency", "")
            if cell.get("value-type") == "percentage":
                return with_unit(value * 100, "%")
            if text.startswith("0") and text.isdecimal() and float(text) == value:
                return text
            return with_unit(value, unit) if unit else cell_text(value)
        if "date-value" in cell:
            return cell_text(datetime.fromisoformat(cell["date-value"]))
        if length := _DURATION.fullmatch(cell.get("time-value", "")):
            days, hours, minutes, seconds = (float(part or 0) for part in length.groups()[1:])
            elapsed = timedelta(days, seconds, hours=hours, minutes=minutes) * (-1 if length[1] else 1)
            style = cell.get("style-name") or next((s for some, s in self._column_styles if at in some), "")
            return cell_text(
                elapsed if elapsed.days or style in self._styles.elapsed else (datetime.min + elapsed).time()
            )
        return (
            cell.get("boolean-value")
            or cell_text(text)
            or UNCOMPUTED * ("formula" in cell and "value-type" not in cell)
        )


def _text(element: Any) -> str:
    tag = _local(str(element.tag))
    if tag == "s":
        return " " * min(int(_attributes(element).get("c", 1)), _MOST_SPACES)
    inner = "".join(_text(child) + (child.tail or "") for child in element)
    return {"tab": "\t", "line-break": "\n"}.get(tag, (element.text or "") + inner)
