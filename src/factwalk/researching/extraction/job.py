"""Runs an extraction: brings the graph up to date, has the model read what is new, and writes that too."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from factwalk.addresses import Address
from factwalk.errors import InputError
from factwalk.files.paths import user_path
from factwalk.formats.options import ReadOptions
from factwalk.graphs.base import Graph
from factwalk.models.base import Model
from factwalk.progress import OnProgress, ignore_progress
from factwalk.researching.earlier_runs import may_keep_its_model
from factwalk.researching.extraction.assembly import Assembly, assemble
from factwalk.researching.extraction.backlog import Stored, units_to_name, units_to_read, units_to_write
from factwalk.researching.extraction.earlier import DocumentStatements, by_document, stored_statements
from factwalk.researching.extraction.material import Material, open_material
from factwalk.researching.extraction.pieces import Wanted
from factwalk.researching.extraction.result import Extraction, summarise
from factwalk.researching.extraction.survey import MaterialSurvey, survey
from factwalk.researching.extraction.work import KIND, NAME, READ, WRITE, Name, ReadProse, Write, notebook
from factwalk.researching.pace import Ahead, Course, noted
from factwalk.researching.runs import OnEvent, RunOptions, run_to_end
from factwalk.settings import SMALLER_MODEL, Settings, load_settings
from factwalk.sources.content import one_line
from factwalk.tasks import Budget, Changes, Orchestrator, Status, Unit, UnitDone, View, default_run_path


class _Plan(NamedTuple):
    assembly: Assembly
    writes: list[Unit]
    reads: list[Unit]
    names: list[Unit]


def extract(
    docs: Address | Sequence[Address] | None = None,
    *,
    topic: str | None = None,
    web: bool | None = None,
    searxng: str | None = None,
    allow_hosts: Sequence[str] | None = None,
    graph: Graph | Address | None = None,
    run: Address | None = None,
    model: Model | str | None = None,
    types: Sequence[str] = (),
    relations: Sequence[str] = (),
    prose: bool = True,
    budget: Budget | None = None,
    progress: OnProgress = ignore_progress,
    include: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    render: str | None = None,
) -> Extraction:
    """Build a graph from documents, the web or another graph in the store `run`, or bring it up to date.

    graph = extract("handbook/", types=["person", "team"]).path

    `topic` is what `web` searches for. `types` and `relations` limit what the model takes from prose. With
    `prose=False`, no model is used. `include`, `exclude` and `render` are for a site, as the flags are.
    """
    address = model if isinstance(model, str) else None
    settings = load_settings(model=address, site_include=include, site_exclude=exclude, site_render=render)
    threads = threads_for(model or settings.model, settings)
    options = RunOptions(None if run is None else Path(run), budget or Budget(), threads, progress=progress)
    wanted = wanted_from(types, relations)
    with open_material(
        settings,
        progress,
        docs=docs,
        topic=topic,
        web=web,
        searxng=searxng,
        allow_hosts=allow_hosts,
        graph=graph,
        run=options.path,
    ) as material:
        return Extractor(material, settings, model, wanted, options, prose=prose).run()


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
        material: Material,
        settings: Settings,
        model: Model | str | None,
        wanted: Wanted,
        options: RunOptions,
        *,
        prose: bool = True,
    ) -> None:
        if not prose and wanted != Wanted():
            raise InputError("--type and --relation apply to prose, so they cannot go with --no-prose.")
        self._material, self._options, self._wanted, self._prose = material, options, wanted, prose
        self._read_options = ReadOptions.of(settings)
        self._use(SMALLER_MODEL)
        resumes = may_keep_its_model(model, settings) and Stored.at(self.path).reader == self._reader
        if not resumes:
            self._use(model or settings.model)

    def _use(self, model: Model | str) -> None:
        self._model, wanted, docs = model, self._wanted, self._material.name
        name = model if isinstance(model, str) else model.name
        self._reader = {"model": name, "types": list(wanted.types), "relations": list(wanted.relations)}
        default = default_run_path(KIND, Path(docs).name, {"docs": docs, **self._reader})
        self.path = user_path(self._options.path or default)

    def run(self, on_event: OnEvent | None = None) -> Extraction:
        before = Stored.at(self.path)
        self._require_same_reader(before.reader)
        found = survey(self._material, self._options.progress)
        absent = before.documents - found.documents.keys()
        said = stored_statements(self.path, absent)
        earlier = {id: said.get(id, DocumentStatements()) for id in sorted(absent)}
        kept = {id: one for id, one in earlier.items() if not self._material.covers(id, one.found_by)}
        plan = first = self._plan(found, before, kept)
        budget, retry = self._options.budget, self._options.retry_failed
        if budget.units is not None:
            # Only reading counts against the budget of units.
            budget = replace(budget, units=budget.units + _other_units(before.status) + len(plan.writes))
        status = self._work(plan.writes, plan.reads, [], budget, retry, on_event)
        if plan.reads or status.state == "stopped":
            plan = self._plan(found, Stored.at(self.path), kept)
        if plan.names and status.state != "stopped":
            room = replace(budget, units=status.done + status.failed + len(plan.names))
            status = self._work([], [], plan.names, room, retry and not plan.reads, on_event)
            plan = self._plan(found, Stored.at(self.path), kept)
        if plan is not first and plan.writes and status.reason != "cancelled":
            # Whatever stopped the reading, what has been read belongs in the graph.
            room = Budget(status.done + status.failed + len(plan.writes))
            last = self._work(plan.writes, plan.reads, [], room, False, on_event)
            status = replace(last, reason=status.reason) if last.reason == "units" else last
        return summarise(
            plan.assembly,
            status,
            len(found.documents) + len(kept),
            self._material.skipped(),
            read=len(first.reads) - len(plan.reads),
            retired=len(absent) - len(kept),
            kept=len(kept),
        )

    def _require_same_reader(self, earlier: dict[str, Any] | None) -> None:
        if earlier and not self._prose:
            self._reader, self._wanted = earlier, Wanted(tuple(earlier["types"]), tuple(earlier["relations"]))
        for key, value in (earlier or {}).items():
            if value != self._reader[key]:
                what = (
                    f"another model ({value})"
                    if key == "model"
                    else f"other {key} ({', '.join(value) or 'any'})"
                )
                raise InputError(
                    f"The prose in {self.path} was read with {what}, and the two are not mixed. "
                    "Give --run a new file to start afresh, or repeat the earlier command to resume."
                )

    def _plan(self, found: MaterialSurvey, stored: Stored, kept: Mapping[str, DocumentStatements]) -> _Plan:
        """The graph that the documents and the readings so far amount to, and the work that is left."""
        claims = found.claims(stored.read, self._wanted)
        said = {**kept, **by_document(claims, found.pages, self._material.remote)}
        # Merging must not depend on which of the sources were named.
        said = dict(sorted(said.items()))
        claims = [
            c for prose in (False, True) for one in said.values() for c in one.claims if c.from_prose == prose
        ]
        pages = [(page, id) for id, one in said.items() for page in one.pages]
        assembly = assemble(claims, pages, self._wanted, self._read_options, stored.wordings)
        dropped = sum(stored.read.get(prose.key, {}).get("dropped", 0) for prose in found.prose)
        assembly = replace(assembly, dropped=assembly.dropped + dropped)
        names = units_to_name(claims, stored) if self._prose and not self._wanted.relations else []
        reads = units_to_read(found, stored) if self._prose else []
        return _Plan(assembly, units_to_write(found, assembly, said, stored, kept), reads, names)

    def _work(
        self,
        writes: list[Unit],
        reads: list[Unit],
        names: list[Unit],
        budget: Budget,
        retry_failed: bool,
        on_event: OnEvent | None,
    ) -> Status:
        options, start = self._options, Changes()
        start.set(notebook(start), "_reader", self._reader)
        run = Orchestrator(
            [Write(writes), ReadProse(reads, self._wanted), Name(names)],
            self.path,
            start=start if reads else None,
            model=self._model if reads or names else None,
            kind=KIND,
            title=self._material.name,
            budget=budget,
            threads=options.threads,
            cluster=options.cluster if reads else None,
            retry_failed=retry_failed,
            cancel=options.cancel,
            progress=options.progress,
        )

        def ahead(graph: View) -> list[Ahead]:
            return [Ahead(READ, sum(not graph.finished(READ, unit.key) for unit in reads))]

        return run_to_end(run, Course(ahead, _results), options, on_event)


def _results(done: UnitDone) -> Iterator[str]:
    for subject, relation, end, *_ in noted(done, "_")["findings"] if done.task == READ else ():
        yield f"{subject}, {relation}: {end}"


def _other_units(status: Status | None) -> int:
    return sum(one.done + one.failed for one in (status.tasks if status else ()) if one.name in (WRITE, NAME))
