"""What research may read. The operator names it, and clients pick by id."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from factwalk.addresses import Address
from factwalk.answering.source import GraphSource
from factwalk.api import Opener
from factwalk.errors import InputError
from factwalk.external.secrets import lasting_part, without_password
from factwalk.files.caches import copies
from factwalk.files.paths import user_path
from factwalk.models.base import Model
from factwalk.progress import OnProgress
from factwalk.server.failures import NotFound
from factwalk.server.served.graphs import ServedGraph, opaque_id
from factwalk.settings import Settings
from factwalk.sources import Source


@dataclass(frozen=True)
class Materials:
    """As for `factwalk research`. With `graphs`, research may also ask the graphs that are served."""

    docs: Sequence[Address] = ()
    web: bool | None = None
    searxng: str | None = None
    allow_hosts: Sequence[str] = ()
    plugins: Sequence[str] = ()
    graphs: bool = False


class Shelf:
    """Sources are opened for each run, so that it reads the documents as they are then."""

    def __init__(self, materials: Materials, graphs: Sequence[ServedGraph], settings: Settings) -> None:
        self._materials, self._settings = materials, settings
        self._docs = {opaque_id("docs", lasting_part(place)): place for place in map(_place, materials.docs)}
        self._plugins = {opaque_id("plugin", lasting_part(name)): name for name in materials.plugins}
        self._graphs = {graph.id: graph for graph in graphs if materials.graphs}
        web = bool(materials.searxng) if materials.web is None else materials.web
        self.labels = {
            **{id: _label(place) for id, place in self._docs.items()},
            **{id: name.partition(":")[0] for id, name in self._plugins.items()},
            **({"web": "the web"} if web else {}),
            **{id: graph.label for id, graph in self._graphs.items()},
        }

    def picked(self, ids: Sequence[str] | None) -> list[str]:
        if not self.labels:
            raise InputError("This server has no sources to research. Start it with --docs or --web.")
        if ids is not None and not ids:
            raise InputError("There is no source to read. Choose at least one.")
        if not self.labels.keys() >= set(ids or ()):
            raise NotFound("This server has no such source. Give ids from /api/config.")
        return [id for id in self.labels if ids is None or id in ids]

    def fingerprints(self, home: Path) -> set[str]:
        """Those of the server's documents, or some of them, when any command last read them."""
        places = set(map(without_password, self._docs.values()))
        return {one.fingerprint for one in copies(home) if one.fingerprint and places >= set(one.sources)}

    @contextmanager
    def opened(self, ids: Sequence[str], model: Model, progress: OnProgress) -> Iterator[Source]:
        with Opener(self._settings, progress).materials(
            docs=[self._docs[id] for id in ids if id in self._docs],
            web="web" in ids,
            searxng=self._materials.searxng,
            allow_hosts=self._materials.allow_hosts,
            plugins=[self._plugins[id] for id in ids if id in self._plugins],
            sources=[GraphSource(self._graphs[id].current(), model) for id in ids if id in self._graphs],
            model=model,
        ) as (source, _):
            yield source


def _place(location: Address) -> str:
    if "://" in (text := os.fspath(location)):
        return text
    path = user_path(text)
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        raise InputError(f"{text} does not exist. Pass --docs a file, a folder or a site.")
    return str(path.resolve())


def _label(place: str) -> str:
    return urlsplit(place).hostname or "a site" if "://" in place else Path(place).name
