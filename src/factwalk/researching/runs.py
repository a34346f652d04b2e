"""Opens the run of a research command, or resumes it if it is the same research."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from factwalk.answering.question import MAX_QUESTION_LENGTH
from factwalk.errors import InputError
from factwalk.models.base import Model
from factwalk.progress import OnProgress, Progress, ignore_progress
from factwalk.researching.earlier_runs import status_of
from factwalk.sources import Source
from factwalk.tasks import Budget, Changes, Orchestrator, Task, default_run_path
from factwalk.text import decoded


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


def orchestrate(
    kind: str,
    topic: str,
    tasks: Sequence[Task],
    source: Source,
    model: Model,
    options: RunOptions,
    *,
    start: Changes | None = None,
    identity: Mapping[str, Any] | None = None,
) -> Orchestrator:
    """An orchestrator for this research. A run that was begun with anything else is refused.

    `identity` holds what else makes it the same research, such as the features that the user gave.
    """
    subject = "question" if kind == "research" else "topic"
    inputs = {subject: topic, "model": model.name, "sources": source.fingerprint(), **(identity or {})}
    path = options.path or default_run_path(kind, topic, inputs)
    if options.path:
        if change := _change(path, kind, inputs):
            raise InputError(
                f"The run {path} was begun {change}, and the two are not mixed. "
                "Give --run a new file to start afresh, or repeat the earlier command to resume."
            )
    elif not path.exists():
        _mention_earlier_run(path, kind, inputs, options.progress)
    return Orchestrator(
        tasks,
        path,
        start=start,
        model=options.model_address if options.cluster and options.model_address else model,
        inputs=inputs,
        kind=kind,
        title=topic,
        budget=options.budget,
        threads=options.threads,
        cluster=options.cluster,
        retry_failed=options.retry_failed,
        cancel=options.cancel,
        progress=options.progress,
    )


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
