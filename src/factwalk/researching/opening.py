"""From addresses to an open source and model. What is cheap to check is checked before a model loads."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from factwalk.addresses import Address, open_graph_with
from factwalk.answering.preparing import shared_model
from factwalk.answering.source import GraphSource
from factwalk.errors import InputError
from factwalk.graphs.base import Graph
from factwalk.models.base import Model
from factwalk.progress import OnProgress, ignore_progress
from factwalk.settings import load_settings
from factwalk.sources import MixedSource, Source, open_sources
from factwalk.sources.files import existing
from factwalk.sources.opening import NO_SOURCE, as_locations, is_site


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
    progress: OnProgress = ignore_progress,
    **graph_settings: object,
) -> Iterator[tuple[Source, Model]]:
    """One source over all that is named, and the model. What was given open is left open.

    A graph is read only where it is named here: the graph setting is not a source. `graph_settings` say
    how its files are read, such as `dates`.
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
        if not isinstance(model, Model):
            with settings.naming_source("model"):
                model = shared_model(model or settings.model, settings.home, progress)
        parts = [*sources, *([] if graph is None else [GraphSource(graph, model)])]
        if to_open:
            opened = open_sources(
                locations,
                web=web,
                searxng=searxng,
                allow_hosts=allow_hosts,
                plugins=plugins,
                embedder=model.embedder,
                progress=progress,
            )
            parts.insert(0, stack.enter_context(opened))
        yield (parts[0] if len(parts) == 1 else MixedSource(parts)), model


def refuse_reading_the_run(graph: Graph | Address | None, run: Path | None) -> None:
    if run and isinstance(graph, str | os.PathLike) and os.path.realpath(graph) == os.path.realpath(run):
        raise InputError(f"{run} is both the graph to read and the run to write. Give --run another file.")


def input_files(source: Source) -> list[Path]:
    """The files that a source reads, which a report must not replace."""
    named = [document.source for document in source.documents()] + [s.source for s in source.skipped()]
    return [Path(name) for name in dict.fromkeys(named) if "://" not in name]
