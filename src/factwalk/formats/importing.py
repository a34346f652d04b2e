"""Puts graph files and tables into a store."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

from factwalk.formats.companions import Companions, find_companions, uncompared_tables
from factwalk.formats.export.reading import with_edge_files
from factwalk.formats.listing import Listed, check_file, list_files
from factwalk.formats.options import ReadOptions
from factwalk.formats.plain.mapping import TableMapping
from factwalk.formats.recipes import dropped_flags, recipes_of
from factwalk.formats.textfile import TextFile
from factwalk.graphs.store import Added, Undeclared, importing
from factwalk.graphs.store.inventory import list_locations
from factwalk.progress import OnProgress, Progress, ignore_progress

_DEFAULTS = ReadOptions()
_ALONE = Companions()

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
    files = [check_file(entry, options) for entry in graph_entries(paths)]
    places = list_locations(store)
    others = find_companions(places, files, replacing)
    for notice in dropped_flags(places, files):
        progress(Progress(notice))
    if again := [*others.related, *others.former]:
        names = ", ".join(file.path.name for file in again)
        progress(Progress(f"Also reading {names} again, for the links between the tables."))
    mappings: list[TableMapping] = []
    added = write_files(files, store, name_property, progress, mappings.extend, replacing, others)
    has_tables = any(mapping.read_as == "table" for mapping in mappings)
    if has_tables and (apart := uncompared_tables(store, [*files, *again], others.compared)):
        advice = "If they refer to one another, import them again in one command."
        progress(Progress(f"These tables are not linked with {', '.join(apart[:5])}. {advice}"))
    on_mappings(mappings)
    return added


def undeclared_warning(undeclared: Undeclared) -> str:
    examples = ", ".join(f"{id!r} ({file}, line {row})" for id, file, row in undeclared.examples)
    nodes = f"{undeclared.count:,} node{'s' * (undeclared.count != 1)}"
    return (
        f"Warning: edges name {nodes} that no file declares, such as {examples}. "
        "Each was added without a name or properties. Check that no file or row is missing."
    )


def graph_entries(paths: Sequence[Path]) -> list[Listed]:
    """The files at these paths, with the other half of an exported pair."""
    entries = list_files(paths)
    halves = with_edge_files([entry.path for entry in entries])[len(entries) :]
    return [*entries, *map(Listed, halves)]


def write_files(
    files: list[TextFile],
    store: Path,
    name_property: str | None,
    progress: OnProgress,
    on_mappings: OnMappings,
    replacing: Sequence[int] = (),
    others: Companions = _ALONE,
) -> Added:
    """One transaction for files that have been checked.

    Of the `others`, only those with edges to these files have news to report.
    """
    # A question to an unchanged file does not wait for the readers to load.
    from factwalk.formats.reading import recognise

    everything = [*others.related, *files, *others.former]
    counter = _ByteCount(everything, progress)
    graphs = recognise([*files, *others.former], others.related)
    recipes = recipes_of(everything, graphs)
    # Every local id carries the scope of its own file, so the import's is only a fallback.
    scope = hashlib.sha256("\0".join(sorted(file.digest for file in everything)).encode()).hexdigest()[:16]
    with importing(store, scope, name_property, progress) as batch:
        for source in replacing:
            batch.remove(source)
        for graph in graphs:
            path = graph.file.path
            batch.add(graph.file.label, graph.digest, graph.blocks(), path, str(recipes[path]), graph.table)
            graph.file.on_read(1.0)
        for file in everything:
            counter.advance(file, 1.0)
    named = {file.path for file in files}
    on_mappings([g.mapping for g in graphs if g.mapping and named & {g.file.path, *g.refers_to}])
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
