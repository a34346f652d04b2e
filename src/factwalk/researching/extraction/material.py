"""What an extraction reads: documents, sites, the pages that a search finds, and a graph."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from factwalk.addresses import Address
from factwalk.addresses.graph_paths import graph_path
from factwalk.addresses.graphs import open_graph_with
from factwalk.errors import InputError
from factwalk.graphs.base import Graph
from factwalk.progress import OnProgress
from factwalk.researching.opening import refuse_reading_the_run
from factwalk.researching.runs import checked_topic
from factwalk.settings import Settings
from factwalk.sources import Skipped
from factwalk.sources.corpus import Corpus
from factwalk.sources.places import as_locations, is_site
from factwalk.sources.scope import Scope


@dataclass(frozen=True)
class Material:
    corpus: Corpus | None
    graph: Graph | None

    @property
    def name(self) -> str:
        return ", ".join(part.name for part in (self.corpus, self.graph) if part is not None)

    @property
    def files(self) -> Sequence[Path]:
        return self.corpus.files if self.corpus else ()

    @property
    def remote(self) -> Sequence[str]:
        """Its sites and searches."""
        return self.corpus.remote if self.corpus else ()

    def skipped(self) -> list[Skipped]:
        return self.corpus.skipped() if self.corpus else []

    def covers(self, document: str, found_by: Sequence[str] = ()) -> bool:
        """Whether the document would be among these if it still existed."""
        if is_site(document):
            hosts = {_host(place) for place in self.remote if is_site(place)}
            return _host(document) in hosts or (bool(found_by) and set(found_by) <= set(self.remote))
        return any(is_within(document, root) for root in (self.corpus.roots if self.corpus else ()))


def is_within(document: str, place: str) -> bool:
    """A record's id is its file's, with more after a "#"."""
    place = place.rstrip("/" + os.sep)
    return document.startswith(place) and document[len(place) :][:1] in ("", "/", os.sep, "#")


def _host(url: str) -> str:
    return urlsplit(url).netloc.lower().removeprefix("www.")


@contextmanager
def open_material(
    settings: Settings,
    progress: OnProgress,
    *,
    docs: Address | Sequence[Address] | None = None,
    topic: str | None = None,
    web: bool | None = None,
    searxng: str | None = None,
    allow_hosts: Sequence[str] | None = None,
    graph: Graph | Address | None = None,
    run: Path | None = None,
) -> Iterator[Material]:
    """`topic` is what the web is searched for. A graph that was given open is left open."""
    locations, web = as_locations(docs), bool(searxng) if web is None else web
    if topic is not None and not web:
        raise InputError(f"A topic is what --web searches for. To read files or a site, pass --docs {topic}.")
    if web and topic is None and not any(map(is_site, locations)):
        raise InputError('Say what to search the web for, as in: factwalk extract "tidal mills" --web')
    if not (locations or web or graph is not None):
        raise InputError(
            "There is nothing to extract from. Pass --docs with a file, a folder or a site, "
            "a topic with --web, or --graph."
        )
    refuse_reading_the_run(graph, run)
    address = os.fspath(graph) if isinstance(graph, str | os.PathLike) else ""
    if address.endswith(".db") and not is_site(address) and graph_path(address) is None:
        raise InputError(f"{graph} does not exist. --graph is read: name the store to write with --run.")
    results, settings = None, replace(settings, allow_hosts=tuple(allow_hosts or settings.allow_hosts))
    if topic is not None:
        from factwalk.sources.web.results import WebResults

        results = WebResults(checked_topic(topic), searxng or settings.searxng, settings.allow_hosts)
    with ExitStack() as stack:
        if graph is not None and not isinstance(graph, Graph):
            graph = stack.enter_context(open_graph_with(settings, graph, progress))
        corpus = None
        if locations or results:
            corpus = stack.enter_context(
                Corpus(
                    locations,
                    settings.home,
                    results=results,
                    scope=Scope.of(settings),
                    progress=progress,
                )
            )
        yield Material(corpus, graph)
