"""The facts that a step follows, with their qualifiers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from factwalk.graphs.base import EVERYTHING
from factwalk.graphs.batches import batches
from factwalk.graphs.plans import Direction, Follow
from factwalk.graphs.sparql.catalog import TERMS_AT_ONCE, SparqlCatalog
from factwalk.graphs.sparql.patterns import Patterns, oriented, ways
from factwalk.graphs.sparql.syntax import IRI, Rdf, Row, order_key, union
from factwalk.graphs.terms import Fact, Node

BRANCHES_AT_ONCE = 60

# Subject, predicate and object.
Triple = tuple[Rdf, Rdf, Rdf]


def followed_facts(patterns: Patterns, step: Follow, limit: int) -> list[Fact]:
    catalog, predicate = patterns.catalog, step.relation.id

    def hops(statement: str | None = None) -> str:
        return union(
            patterns.hop(step, way, *oriented(way, "?s", "?o"), statement) for way in ways(step.direction)
        )

    way = ways(step.direction)[0]
    order = " ".join(map(order_key, oriented(way, "?s", "?o")))
    pairs = f"SELECT DISTINCT ?s ?o {{ {hops()} }}"
    query = f"SELECT ?s ?o {{ {{ {pairs} }} }} ORDER BY {order} LIMIT {min(limit, EVERYTHING)}"
    if step.where:
        qualifiers = catalog.statements.qualifiers("?st", "?k", "?v")
        statements = f"SELECT DISTINCT ?s ?o ?st ?k ?v {{ {hops('?st')} {qualifiers} }}"
        query = f"SELECT ?s ?o ?st ?k ?v {{ {{ {query} }} {{ {statements} }} }}"
    rows = [row | {"p": Rdf(IRI, predicate)} for row in catalog.select(query, "s", "o", "v")]
    facts = facts_of_rows(
        catalog, rows if step.where else _with_statements(catalog, list(map(triple_of, rows)))
    )
    ordered = sorted(facts, key=lambda triple: triple_order(triple, way))
    return list(dict.fromkeys(fact for triple in ordered for fact in facts[triple]))[:limit]


def described(catalog: SparqlCatalog, triples: Sequence[Triple]) -> dict[Triple, list[Fact]]:
    """For each triple one fact for each of its statements, or one without qualifiers."""
    return facts_of_rows(catalog, _with_statements(catalog, triples))


def _with_statements(catalog: SparqlCatalog, triples: Sequence[Triple]) -> list[Row]:
    """A row for each qualifier of each statement about the triples, and one for a triple that has none."""
    listed, by_predicate = catalog.spellings.listed, defaultdict[Rdf, list[Triple]](list)
    for triple in triples:
        if catalog.statements.may_describe(triple[1].value):
            by_predicate[triple[1]].append(triple)
    # From the subjects alone: looked up pair by pair, each of a hub's facts costs a pass over them all.
    branches = [
        f"""{{ SELECT ?s ?o ?st {{ {listed((s for s, _, _ in some), "?s")}
        {catalog.statements.about("?s", predicate.value, "?o", "?st")} }} }}
        {listed((o for _, _, o in some), "?o")} {catalog.statements.qualifiers("?st", "?k", "?v")}
        BIND({predicate} AS ?p)"""
        for predicate, own in by_predicate.items()
        for some in batches(own, TERMS_AT_ONCE)
    ]
    wanted = set(triples)
    rows = [
        row
        for some in batches(branches, BRANCHES_AT_ONCE)
        for row in catalog.select(f"SELECT DISTINCT ?s ?p ?o ?st ?k ?v {{ {union(some)} }}", "s", "o", "v")
        if triple_of(row) in wanted
    ]
    plain = wanted.difference(map(triple_of, rows))
    return rows + [{"s": s, "p": p, "o": o} for s, p, o in triples if (s, p, o) in plain]


def triple_of(row: Row) -> Triple:
    return row["s"], row["p"], row["o"]


def triple_order(triple: Triple, way: Direction) -> tuple[object, object]:
    subject, _, object = triple
    return (subject.order, object.order) if way is Direction.OUT else (object.order, subject.order)


def facts_of_rows(catalog: SparqlCatalog, rows: Sequence[Row]) -> dict[Triple, list[Fact]]:
    relations = catalog.relations(row["p"].value for row in rows)
    keys = catalog.statements.keys(row["k"].value for row in rows if "k" in row)
    statements = defaultdict[Triple, dict[Rdf | None, set[tuple[str, Rdf]]]](dict)
    for row in rows:
        pairs = statements[triple_of(row)].setdefault(row.get("st"), set())
        if "k" in row and row["k"].value in keys:
            pairs.add((keys[row["k"].value], row["v"]))
    terms = catalog.terms(
        [end for subject, _, object in statements for end in (subject, object)]
        + [value for each in statements.values() for pairs in each.values() for _, value in pairs]
    )

    def facts(triple: Triple, each: Iterable[set[tuple[str, Rdf]]]) -> list[Fact]:
        subject, relation = terms[triple[0]], relations[triple[1].value]
        assert isinstance(subject, Node)
        ordered = sorted(
            sorted(pairs, key=lambda pair: (pair[0], str(terms[pair[1]]), pair[1])) for pairs in each
        )
        object = terms[triple[2]]
        return [Fact(subject, relation, object, tuple((k, terms[v]) for k, v in pairs)) for pairs in ordered]

    return {t: facts(t, each.values()) for t, each in statements.items() if t[1].value in relations}
