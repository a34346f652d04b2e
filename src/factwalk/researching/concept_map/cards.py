"""The ways in which a document can be referred to: its titles, file name, codes, authors and year."""

import re
from dataclasses import dataclass, field
from itertools import islice, takewhile
from pathlib import PurePosixPath
from urllib.parse import unquote

from factwalk.sources import Document, DocumentInfo
from factwalk.sources.series import serial_of
from factwalk.text import fold, words

YEAR = re.compile(r"(?<![\w/.-])(?:1[5-9]|20)\d\d(?![\d/])")
# A DOI, an arXiv number, or letters and digits such as "TR-7" and "Paper 12".
CODE = re.compile(
    r"10\.\d{4,}/[^\s,;\])]*\w|\d{4}\.\d{4,5}|"
    r"\b[^\W\d_]+(?:[-_/:.][^\W\d_]+){0,3}[-_/:. #]{0,2}\d[^\W_]*(?:[-_/.][^\W_]+){0,4}"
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
_LABELLED_CODE = re.compile(rf"[,;|·] (?:id:|doi:?|arxiv:|report(?: no\.)?) ?(?P<code>{CODE.pattern})", re.I)
_IN_NAMES = frozenset(words("and et al van von der den de la di of for the in on pp vol no"))
_BIBLIOGRAPHY = re.compile(
    r"[\d. ]*(?:references|bibliography|(?:works |literature )?cited(?: by)?|cites|citations|sources|"
    r"see also|further reading|related (?:work|papers)):?",
    re.IGNORECASE,
)
_ISSUE = re.compile(r"/[\w.-]+#\d")
_LONG_PREPOSITIONS = ("across", "against", "between", "through", "under", "without")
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
    if isinstance(document, Document) and document.title == stem and lines and _is_title(lines[0], document):
        line = lines.pop(0)
        title = re.sub(r"^[Tt]itle: *", "", line)
        # A line that is not set as a title may be a motto, so the file's name is still the one to show.
        shown = title != line or line in _top_headings(document) or is_title_case(line)
        card.titles.insert(0 if shown else 1, title)
    if CODE.fullmatch(stem) or stem.isdecimal():
        card.codes.add(code_key(stem))
    for title in list(card.titles):
        if numbered := re.match(r"\[?((?:[^\W\d]+[- ]?)?\d+)(?:\] |[:.] | [–—-] )(.+)", title):
            card.codes.add(code_key(numbered[1]))
            card.titles.append(numbered[2])
        if signed := re.fullmatch(r"(.+?) \(([^()]*\d{4})\)", title):
            card.titles.append(signed[1])
            lines.append(signed[2])
    for line in lines:
        _note(card, line, in_series=bool(serial_of(document)))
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
    front = islice(dict.fromkeys(filter(None, lines)), _FRONT_LINES)
    return list(takewhile(lambda line: not _BIBLIOGRAPHY.fullmatch(line), front))


def is_title_case(title: str) -> bool:
    small = (word for word in title.split() if word[0].islower())
    return not title[1:].islower() and all(len(word) <= 4 or word in _LONG_PREPOSITIONS for word in small)


def _top_headings(document: Document) -> set[str]:
    return {passage.heading.partition(" › ")[0] for passage in document.passages}


def _is_title(line: str, document: Document) -> bool:
    """Whether the first line of a document without a title is neither a sentence, a field nor a section's."""
    label, colon, value = line.partition(": ")
    is_subtitle = " " in value and value[:1].isupper() and not serial_of(document)
    headings = _top_headings(document)
    if (colon and label.lower() != "title" and not is_subtitle) or (line in headings and len(headings) > 1):
        return False
    return 1 < len(line.split()) <= 25 and not line.endswith((".", ":")) and not _BY.match(line)


def _note(card: Card, line: str, *, in_series: bool) -> None:
    """Takes a line for the document's own only if it is no sentence, since a sentence may cite another."""
    found = re.findall(r"[^\W\d_]+", line)
    all_names = all(word[0].isupper() or word in _IN_NAMES for word in found)
    by, dated = _BY.match(line), _DATED.match(line)
    if _REFERS.match(line) or len(line) > 200:
        return
    numbered = _NUMBERED.match(line)
    if numbered and (code := CODE.match(line, numbered.end()) or CODE.match(line)):
        own = ":" in numbered[0] or not re.match(r" [a-z]", line[code.end() :])
        card.codes |= {code_key(code[0])} if own else set()
    elif CODE.fullmatch(line) and not YEAR.search(line):
        # An issue's number is not the document's, and in a series neither is "Requires: 12".
        foreign = _ISSUE.search(line) or (in_series and ": " in line)
        card.codes |= set() if foreign else {code_key(line)}
    # A line can hold several fields, as in "Ada Okafor, 2019 | Report no. TR-7".
    card.codes |= {code_key(match["code"]) for match in _LABELLED_CODE.finditer(line)}
    if by or all_names or dated:
        card.years = card.years or {int(year) for year in YEAR.findall(line)}
    signed = all_names and not (numbered or dated or ":" in line) and (len(found) > 1 or YEAR.search(line))
    if (by and not card.byline) or (signed and not card.authors):
        parts = _NEXT_AUTHOR.split(line[by.end() if by else 0 :])
        names = [{word for word in words(part) if len(word) > 1 and word.isalpha()} for part in parts]
        card.authors = [name for name in names if name]
        card.byline = line[by.end() :] if by else ""
