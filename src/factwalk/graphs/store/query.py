"""Compiles plans to SQL.

SQLite cannot know that one node has three edges and the next a million, so it is not asked to order joins.
Each step is tried with a limit instead. A small set becomes a list of row ids, which drives the next step
and is remembered. A large one stays a subquery, and its members never leave the database.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, assert_never

from factwalk.graphs import plans
from factwalk.graphs.evaluator import followed_step
from factwalk.graphs.plans import Condition, Direction, Follow, Measure, SetPlan
from factwalk.graphs.store.reader import StoreReader
from factwalk.graphs.store.schema import NUMBER
from factwalk.graphs.terms import Relation
from factwalk.graphs.vocabulary import is_unicode

READING = "member, term, kind, magnitude"
SMALL = 1000
# Up to this many (source, target) pairs are looked up one by one.
_PAIRS = 400
# Facts are counted up to here to see which side of a step has fewer.
_FEW_FACTS = 5000

# The columns of a fact at the near and the far end of a step.
ENDS = {
    Direction.OUT: [("subject", "object")],
    Direction.IN: [("object", "subject")],
    Direction.BOTH: [("subject", "object"), ("object", "subject")],
}


@dataclass(frozen=True)
class Members:
    """A plan's members: the name of a subquery with one distinct column `id`, and the ids if they are few."""

    plan: SetPlan
    table: str
    rows: list[int] | None


class _Spokes(NamedTuple):
    """One step from one term: the FROM and WHERE of its facts, and the column of their far ends."""

    facts: str
    end: str


