"""Virtuoso, whose compiler fails on nested queries or silently gets them wrong."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from factwalk.graphs.batches import batches
from factwalk.graphs.plans import Direction
from factwalk.graphs.sparql.catalog import SparqlCatalog
from factwalk.graphs.sparql.endpoint import Endpoint, integer
from factwalk.graphs.sparql.neighbours import Neighbours
from factwalk.graphs.sparql.offers import HEAD, Step, Tally
from factwalk.graphs.sparql.patterns import oriented, ways
from factwalk.graphs.sparql.statements import OBJECT, PREDICATE, SUBJECT, Statements
from factwalk.graphs.sparql.steps import Steps
from factwalk.graphs.sparql.stepwise import StepwiseGraph, first_triples
from factwalk.graphs.sparql.syntax import ABSENT, BLANK, IRI, Rdf, Row, one_of
from factwalk.graphs.terms import Literal, Node, Term
from factwalk.graphs.xsd import DATE_TYPES, XSD

_STORAGE = "<http://www.openlinksw.com/schemas/virtrdf#DefaultQuadStorage> ?p ?o"
_OWN_GRAPHS = re.compile(
    r"http://www\.openlinksw\.com/schemas/.*|http://www\.w3\.org/(ns/ldp|2002/07/owl)#"
    r"|urn:(core:services:sparql|activitystreams-owl:map)|https?://localhost(:\d+)?/(sparql|DAV/?)"
)
_MOST_GRAPHS = 100
# Up to this many triples around a set are fetched. More are counted on the server.
_FETCHED = 1000


def is_virtuoso(endpoint: Endpoint) -> bool:
    """A proxy in front may give its own name, so Virtuoso is also known by what it says of its storage."""
    return endpoint.exists(_STORAGE) or endpoint.service.software.startswith("Virtuoso")


class VirtuosoEndpoint(Endpoint):
    def include_named_graphs(self) -> None:
        """Unless it is set up otherwise, its default graph is all graphs, its own among them."""
        if self.names_graphs or not self.exists(_STORAGE):
            return
        rows = self.select(f"SELECT DISTINCT ?g {{ GRAPH ?g {{ ?s ?p ?o }} }} LIMIT {_MOST_GRAPHS + 1}")
        if len(rows) <= _MOST_GRAPHS:
            graphs = [row["g"].value for row in rows if not _OWN_GRAPHS.fullmatch(row["g"].value)]
            self._dataset = [("default-graph-uri", graph) for graph in graphs or [ABSENT]]

    def _rows(self, query: str) -> list[Row]:
        return [{name: _usual(term) for name, term in row.items()} for row in super()._rows(query)]


def _usual(term: Rdf) -> Rdf:
    if not term.datatype:
        # Its blank nodes have lasting labels, which a query can give as IRIs.
        return Rdf(IRI, term.value) if term.kind == BLANK else term
    if term.datatype in (XSD + "double", XSD + "float") and re.fullmatch(
        r"-?\d+\.\d+(e[+-]?\d+)?", term.value
    ):
        return term._replace(value=repr(float(term.value)).removesuffix(".0"))  # it writes 20 digits
    if term.datatype in DATE_TYPES:
        return term._replace(value=re.sub(r"^-(\d{3})(?!\d)", r"-0\1", term.value))
    return term


class _Statements(Statements):
    def hiding(self, subject: str, predicate: str) -> str:
        if not self._counts:
            return ""
        parts = one_of(predicate, (SUBJECT, PREDICATE, OBJECT))
        return f"FILTER(!({parts})) FILTER NOT EXISTS {{ {subject} {SUBJECT} {subject}_about }}"


class _Catalog(SparqlCatalog):
    statements_type = _Statements


class VirtuosoGraph(StepwiseGraph):
    catalog_type = _Catalog
    # To Virtuoso "a" and "a"^^xsd:string are different terms.
    string_types = ("", XSD + "string")

    def _survey(self, steps: Steps, members: Sequence[Term], samples: int) -> Mapping[Step, Tally]:
        neighbours, counted = steps.neighbours, defaultdict[Step, Tally](Tally)
        nodes = [member for member in members if isinstance(member, Node)]
        neighbours.survey([m for m in members if isinstance(m, Literal)], Direction.IN, neighbours.bound)
        for way in ways(Direction.BOTH):
            neighbours.survey(nodes[:HEAD], way, _FETCHED)
            left = set(neighbours.unsurveyed(members, way))
            for step, triples in neighbours.around(m for m in members if m not in left).items():
                if step[1] is way:
                    counted[step].triples += len(triples)
            for step, count in _counts(neighbours, [node for node in nodes if node in left], way):
                counted[step].triples += count
        around = neighbours.around(members)
        for step, tally in counted.items():
            if step[0] in neighbours.catalog.statements.parallel:
                stated = neighbours.facts(neighbours.step(members, step)[0])
                tally.parallel = sum(len(facts) - 1 for facts in stated)
            wanted = min(samples, tally.triples)
            for limit in (_FETCHED, neighbours.bound):
                shown = len(first_triples(around[step], step[1], wanted))
                if shown < wanted and len(around[step]) < tally.triples:
                    around[step] = neighbours.step(members, step, limit)[0]
        return counted


def _counts(neighbours: Neighbours, nodes: Sequence[Node], way: Direction) -> list[tuple[Step, int]]:
    catalog = neighbours.catalog
    visible = catalog.visible("?s", "?p", "?o") if way is Direction.IN else ""
    return [
        ((row["p"].value, way), integer(row, "n"))
        for some in batches(nodes, neighbours.terms_at_once)
        for listing in neighbours.listings(some, oriented(way, "?s", "?o")[0])
        for row in catalog.select(
            f"""SELECT ?p (COUNT(*) AS ?n)
            {{ {{ SELECT DISTINCT ?s ?p ?o {{ {listing} ?s ?p ?o {visible} }} }} }} GROUP BY ?p"""
        )
    ]
