"""Trials on a Dask cluster, whose workers each open the graph and load the model once."""

import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from factwalk.api import Opener
from factwalk.errors import FactwalkError, InputError, described
from factwalk.evaluation.manifest import RunSettings, describe_graph
from factwalk.evaluation.methods import method_on, open_documents
from factwalk.evaluation.trial import Outcome, Trial, attempt, lost
from factwalk.files.paths import user_path
from factwalk.graphs.base import Graph
from factwalk.models.base import Model
from factwalk.settings import Settings, load_settings
from factwalk.tasks.workers.cluster import Cluster
from factwalk.tasks.workers.worker import model_key, once_per_process, worker_model

if TYPE_CHECKING:
    from factwalk.sources import Source

_SECONDS_BETWEEN_CHECKS = 0.5
_SHARE = "Use a file system that all machines share, or a copy at that path on each."


@dataclass(frozen=True)
class _Inputs:
    """What a worker needs to see the graph and the documents as this machine does."""

    # By a question's own graph, or "" for the run's: how to open it, and its hash.
    graphs: dict[str, tuple[Settings, str | None]]
    docs: tuple[str, ...]
    fingerprint: str | None
    # A worker outlives a run, and the next run's graph may differ at the same address.
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    def open_graph(self, own: str) -> Graph:
        settings, sha256 = self.graphs[own]
        if sha256 is not None and describe_graph(settings.graph)["sha256"] != sha256:
            raise InputError(f"A worker does not have the same graph at {settings.graph}. {_SHARE}")
        return Opener(replace(settings, home=load_settings().home)).graph(settings.graph)

    def open_documents(self, model: Model) -> "Source":
        source = open_documents(self.docs, model)
        if source.fingerprint() != self.fingerprint:
            source.close()
            raise InputError(f"A worker does not have the same documents at {', '.join(self.docs)}. {_SHARE}")
        return source


def run_on_cluster(
    cluster: Cluster, trials: Sequence[Trial], graph: str, manifest: dict[str, Any], settings: RunSettings
) -> Iterator[list[Outcome]]:
    """The trials' outcomes as they come, one model after the other."""
    docs = tuple(place if "://" in place else _absolute(place) for place in settings.docs or ())
    hashes = {known["address"]: known["sha256"] for known in (manifest["graph"], *manifest["graphs"])}
    graphs = {}
    for own in dict.fromkeys(trial.graph for trial in trials):
        address = own or graph
        sha256 = hashes.get(address)
        is_file = sha256 is not None and address.lower() != "demo"
        graphs[own] = settings.for_graph(_absolute(address) if is_file else address), sha256
    shared = _Inputs(graphs, docs, manifest["documents"])
    models = list(dict.fromkeys(trial.variant.model for trial in trials))
    try:
        for model in models:
            yield from _results(
                cluster, [trial for trial in trials if trial.variant.model == model], shared, settings
            )
            if model != models[-1]:
                cluster.release(model_key(model))
    finally:
        with suppress(FactwalkError):
            for own in graphs:
                cluster.release(f"{shared.key} {own}")
            for model in models if docs else ():
                cluster.release(shared.key + model)


def _absolute(path: str) -> str:
    return str(user_path(path).absolute())


def _results(
    cluster: Cluster, trials: list[Trial], inputs: _Inputs, settings: RunSettings
) -> Iterator[list[Outcome]]:
    running: dict[Future[list[Outcome]], Trial] = {}
    waiting = trials[::-1]
    while waiting or running:
        size = cluster.size
        while waiting and len(running) < size:
            trial = waiting.pop()
            running[cluster.submit(_attempt_remotely, trial, inputs, settings)] = trial
        for future in wait(running, _SECONDS_BETWEEN_CHECKS, FIRST_COMPLETED).done:
            trial = running.pop(future)
            try:
                result = cluster.result(future)
            except FactwalkError:
                raise
            except Exception as error:  # Dask gives up on a call that has killed several workers.
                result = lost(trial, described(error))
            yield result


def _attempt_remotely(trial: Trial, inputs: _Inputs, settings: RunSettings) -> list[Outcome]:
    graph = once_per_process(f"{inputs.key} {trial.graph}", lambda: inputs.open_graph(trial.graph))
    address = trial.variant.model
    model = worker_model(address)
    source = (
        once_per_process(inputs.key + address, lambda: inputs.open_documents(model)) if inputs.docs else None
    )
    return attempt(trial, method_on(trial.variant.method, source), graph, model, settings)
