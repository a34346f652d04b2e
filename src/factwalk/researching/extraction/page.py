"""One document as the readers of structure see it: what it is about, and where its links lead."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath

from factwalk.formats.tables.headers import singular
from factwalk.researching.extraction.claims import Claim, NameMention, quote_about
from factwalk.researching.names import name_key
from factwalk.sources import DocumentInfo, Hyperlink
from factwalk.sources.content import Content
from factwalk.text import VOWEL_SIGNS, mentions, search_key, spoken, word_set

_NO_VALUE = ("", "-", "–", "—", "?", "n/a", "tba", "tbd")
_LISTS = word_set("category keyword tag speaker host author member topic language performer genre")
_SEPARATORS = re.compile(r"\s*(?:[,;/·|&]|\band\b|\bund\b)\s*")
_NO_TYPE = word_set("doc document page post file html content site www wiki en de fr es data note tmp text")


@dataclass(frozen=True)
class Page:
    info: DocumentInfo
    content: Content
    find: Callable[[str], DocumentInfo | None]
    # The folder that holds this document among others, but not all of them.
    folder: str = ""

    @cached_property
    def subject(self) -> NameMention:
        return NameMention(self.info.title, identity=self.info.id, hint=self.kind)

    @cached_property
    def kind(self) -> str:
        """What the folder says that its pages are about: "event" for events/."""
        kind = singular(spoken(self.folder))
        return kind if kind.isalpha() and kind not in _NO_TYPE else ""

    @cached_property
    def is_titled(self) -> bool:
        """Whether the title is the document's own, or else a file's name that the text uses too."""
        from_file = PurePosixPath(self.info.source.replace("\\", "/")).name.startswith(self.info.title + ".")
        blocks = self.content.blocks
        return not from_file or bool(blocks and self.info.title in blocks[0].text)

    def mention(
        self, name: str, links: Sequence[Hyperlink] = (), place: str = "", hint: str = ""
    ) -> NameMention:
        """A link tells which thing a name means only if it leads to a page of that name."""
        if name_key(name) == name_key(self.info.title) and not links:
            return replace(self.subject, name=name)
        for link in links:
            target = self.find(link.target)
            if target and (mentions(target.title, name) or name_key(name) == name_key(target.title)):
                return NameMention(name, identity=target.id, hint=hint)
        return NameMention(name, place=place and f"{self.info.id}#{place}", hint=hint)

    def claims(
        self, subject: NameMention, label: str, cell: str, links: Sequence[Hyperlink], quote: str
    ) -> Iterator[Claim]:
        """One for each value in `cell`."""
        relation = relation_name(label)
        linked = [link for link in links if link.text and link.text in cell]
        values = _values(relation, cell, linked)
        for value in values if relation else ():
            own = [link for link in linked if link.text == value]
            named = self.mention(value, own, hint=singular(relation)) if own else None
            end = named if named and named.identity else value
            yield Claim(subject, relation, end, quote_about(subject.name, quote), self.info.id)


def relation_name(label: str) -> str:
    return " ".join(re.sub(rf"[^\w{VOWEL_SIGNS}%€$£°²³()/'&-]|_", " ", label).lower().split())


def _values(relation: str, cell: str, links: Sequence[Hyperlink]) -> list[str]:
    rest = cell
    for link in links:
        rest = rest.replace(link.text, "", 1)
    if links and not search_key(_SEPARATORS.sub("", rest)):
        return [link.text for link in links]
    parts = cell.split("; ")
    if len(parts) == 1 and (singular(relation) in _LISTS or singular(relation) != relation):
        parts = re.split(r",\s+(?:and\s+)?", cell)
    if any(len(part.split()) > 6 for part in parts) or sum(part[:1].isdigit() for part in parts) == 1:
        parts = [cell]
    return [part.strip() for part in parts if part.strip().lower() not in _NO_VALUE]


def folder_of(source: str) -> tuple[str, ...]:
    """The folders above a page, which is one level up if it is a folder's index."""
    parts = source.partition("?")[0].replace("\\", "/").rstrip("/").split("/")
    return tuple(parts[: -2 if parts[-1].startswith("index.") else -1]) or ("",)
