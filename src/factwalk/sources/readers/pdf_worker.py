"""Prints a PDF's words, rules and fields as JSON. It is a script, since PDFium can crash or hang.

PDFium's own lines follow the order of drawing, and garble raised and right-to-left text. So positions count.
"""

import ctypes
import json
import math
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pypdfium2
from pypdfium2 import raw

# After a hyphen at a line's end, PDFium joins the lines and leaves one of two marks.
_WORD = re.compile("[^\\s\x02\ufffe]+[\x02\ufffe]?|[\x02\ufffe]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_THIN = 2.5
_MOST_STEPS = 20_000
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_LISTS = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


def _upright(x: float, y: float, turns: int) -> tuple[float, float]:
    return ((x, y), (y, -x), (-x, -y), (-y, x))[turns]


def _box(left: float, bottom: float, right: float, top: float, turns: int) -> list[float]:
    xs, ys = zip(_upright(left, bottom, turns), _upright(right, top, turns), strict=True)
    return [round(value, 1) for value in (min(xs), min(ys), max(xs), max(ys))]


def _bare(function: Any, result: Any = ctypes.c_int) -> Any:
    """It runs for every word, where checking the arguments' types would take most of the time."""
    return ctypes.cast(function, ctypes.CFUNCTYPE(result))


_OBJECT_AT = _bare(raw.FPDFText_GetTextObject, ctypes.c_void_p)
_BOX_AT, _ORIGIN_AT = _bare(raw.FPDFText_GetLooseCharBox), _bare(raw.FPDFText_GetCharOrigin)


class _Text:
    def __init__(self, text_page: Any) -> None:
        self._page, self._text = text_page.raw, text_page.get_text_range(errors="surrogatepass")
        if len(self._text) != (count := text_page.count_chars()):
            codes = (raw.FPDFText_GetUnicode(self._page, at) for at in range(count))
            self._text = "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes)
        self._styles: dict[int, tuple[float, int]] = {}
        self._rect, self._point = (ctypes.c_float * 4)(), (ctypes.c_double * 2)()
        self._y = ctypes.byref(self._point, ctypes.sizeof(ctypes.c_double))

    def pieces(self) -> Iterator[list[Any]]:
        """A word or a part: its text, left, right, baseline, type size, space before, quarter turns."""
        text, page = self._text, self._page
        is_mixed = _RIGHT_TO_LEFT.search(text)
        for word in _WORD.finditer(text):
            start, end = word.span()
            owner, spaced = _OBJECT_AT(page, start), text[start - 1 : start] == " "
            singly = is_mixed and _RIGHT_TO_LEFT.search(text, max(start - 3, 0), end + 3)
            if singly or not word[0].isalpha() or owner != _OBJECT_AT(page, end - 1):
                for at in range(start + 1, end):
                    if (other := _OBJECT_AT(page, at)) != owner or singly:
                        yield self._piece(start, at, owner, spaced)
                        start, owner, spaced = at, other, False
            yield self._piece(start, end, owner, spaced)

    def _piece(self, start: int, end: int, owner: int, spaced: bool) -> list[Any]:
        page, rect = self._page, self._rect
        if owner not in self._styles:
            raw.FPDFText_GetMatrix(page, start, matrix := raw.FS_MATRIX())
            size = raw.FPDFText_GetFontSize(page, start) * math.hypot(matrix.c, matrix.d)
            self._styles[owner] = round(abs(size), 1), round(math.atan2(matrix.b, matrix.a) * 2 / math.pi) % 4
        size, turns = self._styles[owner]
        _BOX_AT(page, start, rect)
        edges = rect[turns % 2 :: 2]
        _BOX_AT(page, end - 1, rect)
        edges += rect[turns % 2 :: 2]
        left, right = (min(edges), max(edges)) if turns < 2 else (-max(edges), -min(edges))
        _ORIGIN_AT(page, start, self._point, self._y)
        y = _upright(self._point[0], self._point[1], turns)[1]
        return [self._text[start:end], left, right, y, size, spaced, turns]


def _rules(page: Any, turns: int) -> Iterator[list[float]]:
    """The level and upright lines that are stroked, or filled as thin shapes."""
    x, y, fill, stroke, room = ctypes.c_float(), ctypes.c_float(), ctypes.c_int(), ctypes.c_int(), _MOST_STEPS
    for path in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=3):
        if (room := room - (steps := raw.FPDFPath_CountSegments(path))) < 0:
            return  # a drawing
        raw.FPDFPath_GetDrawMode(path, fill, stroke)
        matrix, container = path.get_matrix(), path
        while container := container.container:
            matrix = matrix.multiply(container.get_matrix())
        shapes: list[list[tuple[float, float]]] = [[]]
        for step in (raw.FPDFPath_GetPathSegment(path, at) for at in range(steps)):
            raw.FPDFPathSegment_GetPoint(step, x, y)
            if raw.FPDFPathSegment_GetType(step) != raw.FPDF_SEGMENT_LINETO:
                shapes.append([])
            shapes[-1].append(matrix.on_point(x.value, y.value))
        for points in filter(None, shapes):
            for part in pairwise(points) if stroke.value else [points]:
                xs, ys = zip(*part, strict=True)
                box = _box(min(xs), min(ys), max(xs), max(ys), turns)
                if min(box[2] - box[0], box[3] - box[1]) <= _THIN < max(box[2] - box[0], box[3] - box[1]):
                    yield box


