"""The orchestrator's side of the store: a unit's changes and the record of it go in together."""

import json
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Any
from uuid import uuid4

from factwalk.errors import InputError
from factwalk.graphs.store.backlog import committers
from factwalk.graphs.store.database import begin_writing, explained, open_store
from factwalk.graphs.store.schema import NODE_ROW
from factwalk.graphs.store.transaction import create_for_small_writes
from factwalk.metering import Meter, Usage
from factwalk.tasks.budget import Budget
from factwalk.tasks.run_files import digest_of, read_record, read_status, remember, sole_writer
from factwalk.tasks.run_graph.changes import Changes
from factwalk.tasks.run_graph.matcher import StandingMatcher, visits
from factwalk.tasks.run_graph.values import from_json, storable
from factwalk.tasks.run_graph.writer import START, Writer
from factwalk.tasks.scheduler.backlog import Backlog, Done
from factwalk.tasks.scheduler.jobs import UnitJob
from factwalk.tasks.status import Call, Request, State, Status, add, total
from factwalk.tasks.task import Unit
from factwalk.tasks.workers.worker import AskedPerson
from factwalk.text import shorten

_SECONDS_OF_BACKLOG = 0.05
# Each checkpoint waits for the disk.
_LOG_BYTES = 16 << 20


@dataclass
class TaskTotals:
    """A task's totals over the whole run. `position`, its place among the tasks, settles conflicts."""

    position: int
    done: int
    failed: int
    usage: Usage


@contextmanager
def open_ledger(path: Path) -> Iterator["Ledger"]:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file for the run, such as {path / 'run.db'}.")
    with sole_writer(path):
        create_for_small_writes(path)
        with closing(open_store(path, writing=True)) as db, explained(path):
            # A commit then survives any kill. A power cut may undo the latest ones, each as a whole.
            db.execute("PRAGMA synchronous = NORMAL")
            page_size = db.execute("PRAGMA page_size").fetchone()[0]
            db.execute(f"PRAGMA wal_autocheckpoint = {_LOG_BYTES // page_size}")
            db.execute("PRAGMA temp_store = MEMORY")
            remember(path)
            with closing(Backlog(path)) as backlog:
                yield Ledger(db, path, backlog)


