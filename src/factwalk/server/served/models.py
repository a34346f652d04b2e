"""A model that the operator configured. It loads in the background, while clients watch."""

import os
import threading
from dataclasses import asdict, replace
from pathlib import Path

from factwalk.addresses import Address
from factwalk.api import Opener
from factwalk.errors import ServiceError
from factwalk.metering import Meter, current_meter
from factwalk.models.base import Model
from factwalk.progress import OnProgress, Progress, ignore_progress
from factwalk.server.failures import Json, log, problem
from factwalk.server.jobs import WaitingLine
from factwalk.server.served.graphs import opaque_id
from factwalk.server.served.places import without_paths

_POLL = 0.2


class ServedModel:
    """A `Model` given as an object stays its owner's to close. One that failed to load is tried again."""

    def __init__(self, source: Model | Address, queue: int, opener: Opener) -> None:
        self._source, self._opener = source, opener
        self.model = source if isinstance(source, Model) else None
        address = source.name if isinstance(source, Model) else os.fspath(source)
        self.id, self.label = opaque_id("model", address), _label(address)
        self.line = WaitingLine(queue, lambda: self.model.concurrency if self.model else 1)
        self._lock = threading.Lock()
        self._loader: threading.Thread | None = None
        self._meter = Meter()
        self._progress: Progress | None = None
        self._error: str | None = None

    def load(self) -> threading.Thread | None:
        """Begin to load it, if need be. No question owns the work, so none can stop a download."""
        with self._lock:
            if self.model is None and self._loader is None:
                self._error, self._progress = None, Progress(f"Loading {self.label}")
                self._loader = threading.Thread(target=self._open, name="factwalk-model", daemon=True)
                self._loader.start()
            return self._loader

    def ready(self, progress: OnProgress = ignore_progress) -> Model:
        loader, told = self.load(), None
        while loader and loader.is_alive():
            current_meter().check()
            if (latest := self._progress) and latest != told:
                progress(told := latest)
            loader.join(_POLL)
        if self.model is None:
            raise ServiceError(self._error or f"{self.label} could not be loaded. Ask again to retry.")
        return self.model

    def status(self) -> Json:
        progress, error = self._progress, self._error
        return {
            "id": self.id,
            "state": "ready" if self.model else "failed" if error else "loading" if progress else "idle",
            "progress": without_paths(asdict(progress)) if progress else None,
            "error": error,
            "running": self.line.running,
            "waiting": self.line.waiting,
        }

    def close(self) -> None:
        self._meter.cancel.set()
        # A model must not be freed under a call that is still running.
        if self.line.close() and self.model is not None and self.model is not self._source:
            self.model.close()

    def _open(self) -> None:
        assert not isinstance(self._source, Model)
        try:
            with self._meter.running():
                self.model = replace(self._opener, progress=self._note).model(self._source)
        except Exception as error:
            self._error = problem(error)["message"]
            if not self._meter.cancel.is_set():
                log.error("%s\nThe server goes on, and tries again at the next question.", self._error)
        finally:
            with self._lock:
                self._loader = self._progress = None

    def _note(self, progress: Progress) -> None:
        self._progress = progress
        self._opener.progress(progress)


def _label(address: str) -> str:
    """Without the folders of a local model."""
    scheme, _, name = address.partition(":")
    return Path(name if scheme == "local" else address).name if scheme == "local" or not name else address
