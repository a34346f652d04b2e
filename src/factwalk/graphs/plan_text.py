"""Plans in words: "Barack Obama → spouse → educated at"."""

from collections.abc import Sequence
from typing import assert_never

from factwalk.graphs.plans import (
    Condition,
    Count,
    Degree,
    Direction,
    EdgeValue,
    Exists,
    Filter,
    Follow,
    Intersect,
    Measure,
    OfType,
    Plan,
    Property,
    Qualifier,
    Reach,
    Start,
    Subtotal,
    Subtract,
    Top,
    Total,
    Unite,
)
from factwalk.text import shorten

_ARROWS = {Direction.OUT: "→", Direction.IN: "←", Direction.BOTH: "↔"}
_NAMES_SHOWN = 3


def describe(plan: Plan) -> str:
    """One line. "←" walks a relation backwards, and brackets hold what narrows a step."""
    match plan:
        case Start(terms):
            names = ", ".join(shorten(str(term), 80) for term in terms[:_NAMES_SHOWN])
            return names + (f" and {len(terms) - _NAMES_SHOWN} more" if len(terms) > _NAMES_SHOWN else "")
        case OfType(type):
            return f"every {type}"
        case Follow(source, relation, direction, target, where):
            narrowing = [f"{key} {_conditions([condition])}" for key, condition in where]
            narrowing += [f"is {describe(target)}"] if target else []
            step = f"{_operand(source)} {_ARROWS[direction]} {relation}"
            return step + (f" [{', '.join(narrowing)}]" if narrowing else "")
        case Reach(source, relation, direction):
            return f"{_operand(source)} {_ARROWS[direction]} {relation} (one or more steps)"
        case Qualifier(source, key):
            return f"{describe(source)} → its {key}"
        case Intersect(left, right):
            return f"{_operand(left)} [also in: {describe(right)}]"
        case Unite(left, right):
            return f"{describe(left)}; {describe(right)}"
        case Subtract(left, right):
            return f"{_operand(left)} [except: {describe(right)}]"
        case Filter(source, measure, conditions):
            return f"{_operand(source)} [{_measure(measure)} {_conditions(conditions)}]"
        case Top(source, measure, largest, n):
            rank = ("" if n == 1 else f"{n} ") + ("largest" if largest else "smallest")
            return f"{_operand(source)} [{rank} {_measure(measure)}]"
        case Count(source):
            return f"count of ({describe(source)})"
        case Total(source, measure, average):
            return f"{'average' if average else 'sum'} of {_measure(measure)} over ({describe(source)})"
        case Exists(source):
            return f"is there any ({describe(source)})"
    assert_never(plan)


def _operand(plan: Plan) -> str:
    return f"({describe(plan)})" if isinstance(plan, Unite) else describe(plan)


def _measure(measure: Measure) -> str:
    match measure:
        case Property(relation):
            return str(relation)
        case Degree():
            return f"count of {_neighbours(measure)}"
        case Subtotal(of=of, average=average):
            return f"{'average' if average else 'sum'} of {_neighbours(measure)} → {of.relation}"
        case EdgeValue(key):
            return key
    return "value"


def _neighbours(measure: Degree | Subtotal) -> str:
    step = f"{_ARROWS[measure.direction]} {measure.relation}"
    match measure.among:
        case None:
            return step
        case Filter(Follow(_, measure.relation, measure.direction, None, ()), by, conditions):
            return f"{step} [{_measure(by)} {_conditions(conditions)}]"
    return f"{step} [among {describe(measure.among)}]"


def _conditions(conditions: Sequence[Condition]) -> str:
    return " and ".join(f"{test.comparison} {shorten(str(test.value), 60)}" for test in conditions)
