"""The stores under FACTWALK_HOME that stand for graph files, so that a file is imported once."""

import errno
import hashlib
import json
import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from factwalk.errors import ServiceError
from factwalk.files.caches import note_origin
from factwalk.files.locks import taking_turns
from factwalk.files.permissions import PRIVATE
from factwalk.formats.databases.addresses import database_at
from factwalk.formats.imports.input_files import check_file, files_of, graph_entries
from factwalk.formats.options import ReadOptions
from factwalk.formats.tables.table_mapping import TableMapping, describe
from factwalk.formats.textfile import TextFile
from factwalk.progress import OnProgress, Progress, ignore_progress

# Raise this when the same file comes to be read differently, so that caches are made anew.
_READER_VERSION = 7
_CLOCK_GRAIN = 2.0  # seconds within which two writes can leave one modification time
_DEFAULTS = ReadOptions()


def cached_store(
    path: Path | str,
    home: Path,
    *,
    name_property: str | None = None,
    options: ReadOptions = _DEFAULTS,
    progress: OnProgress = ignore_progress,
) -> Path:
    """A store with the present content of a file or folder, imported only if that has changed.

    A string is the address of a database, which is read each time.
    What the import warned of is said again each time, since it holds for each answer.
    """
    if isinstance(path, str):
        return _copy_of_database(database_at(path, options), home / "graphs", name_property, progress)
    entries = graph_entries([path])
    folder = home / "graphs"
    slot = _short_hash([str(path.resolve()), name_property or "", options.key])
    read = [file for entry in entries for file in files_of(entry.path)]
    note_origin(folder / slot, [str(path.resolve())], map(Path.absolute, read))
    stamp = _stamp(read)
    if (store := _remembered(folder, slot, stamp)) and _repeat_notices(store, progress):
        return store

    files = [check_file(entry, options) for entry in entries]
    content = _short_hash([str(_READER_VERSION), *(file.path.name + file.digest for file in files)])
    return _stored(files, folder / f"{slot}-{content}.db", f"{stamp} {content}", name_property, progress)


def _copy_of_database(file: TextFile, folder: Path, name_property: str | None, progress: OnProgress) -> Path:
    from factwalk.formats.databases.servers import read_server

    slot = _short_hash([str(file.path), name_property or "", file.options.key])
    note_origin(folder / slot, [str(file.path)], [])
    content = _short_hash(
        [str(_READER_VERSION), *(body.file.label + body.file.digest for body in read_server(file))]
    )
    return _stored([file], folder / f"{slot}-{content}.db", f" {content}", name_property, progress)


def _stored(
    files: list[TextFile], store: Path, stamp: str, name_property: str | None, progress: OnProgress
) -> Path:
    """Imports the files unless the store is there, and removes their earlier versions."""
    folder, slot, path = store.parent, store.name.partition("-")[0], files[0].path
    waiting = Progress(f"Waiting for another process to import {path.name}")
    # A read-only home can still serve a file that was only touched or copied.
    if not os.access(folder, os.W_OK) and os.path.isfile(store) and _repeat_notices(store, progress):  # noqa: PTH113
        return store

    try:
        with taking_turns(folder / f"{slot}.lock", lambda: progress(waiting)):
            # A store gets its name only once it is whole, and its notices after that.
            if not (store.exists() and _repeat_notices(store, progress)):
                _remove([store])
                _import_into_cache(files, store, name_property, progress)
            _remove(old for old in folder.glob(f"{slot}-*") if not old.name.startswith(store.name))
            (folder / f"{slot}.stamp").write_text(stamp, "ascii")
    except OSError as error:
        remedy = "Free some space" if error.errno == errno.ENOSPC else "Make it writable"
        advice = f"{remedy}, or set FACTWALK_HOME to another folder."
        raise ServiceError(f"The cache in {folder} cannot be written ({error.strerror}). {advice}") from error
    return store


def _import_into_cache(
    files: list[TextFile], store: Path, name_property: str | None, progress: OnProgress
) -> None:
    # The readers are slow to load, and a file that has not changed needs none.
    from factwalk.formats.imports.importer import undeclared_warning, write_files

    notices: list[str] = []

    def note(update: Progress) -> None:
        if not update.unit:
            notices.append(update.task)
        progress(update)

    def show(mappings: Sequence[TableMapping]) -> None:
        if mappings:
            progress(Progress("\n".join(describe(mappings))))

    if (undeclared := write_files(files, store, name_property, note, show).undeclared).count:
        note(Progress(undeclared_warning(undeclared)))
    _notice_file(store).touch(PRIVATE)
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


def _remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        with suppress(OSError):  # Windows keeps a file that another process has open
            path.unlink()
