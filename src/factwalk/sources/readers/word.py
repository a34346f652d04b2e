"""Word documents: headings by their styles, lists, tables, links and footnotes."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml

from factwalk.sources.base import Hyperlink
from factwalk.sources.content import Block, Content, Reading, Unreadable, one_line, table_row
from factwalk.sources.readers.html_blocks import link_target

MAX_UNPACKED = 500_000_000
_MAX_XML = 100_000_000
_HEADING_STYLE = re.compile(r"heading (\d)|title", re.IGNORECASE)
_SPACERS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
# Text that was moved away, and the second copy that Word keeps of a text box.
_NOT_SHOWN = (qn("w:moveFrom"), "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")


def read_word(path: Path, base: str) -> Reading:
    try:
        _check_archive(path)
        document = docx.Document(str(path))
        blocks = list(_Body(document, base).blocks())
    except (Unreadable, PermissionError):
        raise
    except Exception as error:  # zipfile, lxml and python-docx share no narrower class
        raise Unreadable("it is damaged, or not a Word document. Open it and save it as .docx.") from error
    top = [block for block in blocks if block.kind == "heading" and block.level <= 1]
    # The title among a file's properties is often that of the template it was made from.
    headed = top and top[0] is blocks[0] and (top[0].level == 0 or len(top) == 1)
    return Reading(
        [Content(top[0].text if headed else one_line(document.core_properties.title or ""), blocks)]
    )


def _check_archive(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise Unreadable("it is encrypted. Save it without a password.")
    markup = sum(member.file_size for member in members if member.filename.endswith((".xml", ".rels")))
    if markup > _MAX_XML or sum(member.file_size for member in members) > MAX_UNPACKED:
        limits = f"{MAX_UNPACKED // 1_000_000} MB, or {_MAX_XML // 1_000_000} MB of text"
        raise Unreadable(f"it unpacks to more than the limit of {limits}. Split it.")


class _Body:
    def __init__(self, document: Any, base: str) -> None:
        self._document = document
        self._base = base
        self._styles = {style.style_id: style for style in document.styles}
        self._tables = 0

    def blocks(self) -> Iterator[Block]:
        yield from self._children(self._document.element.body)
        for relation in self._document.part.rels.values():
            kind = relation.reltype.rpartition("/")[2]
            if kind in ("footnotes", "endnotes"):
                notes = [text for note in parse_xml(relation.target_part.blob) if (text := _flat(note))]
                yield from [Block("heading", kind.capitalize(), 2)] if notes else []
                yield from (Block("text", note) for note in notes)

    def _children(self, parent: Any) -> Iterator[Block]:
        for child in parent:
            if child.tag == qn("w:p"):
                yield from self._paragraph(child)
            elif child.tag == qn("w:tbl"):
                yield from self._table(child)
            else:
                yield from self._children(child)

    def _paragraph(self, paragraph: Any) -> Iterator[Block]:
        lines = [line for part in _text(paragraph).split("\n") if (line := one_line(part))]
        names = list(self._style_names(paragraph.style))
        heading = next((match for name in names if (match := _HEADING_STYLE.fullmatch(name))), None)
        links = self._links(paragraph)
        if heading and lines:
            yield Block("heading", " ".join(lines), int(heading[1] or 0), links=links)
            return
        listed = paragraph.xpath("./w:pPr/w:numPr") or any(name.startswith("List") for name in names)
        yield from (Block("item" if listed else "text", line, links=links) for line in lines)

    def _style_names(self, style_id: str | None) -> Iterator[str]:
        style = self._styles.get(style_id)
        for _ in range(5):
            if style is not None:
                yield style.name or ""
                style = getattr(style, "base_style", None)

    def _links(self, element: Any) -> tuple[Hyperlink, ...]:
        links = []
        for link in element.iter(qn("w:hyperlink")):
            relation = self._document.part.rels.get(link.get(qn("r:id")))
            if relation is not None and (target := link_target(self._base, relation.target_ref)):
                links.append(Hyperlink(target, _flat(link)))
        return tuple(links)

    def _table(self, table: Any) -> Iterator[Block]:
        self._tables += 1
        above: list[str] = []
        for row in table.tr_lst:
            cells: list[str] = []
            for cell in row.tc_lst:
                text = "; ".join(line for part in _text(cell).split("\n") if (line := one_line(part)))
                if cell.vMerge == "continue" and len(cells) < len(above):
                    text = above[len(cells)]
                cells += [text] * (min(cell.grid_span, 50) if len(row.tc_lst) > 1 else 1)
            if any(cells):
                # Two columns are more often labels and values than a list of records.
                marked = row.xpath("./w:trPr/w:tblHeader") or len(row.xpath("./w:tc[.//w:b]")) == 2
                header = len(above) < 2 and (len(cells) > 2 or (len(cells) == 2 and bool(marked)))
                yield table_row(cells, self._tables, header=header, links=self._links(row))
                above = cells


def _text(element: Any) -> str:
    """With tracked changes accepted, which python-docx's own `text` leaves out."""
    if element.tag == qn("w:t"):
        return str(element.text or "")
    if element.tag in _NOT_SHOWN or element.tag == qn("w:pPr"):
        return ""
    inner = _SPACERS.get(element.tag) or "".join(map(_text, element))
    return f"\n{inner}\n" if element.tag == qn("w:p") else inner


def _flat(element: Any) -> str:
    return one_line(_text(element))
