"""Answers a new question from the passages that a run has read, and only where they surely answer it."""

from collections.abc import Sequence

from factwalk.models.base import Model
from factwalk.researching.answers import ResearchAnswer, without_marks
from factwalk.researching.judging import Judge, judge_for, missing_words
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
    return any(not missing_words(question, with_title(passage)) for passage, _ in passages) or any(
        finding.confidence >= ESTABLISHED for finding in pointed_at(question, passages, judge)
    )
