"""The answer to an open question: the model writes, and each sentence stays only if a quote supports it."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from factwalk.researching.likeness import likeness
from factwalk.researching.reader import BELIEVED, Excerpt, Quote, Reader, prose_of
from factwalk.researching.reader.forms import NONE
from factwalk.researching.reader.judge import language_of, terms
from factwalk.researching.tree import prompts
from factwalk.researching.tree.records import SUPPORTED, Case, Claim, Finding, Verdict
from factwalk.sources import split_sentences
from factwalk.text import words

_MARKUP = re.compile(r"^\s*(?:[-*•]|\d+\.)\s+|\*\*|\s*\[\d+(?:[,–-] ?\d+)*\]")
_TOKENS_A_SENTENCE = 36
_QUOTES_A_CLAIM = 3


def points_in(case: Case, reader: Reader) -> list[Finding]:
    """What the question's own passages say to it. Reasons seldom have its words, so they are read whole."""
    root = not case.inquiry.depth
    excerpt = Excerpt.within(reader.room(2.6 if root else 1.5), prose_of(case.own_passages), case.passages)
    claims = _written(case.inquiry.text, excerpt, 4 if root else 2, reader)
    return [Finding((), SUPPORTED, claim.quotes, claim.text) for claim in claims]


def account(case: Case, reader: Reader | None) -> Verdict:
    """The root's answer is written anew from all that was found. Any other keeps its own sentences."""
    points = (found for found in case.inquiry.findings or () if found.quotes)
    own = [Claim(found.text or found.quotes[0].text, found.quotes) for found in points]
    parts = {child.id: child.verdict for child in case.children if child.verdict and child.verdict.grounded}
    quotes = [quote for claim in own for quote in claim.quotes]
    below = [
        quote for row in zip_longest(*(part.quotes for part in parts.values())) for quote in row if quote
    ]
    if reader and not case.inquiry.depth and set(below) - set(quotes):
        excerpt = Excerpt.within(reader.room(2.2), [*quotes, *below], case.passages)
        new = _written(case.inquiry.text, excerpt, 6, reader)
        cited = {claim.quotes[0] for claim in new}
        own = [*new, *(claim for claim in own if cited.isdisjoint(claim.quotes))]
    # Where the passages found for it say nothing, its parts speak for it.
    own = own or [claim for part in parts.values() for claim in part.claims[:1]]
    return Verdict(claims=tuple(own), through=tuple(parts))


def _written(question: str, excerpt: Excerpt, most: int, reader: Reader) -> list[Claim]:
    if not excerpt.quotes:
        return []
    prompt = prompts.explain(excerpt.text(numbered=False), question, most)
    reply = reader.write(prompt, most * _TOKENS_A_SENTENCE)
    sentences = [_MARKUP.sub("", sentence).strip() for sentence in split_sentences(reply.text)]
    whole = dict.fromkeys(sentences[: len(sentences) - reply.cut])
    claims = (_supported(text, excerpt, reader) for text in whole if words(text) not in ([], [NONE]))
    return [claim for claim in claims if claim.quotes]


def _supported(sentence: str, excerpt: Excerpt, reader: Reader) -> Claim:
    """A small model places no citation reliably, so code proposes the quotes, as few as will do."""
    quotes = _covering(sentence, excerpt.quotes, reader)
    figures = {word for word in words(sentence) if word.isdigit()}
    has_figures = figures <= set(words(excerpt.around(quotes).text(numbered=False)))
    believed = quotes and has_figures and reader.belief(sentence, excerpt, quotes) >= BELIEVED
    return Claim(sentence, tuple(quotes) if believed else ())


def _covering(sentence: str, quotes: Sequence[Quote], reader: Reader) -> list[Quote]:
    """The likest quote, and further ones that have words of the sentence that those before them lack."""
    language = language_of(sentence)
    missing = set(terms(sentence, language))
    alike = likeness(reader.model.embedder, [sentence], [quote.text for quote in quotes])[0]
    said = {
        quote: (terms(quote.text, language), float(like)) for quote, like in zip(quotes, alike, strict=True)
    }
    chosen: list[Quote] = []
    while said and missing and len(chosen) < _QUOTES_A_CLAIM:
        best = max(said, key=lambda quote: len(said[quote][0] & missing) / len(missing) + said[quote][1])
        if chosen and len(said[best][0] & missing) < 2:
            break
        chosen.append(best)
        missing -= said.pop(best)[0]
    return chosen
