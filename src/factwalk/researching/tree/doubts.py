"""Why a grounded short answer may still be to another question than the one asked."""

from collections.abc import Mapping
from itertools import pairwise

from factwalk.answering.language.lexicon import concepts
from factwalk.researching.judging import language_of, missing_words
from factwalk.researching.tree.kinds import alternatives, is_closed
from factwalk.researching.tree.records import ESTABLISHED, Inquiry
from factwalk.researching.tree.retrieving import with_title
from factwalk.sources import Passage
from factwalk.text import words

_CHECK = "Check the answer against its quote."
_WORDS_NAMED = 3


def doubt_about(inquiry: Inquiry, passages: Mapping[str, Passage]) -> str:
    """A note for the reader, or "" if there is no doubt."""
    verdict, question = inquiry.verdict, inquiry.text
    if not (verdict and verdict.grounded and verdict.finding) or verdict.through:
        return ""
    if verdict.finding.confidence < ESTABLISHED:
        return f"No passage says this clearly. {_CHECK}"
    from_graph = inquiry.retrieval and verdict.finding in inquiry.retrieval.from_graph
    if from_graph or is_closed(question) or alternatives(question):
        return ""
    # The reader can be sure of a near miss, such as "built by" for "designed by".
    unsaid = _unsaid(question, " ".join(with_title(passages[quote.passage]) for quote in verdict.quotes))
    named = " or ".join(f"“{word}”" for word in unsaid[:_WORDS_NAMED])
    return f"The cited text does not say {named}. {_CHECK}" if unsaid else ""


def _unsaid(question: str, text: str) -> list[str]:
    """The question's words that `text` has no synonym for either."""
    language = language_of(question)
    meant = {concept for word in words(text) for concept in concepts(word)}
    # "In which year" names the kind of answer, which the text need not do.
    kinds = {
        word
        for before, word in pairwise(words(question))
        if not language.roles((before,)).isdisjoint(("what", "how"))
    }
    return [
        word
        for word in missing_words(question, text)
        if word not in kinds and concepts(word).isdisjoint(meant)
    ]
