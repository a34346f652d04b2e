"""The two methods for documents. Each yields events that end in a `ResearchAnswer` with its usage."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from factwalk.events import Event, Remark
from factwalk.metering import Meter, current_meter
from factwalk.models.base import Model
from factwalk.researching.answers import ResearchAnswer
from factwalk.researching.reader import Reader
from factwalk.researching.runs import RunOptions, checked_topic, orchestrate, unless_cancelled
from factwalk.researching.tree import retrieval, steps
from factwalk.researching.tree.accounts import points_in
from factwalk.researching.tree.findings import findings_in
from factwalk.researching.tree.job import finished, tree_job
from factwalk.researching.tree.outcome import outcome
from factwalk.researching.tree.records import SUPPORTED, Inquiry, InquiryCase, Retrieval, TreeBranch
from factwalk.researching.tree.state import Tree
from factwalk.researching.tree.work import ROOT, roll_up
from factwalk.sources import Source
from factwalk.tasks import Finished, UnitStarted

_RAG_PASSAGES = 5
# With one chance to read, the model gets twice its budget, which mostly holds the five passages whole.
_RAG_SHARE = 2.0
_FIRMLY_BELIEVED = 0.8


def research(
    question: str, source: Source, model: Model, *, run: Path | None = None, budget: int | None = None
) -> Iterator[Event]:
    """The question tree. Without `run`, its store is temporary."""
    began = time.perf_counter()
    with ExitStack() as stack:
        path = (
            run
            or Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))) / "run.db"
        )
        options = RunOptions(path, threads=model.concurrency, cancel=current_meter().cancel)
        job = tree_job(question, source, model, budget)
        with closing(orchestrate(job, source, model, options).stream()) as events:
            for event in events:
                if isinstance(event, UnitStarted) and event.task == "retrieve":
                    yield Remark(f"Looking up: {event.unit.input[0]}")
        assert isinstance(event, Finished)
        answer = finished(unless_cancelled(event.status)).answer
    yield replace(answer, run=run, usage=replace(answer.usage, seconds=round(time.perf_counter() - began, 3)))


def rag(question: str, source: Source, model: Model) -> Iterator[Event]:
    """One retrieval of five passages and one answer, with the tree's own ranking and reading."""
    began = time.perf_counter()
    with Meter(cancel=current_meter().cancel).running() as meter:
        question = checked_topic(question, "question")
        case = read_at_once(question, source, Reader.of(model, question))
    answer = answer_of(case, [f"Skipped {skipped}" for skipped in source.skipped()])
    yield replace(answer, usage=replace(meter.usage, seconds=round(time.perf_counter() - began, 3)))


def read_at_once(question: str, source: Source, reader: Reader, wary: bool = False) -> InquiryCase:
    """A tree of one question, held in memory, after one search and its reading.

    Be `wary` of a question that the facts could not answer, since the passages seldom can.
    """
    chosen = retrieval.best(question, retrieval.search(source, question), reader.judge, _RAG_PASSAGES)
    found = Retrieval(question, tuple((passage.id, relevance) for passage, relevance in chosen))
    root = Inquiry(TreeBranch(ROOT, question), found)
    case = Tree([root], {passage.id: passage for passage, _ in chosen}, {}).case(root)
    is_open = chosen and steps.is_open(question, reader, surely=wary)
    findings = points_in(case, reader) if is_open else findings_in(case, reader, _RAG_SHARE)
    # A rival stands or falls with the answer. Alone, either would hide that the sources disagree.
    if wary and not is_open and findings and findings[0].confidence < SUPPORTED + _FIRMLY_BELIEVED:
        findings = []
    return replace(case, inquiry=replace(root, findings=tuple(findings)))


def answer_of(case: InquiryCase, notes: Sequence[str] = ()) -> ResearchAnswer:
    root = replace(case.inquiry, verdict=replace(roll_up(case, None), basis=case.basis))
    return outcome(Tree([root], case.passages, {}), notes).answer
