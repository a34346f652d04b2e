"""From addresses to an open source and model. What is cheap to check is checked before a model loads."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from factwalk.addresses import Address
from factwalk.addresses.graph_paths import graph_files
from factwalk.addresses.graphs import open_graph_with
from factwalk.answering.inputs import shared_model
from factwalk.answering.source import GraphSource
from factwalk.errors import InputError
from factwalk.graphs.base import Graph
from factwalk.models.base import Model, Prompt, Schema
from factwalk.models.encoders.embedder import embedder_if_available
from factwalk.progress import OnProgress, Progress, ignore_progress
from factwalk.researching.earlier_runs import begun_with_smaller_model, may_keep_its_model
from factwalk.settings import SMALLER_MODEL, load_settings
from factwalk.sources import MixedSource, Source, open_sources
from factwalk.sources.files import existing
from factwalk.sources.opener import NO_SOURCE
from factwalk.sources.places import as_locations, is_site


@contextmanager
def open_materials(
    *,
    docs: Address | Sequence[Address] | None = None,
    web: bool | None = None,
    searxng: str | None = None,
    allow_hosts: Sequence[str] | None = None,
    plugins: Sequence[str] | None = None,
    graph: Graph | Address | None = None,
    name: str | None = None,
    sources: Sequence[Source] = (),
    model: Model | Address | None = None,
    run: Path | None = None,
    job: tuple[str, str] | None = None,
    progress: OnProgress = ignore_progress,
    **graph_settings: object,
) -> Iterator[tuple[Source, Model]]:
    """One source over all that is named, and the model. What was given open is left open.

    A graph is read only where it is named here: the graph setting is not a source. `graph_settings` say
    how files and sites are read, as `dates`. `job` is the kind and topic of the run that they are for.
    """
    settings = load_settings(model=None if isinstance(model, Model) else model, name=name, **graph_settings)
    locations = as_locations(docs)
    to_open = bool(locations or web or plugins or (searxng and web is None))
    if not (to_open or sources or graph is not None):
        raise InputError(NO_SOURCE)
    for location in locations:
        if not is_site(location):
            existing(location)
    refuse_reading_the_run(graph, run)
    with ExitStack() as stack:
        if graph is not None and not isinstance(graph, Graph):
            graph = stack.enter_context(open_graph_with(settings, graph, progress))
        earlier = begun_with_smaller_model(*job, run) if job and may_keep_its_model(model, settings) else []

        def open_model(address: Address) -> Model:
            with settings.naming_source("model"):
                return shared_model(address, settings.home, progress)

        def mixed(reader: Model) -> Source:
            parts = [*sources, *([] if graph is None else [GraphSource(graph, reader)])]
            return parts[0] if len(parts) == 1 else MixedSource(parts)

        if not isinstance(model, Model):
            # Only the sources can say whether an earlier run is this one, and so which model to load.
            model = _Undecided(settings.home, progress) if earlier else open_model(model or settings.model)
        if to_open:
            opened = open_sources(
                locations,
                web=web,
                searxng=searxng,
                allow_hosts=allow_hosts,
                plugins=plugins,
                include=settings.site_include,
                exclude=settings.site_exclude,
                render=settings.site_render,
                embedder=model.embedder,
                progress=progress,
            )
            sources = [stack.enter_context(opened), *sources]
        if earlier:
            same = mixed(model).fingerprint() in (status.inputs.get("sources") for status in earlier)
            if same:
                progress(Progress(f"Going on with {SMALLER_MODEL}, with which this run was begun."))
            model = open_model(SMALLER_MODEL if same else settings.model)
        yield mixed(model), model


class _Undecided(Model):
    """Stands for either embedded model while the sources are opened, which takes only their embedder."""

    def __init__(self, home: Path, progress: OnProgress) -> None:
        self.embedder = embedder_if_available(home, progress)

    def generate(self, prompt: Prompt, max_tokens: int, schema: Schema | None) -> Iterator[str]:
        raise NotImplementedError


def refuse_reading_the_run(graph: Graph | Address | None, run: Path | None) -> None:
    if run and isinstance(graph, str | os.PathLike) and os.path.realpath(graph) == os.path.realpath(run):
        raise InputError(f"{run} is both the graph to read and the run to write. Give --run another file.")


def input_files(source: Source, graph: Graph | Address | None = None) -> list[Path]:
    """The files that a source and a graph read, which a report must not replace."""
    named = [document.source for document in source.documents()] + [s.source for s in source.skipped()]
    return [Path(name) for name in dict.fromkeys(named) if "://" not in name] + graph_files(graph)
