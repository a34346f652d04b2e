"""The answer to an open question: the model writes, and each sentence stays only if a quote supports it."""

import re
from collections.abc import Sequence

from factwalk.models.base import Prompt
from factwalk.researching.likeness import likeness
from factwalk.researching.reader import Excerpt, Quote, Reader, prose_of
from factwalk.researching.reader.excerpts import stretch
from factwalk.researching.reader.forms import NONE
from factwalk.researching.reader.judge import language_of, terms
from factwalk.researching.tree import prompts
from factwalk.researching.tree.records import SUPPORTED, AccountClaim, Finding, InquiryCase, TreeVerdict
from factwalk.sources import Passage, split_sentences
from factwalk.text import words

_MARKUP = re.compile(r"^\s*(?:[-*•]|\d+\.)\s+|\*\*|\s*\[\d+(?:[,–-] ?\d+)*\]")
_TOKENS_A_SENTENCE = 36
_QUOTES_A_CLAIM = 3
_MOST_READINGS, _MOST_POINTS = 3, 6
# The belief from which a sentence stays, and from which its quote takes its place.
_STATED, _NEARLY = 0.7, 0.3
# The share of a sentence's words that may be in neither the question nor its quotes.
_OWN_WORDS = 0.15


def points_in(case: InquiryCase, reader: Reader) -> list[Finding]:
    """What the question's own passages say to it. Reasons seldom have its words, so they are read whole."""
    root = not case.inquiry.depth
    readings = _sections(case.own_passages) if root else [case.own_passages]
    room, most = reader.room(2.6 if root else 1.5), 5 if root else 2
    excerpts = (Excerpt.within(room, prose_of(passages), case.passages) for passages in readings)
    claims = (claim for excerpt in excerpts for claim in _written(case.inquiry.text, excerpt, most, reader))
    return [Finding((), SUPPORTED, claim.quotes, claim.text) for claim in claims]


def _sections(passages: Sequence[Passage]) -> list[list[Passage]]:
    """Shown several long sections, a model copies the last. So each is read alone, and the rest together."""
    sections: dict[tuple[str, str, str] | None, list[Passage]] = {}
    places = [(passage.source, passage.title, passage.heading) for passage in passages]
    for passage, place in zip(passages, places, strict=True):
        sections.setdefault(place if places.count(place) > 1 else None, []).append(passage)
    return [*sections.values()][:_MOST_READINGS]


def account(case: InquiryCase, reader: Reader | None) -> TreeVerdict:
    """The root's answer is written anew from all that was found. Any other keeps its own sentences."""
    points = (found for found in case.inquiry.findings or () if found.quotes)
    own = [AccountClaim(found.text or found.quotes[0].text, found.quotes) for found in points]
    parts = {child.id: child.verdict for child in case.children if child.verdict and child.verdict.grounded}
    if reader and not case.inquiry.depth:
        found = [*own, *(claim for part in parts.values() for claim in part.claims)]
        new = _joined(case.inquiry.text, found, case, reader)
        cited = {quote for claim in new for quote in claim.quotes}
        own = [*new, *(claim for claim in own if claim.quotes[0] not in cited)][: max(len(new), _MOST_POINTS)]
    # Where the passages found for it say nothing, its parts speak for it.
    own = own or [claim for part in parts.values() for claim in part.claims[:1]]
    return TreeVerdict(claims=tuple(own), through=tuple(parts))


def _joined(
    question: str, points: Sequence[AccountClaim], case: InquiryCase, reader: Reader
) -> list[AccountClaim]:
    """A sentence that says more than its quotes gives way to the points that it draws on."""
    if not points[1:]:
        return []
    notes = {Quote("", point.text): point for point in points}
    claims: dict[str, AccountClaim] = {}
    used: set[Quote] = set()
    for sentence in _sentences(prompts.rolled_up(question, [note.text for note in notes]), 5, reader):
        if drawn := [note for note in _covering(sentence, [*notes], reader) if note not in used]:
            used.update(drawn)
            excerpt = Excerpt((quote for note in drawn for quote in notes[note].quotes), case.passages)
            claim = _supported(question, sentence, excerpt, reader)
            stands = claim.quotes and claim.text == sentence
            claims |= {one.text: one for one in ([claim] if stands else map(notes.__getitem__, drawn))}
    return [*claims.values()]


