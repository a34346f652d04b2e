"""What a threshold on the confidence would trade: fewer wrong answers for fewer answers."""

from collections.abc import Sequence
from itertools import groupby
from typing import TypedDict

from factwalk.evaluation.folder import Result
from factwalk.evaluation.metrics import is_unsure


class Point(TypedDict):
    """The shares if exactly the answers of at least this confidence were grounded."""

    confidence: float
    answered: float
    wrong_among_grounded: float
    grounded_right: float | None


def curve(results: Sequence[Result]) -> list[Point]:
    """A point for each confidence, the highest first. An unsure answer counts with its first alternative."""
    scored = [result for result in results if result["gold"] is not None]
    answerable = sum(bool(result["gold"]) for result in scored)
    offered = [_offer(result) for result in scored if result["grounded"] or is_unsure(result)]
    points, answered, right = [], 0, 0
    for confidence, offers in groupby(sorted(offered, reverse=True), key=lambda offer: offer[0]):
        for _, is_right in offers:
            answered, right = answered + 1, right + is_right
        points.append(
            Point(
                confidence=confidence,
                answered=round(answered / len(scored), 6),
                wrong_among_grounded=round(1 - right / answered, 6),
                grounded_right=round(right / answerable, 6) if answerable else None,
            )
        )
    return points


def furthest(points: Sequence[Point], most_wrong: float) -> Point | None:
    """The point with the most right answers, of those where at most that share is wrong."""
    allowed = (point for point in points if point["wrong_among_grounded"] <= most_wrong)
    return max(allowed, key=lambda point: point["grounded_right"] or 0, default=None)


def _offer(result: Result) -> tuple[float, bool]:
    given = result.get("confidence")
    confidence = float(bool(result["grounded"]) if given is None else given)
    if result["grounded"]:
        return confidence, bool(result["scores"]["exact_match"])
    return confidence, any(result.get("alternatives_right", ())[:1])
