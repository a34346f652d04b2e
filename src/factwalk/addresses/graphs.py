"""Opens the graph at an address, with its cache, its corrections and the overlay."""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import replace
from pathlib import Path

from factwalk.addresses import Address
from factwalk.addresses.graph_backends import GRAPH_OPENERS, graph_choices, graph_opener, is_built_in
from factwalk.addresses.graph_paths import graph_path
from factwalk.errors import InputError
from factwalk.external.plugins import call_opener
from factwalk.external.secrets import without_secrets
from factwalk.files.approvals import refuse_withheld
from factwalk.files.caches import note_origin, remove_orphans
from factwalk.files.permissions import private_home
from factwalk.graphs.base import Graph
from factwalk.graphs.curation.live import curated
from factwalk.graphs.curation_file import Curation
from factwalk.progress import OnProgress, ignore_progress, print_notice
from factwalk.settings import Settings, load_settings


def open_graph(
    address: Address = "demo",
    *,
    name: str | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    map: str | Sequence[str] | None = None,
    progress: OnProgress = ignore_progress,
) -> Graph:
    """Open "demo", a store (*.db), a file, a folder, a database or a plugin's address. The caller closes it.

    `name` is the node property to show as the name. The other keywords say how to read a file.
    A `Path` always means a file. Its corrections, and the overlay in factwalk.toml, are laid over the graph.
    """
    settings = replace(load_settings(dates=dates, decimal=decimal, encoding=encoding, map=map), name=name)
    return open_graph_with(settings, address, progress)


def open_graph_with(
    settings: Settings, address: Address | None = None, progress: OnProgress = ignore_progress
) -> Graph:
    """The graph at `address`, or else the settings' own, opened as the settings say."""
    address = settings.graph if address is None else address
    text = os.fspath(address)
    if not text.strip():
        raise InputError(f"The graph's address is empty. {graph_choices()}")
    refuse_withheld(text, "graph")
    opener = graph_opener(address)
    if settings.overlay is None:
        return _opened(opener, text, settings, progress)
    from factwalk.graphs.overlay import OverlaidGraph, Overlay
    from factwalk.graphs.overlay.checks import check_hidden
    from factwalk.graphs.overlay.notices import discreet

    overlay = Overlay.of(settings)
    with ExitStack() as on_failure:
        inner = on_failure.enter_context(_opened(opener, text, settings, discreet(progress, overlay)))
        check_hidden(inner, overlay, progress)
        graph = OverlaidGraph(inner, overlay)
        on_failure.pop_all()
    graph.cache = inner.cache
    return graph


def opened_graph(
    graph: Graph | Address | None, name: str | None = None, progress: OnProgress | None = None
) -> AbstractContextManager[Graph]:
    """For a function that takes a graph or its address. Only one that was opened here is closed."""
    if isinstance(graph, Graph):
        return nullcontext(graph)
    settings = load_settings(graph=graph, name=name)
    with settings.naming_source("graph"):
        return open_graph_with(settings, graph, progress or print_notice)


def _opened(opener: Callable[..., Graph], address: str, settings: Settings, progress: OnProgress) -> Graph:
    home = private_home(settings.home)
    offered: dict[str, object] = {"name": settings.name, "home": home, "progress": progress}
    if is_built_in(opener):
        offered["settings"] = settings
    try:
        graph = _with_cache(call_opener(opener, address, Graph, **offered), address, home)
        with ExitStack() as on_failure:
            on_failure.enter_context(graph)
            graph = curated(graph, _curation(address, home, progress))
            on_failure.pop_all()
        return graph
    finally:
        if remove_orphans(home):
            # Most commands need not wait for this to load.
            from factwalk.sources.orphans import tidy_home

            tidy_home(home)


def _with_cache(graph: Graph, address: str, home: Path) -> Graph:
    if graph.cache is None:
        place = path.resolve() if (path := graph_path(address)) else address
        graph.cache = home / "graphs" / f"at-{hashlib.sha256(os.fsencode(place)).hexdigest()[:16]}"
        note_origin(graph.cache, [str(place) if path else without_secrets(address)], [place] if path else [])
    return graph


def _curation(address: str, home: Path, progress: OnProgress) -> Curation:
    if address.lower() in GRAPH_OPENERS or not (path := graph_path(address)):
        return Curation.of_address(address.lower() if address.lower() in GRAPH_OPENERS else address, home)
    return Curation.of_file(path, home, progress)
