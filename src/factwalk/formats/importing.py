"""Puts graph files into a store: one that the user names, or one in the cache."""

import hashlib
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from factwalk.errors import ServiceError
from factwalk.formats.reading import GRAPH_EXTENSIONS, extension, recognise
from factwalk.formats.textfile import TextFile, bad_file, check_text
from factwalk.graphs.store import Added, importing
from factwalk.metering import current_meter
from factwalk.progress import OnProgress, Progress, ignore_progress

# Raise this when the same file comes to be read differently, so that caches are made anew.
_READER_VERSION = 1
_PROSE = ("readme", "license", "licence", "notice", "changelog")
_CLOCK_GRAIN = 2.0  # seconds within which two writes can leave one modification time


def import_files(
    paths: Sequence[Path],
    store: Path,
    *,
    name_property: str | None = None,
    progress: OnProgress = ignore_progress,
) -> Added:
    """Adds files, or folders of them, to a store in one transaction."""
    files = [check_text(file) for path in paths for file in _graph_files(path)]
    return _import(files, store, name_property, progress)


def cached_store(
    path: Path, home: Path, *, name_property: str | None = None, progress: OnProgress = ignore_progress
) -> Path:
    """A store with the present content of a file or folder, imported only if that has changed."""
    paths = _graph_files(path)
    folder = home / "graphs"
    slot = _short_hash([str(path.resolve()), name_property or ""])
    stamp = _stamp(paths)
    if store := _remembered(folder, slot, stamp):
        return store

    files = [check_text(file) for file in paths]
    content = _short_hash([str(_READER_VERSION), *(file.digest for file in files)])
    store = folder / f"{slot}-{content}.db"

    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _turn(folder / f"{slot}.lock", path, progress):
            if not store.exists():  # a store gets its name only once it is whole
                _import(files, store, name_property, progress)
            _remove(old for old in folder.glob(f"{slot}-*") if not old.name.startswith(store.name))
            (folder / f"{slot}.stamp").write_text(f"{stamp} {content}", "ascii")
    except OSError as error:
        advice = "Free some space, or set FACTWALK_HOME to another folder."
        raise ServiceError(f"The cache in {folder} cannot be written ({error.strerror}). {advice}") from error
    return store


def _import(files: list[TextFile], store: Path, name_property: str | None, progress: OnProgress) -> Added:
    counter = _ByteCount(files, progress)
    graphs = recognise(files)
    # Every local id carries the scope of its own file, so the import's is only a fallback.
    with importing(store, _short_hash(sorted(file.digest for file in files)), name_property) as batch:
        for graph in graphs:
            batch.add(graph.file.path.name, graph.digest, graph.records())
            counter.advance(graph.file, 1.0)
    return batch.added


class _ByteCount:
    """One count of bytes over all files, however many passes each takes."""

    def __init__(self, files: list[TextFile], progress: OnProgress) -> None:
        self._progress = progress
        self._task = f"Importing {files[0].path.name if len(files) == 1 else f'{len(files)} files'}"
        self._total = sum(file.size for file in files)
        self._done = 0
        self._read: dict[int, int] = {}
        for file in files:
            self._watch(file)

    def _watch(self, file: TextFile) -> None:
        file.on_read = lambda share: self.advance(file, share)
        file.on_notice = lambda notice: self._progress(Progress(notice))

    def advance(self, file: TextFile, share: float) -> None:
        read = int(file.size * share)
        if (more := read - self._read.get(id(file), 0)) > 0:
            self._read[id(file)] = read
            self._done += more
            self._progress(Progress(self._task, self._done, self._total, "bytes"))


def _graph_files(path: Path) -> list[Path]:
    try:
        if not path.is_dir():
            return [path]
        files = sorted(
            file
            for file in path.iterdir()
            if extension(file) in GRAPH_EXTENSIONS
            and not file.name.lower().startswith((".", "~$", *_PROSE))
            and file.is_file()
        )
    except OSError as error:
        raise bad_file(
            path, f"it cannot be read ({error.strerror}). Check the path and its permissions."
        ) from error
    if not files:
        raise bad_file(path, f"this folder holds no graph file ({', '.join(GRAPH_EXTENSIONS)}). Name a file.")
    return files


def _short_hash(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()[:16]


def _stamp(paths: list[Path]) -> str:
    """What changes whenever the files do, without reading them. Empty if that cannot be relied on."""
    try:
        statuses = [path.stat() for path in paths]
    except OSError:
        return ""
    if any(abs(time.time() - status.st_mtime) < _CLOCK_GRAIN for status in statuses):
        return ""
    marks = (f"{s.st_ino} {s.st_size} {s.st_mtime_ns} {s.st_ctime_ns}" for s in statuses)
    return _short_hash([str(_READER_VERSION), *marks])


def _remembered(folder: Path, slot: str, stamp: str) -> Path | None:
    with suppress(OSError, ValueError):
        known, content = (folder / f"{slot}.stamp").read_text("ascii").split(" ")
        store = folder / f"{slot}-{content}.db"
        if stamp and known == stamp and store.is_file():
            return store
    return None


@contextmanager
def _turn(lock_file: Path, path: Path, progress: OnProgress) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file)
    for attempt in count():
        with suppress(Timeout):
            lock.acquire(timeout=0.2)
            break
        current_meter().check()
        if not attempt:
            progress(Progress(f"Waiting for another process to import {path.name}"))
    try:
        yield
    finally:
        lock.release()


def _remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        with suppress(OSError):  # Windows keeps a file that another process has open
            path.unlink()
