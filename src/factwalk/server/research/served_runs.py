"""Research that clients start and watch. It goes on when they leave, one run at a time."""

import asyncio
import json
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from factwalk.addresses import Address
from factwalk.errors import FactwalkError, InputError
from factwalk.files.paths import user_path
from factwalk.files.sqlite import beside
from factwalk.progress import Progress
from factwalk.researching.runs import RunOptions, checked_topic
from factwalk.researching.tree.job import checked_budget
from factwalk.server.database import Database, now
from factwalk.server.failures import INTERRUPTED, Json, NotFound, problem
from factwalk.server.jobs import Job, WaitingLine
from factwalk.server.research import run_kinds
from factwalk.server.research.materials import Shelf
from factwalk.server.research.run_schemas import StartRun
from factwalk.server.served.graphs import ServedGraph, hidden, opaque_id
from factwalk.server.served.places import without_paths
from factwalk.server.served.service import Service
from factwalk.tasks import Status, list_runs, open_run
from factwalk.text import shorten

_RUNS_WAITING = 8
_CUT_OFF = {"message": "Its program ended before the run did.", "type": "service"}
_CHANGED = "The sources have changed since this run began, so it started afresh. The earlier run is kept."


@dataclass(frozen=True)
class RecordedRun:
    """What is on record. `path` is None until the sources have been opened.

    One that is "running" without a job was cut off.
    """

    id: str
    kind: str
    question: str
    sources: list[str]
    model: str
    budget: int | None = None
    status: str = "running"
    error: Json | None = None
    notice: str | None = None
    path: str | None = None
    updated: str = field(default_factory=now)


class _RunJob(Job):
    def __init__(self, runs: "Runs", run: RecordedRun, loop: asyncio.AbstractEventLoop) -> None:
        super().__init__(loop, run.id)
        self._runs, self._run = runs, run
        self.progress: Progress | None = None
        runs.save(run)

    def emit(self, event: Json) -> None:
        """Nobody listens: clients ask how the run is doing."""

    def stop(self, ending: FactwalkError | None = None) -> None:
        if ending is None:
            self._run = replace(self._run, status="stopped")
            self._runs.save(self._run)
        super().stop(ending)

    def work(self) -> Json:
        try:
            self._research()
        except Exception as error:
            ending: Json = {} if self.cancel.is_set() else {"status": "failed", "error": problem(error)}
        else:
            ending = {"status": "done"}
        self._runs.save(replace(self._run, **ending, updated=now()))
        return {"event": "answer"}

    def _research(self) -> None:
        run, service = self._run, self._runs.service
        model = (service.earlier_models.get(run.model) or service.model(run.model)).ready(self._note)
        with self._runs.shelf.opened(run.sources, model, self._note) as source:
            # Other documents make another store, so that the two are never mixed.
            path = service.settings.home / "runs" / f"{run.kind}-{opaque_id(run.id, source.fingerprint())}.db"
            self._run = replace(
                self._run, path=str(path), notice=None if run.path in (None, str(path)) else _CHANGED
            )
            self._runs.save(self._run)
            options = RunOptions(
                path, threads=model.concurrency, retry_failed=True, cancel=self.cancel, progress=self._note
            )
            run_kinds.work(run.kind, run.question, source, model, options, run.budget)

    def _note(self, progress: Progress) -> None:
        self.progress = progress


