"""Compiles plans to SQL.

SQLite cannot know that one node has three edges and the next a million, so it is not asked to order joins.
Each step is tried with a limit instead. A small set becomes a list of row ids, which drives the next step
and is remembered. A large one stays a subquery, and its members never leave the database.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, assert_never

from factwalk.graphs import plans
from factwalk.graphs.evaluator import followed_step
from factwalk.graphs.plans import Condition, Direction, Follow, Measure, SetPlan
from factwalk.graphs.store.reader import Reader
from factwalk.graphs.store.schema import NUMBER
from factwalk.graphs.terms import Literal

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


class Query:
    """Collects the named subqueries and the parameters of one call."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self._tables: list[str] = []
        self._parameters: dict[str, object] = {}
        self._members: dict[SetPlan, Members] = {}

    def bind(self, value: object) -> str:
        name = f"p{len(self._parameters)}"
        # Text that is not valid Unicode cannot be stored. As bytes it equals nothing.
        if (
            isinstance(value, str)
            and not value.isascii()
            and value.encode(errors="replace").decode() != value
        ):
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
        rows = known.get(plan)
        if rows is None:
            table = self.table(self._select(plan))
            if plan in known or len(rows := self.first(f"SELECT id FROM {table}", SMALL + 1)) > SMALL:
                known[plan] = None
                return Members(plan, table, None)
            rows = known[plan] = rows if isinstance(plan, plans.Top) else sorted(rows)
        return Members(plan, self.table(self._listed(rows)), rows)

    def _listed(self, rows: Sequence[int]) -> str:
        return f"SELECT value FROM json_each({self.bind(json.dumps(rows))})"

    def _select(self, plan: SetPlan) -> str:
        match plan:
            case plans.Start():
                return self._listed(self.reader.held(plan.terms))
            case plans.OfType():
                return f"SELECT node FROM node_types WHERE type = {self.bind(plan.type)}"
            case plans.Follow():
                return f"SELECT DISTINCT far FROM {self.followed(plan)}"
            case plans.Reach():
                relation = self._relation(plan)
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
                return self._kept(few, self._contains(many, "m.id", few.rows is not None))
            case plans.Subtract():
                left, right = self.members(plan.left), self.members(plan.right)
                return self._kept(left, "NOT " + self._contains(right, "m.id", left.rows is not None))
            case plans.Unite():
                left, right = self.members(plan.left), self.members(plan.right)
                return f"""SELECT DISTINCT id FROM (
                    SELECT id FROM {left.table} UNION ALL SELECT id FROM {right.table})"""
            case plans.Filter():
                return f"""SELECT DISTINCT member FROM {self.readings(plan.source, plan.measure)}
                    WHERE {self._meets(plan.conditions, "term", "magnitude")}"""
            case plans.Top():
                return self._top(plan)
        assert_never(plan)

    def _kept(self, members: Members, test: str) -> str:
        return f"SELECT m.id FROM {members.table} m WHERE {test}"

    def _top(self, plan: plans.Top) -> str:
        best = self.table(
            f"""SELECT member, max({"" if plan.largest else "-"}magnitude)
            FROM {self.readings(plan.source, plan.measure)} WHERE magnitude IS NOT NULL GROUP BY member""",
            "id, score",
        )
        n = self.bind(min(max(plan.n, 0), 2**62))
        # Without a LIMIT, SQLite may drop the order of a subquery.
        return f"""SELECT id FROM {best} WHERE score >= (
            SELECT min(score) FROM (SELECT score FROM {best} ORDER BY score DESC LIMIT {n})
            ) ORDER BY score DESC, id LIMIT -1"""

    def _relation(self, step: Follow | plans.Reach | plans.Property | plans.Degree) -> str:
        return self.bind(self.reader.relation_rows.get(step.relation.id, 0))

    def _contains(self, members: Members, term: str, seldom: bool) -> str:
        """A test for membership. One that runs `seldom` looks at the term's own facts, not at a large set."""
        plan = members.plan
        if members.rows is None and isinstance(plan, plans.OfType):
            return f"EXISTS (SELECT 1 FROM node_types WHERE node = {term} AND type = {self.bind(plan.type)})"
        if members.rows is None and seldom and isinstance(plan, Follow):
            source = self.members(plan.source)
            if source.rows is not None or isinstance(source.plan, plans.OfType):
                return self._is_reached(plan, source, term)
        # The plus keeps SQLite from driving the join by this set.
        return f"(+{term} IN {members.table})"

    def _is_reached(self, step: Follow, source: Members, term: str) -> str:
        fact = f"r{len(self._parameters)}"
        relation, where = self._relation(step), self._qualified(step, fact)
        ways = " OR ".join(
            f"""EXISTS (SELECT 1 FROM facts {fact} WHERE {fact}.{far} = {term} AND {fact}.relation = {
                relation
            }
            AND {where} AND {
                f"{fact}.{near} IN {source.table}"
                if _size(source) <= 20
                else self._contains(source, f"{fact}.{near}", False)
            })"""
            for near, far in ENDS[step.direction]
        )
        wanted = "1" if step.target is None else self._contains(self.members(step.target), term, True)
        return f"(({ways}) AND {wanted})"

    def followed(self, step: Follow) -> str:
        """A subquery of the facts that a step follows, once for each far end: (fact, far, qualifier_set)."""
        source = self.members(step.source)
        target = None if step.target is None else self.members(step.target)
        relation, where = self._relation(step), self._qualified(step, "f")
        selects = []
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
        if facts > SMALL and (rival := self.count(around(other, end), facts)) < facts:
            driver, start, other, end, facts = other, end, driver, start, rival
        return f"{around(driver, start)} AND {self._contains(other, f'f.{end}', facts <= SMALL)}"

    def _qualified(self, step: Follow, fact: str) -> str:
        tests = [
            f"""EXISTS (SELECT 1 FROM qualifiers q CROSS JOIN terms v ON v.id = q.value
            WHERE q.qualifier_set = {fact}.qualifier_set AND q.key = {self.bind(key)}
            AND {self._meets([c for k, c in step.where if k == key], "v.id", "v.magnitude")})"""
            for key in dict(step.where)
        ]
        return " AND ".join(tests) or "1"

    def _qualifiers(self, step: Follow, key: str) -> str:
        return f"""{self.followed(step)} e
            CROSS JOIN qualifiers q ON q.qualifier_set = e.qualifier_set AND q.key = {self.bind(key)}"""

    def _meets(self, conditions: Sequence[Condition], term: str, magnitude: str) -> str:
        tests = []
        for condition in conditions:
            value, comparison = condition.value, plans.Comparison(condition.comparison)
            if isinstance(value, Literal) and value.magnitude is not None:
                tests.append(f"{magnitude} {comparison.value} {self.bind(value.magnitude)}")
            elif comparison is plans.Comparison.EQUAL:
                tests.append(f"{term} = {self.bind(self.reader.row_of(value))}")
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
                    CROSS JOIN facts f ON f.subject = s.id AND f.relation = {self._relation(measure)}
                    CROSS JOIN terms v ON v.id = f.object WHERE f.qualifier_set = 0 OR NOT EXISTS (
                        SELECT 1 FROM facts p WHERE p.subject = f.subject AND p.relation = f.relation
                        AND p.object = f.object AND p.qualifier_set < f.qualifier_set)"""
            case plans.EdgeValue():
                select = f"""SELECT e.far, {value} FROM {self._qualifiers(followed_step(source), measure.key)}
                    CROSS JOIN terms v ON v.id = q.value"""
            case plans.Degree():
                ends = " UNION ALL ".join(
                    f"SELECT {far} AS far FROM facts WHERE {near} = s.id AND relation = {self._relation(measure)}"
                    for near, far in ENDS[measure.direction]
                )
                select = f"""SELECT s.id, NULL, {NUMBER}, (SELECT count(DISTINCT far) FROM ({ends}))
                    FROM {self.members(source).table} s LIMIT -1"""
            case _:
                assert_never(measure)
        return self.table(select, "member, term, kind, magnitude")


def _size(members: Members) -> int:
    return 2**31 if members.rows is None else len(members.rows)
