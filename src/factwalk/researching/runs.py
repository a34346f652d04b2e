"""The frame of every job's run: begin or resume it, follow it to its end, and open it to read."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from factwalk.answering.question import MAX_QUESTION_LENGTH
from factwalk.errors import Cancelled, InputError, ServiceError
from factwalk.models.base import Model
from factwalk.progress import OnProgress, Progress, ignore_progress
from factwalk.researching.earlier_runs import status_of
from factwalk.researching.pace import Course, Outlook, Pacer
from factwalk.researching.reader.judge import judge_for
from factwalk.sources import Source
from factwalk.tasks import (
    Budget,
    Changes,
    Finished,
    Orchestrator,
    RunEvent,
    Status,
    Task,
    View,
    default_run_path,
    open_run,
)
from factwalk.text import decoded

OnEvent = Callable[[RunEvent], None]


@dataclass(frozen=True)
class RunOptions:
    """Where and how a run works. None of it is part of what the run is, so a resume may change it all."""

    # By default a store under FACTWALK_HOME that the same research finds again.
    path: Path | None = None
    budget: Budget = field(default_factory=Budget)
    threads: int = 4
    cluster: str | None = None
    # What a cluster's workers open, since a model cannot be sent to them.
    model_address: str | None = None
    # A search or a model that failed last time is worth another try.
    retry_failed: bool = True
    cancel: threading.Event | None = None
    progress: OnProgress = ignore_progress
    # Hears how the run stands, with its latest results. Without it, `progress` hears the figures.
    outlook: Callable[[Outlook], None] | None = None


@dataclass(frozen=True)
class ResearchJob:
    """`identity` holds what else makes it the same research, such as the features that the user gave."""

    kind: str
    topic: str
    tasks: Sequence[Task]
    start: Changes
    course: Course
    identity: Mapping[str, Any] = field(default_factory=dict)
    # Whether its tasks use the reranker and the span reader, which are then fetched first.
    shortlists: bool = True


def checked_topic(text: str, what: str = "topic") -> str:
    """A question or topic on one line."""
    text = " ".join(decoded(text, what).split())
    if not any(map(str.isalnum, text)):
        raise InputError(f"The {what} is empty. Say in words what to research.")
    if len(text) > MAX_QUESTION_LENGTH:
        raise InputError(
            f"The {what} has {len(text):,} characters. Shorten it to {MAX_QUESTION_LENGTH:,} or fewer."
        )
    return text


def run_job(
    job: ResearchJob, source: Source, model: Model, options: RunOptions, on_event: OnEvent | None
) -> Status:
    """Raises `Cancelled` if the caller stopped it. A budget or a failed unit is in the status."""
    status = run_to_end(orchestrate(job, source, model, options), job.course, options, on_event)
    return unless_cancelled(status)


def run_to_end(run: Orchestrator, course: Course, options: RunOptions, on_event: OnEvent | None) -> Status:
    pacer = Pacer(course, options.outlook or (lambda outlook: options.progress(outlook.progress())))
    with closing(run.stream()) as events:
        for event in events:
            pacer(event)
            if on_event:
                on_event(event)
    assert isinstance(event, Finished)
    return event.status


def unless_cancelled(status: Status) -> Status:
    if status.reason == "cancelled":
        raise Cancelled("Stopped. What is done is kept, so the run can be resumed.")
    return status


@contextmanager
def open_job_run(path: str | os.PathLike[str], kind: str) -> Iterator[View]:
    """Any thread or process may read a run while it goes on."""
    with open_run(Path(path)) as graph:
        if (found := graph.status().kind) != kind:
            raise InputError(f"{path} is a run of {found or 'something else'}, and not of {kind}.")
        yield graph


def refuse_empty_failure(status: Status) -> None:
    """For a result with nothing in it, which must not pass for "nothing found" if a unit failed."""
    with open_run(status.path) as graph:
        if unit := next(iter(graph.units(failed=True)), None):
            raise ServiceError(f"{unit.error} Run it again to retry.")


def orchestrate(job: ResearchJob, source: Source, model: Model, options: RunOptions) -> Orchestrator:
    """An orchestrator for this job. A run that was begun with anything else is refused."""
    subject = "question" if job.kind == "research" else "topic"
    inputs = {subject: job.topic, "model": model.name, "sources": source.fingerprint(), **job.identity}
    path = options.path or default_run_path(job.kind, job.topic, inputs)
    if options.path:
        if change := _change(path, job.kind, inputs):
            raise InputError(
                f"The run {path} was begun {change}, and the two are not mixed. "
                "Give --run a new file to start afresh, or repeat the earlier command to resume."
            )
    elif not path.exists():
        _mention_earlier_run(path, job.kind, inputs, options.progress)
    run = Orchestrator(
        job.tasks,
        path,
        start=job.start,
        model=options.model_address if options.cluster and options.model_address else model,
        inputs=inputs,
        kind=job.kind,
        title=job.topic,
        budget=options.budget,
        threads=options.threads,
        cluster=options.cluster,
        retry_failed=options.retry_failed,
        cancel=options.cancel,
        progress=options.progress,
    )
    if job.shortlists:
        judge_for(model, job.topic, options.progress)
    return run


_CHANGES: dict[str, Callable[[Any], str]] = {
    "question": lambda old: f"with another question ({old!r})",
    "topic": lambda old: f"with another topic ({old!r})",
    "model": lambda old: f"with another model ({old})",
    "sources": lambda old: "with other sources, or its documents have changed since",
}


def _change(path: Path, kind: str, inputs: Mapping[str, Any]) -> str | None:
    """How the run at `path` differs, in the user's terms. The orchestrator checks all else."""
    if (status := status_of(path)) is None:
        return None
    if status.kind != kind:
        return f"by another command ({status.kind})" if status.kind else None
    differing = [key for key in _CHANGES if key in status.inputs and status.inputs[key] != inputs.get(key)]
    return " and ".join(_CHANGES[key](status.inputs[key]) for key in differing) or None


def _mention_earlier_run(path: Path, kind: str, inputs: Mapping[str, Any], progress: OnProgress) -> None:
    """Someone who repeats a command expects a resume, and should hear why it starts over."""
    stem = path.stem.rpartition("-")[0]
    for other in sorted(path.parent.glob("*.db"), reverse=True):
        if other.stem.rpartition("-")[0] == stem and (change := _change(other, kind, inputs)):
            progress(Progress(f"Starting a new run: the earlier one, {other}, was begun {change}."))
            return
