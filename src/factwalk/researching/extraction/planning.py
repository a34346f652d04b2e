"""Compares what the documents amount to with what the store holds, and names the work that is left."""

import os
import uuid
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from factwalk.errors import InputError
from factwalk.researching.extraction.assembling import Assembly
from factwalk.researching.extraction.earlier import Statements
from factwalk.researching.extraction.survey import Survey
from factwalk.researching.extraction.work import KIND, NOTEBOOK, WRITE, readings
from factwalk.tasks import Status, Unit, open_run


@dataclass(frozen=True)
class Stored:
    """What earlier calls left. `reader` is the model and the wishes that the prose was `read` with."""

    status: Status | None = None
    reader: dict[str, Any] | None = None
    read: dict[str, Any] = field(default_factory=dict)
    documents: frozenset[str] = frozenset()
    written: frozenset[str] = frozenset()

    @classmethod
    def at(cls, path: Path) -> "Stored":
        try:
            with open_run(path) as graph:
                status, item, read = graph.status(), graph.get(NOTEBOOK), readings(graph)
                if status.kind != KIND:
                    return cls()
                written = frozenset(unit.key for unit in graph.units(WRITE))
                reader = item.get("_reader") if item and read else None
                return cls(status, reader, read, frozenset(graph.sources()), written)
        except InputError:
            return cls()  # a new store, or one that the orchestrator will refuse


def units_to_write(
    found: Survey, assembly: Assembly, said: Mapping[str, Statements], stored: Stored, kept: Collection[str]
) -> list[Unit]:
    """One for each document whose share has changed, which a change to another document may also cause.

    The `kept` documents were not named this time.
    """
    units = []
    present = set(found.documents.values())
    elsewhere = {source for document in kept for source in (document, document.partition("#")[0])} - present
    stale = stored.read.keys() - {prose.key for prose in found.prose}
    # What was read from a file that is only left out this time is kept, since reading is slow.
    files = {key: file for key in stale if (file := stored.read[key]["source"]) not in elsewhere}
    forget = sorted(key for key, file in files.items() if file in present or not os.path.isfile(file))  # noqa: PTH113
    gone = sorted(stored.documents - assembly.shares.keys() - set(kept))
    if gone or forget:
        units.append(retiring(gone, forget))
    for id in said:
        if share := assembly.shares.get(id):
            unit = Unit.of({"document": id, "retire": [id], **asdict(share), "said": said[id].to_json()})
            units += [] if unit.key in stored.written else [unit]
    return units


def retiring(documents: Sequence[str], readings: Sequence[str]) -> Unit:
    """A document may go, come back and go again, so this key never repeats."""
    return Unit(f"retire {uuid.uuid4().hex}", {"retire": list(documents), "forget": list(readings)})


def units_to_read(found: Survey, stored: Stored) -> list[Unit]:
    unread = {prose.key: prose for prose in found.prose if prose.key not in stored.read}
    return [
        Unit(key, {"piece": asdict(prose.piece), "source": found.documents[prose.document]})
        for key, prose in unread.items()
    ]
