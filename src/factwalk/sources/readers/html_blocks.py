"""Walks an HTML tree and writes down its headings, paragraphs, lists, tables and labelled fields."""

import re
from urllib.parse import urldefrag, urljoin, urlsplit
from urllib.request import url2pathname

from lxml.html import HtmlElement

from factwalk.sources.base import Hyperlink
from factwalk.sources.content import Block, BlockKind, clean, one_line, table_row
from factwalk.sources.readers.plain import unwrapped
from factwalk.sources.readers.superscripts import raised
from factwalk.text import word_set

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_INLINE = word_set(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd label link mark meta nobr "
    "picture q s samp small source span strike strong sub sup time tt u var wbr"
)
_RAISED_STYLE = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
_WIDEST_SPAN = 50
_LONGEST_LABEL = 40
_BREAK = "\n"


def link_target(base: str, href: str, *, as_url: bool = False) -> str:
    """The URL or the local path that a link leads to, or "" if it leads to no document."""
    try:
        url = urldefrag(urljoin(base, one_line(href))).url
        parts = urlsplit(url)
    except ValueError:
        return ""
    if parts.scheme == "file" and base.startswith("file:"):
        return url if as_url else url2pathname(parts.path)
    return url if parts.scheme in ("http", "https") else ""


class BlockWriter:
    def __init__(self, base: str, wrapped: bool = False) -> None:
        self._base = base
        self._wrapped = wrapped
        self._blocks: list[Block] = []
        self._tables = 0
        # The paragraph being written, with its links and the words that are set off as labels.
        self._parts: list[str] = []
        self._links: list[Hyperlink] = []
        self._labels: list[str] = []

    def blocks_of(self, element: HtmlElement) -> list[Block]:
        self._inside(element, "text")
        self._end_paragraph("text")
        return self._blocks

    def _inside(self, element: HtmlElement, kind: BlockKind) -> None:
        self._write(element.text)
        for child in element:
            self._element(child, kind)
            self._write(child.tail)

    def _write(self, text: str | None) -> None:
        if text:
            self._parts.append(text.replace(_BREAK, " "))

    def _element(self, element: HtmlElement, kind: BlockKind) -> None:
        tag = element.tag
        if tag == "br":
            self._parts.append(_BREAK)
        elif tag in _INLINE:
            self._inline(element, kind)
        elif isinstance(tag, str) and tag not in ("head", "title"):
            self._end_paragraph(kind)
            if tag in _HEADINGS:
                lines, links = self._lines(element)
                if lines:
                    self._blocks.append(Block("heading", " ".join(lines), _HEADINGS[tag], links=links))
            elif tag == "pre":
                lines = clean(element.text_content()).splitlines()
                self._blocks += [Block("code", line.rstrip()) for line in lines if line.strip()]
            elif tag == "table" and not element.xpath(".//table|.//h1|.//h2"):  # those only lay a page out
                self._table(element)
            elif tag == "dl":
                self._definitions(element)
            else:
                kind = "item" if tag == "li" else kind
                self._inside(element, kind)
                self._end_paragraph(kind)

    def _inline(self, element: HtmlElement, kind: BlockKind) -> None:
        if element.tag in ("del", "s", "strike"):
            return
        before = element.getprevious()
        # Style sheets set such neighbours apart, though the markup has no space between them.
        styled = element.get("class") or element.tag in ("a", "time")
        if before is not None and not before.tail and (styled or before.text_content().endswith(":")):
            self._parts.append(" ")
        start = len(self._parts)
        self._inside(element, kind)
        if element.tag == "sup" or _RAISED_STYLE.search(element.get("style", "")):
            is_note = start and element.xpath("boolean((.//a|parent::a)[starts-with(@href, '#')])")
            self._parts[start:] = [] if is_note else [raised("".join(self._parts[start:]))]
        elif element.tag == "a" and (target := link_target(self._base, element.get("href", "#"))):
            own_anchor = element.get("href", "#").startswith("#")
            self._links += [] if own_anchor else [Hyperlink(target, self._since(start, element))]
        elif element.tag in ("b", "strong", "label") or "label" in element.get("class", ""):
            self._labels.append(self._since(start, element))

    def _since(self, start: int, element: HtmlElement) -> str:
        """An inline element's text as it was written. One that holds blocks has ended the paragraph."""
        return one_line("".join(self._parts[start:]) or element.text_content())

    def _end_paragraph(self, kind: BlockKind) -> None:
        lines = [line for part in "".join(self._parts).split(_BREAK) if (line := one_line(part))]
        for line in unwrapped(lines) if self._wrapped else lines:
            links = tuple(link for link in self._links if link.text in line)
            label = next((label for label in self._labels if label and line.startswith(label)), "")
            value = line[len(label) :].lstrip(" :")
            # A sentence may start in bold, too.
            set_off = ":" in line[: len(label) + 2] or (not value[:1].islower() and not line.endswith("."))
            if label and len(label) <= _LONGEST_LABEL and value[:1].isalnum() and set_off:
                self._blocks.append(Block("field", line, cells=(label.rstrip(" :"), value), links=links))
            else:
                self._blocks.append(Block(kind, line, links=links))
        self._parts, self._links, self._labels = [], [], []

    def _lines(self, element: HtmlElement) -> tuple[list[str], tuple[Hyperlink, ...]]:
        blocks = BlockWriter(self._base).blocks_of(element)
        return [block.text for block in blocks], tuple(link for block in blocks for link in block.links)

    def _definitions(self, element: HtmlElement) -> None:
        entries: list[tuple[str, list[str], list[Hyperlink]]] = []
        parts = element.xpath("./dt|./dd|./div/dt|./div/dd")
        if not parts:
            self._inside(element, "text")
            self._end_paragraph("text")
        for part in parts:
            lines, links = self._lines(part)
            if part.tag == "dt" or not entries:
                entries.append((" ".join(lines).rstrip(" :"), [], list(links)))
            else:
                entries[-1][1].extend(lines)
                entries[-1][2].extend(links)
        for label, values, found in entries:
            if label and values:
                text = f"{label}: {_joined(values)}"
                self._blocks.append(Block("field", text, cells=(label, *values), links=tuple(found)))
            elif label or values:
                self._blocks.append(Block("text", label or _joined(values), links=tuple(found)))

    def _table(self, table: HtmlElement) -> None:
        self._tables += 1
        for caption in table.findall("caption"):
            self._element(caption, "text")
        hanging: dict[int, tuple[str, tuple[Hyperlink, ...], int]] = {}  # cells that span further rows
        started = False
        for row in table.iter("tr"):
            own = row.xpath("./th|./td")
            cells: dict[int, str] = {column: text for column, (text, _, _) in hanging.items()}
            links = [link for _, found, _ in hanging.values() for link in found]
            hanging = {c: (text, found, left - 1) for c, (text, found, left) in hanging.items() if left > 1}
            column = 0
            for cell in own:
                lines, found = self._lines(cell)
                links += found
                for _ in range(1 if len(own) == 1 else _span(cell, "colspan")):
                    while column in cells:
                        column += 1
                    cells[column] = _joined(lines)
                    if (rows := _span(cell, "rowspan")) > 1:
                        hanging[column] = (cells[column], found, rows - 1)
            if not any(cells.values()):
                continue
            texts = [cells.get(column, "") for column in range(max(cells) + 1)]
            named = all(cell.tag == "th" or not cell.text_content().strip() for cell in own)
            header = len(texts) > 1 and not started and (named or bool(row.xpath("parent::thead")))
            started = started or (len(texts) > 1 and not header)
            self._blocks.append(table_row(texts, self._tables, header=header, links=tuple(links)))


def _joined(lines: list[str]) -> str:
    """Several values, or the paragraphs of one, on a single line."""
    return " ".join(line if line[-1] in ".!?:;," else f"{line};" for line in lines).removesuffix(";")


def _span(cell: HtmlElement, attribute: str) -> int:
    written = cell.get(attribute, "").strip()
    return min(max(int(written[:4]), 1), _WIDEST_SPAN) if written.isdecimal() else 1
