"""How the run of a matrix or a map ended: what it skipped, what failed, and what it cost."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

from factwalk.sources import Skipped, Source
from factwalk.sources.base import digest_of
from factwalk.tasks import Changes, Nodes, Status, View

_SKIPPED = "SkippedInput"
_FAILURES_NAMED = 3


@dataclass(frozen=True)
class RunOutcome:
    status: Status
    notes: list[str]
    skipped: list[Skipped]

    @property
    def remarks(self) -> list[str]:
        """What a report lists at its end."""
        return [*self.notes, *(f"Skipped {skipped}" for skipped in self.skipped)]

    def to_json(self) -> dict[str, Any]:
        return {
            "complete": self.status.complete,
            "notes": self.notes,
            "skipped": [asdict(skipped) for skipped in self.skipped],
            "usage": asdict(self.status.usage),
            "run": str(self.status.path),
        }


def note_skipped(changes: Changes, source: Source) -> None:
    for skipped in source.skipped():
        changes.node(_SKIPPED, digest_of(skipped.source), _skipped=asdict(skipped))


def outcome_of(graph: View, notes: Sequence[str] = ()) -> RunOutcome:
    status, said = graph.status(), list(notes)
    if status.state in ("stopped", "interrupted"):
        said.append(f"{status} What is missing here may not have been looked for yet.")
    if status.failed:
        errors = dict.fromkeys(f"{unit.task}: {unit.error}" for unit in islice(graph.units(failed=True), 50))
        named = " ".join(islice(errors, _FAILURES_NAMED))
        said.append(
            f"{status.failed:,} of the run's units failed, so what is missing here may exist. {named}"
        )
    skipped = [Skipped(**item["_skipped"]) for item in graph.find(Nodes(_SKIPPED))]
    return RunOutcome(status, said, sorted(skipped, key=str))
