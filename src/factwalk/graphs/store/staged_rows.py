"""Rows of integers that come in any order and go out by ranges of a key, in bounded memory."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from factwalk.errors import ServiceError
from factwalk.files.write_failures import no_room_advice

Rows = NDArray[np.int64]

_ROWS_IN_MEMORY = 200_000
_ROWS_PER_FENCE = 500


class _SortedRun(NamedTuple):
    """Sorted rows in the file. `fences` are the keys of every so many, which tell where a range lies."""

    offset: int
    length: int
    width: int
    type: np.dtype[np.integer]
    fences: Rows


class Staging:
    """A row's first value is its key. Rows with the same key keep their order."""

    def __init__(self) -> None:
        self.count = self._spilled = 0
        self._held: list[Rows] = []
        self._runs: list[_SortedRun] = []
        self._file: IO[bytes] | None = None
        self._cleanup = ExitStack()

    def add(self, rows: Rows) -> None:
        if len(rows):
            self.count += len(rows)
            self._held.append(rows)
        if self.count - self._spilled >= _ROWS_IN_MEMORY:
            self._spill()

    def ranges(self) -> Iterator[Rows]:
        """All rows, in parts that share no key, the lowest keys first."""
        if self._held and not self._runs:
            yield np.concatenate(self._held)
        elif self._runs:
            self._spill()
            fences = np.sort(np.concatenate([run.fences for run in self._runs]))
            bounds = np.unique(fences[:: _ROWS_IN_MEMORY // _ROWS_PER_FENCE]).tolist()
            for low, high in pairwise([*bounds, 2**62]):
                yield np.concatenate([self._read(run, low, high) for run in self._runs])

    def close(self) -> None:
        self._held.clear()
        self._cleanup.close()

    def _spill(self) -> None:
        if not self._held:
            return
        rows = np.concatenate(self._held)
        self._held.clear()
        self._spilled = self.count
        rows = rows.take(np.argsort(rows[:, 0], kind="stable"), axis=0)
        packed = rows.astype(np.int32) if rows.max() < 2**31 else rows
        with _temporary_folder_errors():
            # Unbuffered, so that closing it after a failure cannot fail again.
            self._file = self._file or self._cleanup.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
            offset, data = self._file.tell(), memoryview(packed.tobytes())
            while data:
                data = data[self._file.write(data) :]
        self._runs.append(
            _SortedRun(offset, len(rows), rows.shape[1], packed.dtype, rows[::_ROWS_PER_FENCE, 0].copy())
        )

    def _read(self, run: _SortedRun, low: int, high: int) -> Rows:
        assert self._file is not None
        first, last = (int(fence) * _ROWS_PER_FENCE for fence in np.searchsorted(run.fences, (low, high)))
        first, last = max(first - _ROWS_PER_FENCE, 0), min(last, run.length)
        row_bytes = run.width * run.type.itemsize
        with _temporary_folder_errors():
            self._file.seek(run.offset + first * row_bytes)
            data = self._file.read((last - first) * row_bytes)
        rows = np.frombuffer(data, run.type).reshape(last - first, run.width).astype(np.int64)
        return rows[slice(*np.searchsorted(rows[:, 0], (low, high)))]


@contextmanager
def _temporary_folder_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ServiceError(
            f"Cannot use the temporary folder: {error.strerror}. Nothing was changed. "
            + no_room_advice("Free some space there, or set TMPDIR to another folder.")
        ) from error
