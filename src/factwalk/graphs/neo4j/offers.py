"""The steps that a set can take, counted and sampled in Cypher."""

from collections.abc import Sequence
from dataclasses import replace

from factwalk.graphs.base import Offer
from factwalk.graphs.neo4j import cypher
from factwalk.graphs.neo4j.query import CypherQuery
from factwalk.graphs.neo4j.reader import Neo4jReader
from factwalk.graphs.neo4j.rows import RowClauses, each_node, united
from factwalk.graphs.plans import Direction, Follow, SetPlan, Start
from factwalk.graphs.terms import Relation
from factwalk.graphs.vocabulary import last_part

# Sampling sorts facts in the server's memory. So it looks at a large set's first members and at a hub's
# first facts, and only the counting sees everything.
_SMALL_SET, _FIRST_MEMBERS = 30, 5
_SAMPLED_FACTS, _SAMPLED_OF_ONE_STEP = 5000, 1000
_COLUMNS = "relation, forward, near, far, edge"

# A relation's id, and whether it leads out.
_Step = tuple[str, bool]


def offers(reader: Neo4jReader, plan: SetPlan, samples: int) -> list[Offer]:
    members = plan.terms if isinstance(plan, Start) else reader.members(plan, _SMALL_SET + 1)
    small = len(members) <= _SMALL_SET
    found: dict[_Step, Offer] = {}
    if samples:
        query = CypherQuery(reader)
        if around := _around(reader, query, Start(members if small else members[:_FIRST_MEMBERS])):
            found = _sampled(reader, query, f"{around} WITH {_COLUMNS} LIMIT {_SAMPLED_FACTS}", samples)
    if not (samples and small and sum(offer.count for offer in found.values()) < _SAMPLED_FACTS):
        counts = _counted(reader, plan)
        shown = {step: len(offer.samples) for step, offer in found.items()}
        if lacking := [step for step, count in counts.items() if shown.get(step, 0) < min(samples, count)]:
            query = CypherQuery(reader)
            more = _sampled(reader, query, _first_facts(query, plan, lacking), samples)
            found |= {step: offer for step, offer in more.items() if len(offer.samples) > shown.get(step, 0)}
        found = {step: replace(found.get(step) or _offer(step), count=n) for step, n in counts.items()}
    for offer in found.values():
        if offer.count == len(offer.samples):
            ends = [f.object if offer.direction is Direction.OUT else f.subject for f in offer.samples]
            reader.remember(Follow(plan, offer.relation, offer.direction), ends)
    ranks = {id: n for n, id in enumerate(reader.catalog.all_keys() + reader.catalog.edge_types)}
    order = sorted(found, key=lambda step: (not step[1], ranks.get(step[0], len(ranks)), step[0]))
    return [found[step] for step in order]


def _offer(step: _Step) -> Offer:
    return Offer(Relation(step[0], last_part(step[0])), Direction.OUT if step[1] else Direction.IN, 0, ())


def _counted(reader: Neo4jReader, plan: SetPlan) -> dict[_Step, int]:
    query = CypherQuery(reader)
    if not (around := _around(reader, query, plan)):
        return {}
    return {(id, out): n for id, out, n in query.run(f"{around} RETURN relation, forward, count(*)")}


def _sampled(reader: Neo4jReader, query: CypherQuery, facts: str, samples: int) -> dict[_Step, Offer]:
    # The first WITH drops the sets, which a server may otherwise keep with each row that it sorts.
    ends = f"{reader.shown('x.near', query)}, {reader.shown('x.far', query)}"
    rows = query.run(
        f"""{facts} WITH {_COLUMNS}
        WITH {_COLUMNS} ORDER BY {cypher.order("near")}, {cypher.order("far")}, elementId(edge)
        WITH relation, forward, far, collect({{near: near, far: far, edge: edge}}) AS hops
        WITH relation, forward, sum(size(hops)) AS facts, collect(head(hops)) AS firsts
        RETURN relation, forward, facts,
            [x IN firsts[..{query.bind(samples)}] | [{ends}, {reader.shown_edge("x.edge")}]]"""
    )
    return {
        (id, out): replace(
            _offer((id, out)),
            count=count,
            samples=tuple(
                reader.fact(near, id, far, edge) if out else reader.fact(far, id, near, edge)
                for near, far, edge in hops
            ),
        )
        for id, out, count, hops in rows
    }


def _first_facts(query: CypherQuery, plan: SetPlan, steps: Sequence[_Step]) -> str:
    members, parts = query.members(plan, checked=False), []
    for offer in map(_offer, steps):
        hops = query.hops(members, offer.relation, offer.direction)
        relation = f"{query.bind(offer.relation.id)} AS relation"
        text = f"{hops.text} WITH {relation}, forward, near, far, edge LIMIT {_SAMPLED_OF_ONE_STEP}"
        parts.append(hops._replace(text=text))
    return united(parts, _COLUMNS).text


def _around(reader: Neo4jReader, query: CypherQuery, plan: SetPlan) -> str:
    """A row for each fact at a member. It is empty text where there can be none."""
    members, texts = query.members(plan, checked=False), []
    if members.nodes:
        texts.append(
            f"""{each_node(members)} UNWIND {reader.keys("near", query)} AS relation
            UNWIND {cypher.values("near[relation]")} AS far
            WITH DISTINCT relation, true AS forward, near, far, null AS edge"""
        )
        for forward, pattern in (("true", "(near)-[edge]->(far)"), ("false", "(near)<-[edge]-(far)")):
            texts.append(
                f"""{each_node(members)} MATCH {pattern}
                WITH type(edge) AS relation, {forward} AS forward, near, far, edge"""
            )
    if members.values:
        # In a large graph, only an index can offer the way back from a value.
        texts.append(
            f"""{reader.properties_in(members, query, scan=reader.catalog.is_small)}
            WITH DISTINCT relation, false AS forward, near, far, null AS edge"""
        )
    return united([RowClauses(text, (members,)) for text in texts], _COLUMNS).text if texts else ""
