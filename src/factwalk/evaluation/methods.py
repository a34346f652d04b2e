"""The methods that a run can compare: those that walk a graph, and those that read documents."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from factwalk.answering.question import Method, Question
from factwalk.api import open_method
from factwalk.errors import InputError
from factwalk.events import Answer, Event
from factwalk.graphs.base import Graph
from factwalk.metering import current_meter
from factwalk.models.base import Model
from factwalk.progress import OnProgress, ignore_progress

if TYPE_CHECKING:
    from factwalk.sources import Source

READING_METHODS = ("research", "rag")


def check_methods(names: Sequence[str], docs: Sequence[str] | None) -> None:
    """Raise `InputError` for an unknown method, or documents that are missing or that none would read."""
    reading = [name for name in names if name in READING_METHODS]
    if reading and not docs:
        raise InputError(f"The method {reading[0]} reads documents. Pass --docs with a file or a folder.")
    if docs and not reading:
        raise InputError("None of these methods reads --docs. Add --method research or --method rag.")
    for name in names:
        if name not in reading:
            open_method(name)


def open_documents(
    docs: Sequence[str], model: Model | None, progress: OnProgress = ignore_progress
) -> "Source":
    """With a model, also load all that reading needs, so that the first answer's time leaves it out."""
    from factwalk.researching.reader.judge import judge_for
    from factwalk.sources.opener import open_sources

    if model:
        judge_for(model, "What is it?", progress)
    return open_sources(docs, embedder=model.embedder if model else None, progress=progress)


def method_on(name: str, source: "Source | None") -> Method:
    if source is None or name not in READING_METHODS:
        return open_method(name)
    from factwalk.researching import methods

    def read(question: Question, graph: Graph, model: Model) -> Iterator[Event]:
        for event in (methods.rag if name == "rag" else methods.research)(question.text, source, model):
            if isinstance(event, Answer):
                # These methods meter themselves, and the caller reports its own meter.
                vars(current_meter().usage).update(asdict(event.usage))
            yield event

    return read
