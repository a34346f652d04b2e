"""Runs an extraction: brings the graph up to date, has the model read what is new, and writes that too."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from factwalk.addresses import Address
from factwalk.errors import InputError
from factwalk.formats.options import ReadOptions
from factwalk.models.base import Model
from factwalk.progress import OnProgress, ignore_progress
from factwalk.researching.extraction.assembling import Assembly, Share, assemble
from factwalk.researching.extraction.pieces import Wanted
from factwalk.researching.extraction.result import Extraction, summarise
from factwalk.researching.extraction.survey import survey
from factwalk.researching.extraction.work import NOTEBOOK, READ, WRITE, Read, Write, notebook, readings
from factwalk.researching.runs import RunOptions
from factwalk.settings import Settings, load_settings
from factwalk.sources.content import one_line
from factwalk.sources.corpus import Corpus
from factwalk.tasks import Budget, Changes, Orchestrator, Status, Unit, default_run_path, open_run

KIND = "extract"
Drive = Callable[[Orchestrator], Status]


def extract(
    docs: Address | Sequence[Address],
    *,
    run: Address | None = None,
    model: Model | str | None = None,
    types: Sequence[str] = (),
    relations: Sequence[str] = (),
    prose: bool = True,
    budget: Budget | None = None,
    progress: OnProgress = ignore_progress,
) -> Extraction:
    """Build a graph from files, folders or a site in the store `run`, or bring it up to date.

    graph = extract("handbook/", types=["person", "team"]).path

    `types` and `relations` limit what the model takes from prose. With `prose=False`, no model is used.
    """
    settings = load_settings(model=model if isinstance(model, str) else None)
    threads = threads_for(model or settings.model, settings)
    options = RunOptions(None if run is None else Path(run), budget or Budget(), threads, progress=progress)
    with open_corpus(docs, settings, progress) as corpus:
        wanted = wanted_from(types, relations)
        return Extractor(corpus, settings, model, wanted, options, prose=prose).run(Orchestrator.run)


def open_corpus(docs: Address | Sequence[Address] | None, settings: Settings, progress: OnProgress) -> Corpus:
    locations = [docs] if isinstance(docs, str | os.PathLike) else list(docs or ())
    if not locations:
        raise InputError("There is nothing to extract from. Pass --docs with a file, a folder or a site.")
    return Corpus(locations, settings.home, site_pages=settings.site_pages, progress=progress)


def threads_for(model: Model | str, settings: Settings) -> int:
    """Pieces that took turns on the embedded model would push each other's text out of its cache."""
    if isinstance(model, Model):
        return model.concurrency
    return 1 if model.lower().startswith("local:") else settings.model_concurrency or RunOptions.threads


def wanted_from(types: Sequence[str], relations: Sequence[str]) -> Wanted:
    """Each may be a list with commas."""

    def listed(given: Sequence[str], flag: str) -> tuple[str, ...]:
        entries = [given] if isinstance(given, str) else given
        names = [one_line(name.replace("_", " ")).lower() for entry in entries for name in entry.split(",")]
        if not all(any(map(str.isalnum, name)) for name in names):
            raise InputError(f"A name in {flag} is empty. Give words, with commas between several.")
        return tuple(sorted(set(names)))

    return Wanted(listed(types, "--type"), listed(relations, "--relation"))


