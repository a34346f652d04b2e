"""PDF: paragraphs by the gaps between lines, headings by their type size, without running heads."""

import json
import re
import subprocess
import sys
import time
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise, takewhile
from pathlib import Path
from typing import Any

from factwalk.metering import current_meter
from factwalk.sources.base import Hyperlink
from factwalk.sources.content import Block, Content, FileReading, Unreadable, one_line, table_row
from factwalk.sources.readers.pdf_layout import PrintedLine, lines_of
from factwalk.sources.readers.plain import line_block, unwrapped
from factwalk.sources.readers.superscripts import UP, settled
from factwalk.text.sentences import split_sentences

MAX_SECONDS = 120
_REASONS = {
    "encrypted": "it is encrypted. Save a copy without a password.",
    "broken": "it is damaged, or not a PDF. Copy or download it again.",
}
_LIGATURES = re.compile("[\ufb00-\ufb06]")
_PAGE_NUMBER = re.compile(r"(?:page |seite |- ?)?(\d+)(?: ?-| ?(?:of|von|/) ?\d+)?", re.IGNORECASE)
_NUMBER = re.compile(r"\b\d{1,5}\b")
_FOOTNOTE = re.compile(r"(\d{1,3})[.)]? \w")
_ROWS = ("header", "row")
_MOST_TABLES = 1000
_LINES_IN_A_MARGIN = 3
# Stands for a hyphen at a line's end until the lines are joined. It is no character, so no text has it.
_BREAK = "\ufdd0"
# PDFium leaves one of two marks in the place of a plain hyphen.
_HYPHEN_AT_END = re.compile(r"(?<=[^\W\d])[\x02\ufffe‐\xad]$")
_BROKEN = re.compile(rf"\b(\w+){_BREAK} ?(\w+)")
_UNFINISHED = re.compile(rf"[\w,{_BREAK}]$")
_COMPOUND = re.compile(r"\b(?=(\w+[-‐]\w+))")
_FILE_NAME = re.compile(r"untitled|^microsoft word|\.\w{2,4}$", re.IGNORECASE)


def read_pdf(path: Path) -> FileReading:
    found = _run_worker(path)
    if "error" in found:
        raise Unreadable(_REASONS[found["error"]])
    found["pages"] = [_page(json.loads(page)) for page in found["pages"]]
    pages = [page["lines"] for page in found["pages"]]
    pages = _without_running_heads(pages, _body_size(pages))
    if not any(pages):
        raise Unreadable("it has no text, so it is probably scanned. Run OCR on it first.")
    body, every = _body_size(pages), [line for page in pages for line in page]
    larger = sorted({line.size for line in every if line.size > body * 1.12}, reverse=True)
    compounds = {word.lower().replace("‐", "-") for line in every for word in _COMPOUND.findall(line.text)}
    blocks: list[Block] = []
    for number, (lines, page) in enumerate(zip(pages, found["pages"], strict=True), 1):
        blocks[-1:] = _across_pages([*blocks[-1:], *_blocks(lines, number, larger, blocks)])
        urls = [one_line(url).partition("#")[0] for url in page["links"] if url.startswith("http")]
        if blocks and urls:
            blocks[-1] = replace(blocks[-1], links=(*blocks[-1].links, *map(Hyperlink, urls)))
    whole = partial(_unbroken, compounds=compounds)
    blocks = [
        replace(block, text=whole(block.text), cells=tuple(map(whole, block.cells))) for block in blocks
    ]
    small = (_FOOTNOTE.match(line.text) for line in every if line.size < body and not line.table)
    blocks = settled(blocks, {note[1] for note in small if note})
    scanned = [str(number) for number, page in enumerate(found["pages"], 1) if page["scanned"]]
    problem = (
        f"no text on page {', '.join(scanned)}, which is a picture or a scan. Run OCR on it to have it read."
    )
    return FileReading(
        [Content(_title(one_line(found["title"]), blocks), blocks)], [problem] if scanned else []
    )


