"""Puts graph files into a store: one that the user names, or one in the cache."""

import errno
import hashlib
import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from factwalk.errors import ServiceError
from factwalk.formats.companions import find_companions, uncompared_tables
from factwalk.formats.export.reading import with_edge_files
from factwalk.formats.listing import Listed, check_file, list_files
from factwalk.formats.options import ReadOptions
from factwalk.formats.plain.mapping import TableMapping, describe
from factwalk.formats.recipes import dropped_flags, recipes_of
from factwalk.formats.textfile import TextFile
from factwalk.graphs.store import Added, Undeclared, importing
from factwalk.graphs.store.inventory import list_locations
from factwalk.metering import current_meter
from factwalk.progress import OnProgress, Progress, ignore_progress

# Raise this when the same file comes to be read differently, so that caches are made anew.
_READER_VERSION = 2
_CLOCK_GRAIN = 2.0  # seconds within which two writes can leave one modification time
_DEFAULTS = ReadOptions()

OnMappings = Callable[[Sequence[TableMapping]], None]


def import_files(
    paths: Sequence[Path],
    store: Path,
    *,
    name_property: str | None = None,
    options: ReadOptions = _DEFAULTS,
    replacing: Sequence[int] = (),
    progress: OnProgress = ignore_progress,
    on_mappings: OnMappings = lambda _: None,
) -> Added:
    """Adds files, or folders of them, to a store in one transaction.

    What the store holds from the same paths goes, and so do the sources with the numbers in `replacing`.
    """
    files = [check_file(entry, options) for entry in _listed(paths)]
    places = list_locations(store)
    others = find_companions(places, files, replacing)
    for notice in dropped_flags(places, files):
        progress(Progress(notice))
    if again := [*others.related, *others.former]:
        names = ", ".join(file.path.name for file in again)
        progress(Progress(f"Also reading {names} again, for the links between the tables."))
    mappings: list[TableMapping] = []
    added = _import(
        [*files, *others.former], store, name_property, progress, mappings.extend, replacing, others.related
    )
    has_tables = any(mapping.read_as == "table" for mapping in mappings)
    if has_tables and (apart := uncompared_tables(store, [*files, *again], others.compared)):
        advice = "If they refer to one another, import them again in one command."
        progress(Progress(f"These tables are not linked with {', '.join(apart[:5])}. {advice}"))
    on_mappings(mappings)
    return added


def cached_store(
    path: Path,
    home: Path,
    *,
    name_property: str | None = None,
    options: ReadOptions = _DEFAULTS,
    progress: OnProgress = ignore_progress,
) -> Path:
    """A store with the present content of a file or folder, imported only if that has changed.

    What the import warned of is said again each time, since it holds for each answer.
    """
    entries = _listed([path])
    folder = home / "graphs"
    slot = _short_hash([str(path.resolve()), name_property or "", options.key])
    stamp = _stamp([entry.path for entry in entries])
    if (store := _remembered(folder, slot, stamp)) and _repeat_notices(store, progress):
        return store

    files = [check_file(entry, options) for entry in entries]
    content = _short_hash([str(_READER_VERSION), *(file.path.name + file.digest for file in files)])
    store = folder / f"{slot}-{content}.db"

    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _turn(folder / f"{slot}.lock", path, progress):
            # A store gets its name only once it is whole, and its notices after that.
            if not (store.exists() and _repeat_notices(store, progress)):
                _remove([store])
                _import_into_cache(files, store, name_property, progress)
            _remove(old for old in folder.glob(f"{slot}-*") if not old.name.startswith(store.name))
            (folder / f"{slot}.stamp").write_text(f"{stamp} {content}", "ascii")
    except OSError as error:
        remedy = "Free some space" if error.errno == errno.ENOSPC else "Make it writable"
        advice = f"{remedy}, or set FACTWALK_HOME to another folder."
        raise ServiceError(f"The cache in {folder} cannot be written ({error.strerror}). {advice}") from error
    return store


