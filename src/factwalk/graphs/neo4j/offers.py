"""The steps that a set can take, counted and sampled in Cypher."""

from collections.abc import Collection
from dataclasses import replace

from factwalk.graphs.base import Offer
from factwalk.graphs.neo4j import cypher
from factwalk.graphs.neo4j.query import Members, Query, Rows, each_node, united
from factwalk.graphs.neo4j.reader import Reader
from factwalk.graphs.plans import Direction, SetPlan, Start
from factwalk.graphs.store.vocabulary import last_part
from factwalk.graphs.terms import Relation

# Sampling sorts facts, so a larger set is sampled from its first members and only counted in full.
_SMALL_SET, _FIRST_MEMBERS = 30, 8
_COLUMNS = "relation, forward, near, far, edge"

# A relation's id, and whether it leads out.
_Step = tuple[str, bool]


def offers(reader: Reader, plan: SetPlan, samples: int) -> list[Offer]:
    members = plan.terms if isinstance(plan, Start) else reader.members(plan, _SMALL_SET + 1)
    if samples and len(members) <= _SMALL_SET:
        found = _sampled(reader, Start(members), samples)
    else:
        first = _sampled(reader, Start(members[:_FIRST_MEMBERS]), samples) if samples else {}
        found = {
            step: replace(first.get(step) or _offer(step), count=count)
            for step, count in _counted(reader, plan).items()
        }
        lacking = [step for step, offer in found.items() if len(offer.samples) < min(samples, offer.count)]
        if lacking:
            found |= _sampled(reader, plan, samples, lacking)
    ranks = {id: n for n, id in enumerate(reader.catalog.all_keys() + reader.catalog.edge_types)}
    return [
        found[step] for step in sorted(found, key=lambda s: (not s[1], ranks.get(s[0], len(ranks)), s[0]))
    ]


def _offer(step: _Step) -> Offer:
    return Offer(Relation(step[0], last_part(step[0])), Direction.OUT if step[1] else Direction.IN, 0, ())


def _counted(reader: Reader, plan: SetPlan) -> dict[_Step, int]:
    query = Query(reader)
    if not (around := _around(reader, query, query.members(plan, checked=False))):
        return {}
    return {(id, out): n for id, out, n in query.run(f"{around} RETURN relation, forward, count(*)")}


def _sampled(
    reader: Reader, plan: SetPlan, samples: int, only: Collection[_Step] | None = None
) -> dict[_Step, Offer]:
    query = Query(reader)
    if not (around := _around(reader, query, query.members(plan, checked=False), only)):
        return {}
    shown = (
        f"[{reader.shown('x.near', query)}, {reader.shown('x.far', query)}, {reader.shown_edge('x.edge')}]"
    )
    rows = query.run(
        f"""{around} WITH {_COLUMNS} ORDER BY {cypher.order("near")}, {cypher.order("far")}, elementId(edge)
        WITH relation, forward, far, collect({{near: near, far: far, edge: edge}}) AS hops
        WITH relation, forward, sum(size(hops)) AS facts, collect(head(hops)) AS firsts
        RETURN relation, forward, facts, [x IN firsts[..{query.bind(samples)}] | {shown}]"""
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


def _around(reader: Reader, query: Query, members: Members, only: Collection[_Step] | None = None) -> str:
    """A row for each fact at a member. It is empty text where there can be none."""

    def among(relation: str, forward: bool) -> str:
        ids = [id for id, out in only or () if out is forward]
        return "true" if only is None else f"{relation} IN {query.bind(ids)}"

    texts = []
    if members.nodes:
        for forward, pattern in ((True, "(near)-[edge]->(far)"), (False, "(near)<-[edge]-(far)")):
            if only is None or any(out is forward and id not in _only_keys(reader) for id, out in only):
                texts.append(
                    f"""{each_node(members)} MATCH {pattern} WHERE {among("type(edge)", forward)}
                    WITH type(edge) AS relation, {str(forward).lower()} AS forward, near, far, edge"""
                )
        texts.append(
            f"""{each_node(members)} UNWIND {reader.keys("near", query)} AS relation
            WITH near, relation WHERE {among("relation", True)}
            UNWIND {cypher.values("near[relation]")} AS far
            WITH DISTINCT relation, true AS forward, near, far, null AS edge"""
        )
    if members.values:
        texts.append(
            f"""{reader.properties_in(members, query, _owners(reader, query, members))}
            AND {among("relation", False)}
            WITH DISTINCT relation, false AS forward, near, far, null AS edge"""
        )
    return united([Rows(text, (members,)) for text in texts], _COLUMNS).text if texts else ""


def _only_keys(reader: Reader) -> set[str]:
    return set(reader.catalog.all_keys()) - set(reader.catalog.edge_types)


def _owners(reader: Reader, query: Query, values: Members) -> str:
    """In a large graph, only an index can offer the way back from a value."""
    if reader.catalog.is_small:
        return "MATCH (far)"
    keys: dict[str, list[str]] = {}
    for label, key in sorted(reader.catalog.value_indexes):
        keys.setdefault(label, []).append(key)
    return query.sought(values, keys)
