"""How the run of a matrix or a map ended: what it skipped, what failed, and what it cost."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from factwalk.errors import Cancelled, InputError, ServiceError
from factwalk.events import Citation
from factwalk.sources import Skipped, Source
from factwalk.sources.base import digest_of
from factwalk.tasks import Changes, Finished, Nodes, Orchestrator, RunEvent, Status, View

OnEvent = Callable[[RunEvent], None]

_SKIPPED = "SkippedInput"
_FAILURES_NAMED = 3


@dataclass(frozen=True)
class Outcome:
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


def outcome_of(graph: View, notes: Sequence[str] = ()) -> Outcome:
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
    return Outcome(status, said, sorted(skipped, key=str))


def require_kind(graph: View, kind: str, path: Path) -> None:
    if (found := graph.status().kind) != kind:
        raise InputError(f"{path} is a run of {found or 'something else'}, and not of {kind}.")


def run_to_end(orchestrator: Orchestrator, on_event: OnEvent | None) -> None:
    """Raises `Cancelled` if the caller stopped it. A budget or a failed unit is in the run's status."""
    with closing(orchestrator.stream()) as events:
        for event in events:
            if on_event:
                on_event(event)
            if isinstance(event, Finished) and event.status.reason == "cancelled":
                raise Cancelled("Stopped. What is done is kept, so the run can be resumed.")


def refuse_empty_failure(graph: View) -> None:
    """For a result with nothing in it, which must not pass for "nothing found" if a unit failed."""
    if unit := next(iter(graph.units(failed=True)), None):
        raise ServiceError(f"{unit.error} Run it again to retry.")


class Footnotes:
    """Numbers citations from 1, in the order of their first use."""

    def __init__(self) -> None:
        self.numbers: dict[Citation, int] = {}

    def __call__(self, citations: Sequence[Citation]) -> list[int]:
        return [self.numbers.setdefault(citation, len(self.numbers) + 1) for citation in citations]
