"""Where runs live, who is writing to one, and reading one."""

import hashlib
import json
import os
import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from copy import copy
from pathlib import Path
from typing import Any

from factwalk.errors import FactwalkError, InputError
from factwalk.files.paths import user_path
from factwalk.files.permissions import private_home
from factwalk.files.sqlite import beside
from factwalk.graphs.store.database import explained, open_store
from factwalk.graphs.store.run_tables import has_waits_and_traces
from factwalk.metering import Usage
from factwalk.settings import load_settings
from factwalk.tasks.budget import Budget
from factwalk.tasks.run_graph.changes import Changes
from factwalk.tasks.run_graph.matcher import Matcher
from factwalk.tasks.run_graph.values import is_note, to_json
from factwalk.tasks.run_graph.view import View
from factwalk.tasks.status import Request, Status, TaskStatus, total
from factwalk.tasks.task import Unit
from factwalk.text import fold

# Long enough to outlast a reader that is only checking the lock.
_SECONDS_FOR_LOCK = 0.5


def runs_folder() -> Path:
    return private_home(load_settings().home) / "runs"


def default_run_path(kind: str, title: str = "", inputs: Mapping[str, Any] | None = None) -> Path:
    """A store under FACTWALK_HOME that depends only on the arguments, so that the same call resumes it."""
    identity = to_json([kind, title, dict(inputs or {})], "A run's inputs", sort=True)
    slug = "-".join(re.findall("[a-z0-9]+", fold(f"{kind} {title}")))[:40].strip("-") or "run"
    return runs_folder() / f"{slug}-{hashlib.sha256(identity.encode()).hexdigest()[:10]}.db"


def path_for(kind: str, title: str, inputs: Mapping[str, Any], start: Changes | None) -> Path:
    """The default store of a run, which is another for another `start`."""
    plain = default_run_path(kind, title, inputs)
    digest = "" if start is None else digest_of(start)
    own = plain.with_stem(f"{plain.stem}-{digest[:10] or 'bare'}")
    if own.exists():
        return own
    # Runs of format 3 have the plain name whatever their start, and knew a list only as a set.
    with suppress(FactwalkError), closing(open_store(plain)) as db, explained(plain):
        held = read_record(db).get("start", [0, ""])[1]
        return plain if held in (digest, start and digest_of(_unordered(start))) else own
    return own if digest else plain


def digest_of(start: Changes) -> str:
    return Unit.of(repr(start)).key


def _unordered(start: Changes) -> Changes:
    changes = copy(start)
    changes.values = {
        place: new
        if is_note(new.key)
        else new._replace(value=to_json(sorted(set(map(tuple, json.loads(new.value)))), "A property"))
        for place, new in start.values.items()
    }
    return changes


@contextmanager
def open_run(path: str | os.PathLike[str]) -> Iterator[View]:
    """One snapshot of a run, which may be under way."""
    store = user_path(path)
    # Looking at the lock first cannot mistake a run that has just ended for one that was killed.
    alive = _locked(store)
    with closing(open_store(store)) as db, explained(store):
        db.execute("BEGIN")
        db.execute("SELECT 1 FROM run").fetchall()
        yield View(Matcher(db), lambda: read_status(db, store, alive=alive or _locked(store)))


def list_runs() -> list[Status]:
    """The runs under FACTWALK_HOME and those started from it, newest first. Unreadable ones are left out."""
    folder = runs_folder()
    paths = set(folder.glob("*.db"))
    for link in folder.glob("*.link"):
        with suppress(OSError):
            paths.add(Path(os.fsdecode(link.read_bytes())))
    found = []
    for path in paths:
        with suppress(FactwalkError), open_run(path) as graph:
            found.append(graph.status())
    return sorted(found, key=lambda status: -status.updated)


def remember(path: Path) -> None:
    """Let `list_runs` find a run that lives elsewhere. The run does not depend on it."""
    folder, target = runs_folder(), os.fsencode(path.resolve())
    with suppress(OSError):
        if path.resolve().parent != folder.resolve():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{hashlib.sha256(target).hexdigest()[:16]}.link").write_bytes(target)


def read_record(db: sqlite3.Connection) -> dict[str, Any]:
    return {key: json.loads(value) for key, value in db.execute("SELECT key, value FROM run")}


def read_status(db: sqlite3.Connection, path: Path, *, alive: bool) -> Status:
    record = read_record(db)
    if "state" not in record:
        raise InputError(f"{path} is a store that no tasks have run on. See it with: factwalk info --graph")
    rows = db.execute("SELECT name, done, failed, usage FROM run_tasks ORDER BY position")
    held = record.get("held", {})
    tasks = tuple(
        TaskStatus(name, done, failed, 0, Usage(*json.loads(usage)), tuple(held.get(name, ())))
        for name, done, failed, usage in rows
    )
    failures = db.execute(
        """SELECT task, error FROM units
        WHERE id = (SELECT min(id) FROM units INDEXED BY failed_units WHERE error IS NOT NULL)"""
    ).fetchall()
    (state, reason), (updated, seconds, earlier) = record["state"], record["clock"]
    usage = total(task.usage for task in tasks)
    usage.seconds = earlier + seconds
    return Status(
        path,
        "interrupted" if state == "running" and not alive else state,
        reason,
        record["kind"],
        record["title"],
        record["inputs"],
        tasks,
        usage,
        Budget(**record["budget"]),
        seconds,
        updated,
        open_requests(db),
        "".join(f"{task} failed: {error}" for task, error in failures),
    )


def open_requests(db: sqlite3.Connection, only: int | None = None) -> tuple[Request, ...]:
    if not has_waits_and_traces(db):
        return ()
    which = "" if only is None else f"AND id = {only:d}"
    rows = db.execute(
        f"SELECT id, task, key, question, schema FROM waits WHERE reply IS NULL {which} ORDER BY id"
    )
    return tuple(
        Request(id, task, key, question, json.loads(schema)) for id, task, key, question, schema in rows
    )


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Refuse a second orchestrator. The system frees the lock when its holder dies."""
    from filelock import FileLock, Timeout

    # A stream of events may be finished by another thread than the one that began it.
    lock = FileLock(_lock_file(path), thread_local=False)
    try:
        path.resolve().parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=_SECONDS_FOR_LOCK)
    except Timeout:
        raise InputError(
            f"{path} is being run already. Wait for that to end, or stop it. Reading the run is fine."
        ) from None
    except OSError as error:
        remedy = "Choose another place for it" + (
            ", with --run or FACTWALK_HOME" if path.parent == runs_folder() else ""
        )
        raise InputError(f"Cannot write {path}: {error.strerror}. {remedy}.") from error
    try:
        yield
    finally:
        # Left behind, it would look as if the run went on. Windows removes it on release instead.
        with suppress(OSError):
            _lock_file(path).unlink()
        lock.release()


def _lock_file(path: Path) -> Path:
    return beside(path.resolve(), ".running")


def _locked(path: Path) -> bool:
    from filelock import FileLock, Timeout

    try:
        if _lock_file(path).exists():
            with FileLock(_lock_file(path), timeout=0.02, poll_interval=0.005):
                pass
    except Timeout:
        return True
    except OSError:
        pass
    return False
