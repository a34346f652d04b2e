"""Lets a method answer from the passages of a run, where the run's facts do not fit the question."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING

from factwalk.answering.memory import from_memory
from factwalk.answering.question import Method, Question
from factwalk.errors import InputError
from factwalk.events import Answer, Event, Remark
from factwalk.graphs.base import Graph
from factwalk.models.base import Model

if TYPE_CHECKING:
    from factwalk.researching.answers import ResearchAnswer

_FACTS_CITED = 12
_PRONOUN = re.compile(r"\b(?:he|him|his|she|her|it|its|they|them|their)\b", re.IGNORECASE)


def with_passages(method: Method) -> Method:
    """`method`, with a fallback for a graph that research has left. On any other graph it is unchanged."""

    @wraps(method)
    def answer(question: Question, graph: Graph, model: Model) -> Iterator[Event]:
        path = _run_of(graph)
        return (
            method(question, graph, model)
            if path is None
            else _from_run(method, question, graph, model, path)
        )

    return answer


def _run_of(graph: Graph) -> Path | None:
    """The graph's store, if it holds passages."""
    path = getattr(graph, "path", None)
    if not isinstance(path, Path) or "Passage" not in graph.types():
        return None
    from factwalk.researching.kept import has_passages
    from factwalk.tasks import open_run

    try:
        with open_run(path) as run:
            return path if has_passages(run) else None
    except InputError:
        return None


def _from_run(method: Method, question: Question, graph: Graph, model: Model, path: Path) -> Iterator[Event]:
    from factwalk.researching.kept import PassageSource, kept
    from factwalk.researching.methods import answer_at_once
    from factwalk.tasks import open_run

    if known := _researched(question.text, path):
        yield known
        return
    walked = None
    for event in method(replace(question, strict=True), graph, model):
        if isinstance(event, Answer):
            walked = event
        else:
            yield event
    if walked and _rests_on_facts(walked):
        yield _with_quotes(walked, path)
        return
    yield Remark("No fact fits. Reading the run's passages.")
    with open_run(path) as run:
        passages = kept(run)
    read = answer_at_once(_standalone(question), PassageSource(passages), model)
    if read.grounded:
        yield replace(read, question=question.text, plan="The run's passages, since no fact fits")
    elif walked and walked.grounded and not _is_bookkeeping(walked):
        yield walked
    else:
        yield from from_memory(question, model, "Neither the run's facts nor its passages answer this.")


def _researched(text: str, path: Path) -> "ResearchAnswer | None":
    """The run's own answer, if it has asked this very question."""
    from factwalk.researching.tree.kinds import question_key
    from factwalk.researching.tree.outcome import outcome
    from factwalk.researching.tree.state import Tree
    from factwalk.tasks import open_run

    with open_run(path) as run:
        tree = Tree.of(run)
    for inquiry in tree.inquiries.values():
        if inquiry.verdict and inquiry.verdict.grounded and question_key(inquiry.text) == question_key(text):
            return replace(outcome(tree, at=inquiry.id).answer, question=text)
    return None


def _rests_on_facts(answer: Answer) -> bool:
    """A run has few facts, so a plan that leaves words unchecked is likely beside the point."""
    unchecked = any("does not check" in note for note in answer.notes)
    return answer.grounded and not (unchecked or _is_bookkeeping(answer))


def _is_bookkeeping(answer: Answer) -> bool:
    """The answer to a question that merely resembles this one is no answer."""
    return any(fact.subject.id.startswith("Question/") for fact in answer.evidence)


def _with_quotes(answer: Answer, path: Path) -> Answer:
    """Cite the sentences that the facts were taken from."""
    from factwalk.researching.kept import kept
    from factwalk.tasks import open_run

    with open_run(path) as run:
        origins = [
            origin
            for fact in answer.evidence[:_FACTS_CITED]
            for stated in run.facts(fact.subject.id, fact.relation.id)
            if stated.object == getattr(fact.object, "id", None) or str(stated.object) == str(fact.object)
            for origin in stated.origins
            if origin.quote
        ]
        passages = kept(run) if origins else []
    found = (next((p.cite(o.quote) for p in passages if o.quote in p.text), None) for o in origins)
    return replace(answer, citations=list(dict.fromkeys([*answer.citations, *filter(None, found)])))


def _standalone(question: Question) -> str:
    """A follow-up with its "he" or "it" replaced by the name that the last answer gave or was about."""
    from factwalk.researching.tree.names import names_in

    if not question.history or names_in(question.text):
        return question.text
    last = question.history[-1]
    named = [value for value in last.values if names_in(value) == [value]]
    thing, person = (names_in(last.question) + named)[:1], (named + names_in(last.question))[:1]

    def name(pronoun: re.Match[str]) -> str:
        word = pronoun[0].lower()
        found = thing if word in ("it", "its") else person
        return found[0] + ("'s" if word in ("his", "its", "their") else "") if found else pronoun[0]

    return _PRONOUN.sub(name, question.text, count=1)
