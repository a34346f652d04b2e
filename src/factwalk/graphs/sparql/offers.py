"""The steps that a set can take, counted and sampled on the server."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from factwalk.graphs.base import Offer
from factwalk.graphs.batches import batches
from factwalk.graphs.plans import Direction, SetPlan
from factwalk.graphs.sparql.catalog import SparqlCatalog
from factwalk.graphs.sparql.endpoint import integer
from factwalk.graphs.sparql.facts import BRANCHES_AT_ONCE, Triple, described, triple_order
from factwalk.graphs.sparql.patterns import Patterns, oriented, ways
from factwalk.graphs.sparql.syntax import IRI, RDF, Rdf, iri, is_valid_iri, order_key, union, unkeyed, values
from factwalk.graphs.terms import Relation

# Samples are taken from this many members, and from the others only if that gives too few.
HEAD = 30
# A step with no more triples than this is fetched whole, and sampled here.
_FETCHED_WHOLE = 12
# Samples are chosen among this many triples of a step.
_SAMPLED = 5000
_TYPE = RDF + "type"

Step = tuple[str, Direction]


@dataclass
class Tally:
    triples: int = 0
    far_ends: int = 0
    # The statements beyond the first about each triple.
    parallel: int = 0
    complete: bool = True


def _tallies(patterns: Patterns, plan: SetPlan) -> dict[Step, Tally]:
    catalog, branches = patterns.catalog, []
    for way in ways(Direction.BOTH):
        near, far = oriented(way, "?s", "?o")
        members = patterns.ends(plan, near)
        # A member is no statement, so whatever leads out of it is a fact.
        visible = catalog.visible("?s", "?p", "?o") if way is Direction.IN else ""
        triples = f"SELECT DISTINCT ?s ?p ?o {{ {members} ?s ?p ?o {visible} }}"
        branches.append(
            f"""{{ SELECT ?p (COUNT(*) AS ?n) (COUNT(DISTINCT {far}) AS ?ends) {{ {{ {triples} }} }}
            GROUP BY ?p }} BIND("{way}" AS ?way)"""
        )
        branches += [
            f"""{{ SELECT (SUM(?extra) AS ?parallel) {{ {{ SELECT (COUNT(DISTINCT ?st) - 1 AS ?extra)
            {{ {members} {catalog.statements.about("?s", predicate, "?o", "?st")} }} GROUP BY ?s ?o }} }} }}
            BIND({iri(predicate)} AS ?p) BIND("{way}" AS ?way)"""
            for predicate in catalog.statements.parallel
        ]
    counted: dict[Step, Tally] = {}
    rows = [row for row in catalog.select(f"SELECT * {{ {union(branches)} }}") if "p" in row]
    for row in sorted(rows, key=lambda row: "parallel" in row):
        step = row["p"].value, Direction(row["way"].value)
        if "parallel" not in row:
            counted[step] = Tally(integer(row, "n"), integer(row, "ends"))
        elif step in counted:
            counted[step].parallel = integer(row, "parallel")
    return counted


def shown_steps(catalog: SparqlCatalog, steps: Collection[Step]) -> dict[Step, Relation]:
    """Those that are offered, in order."""
    relations = catalog.relations(predicate for predicate, _ in steps)
    order = sorted(steps, key=lambda step: (step[1] is Direction.IN, Rdf(IRI, step[0]).order))
    return {
        step: relations[step[0]]
        for step in order
        if step[0] in relations and not (step == (_TYPE, Direction.OUT) and catalog.has_one_type)
    }


def offers(patterns: Patterns, plan: SetPlan, head: Sequence[Rdf] | None, samples: int) -> list[Offer]:
    """`head` holds the first members, unless the set has no more than those."""
    catalog, counted = patterns.catalog, _tallies(patterns, plan)
    relations = shown_steps(catalog, counted)
    steps = {step: counted[step] for step in relations}
    chosen = defaultdict[Step, dict[Rdf, Triple]](dict)
    for first in (head, None) if head else (None,):
        members = {
            near: catalog.spellings.listed(first, near) if first else patterns.ends(plan, near)
            for near in ("?s", "?o", "?near")
        }
        short = {s: tally for s, tally in steps.items() if len(chosen[s]) < min(samples, tally.far_ends)}
        for way, triple in _candidates(catalog, members, short, samples):
            if len(ends := chosen[triple[1].value, way]) < samples:
                ends.setdefault(triple[2 if way is Direction.OUT else 0], triple)
    facts = described(catalog, [triple for ends in chosen.values() for triple in ends.values()])
    return [
        Offer(
            relations[step],
            step[1],
            max(tally.triples + tally.parallel, len(chosen[step])),
            tuple(dict.fromkeys(facts[triple][0] for triple in chosen[step].values())),
        )
        for step, tally in steps.items()
        # The facts may have gone between the queries.
        if chosen[step] or not samples
    ]


def _candidates(
    catalog: SparqlCatalog, members: Mapping[str, str], steps: Mapping[Step, Tally], wanted: int
) -> list[tuple[Direction, Triple]]:
    """Each step's first triples with different far ends, in the order of the near and then the far end."""
    branches = []
    for way in ways(Direction.BOTH):
        near, far = oriented(way, "?s", "?o")
        mark = f'BIND("{way}" AS ?way)'
        own = {predicate: tally for (predicate, direction), tally in steps.items() if direction is way}
        if small := [p for p, tally in own.items() if tally.triples <= _FETCHED_WHOLE]:
            pairs = f"{{ SELECT {near} ?p {{ {members[near]} {values('?p', map(iri, small))} }} }}"
            branches.append(f"{pairs} ?s ?p ?o {catalog.visible('?s', '?p', '?o')} {mark}")
        for predicate in sorted(own.keys() - small):
            subject, object = oriented(way, "?near", far)
            edges = f"{members['?near']} {catalog.edge(subject, predicate, object)}"
            first = f"""SELECT (MIN(?near) AS {near}) {far} (MIN({order_key("?near")}) AS ?first)
                {{ {{ SELECT ?near {far} {{ {edges} }} LIMIT {_SAMPLED} }} }} GROUP BY {far}
                ORDER BY ?first {order_key(far)} LIMIT {wanted}"""
            branches.append(f"{{ {first} }} BIND({iri(predicate)} AS ?p) {mark}")
    found = []
    for some in batches(branches, BRANCHES_AT_ONCE):
        for row in catalog.select(f"SELECT DISTINCT ?s ?p ?o ?way ?first {{ {union(some)} }}", "s", "o"):
            if "s" in row and "o" in row:
                way = Direction(row["way"].value)
                near = oriented(way, "s", "o")[0]
                if (
                    "first" in row
                    and row[near].kind == IRI
                    and is_valid_iri(key := unkeyed(row["first"].value))
                ):
                    # MIN compares IRIs letter by letter.
                    row[near] = Rdf(IRI, key)
                found.append((way, (row["s"], row["p"], row["o"])))
    return sorted(found, key=lambda pair: triple_order(pair[1], pair[0]))
