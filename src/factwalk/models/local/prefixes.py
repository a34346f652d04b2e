"""The network's states for the fixed beginnings of prompts: in memory, and on disk beside a graph's cache."""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from factwalk.models.graph_cache import graph_cache
from factwalk.models.local.chat import common_length
from factwalk.models.local.network import States

_MEMORY_BYTES = 800_000_000
_DISK_BYTES = 2_000_000_000
# A shorter prefix is soon read again.
_SHORTEST_KEPT, _SHORTEST_SAVED = 16, 96
_SUFFIX = ".prefix"

_Tokens = tuple[int, ...]


class Prefixes:
    """Those of the model in `folder`. The least recently used give way, in memory and on disk."""

    def __init__(self, folder: Path) -> None:
        # A model that was set up again may have other weights.
        self._model = f"{folder.name} {(folder / 'model.onnx').stat().st_mtime_ns}"
        self._kept: dict[_Tokens, States] = {}
        self._saved: set[Path] = set()

    def find(self, prefix: list[int], held: int) -> States | None:
        """The states of the most of `prefix` that is known, if that is more than `held` tokens."""
        if held >= len(prefix):
            return None
        tokens = tuple(prefix)
        if tokens not in self._kept and (file := self._file(tokens)):
            with suppress(OSError, ValueError, EOFError):  # whatever is wrong with it, it is made again
                self._remember(tokens, np.load(file))
                self._saved.add(file)
                file.touch()
        nearest = max(self._kept, key=lambda kept: common_length(kept, tokens), default=())
        shared = common_length(nearest, tokens)
        return self._kept[nearest][..., :shared, :] if shared > held else None

    def keep(self, prefix: list[int], states: States) -> None:
        if len(prefix) < _SHORTEST_KEPT:
            return
        tokens = tuple(prefix)
        if states.nbytes <= _MEMORY_BYTES:
            self._remember(tokens, self._kept.pop(tokens) if tokens in self._kept else states.copy())
        if (file := self._file(tokens)) and file not in self._saved:
            self._saved.add(file)
            with suppress(OSError):  # a full or read-only home costs only time
                _save(file, self._kept.get(tokens, states))

    def _remember(self, tokens: _Tokens, states: States) -> None:
        self._kept[tokens] = states
        while len(self._kept) > 1 and sum(kept.nbytes for kept in self._kept.values()) > _MEMORY_BYTES:
            del self._kept[next(iter(self._kept))]

    def _file(self, tokens: _Tokens) -> Path | None:
        if len(tokens) < _SHORTEST_SAVED or (stem := graph_cache()) is None:
            return None
        digest = hashlib.sha256(f"{self._model} {tokens}".encode(errors="replace")).hexdigest()[:24]
        return stem.with_name(f"{stem.name}.{digest}{_SUFFIX}")


def _save(file: Path, states: States) -> None:
    if states.nbytes > _DISK_BYTES:
        return
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    room = _DISK_BYTES - states.nbytes
    for other in sorted(file.parent.glob(f"*{_SUFFIX}"), key=lambda path: -path.stat().st_mtime_ns):
        if (room := room - other.stat().st_size) < 0:
            other.unlink()
    # Only its owner can read it. With this name, one that a kill leaves behind is cleared like the others.
    handle, draft = tempfile.mkstemp(_SUFFIX, file.stem, file.parent)
    try:
        with os.fdopen(handle, "wb") as stream:
            np.save(stream, states)
            stream.flush()
            os.fsync(handle)
        Path(draft).replace(file)
    finally:
        Path(draft).unlink(missing_ok=True)
