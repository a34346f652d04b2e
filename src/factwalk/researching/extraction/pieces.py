"""A piece of prose as a unit of work, and what reading it finds."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from factwalk.researching.extraction.claims import GAP, occurs
from factwalk.sources.sentences import split_sentences
from factwalk.text import search_key

_WORD = re.compile(r"[^\W_]+")
_INSIDE_SENTENCE = re.compile(r"(?<=[a-z,;] )[^\W\d_]+")
OCCASION = ("time", "date", "location")
_LONGEST_NAME = 12  # words


@dataclass(frozen=True)
class Wanted:
    """The types and relations that the user asked for. Empty means any."""

    types: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()


@dataclass(frozen=True)
class Piece:
    """`subject` is what the page or section is about, if known.

    `names` are in the text and known as names from elsewhere. `common` are words that it capitalises,
    and that its document also writes in lower case.
    """

    text: str
    subject: str = ""
    names: Sequence[str] = ()
    common: Sequence[str] = ()
    # Which of `OCCASION` the subject has from structure, so that the model need not be asked.
    stated: Sequence[str] = ()


class Finding(NamedTuple):
    """A fact with its ends as the text spells them. `sentence` is the number of the one that states it."""

    subject: str
    relation: str
    object: str
    sentence: int
    literal: bool = False
    # It counts only if nothing else gives the subject that relation.
    weak: bool = False


@dataclass(frozen=True)
class Vocabulary:
    """How one document writes its words."""

    capitalised: frozenset[str]
    lower: frozenset[str]

    @classmethod
    def of(cls, text: str) -> "Vocabulary":
        inside = frozenset(word for word in _INSIDE_SENTENCE.findall(text) if word[0].isupper())
        return cls(inside, frozenset(filter(str.islower, _WORD.findall(text))))

    def piece(self, text: str, subject: str, known: Container[str]) -> Piece:
        """`known` holds the `search_key`s of the things that structure names."""
        capitals = {word for word in _WORD.findall(text) if word[0].isupper()}
        common = {word for word in capitals if word.lower() in self.lower}
        names = {*(capitals & self.capitalised) - common, *_known_names(text, known)}
        return Piece(text, subject, sorted(names), sorted(common))


def _known_names(text: str, known: Container[str]) -> Iterator[str]:
    words = list(_WORD.finditer(text))
    for at, first in enumerate(words):
        for last in words[at : at + _LONGEST_NAME] if first[0][0].isupper() else ():
            if search_key(name := text[first.start() : last.end()]) in known:
                yield name


def quote_for(finding: Finding, piece: Piece) -> str:
    """The sentence that states it, and those between it and the nearest mention of each end."""
    sentences = split_sentences(piece.text)
    spans, position = [], 0
    for sentence in sentences:
        start = piece.text.index(sentence, position)
        spans.append((start, position := start + len(sentence)))
    needed, heading = [finding.sentence], ""
    for end in (finding.subject, finding.object):
        holders = [number for number, sentence in enumerate(sentences) if occurs(end, sentence)]
        if holders:
            needed.append(min(holders, key=lambda number: abs(number - finding.sentence)))
        elif piece.subject and occurs(end, piece.subject):
            heading = piece.subject + GAP
    return heading + piece.text[spans[min(needed)][0] : spans[max(needed)][1]]
