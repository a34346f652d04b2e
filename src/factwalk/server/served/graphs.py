"""A graph that the operator configured, kept up to date with its files."""

import hashlib
import os
import threading
import time
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, TypeVar, cast

from factwalk.addresses import Address
from factwalk.addresses.graph_backends import GRAPH_OPENERS
from factwalk.addresses.graph_paths import graph_path, store_path
from factwalk.api import Opener
from factwalk.errors import InputError, ServiceError
from factwalk.external.secrets import lasting_part
from factwalk.graphs.base import Graph
from factwalk.graphs.overlay import Overlay
from factwalk.graphs.overlay.notices import without_hidden
from factwalk.metering import current_meter
from factwalk.progress import OnProgress, ignore_progress
from factwalk.settings import Settings

_Value = TypeVar("_Value")

# A database server does not say when it has changed.
_SECONDS_REMEMBERED = 300
# A file that changed this recently may change again and keep its time stamp.
_CLOCK_GRAIN = 2.0


def opaque_id(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode("utf-8", "backslashreplace")).hexdigest()[:12]


def hidden(settings: Settings) -> object:
    """What the overlay hides, as it was written."""
    return settings.overlay.get("hidden") if isinstance(settings.overlay, dict) else None


class ServedGraph:
    """`current()` is the graph as it is now. A `Graph` given as an object stays its owner's to close."""

    def __init__(self, source: Graph | Address, settings: Settings) -> None:
        self._source, self._settings = source, settings
        self._graph = source if isinstance(source, Graph) else None
        self.path = None if isinstance(source, Graph) else _path_of(source)
        self._opened_as: Hashable = None
        self._opening, self._describing = threading.Lock(), threading.RLock()
        self._descriptions: dict[Hashable, tuple[Hashable, Any]] = {}
        self.label = source.name if isinstance(source, Graph) else ""
        place = source.name if isinstance(source, Graph) else lasting_part(os.fspath(source))
        # What is hidden is part of the id, so that conversations from before it was hidden are not served.
        self.id = opaque_id("graph", str(self.path or place), hidden(settings))

    def current(self, progress: OnProgress = ignore_progress) -> Graph:
        if isinstance(self._source, Graph):
            return self._source
        while not self._opening.acquire(timeout=0.1):
            current_meter().check()
        try:
            identity = self._identity()
            if self._graph is None or identity != self._opened_as:
                # Once it has been opened, errors go to clients, who are told no folder of an absolute path.
                self._reopen(self.path if self.path and self._graph else self._source, progress)
                self._opened_as = identity
            return cast(Graph, self._graph)
        finally:
            self._opening.release()

    def described(self, key: Hashable, describe: Callable[[Graph], _Value]) -> _Value:
        """`describe` of a snapshot, worked out once for each state of the graph."""
        with self._describing:
            state = _stamps(self._files()) if self.path else time.monotonic() // _SECONDS_REMEMBERED
            # A correction shows at once, whoever made it.
            curation = self.current().curation
            version = state, _stamps([curation.path] if curation else [])
            if key not in self._descriptions or self._descriptions[key][0] != version:
                with self.current().snapshot() as view:
                    self._descriptions[key] = version, describe(view)
            return cast(_Value, self._descriptions[key][1])

    def close(self) -> None:
        if self._graph is not None and self._graph is not self._source:
            self._graph.close()

    def _reopen(self, address: Address, progress: OnProgress) -> None:
        # A store that is closed still finishes the questions that are reading it.
        self.close()
        try:
            self._graph = Opener(self._settings, progress).graph(address)
        except InputError as error:
            if self._graph is None:
                raise
            cause = without_hidden(str(error), Overlay.of(self._settings))
            raise ServiceError(f"The graph has changed and cannot be read now. {cause}") from error
        self.label = self.label or self._graph.name

    def _identity(self) -> Hashable:
        """Changes when the graph must be opened again. An open store sees imports by itself."""
        if self.path is None:
            return None
        if store_path(str(self.path)):
            return tuple(stamp[0] for stamp in _stamps([self.path]))
        return _stamps(self._files())

    def _files(self) -> list[Path]:
        path = cast(Path, self.path)
        try:
            return sorted(path.iterdir())
        except OSError:
            return [path, Path(f"{path.resolve()}-wal")]


def _stamps(paths: list[Path]) -> tuple[tuple[float, ...], ...]:
    stamps = []
    for path in paths:
        try:
            status = path.stat()
        except OSError:
            continue
        unsure = time.time() if abs(time.time() - status.st_mtime) < _CLOCK_GRAIN else 0
        # Opening a store makes an empty log, which is no change.
        if status.st_size:
            stamps.append((status.st_ino, status.st_size, status.st_mtime_ns, unsure))
    return tuple(stamps)


def _path_of(address: Address) -> Path | None:
    if not isinstance(address, str):
        return Path(address).absolute()
    if address.lower() in GRAPH_OPENERS or not address.strip():
        return None
    path = graph_path(address)
    return path and path.absolute()