def _run_worker(path: Path) -> Any:
    # -P keeps this folder, whose html.py would hide the standard library's, off the script's path.
    command = [sys.executable, "-P", str(Path(__file__).with_name("pdf_worker.py")), str(path)]
    deadline = time.monotonic() + MAX_SECONDS
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as worker:
        try:
            while time.monotonic() < deadline:
                current_meter().check()
                try:
                    output = worker.communicate(timeout=0.2)[0]
                except subprocess.TimeoutExpired:
                    continue
                if worker.returncode:
                    # It may as well have been killed, or have run out of memory.
                    raise Unreadable(_REASONS["broken"], passing=True)
                return json.loads(output)
        finally:
            worker.kill()
    raise Unreadable(f"reading it took longer than the limit of {MAX_SECONDS} s. Split it.", passing=True)


def _page(found: dict[str, Any]) -> dict[str, Any]:
    current_meter().check()
    lines = [line._replace(text=_tidy(line.text)) for line in lines_of(found)]
    return {
        "lines": [line for line in lines if line.text],
        "links": found["links"],
        "scanned": found["scanned"],
    }


def _tidy(text: str) -> str:
    text = _LIGATURES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return one_line(_HYPHEN_AT_END.sub(_BREAK, text).replace("\x02", "-").replace("\ufffe", "-"))


def _body_size(pages: list[list[PrintedLine]]) -> float:
    sizes = Counter[float]()
    for line in (line for page in pages for line in page):
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0.0)


def _without_running_heads(pages: list[list[PrintedLine]], body: float) -> list[list[PrintedLine]]:
    """Drops page numbers, and the topmost or lowest lines that many pages repeat at the same height."""

    def patterns(line: PrintedLine, page: int) -> set[tuple[str, float, int]]:
        texts = {line.text, re.sub(rf"\b{page}$|^{page}\b", "", line.text)}
        if line.size < body:
            # A number that grows with the pages is a page number, wherever the count began.
            for found in _NUMBER.finditer(line.text):
                texts.add(f"{line.text[: found.start()]}\0{int(found[0]) - page}\0{line.text[found.end() :]}")
        return {(text, line.size, round(line.height)) for text in texts}

    edges = [_edges(page, body) for page in pages]
    seen = Counter(
        pattern
        for page, lines in enumerate(edges, 1)
        for pattern in {pattern for line in lines for pattern in patterns(line, page)}
    )

    def runs(line: PrintedLine, page: int) -> bool:
        if line.table:
            return False
        numbered = _PAGE_NUMBER.fullmatch(line.text)
        if numbered and numbered[1] == str(page):
            return True
        repeats = max(seen[pattern] for pattern in patterns(line, page))
        if line.size < body:
            return repeats > max(1, len(pages) * 0.4)
        # In larger type it may be the title, or a form's first line.
        return page > 1 and repeats > max(2, len(pages) * 0.4)

    return [
        [line for line in lines if not (line in edge and runs(line, page))]
        for page, (lines, edge) in enumerate(zip(pages, edges, strict=True), 1)
    ]


def _edges(lines: list[PrintedLine], body: float) -> set[PrintedLine]:
    """The top and bottom lines, with those in small type beside them. A file may list them in any order."""
    ordered = sorted(lines, key=lambda line: line.height) if len(lines) > 1 else []
    edges = {*ordered[:1], *ordered[-1:]}
    for inwards in (ordered, ordered[::-1]):
        edges.update(takewhile(lambda line: line.size < body, inwards[:_LINES_IN_A_MARGIN]))
    return edges


def _unbroken(text: str, compounds: Collection[str]) -> str:
    """Joins the words that a line's end broke. One that is hyphenated elsewhere keeps its hyphen."""

    def joined(match: re.Match[str]) -> str:
        first, second = match.groups()
        own = not second[0].islower() and not first.isupper()
        return f"{first}-{second}" if own or f"{first}-{second}".lower() in compounds else first + second

    return _BROKEN.sub(joined, text).replace(_BREAK, "-")


