"""Trials on a Dask cluster, whose workers each open the graph and load the model once."""

import os
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from factwalk.addresses import open_graph_with
from factwalk.answering.methods import find_method
from factwalk.errors import FactwalkError, InputError
from factwalk.evaluation.folder import Result
from factwalk.evaluation.manifest import RunSettings, _describe_graph
from factwalk.evaluation.trial import Trial, attempt, lost
from factwalk.graphs.base import Graph
from factwalk.settings import Settings, load_settings
from factwalk.tasks.cluster import Cluster, model_key, worker_model
from factwalk.tasks.working import described, once_per_process

_SECONDS_BETWEEN_CHECKS = 0.5


@dataclass(frozen=True)
class _SharedGraph:
    """What a worker needs to see the graph as this machine does."""

    settings: Settings
    sha256: str | None
    # A worker outlives a run, and the next run's graph may differ at the same address.
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    def open(self) -> Graph:
        address = self.settings.graph
        if self.sha256 is not None and _describe_graph(address)["sha256"] != self.sha256:
            raise InputError(
                f"A worker does not have the same graph at {address}. Put it on a file system that all "
                "machines share, or copy it to that path on each."
            )
        return open_graph_with(replace(self.settings, home=load_settings().home))


def run_on_cluster(
    cluster: Cluster, trials: Sequence[Trial], graph: str, manifest: dict[str, Any], settings: RunSettings
) -> Iterator[Result]:
    """The trials' results as they come, one model after the other."""
    sha256 = manifest["graph"]["sha256"]
    if sha256 is not None and graph.lower() != "demo":
        graph = os.path.abspath(os.path.expanduser(graph))  # noqa: PTH100, PTH111
    shared = _SharedGraph(replace(load_settings(), graph=graph, name=settings.name), sha256)
    models = list(dict.fromkeys(trial.model for trial in trials))
    try:
        for model in models:
            yield from _results(
                cluster, [trial for trial in trials if trial.model == model], shared, settings
            )
            if model != models[-1]:
                cluster.release(model_key(model))
    finally:
        with suppress(FactwalkError):
            cluster.release(shared.key)


def _results(
    cluster: Cluster, trials: list[Trial], graph: _SharedGraph, settings: RunSettings
) -> Iterator[Result]:
    running: dict[Future[Result], Trial] = {}
    waiting = trials[::-1]
    while waiting or running:
        size = cluster.size
        while waiting and len(running) < size:
            trial = waiting.pop()
            running[cluster.submit(_attempt_remotely, trial, graph, settings)] = trial
        for future in wait(running, _SECONDS_BETWEEN_CHECKS, FIRST_COMPLETED).done:
            trial = running.pop(future)
            try:
                result = cluster.result(future)
            except FactwalkError:
                raise
            except Exception as error:  # Dask gives up on a call that has killed several workers.
                result = lost(trial, described(error))
            yield result


def _attempt_remotely(trial: Trial, graph: _SharedGraph, settings: RunSettings) -> Result:
    method, opened = find_method(trial.method), once_per_process(graph.key, graph.open)
    return attempt(trial, method, opened, worker_model(trial.model), settings)
