"""An open graph that follows its file of corrections and synonyms, whoever writes to it."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self, cast

from factwalk.errors import InputError
from factwalk.graphs.base import Graph
from factwalk.graphs.columns import Version
from factwalk.graphs.curation_file import Curation

if TYPE_CHECKING:
    from factwalk.graphs.curation.patch import Patch
    from factwalk.graphs.overlay import Overlay


@dataclass
class _State:
    """What one content of the file comes to on one version of the graph."""

    content: object
    stored: Version
    patch: "Patch"
    synonyms: "Overlay | None"
    version: Version = field(default_factory=Version)


def curated(graph: Graph, curation: Curation) -> Graph:
    """Closing the result closes `graph`."""
    graph.curation = curation
    curation.content()  # a damaged file is reported now
    return cast(Graph, LiveGraph(graph))


class LiveGraph:
    """A proxy, so that a back end keeps its own class and attributes. Without entries it only passes on."""

    stored: Graph

    def __init__(self, graph: Graph) -> None:
        vars(self).update(stored=graph, _states=[], _lock=threading.Lock())

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.stored)

    def __getattr__(self, name: str) -> Any:
        is_method = callable(getattr(Graph, name, None))
        return getattr(self._over(self.stored) if is_method else self.stored, name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self.stored, name, value)

    @contextmanager
    def snapshot(self) -> Iterator[Graph]:
        with self.stored.snapshot() as view:
            shown = self._over(view)
            shown.curation = self.stored.curation
            yield shown

    def patch(self) -> "Patch":
        with self.stored.snapshot() as view:
            return self._state(view, view.version()).patch

    def close(self) -> None:
        self.stored.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _over(self, graph: Graph) -> Graph:
        content = self.curation.content()
        if not (content.get("corrections") or content.get("synonyms")):
            return graph
        from factwalk.graphs.curation.graph import CorrectedGraph
        from factwalk.graphs.overlay import OverlaidGraph

        state = self._state(graph, version := graph.version())
        graph = CorrectedGraph(graph, state.patch, Version(state.version) if version.shape else state.version)
        return OverlaidGraph(graph, state.synonyms, graph.version()) if state.synonyms else graph

    def _state(self, graph: Graph, version: Version) -> _State:
        from factwalk.graphs.curation.entries import corrections_in, synonyms_in
        from factwalk.graphs.curation.patch import Patch
        from factwalk.graphs.overlay import Overlay

        content, stored = self.curation.content(), version.shape or version
        with self._lock:
            if not any(state.content is content and state.stored is stored for state in self._states):
                tables = [defaultdict[str, tuple[str, ...]](tuple) for _ in range(2)]
                for one in (synonyms := synonyms_in(self.curation)):
                    tables[one.is_relation][one.name] += (one.synonym,)
                overlay = Overlay(synonyms=tables[False], wording=tables[True]) if synonyms else None
                self._states[:] = [
                    _State(content, stored, Patch(graph, corrections_in(self.curation)), overlay)
                ]
            return cast(_State, self._states[0])


def curation_of(graph: Graph) -> Curation:
    if graph.curation is None:
        raise InputError(f"{graph.name} has no place for corrections and lessons. Open it with open_graph.")
    return graph.curation


def live_in(graph: Graph) -> LiveGraph | None:
    """The proxy in a graph that `open_graph` gave."""
    inner: object = getattr(graph, "beneath", graph)
    return inner if type(inner) is LiveGraph else None
