"""A plan as one plain sentence, for someone who does not read arrows."""

from collections.abc import Sequence
from typing import assert_never

from factwalk.graphs import plans
from factwalk.graphs.plan_text import describe
from factwalk.graphs.plans import Comparison, Condition, Direction, Measure, Plan
from factwalk.graphs.terms import Relation
from factwalk.text import shorten, spoken

_COMPARED = {
    Comparison.EQUAL: "",
    Comparison.LESS: "below ",
    Comparison.AT_MOST: "at most ",
    Comparison.GREATER: "above ",
    Comparison.AT_LEAST: "at least ",
}


def sentence(plan: Plan) -> str:
    return f"Starting from {_steps(plan)}."


def heading(plan: Plan) -> str:
    """What a plan's members are, in a word or two."""
    match plan:
        case plans.OfType(type):
            return spoken(type)
        case plans.Follow() | plans.Reach() if plan.direction is not Direction.IN:
            return _words(plan.relation)
        case plans.Qualifier(_, key):
            return spoken(key)
        case plans.Intersect(inner, _) | plans.Subtract(inner, _) | plans.Filter(inner) | plans.Top(inner):
            return heading(inner)
        case plans.Count():
            return "number"
        case plans.Total(_, measure, average):
            return f"{'average' if average else 'total'} {measure_words(measure)}"
        case plans.Exists():
            return "answer"
    return "name"


def measure_words(measure: Measure) -> str:
    match measure:
        case plans.Property(relation):
            return _words(relation)
        case plans.Degree(relation):
            return f"number of {_words(relation)} facts"
        case plans.Subtotal(of=of, average=average):
            return f"{'average' if average else 'total'} {_words(of.relation)}"
        case plans.EdgeValue(key):
            return spoken(key)
    return "value"


def _steps(plan: Plan) -> str:
    match plan:
        case plans.Start():
            return describe(plan)
        case plans.OfType(type):
            return f"every {spoken(type)}"
        case plans.Follow(source, relation, direction, target, where):
            narrowing = "".join(f" where {spoken(key)} is {_conditions([test])}" for key, test in where)
            narrowing += f" to ({_steps(target)})" if target else ""
            return f"{_steps(source)}, {_step(relation, direction)}{narrowing}"
        case plans.Reach(source, relation, direction):
            return f"{_steps(source)}, {_step(relation, direction)} one or more times"
        case plans.Qualifier(source, key):
            return f"{_steps(source)}, taking its {spoken(key)}"
        case plans.Intersect(left, right):
            return f"{_steps(left)}, keeping what is also reached from ({_steps(right)})"
        case plans.Unite(left, right):
            return f"{_steps(left)}, and also from {_steps(right)}"
        case plans.Subtract(left, right):
            return f"{_steps(left)}, leaving out what is reached from ({_steps(right)})"
        case plans.Filter(source, measure, conditions):
            return f"{_steps(source)}, keeping those whose {_measured(measure)} is {_conditions(conditions)}"
        case plans.Top(source, measure, largest, n):
            rank = f"the {'one' if n == 1 else n} with the {'highest' if largest else 'lowest'}"
            return f"{_steps(source)}, keeping {rank} {_measured(measure)}"
        case plans.Count(source):
            return f"{_steps(source)}, counting those"
        case plans.Total(source):
            return f"{_steps(source)}, taking the {heading(plan)}"
        case plans.Exists(source):
            return f"{_steps(source)}, checking whether there is any"
    assert_never(plan)


def _step(relation: Relation, direction: Direction) -> str:
    return f"following “{_words(relation)}”" + (" backwards" if direction is Direction.IN else "")


def _measured(measure: Measure) -> str:
    among = measure.among if isinstance(measure, plans.Degree | plans.Subtotal) else None
    return measure_words(measure) + (f" among ({_steps(among)})" if among else "")


def _words(relation: Relation) -> str:
    return relation.wording or spoken(str(relation))


def _conditions(conditions: Sequence[Condition]) -> str:
    return " and ".join(_COMPARED[test.comparison] + shorten(str(test.value), 60) for test in conditions)
