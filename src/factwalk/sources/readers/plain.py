"""Plain text: finds its headings, and joins the lines that an editor wrapped."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from factwalk.sources.base import Hyperlink
from factwalk.sources.content import Block, Content, clean
from factwalk.sources.terms import STOP_WORDS
from factwalk.text import VOWEL_SIGNS
from factwalk.text.sentences import split_sentences

_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_RULE = re.compile(r"([-=~^*_#+])\1{2,}")
_DECORATED = re.compile(r"(?P<mark>([~=*#_+-])\2{0,5}) ?(?P<text>\w.{0,100}?) ?(?P=mark)")
_HASHED = re.compile(r"(#{1,6}) (.{1,200})")
_NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.? +\w")
_DIVISION = re.compile(r"(chapter|part|book|section|stave|act|kapitel|chapitre|capítulo) +[\dIVXLC]+\b", re.I)
ITEM = re.compile(r"(?:[-*•–▪◦·]|\d{1,3}[.)]|\[\d{1,3}\])\s")
LABEL = re.compile(rf"[^\W\d][\w{VOWEL_SIGNS}'’/()&-]*(?: [\w{VOWEL_SIGNS}'’/()&-]+){{0,3}} ?:\s")
_STOPS = tuple(".!?…:;\"'”’)。！？")
URL = re.compile(r"https?://[^\s<>\"]*[^\s<>\".,;:!?)\]'’”]")
_WRAPPED_AT = range(50, 133)
_NARROWEST = 25
_SENTENCE_END = re.compile(r"[.!?…。！？]([\"'”’»)\]]*)(?:\[\d+\])?$")


def read_plain(text: str, *, titled: bool = False) -> Content:
    """`titled` says that the title is known, and so that the first line is text like any other."""
    paragraphs = [
        lines
        for part in _PARAGRAPH_BREAK.split(clean(text).replace("\r\n", "\n").replace("\r", "\n"))
        if (lines := [line.strip() for line in part.split("\n") if line.strip()])
    ]
    styles: dict[str, int] = {}
    blocks: list[Block] = []
    rough: list[Block] = []
    for number, lines in enumerate(paragraphs):
        last = number == len(paragraphs) - 1
        while lines and (found := _heading(lines, stands_alone=len(lines) == 1 and not last)):
            style, heading, length = found
            if heading:
                blocks.append(Block("heading", heading, styles.setdefault(style, len(styles) + 1)))
                rough.append(blocks[-1])
            lines = lines[length:]
        blocks += [line_block(line) for line in _whole_lines(lines) if not _RULE.fullmatch(line)]
        rough += [line_block(line) for line in unwrapped(lines) if not _RULE.fullmatch(line)]
    identity = Content("" if titled else _title(rough), rough)
    return Content("" if titled else _title(blocks), blocks, identity=identity)


def line_block(line: str, page: int | None = None) -> Block:
    links = tuple(Hyperlink(url.partition("#")[0], url) for url in URL.findall(line)) if "://" in line else ()
    return Block("item" if ITEM.match(line) else "text", line, page=page, links=links)


def runs_on(before: str, line: str, *, full: bool) -> bool:
    """Whether `line` goes on with the sentence of the one `before`, which may have had no room for more."""
    if not before or not line or ITEM.match(line) or _RULE.fullmatch(line) or _RULE.fullmatch(before):
        return False
    tail, lower = before[-40:], line[0].islower()
    if end := _SENTENCE_END.search(tail):
        # The splitter knows abbreviations, but takes any small letter for the same sentence.
        head = line[:40] if end[1] else line[0].upper() + line[1:40]
        apart = len(split_sentences(tail)) + len(split_sentences(head))
        return (full or lower) and len(split_sentences(f"{tail} {head}")) < apart
    if before.endswith(":"):
        return full and lower
    if LABEL.match(line) and not lower and (LABEL.match(before) or not full):
        return False
    dangles = before[-1] in ",(—–&" or (" " in tail and tail.rpartition(" ")[2] in STOP_WORDS)
    return full or dangles or (lower and " " in before)


def _whole_lines(lines: Sequence[str]) -> list[str]:
    """The lines of a paragraph, joined where a sentence goes on."""
    # An address that fits on no line says nothing about the width.
    width = max((len(line) for line in lines if " " in line), default=0)
    is_column = len(lines) > 3 and lines[-1].endswith(_STOPS) and _NARROWEST <= width < _WRAPPED_AT.stop
    is_wrapped = is_column or width in _WRAPPED_AT

    def goes_on(before: str, line: str) -> bool:
        return runs_on(before, line, full=is_wrapped and _had_no_room(before, line, width))

    return _joined(lines, goes_on)


def _joined(lines: Sequence[str], goes_on: Callable[[str, str], bool]) -> list[str]:
    groups = [[line] for line in lines[:1]]
    for before, line in pairwise(lines):
        if not goes_on(before, line):
            groups.append([])
        groups[-1].append(line)
    return list(map(" ".join, groups))


def _had_no_room(before: str, line: str, width: int) -> bool:
    return len(before) + 1 + len(line.partition(" ")[0]) > width * 0.85


def unwrapped(lines: Sequence[str], widths: range = _WRAPPED_AT) -> list[str]:
    """Joins a line to the one before where that one broke off for lack of room. Digests rest on it."""
    width = max(map(len, lines), default=0)

    def goes_on(before: str, line: str) -> bool:
        if ITEM.match(line) or (LABEL.match(line) and line[0].isupper()):
            return False
        full = width in widths and _had_no_room(before, line, width)
        lower = line[0].islower() and " " in before
        if before.endswith(_STOPS):
            return full and lower and before.endswith(tuple(":;)’”"))
        return full or lower

    return _joined(lines, goes_on)


def _heading(lines: list[str], stands_alone: bool) -> tuple[str, str, int] | None:
    """The style and text of the heading that `lines` start with, and how many lines it takes."""
    line = lines[0]
    if len(line) > 200:
        return None
    if _RULE.fullmatch(line):
        return "", "", 1
    if len(lines) > 1 and _RULE.fullmatch(lines[1]):
        return "under" + lines[1][0], line, 2
    if match := _HASHED.fullmatch(line):
        return match[1], match[2].strip("# "), 1
    if (match := _DECORATED.fullmatch(line)) and match["mark"] not in match["text"]:
        return match["mark"], match["text"], 1
    if len(line) > 80 or line.endswith((*_STOPS, ",")):
        return None
    if match := _DIVISION.match(line):
        return (match[1].lower(), line, 1) if stands_alone or len(line.split()) <= 2 else None
    if not stands_alone or LABEL.match(line) or "://" in line:
        return None
    if match := _NUMBERED.match(line):
        return f"numbered {match[1].count('.')}", line, 1
    if line[0].isupper() and len(line.split()) <= 10:
        return "capitals" if line.isupper() else "short", line, 1
    return None


def _title(blocks: list[Block]) -> str:
    """The first line, if it is short and no sentence, and not just the first of several chapters."""
    if len(blocks) < 2:
        return ""
    first = blocks[0]
    if first.kind == "heading":
        return "" if _DIVISION.match(first.text) or _NUMBERED.match(first.text) else first.text
    if first.text.lower().startswith("title:"):
        return first.text[6:].strip()
    plain = first.kind == "text" and not first.text.endswith(_STOPS) and not LABEL.match(first.text)
    return first.text if plain and len(first.text) <= 120 else ""
