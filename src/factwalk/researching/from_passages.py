"""Answers a new question from the passages that a run has read, and only where they surely answer it."""

from collections.abc import Sequence

from factwalk.models.base import Model
from factwalk.researching.answers import ResearchAnswer, without_marks
from factwalk.researching.judging import Judge, judge_for, language_of, terms
from factwalk.researching.kept import PassageSource
from factwalk.researching.methods import answer_of, read_at_once
from factwalk.researching.tree.accounts import telling
from factwalk.researching.tree.concluding import model_reads
from factwalk.researching.tree.findings import pointed_at
from factwalk.researching.tree.kinds import is_open
from factwalk.researching.tree.records import ESTABLISHED, Case
from factwalk.researching.tree.retrieving import with_title
from factwalk.researching.tree.splitting import splits
from factwalk.researching.tree.work import roll_up
from factwalk.sources import Passage
from factwalk.text import shorten

_SHORTEST_STEM = 4


def answer_from_passages(question: str, passages: Sequence[Passage], model: Model) -> ResearchAnswer | str:
    """A grounded answer, or else the sentence that comes nearest, which may be "".

    The passages were found for other questions, so most often they do not answer this one. A small model
    names something regardless, and so its word does not count here as it does in research.
    """
    judge = judge_for(model, question)
    case = read_at_once(question, PassageSource(passages), model, judge)
    trusted = model_reads(model, judge)
    if is_open(question):
        verdict = roll_up(case, model if trusted else None, judge)
        sure = trusted or _is_spoken_of(case, judge)
    else:
        verdict = roll_up(case, model if trusted or splits(question) else None, judge)
        sure = trusted or bool(verdict.finding and verdict.finding.confidence >= ESTABLISHED)
    if sure and verdict.grounded:
        return answer_of(case, verdict)
    nearest = telling(question, question, case.own_passages(), judge)
    return shorten(without_marks(nearest[0].text), 300) if nearest else ""


def _is_spoken_of(case: Case, judge: Judge) -> bool:
    """Sentences about a thing are no account of something that never happened to it."""
    question, passages = case.root, case.own_passages()
    return any(has_words(with_title(passage), question) for passage, _ in passages) or any(
        finding.confidence >= ESTABLISHED for finding in pointed_at(question, passages, judge)
    )


def has_words(text: str, question: str) -> bool:
    """Whether `text` has every word that says what the question is about, or a longer form of it."""
    language = language_of(question)
    said = terms(text, language)
    return all(
        term in said or (len(term) >= _SHORTEST_STEM and any(word.startswith(term) for word in said))
        for term in terms(question, language)
        if not language.roles((term,))
    )
