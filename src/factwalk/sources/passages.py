"""Cuts a document into passages, and finds its links and its bibliography."""

import re
from collections.abc import Iterator

from factwalk.sources.base import HEADING_SEPARATOR, Document, DocumentInfo, Hyperlink, Passage
from factwalk.sources.content import Block, Content
from factwalk.text import search_key
from factwalk.text.sentences import sentence_spans

# Short paragraphs are joined up to the first length, and a paragraph is cut only beyond the second.
JOINED_LENGTH = 1000
LONGEST = 1500

_BIBLIOGRAPHY = re.compile(
    r"(?:[\divx]+ )*(?:references?|bibliography|works cited|literature(?: cited)?|sources|citations|"
    r"further reading|see also|literatur(?:verzeichnis)?|quellen|bibliographie|referencias|bibliografia)"
)
_ENTRY_MARK = re.compile(r"\s*(?:\[[\w+]{1,12}\]|\d{1,3}[.)]|[-*•])\s+")
_NEXT_ENTRY = re.compile(r"(?<=[.\d])\s+(?=\[[\w+]{1,12}\]\s)")


def document_from(info: DocumentInfo, content: Content) -> Document:
    passages = tuple(passages_of(info, content))
    links: dict[str, Hyperlink] = {}
    for block in content.blocks:
        for link in block.links:
            # A badge may lead to the same place, and has no words to quote.
            if link.target not in links or (link.text and not links[link.target].text):
                links[link.target] = Hyperlink(link.target, link.text, block.text)
    links.pop(info.source, None)
    return Document(
        info.id,
        info.title,
        info.source,
        info.digest,
        passages,
        tuple(links.values()),
        _references(content),
    )


def cut(content: Content) -> Iterator[tuple[str, int | None, str]]:
    """The heading, page and text of each passage."""
    return ((p.heading, p.page, p.text) for p in passages_of(DocumentInfo("", "", ""), content))


def passages_of(info: DocumentInfo, content: Content) -> Iterator[Passage]:
    """None crosses a heading or a page."""

    def passage() -> Passage:
        return Passage("\n".join(lines), info.title, info.source, *place, info.id, code=tuple(code))

    lines: list[str] = []
    code: list[int] = []
    place: tuple[str, int | None] = ("", None)
    length = 0
    header: Block | None = None
    for heading, block in _under_headings(content):
        header = block if block.kind == "header" else header
        for piece in _pieces(block.text):
            if lines and ((heading, block.page) != place or length + len(piece) > JOINED_LENGTH):
                yield passage()
                # A row says little without its column names.
                continued = header and block.kind == "row" and block.level == header.level
                lines = [header.text] if header and continued and len(header.text) < LONGEST // 3 else []
                length, code = sum(map(len, lines)), []
            place = (heading, block.page)
            code += [len(lines)] if block.kind == "code" else []
            lines += piece.split("\n")
            length += len(piece) + 1
    if lines:
        yield passage()


def _under_headings(content: Content) -> Iterator[tuple[str, Block]]:
    """The blocks of text. A heading with nothing under it is one, so that it can still be found."""
    above: list[Block] = []
    path = ""
    for block, following in zip(content.blocks, [*content.blocks[1:], None], strict=False):
        if block.kind != "heading":
            yield path, block
            continue
        above = [heading for heading in above if heading.level < block.level]
        if following is None or (following.kind == "heading" and following.level <= block.level):
            yield HEADING_SEPARATOR.join(h.text for h in above if h.text != content.title), block
        above.append(block)
        path = HEADING_SEPARATOR.join(h.text for h in above if h.text != content.title)


def _pieces(text: str) -> Iterator[str]:
    """Parts of about equal length, cut between sentences where there are any."""
    if len(text) <= LONGEST:
        yield text
        return
    wanted = len(text) / -(-len(text) // JOINED_LENGTH)
    start = end = 0
    for _, sentence_end in sentence_spans(text):
        if end > start and (end - start >= wanted or sentence_end - start > LONGEST):
            yield text[start:end].strip()
            start = end
        end = sentence_end
        while end - start > LONGEST:
            space = text.rfind(" ", start + JOINED_LENGTH // 2, start + JOINED_LENGTH)
            stop = space if space > 0 else start + JOINED_LENGTH
            if piece := text[start:stop].strip():
                yield piece
            start = stop
    if rest := text[start:end].strip():
        yield rest


def _references(content: Content) -> tuple[str, ...]:
    entries: list[str] = []
    level = None
    for block in content.blocks:
        label, colon, rest = block.text.partition(":")
        if len(label) < 30 and _BIBLIOGRAPHY.fullmatch(search_key(label)):
            if colon and rest.strip():
                entries += rest.split(";") if "[" not in rest else _NEXT_ENTRY.split(rest)
                continue
            level = block.level if block.kind == "heading" else 99
        elif block.kind == "heading":
            level = None if level is None or block.level <= level else level
        elif level is not None:
            entries += _NEXT_ENTRY.split(block.text)
    bare: list[str] = []
    marked = False
    for entry in entries:
        if mark := _ENTRY_MARK.match(entry):
            bare.append(entry[mark.end() :])
            marked = True
        elif marked:  # where entries are numbered, a line without a number goes on from the last
            bare[-1] += f" {entry}"
        else:
            bare.append(entry)
    return tuple(dict.fromkeys(entry.strip() for entry in bare if entry.strip()))