def _sentences(prompt: Prompt, most: int, reader: Reader) -> list[str]:
    reply = reader.write(prompt, most * _TOKENS_A_SENTENCE)
    sentences = [_MARKUP.sub("", sentence).strip() for sentence in split_sentences(reply.text)]
    whole = dict.fromkeys(sentences[: len(sentences) - reply.cut])
    return [text for text in whole if words(text) not in ([], [NONE])]


def _written(question: str, excerpt: Excerpt, most: int, reader: Reader) -> list[AccountClaim]:
    if not excerpt.quotes:
        return []
    prompt = prompts.explain(excerpt.text(numbered=False), question, most)
    claims = (_point(question, text, excerpt, reader) for text in _sentences(prompt, most, reader))
    return list(dict.fromkeys(claim for claim in claims if claim.quotes))


def _point(question: str, sentence: str, excerpt: Excerpt, reader: Reader) -> AccountClaim:
    """A text tells what happened, and seldom says "because". So a reason may stay without that link."""
    language = language_of(question)
    reason = " ".join(word for word in sentence.split() if terms(word, language) - terms(question, language))

    def has_reason(text: str) -> bool:
        return not reason or bool(terms(text, language) & terms(reason, language))

    # A quote that stands in for the sentence may have only the question's words in common with it.
    if (claim := _supported(question, sentence, excerpt, reader)).quotes and has_reason(claim.text):
        return claim
    for quote in _covering(reason, excerpt.quotes, reader)[:1] if reason else ():
        around = Excerpt([stretch(quote, excerpt.passages[quote.passage])], excerpt.passages)
        for text in _sentences(prompts.retold(around.text(numbered=False), reason), 2, reader)[:1]:
            if has_reason(text):
                return _supported(question, text, excerpt, reader)
    return AccountClaim(sentence)


def _supported(question: str, sentence: str, excerpt: Excerpt, reader: Reader) -> AccountClaim:
    """A small model places no citation reliably, so code proposes the quotes, as few as will do.

    Its check passes a sentence that is mostly stated. So one with words of its own gives way to its quote.
    """
    language = language_of(question)
    said, figures = terms(sentence, language), {word for word in words(sentence) if word.isdigit()}

    def belief(quotes: Sequence[Quote], within: Excerpt) -> float:
        text = within.around(quotes).text(numbered=False)
        if not figures <= set(words(text)):
            return 0.0
        believed = reader.belief(sentence, within, quotes)
        is_close = len(said - terms(f"{question} {text}", language)) <= _OWN_WORDS * len(said)
        return believed if is_close else min(believed, _NEARLY)

    quotes = _covering(sentence, excerpt.quotes, reader)
    if not quotes or (first := belief(quotes, excerpt)) >= _STATED:
        return AccountClaim(sentence, tuple(quotes))
    if first >= _NEARLY:
        return _in_its_place(sentence, quotes[0])
    # A reason is often spread over several sentences.
    longer = stretch(quotes[0], excerpt.passages[quotes[0].passage])
    second = 0.0 if longer in quotes else belief([longer], Excerpt([longer], excerpt.passages))
    if second >= _STATED:
        return AccountClaim(sentence, (longer,))
    return _in_its_place(sentence, quotes[0]) if second >= _NEARLY else AccountClaim(sentence)


def _in_its_place(sentence: str, quote: Quote) -> AccountClaim:
    """A piece of someone's speech does not stand alone."""
    is_piece = sum(map(quote.text.count, '"“”')) % 2
    return AccountClaim(sentence) if is_piece else AccountClaim(quote.text, (quote,))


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
