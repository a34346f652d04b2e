"""A document's concepts. The model names them, and how often the text uses each gives its weight."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from factwalk.researching.concept_map.prompts import CONCEPTS
from factwalk.researching.reader import Excerpt, Quote, Reader, prose_of
from factwalk.researching.reader.judge import language_of, terms
from factwalk.researching.reader.reader import holders
from factwalk.sources import Passage
from factwalk.text import fold, shorten
from factwalk.text.languages import Language

TOKEN = re.compile(r"[^\W_]+(?:[-'’][^\W_]{2,})*")
LONGEST = 4

_LEAD_LENGTH = 600
_TERMS_A_READING = 12
_COMMON = 3  # sentences
# A term that the text has once still counts for this much.
_LEAST_SCORE = 0.2


@dataclass(frozen=True)
class ConceptTerm:
    """`score` is 1 for a document's main concept."""

    name: str
    score: float
    acronym: str = ""


def word_key(word: str) -> str:
    """The singular, near enough: "lakes" and "lake" are one concept."""
    word = fold(word)
    return (
        re.sub(r"(?<=\w{3})ies$", "y", word)
        if word.endswith("ies")
        else re.sub(r"(?<=\w\w[^siu])s$", "", word)
    )


def term_key(term: str) -> str:
    return " ".join(word_key(word) for word in TOKEN.findall(term.replace("-", " ")))


def terms_of(passages: Sequence[Passage], reader: Reader) -> list[ConceptTerm]:
    """The best first. The model reads the opening, how each passage begins, and where common words stand."""
    by_id, prose = {passage.id: passage for passage in passages}, prose_of(passages)
    opening = Excerpt.within(reader.room(1.0), prose, by_id)
    firsts = [
        quote for passage in passages for quote in prose_of([passage])[:1] if quote not in opening.quotes
    ]
    # In this order, any beginning of the list is spread over the whole document.
    spread = [firsts[at] for at in sorted(range(len(firsts)), key=lambda at: f"{at:016b}"[::-1])]
    text, names = " ".join(quote.text for quote in prose), dict[str, str]()
    language = language_of(text[:2000])

    def read(excerpt: Excerpt) -> None:
        for record in reader.records(CONCEPTS, excerpt):
            for written in record.fields[0].split(";")[:_TERMS_A_READING]:
                for name in list(holders(written.strip(), record, excerpt).values())[:1]:
                    names.setdefault(term_key(name), name)

    read(opening)
    read(Excerpt.within(reader.room(1.0), spread, by_id))
    if len(opening.quotes) < len(prose):
        common = _with_common_words(prose, " ".join(names.values()), language)
        read(Excerpt.within(reader.room(1.0), common, by_id))
    keyed = f" {term_key(text)} "
    weights = {
        key: math.log2(1 + max(keyed.count(f" {key} "), 1))
        for key in names
        if 0 < len(key.split()) <= LONGEST and not key.isdigit() and terms(key, language)
    }
    top = max(weights.values(), default=1.0)
    return [
        ConceptTerm(names[key], round(max(weights[key] / top, _LEAST_SCORE), 3), _acronym(names[key], text))
        for key in sorted(weights, key=lambda key: -weights[key])
    ]


def _with_common_words(prose: Sequence[Quote], named: str, language: Language) -> Iterator[Quote]:
    """Short sentences with the words that the document uses most, and that no concept has yet."""
    said = {quote: terms(quote.text, language) - terms(named, language) for quote in prose}
    uses = Counter(word for own in said.values() for word in own)
    left = {word: count for word, count in uses.items() if count >= _COMMON}
    while left:
        best = max(said, key=lambda quote: sum(left.get(w, 0) for w in said[quote]) / (len(quote.text) + 80))
        yield best
        left = {word: count for word, count in left.items() if word not in said[best]}


def _acronym(name: str, text: str) -> str:
    match = re.search(rf"(?i:{re.escape(name)})s? \(([A-Z]{{2,6}})s?\)", text)
    return match[1] if match else ""


def lead_of(title: str, sentences: Sequence[str]) -> str:
    return shorten(" ".join([f"{title.rstrip('.')}.", *sentences[:200]]), _LEAD_LENGTH)