class PlanQuery:
    """Collects the named subqueries and the parameters of one call."""

    def __init__(self, reader: StoreReader) -> None:
        self.reader = reader
        self._tables: list[str] = []
        self._parameters: dict[str, object] = {}
        self._members: dict[SetPlan, Members] = {}

    def bind(self, value: object) -> str:
        name = f"p{len(self._parameters)}"
        # Text that is not valid Unicode cannot be stored. As bytes it equals nothing.
        if isinstance(value, str) and not is_unicode(value):
            value = value.encode(errors="replace")
        self._parameters[name] = value
        return f":{name}"

    def table(self, select: str, columns: str = "id") -> str:
        """Name a subquery, in which `{self}` is that name."""
        name = f"t{len(self._tables)}"
        self._tables.append(f"{name}({columns}) AS ({select.replace('{self}', name)})")
        return name

    def run(self, select: str) -> list[Any]:
        head = f"WITH RECURSIVE {', '.join(self._tables)} " if self._tables else ""
        return self.reader.rows(head + select, self._parameters)

    def first(self, select: str, limit: int) -> list[int]:
        return [row[0] for row in self.run(f"{select} LIMIT {self.bind(min(limit, 2**62))}")]

    def count(self, table: str, limit: int = -1) -> int:
        return int(self.run(f"SELECT count(*) FROM (SELECT 1 FROM {table} LIMIT {self.bind(limit)})")[0][0])

    def members(self, plan: SetPlan) -> Members:
        if plan not in self._members:
            self._members[plan] = self._resolve(plan)
        return self._members[plan]

    def _resolve(self, plan: SetPlan) -> Members:
        known = self.reader.known_sets
        if isinstance(plan, plans.Start) and plan not in known:
            known[plan] = self.reader.held(plan.terms)
        if (rows := known.get(plan)) is None:
            table = self.table(self._select(plan))
            found = None if plan in known else self.first(f"SELECT id FROM {table}", SMALL + 1)
            if found is None or len(found) > SMALL:
                known[plan] = None
                return Members(plan, table, None)
            rows = known[plan] = found if isinstance(plan, plans.Top) else sorted(found)
        return Members(plan, self.table(self._listed(rows)), rows)

    def some(self, members: Members, rows: list[int]) -> Members:
        """Members of a large set as a list."""
        return Members(members.plan, self.table(self._listed(rows)), rows)

    def _listed(self, rows: Sequence[int]) -> str:
        return f"SELECT value FROM json_each({self.bind(json.dumps(rows))})"

    def _select(self, plan: SetPlan) -> str:
        match plan:
            case plans.Start():
                return self._listed(self.reader.held(plan.terms))
            case plans.OfType():
                return f"SELECT node FROM node_types WHERE type = {self.bind(plan.type)}"
            case plans.Follow():
                if spokes := self._spokes(plan):
                    # The index has them in order, so DISTINCT costs nothing.
                    return f"SELECT DISTINCT {spokes.end} FROM {spokes.facts}"
                return f"SELECT DISTINCT far FROM {self.followed(plan)}"
            case plans.Reach():
                relation = self.relation(plan)
                return " UNION ".join(
                    f"""SELECT f.{far} FROM {table} s
                    CROSS JOIN facts f ON f.{near} = s.id AND f.relation = {relation}"""
                    for table in (self.members(plan.source).table, "{self}")
                    for near, far in ENDS[plan.direction]
                )
            case plans.Qualifier():
                return f"SELECT DISTINCT q.value FROM {self._qualifiers(plan.source, plan.key)}"
            case plans.Intersect():
                few, many = sorted((self.members(plan.left), self.members(plan.right)), key=_size)
                if few.rows is not None and many.rows is None and (narrowed := _within(few.plan, many.plan)):
                    return f"SELECT id FROM {self.members(narrowed).table}"
                return f"SELECT m.id FROM {few.table} m WHERE {self.contains(many, 'm.id')}"
            case plans.Subtract():
                left, right = self.members(plan.left), self.members(plan.right)
                if left.rows is not None and right.rows is None:
                    right = self.members(plans.Intersect(plan.left, plan.right))
                return f"SELECT m.id FROM {left.table} m WHERE NOT {self.contains(right, 'm.id')}"
            case plans.Unite():
                left, right = self.members(plan.left), self.members(plan.right)
                return f"""SELECT DISTINCT id FROM (
                    SELECT id FROM {left.table} UNION ALL SELECT id FROM {right.table})"""
            case plans.Filter():
                readings = self.deciding_readings(plan)
                return f"""SELECT DISTINCT member FROM {readings}
                    WHERE {self.meets(plan.conditions, "term", "magnitude")}"""
            case plans.Top():
                return self._top(plan)
        assert_never(plan)

    def deciding_readings(self, plan: plans.Filter | plans.Top) -> str:
        """At least those readings that decide which members stay."""
        return self.readings(plan.source, plan.measure)

    def _top(self, plan: plans.Top) -> str:
        readings = self.deciding_readings(plan)
        best = self.table(
            f"""SELECT member, max({"" if plan.largest else "-"}magnitude)
            FROM {readings} WHERE magnitude IS NOT NULL GROUP BY member""",
            "id, score",
        )
        n = self.bind(min(max(plan.n, 0), 2**62))
        # Without a LIMIT, SQLite may drop the order of a subquery.
        return f"""SELECT id FROM {best} WHERE score >= (
            SELECT min(score) FROM (SELECT score FROM {best} ORDER BY score DESC LIMIT {n})
            ) ORDER BY score DESC, id LIMIT -1"""

    def relation(self, step: Follow | plans.Reach | plans.Property | plans.Degree | plans.Subtotal) -> str:
        return self.bind(self.reader.relation_rows.get(step.relation.id, 0))

    def _spokes(self, plan: SetPlan) -> _Spokes | None:
        if not isinstance(plan, Follow) or plan.target or plan.where or plan.direction is Direction.BOTH:
            return None
        rows = self.members(plan.source).rows
        if rows is None or len(rows) != 1:
            return None
        [(near, far)] = ENDS[plan.direction]
        source, relation = self.bind(rows[0]), self.relation(plan)
        facts = f"facts spoke WHERE spoke.{near} = {source} AND spoke.relation = {relation}"
        return _Spokes(facts, f"spoke.{far}")

    def is_indexed(self, members: Members) -> bool:
        """Whether a large set is a range of an index, so that listing it and testing a term are cheap."""
        plan = members.plan
        return members.rows is None and (isinstance(plan, plans.OfType) or self._spokes(plan) is not None)

    def contains(self, members: Members, term: str) -> str:
        plan = members.plan
        if members.rows is None and isinstance(plan, plans.OfType):
            return f"EXISTS (SELECT 1 FROM node_types WHERE node = {term} AND type = {self.bind(plan.type)})"
        if members.rows is None and (spokes := self._spokes(plan)):
            return f"EXISTS (SELECT 1 FROM {spokes.facts} AND {spokes.end} = {term})"
        # The plus keeps SQLite from driving the join by this set.
        return f"(+{term} IN {members.table})"

    def _next_to(self, few: Members, many: Members, relation: Relation, direction: Direction) -> Members:
        """Cut a large set down to the neighbours of a small one, if those are few too."""
        if few.rows is None or many.rows is not None:
            return many
        neighbours = self.members(Follow(few.plan, relation, direction))
        return many if neighbours.rows is None else self.members(plans.Intersect(neighbours.plan, many.plan))

    def followed(self, step: Follow) -> str:
        """A subquery of the facts that a step follows, once for each far end: (fact, far, qualifier_set)."""
        source = self.members(step.source)
        target = None if step.target is None else self.members(step.target)
        if target is not None:
            source = self._next_to(target, source, step.relation, step.direction.reverse)
            target = self._next_to(source, target, step.relation, step.direction)
        relation, where = self.relation(step), self._qualified(step)
        selects: list[str] = []
        for near, far in ENDS[step.direction]:
            joins = self._join(source, near, target, far, relation)
            # Followed both ways, a loop would come up twice.
            once = " AND f.subject != f.object" if selects else ""
            selects.append(f"SELECT f.id, f.{far}, f.qualifier_set FROM {joins} AND {where}{once}")
        return self.table(" UNION ALL ".join(selects), "fact, far, qualifier_set")

    def _join(self, source: Members, near: str, target: Members | None, far: str, relation: str) -> str:
        """The facts `f` between two sets, read from the side that has fewer."""

        def around(members: Members, end: str) -> str:
            return f"{members.table} s CROSS JOIN facts f ON f.{end} = s.id AND f.relation = {relation}"

        if target is None:
            return around(source, near)
        if _size(source) * _size(target) <= _PAIRS:
            return f"{target.table} t CROSS JOIN {around(source, near)} AND f.{far} = t.id"
        (driver, start), (other, end) = sorted(
            ((target, far), (source, near)), key=lambda side: _size(side[0])
        )
        facts = self.count(around(driver, start), _FEW_FACTS) if driver.rows is not None else _FEW_FACTS
        if facts > SMALL and self.count(around(other, end), facts) < facts:
            driver, start, other, end = other, end, driver, start
        return f"{around(driver, start)} AND {self.contains(other, f'f.{end}')}"

    def _qualified(self, step: Follow) -> str:
        tests = [
            f"""EXISTS (SELECT 1 FROM qualifiers q CROSS JOIN terms v ON v.id = q.value
            WHERE q.qualifier_set = f.qualifier_set AND q.key = {self.bind(key)}
            AND {self.meets(conditions, "v.id", "v.magnitude")})"""
            for key, conditions in step.conditions_by_key.items()
        ]
        return " AND ".join(tests) or "1"

    def _qualifiers(self, step: Follow, key: str) -> str:
        return f"""{self.followed(step)} e
            CROSS JOIN qualifiers q ON q.qualifier_set = e.qualifier_set AND q.key = {self.bind(key)}"""

    def meets(self, conditions: Sequence[Condition], term: str, magnitude: str) -> str:
        tests = []
        for condition in conditions:
            comparison = plans.Comparison(condition.comparison)
            if condition.bound is not None:
                tests.append(f"{magnitude} {comparison.value} {self.bind(condition.bound)}")
            elif comparison is plans.Comparison.EQUAL:
                tests.append(f"{term} = {self.bind(self.reader.row_of(condition.value))}")
            else:
                tests.append("0")
        return " AND ".join(tests) or "1"

    def readings(self, source: SetPlan, measure: Measure) -> str:
        """A subquery of every reading of every member: (member, term, kind, magnitude)."""
        value = "v.id, v.kind, v.magnitude"
        match measure:
            case plans.Itself():
                select = (
                    f"SELECT v.id, {value} FROM {self.members(source).table} s CROSS JOIN terms v USING (id)"
                )
            case plans.Property():
                # Of parallel edges only the first is read.
                select = f"""SELECT s.id, {value} FROM {self.members(source).table} s
                    CROSS JOIN facts f ON f.subject = s.id AND f.relation = {self.relation(measure)}
                    CROSS JOIN terms v ON v.id = f.object WHERE f.qualifier_set = 0 OR NOT EXISTS (
                        SELECT 1 FROM facts p WHERE p.subject = f.subject AND p.relation = f.relation
                        AND p.object = f.object AND p.qualifier_set < f.qualifier_set)"""
            case plans.EdgeValue():
                select = f"""SELECT e.far, {value} FROM {self._qualifiers(followed_step(source), measure.key)}
                    CROSS JOIN terms v ON v.id = q.value"""
            case plans.Degree():
                select = f"""SELECT s.id, NULL, {NUMBER}, (SELECT count(*) FROM ({self._neighbours(measure)}))
                    FROM {self.members(source).table} s LIMIT -1"""
            case plans.Subtotal():
                numbers = f"""SELECT DISTINCT f.subject, f.object, v.magnitude
                    FROM ({self._neighbours(measure)}) n
                    CROSS JOIN facts f ON f.subject = n.id AND f.relation = {self.relation(measure.of)}
                    CROSS JOIN terms v ON v.id = f.object WHERE v.kind = {NUMBER}"""
                total = f"round({'avg' if measure.average else 'sum'}(magnitude), {plans.SUBTOTAL_DECIMALS})"
                select = f"""SELECT id, NULL, {NUMBER}, total FROM (
                    SELECT s.id, (SELECT {total} FROM ({numbers})) AS total
                    FROM {self.members(source).table} s LIMIT -1) WHERE total IS NOT NULL"""
            case _:
                assert_never(measure)
        return self.table(select, READING)

    def _neighbours(self, measure: plans.Degree | plans.Subtotal) -> str:
        """A subquery of the different terms next to the member `s`."""
        relation = self.relation(measure)
        among = measure.among and self.members(measure.among)
        return " UNION ".join(
            f"""SELECT DISTINCT tie.{far} AS id FROM facts tie WHERE tie.{near} = s.id
            AND tie.relation = {relation} AND {self.contains(among, f"tie.{far}") if among else 1}"""
            for near, far in ENDS[measure.direction]
        )


def _within(few: SetPlan, plan: SetPlan) -> SetPlan | None:
    """`Intersect(few, plan)` with `few` moved inside, so that the rest of `plan` is never worked out."""
    match plan:
        case Follow(target=target):
            return replace(plan, target=few if target is None else plans.Intersect(few, target))
        case plans.Filter(source, measure):
            inner = (
                _within(few, source) if isinstance(measure, plans.EdgeValue) else plans.Intersect(few, source)
            )
            return inner and replace(plan, source=inner)
        case plans.Intersect(left, right) | plans.Unite(left, right) | plans.Subtract(left, right):
            return type(plan)(plans.Intersect(few, left), plans.Intersect(few, right))
    return None


def _size(members: Members) -> int:
    return 2**31 if members.rows is None else len(members.rows)