def _across_pages(blocks: list[Block]) -> list[Block]:
    """Gives the first block the end of its sentence, if the second has it on the next page."""
    if len(blocks) < 2:
        return blocks
    last, first, *others = blocks
    turned = (
        last.page is not None and first.page == last.page + 1 and {last.kind, first.kind} <= {"text", "item"}
    )
    if not (turned and _UNFINISHED.search(last.text) and first.text[0].islower()):
        return blocks
    end = split_sentences(first.text)[0]
    rest = first.text.removeprefix(end).strip()
    whole = replace(last, text=f"{last.text} {end}", links=last.links + (() if rest else first.links))
    return [whole, *([replace(first, text=rest)] if rest else []), *others]


def _blocks(
    lines: list[PrintedLine], page: int, heading_sizes: list[float], before: list[Block]
) -> Iterator[Block]:
    """`before` are the blocks of the earlier pages."""
    for (table, is_field), group in groupby(
        lines, lambda line: (line.table, line.is_field and not line.table)
    ):
        run = list(group)
        if table:
            yield from _rows(run, page, page * _MOST_TABLES + table, before if run[0] is lines[0] else [])
        elif is_field:
            yield from (Block("text", line.text, page=page) for line in run)
        else:
            yield from _prose(run, page, heading_sizes)


def _rows(lines: list[PrintedLine], page: int, table: int, before: list[Block]) -> Iterator[Block]:
    """A table that starts a page goes on from the last, if that ends in one with as many columns."""
    rows = [[" ".join(map(_tidy, cell)) for cell in line.cells] for line in lines]
    last = (
        before[-1] if before and before[-1].kind in _ROWS and len(before[-1].cells) == len(rows[0]) else None
    )
    header = next(
        (b.cells for b in reversed(before) if last and (b.kind, b.level) == ("header", last.level)), ()
    )
    is_headed = len(rows[0]) > 2 or (
        not _NUMBER.search(rows[0][1]) and all(_NUMBER.search(row[1]) for row in rows[1:])
    )
    needs_header = is_headed and not last and len(rows) > 1
    for cells in rows:
        if any(cell.endswith(":") for cell in cells[::2]) and len(cells) % 2 == 0 and len(cells) <= 4:
            pairs = zip(cells[::2], cells[1::2], strict=True)
            yield from (
                Block("text", f"{label} {value or '–'}".strip(), page=page)
                for label, value in pairs
                if label or value
            )
        elif len(set(cells)) == 1 and len(cells) > 2:
            yield Block("text", cells[0], page=page)
        elif tuple(cells) != header:
            yield replace(table_row(cells, last.level if last else table, header=needs_header), page=page)
            needs_header = False


def _prose(lines: list[PrintedLine], page: int, heading_sizes: list[float]) -> Iterator[Block]:
    for paragraph in _paragraphs(lines):
        texts = [line.text for line in paragraph]
        if paragraph[0].size in heading_sizes and len(" ".join(texts)) <= 200:
            yield Block("heading", " ".join(texts), heading_sizes.index(paragraph[0].size) + 1, page)
        else:
            yield from (line_block(text, page) for text in unwrapped(texts, widths=range(30, 400)))


def _paragraphs(lines: list[PrintedLine]) -> Iterator[list[PrintedLine]]:
    gaps = Counter(round(a.height - b.height) for a, b in pairwise(lines))
    usual = gaps.most_common(1)[0][0] if gaps else 0
    paragraph: list[PrintedLine] = []
    for line in lines:
        if paragraph:
            before = paragraph[-1]
            apart = before.height - line.height > max(usual * 1.25, line.size * 1.5)
            if (
                abs(before.size - line.size) > 0.6
                or (apart and not line.text[0].islower())
                or line.text[0] == UP
            ):
                yield paragraph
                paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph


def _title(declared: str, blocks: list[Block]) -> str:
    if declared and not _FILE_NAME.search(declared):
        return declared
    largest = [block for block in blocks if block.kind == "heading" and block.level == 1]
    return largest[0].text if len(largest) == 1 and largest[0].page == 1 else ""
