"""Prints the lines of a PDF as JSON. It runs as a script, since PDFium can crash or hang on a bad file."""

import ctypes
import json
import math
import sys
from typing import Any

import pypdfium2
from pypdfium2 import raw


def _lines(text_page: Any) -> list[tuple[str, float, float]]:
    """Each line's text, type size and height on the page."""
    lines: list[tuple[str, float, float]] = []
    text, offset = text_page.get_text_range(), 0
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    for line in text.split("\r\n"):
        if line.strip():
            # A line may start with a raised mark or a large initial, so its middle tells its size.
            middle = next((i for i in range(len(line) // 2, -1, -1) if not line[i].isspace()), 0)
            index = raw.FPDFText_GetCharIndexFromTextIndex(text_page, offset + middle)
            raw.FPDFText_GetMatrix(text_page, index, matrix)
            raw.FPDFText_GetCharOrigin(text_page, index, x, y)
            size = raw.FPDFText_GetFontSize(text_page, index) * math.hypot(matrix.c, matrix.d)
            lines.append((line.strip(), round(size, 1), round(y.value, 1)))
        offset += len(line.encode("utf-16-le", "surrogatepass")) // 2 + 2
    return lines


def _links(document: Any, page: Any) -> list[str]:
    links, position, link = [], ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, position, link):
        action, buffer = raw.FPDFLink_GetAction(link), ctypes.create_string_buffer(4096)
        if action and raw.FPDFAction_GetURIPath(document, action, buffer, len(buffer)):
            links.append(buffer.value.decode("utf-8", "replace"))
    return links


def _read(path: str) -> dict[str, Any]:
    try:
        document = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        return {"error": "encrypted" if locked else "broken"}
    pages = []
    for page in document:
        lines = _lines(page.get_textpage())
        sparse = sum(len(line[0]) for line in lines) < 20
        scanned = sparse and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
        pages.append({"lines": [] if scanned else lines, "links": _links(document, page), "scanned": scanned})
        page.close()
    return {"title": document.get_metadata_value("Title"), "pages": pages}


if __name__ == "__main__":
    json.dump(_read(sys.argv[1]), sys.stdout)
