"""Lets a method cite the quotes behind a run's facts, and read its passages where no fact fits."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import wraps
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from factwalk.answering import picks
from factwalk.answering.memory import from_memory
from factwalk.answering.periods import period_in
from factwalk.answering.question import Method, Question
from factwalk.answering.restatement import restated
from factwalk.errors import InputError
from factwalk.events import Answer, Citation, Event, Remark
from factwalk.graphs.base import Graph
from factwalk.graphs.overlay import OverlaidGraph, Overlay
from factwalk.graphs.store.bookkeeping import bookkeeping_types
from factwalk.models.base import Model

if TYPE_CHECKING:
    from factwalk.researching.answers import ResearchAnswer
    from factwalk.sources import Passage

_FACTS_CITED, _QUOTES_A_FACT = 12, 2
# These join a tree's questions, and would only lead the walk astray.
_BOOKKEEPING = ("subquestion", "answer")


def with_passages(method: Method) -> Method:
    """`method`, with citations where facts have quotes, and a fallback for a run that holds passages."""

    @wraps(method)
    def answer(question: Question, graph: Graph, model: Model) -> Iterator[Event]:
        if path := _run_of(graph):
            yield from _from_run(method, question, graph, model, path)
            return
        for event in method(question, graph, model):
            yield _with_quotes(event, graph) if isinstance(event, Answer) else event

    return answer


def _run_of(graph: Graph) -> Path | None:
    """The graph's store, if it holds passages."""
    path = getattr(graph, "path", None)
    with suppress(InputError):  # a plug-in's file, and no store
        if isinstance(path, Path) and path.is_file() and "Passage" in bookkeeping_types(path):
            from factwalk.researching.kept import has_passages
            from factwalk.tasks import open_run

            with open_run(path) as run:
                return path if has_passages(run) else None
    return None


def _from_run(method: Method, question: Question, graph: Graph, model: Model, path: Path) -> Iterator[Event]:
    from factwalk.researching.faqs import from_faq
    from factwalk.researching.kept import PassageSource, kept
    from factwalk.researching.methods import answer_of, read_at_once
    from factwalk.researching.reader import Reader
    from factwalk.researching.tree.job import KIND
    from factwalk.tasks import open_run

    with open_run(path) as run:
        is_tree = run.status().kind == KIND
    if is_tree and (known := _researched(question.text, path)):
        yield known
        return
    walked = None
    facts = OverlaidGraph(graph, Overlay(hidden=_BOOKKEEPING)) if is_tree else graph
    for event in method(replace(question, strict=True), facts, model):
        if isinstance(event, Answer):
            walked = event
        else:
            yield event
    with open_run(path) as run:
        passages = kept(run)
    if walked and _rests_on_facts(walked):
        yield _with_quotes(walked, graph, passages)
        return
    if walked and not (walked.values or walked.notes or walked.alternatives):  # small talk
        yield walked
        return
    whole = (walked.restated or question.text) if walked else restated(question, model)
    reader = Reader.of(model, whole)
    found = from_faq(whole, graph, reader)
    # A passage does not know what day it is.
    if not found and not ((period := period_in(whole, question.today, model)) and period.depends_on_today):
        yield Remark("No fact fits. Reading the run's passages.")
        read = answer_of(read_at_once(whole, PassageSource(passages), reader, wary=True))
        found = replace(read, plan="The run's passages, since no fact fits")
        # A passage gives one member of a list. If a reading has that, it was the right reading.
        for reading in walked.alternatives if walked and read.grounded and read.values else ():
            if set(read.values) < set(reading.values):
                found = picks.answer_of(replace(question, text=whole), reading, graph)
                break
    if found and found.grounded:
        found = replace(found, question=question.text, restated=whole * (whole != question.text))
        yield _with_quotes(found, graph, passages)
        return
    reason = "No fact or passage of the run answers this."
    if walked and walked.alternatives:
        yield replace(walked, notes=[reason])
    else:
        yield from from_memory(question, model, reason)


def _researched(text: str, path: Path) -> "ResearchAnswer | None":
    """The run's own answer, if it has asked this very question."""
    from factwalk.researching.tree.outcome import outcome
    from factwalk.researching.tree.state import Tree
    from factwalk.researching.tree.steps import question_key
    from factwalk.tasks import open_run

    with open_run(path) as run:
        tree = Tree.of(run)
    for inquiry in tree.inquiries.values():
        if inquiry.verdict and inquiry.verdict.grounded and question_key(inquiry.text) == question_key(text):
            return replace(outcome(tree, at=inquiry.id).answer, question=text)
    return None


def _rests_on_facts(answer: Answer) -> bool:
    return answer.grounded and not _is_bookkeeping(answer)


def _is_bookkeeping(answer: Answer) -> bool:
    """The answer to a question that merely resembles this one is no answer."""
    return any(fact.subject.id.startswith("Question/") for fact in answer.evidence)


def _with_quotes(answer: Answer, graph: Graph, passages: "Sequence[Passage]" = ()) -> Answer:
    """Cite the sentences that the facts were taken from, under their document's title or else its file's."""
    facts = answer.evidence[:_FACTS_CITED] if answer.grounded else []
    origins = [
        o for of_fact in (graph.origins(facts) if facts else ()) for o in of_fact[:_QUOTES_A_FACT] if o.quote
    ]
    if not origins:
        return answer
    cited = (
        next((p.cite(quote) for p in passages if p.source == source and quote in p.text), None)
        or Citation(PureWindowsPath(source).name, source, quote)
        for source, _, quote in origins
    )
    return replace(answer, citations=list(dict.fromkeys([*answer.citations, *cited])))
