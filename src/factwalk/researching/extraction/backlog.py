"""Compares what the documents amount to with what the store holds, and names the work that is left."""

import os
import uuid
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from factwalk.errors import InputError
from factwalk.researching.extraction.assembly import Assembly, Share
from factwalk.researching.extraction.claims import Claim
from factwalk.researching.extraction.earlier import DocumentStatements
from factwalk.researching.extraction.survey import MaterialSurvey
from factwalk.researching.extraction.wordings import uses
from factwalk.researching.extraction.work import KIND, NOTEBOOK, WRITE, readings, wordings
from factwalk.researching.kept import kept
from factwalk.sources import Passage
from factwalk.tasks import Status, Unit, open_run


@dataclass(frozen=True)
class Stored:
    """What earlier calls left. `reader` is the model and the wishes that the prose was `read` with."""

    status: Status | None = None
    reader: dict[str, Any] | None = None
    read: dict[str, Any] = field(default_factory=dict)
    documents: frozenset[str] = frozenset()
    written: frozenset[str] = frozenset()
    wordings: dict[str, str] = field(default_factory=dict)

    @classmethod
    def at(cls, path: Path) -> "Stored":
        try:
            with open_run(path) as graph:
                status, item, read = graph.status(), graph.get(NOTEBOOK), readings(graph)
                if status.kind != KIND:
                    return cls()
                written = frozenset(unit.key for unit in graph.units(WRITE))
                reader = item.get("_reader") if item and read else None
                return cls(status, reader, read, frozenset(graph.sources()), written, wordings(graph))
        except InputError:
            return cls()  # a new store, or one that the orchestrator will refuse

    def passages(self, documents: Collection[str]) -> dict[str, list[Passage]]:
        """What the store holds of these documents' text."""
        found: dict[str, list[Passage]] = {id: [] for id in documents}
        if self.status and found:
            with open_run(self.status.path) as graph:
                for passage in kept(graph):
                    found.get(passage.document, []).append(passage)
        return found


def units_to_write(
    found: MaterialSurvey,
    assembly: Assembly,
    said: Mapping[str, DocumentStatements],
    stored: Stored,
    kept: Collection[str],
) -> list[Unit]:
    """One for each document whose share has changed, which a change to another document may also cause.

    The `kept` documents were not named this time.
    """
    units, kept_passages = [], stored.passages(kept)
    present = set(found.documents.values())
    elsewhere = {source for document in kept for source in (document, document.partition("#")[0])} - present
    stale = stored.read.keys() - {prose.key for prose in found.prose}
    # What was read from a file that is only left out this time is kept, since reading is slow.
    files = {key: file for key in stale if (file := stored.read[key]["source"]) not in elsewhere}
    forget = sorted(key for key, file in files.items() if file in present or not os.path.isfile(file))  # noqa: PTH113
    gone = sorted(stored.documents - assembly.shares.keys() - found.passages.keys() - set(kept))
    if gone or forget:
        units.append(retiring(gone, forget))
    for id in dict.fromkeys([*said, *found.passages]):
        share = assembly.shares.get(id, Share())
        passages = [passage.to_json() for passage in found.passages.get(id, kept_passages.get(id, ()))]
        if share.nodes or passages:
            notes = {"said": said.get(id, DocumentStatements()).to_json(), "passages": passages}
            unit = Unit.of({"document": id, "retire": [id], **asdict(share), **notes})
            units += [] if unit.key in stored.written else [unit]
    return units


def retiring(documents: Sequence[str], readings: Sequence[str]) -> Unit:
    """A document may go, come back and go again, so this key never repeats."""
    return Unit(f"retire {uuid.uuid4().hex}", {"retire": list(documents), "forget": list(readings)})


def units_to_read(found: MaterialSurvey, stored: Stored) -> list[Unit]:
    """Openings come first, since they say most, and so that a budget reaches every document."""
    ordered = sorted(found.prose, key=lambda prose: prose.number)
    unread = {prose.key: prose for prose in ordered if prose.key not in stored.read}
    return [
        Unit(key, {"piece": asdict(prose.piece), "source": found.documents[prose.document]})
        for key, prose in unread.items()
    ]


def units_to_name(claims: Sequence[Claim], stored: Stored) -> list[Unit]:
    """One for all new wordings. A released run's, which carry no count of drops, stay as they are."""
    worded = {row[1] for read in stored.read.values() if "dropped" in read for row in read["findings"]}
    settled, others = uses(claims, stored.wordings)
    new = [use for use in others if use[0] in worded]
    settled += [use for use in others if use[0] not in worded]
    return [Unit.of({"settled": settled, "new": new})] if new else []
