"""Puts graph files and tables into a store."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from factwalk.files.permissions import copy_mode
from factwalk.formats.databases.addresses import database_at, local_file
from factwalk.formats.imports.input_files import check_file, graph_entries
from factwalk.formats.options import ReadOptions
from factwalk.formats.tables.table_mapping import TableMapping
from factwalk.formats.textfile import TextFile
from factwalk.graphs.store.removal import Removed
from factwalk.graphs.store.transaction import importing
from factwalk.graphs.store.undo import forget_undo
from factwalk.graphs.store.writer import Added, Undeclared
from factwalk.progress import OnProgress, Progress, ignore_progress
from factwalk.text import counted

_DEFAULTS = ReadOptions()

# What becomes of the sources that a store has from the same paths. To "correct" them may drop only a little.
Earlier = Literal["correct", "keep", "replace"]
OnMappings = Callable[[Sequence[TableMapping]], None]


def import_files(
    paths: Sequence[Path | str],
    store: Path,
    *,
    name_property: str | None = None,
    options: ReadOptions = _DEFAULTS,
    replacing: Sequence[int] = (),
    earlier: Earlier = "correct",
    progress: OnProgress = ignore_progress,
    on_mappings: OnMappings = lambda _: None,
) -> Added:
    """Adds files, folders of them or databases to a store in one transaction, which can be undone.

    The sources with the numbers in `replacing` go.
    """
    files = checked_files(paths, options)
    return write_files(files, store, name_property, progress, on_mappings, replacing, earlier)


def remove_from(store: Path, sources: Sequence[int], progress: OnProgress = ignore_progress) -> Removed:
    """The tables that were linked or joined with these are written anew. No copy of them is kept to undo."""
    removed = write_files([], store, None, progress, lambda _: None, sources).removed
    forget_undo(store)
    return removed


def checked_files(addresses: Sequence[Path | str], options: ReadOptions) -> list[TextFile]:
    paths = {address: local_file(address) if isinstance(address, str) else address for address in addresses}
    databases = [database_at(str(address), options) for address, path in paths.items() if path is None]
    return [
        check_file(entry, options) for entry in graph_entries(list(filter(None, paths.values())))
    ] + databases


def undeclared_warning(undeclared: Undeclared) -> str:
    examples = ", ".join(f"{id!r} ({file}, line {row})" for id, file, row in undeclared.examples)
    return (
        f"Warning: edges name {counted(undeclared.count, 'node')} that no file declares, such as {examples}. "
        "Each was added without a name or properties. Check that no file or row is missing."
    )


def write_files(
    files: list[TextFile],
    store: Path,
    name_property: str | None,
    progress: OnProgress,
    on_mappings: OnMappings,
    replacing: Sequence[int] = (),
    earlier: Earlier | None = None,
) -> Added:
    """One transaction for files that have been checked. Without `earlier`, nothing will be added later."""
    # A question to an unchanged file does not wait for the readers to load.
    from factwalk.formats.imports.updates import Update

    counter = _ByteCount(files, progress)
    for file in files:
        file.mention_encoding()
    # Every local id carries the scope of its own file, so the import's is only a fallback.
    scope = hashlib.sha256("\0".join(sorted(file.digest for file in files)).encode()).hexdigest()[:16]
    names = [file.path.name for file in files if earlier]
    mode = copy_mode(store, [file.path for file in files])
    with importing(store, scope, name_property, progress, undo_as=names, mode=mode) as batch:
        update = Update(batch, files, counter.say, replacing, earlier)
        update.write()
        for file in files:
            counter.advance(file, 1.0)
    on_mappings(update.mappings)
    return batch.added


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
        file.on_notice = self.say

    def say(self, notice: str) -> None:
        if notice not in self._said:
            self._said.add(notice)
            self._progress(Progress(notice))

    def advance(self, file: TextFile, share: float) -> None:
        read = int(file.size * share)
        if (more := read - self._read.get(id(file), 0)) > 0:
            self._read[id(file)] = read
            self._done += more
            self._progress(Progress(self._task, self._done, self._total, "bytes"))
