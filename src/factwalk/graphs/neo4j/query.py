"""Turns a plan into one Cypher query. Each set is a list, made by a subquery from the lists before it."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Protocol, assert_never

from factwalk.graphs import plans
from factwalk.graphs.base import EVERYTHING
from factwalk.graphs.evaluator import followed_step
from factwalk.graphs.neo4j import cypher
from factwalk.graphs.neo4j.catalog import Neo4jCatalog
from factwalk.graphs.neo4j.connection import Connection
from factwalk.graphs.neo4j.owners import owners
from factwalk.graphs.neo4j.rows import MemberList, RowClauses, each_node, ending_in, united
from factwalk.graphs.plans import Comparison, Condition, Direction, Follow, Measure, SetPlan, Start
from factwalk.graphs.terms import Literal, Node, Relation, Term

_NO_HOPS = "UNWIND [] AS near WITH near, null AS far, null AS edge, true AS forward"
_HOP = "near, far, edge, forward"


class Context(Protocol):
    """What a query needs to know beforehand."""

    connection: Connection
    catalog: Neo4jCatalog
    results: dict[SetPlan, tuple[Term, ...]]

    def elements(self, nodes: Iterable[Node]) -> list[str]: ...

    def held(self, terms: Sequence[Term]) -> tuple[Term, ...]: ...

    def waypoints(self, plan: plans.Reach) -> tuple[Term, ...]: ...


class CypherQuery:
    """Collects the subqueries and the parameters of one round trip."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.parameters = cypher.Parameters()
        self.bind = self.parameters.bind
        self._calls: list[str] = []
        self._members: dict[tuple[SetPlan, bool], MemberList] = {}

    def run(self, ending: str) -> list[Any]:
        return self.context.connection.rows("\n".join([*self._calls, ending]), self.parameters)

    def define(self, rows: RowClauses, listed: str) -> MemberList:
        """Name the list that the expression `listed` makes of the rows."""
        name = f"set{len(self._calls)}"
        self._calls.append(f"CALL (*) {{ {rows.scoped()} RETURN {listed} AS {name} }}")
        return MemberList(name, rows.nodes, rows.values)

    def members(self, plan: SetPlan, *, checked: bool = True) -> MemberList:
        """Unless `checked`, the list may have values that the graph lacks, which saves looking for them."""
        if (plan, checked) not in self._members:
            known = self.context.results.get(plan)
            members = self._defined(plan, checked) if known is None else self.listed(known)
            self._members[plan, checked] = members
        return self._members[plan, checked]

    def listed(self, terms: Iterable[Term]) -> MemberList:
        terms = list(dict.fromkeys(terms))
        elements = self.context.elements(term for term in terms if isinstance(term, Node))
        values = [
            v for term in terms if isinstance(term, Literal) and (v := cypher.value_of(term)) is not None
        ]
        rows, listed = RowClauses("", (), False, bool(values)), self.bind(values)
        if elements:
            found = f"UNWIND {self.bind(elements)} AS element MATCH (n) WHERE elementId(n) = element"
            rows, listed = (
                RowClauses(found, (), True, bool(values)),
                f"collect(n) + {listed}" if values else "collect(n)",
            )
        return self.define(rows, listed)._replace(listed=tuple(values))

    def _defined(self, plan: SetPlan, checked: bool) -> MemberList:
        match plan:
            case Start():
                return self.listed(self.context.held(plan.terms) if checked else plan.terms)
            case plans.OfType():
                return self.define(
                    RowClauses(self.parameters.labelled("n", plan.type), (), True), "collect(n)"
                )
            case Follow():
                return self.define(self.followed(plan), "collect(DISTINCT far)")
            case plans.Reach():
                passed = plans.Unite(plan.source, Start(self.context.waypoints(plan)))
                return self.members(Follow(passed, plan.relation, plan.direction))
            case plans.Qualifier():
                readings = self.readings(plan.source, plans.EdgeValue(plan.key))
                return self.define(readings._replace(nodes=False, values=True), "collect(DISTINCT value)")
            case plans.Intersect() | plans.Unite() | plans.Subtract():
                return self._combined(plan, checked)
            case plans.Filter():
                rows = self.readings(plan.source, plan.measure)
                text = f"{rows.text} WITH member, value WHERE {self._meets('value', plan.conditions)}"
                return self.define(rows._replace(text=text), "collect(DISTINCT member)")
            case plans.Top():
                return self._top(plan)
        assert_never(plan)

    def _combined(self, plan: plans.Intersect | plans.Unite | plans.Subtract, checked: bool) -> MemberList:
        """By grouping, since testing each member of one long list against another takes quadratic time."""
        left = self.members(plan.left, checked=checked)
        right = self.members(plan.right, checked=checked and isinstance(plan, plans.Unite))
        sides, nodes, values = "> 0", left.nodes or right.nodes, left.values or right.values
        if isinstance(plan, plans.Intersect):
            sides, nodes, values = "= 3", left.nodes and right.nodes, left.values and right.values
        elif isinstance(plan, plans.Subtract):
            sides, nodes, values = "= 1", left.nodes, left.values
        text = f"""UNWIND [x IN {left.name} | {{term: x, side: 1}}]
                + [x IN {right.name} | {{term: x, side: 2}}] AS entry
            WITH entry.term AS member, sum(entry.side) AS sides WHERE sides {sides}"""
        return self.define(RowClauses(text, (left, right), nodes, values), "collect(member)")

    def _top(self, plan: plans.Top) -> MemberList:
        if plan.n <= 0:
            return self.listed(())
        rows = self.readings(plan.source, plan.measure)
        text = f"""{rows.text}
            WITH member, max({1 if plan.largest else -1} * {cypher.magnitude("value")} + 0.0) AS score
            WHERE score IS NOT NULL WITH member, score ORDER BY score DESC, {cypher.order("member")}
            WITH collect({{term: member, score: score}}) AS ranked
            WITH ranked, last(ranked[..{self.bind(min(plan.n, EVERYTHING))}]) AS worst"""
        return self.define(rows._replace(text=text), "[x IN ranked WHERE x.score >= worst.score | x.term]")

    def readings(self, source: SetPlan, measure: Measure) -> RowClauses:
        """One row of `member` and `value` for each reading."""
        if isinstance(measure, plans.EdgeValue):
            rows = self.followed(followed_step(source))
            text = f"""{rows.text} WITH DISTINCT far AS member, edge
                UNWIND {self._qualifier(measure.key)} AS value WITH DISTINCT member, edge, value"""
            return rows._replace(text=text)
        members = self.members(source, checked=not isinstance(measure, plans.Property))
        each = f"UNWIND {members.name} AS member"
        uses: tuple[MemberList, ...] = (members,)
        if isinstance(measure, plans.Degree | plans.Subtotal) and measure.among:
            uses += (self.members(measure.among, checked=False),)
        if isinstance(measure, plans.Itself):
            text = f"{each} WITH member, member AS value"
        elif isinstance(measure, plans.Property):
            hops = self.hops(members, measure.relation, Direction.OUT)
            text = f"{hops.text} WITH DISTINCT near AS member, far AS value"
        elif isinstance(measure, plans.Subtotal):
            hops = self._neighbours(members, measure)
            stated = cypher.values(f"far[{self.bind(cypher.sendable(measure.of.relation.id))}]")
            total = f"{'avg' if measure.average else 'sum'}(toFloatOrNull(stated))"
            text = f"""{hops.text} UNWIND {stated} AS stated WITH DISTINCT near, far, stated
                WHERE {cypher.is_number("stated")} WITH near AS member, {total} AS total
                WITH member, round(total, {plans.SUBTOTAL_DECIMALS}) AS value"""
        else:
            hops = self._neighbours(members, measure)
            text = f"""CALL (*) {{ {hops.scoped()} RETURN near AS member, far
                    UNION ALL WITH {members.name} {each} RETURN member, null AS far }}
                WITH member, count(DISTINCT far) AS value"""
        return RowClauses(text, uses, members.nodes, members.values)

    def _neighbours(self, members: MemberList, measure: plans.Degree | plans.Subtotal) -> RowClauses:
        counted = isinstance(measure, plans.Degree)
        hops = self.hops(members, measure.relation, measure.direction, to_values=counted)
        return ending_in(hops, self.members(measure.among, checked=False)) if measure.among else hops

    def followed(self, step: Follow) -> RowClauses:
        """The hops that a step takes."""
        source = self.members(step.source, checked=False)
        if step.target is None:
            return self._qualified(self.hops(source, step.relation, step.direction), step)
        target = self.members(step.target, checked=False)
        if target.values or self._size(step.target) >= self._size(step.source):
            return ending_in(self._qualified(self.hops(source, step.relation, step.direction), step), target)
        # It is less work to go back from the smaller end.
        back = ending_in(
            self._qualified(self.hops(target, step.relation, step.direction.reverse), step), source
        )
        text = f"""{back.text} WITH far AS origin, near AS goal, edge, NOT forward AS onward
            WITH origin AS near, goal AS far, edge, onward AS forward"""
        return RowClauses(text, back.uses, nodes=target.nodes)

    def _size(self, plan: SetPlan) -> float:
        known = plan.terms if isinstance(plan, Start) else self.context.results.get(plan)
        return math.inf if known is None else len(known)

    def _qualified(self, hops: RowClauses, step: Follow) -> RowClauses:
        for key, conditions in step.conditions_by_key.items():
            test = f"any(value IN {self._qualifier(key)} WHERE {self._meets('value', conditions)})"
            hops = hops._replace(text=f"{hops.text} WITH {_HOP} WHERE {test}")
        return hops

    def hops(
        self, source: MemberList, relation: Relation, direction: Direction, *, to_values: bool = True
    ) -> RowClauses:
        """One row of `near`, `far`, `edge` and `forward` for each fact. A property has no edge."""
        catalog = self.context.catalog
        # A name that the catalog has not seen may be either.
        is_key, is_type = relation.id in catalog.all_keys(), relation.id in catalog.edge_types
        edges, properties = is_type or not is_key, is_key or not is_type
        name, key = cypher.quoted(relation.id), self.bind(cypher.sendable(relation.id))
        edge, test = (f"[edge:{name}]", "") if name else ("[edge]", f"WHERE type(edge) = {key}")
        parts = []
        for forward in (True, False):
            if direction is (Direction.IN if forward else Direction.OUT):
                continue
            if edges and source.nodes:
                pattern = f"(near)-{edge}->(far)" if forward else f"(near)<-{edge}-(far)"
                text = f"""{each_node(source)} MATCH {pattern} {test}
                    WITH near, far, edge, {str(forward).lower()} AS forward"""
                parts.append(RowClauses(text, (source,), nodes=True))
            if properties and forward and source.nodes and to_values:
                text = f"""{each_node(source)} UNWIND {cypher.values(f"near[{key}]")} AS far
                    WITH near, far, null AS edge, true AS forward"""
                parts.append(RowClauses(text, (source,), values=True))
            if properties and not forward and source.values:
                text = f"""{self.owners(source, relation.id)} UNWIND {cypher.values(f"far[{key}]")} AS near
                    WITH near, far, null AS edge, false AS forward WHERE near IN {source.name}"""
                parts.append(RowClauses(text, (source,), nodes=True))
        return united(parts, _HOP) if parts else RowClauses(_NO_HOPS, ())

    def owners(self, values: MemberList, key: str | None = None, *, scan: bool = True) -> str:
        return owners(self.context.catalog, self.parameters, values, key, scan=scan)

    def _qualifier(self, key: str) -> str:
        return cypher.values(f"edge[{self.bind(cypher.sendable(key))}]")

    def _meets(self, term: str, conditions: Iterable[Condition]) -> str:
        return " AND ".join(self._holds(term, condition) for condition in conditions) or "true"

    def _holds(self, term: str, condition: Condition) -> str:
        value = condition.value
        if condition.bound is not None:
            return f"({cypher.magnitude(term)}) {condition.comparison} {self.bind(condition.bound)}"
        if condition.comparison is not Comparison.EQUAL:
            return "false"
        if isinstance(value, Literal):
            return f"{term} = {self.bind(cypher.value_of(value))}"
        elements = self.bind(self.context.elements([value]))
        return f"({cypher.element_id(term)}) IN {elements}"