class Extractor:
    """A model that is given by its address is loaded only if there is prose that it has not read."""

    def __init__(
        self,
        corpus: Corpus,
        settings: Settings,
        model: Model | str | None,
        wanted: Wanted,
        options: RunOptions,
        *,
        prose: bool = True,
    ) -> None:
        if not prose and wanted != Wanted():
            raise InputError("--type and --relation apply to prose, so they cannot go with --no-prose.")
        self._corpus, self._options, self._wanted, self._prose = corpus, options, wanted, prose
        self._model = model or settings.model
        self._read_options = ReadOptions.of(settings)
        name = self._model if isinstance(self._model, str) else self._model.name
        self._reader = {"model": name, "types": list(wanted.types), "relations": list(wanted.relations)}
        default = default_run_path(KIND, Path(corpus.name).name, {"docs": corpus.name, **self._reader})
        self.path = Path(os.path.expanduser(options.path or default))  # noqa: PTH111 (it never raises)

    def run(self, drive: Drive) -> Extraction:
        """`drive` runs each orchestrator, and may show it."""
        before = self._check_reader()
        self._survey = survey(self._corpus, self._options.progress)
        assembly, writes, reads = self._plan()
        # Writing is cheap, so the budget of units is one of reading.
        budget, written = self._options.budget, _units(before, WRITE) + len(writes)
        budget = replace(budget, units=None if budget.units is None else budget.units + written)
        status = drive(self._orchestrator(writes, reads, budget, self._options.retry_failed))
        retired = sum(len(unit.input["retire"]) for unit in writes if "document" not in unit.input)
        if reads or status.state == "stopped":
            assembly, writes, reads = self._plan()
            if writes and status.reason != "cancelled":
                # Whatever stopped the reading, what has been read belongs in the graph.
                room = Budget(status.done + status.failed + len(writes))
                last = drive(self._orchestrator(writes, reads, room, retry_failed=False))
                status = replace(last, reason=status.reason) if last.reason == "units" else last
        read = _units(status, READ) - _units(before, READ)
        return summarise(self._corpus, assembly, status, read=max(read, 0), retired=retired)

    def _check_reader(self) -> Status | None:
        """The run as it stands, if there is one. What two models or lists of wishes found is not mixed."""
        try:
            with open_run(self.path) as graph:
                status, item, read = graph.status(), graph.get(NOTEBOOK), readings(graph)
        except InputError:
            return None  # a new store, or one that the orchestrator will refuse
        earlier = item.get("_reader") if item and read else None
        if earlier and not self._prose:
            self._reader, self._wanted = earlier, Wanted(tuple(earlier["types"]), tuple(earlier["relations"]))
        for key in (key for key in earlier or () if earlier and earlier[key] != self._reader[key]):
            what = (
                f"another model ({earlier[key]})"
                if key == "model"
                else f"other {key} ({', '.join(earlier[key]) or 'any'})"
            )
            raise InputError(
                f"The prose in {self.path} was read with {what}, and the two are not mixed. "
                "Give --run a new file to start afresh, or repeat the earlier command to resume."
            )
        return status

    def _plan(self) -> tuple[Assembly, list[Unit], list[Unit]]:
        """The graph that the documents and the readings so far amount to, and the units to write and read."""
        read: dict[str, Any] = {}
        written: set[str] = set()
        sources: list[str] = []
        try:
            with open_run(self.path) as graph:
                if graph.status().kind == KIND:
                    read, sources = readings(graph), graph.sources()
                    written = {unit.key for unit in graph.units(WRITE) if unit.error is None}
        except InputError:
            pass
        found = self._survey
        assembly = assemble(found.claims(read, self._wanted), found.pages, self._wanted, self._read_options)
        units = (self._write_unit(id, assembly.shares.get(id, Share())) for id in found.documents)
        writes = [unit for unit in units if unit.key not in written]
        present = {info.source for info in self._corpus.documents()}
        # What was read from a file that is only left out this time is kept, since reading is slow.
        stale = read.keys() - {prose.key for prose in found.prose}
        forget = [
            key for key in stale if read[key]["source"] in present or not Path(read[key]["source"]).is_file()
        ]
        gone = set(sources) - set(found.documents)
        if gone or forget:
            writes.insert(
                0,
                Unit(
                    f"retire {len(written)} {os.urandom(6).hex()}",
                    {"retire": sorted(gone), "forget": sorted(forget)},
                ),
            )
        files = {info.id: info.source for info in self._corpus.documents()}
        unread = {prose.key: prose for prose in found.prose if self._prose and prose.key not in read}
        reads = [Unit(key, {"piece": p.to_json(), "source": files[p.document]}) for key, p in unread.items()]
        return assembly, writes, reads

    def _write_unit(self, id: str, share: Share) -> Unit:
        document = self._corpus.read(id)
        passages = [passage.to_json() for passage in document.passages] if document else []
        return Unit.of({"document": id, "retire": [id], **asdict(share), "passages": passages})

    def _orchestrator(
        self, writes: list[Unit], reads: list[Unit], budget: Budget, retry_failed: bool
    ) -> Orchestrator:
        options, start = self._options, Changes()
        start.set(notebook(start), "_reader", self._reader)
        return Orchestrator(
            [Write(writes), Read(reads, self._wanted)],
            self.path,
            start=start,
            model=self._model if reads else None,
            kind=KIND,
            title=self._corpus.name,
            budget=budget,
            threads=options.threads,
            cluster=options.cluster if reads else None,
            retry_failed=retry_failed,
            cancel=options.cancel,
            progress=options.progress,
        )


def _units(status: Status | None, task: str) -> int:
    return sum(one.done + one.failed for one in (status.tasks if status else ()) if one.name == task)
