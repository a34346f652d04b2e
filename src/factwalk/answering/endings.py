"""From what the ways found to one of the three endings: grounded, unsure, or no answer."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest

from factwalk.answering.stock import unsure
from factwalk.answering.weights import Signals, chance, log_odds
from factwalk.events import Alternative, Answer, Chosen, Event

# Set on the tuning sets.
GROUNDED, WORTH_OFFERING = 0.75, 0.25


@dataclass(frozen=True)
class Proposal:
    """One way's readings, best first, and the chance that the first is what was asked."""

    # Why there is no answer, if none of the readings can be used.
    lack: Callable[[], str]
    # It asks the graph, so a sure finding never calls it.
    read: Callable[[], Sequence[Alternative]] = tuple
    confidence: float = 0.0
    # Gives the first reading as the answer, with its evidence.
    settle: Callable[[], Generator[Event, None, Answer]] | None = None
    # The confidence from which it is grounded.
    enough: float = GROUNDED
    # The most confidence that another way's support can give it.
    ceiling: float = 1.0
    # Of the queries: the share that needed something that the graph lacks.
    lacking: float = 0.0
    depth: int = 1
    signals: Signals = field(default_factory=dict)

    @property
    def readings(self) -> Sequence[Alternative]:
        return self.read()

    def gives(self, values: Sequence[str]) -> bool:
        return bool(values) and any(set(reading.values) == set(values) for reading in self.readings)


def second_opinion(path: Proposal, query: Proposal) -> Signals:
    """The two ways seldom make the same mistake, so one query with the path's result counts for much."""
    return {
        "path": log_odds(path.confidence),
        "agreed": float(query.gives(path.readings[0].values)),
        "lacking": query.lacking,
    }


def awaiting_support(path: Proposal) -> Sequence[str]:
    """The path's values, if one query that gave them too would ground it."""
    if path.confidence < WORTH_OFFERING or path.ceiling < path.enough:
        return ()
    seconded = chance("seconded", {"path": log_odds(path.confidence), "agreed": 1.0})
    return path.readings[0].values if seconded >= path.enough else ()


def weighed_together(path: Proposal, query: Proposal) -> tuple[Proposal, Proposal]:
    if not path.readings:
        return path, query
    if path.confidence >= WORTH_OFFERING:
        seconded = min(chance("seconded", second_opinion(path, query)), path.ceiling)
        # Queries also fail on a graph that has the answer, so the path stays on offer.
        path = replace(path, confidence=max(seconded, WORTH_OFFERING))
    if not query.readings or set(query.readings[0].values) == set(path.readings[0].values):
        return path, query
    # At most one of two different results is right.
    ours, theirs = path.confidence, query.confidence
    not_both = max(1 - ours * theirs, 1e-9)
    return (
        replace(path, confidence=ours * (1 - theirs) / not_both),
        replace(query, confidence=theirs * (1 - ours) / not_both),
    )


def ending(question: str, *findings: Proposal) -> Generator[Event, None, Answer | str]:
    """The answer, grounded or unsure, or else why there is none, which the first finding tells."""
    ranked = sorted(findings, key=lambda finding: -finding.confidence)
    best = ranked[0]
    if best.settle and best.confidence >= best.enough:
        answer = yield from best.settle()
        return answer if answer.alternatives else replace(answer, confidence=best.confidence)
    # Between them, two rival readings may be worth more than either is.
    is_worth = sum(one.confidence for one in findings) >= WORTH_OFFERING
    offered = [one.readings for one in ranked if is_worth and one.confidence]
    if readings := [one for one in chain.from_iterable(zip_longest(*offered)) if one and one.values]:
        yield Chosen(best.depth, (), "It is not clear that any of these is what was asked.")
        return unsure(question, readings, best.confidence)
    if best.readings:
        yield Chosen(best.depth, (), "None of these gives what was asked.")
    return findings[0].lack()
