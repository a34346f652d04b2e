"""The source interface: a query in, passages that can be cited out."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from factwalk.events import Citation
from factwalk.models.encoders.embedder import Embedder
from factwalk.sources.places import short_source
from factwalk.sources.relevance import best_first, score_texts
from factwalk.text.sentences import split_sentences

HEADING_SEPARATOR = " › "


def digest_of(*parts: object) -> str:
    """A short id that depends on `parts` alone."""
    joined = "\0".join(map(str, parts)).encode("utf-8", "replace")
    return hashlib.sha256(joined).hexdigest()[:20]


@dataclass(frozen=True)
class Passage:
    """A paragraph or a few, in the document's own words.

    `source` is the file's path or the page's URL. `document` is the id that `Source.read` takes. `heading`
    holds the headings above the passage, joined by " › ". A `score` counts only within one search. `code`
    holds the numbers, from 0, of the lines that come from code blocks.
    """

    text: str
    title: str
    source: str
    heading: str = ""
    page: int | None = None
    document: str = ""
    score: float = field(default=0.0, compare=False)
    code: tuple[int, ...] = field(default=(), compare=False)

    @property
    def id(self) -> str:
        """The same in every search and run."""
        return digest_of(self.source, self.title, self.heading, self.page, self.text)

    @property
    def section(self) -> str:
        """The nearest heading."""
        return self.heading.rpartition(HEADING_SEPARATOR)[2]

    def sentences(self) -> list[str]:
        """Each is an exact substring of `text`. A row of a table or an item of a list counts as one."""
        return split_sentences(self.text)

    def prose(self) -> list[str]:
        """The sentences outside code blocks."""
        code = set(self.code)
        return split_sentences("\n".join(t for n, t in enumerate(self.text.split("\n")) if n not in code))

    def cite(self, quote: str) -> Citation:
        """A citation of `quote`, which must be part of `text`."""
        if not quote or quote not in self.text:
            raise ValueError(f"{quote!r} is not in the passage.")
        return Citation(self.title, self.source, quote)

    def to_json(self) -> dict[str, Any]:
        data = asdict(self)
        code = data.pop("code")
        return data | {"code": list(code)} if code else data

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        given = {f.name: data[f.name] for f in fields(cls) if f.name in data}
        given["code"] = tuple(given.get("code", ()))
        return cls(**given)


@dataclass(frozen=True)
class Hyperlink:
    """`target` is an absolute URL or path, without a fragment. `Source.find` says which document it is.

    In a `Document`, `line` is the paragraph, item or row that holds the link.
    """

    target: str
    text: str = ""
    line: str = field(default="", compare=False, repr=False)


@dataclass(frozen=True)
class DocumentInfo:
    """A document without its text. `digest` changes when its content does."""

    id: str
    title: str
    source: str
    digest: str = ""


@dataclass(frozen=True)
class Document(DocumentInfo):
    """A whole document. `references` are the entries of its bibliography, as written."""

    passages: tuple[Passage, ...] = ()
    links: tuple[Hyperlink, ...] = ()
    references: tuple[str, ...] = ()


@dataclass(frozen=True)
class Skipped:
    """A file or page that was not read, and why."""

    source: str
    reason: str

    def __str__(self) -> str:
        return f"{short_source(self.source)}: {self.reason}"


class Source(ABC):
    """Turns a query into passages. A back end supplies `search`, which several threads may call at once."""

    name: str = "source"
    # The files on this machine that it reads, which no output may overwrite.
    files: Sequence[Path] = ()

    @abstractmethod
    def search(self, query: str, limit: int = 5) -> list[Passage]:
        """The best passages first. An empty list means no match: a failure is a `ServiceError`."""

    def fingerprint(self) -> str:
        """Changes when a search would read other material, so that a resumed run can tell."""
        return digest_of(self.name)

    def documents(self) -> list[DocumentInfo]:
        """Every document, where the source can list them."""
        return []

    def read(self, document: str) -> Document | None:
        """The document with that id, or None if the source has none."""
        return None

    def search_in(self, document: str, query: str, limit: int = 5) -> list[Passage]:
        """The best passages of one document."""
        whole = self.read(document)
        return rank(query, whole.passages)[:limit] if whole else []

    def find(self, reference: str) -> DocumentInfo | None:
        """The document that a path, a URL, a title or an entry of a bibliography stands for."""
        return None

    def skipped(self) -> list[Skipped]:
        """What could not be read so far."""
        return []

    def close(self) -> None:  # noqa: B027 (many sources hold nothing)
        """Release files and connections."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def in_context(passage: Passage, text: str | None = None) -> str:
    """The passage, or part of it, with the title and heading that it may rely on."""
    return ". ".join(part for part in (passage.title, passage.heading, text or passage.text) if part)


def rank(query: str, passages: Sequence[Passage], embedder: Embedder | None = None) -> list[Passage]:
    """The passages that match, best first, with their scores."""
    scores = score_texts(query, [in_context(passage) for passage in passages], embedder)
    return [replace(passages[i], score=scores[i]) for i in best_first(scores) if scores[i] > 0]