def _string(function: Any, *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(function(*arguments, None, 0) + 2)
    function(*arguments, ctypes.cast(buffer, raw.FPDF_WIDESTRING), len(buffer))
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0")


def _field(form: Any, note: Any) -> tuple[str, str | bool] | None:
    """The name and value of what was filled in, or typed onto the page."""
    if raw.FPDFAnnot_GetFlags(note) & raw.FPDF_ANNOT_FLAG_HIDDEN:
        return None
    if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_FREETEXT:
        return "", _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
    kind = raw.FPDFAnnot_GetFormFieldType(form, note) if form else None
    if kind not in (raw.FPDF_FORMFIELD_TEXTFIELD, *_TICKED, *_LISTS):
        return None
    name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, note)
    name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, note).rpartition(".")[2]
    if kind in _TICKED:
        return name, bool(raw.FPDFAnnot_IsChecked(form, note))
    if kind not in _LISTS and raw.FPDFAnnot_GetFormFieldFlags(form, note) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return None
    options = range(raw.FPDFAnnot_GetOptionCount(form, note) if kind in _LISTS else 0)
    chosen = (at for at in options if raw.FPDFAnnot_IsOptionSelected(form, note, at))
    labels = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, note, at) for at in chosen)
    return name, labels or _string(raw.FPDFAnnot_GetFormFieldValue, form, note)


def _fields(form: Any, page: Any, turns: int) -> Iterator[list[Any]]:
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        note, rect = raw.FPDFPage_GetAnnot(page, at), raw.FS_RECTF()
        if note and (field := _field(form, note)) and raw.FPDFAnnot_GetRect(note, rect):
            yield [*field, *_box(rect.left, rect.bottom, rect.right, rect.top, turns)]
        raw.FPDFPage_CloseAnnot(note)


def _links(document: Any, page: Any) -> list[str]:
    links, position, link = [], ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, position, link):
        action, buffer = raw.FPDFLink_GetAction(link), ctypes.create_string_buffer(4096)
        if action and raw.FPDFAction_GetURIPath(document, action, buffer, len(buffer)):
            links.append(buffer.value.decode("utf-8", "replace"))
    return links


def _page(document: Any, page: Any) -> dict[str, Any]:
    text_page = page.get_textpage()
    pieces = list(_Text(text_page).pieces())
    sparse = sum(len(piece[0]) for piece in pieces) < 20
    scanned = sparse and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    turned = [[piece[:-1] for piece in pieces if piece[-1] == turns and not scanned] for turns in range(4)]
    turns = Counter(piece[-1] for piece in pieces).most_common(1)[0][0] if pieces else 0
    return {
        "pieces": turned.pop(turns),
        "turned": turned,
        "rules": list(_rules(page, turns)),
        "fields": list(_fields(document.formenv, page, turns)),
        "links": _links(document, page),
        "scanned": scanned,
    }


def _read(path: str) -> dict[str, Any]:
    try:
        document = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        return {"error": "encrypted" if locked else "broken"}
    document.init_forms()
    pages = []
    for page in document:
        # As text, a page's many words take little memory until their turn comes.
        pages.append(json.dumps(_page(document, page)))
        page.close()
    return {"title": document.get_metadata_value("Title"), "pages": pages}


if __name__ == "__main__":
    json.dump(_read(sys.argv[1]), sys.stdout)
