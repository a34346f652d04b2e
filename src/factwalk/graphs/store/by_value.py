"""Filters and tops on a hub, worked out from the few values that can matter and not from its many members.

Readings are subqueries like `Query.readings`. Each function gives None where this way would not be faster.
"""

from factwalk.graphs import plans
from factwalk.graphs.store.query import READING, Members, PlanQuery

# The most values, and the most facts that end in them, that are worth reading.
_FEW = 50_000


class ByValueQuery(PlanQuery):
    """Takes these ways wherever they are faster."""

    def deciding_readings(self, plan: plans.Filter | plans.Top) -> str:
        few = rare_readings(self, plan) if isinstance(plan, plans.Filter) else extreme_readings(self, plan)
        return few or super().deciding_readings(plan)


def rare_readings(query: PlanQuery, plan: plans.Filter) -> str | None:
    """The readings that can meet the filter."""
    source, bounds = query.members(plan.source), _bounds(plan)
    if not (bounds and isinstance(plan.measure, plans.Property) and query.is_indexed(source)):
        return None
    within = query.meets(bounds, "v.id", "v.magnitude")
    if query.count(f"terms v WHERE {within}", _FEW) == _FEW:
        return None
    return _readings(query, source, plan.measure, within)


def count_passing(query: PlanQuery, plan: plans.Filter) -> int | None:
    """How many members meet the filter. Two scans of an index cost less than two look-ups for each member."""
    source, bounds = query.members(plan.source), _bounds(plan)
    if not (bounds and isinstance(plan.measure, plans.Property) and query.is_indexed(source)):
        return None
    most = query.count(source.table) // 2
    if query.count(f"terms v WHERE {query.meets(bounds, 'v.id', 'v.magnitude')}", most) == most:
        return None
    facts = _facts(query, plan.measure, query.meets(plan.conditions, "v.id", "v.magnitude"))
    if not _FEW <= query.count(facts, most) < most:  # fewer are `rare_readings`
        return None
    return query.count(f"{source.table} m WHERE +m.id IN (SELECT f.subject FROM {facts})")


def extreme_readings(query: PlanQuery, plan: plans.Top) -> str | None:
    """The readings of the best members, if they are among the most extreme values in the store."""
    source = query.members(plan.source)
    if not (isinstance(plan.measure, plans.Property) and query.is_indexed(source)):
        return None
    order, reach = ("DESC", ">=") if plan.largest else ("ASC", "<=")
    for values in (_FEW // 1000, _FEW // 30, _FEW, 10 * _FEW):
        last = query.run(
            f"""SELECT magnitude FROM terms WHERE magnitude IS NOT NULL
            ORDER BY magnitude {order} LIMIT 1 OFFSET {values}"""
        )
        within = f"v.magnitude {reach} {query.bind(last[0][0])}" if last else "v.magnitude IS NOT NULL"
        readings = _readings(query, source, plan.measure, within)
        n = min(max(plan.n, 0), _FEW + 1)
        if not (readings and last) or query.count(f"(SELECT DISTINCT member FROM {readings})", n) == n:
            return readings
    return None


def _bounds(plan: plans.Filter) -> list[plans.Condition]:
    return [condition for condition in plan.conditions if condition.bound is not None]


def _facts(query: PlanQuery, measure: plans.Property, within: str) -> str:
    """The FROM and WHERE of the facts `f` whose value `v` meets the condition `within`."""
    return f"""terms v CROSS JOIN facts f ON f.object = v.id AND f.relation = {query.relation(measure)}
        WHERE {within}"""


def _readings(query: PlanQuery, source: Members, measure: plans.Property, within: str) -> str | None:
    facts = _facts(query, measure, within)
    if query.count(facts, _FEW) == _FEW:
        return None
    held = query.contains(source, "f.subject")
    return query.table(f"SELECT f.subject, v.id, v.kind, v.magnitude FROM {facts} AND {held}", READING)
