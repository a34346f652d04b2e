"""A file that keeps quick units safe from a kill until the store commits many of them at once.

A commit rewrites a page of some thirty indexes, which takes far longer than such a unit does.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import Any

from factwalk.files.write_failures import write_errors
from factwalk.graphs.store.backlog import backlog_file
from factwalk.graphs.terms import Kind, Literal
from factwalk.metering import Usage
from factwalk.tasks.run_graph.changes import Changes, NewFact, NewNode, NewValue
from factwalk.tasks.scheduler.jobs import UnitJob
from factwalk.tasks.task import Unit

# A task's name, one of its jobs, and what that gave at the first attempt.
Done = tuple[str, UnitJob, Changes]

_ENCODER = json.JSONEncoder(check_circular=False, default=lambda literal: [literal.text, literal.kind.value])


class Backlog:
    """Its first line is the mark of the commit that it follows, so it is never applied to any other."""

    def __init__(self, store: Path) -> None:
        self._path = backlog_file(store)
        self._file: FileIO | None = None
        self._empty = not self._path.exists()

    def add(self, mark: str, units: list[Done]) -> None:
        text = f"{mark}\n" if self._empty else ""
        for task, job, changes in units:
            written = changes.source, changes.nodes, changes.facts, [*changes.values.values()]
            text += _ENCODER.encode([task, job.key, job.made, [*vars(job.usage).values()], *written]) + "\n"
        data, self._empty = text.encode(), False
        try:
            self._file = self._file or FileIO(self._path, "ab")
            while data:
                data = data[self._file.write(data) :]
        except OSError:
            with write_errors(self._path):
                raise

    def units(self, mark: str) -> Iterator[Done]:
        """Those that follow the commit with this mark. A line that was cut short is none."""
        lines = [] if self._empty else self._path.read_bytes().split(b"\n")[:-1]
        if lines[:1] == [mark.encode()]:
            with suppress(ValueError):
                yield from (_done(*json.loads(line)) for line in lines[1:])

    def clear(self) -> None:
        if self._file:
            self._file.truncate(0)
        elif not self._empty:
            self._path.unlink(missing_ok=True)
        self._empty = True

    def close(self) -> None:
        if self._file:
            self._file.close()
            if self._empty:
                with suppress(OSError):
                    self._path.unlink()


def _done(
    task: str, key: str, made: int, usage: Any, source: str, nodes: Any, facts: Any, values: Any
) -> Done:
    changes = Changes(source)
    changes.nodes = [NewNode(*node) for node in nodes]
    changes.values = {(value[0], value[1]): NewValue(*value) for value in values}
    for subject, relation, end, qualifiers, *origin in facts:
        pairs = tuple((name, _literal(*value)) for name, value in qualifiers)
        changes.facts.append(
            NewFact(subject, relation, end if isinstance(end, str) else _literal(*end), pairs, *origin)
        )
    return task, UnitJob(Unit(key), "null", made, attempts=1, usage=Usage(*usage)), changes


def _literal(text: str, kind: str) -> Literal:
    return Literal(text, Kind(kind))
