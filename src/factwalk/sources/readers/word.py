"""Word documents: headings by their styles, numbered clauses, tables, forms, links and footnotes."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from factwalk.errors import Cancelled
from factwalk.metering import current_meter
from factwalk.sources.base import Hyperlink
from factwalk.sources.content import Block, Content, FileReading, Unreadable, one_line, table_row
from factwalk.sources.readers.html_blocks import link_target
from factwalk.sources.readers.superscripts import raised, settled
from factwalk.sources.readers.word_numbers import ListNumbers
from factwalk.sources.readers.word_package import M, Package, R, W, setting

_HEADING_STYLE = re.compile(r"heading (\d)|title", re.IGNORECASE)
_SPACERS = {f"{W}tab": " ", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
# Text that was deleted or moved away, settings, and the second copy that Word keeps of a text box.
_NOT_SHOWN = {
    *(W + name for name in ("del", "moveFrom", "pPr", "rPr", "tcPr", "sdtPr", "rt")),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}
_ON = ("true", "1", "on")
_WIDEST_SPAN = 50


def read_word(path: Path, base: str) -> FileReading:
    try:
        with zipfile.ZipFile(path) as archive:
            package = Package(archive)
            parts = {kind: target for _, kind, target in package.relations()}
            blocks = settled(list(_WordBody(package, parts["officeDocument"], base).blocks()))
            title = package.tree(parts.get("core-properties", "")).findtext("{*}title") or ""
    except (Unreadable, PermissionError, Cancelled):
        raise
    except Exception as error:  # zipfile, zlib and lxml share no narrower class
        raise Unreadable("it is damaged, or not a Word document. Open it and save it as .docx.") from error
    top = [block for block in blocks if block.kind == "heading" and block.level <= 1]
    # The title among a file's properties is often that of the template it was made from.
    headed = top and top[0] is blocks[0] and (top[0].level == 0 or len(top) == 1)
    return FileReading([Content(top[0].text if headed else one_line(title), blocks)])


class _WordBody:
    def __init__(self, package: Package, name: str, base: str) -> None:
        relations = package.relations(name)
        self._package, self._base, self._tables = package, base, 0
        self._parts = {kind: target for _, kind, target in relations}
        self._urls = {id: target for id, kind, target in relations if kind == "hyperlink"}
        [self._body] = package.tree(name).findall(f"{W}body")
        self._styles = {
            style.get(f"{W}styleId", ""): style for style in self._part("styles").iter(f"{W}style")
        }
        self._numbering = ListNumbers(self._part("numbering"))

    def blocks(self) -> Iterator[Block]:
        yield from self._children(self._body)
        for kind in ("footnotes", "endnotes"):
            notes = [text for note in self._part(kind) if (text := one_line(self._text(note)))]
            yield from [Block("heading", kind.capitalize(), 2)] if notes else []
            yield from (Block("text", note) for note in notes)

    def _part(self, kind: str) -> Any:
        return self._package.tree(self._parts.get(kind, ""))

    def _children(self, parent: Any) -> Iterator[Block]:
        for child in filter(len, parent):
            current_meter().check()
            if child.tag == f"{W}p":
                yield from self._paragraph(child)
            elif child.tag == f"{W}tbl":
                yield from self._table(child)
            elif _is_shown(child):
                yield from self._children(child)

    def _paragraph(self, paragraph: Any) -> Iterator[Block]:
        if not (lines := self._lines(paragraph)):
            return
        styles = self._inherited(setting(paragraph, "pPr/pStyle"))
        names = [setting(style, "name") or "" for style in styles]
        heading = next((match for name in names if (match := _HEADING_STYLE.fullmatch(name))), None)
        links = self._links(paragraph)
        if heading:
            yield Block("heading", " ".join(lines), int(heading[1] or 0), links=links)
            return
        listed = setting(paragraph, "pPr/numPr") or any(name.startswith("List") for name in names)
        yield from (Block("item" if listed else "text", line, links=links) for line in lines)

    def _inherited(self, id: str | None) -> list[Any]:
        """A style, and those that it is based on."""
        styles: list[Any] = []
        while id in self._styles and len(styles) < 10:
            styles.append(self._styles[id])
            id = setting(styles[-1], "basedOn")
        return styles

    def _links(self, element: Any) -> tuple[Hyperlink, ...]:
        links = []
        for link in element.iter(f"{W}hyperlink"):
            if (url := self._urls.get(link.get(f"{R}id"))) and (target := link_target(self._base, url)):
                links.append(Hyperlink(target, one_line(self._text(link))))
        return tuple(links)

    def _table(self, table: Any) -> Iterator[Block]:
        self._tables += 1
        above: list[str] = []
        for row in _within(table, "tr"):
            own = list(_within(row, "tc"))
            cells = [""] * _span(row, "trPr/gridBefore", 0)
            for cell in own:
                text = "; ".join(self._lines(cell))
                if setting(cell, "tcPr/vMerge") in ("true", "continue") and len(cells) < len(above):
                    text = above[len(cells)]
                cells += [text] * (_span(cell, "tcPr/gridSpan", 1) if len(own) > 1 else 1)
            if any(cells) and not setting(row, "trPr/del"):
                # Two columns are more often labels and values than a list of records.
                bold = all(cell.find(f".//{W}b") is not None for cell in own)
                marked = bold or setting(row, "trPr/tblHeader") in _ON
                header = len(above) < 2 and (len(cells) > 2 or (len(cells) == 2 and marked))
                yield table_row(cells, self._tables, header=header, links=self._links(row))
                above = cells

    def _lines(self, element: Any) -> list[str]:
        return [line for part in self._text(element).split("\n") if (line := one_line(part))]

    def _text(self, element: Any) -> str:
        """With tracked changes accepted. Each paragraph must pass here once, to be counted."""
        tag = element.tag
        if tag in (f"{W}t", f"{M}t"):
            return str(element.text or "")
        if tag == f"{W}ffData":
            return _form_field(element)
        if not _is_shown(element):
            return ""
        number = self._number(element) if tag == f"{W}p" else ""
        text = _SPACERS.get(tag) or "".join(map(self._text, element))
        if tag == f"{W}p":
            return f"\n{number} {text}\n" if text.strip() else "\n"
        if tag == f"{W}r" and text and element[0].tag == f"{W}rPr":
            styles = [element, *self._inherited(setting(element, "rPr/rStyle"))]
            if _first(styles, "rPr/vanish") in _ON:
                return ""
            return raised(text) if _first(styles, "rPr/vertAlign") == "superscript" else text
        return {f"{M}sup": f"^{text}", f"{M}den": f"/{text}"}.get(tag, text) if text else ""

    def _number(self, paragraph: Any) -> str:
        styles = self._inherited(setting(paragraph, "pPr/pStyle"))
        id = _first([paragraph, *styles], "pPr/numPr/numId")
        if id is None or setting(paragraph, "pPr/rPr/del") or setting(paragraph, "pPr/rPr/moveFrom"):
            return ""
        depth = _first([paragraph, *styles[:1]], "pPr/numPr/ilvl")
        return self._numbering.next(id, depth, [style.get(f"{W}styleId") for style in styles])


def _is_shown(element: Any) -> bool:
    """A content control that was not filled in holds only its prompt."""
    if element.tag == f"{W}sdt":
        return setting(element, "sdtPr/showingPlcHdr") not in _ON
    return element.tag not in _NOT_SHOWN


def _within(parent: Any, name: str) -> Iterator[Any]:
    """A table's rows or a row's cells, which content controls may wrap. An unfilled cell keeps its place."""
    for child in parent:
        if child.tag == W + name:
            yield child
            continue
        for wrapped in list(_within(child, name)):
            if name == "tc" and not _is_shown(child):
                wrapped[:] = wrapped.findall(f"{W}tcPr")
            yield wrapped


def _form_field(field: Any) -> str:
    """The check boxes and lists of older forms keep their state outside the text."""
    if (box := field.find(f"{W}checkBox")) is not None:
        return "☒ " if (setting(box, "checked") or setting(box, "default")) in _ON else "☐ "
    entries = [entry.get(f"{W}val", "") for entry in field.iter(f"{W}listEntry")]
    chosen = setting(field, "ddList/result") or setting(field, "ddList/default") or "0"
    return next((entry for at, entry in enumerate(entries) if str(at) == chosen), "")


def _first(elements: list[Any], path: str) -> str | None:
    return next(filter(None, (setting(element, path) for element in elements)), None)


def _span(element: Any, path: str, usual: int) -> int:
    written = setting(element, path) or ""
    return min(int(written[:4]), _WIDEST_SPAN) if written.isdecimal() else usual