class Runs:
    """Shows the runs that were `named` or are served as graphs, and those over this server's sources.

    With `everything`, it also shows all others that FACTWALK_HOME knows. `traces` opens their prompts too.
    """

    def __init__(
        self,
        service: Service,
        shelf: Shelf,
        database: Database,
        named: Sequence[Address] = (),
        *,
        everything: bool = False,
        traces: bool = False,
    ) -> None:
        self.service, self.shelf, self.traces = service, shelf, traces
        self._database, self._everything = database, everything
        self._named = [user_path(path).absolute() for path in named]
        for path in self._named:
            with open_run(path) as graph:
                graph.status()
        if not hidden(service.settings):  # a run's quotes may state what is hidden
            self._named += [graph.path for graph in service.graphs.values() if graph.path]
        self._line = WaitingLine(_RUNS_WAITING, lambda: 1)
        self._starting, self._lock = threading.Lock(), threading.Lock()
        self._known: dict[str, RecordedRun] = {}
        with database.transaction() as db:
            self._titles: dict[str, str] = dict(db.execute("SELECT id, title FROM run_titles").fetchall())
        self._survey()

    def start(self, request: StartRun, loop: asyncio.AbstractEventLoop) -> Json:
        question = checked_topic(request.question, "question" if request.kind == "tree" else "topic")
        if request.kind == "tree":
            checked_budget(request.budget)
        sources = self.shelf.picked(request.sources)
        run_id = partial(opaque_id, "run", request.kind, question, sorted(sources))
        begun = (model for model in self.service.earlier_models if run_id(model) in self._recorded())
        model = next(begun, None) or self.service.model(request.model).id
        id = run_id(model)
        with self._starting:
            if not self._job(id):
                path = earlier.path if (earlier := self._recorded().get(id)) else None
                run = RecordedRun(id, request.kind, question, sources, model, request.budget, path=path)
                self._line.admit(lambda: _RunJob(self, run, loop))
        return self.summary(id)

    def statuses(self) -> list[Status]:
        """The runs that commands or programs made, and that this server may show. The latest first."""
        own = self.shelf.fingerprints(self.service.settings.home)
        others = list_runs() if self._everything or own else []
        found = [
            s
            for s in others
            if self._everything or (s.kind in run_kinds.KINDS and s.inputs.get("sources") in own)
        ]
        by_path = {s.path.resolve(): s for s in (*found, *map(_status, self._named)) if s}
        return sorted(by_path.values(), key=lambda status: -status.updated)

    def latest(self) -> list[Json]:
        runs = sorted(self._survey().values(), key=lambda run: run.updated, reverse=True)
        return [self._summary(run.id) for run in runs]

    def summary(self, id: str) -> Json:
        if id not in self._known or not self._known[id].sources:
            self._survey()
        return self._summary(id)

    def store(self, id: str) -> Path | None:
        """The run's store, once there is one."""
        path = self._known[id].path
        return Path(path) if path and _status(Path(path)) else None

    def stop(self, id: str) -> None:
        self.summary(id)
        for job in self._line.jobs(id):
            job.stop()

    def rename(self, id: str, title: str) -> Json:
        self.summary(id)
        with self._database.transaction(writing=True) as db:
            db.execute(
                "INSERT OR REPLACE INTO run_titles VALUES (?, ?)", (id, title := " ".join(title.split()))
            )
        self._titles[id] = title
        self._survey()
        return self._summary(id)

    def delete(self, id: str) -> None:
        with self._starting:
            summary = self.summary(id)
            if self._line.jobs(id) or summary["status"] == "running":
                raise InputError("This run is still working. Stop it, and delete it once it has stopped.")
            if not summary["deletable"]:
                raise InputError("This run is a file that the server was given. Delete that file instead.")
            if graph := self.service.found.get(id):
                graph.close()
            if path := self._known[id].path:
                for ending in ("", "-wal", "-shm", "-units", ".lock", ".running"):
                    beside(Path(path), ending).unlink(missing_ok=True)
            with self._database.transaction(writing=True) as db:
                for table in ("runs", "run_titles"):
                    db.execute(f"DELETE FROM {table} WHERE id = ?", (id,))
            self._titles.pop(id, None)
            self._survey()

    def save(self, run: RecordedRun) -> None:
        with self._lock:
            self._register(run)
            with self._database.transaction(writing=True) as db:
                db.execute("INSERT OR REPLACE INTO runs VALUES (?, ?)", (run.id, json.dumps(asdict(run))))

    def close(self) -> None:
        self._line.close()

    def _job(self, id: str) -> _RunJob | None:
        return next(
            (j for j in self._line.jobs(id) if isinstance(j, _RunJob) and not j.cancel.is_set()), None
        )

    def _summary(self, id: str) -> Json:
        # In this order, a run that ends just now is never taken for a stopped one.
        job, run = self._job(id), self._known.get(id)
        if run is None:
            raise NotFound("There is no such run. See /api/runs.")
        summary = {
            **asdict(run),
            "error": without_paths(run.error),
            "graph": self._graph_id(run),
            "resumable": bool(run.sources),
            "progress": None,
            "title": self._titles.get(id, run.question),
            "deletable": run.path is None or self._is_own(Path(run.path).resolve()),
        }
        if not job and run.sources and run.status == "running":
            summary.update(status="failed", error={"message": INTERRUPTED, "type": "service"})
        if job:
            summary["status"] = "waiting" if job.position else "running"
            summary["progress"] = without_paths(asdict(job.progress)) if job.progress else None
        del summary["path"]
        return summary

    def _is_own(self, store: Path) -> bool:
        given = (path.resolve() for path in self._named)
        return store.parent == (self.service.settings.home / "runs").resolve() and store not in given

    def _survey(self) -> dict[str, RecordedRun]:
        statuses = self.statuses()
        with self._lock:
            runs = {id: r for id, r in self._recorded().items() if self.shelf.labels.keys() >= set(r.sources)}
            paths = {Path(run.path).resolve() for run in runs.values() if run.path}
            others = (
                self._outside(s)
                for s in statuses
                if s.kind in run_kinds.KINDS and s.path.resolve() not in paths
            )
            runs |= {run.id: run for run in others}
            for run in runs.values():
                self._register(run)
            for id in self._known.keys() - runs.keys():
                self.service.found.pop(self._graph_id(self._known.pop(id)), None)
        return runs

    def _recorded(self) -> dict[str, RecordedRun]:
        with self._database.transaction() as db:
            return {
                id: RecordedRun(**json.loads(record))
                for id, record in db.execute("SELECT id, record FROM runs")
            }

    def _outside(self, status: Status) -> RecordedRun:
        """A run that a command or a program made. Only they can resume it."""
        path, kind = str(status.path.resolve()), run_kinds.KINDS[status.kind]
        states = {"running": "running", "complete": "done", "incomplete": "done", "interrupted": "failed"}
        state = states.get(status.state, "stopped")
        error = _CUT_OFF if state == "failed" else None
        updated = datetime.fromtimestamp(status.updated, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        model = self.service.model().id
        return RecordedRun(
            opaque_id("run", path),
            kind,
            status.title,
            [],
            model,
            None,
            state,
            error,
            path=path,
            updated=updated,
        )

    def _graph_id(self, run: RecordedRun) -> str:
        served = (g.id for g in self.service.graphs.values() if g.path and str(g.path.resolve()) == run.path)
        return next(served, run.id)

    def _register(self, run: RecordedRun) -> None:
        """Makes what a run found a graph that can be asked."""
        self._known[run.id] = run
        old = self.service.found.get(run.id)
        if run.path and self._graph_id(run) == run.id and (old is None or str(old.path) != run.path):
            graph = ServedGraph(Path(run.path), replace(self.service.settings, name=None))
            graph.id = run.id
            self.service.found[run.id] = graph
            if old:
                old.close()
        if found := self.service.found.get(run.id):
            found.label = self._titles.get(run.id) or f"{run.kind}: {shorten(run.question, 60)}"


def _status(path: Path) -> Status | None:
    with suppress(FactwalkError), open_run(path) as graph:
        return graph.status()
    return None
