"""The translation between rows and terms, and what one question has learned so far."""

from collections.abc import Iterable, Sequence
from typing import Any

from factwalk.graphs import plans
from factwalk.graphs.base import EVERYTHING
from factwalk.graphs.neo4j import cypher
from factwalk.graphs.neo4j.catalog import Neo4jCatalog
from factwalk.graphs.neo4j.connection import Connection
from factwalk.graphs.neo4j.owners import sought
from factwalk.graphs.neo4j.query import CypherQuery
from factwalk.graphs.neo4j.rows import MemberList
from factwalk.graphs.plans import Comparison, Condition, Follow, SetPlan, Start
from factwalk.graphs.terms import Fact, Kind, Literal, Node, Relation, Term
from factwalk.graphs.vocabulary import last_part

_LEADS_ON = (Condition(Comparison.GREATER, Literal.of_number(0)),)
# A set up to this size is sent back as a list, in place of working it out again.
_REMEMBERED_MEMBERS = 200


class Neo4jReader:
    """Lasts for one question, since element ids may be used again later. One thread uses it at a time."""

    def __init__(self, connection: Connection, catalog: Neo4jCatalog) -> None:
        self.connection, self.catalog = connection, catalog
        self.results: dict[SetPlan, tuple[Term, ...]] = {}
        # Values that are known to be some node's property, or to be none's.
        self.stored: dict[Literal, bool] = {}
        self._identifying = catalog.identifying()
        self._nodes: dict[str, tuple[str, Node] | None] = {}
        self._first: dict[SetPlan, tuple[Term, ...]] = {}
        self._waypoints: dict[plans.Reach, tuple[Term, ...]] = {}

    def shown(self, term: str, query: CypherQuery) -> str:
        """What a query returns for a term: a value, or just enough of a node to name it."""
        node = cypher.untyped(term)
        properties = f"[name IN {query.bind(self._identifying)} | toStringOrNull(head([] + {node}[name]))]"
        described = f"[elementId({node}), labels({node}), {properties}]"
        return f"CASE WHEN {term} IS :: NODE THEN {described} ELSE {node} END"

    def shown_edge(self, edge: str) -> str:
        qualifiers = f"[name IN keys({edge}) | [name, {cypher.values(f'{edge}[name]')}]]"
        return f"CASE WHEN {edge} IS NOT NULL THEN [elementId({edge}), {qualifiers}] END"

    def term(self, shown: Any) -> Term:
        return self.node(shown) if isinstance(shown, list) else cypher.literal_of(shown)

    def node(self, shown: Any) -> Node:
        element, labels, values = shown
        properties = {key: v for key, v in zip(self._identifying, values, strict=True) if v is not None}
        node = self.catalog.node(element, labels, properties)
        self._nodes[node.id] = element, node
        return node

    def fact(self, subject: Any, relation: str, object: Any, edge: Any) -> Fact:
        id, properties = edge or ("", ())
        pairs = {(key, cypher.literal_of(value)) for key, values in properties for value in values}
        qualifiers = tuple(sorted(pairs, key=lambda pair: (pair[0], pair[1].text, pair[1].kind)))
        end = self.term(object)
        if isinstance(end, Literal):
            self.stored[end] = True
        return Fact(self.node(subject), Relation(relation, last_part(relation)), end, qualifiers, id)

    def nodes(self, ids: Sequence[str]) -> list[Node]:
        if missing := [id for id in dict.fromkeys(ids) if id not in self._nodes and cypher.sendable(id)]:
            self._load(missing)
        return [found[1] for id in ids if (found := self._nodes.get(id))]

    def elements(self, nodes: Iterable[Node]) -> list[str]:
        held = self.nodes([node.id for node in nodes])
        return [found[0] for node in held if (found := self._nodes[node.id])]

    def _load(self, ids: list[str]) -> None:
        query = CypherQuery(self)
        if key := self.catalog.id_key:
            values = query.listed(Literal(id, kind) for id in ids for kind in Kind)
            ways = [
                f"""WITH {values.name} {query.owners(values, key)}
                WITH far WHERE toStringOrNull(far[{query.bind(key)}]) IN {query.bind(ids)}"""
            ]
        else:
            ways = [f"UNWIND {query.bind(ids)} AS element MATCH (far) WHERE elementId(far) = element"]
        for label, key in self.catalog.unique_keys.items():
            if texts := [id.removeprefix(f"{label}:") for id in ids if id.startswith(f"{label}:")]:
                values = query.listed(Literal(text, kind) for text in texts for kind in Kind)
                ways.append(f"WITH {values.name} {sought(query.parameters, values, label, key)}")
        found = " UNION ".join(f"{way} RETURN far" for way in ways)
        for (shown,) in query.run(f"CALL (*) {{ {found} }} RETURN {self.shown('far', query)}"):
            self.node(shown)
        for id in ids:
            self._nodes.setdefault(id, None)

    def held(self, terms: Sequence[Term]) -> tuple[Term, ...]:
        """Those that the graph has, in order and each once."""
        nodes = {node.id: node for node in self.nodes([term.id for term in terms if isinstance(term, Node)])}
        if unknown := [term for term in terms if isinstance(term, Literal) and term not in self.stored]:
            query = CypherQuery(self)
            rows = query.run(f"{self.properties_in(query.listed(unknown), query)} RETURN DISTINCT near")
            self.stored |= dict.fromkeys(unknown, False) | {cypher.literal_of(v): True for (v,) in rows}
        found = (nodes.get(t.id) if isinstance(t, Node) else t if self.stored[t] else None for t in terms)
        return tuple(term for term in dict.fromkeys(found) if term is not None)

    def keys(self, node: str, query: CypherQuery) -> str:
        return f"[name IN keys({node}) WHERE NOT name IN {query.bind(self.catalog.vectors)}]"

    def properties_in(self, values: MemberList, query: CypherQuery, *, scan: bool = True) -> str:
        """A row of the node `far`, the key `relation` and the value `near`, wherever a value is stored."""
        return f"""{query.owners(values, scan=scan)} UNWIND {self.keys("far", query)} AS relation
            WITH {values.name}, far, relation, far[relation] AS stored
            WHERE stored IN {values.name} OR NOT ({cypher.is_plain("stored")})
            UNWIND {cypher.values("stored")} AS near
            WITH near, far, relation WHERE near IN {values.name}"""

    def members(self, plan: SetPlan, limit: int) -> tuple[Term, ...]:
        """The first members, in a stable order."""
        if isinstance(plan, Start):
            return self.held(plan.terms)[:limit]
        if plan in self.results:
            return self.results[plan][:limit]
        if len(first := self._first.get(plan, ())) >= limit:
            return first[:limit]
        query = CypherQuery(self)
        members = query.members(plan)
        order = "" if isinstance(plan, plans.Top) else f"ORDER BY {cypher.order('member')}"
        rows = query.run(
            f"""UNWIND {members.name} AS member WITH member
            WITH member {order} {query.parameters.limit(limit)}
            RETURN {self.shown("member", query) if members.nodes else "member"}"""
        )
        terms = tuple(self.term(shown) for (shown,) in rows[:limit])
        if len(terms) < min(limit, _REMEMBERED_MEMBERS):
            self.results[plan] = terms
        else:
            self._first[plan] = terms[:_REMEMBERED_MEMBERS]
        return terms

    def remember(self, plan: SetPlan, members: Sequence[Term]) -> None:
        """Keep a set that has come whole with some other reply, if its order is plain."""
        elements = {t: found[0] for t in members if isinstance(t, Node) and (found := self._nodes.get(t.id))}
        if len(members) == 1:
            self.results.setdefault(plan, tuple(members))
        elif len(elements) == len(members):
            self.results.setdefault(
                plan, tuple(sorted(elements, key=lambda t: (len(elements[t]), elements[t])))
            )

    def waypoints(self, plan: plans.Reach) -> tuple[Term, ...]:
        """What is reached and leads on, level by level. Dead ends stay in the database.

        A variable-length pattern would not do: it never goes back along an edge, and may try every path.
        """
        if plan not in self._waypoints:
            passed: dict[Term, None] = {}
            frontier, onward = plan.source, plans.Degree(plan.relation, plan.direction)
            while True:
                reached = Follow(frontier, plan.relation, plan.direction)
                new = [
                    t
                    for t in self.members(plans.Filter(reached, onward, _LEADS_ON), EVERYTHING)
                    if t not in passed
                ]
                if not new:
                    break
                passed |= dict.fromkeys(new)
                frontier = Start(tuple(new))
            self.stored |= {term: True for term in passed if isinstance(term, Literal)}
            self._waypoints[plan] = tuple(passed)
        return self._waypoints[plan]
