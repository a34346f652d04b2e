"""The lines that are drawn on a PDF page, and the boxes that they make."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

# Lines that come this close, in points, are one.
_NEAR = 3.0


class _Rule(NamedTuple):
    at: float
    start: float
    end: float


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


class Rules:
    def __init__(self, drawn: Sequence[Sequence[float]] = ()) -> None:
        boxes = [Box(*box) for box in drawn]
        level = [box for box in boxes if box.right - box.left > box.top - box.bottom]
        upright = set(boxes) - set(level)
        self._level = _joined(_Rule((b.top + b.bottom) / 2, b.left, b.right) for b in level)
        self._upright = _joined(_Rule((b.left + b.right) / 2, b.bottom, b.top) for b in upright)

    def part(self, left: float, right: float, y: float) -> bool:
        """Whether an upright line runs between two words."""
        between = self._upright[bisect_left(self._upright, (left,)) : bisect_right(self._upright, (right,))]
        return any(rule.start <= y <= rule.end for rule in between)

    def box_at(self, x: float, y: float) -> Box | None:
        """Many tables are open at the sides. There, the ends of the level lines close a box."""
        left, right = _around(self._upright, x, y, y)
        if not (left or right):
            return None
        near = (left.at if left else x) + _NEAR, (right.at if right else x) - _NEAR
        bottom, top = _around(self._level, y, min(*near, x), max(*near, x))
        if not (bottom and top):
            return None
        sides = (
            left.at if left else max(bottom.start, top.start),
            right.at if right else min(bottom.end, top.end),
        )
        return Box(sides[0], bottom.at, sides[1], top.at)


def _around(rules: list[_Rule], at: float, start: float, end: float) -> list[_Rule | None]:
    """The nearest on either side that reach from `start` to `end`."""
    middle = bisect_left(rules, (at,))
    sides = (range(middle - 1, -1, -1), range(middle, len(rules)))
    return [
        next((rules[i] for i in side if rules[i].start <= start and end <= rules[i].end), None)
        for side in sides
    ]


def _joined(rules: Iterable[_Rule]) -> list[_Rule]:
    snapped: list[_Rule] = []
    for rule in sorted(rules):
        snapped.append(
            rule._replace(at=snapped[-1].at) if snapped and rule.at - snapped[-1].at < _NEAR else rule
        )
    joined: list[_Rule] = []
    for rule in sorted(snapped):
        if joined and joined[-1].at == rule.at and rule.start <= joined[-1].end + _NEAR:
            joined[-1] = joined[-1]._replace(end=max(rule.end, joined[-1].end))
        else:
            joined.append(rule)
    return joined
