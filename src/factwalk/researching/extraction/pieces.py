"""A piece of prose as a unit of work, and what reading it finds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from factwalk.researching.extraction.claims import GAP
from factwalk.text import mentions
from factwalk.text.sentences import sentence_spans


@dataclass(frozen=True)
class Wanted:
    """The types and relations that the user asked for. Empty means any."""

    types: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()


@dataclass(frozen=True)
class Piece:
    """`subject` is what the page or section is about, if known. `usual` are the labels of pages like it."""

    text: str
    subject: str = ""
    usual: Sequence[str] = ()


class ProseFinding(NamedTuple):
    """A fact with its ends as the text spells them. `sentence` is the number of the one that states it."""

    subject: str
    relation: str
    object: str
    sentence: int
    literal: bool = False
    # It counts only if nothing else gives the subject that relation.
    weak: bool = False


def quote_for(finding: ProseFinding, piece: Piece) -> str:
    """The sentence that states it, and those between it and the nearest mention of each end."""
    spans = sentence_spans(piece.text)
    sentences = [piece.text[start:end] for start, end in spans]
    needed, heading = [min(finding.sentence, len(sentences) - 1)], ""
    for end in (finding.subject, finding.object):
        holders = [number for number, sentence in enumerate(sentences) if mentions(sentence, end)]
        if holders:
            needed.append(min(holders, key=lambda number: abs(number - finding.sentence)))
        elif piece.subject and mentions(piece.subject, end):
            heading = piece.subject + GAP
    return heading + piece.text[spans[min(needed)][0] : spans[max(needed)][1]]
