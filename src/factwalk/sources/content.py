"""What a reader finds in a file, whatever its format."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from factwalk.sources.base import Hyperlink, digest_of
from factwalk.text import composed

MAX_FILE = 200_000_000  # bytes; JSON Lines are read record by record, and have no limit


# "header" is a table's row of column names. "field" is a label with its values.
BlockKind = Literal["heading", "text", "item", "code", "header", "row", "field"]

QUESTION_MARKS = ("?", "？", "؟")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ufffe\uffff\ud800-\udfff]")


class Unreadable(Exception):
    """A file or page cannot be used. The message says why, and `passing` whether another try may work."""

    def __init__(self, reason: str, *, passing: bool = False) -> None:
        super().__init__(reason)
        self.passing = passing


def clean(text: str) -> str:
    """Text with composed accents and without control codes."""
    return composed(_INVISIBLE.sub("", text))


def one_line(text: str) -> str:
    return " ".join(clean(text).replace("\ufeff", "").replace("\xad", "").split())


@dataclass(frozen=True)
class Block:
    """One line of a passage. `level` is a heading's depth, or the number of a row's table."""

    kind: BlockKind
    text: str
    level: int = 0
    page: int | None = None
    cells: tuple[str, ...] = ()
    links: tuple[Hyperlink, ...] = ()


def table_row(cells: list[str], table: int, *, header: bool, links: tuple[Hyperlink, ...] = ()) -> Block:
    return Block("header" if header else "row", " | ".join(cells).strip(), table, None, tuple(cells), links)


@dataclass
class Content:
    """One document. `data` holds its JSON-LD and microdata, and `exits` every link, those of menus too."""

    title: str
    blocks: list[Block]
    data: list[dict[str, Any]] = field(default_factory=list)
    exits: list[str] = field(default_factory=list)
    # A web page can ask to be left out of indexes.
    indexable: bool = True
    # Whether a web page has scripts, and whether they seem to supply its text.
    scripts: Literal["", "some", "fill"] = ""
    # What a web page says around its main part. A site keeps that once.
    surroundings: list[Block] = field(default_factory=list)
    # The names by which other documents can refer to places in this one.
    labels: list[str] = field(default_factory=list)
    # Stored runs know a document by its digest. So a reader that comes to read a format better keeps
    # its first, rougher reading here, and the digest is taken from that.
    identity: "Content | None" = None

    def digest(self) -> str:
        return digest_of((self.identity or self).dumps())

    def is_empty(self) -> bool:
        counted = self.identity or self
        return not counted.blocks and not counted.data

    def dumps(self) -> str:
        blocks = [
            [b.kind, b.text, b.level, b.page, b.cells, [[link.target, link.text] for link in b.links]]
            for b in self.blocks
        ]
        return json.dumps([self.title, blocks, self.data])

    @classmethod
    def loads(cls, text: str) -> Self:
        title, rows, data = json.loads(text)
        blocks = [
            Block(kind, line, level, page, tuple(cells), tuple(Hyperlink(*link) for link in links))
            for kind, line, level, page, cells, links in rows
        ]
        return cls(title, blocks, data)


@dataclass
class FileReading:
    """The documents of one file, and the parts of it that had to be left out."""

    contents: list[Content]
    problems: list[str] = field(default_factory=list)
    # The file is a collection, so its documents are told apart by title.
    records: bool = False
