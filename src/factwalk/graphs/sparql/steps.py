"""The facts that a step follows, and the steps that a set can take."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from factwalk.graphs.base import Offer
from factwalk.graphs.plans import Direction, Follow, SetPlan
from factwalk.graphs.sparql.catalog import Catalog, batches
from factwalk.graphs.sparql.endpoint import integer
from factwalk.graphs.sparql.patterns import Patterns, oriented, ways
from factwalk.graphs.sparql.syntax import IRI, Rdf, Row, iri, order_key, union, values
from factwalk.graphs.terms import Fact, Node

# Up to this many facts have their statements looked up one by one.
_FEW_FACTS = 100
# A step with no more facts than this is fetched whole, and sampled here.
_FETCHED_WHOLE = 12
# Samples are chosen among this many facts of a step.
_SAMPLED = 5000
_BRANCHES_AT_ONCE = 60

Step = tuple[str, Direction]
# Subject, predicate and object.
Triple = tuple[Rdf, Rdf, Rdf]


@dataclass
class Tally:
    triples: int
    # More than the triples where several statements describe one.
    facts: int
    complete: bool = True


def followed_facts(patterns: Patterns, step: Follow, limit: int) -> list[Fact]:
    catalog, predicate = patterns.catalog, step.relation.id

    def hops(statement: str | None = None) -> str:
        return union(
            patterns.hop(step, way, *oriented(way, "?s", "?o"), statement) for way in ways(step.direction)
        )

    way = ways(step.direction)[0]
    order = " ".join(map(order_key, oriented(way, "?s", "?o")))
    pairs = patterns.within_bound(step, f"SELECT DISTINCT ?s ?o {{ {hops()} }}")
    query = f"SELECT ?s ?o {{ {{ {pairs} }} }} ORDER BY {order} LIMIT {min(limit, 2**31 - 1)}"
    if catalog.qualified:
        qualifiers = catalog.qualifiers("?st", "?k", "?v")
        if step.where or (limit > _FEW_FACTS and catalog.bound is None):
            # Looked up one by one, each of a hub's facts would cost a pass over all its statements.
            statements = f"{{ SELECT DISTINCT ?s ?o ?st ?k ?v {{ {hops('?st')} {qualifiers} }} }}"
        else:
            statements = f"{catalog.statement('?s', predicate, '?o', '?st')} {qualifiers}"
        query = f"SELECT ?s ?o ?st ?k ?v {{ {{ {query} }} OPTIONAL {{ {statements} }} }}"
    facts = _facts(
        catalog, [row | {"p": Rdf(IRI, predicate)} for row in catalog.select(query, "s", "o", "v")]
    )
    ordered = sorted(facts, key=lambda triple: _order(triple, way))
    return list(dict.fromkeys(fact for triple in ordered for fact in facts[triple]))[:limit]


def tallies(patterns: Patterns, plan: SetPlan) -> dict[Step, Tally]:
    """How many facts each predicate has around the members, in each direction."""
    catalog, branches = patterns.catalog, []
    for way in ways(Direction.BOTH):
        members = patterns.ends(plan, oriented(way, "?s", "?o")[0])
        triples = f"{members} ?s ?p ?o {catalog.visible('?s', '?p', '?o')}"
        counts = {"triples": f"(COUNT(*) AS ?n) {{ {{ SELECT DISTINCT ?s ?p ?o {{ {triples} }} }} }}"}
        if catalog.qualified:
            statements = f"{members} {catalog.statement('?s', '?p', '?o', '?st')}"
            counts["parallel"] = f"""(SUM(?extra) AS ?n) {{ {{
                SELECT ?p (COUNT(DISTINCT ?st) - 1 AS ?extra) {{ {statements} }} GROUP BY ?s ?p ?o }} }}"""
        branches += [
            f'{{ SELECT ?p {count} GROUP BY ?p }} BIND("{way}" AS ?way) BIND("{what}" AS ?what)'
            for what, count in counts.items()
        ]
    counted = {
        (row["what"].value, (row["p"].value, Direction(row["way"].value))): integer(row, "n")
        for row in catalog.select(f"SELECT * {{ {union(branches)} }}")
        if "p" in row
    }
    return {
        step: Tally(count, count + counted.get(("parallel", step), 0))
        for (what, step), count in counted.items()
        if what == "triples"
    }


def offers(patterns: Patterns, plan: SetPlan, counted: Mapping[Step, Tally], samples: int) -> list[Offer]:
    catalog = patterns.catalog
    relations = catalog.relations(predicate for predicate, _ in counted)
    steps = sorted(
        (step for step in counted if step[0] in relations),
        key=lambda step: (step[1] is Direction.IN, Rdf(IRI, step[0]).order),
    )
    found = _samples(patterns, plan, {step: counted[step] for step in steps}, samples) if samples else {}
    return [
        Offer(
            relations[step[0]],
            step[1],
            max(counted[step].facts, len(found.get(step, ()))),
            tuple(found.get(step, ())),
            counted[step].complete,
        )
        for step in steps
    ]


def _samples(
    patterns: Patterns, plan: SetPlan, counted: Mapping[Step, Tally], wanted: int
) -> dict[Step, list[Fact]]:
    """The first facts with different far ends, in the order of the near and then the far end."""
    catalog, branches = patterns.catalog, []
    for way in ways(Direction.BOTH):
        near, far = oriented(way, "?s", "?o")
        mark = f'BIND("{way}" AS ?way)'
        own = {predicate: tally for (predicate, direction), tally in counted.items() if direction is way}
        if small := [p for p, tally in own.items() if tally.complete and tally.triples <= _FETCHED_WHOLE]:
            pairs = (
                f"{{ SELECT {near} ?p {{ {patterns.ends(plan, near)} {values('?p', map(iri, small))} }} }}"
            )
            branches.append(f"{pairs} ?s ?p ?o {catalog.visible('?s', '?p', '?o')} {mark}")
        for predicate in sorted(own.keys() - small):
            subject, object = oriented(way, "?near", far)
            edges = f"{patterns.ends(plan, '?near')} {catalog.edge(subject, predicate, object)}"
            first = f"""SELECT (MIN(?near) AS {near}) {far} (MIN({order_key("?near")}) AS ?first)
                {{ {{ SELECT ?near {far} {{ {edges} }} LIMIT {_SAMPLED} }} }} GROUP BY {far}
                ORDER BY ?first {order_key(far)} LIMIT {wanted}"""
            branches.append(f"{{ {first} }} BIND({iri(predicate)} AS ?p) {mark}")
    rows: list[Row] = []
    for some in batches(branches, _BRANCHES_AT_ONCE):
        query = f"SELECT DISTINCT ?s ?p ?o ?way {{ {union(some)} }}"
        if catalog.qualified:
            statements = (
                f"{catalog.statement('?s', '?p', '?o', '?st')} {catalog.qualifiers('?st', '?k', '?v')}"
            )
            query = f"SELECT ?s ?p ?o ?way ?st ?k ?v {{ {{ {query} }} OPTIONAL {{ {statements} }} }}"
        rows += [row for row in catalog.select(query, "s", "o", "v") if "s" in row and "o" in row]
    chosen = defaultdict[Step, dict[Rdf, Triple]](dict)
    for row in sorted(rows, key=lambda row: _order(_triple(row), Direction(row["way"].value))):
        way = Direction(row["way"].value)
        if len(ends := chosen[row["p"].value, way]) < wanted:
            ends.setdefault(row["o" if way is Direction.OUT else "s"], _triple(row))
    shown = {triple for ends in chosen.values() for triple in ends.values()}
    facts = _facts(catalog, [row for row in rows if _triple(row) in shown])
    return {
        step: list(dict.fromkeys(facts[triple][0] for triple in ends.values() if triple in facts))
        for step, ends in chosen.items()
    }


def _triple(row: Row) -> Triple:
    return row["s"], row["p"], row["o"]


def _order(triple: Triple, way: Direction) -> tuple[object, object]:
    subject, _, object = triple
    return (subject.order, object.order) if way is Direction.OUT else (object.order, subject.order)


def _facts(catalog: Catalog, rows: Sequence[Row]) -> dict[Triple, list[Fact]]:
    """For each triple one fact for each of its statements, or one without qualifiers."""
    relations = catalog.relations(row["p"].value for row in rows)
    keys = catalog.keys(row["k"].value for row in rows if "k" in row)
    statements = defaultdict[Triple, dict[Rdf | None, set[tuple[str, Rdf]]]](dict)
    for row in rows:
        pairs = statements[_triple(row)].setdefault(row.get("st"), set())
        if "k" in row and row["k"].value in keys:
            pairs.add((keys[row["k"].value], row["v"]))
    terms = catalog.terms(
        [end for subject, _, object in statements for end in (subject, object)]
        + [value for each in statements.values() for pairs in each.values() for _, value in pairs]
    )
    objects = catalog.objects(list(statements))

    def facts(triple: Triple, each: Iterable[set[tuple[str, Rdf]]]) -> list[Fact]:
        subject, relation = terms[triple[0]], relations[triple[1].value]
        assert isinstance(subject, Node)
        ordered = sorted(
            sorted(pairs, key=lambda pair: (pair[0], str(terms[pair[1]]), pair[1])) for pairs in each
        )
        object = objects.get(triple, terms[triple[2]])
        return [Fact(subject, relation, object, tuple((k, terms[v]) for k, v in pairs)) for pairs in ordered]

    return {t: facts(t, each.values()) for t, each in statements.items() if t[1].value in relations}
