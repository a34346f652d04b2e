"""Picks the sentences that a model reads, since reading is the cost."""

from collections.abc import Sequence

from factwalk.models.base import Model
from factwalk.researching.judging import language_of, terms
from factwalk.researching.tree.names import mentions, subject_of
from factwalk.researching.tree.records import Finding, Quote
from factwalk.researching.tree.retrieving import Scored
from factwalk.sources import Passage
from factwalk.text import shorten

_LONGEST_SENTENCE = 400
_FINDINGS_SHOWN = 3


def evidence(
    question: str, passages: Sequence[Scored], findings: Sequence[Finding], model: Model, share: float
) -> tuple[str, list[Quote]]:
    """As much as fits `share` of the model's reading budget, as a text and as the sentences in it.

    First come the sentences behind the best findings, and then those that say most of what is asked.
    """
    language = language_of(question)
    asked = terms(question, language)
    leading = [quote for finding in findings[:_FINDINGS_SHOWN] for quote in finding.quotes]
    worth: dict[Quote, float] = {}
    said: dict[Quote, frozenset[str]] = {}
    for place, (passage, _) in enumerate(passages):
        for number, sentence in enumerate(passage.sentences()):
            quote = Quote(passage.id, sentence)
            said[quote] = asked & terms(sentence, language)
            worth[quote] = (0.25 if number == 0 else 0) + 0.5 / (1 + place) + (quote in leading)
    chosen: list[Quote] = []
    unsaid, room = set(asked), min(share * model.profile.reading_budget, model.context_size // 2)
    while worth and room > 0:
        best = max(worth, key=lambda q: worth[q] + (len(said[q]) + len(said[q] & unsaid)) / (len(asked) + 1))
        del worth[best]
        room -= model.count_tokens(shorten(best.text, _LONGEST_SENTENCE))
        if room >= 0 or not chosen:
            chosen.append(best)
            unsaid -= said[best]
    return as_text(chosen, [passage for passage, _ in passages]), chosen


def as_text(quotes: Sequence[Quote], passages: Sequence[Passage]) -> str:
    """A line for each passage, with its sentences in their own order."""
    lines = []
    for passage in passages:
        id = passage.id
        if sentences := sorted((q.text for q in quotes if q.passage == id), key=passage.text.index):
            text = " ".join(shorten(sentence, _LONGEST_SENTENCE) for sentence in sentences)
            subject = passage.heading.rpartition(" › ")[2] or subject_of(passage.title)
            lines.append(
                text if mentions(text, subject) or not subject else f"{shorten(subject, 80)}: {text}"
            )
    return "\n".join(lines)
