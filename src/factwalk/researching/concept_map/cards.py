"""The ways in which a document can be referred to: its titles, file name, codes, authors and year."""

import re
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePosixPath
from urllib.parse import unquote

from factwalk.sources import Document, DocumentInfo
from factwalk.text import fold, search_key, words

YEAR = re.compile(r"(?<![\w/.-])(?:1[5-9]|20)\d\d(?![\d/])")
CODE = re.compile(
    r"10\.\d{4,}/[^\s,;\])]*\w|\d{4}\.\d{4,5}|[^\W\d]+(?:[-_/:.]?\w+)*?[-_/:. #]{0,2}\d+(?:[-_/.]?\w+)*"
)

_FRONT_LINES = 8
_BY = re.compile(r"(?:authors?(?:\(s\))?|(?:written |authored |a \w+ )?by)\b:? *", re.IGNORECASE)
_DATED = re.compile(r"(?:year|date|published|publication|submitted|appeared|venue|journal)\b", re.IGNORECASE)
_NUMBERED = re.compile(
    r"(?:\w+ )?(?:id|identifier|doi|arxiv|report|paper|document|number|no|key|code|memo|note)\b[.:# ]*",
    re.IGNORECASE,
)
_REFERS = re.compile(
    r"(?:see|cf|cites?|cited|references?|related|based|builds|follows|keywords|tags)\b", re.I
)
_NEXT_AUTHOR = re.compile(r"[,;&(·|—]| and | et al| in \d| - ")


@dataclass
class Card:
    """`authors` holds the words of each author's name. The first of `titles` is the one to show."""

    id: str
    source: str
    titles: list[str]
    codes: set[str] = field(default_factory=set)
    authors: list[set[str]] = field(default_factory=list)
    years: set[int] = field(default_factory=set)
    byline: str = ""

    @property
    def file(self) -> str:
        return PurePosixPath(unquote(self.source).replace("\\", "/")).name


def code_key(code: str) -> str:
    """ "TR-07", "tr 7" and "TR7" are one code."""
    return ".".join(part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\W\d_]+", fold(code)))


def card_of(document: DocumentInfo) -> Card:
    """A `Document` also tells what its first lines do."""
    card = Card(document.id, document.source, [document.title])
    stem = PurePosixPath(card.file).stem
    lines = _front_lines(document) if isinstance(document, Document) else []
    if search_key(document.title) == search_key(stem) and lines and _is_title(lines[0]):
        card.titles.insert(0, re.sub(r"^[Tt]itle: *", "", lines.pop(0)))
    if CODE.fullmatch(stem):
        card.codes.add(code_key(stem))
    for title in list(card.titles):
        if numbered := re.match(r"\[?((?:[^\W\d]+[- ]?)?\d+)(?:\] |[:.] | [–—-] )(.+)", title):
            card.codes.add(code_key(numbered[1]))
            card.titles.append(numbered[2])
        if signed := re.fullmatch(r"(.+?) \(([^()]*\d{4})\)", title):
            card.titles.append(signed[1])
            lines.append(signed[2])
    for line in lines:
        _note(card, line)
    if not card.authors and (named := re.match(r"([^\W\d_]{3,})[-_]?((?:19|20)\d\d)", stem)):
        card.authors, card.years = [{fold(named[1])}], {int(named[2])}
    return card


def _front_lines(document: Document) -> list[str]:
    """A reader may have taken a byline for a heading."""
    lines = (
        line
        for passage in document.passages[:3]
        for line in (*passage.heading.split(" › "), *passage.sentences())
    )
    return list(islice(dict.fromkeys(filter(None, lines)), _FRONT_LINES))


def _is_title(line: str) -> bool:
    return 1 < len(line.split()) <= 25 and not line.endswith(".") and not _BY.match(line)


def _note(card: Card, line: str) -> None:
    if _REFERS.match(line) or len(line) > 200:
        return
    found = re.findall(r"[^\W\d_]+", line)
    mostly_names = sum(word[0].isupper() or word in ("and", "et", "al") for word in found) >= 0.75 * len(
        found
    )
    by = _BY.match(line)
    numbered = _NUMBERED.match(line) if len(found) <= 8 else None
    if numbered or CODE.fullmatch(line):
        for text in (line, line[numbered.end() :] if numbered else ""):
            card.codes |= {code_key(match[0]) for match in islice(CODE.finditer(text), 1)}
    if by or mostly_names or _DATED.match(line):
        card.years = card.years or {int(year) for year in YEAR.findall(line)}
    signed = mostly_names and not numbered and not _DATED.match(line) and ":" not in line
    if (by and not card.byline) or (signed and not card.authors and (len(found) > 1 or YEAR.search(line))):
        names = [
            {w for w in words(part) if len(w) > 1 and w.isalpha()}
            for part in _NEXT_AUTHOR.split(line[by.end() if by else 0 :])
        ]
        card.authors = [name for name in names if name]
        card.byline = line[by.end() :] if by else ""