def undeclared_warning(undeclared: Undeclared) -> str:
    examples = ", ".join(f"{id!r} ({file}, line {row})" for id, file, row in undeclared.examples)
    nodes = f"{undeclared.count:,} node{'s' * (undeclared.count != 1)}"
    return (
        f"Warning: edges name {nodes} that no file declares, such as {examples}. "
        "Each was added without a name or properties. Check that no file or row is missing."
    )


def _listed(paths: Sequence[Path]) -> list[Listed]:
    entries = list_files(paths)
    halves = with_edge_files([entry.path for entry in entries])[len(entries) :]
    return [*entries, *map(Listed, halves)]


def _import(
    files: list[TextFile],
    store: Path,
    name_property: str | None,
    progress: OnProgress,
    on_mappings: OnMappings,
    replacing: Sequence[int] = (),
    earlier: Sequence[TextFile] = (),
) -> Added:
    # A question to an unchanged file does not wait for the readers to load.
    from factwalk.formats.reading import recognise

    counter = _ByteCount([*earlier, *files], progress)
    graphs = recognise(files, earlier)
    files = [*earlier, *files]
    recipes = recipes_of(files, graphs)
    # Every local id carries the scope of its own file, so the import's is only a fallback.
    scope = _short_hash(sorted(file.digest for file in files))
    with importing(store, scope, name_property, progress) as batch:
        for source in replacing:
            batch.remove(source)
        for graph in graphs:
            path = graph.file.path
            batch.add(graph.file.label, graph.digest, graph.blocks(), path, str(recipes[path]))
            graph.file.on_read(1.0)
        for file in files:
            counter.advance(file, 1.0)
    on_mappings([graph.mapping for graph in graphs if graph.mapping])
    return batch.added


def _import_into_cache(
    files: list[TextFile], store: Path, name_property: str | None, progress: OnProgress
) -> None:
    notices: list[str] = []

    def note(update: Progress) -> None:
        if not update.unit:
            notices.append(update.task)
        progress(update)

    def show(mappings: Sequence[TableMapping]) -> None:
        if mappings:
            progress(Progress("\n".join(describe(mappings))))

    if (undeclared := _import(files, store, name_property, note, show).undeclared).count:
        note(Progress(undeclared_warning(undeclared)))
    _notice_file(store).write_text(json.dumps(notices), "ascii")


def _notice_file(store: Path) -> Path:
    return store.with_name(f"{store.name}.notices")


def _repeat_notices(store: Path, progress: OnProgress) -> bool:
    """False if they are lost."""
    try:
        notices = json.loads(_notice_file(store).read_text("ascii"))
    except (OSError, ValueError):
        return False
    for notice in notices:
        progress(Progress(notice))
    return True


class _ByteCount:
    """One count of bytes over all files, however many passes each takes."""

    def __init__(self, files: list[TextFile], progress: OnProgress) -> None:
        self._progress = progress
        self._task = f"Importing {files[0].path.name if len(files) == 1 else f'{len(files)} files'}"
        self._total = sum(file.size for file in files)
        self._done = 0
        self._said: set[str] = set()
        self._read: dict[int, int] = {}
        for file in files:
            self._watch(file)

    def _watch(self, file: TextFile) -> None:
        file.on_read = lambda share: self.advance(file, share)
        file.on_notice = self._say

    def _say(self, notice: str) -> None:
        if notice not in self._said:
            self._said.add(notice)
            self._progress(Progress(notice))

    def advance(self, file: TextFile, share: float) -> None:
        read = int(file.size * share)
        if (more := read - self._read.get(id(file), 0)) > 0:
            self._read[id(file)] = read
            self._done += more
            self._progress(Progress(self._task, self._done, self._total, "bytes"))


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
    return _short_hash([str(_READER_VERSION), *marks, *(path.name for path in paths)])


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
