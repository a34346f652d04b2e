"""xlsx, strict or not. Calamine gives the values, and the sheet's XML the formats and what is hidden."""

import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import IO, Any

from defusedxml import ElementTree

from factwalk.formats.cells import cell_text
from factwalk.formats.tables.grid import UNCOMPUTED
from factwalk.formats.tables.workbook.number_formats import Dress, dress
from factwalk.formats.tables.workbook.sheet import MergedCells, RawSheet
from factwalk.formats.textfile import TextFile

# Formats that a workbook need not spell out. The currency of the others depends on who opens it.
_BUILT_IN = {"9": "0%", "10": "0.00%"}
_TAG = rb"<(?:\w+:)?"
_ATTRIBUTE = re.compile(rb"""([\w:]+)\s*=\s*["']([^"']*)""")
_FILLED = re.compile(_TAG + rb"""c\s(?:[^>]*?\s)??r\s*=\s*["']([A-Za-z]+)(\d+)[^>]*(?<!/)>""")
_ROW_NUMBER = re.compile(_TAG + rb"""row\s(?:[^>]*?\s)??r\s*=\s*["'](\d+)[^>]*(?<!/)>""")
_HIDDEN = re.compile(_TAG + rb"""(row|col)\s([^>]*\bhidden=["'](?:1|true)[^>]*)>""")
_MERGED = re.compile(_TAG + rb"""mergeCell\s+ref=["']([A-Z]+)(\d+):[A-Z]+(\d+)""")
_UNCOMPUTED = re.compile(
    _TAG + rb"c\s([^>]*)>" + _TAG + rb"f\b[^<]*(?:</(?:\w+:)?f>)?(?:<(?:\w+:)?v ?/>|<v></v>)?</(?:\w+:)?c>"
)
_PLACE = re.compile(rb"([A-Za-z]+)(\d+)")


def read(file: TextFile) -> Iterator[RawSheet]:
    from python_calamine import CalamineWorkbook

    with zipfile.ZipFile(file.path) as archive, file.path.open("rb") as stream:
        book, styles = CalamineWorkbook.from_filelike(stream), _styles(archive)
        listed = list(_worksheets(archive))
        for number, (title, visible, path) in enumerate(listed, 1):
            sheet = RawSheet(file, title, visible=visible)
            if visible:
                with archive.open(path) as xml:
                    marks = _scan(xml, styles, sheet)
                _fill(sheet, book.get_sheet_by_name(title, load_merged_cells=False), marks)
            file.on_read(0.2 * number / len(listed))
            yield sheet


def _tree(archive: zipfile.ZipFile, name: str) -> Any:
    return ElementTree.fromstring(archive.read(name) if name in archive.namelist() else "<none/>")


def _worksheets(archive: zipfile.ZipFile) -> Iterator[tuple[str, bool, str]]:
    links = {link.get("Id"): link for link in _tree(archive, "xl/_rels/workbook.xml.rels")}
    for sheet in _tree(archive, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
        link = links[next(value for key, value in sheet.items() if key.endswith("}id"))]
        if link.get("Type").endswith("/worksheet"):
            path = posixpath.normpath(posixpath.join("/xl", link.get("Target")))
            yield sheet.get("name"), sheet.get("state", "visible") == "visible", path.lstrip("/")


def _styles(archive: zipfile.ZipFile) -> dict[bytes, Dress]:
    """Those that add to a number's meaning."""
    tree = _tree(archive, "xl/styles.xml")
    patterns = _BUILT_IN | {f.get("numFmtId"): f.get("formatCode", "") for f in tree.iterfind("{*}numFmts/*")}
    found = (dress(patterns.get(style.get("numFmtId"), "")) for style in tree.iterfind("{*}cellXfs/*"))
    return {str(at).encode(): style for at, style in enumerate(found) if style}


@cache
def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters[:8].upper()))) - 1


_Marks = dict[int, list[tuple[int, Dress | None]]]  # by row: each column with a format, or None if uncomputed


def _scan(xml: IO[bytes], styles: dict[bytes, Dress], sheet: RawSheet) -> _Marks:
    """Calamine takes room for every cell up to the last, so the size is checked here first."""
    marks: _Marks = defaultdict(list)
    styled = re.compile(_TAG + rb"""c\s([^>]*\bs=["'](%s)["'][^>]*)(?<!/)>""" % b"|".join(styles))
    height = width = filled = 0
    for text in _stretches(xml):
        if places := _FILLED.findall(text):
            letters, rows = map(set, zip(*places, strict=True))
            height, width = max(height, *map(int, rows)), max(width, *(_column(c) + 1 for c in letters))
            filled += len(places)
        else:
            height = max([height, *map(int, _ROW_NUMBER.findall(text))])
        found = styled.findall(text) if styles else []
        if b"<f" in text or b":f" in text:
            found += [(cell, b"") for cell in _UNCOMPUTED.findall(text) if b't="str"' not in cell]
        for cell, style in found:
            if place := _PLACE.fullmatch(dict(_ATTRIBUTE.findall(cell)).get(b"r", b"")):
                marks[int(place[2]) - 1].append((_column(place[1]), styles.get(style)))
        if b"mergeCell" in text:
            sheet.merged += [
                MergedCells(_column(c), int(a) - 1, int(b) - 1) for c, a, b in _MERGED.findall(text)
            ]
        for tag, rest in _HIDDEN.findall(text) if b"hidden" in text else ():
            given = dict(_ATTRIBUTE.findall(rest))
            first, last = (int(given.get(name) or given.get(b"r") or 0) for name in (b"min", b"max"))
            (sheet.hidden_rows if tag == b"row" else sheet.hidden_columns).append(range(first - 1, last))
    sheet.require_modest(height * max(width, 1), filled)
    return marks


def _stretches(xml: IO[bytes]) -> Iterator[bytes]:
    """Whole rows, by the megabyte."""
    rest = b""
    while chunk := xml.read(1 << 20):
        whole, end, chunk = chunk.rpartition(b"row>")
        if end:
            yield rest + whole + end
            rest = b""
        rest += chunk
    yield rest


def _fill(sheet: RawSheet, values: Any, marks: _Marks) -> None:
    if not values.end:
        return
    for row in values.iter_rows():
        row[:0] = [""] * (values.end[1] + 1 - len(row))
        cells = list(map(cell_text, row))
        for at, style in marks.pop(sheet.height, ()):
            cells += [""] * (at + 1 - len(cells))
            if style is None:
                cells[at] = cells[at] or UNCOMPUTED
            elif at < len(row) and type(row[at]) in (int, float):
                cells[at] = style(row[at])
        sheet.add(cells)
