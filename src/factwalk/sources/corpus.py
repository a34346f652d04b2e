"""Files, folders and sites as one source, over an index that rereads only what changed."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from factwalk.errors import InputError, ServiceError
from factwalk.external.secrets import without_password
from factwalk.files.caches import note_origin
from factwalk.files.locks import taking_turns
from factwalk.metering import current_meter
from factwalk.models.encoders.embedder import Embedder
from factwalk.progress import OnProgress, Progress, ignore_progress
from factwalk.sources.base import Document, DocumentInfo, Passage, Skipped, Source, digest_of, rank
from factwalk.sources.content import Content, FileReading, Unreadable
from factwalk.sources.document_finder import find_document
from factwalk.sources.files import existing, find_files, shown
from factwalk.sources.index import FORMAT, Index, LastRead
from factwalk.sources.orphans import tidy_home
from factwalk.sources.passages import document_from
from factwalk.sources.places import is_site
from factwalk.sources.readers import read_file
from factwalk.sources.scope import Scope
from factwalk.sources.searcher import EMBED_ALL_UP_TO, Searcher

if TYPE_CHECKING:
    from factwalk.sources.web.results import WebResults

_FILES_PER_COMMIT = 200
_BYTES_PER_COMMIT = 5_000_000
_NAMED_IN_ERROR = 5
_WHOLE_SITE = Scope()


class Corpus(Source):
    """The documents at `locations` and among a search's `results`, as they are when it is opened."""

    def __init__(
        self,
        locations: Sequence[str | os.PathLike[str]],
        home: Path,
        *,
        results: "WebResults | None" = None,
        embedder: Embedder | None = None,
        embed_up_to: int = EMBED_ALL_UP_TO,
        scope: Scope = _WHOLE_SITE,
        progress: OnProgress = ignore_progress,
    ) -> None:
        sites = [os.fspath(place) for place in locations if is_site(place)]
        roots = [existing(place) for place in locations if place not in sites]
        searches = [results.name] if results else []
        self.name = ", ".join([*map(shown, roots), *map(without_password, sites), *searches])
        self.roots, self.remote = list(map(shown, roots)), [*map(without_password, sites), *searches]
        self._embedder = embedder
        self._progress = progress
        self.files, self._skipped = find_files(roots, home)
        places = sorted({*map(shown, roots), *sites, *searches})
        stem = digest_of(FORMAT, *places, *(scope.key if sites else ()))
        name = f"{stem}.sqlite"
        tidy_home(home)
        with ExitStack() as stack:
            folder = home / "documents"
            if not _is_writable(folder):
                progress(Progress(f"{folder} is read-only, so the documents are indexed anew each time."))
                folder = Path(stack.enter_context(TemporaryDirectory(prefix="factwalk-")))
            noting = partial(note_origin, folder / stem, list(map(without_password, places)), self.files)
            noting()
            with ExitStack() as turn:
                self._take_turn(folder / name, turn)
                self._index = stack.enter_context(closing(Index(folder / name)))
                self._update(sites, scope, results)
                noting(self._fingerprint)
                self._searcher = Searcher(self._index, embedder, embed_up_to, progress)
            self._closing = stack.pop_all()

    def search(self, query: str, limit: int = 5) -> list[Passage]:
        current_meter().check()
        return self._searcher.search(query, limit)

    def search_in(self, document: str, query: str, limit: int = 5) -> list[Passage]:
        whole = self.read(document)
        return rank(query, whole.passages, self._embedder)[:limit] if whole else []

    def fingerprint(self) -> str:
        return self._fingerprint

    def documents(self) -> list[DocumentInfo]:
        return self._index.documents()

    def content(self, document: str) -> Content | None:
        """A document with its tables, fields and embedded data."""
        return self._index.content(document)

    def read(self, document: str) -> Document | None:
        content, found = self.content(document), self._index.documents("id = ?", document)
        return document_from(found[0], content) if content and found else None

    def find(self, reference: str) -> DocumentInfo | None:
        if os.path.isfile(reference):  # noqa: PTH113 (it never raises)
            for path in (Path(reference).absolute(), Path(reference).resolve()):
                if found := self._index.documents("id = ?", shown(path)):
                    return found[0]
        return find_document(self._index, reference)

    def skipped(self) -> list[Skipped]:
        return list(self._skipped)

    def close(self) -> None:
        self._closing.close()

    def _take_turn(self, path: Path, stack: ExitStack) -> None:
        """One process at a time brings an index up to date."""
        notice = Progress("Waiting for another factwalk that is reading these documents.")
        try:
            stack.enter_context(taking_turns(path.with_suffix(".lock"), lambda: self._progress(notice)))
        except OSError as error:
            raise ServiceError(
                f"Cannot keep an index in {path.parent}: {error.strerror}. Set FACTWALK_HOME elsewhere."
            ) from error

    def _update(self, sites: list[str], scope: Scope, results: "WebResults | None") -> None:
        known = self._index.last_reads()
        self._read_files(known)
        present = set(map(shown, self.files))
        for address in sites:
            from factwalk.sources.web.site import Site

            site = Site(address, self._index, known, self._progress, scope)
            present |= site.crawl()
            self._skipped += site.skipped
        if results:
            found, skipped = results.read_into(self._index, known, present, self._progress)
            present |= found
            self._skipped += skipped
        self._index.drop([source for source in known if source not in present])
        for source, last in self._index.last_reads().items():
            self._skipped += [Skipped(source, problem) for problem in last.problems]
        self._skipped.sort(key=lambda entry: entry.source)
        versions = self._index.rows("select id || digest from documents order by id")
        self._fingerprint = digest_of(*(row[0] for row in versions))
        if not versions:
            reasons = "".join(f"\n  {entry}" for entry in self._skipped[:_NAMED_IN_ERROR])
            more = len(self._skipped) - _NAMED_IN_ERROR
            raise InputError(
                f"There is no readable document in {self.name}. Pass --docs text, Markdown, HTML, PDF or "
                f'Word files, or JSON Lines with "title" and "text".{reasons}'
                + (f"\n  … and {more:,} more." if more > 0 else "")
            )

    def _read_files(self, known: dict[str, LastRead]) -> None:
        stamps = {path: _stamp(path) for path in self.files}
        changed = [
            path
            for path, (stamp, _) in stamps.items()
            if not stamp or shown(path) not in known or known[shown(path)].stamp != stamp
        ]
        batch: list[tuple[str, str, FileReading]] = []
        waiting = 0
        for done, path in enumerate(changed):
            self._progress(Progress("Reading documents", done, len(changed), "files"))
            current_meter().check()
            stamp, size = stamps[path]
            try:
                reading = read_file(path)
            except Unreadable as problem:
                reading, stamp = FileReading([], [str(problem)]), "" if problem.passing else stamp
            batch.append((shown(path), stamp, reading))
            waiting += size
            if len(batch) == _FILES_PER_COMMIT or waiting > _BYTES_PER_COMMIT or path is changed[-1]:
                self._index.put(batch)
                batch, waiting = [], 0
        if changed:
            self._progress(Progress("Reading documents", len(changed), len(changed), "files"))


def _is_writable(folder: Path) -> bool:
    """Whether it may be written to, or made."""
    return os.access(next((p for p in (folder, *folder.parents) if os.path.lexists(p)), folder), os.W_OK)


def _stamp(path: Path) -> tuple[str, int]:
    """What changes when a file does, and its size. The time of the last change can be set back; ctime not."""
    try:
        status = path.stat()
    except OSError:
        return "", 0
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}", status.st_size