class Ledger:
    def __init__(self, db: sqlite3.Connection, path: Path, backlog: Backlog) -> None:
        self._db, self.path, self._backlog = db, path, backlog
        # That of the open transaction, with the time by which it is to be committed and its thread.
        self._writer: Writer | None = None
        self._due, self._thread = 0.0, 0
        # Each commit has a mark of its own.
        self._mark: str = read_record(db).get("mark", "")
        self._call, self._commits = uuid4().hex, count()
        self.matcher = StandingMatcher(db)
        # How many of each task's units have been forgotten, which makes them due again.
        self.retired = Counter[str]()
        self._began = time.monotonic()
        self._earlier = sum(read_record(db).get("clock", [0])[1:])
        self._version = self._data_version()
        self._known: dict[tuple[str, str], int] = {}
        self._charged: set[str] = set()
        self._ticks: int = db.execute("SELECT coalesce(max(made), 0) FROM claims").fetchone()[0]
        self._load_tallies()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    @property
    def behind(self) -> bool:
        """Whether some units are in the backlog, and not yet committed."""
        return self._writer is not None

    @contextmanager
    def transaction(self) -> Iterator[Writer]:
        """Writes that are committed at the end, together with the backlog."""
        try:
            yield (writer := self._writer or self._open())
            self.matcher.note(writer.show())
            writer.finish()
            self._save_tallies()
            self._mark = f"{self._call}-{next(self._commits)}"
            self._put(mark=self._mark)
            self._db.execute("COMMIT")
            self._leave()
            self._backlog.clear()
        except BaseException:
            self._undo()
            raise

    def record_quickly(self, units: list[Done]) -> None:
        """Put down units as done. Tasks see that at once, and a kill cannot undo it, but the commit waits."""
        try:
            if (writer := self._writer) is None:
                writer = self._open()
                self._due, self._thread = time.monotonic() + _SECONDS_OF_BACKLOG, threading.get_ident()
                committers[self._thread] = self.commit
            for task, job, changes in units:
                self.charge(task, job.usage)
                self.record(writer, task, job, changes)
            self.matcher.note(writer.show())
            if in_time := time.monotonic() < self._due:
                self._backlog.add(self._mark, units)
        except BaseException:
            self._undo()
            raise
        if not in_time:
            self.commit()

    def commit(self) -> None:
        if self._writer is not None:
            with self.transaction():
                pass

    def begin(
        self,
        tasks: Sequence[str],
        kind: str,
        title: str,
        inputs: Mapping[str, Any],
        budget: Budget,
        start: Changes | None,
    ) -> None:
        """Start the run or take it up again."""
        with self.transaction() as writer:
            record = read_record(self._db)
            if "state" in record:
                self._refuse_other({"kind": record["kind"]}, {"kind": kind})
                self._refuse_other(record["inputs"], inputs)
            self._put(
                kind=kind, title=title, inputs=inputs, budget=asdict(budget), state=["running", ""], held={}
            )
            self._db.executemany(
                "INSERT OR IGNORE INTO run_tasks VALUES (NULL, ?, 0, 0, '[]')", [(name,) for name in tasks]
            )
            self._save_tallies()
            self._load_tallies()
            number, digest = record.get("start", [0, ""])
            if start is not None and (new := digest_of(start)) != digest:
                self._write(writer, start, START, 0, f"{number + 1:06}", self.tick())
                self._put(start=[number + 1, new])

    def end(self, state: State, reason: str, held: Mapping[str, Sequence[str]]) -> None:
        """`held` gives for a task those whose failed units keep it from starting."""
        with self.transaction():
            self._put(state=[state, reason], held=held)

    def tick(self) -> int:
        """A place in the order of units that is after all so far."""
        self._ticks += 1
        return self._ticks

    def tick_after(self, node: str) -> int:
        """The place just after the units that have set something on this node."""
        latest = f"SELECT coalesce(max(made), 0) FROM claims WHERE node = ({NODE_ROW.format('?1')})"
        made: int = self._db.execute(latest, (node,)).fetchone()[0] + 1
        self._ticks = max(self._ticks, made)
        return made

    def status(self) -> Status:
        self._save_tallies()
        return read_status(self._db, self.path, alive=True)

    def finished(self, task: str, key: str) -> bool:
        return bool(
            self._db.execute("SELECT 1 FROM units WHERE task = ? AND key = ?", (task, key)).fetchall()
        )

    def failed_jobs(self, task: str) -> Iterator[UnitJob]:
        """Those that had failed when this was first read."""
        failed = "FROM units INDEXED BY failed_units WHERE task = ? AND error IS NOT NULL"
        for (id,) in self._db.execute(f"SELECT id {failed}", (task,)).fetchall():
            for key, input, made in self._db.execute(
                f"SELECT key, input, made {failed} AND id = ?", (task, id)
            ).fetchall():
                yield UnitJob(Unit(key, from_json(input)), input, made, counted=True)

    def forget_failed(self, task: str) -> None:
        with self.transaction() as writer:
            self._forget(writer, "task = ? AND error IS NOT NULL", task)

    def forget_waits(self, task: str, keys: Iterable[str]) -> None:
        with self.transaction():
            self._db.executemany(
                "DELETE FROM waits WHERE task = ? AND key = ?", [(task, key) for key in keys]
            )

    def asking(self, task: str) -> set[str]:
        return {key for (key,) in self._db.execute("SELECT key FROM waits WHERE task = ?", (task,))}

    def replied_jobs(self, task: str, keys: Container[str]) -> list[UnitJob]:
        rows = self._db.execute(
            "SELECT key, job, reply FROM waits WHERE task = ? AND reply IS NOT NULL ORDER BY id", (task,)
        )
        return [UnitJob.taken_up(*row) for row in rows if row[0] in keys]

    def charge(self, task: str, usage: Usage) -> None:
        """Add the cost of one attempt, whatever came of it."""
        add(self._tally(task).usage, usage)
        add(self.usage, usage)

    def trace(self, calls: Sequence[Call]) -> None:
        rows = [(call.task, call.key, json.dumps(vars(call), default=str)) for call in calls]
        self._db.executemany("INSERT INTO calls VALUES (NULL, ?, ?, ?)", rows)

    def put_aside(self, writer: Writer, task: str, job: UnitJob, asked: AskedPerson) -> Request:
        """Put down a unit as waiting for a person."""
        self._reopen(writer, task, job)
        row = task, job.key, asked.question, json.dumps(asked.schema), job.put_aside(asked.slot)
        id = self._db.execute("INSERT INTO waits VALUES (NULL, ?, ?, ?, ?, ?, NULL)", row).lastrowid
        return Request(id or 0, task, job.key, asked.question, asked.schema)

    def record(self, writer: Writer, task: str, job: UnitJob, result: Changes | str) -> None:
        """Put down a unit as done with these changes, or as failed with this error."""
        self._reopen(writer, task, job)
        tally = self._tally(task)
        if isinstance(result, Changes):
            self._write(writer, result, task, tally.position, job.key, job.made)
            tally.done += 1
            rest = [storable(result.source), None, None]
        else:
            tally.failed += 1
            rest = ["", storable(result), job.input]
        self._db.execute(
            "INSERT INTO units VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (task, job.key, job.attempts, _packed(job.usage), *rest, job.made),
        )
        self._note_visit(writer, task, job.key)

    def _open(self) -> Writer:
        self._lock()
        if (version := self._data_version()) != self._version:
            self._version = version
            self.matcher.forget()
            self._known.clear()
        writer = self._writer = Writer(self._db, self._known)
        # Only a kill or an error leaves any.
        for task, job, changes in self._backlog.units(self._mark):
            self.charge(task, job.usage)
            self.record(writer, task, job, changes)
            self._ticks = max(self._ticks, job.made)
        return writer

    def _undo(self) -> None:
        self._db.rollback()
        self._leave()
        self._known.clear()
        self._mark = read_record(self._db).get("mark", "")
        self._load_tallies()

    def _leave(self) -> None:
        self._writer = None
        if committers.get(self._thread) == self.commit:
            del committers[self._thread]

    def _save_tallies(self) -> None:
        for name in self._charged:
            tally = self.tallies[name]
            self._db.execute(
                "UPDATE run_tasks SET done = ?, failed = ?, usage = ? WHERE position = ?",
                (tally.done, tally.failed, _packed(tally.usage), tally.position),
            )
        self._charged.clear()

    def _reopen(self, writer: Writer, task: str, job: UnitJob) -> None:
        if job.counted:
            self._forget(writer, "task = ? AND key = ?", task, job.key)
            self._db.execute("DELETE FROM waits WHERE task = ? AND key = ?", (task, job.key))

    def _note_visit(self, writer: Writer, task: str, key: str) -> None:
        if self.matcher.has_standing() and (node := writer.find_node(key)) is not None:
            writer.touched[visits(task)].add(node)

    def _lock(self) -> None:
        try:
            self._db.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            # An import is under way. Even a run that is stopping waits, whatever the caller's meter says.
            with Meter().running():
                begin_writing(self._db)

    def _tally(self, task: str) -> TaskTotals:
        self._charged.add(task)
        return self.tallies[task]

    def _load_tallies(self) -> None:
        rows = self._db.execute("SELECT name, position, done, failed, usage FROM run_tasks")
        self.tallies = {
            name: TaskTotals(position, done, failed, Usage(*json.loads(usage)))
            for name, position, done, failed, usage in rows
        }
        self.usage = total(tally.usage for tally in self.tallies.values())
        self._charged.clear()

    def _write(self, writer: Writer, changes: Changes, task: str, position: int, key: str, made: int) -> None:
        retired = []
        for source in changes.retired_sources:
            writer.retire_source(source)
            retired += self._forget(writer, "source = ? AND source != ''", source)
        for unit in changes.retired_units:
            writer.retire_unit(unit)
            retired += self._forget(writer, "task = ? AND key = ?", *unit.partition(":")[::2])
        if retired:
            self.retired.update(name for name, _ in retired)
            # Their prompts quote what is being withdrawn.
            self._db.executemany("DELETE FROM calls WHERE task = ? AND key = ?", retired)
        writer.apply(changes, task, position, key, made)

    def _forget(self, writer: Writer, which: str, *parameters: str) -> list[tuple[str, str]]:
        """Gives each unit's task and key. `done` stays, so that endless redoing still reaches the budget."""
        units = self._db.execute(
            f"SELECT id, task, key, error FROM units WHERE {which}", parameters
        ).fetchall()
        for id, task, key, error in units:
            self._db.execute("DELETE FROM units WHERE id = ?", (id,))
            if error is not None:
                self._tally(task).failed -= 1
            self._note_visit(writer, task, key)
        return [(task, key) for _, task, key, _ in units]

    def _refuse_other(self, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
        differences = [
            f"{key} was {_shown(old.get(key))} and is now {_shown(new.get(key))}"
            for key in {**old, **new}
            if old.get(key) != new.get(key)
        ]
        if differences:
            raise InputError(
                f"{self.path} holds a run with other inputs: {'; '.join(differences)}. "
                "Give the same ones to resume it, or name a new file for this run."
            )

    def _put(self, **values: object) -> None:
        values["clock"] = [time.time(), self.seconds, self._earlier]
        rows = [(key, json.dumps(value)) for key, value in values.items()]
        self._db.executemany("INSERT OR REPLACE INTO run VALUES (?, ?)", rows)

    def _data_version(self) -> int:
        return int(self._db.execute("PRAGMA data_version").fetchone()[0])


def _packed(usage: Usage) -> str:
    return str(list(vars(usage).values()))


def _shown(value: object) -> str:
    return "not given" if value is None else shorten(json.dumps(value, ensure_ascii=False), 100)
