"""An endpoint as a `Graph`."""

import copy
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from factwalk.errors import InputError
from factwalk.graphs import plans
from factwalk.graphs.base import EVERYTHING, Graph, Match, Offer, Result, Stats
from factwalk.graphs.columns import SURVEYED, Handles, Version
from factwalk.graphs.plans import Direction, Follow, OfType, Plan, SetPlan, Start
from factwalk.graphs.sparql.blanks import Blanks
from factwalk.graphs.sparql.catalog import SparqlCatalog
from factwalk.graphs.sparql.endpoint import Endpoint, integer
from factwalk.graphs.sparql.facts import followed_facts
from factwalk.graphs.sparql.offers import HEAD, offers
from factwalk.graphs.sparql.patterns import Patterns
from factwalk.graphs.sparql.spellings import Spellings
from factwalk.graphs.sparql.syntax import (
    BLANK,
    Rdf,
    iri,
    is_language,
    is_valid_iri,
    number,
    order_key,
    union,
    values,
)
from factwalk.graphs.sparql.texts import SCANNED, Texts
from factwalk.graphs.terms import Fact, Kind, Literal, Node, Relation, Term
from factwalk.metering import current_meter

# For how many seconds names, types and the search index are trusted.
_FRESH = 300
# A known set is written into later queries if it is no larger.
_LISTED = 1000
LOOKUP_LIMIT = 10_001

_Offers = dict[tuple[SetPlan, int], list[Offer]]


@dataclass
class Session:
    """What one question, or one call outside a question, has learned."""

    catalog: SparqlCatalog
    texts: Texts
    # These cost the most and recur, so they last as long as the catalog.
    type_offers: _Offers
    known: dict[SetPlan, Sequence[Rdf]] = field(default_factory=dict)
    # The first members of each set that was too large to return.
    heads: dict[SetPlan, Sequence[Rdf]] = field(default_factory=dict)
    offers: _Offers = field(default_factory=dict)

    def patterns(self) -> Patterns:
        return Patterns(self.catalog, self.known)


class SparqlGraph(Graph):
    """Any number of threads may share it. An endpoint has no transactions, so a snapshot only remembers."""

    catalog_type = SparqlCatalog
    string_types: tuple[str, ...] = ("",)

    def __init__(self, endpoint: Endpoint, language: str = "en", name_property: str | None = None) -> None:
        if not is_language(language):
            raise InputError(f"The language setting is {language!r}. Give a code such as en or pt-BR.")
        self._endpoint, self._language, self._name_property = endpoint, language, name_property
        self._spellings = Spellings(Blanks(endpoint), language.lower(), self.string_types)
        self._question: Session | None = None
        self._renew()

    def _renew(self) -> None:
        catalog = self.catalog_type(self._endpoint, self._spellings, self._language, self._name_property)
        self._shared, self._expiry = (catalog, Texts(catalog), _Offers()), time.monotonic() + _FRESH
        self._shape = Version()

    def session(self) -> Session:
        current_meter().check()
        if self._question:
            return self._question
        if time.monotonic() > self._expiry:
            self._renew()
        return Session(*self._shared)

    @contextmanager
    def snapshot(self) -> Iterator[Graph]:
        session, view = self.session(), copy.copy(self)
        view._question = session
        yield view

    def close(self) -> None:
        if not self._question:
            self._endpoint.service.close()

    def advice(self) -> list[str]:
        if not self.session().texts.whole_names_only:
            return []
        return [
            f"The endpoint has over {SCANNED:,} triples, so only whole names are found. For parts of names "
            "and typos, add ?default-graph-uri=IRI to read less of it, or import its data into a store."
        ]

    def search(self, text: str, limit: int = 20) -> list[Match]:
        return self.session().texts.search(text, limit)

    def find(self, question: str, phrases: Sequence[str]) -> list[Match]:
        return self.session().texts.find(question, phrases)

    def word_counts(self, words: Sequence[str]) -> Mapping[str, int]:
        return self.session().texts.word_counts(words)

    def nodes(self, ids: Sequence[str]) -> list[Node]:
        held = {term: term for term in self.evaluate(Start(tuple(map(Node, ids))), EVERYTHING).terms}
        return [node for id in ids if isinstance(node := held.get(Node(id)), Node)]

    def lookup(self, value: str) -> list[Node]:
        if found := self.nodes([value]):
            return found
        catalog = self.session().catalog
        named = [match.term for match in self.search(value, 50) if match.text == value]
        holders = self._owners([Literal(value, kind) for kind in Kind])
        owners = catalog.terms(sorted(holders, key=lambda node: node.order)).values()
        return [term for term in dict.fromkeys([*named, *owners]) if isinstance(term, Node)]

    def _owners(self, literals: Sequence[Literal]) -> list[Rdf]:
        catalog = self.session().catalog
        spelled = values("?o", (term for literal in literals for term in self._spellings.of(literal)))
        triples = f"{spelled} ?s ?p ?o {catalog.visible('?s', '?p', '?o')}"
        return [
            row["s"]
            for row in catalog.select(f"SELECT DISTINCT ?s {{ {triples} }} LIMIT {LOOKUP_LIMIT}", "s")
        ]

    def relations(self, terms: Sequence[Term]) -> list[tuple[Relation, Direction]]:
        plan = Start(tuple(terms))
        found = self.session().offers.get((plan, 3)) or self.offers(plan, 0)
        return [(offer.relation, offer.direction) for offer in found]

    def follow(self, terms: Sequence[Term], relation: Relation, direction: Direction) -> list[Fact]:
        return self.facts(Follow(Start(tuple(terms)), relation, direction), EVERYTHING)

    def facts(self, step: Follow, limit: int = 10_000) -> list[Fact]:
        return followed_facts(self.session().patterns(), step, limit)

    def offers(self, plan: SetPlan, samples: int = 3) -> list[Offer]:
        session = self.session()
        remembered = session.type_offers if isinstance(plan, OfType) else session.offers
        if (plan, samples) not in remembered:
            remembered[plan, samples] = self._offers(session, plan, samples)
        return list(remembered[plan, samples])

    def _offers(self, session: Session, plan: SetPlan, samples: int) -> list[Offer]:
        patterns, head = session.patterns(), None
        if (listed := patterns.listed(plan)) == []:
            return []
        if samples and listed is None:
            head = session.heads.get(plan) or _members(patterns, plan, HEAD)
        return offers(patterns, plan, head, samples)

    def evaluate(self, plan: Plan, limit: int = 10_000) -> Result:
        session = self.session()
        patterns = session.patterns()
        if isinstance(plan, plans.Count | plans.Exists | plans.Total):
            return Result(self._computed(patterns, plan))
        if (found := session.known.get(plan)) is None:
            found = _members(patterns, plan, min(limit + 1, EVERYTHING))
        complete = len(found) <= limit
        # Blank nodes that nothing tells apart share an id, so a list of them could lose some.
        if complete and len(found) <= _LISTED and all(term.kind != BLANK for term in found):
            session.known[plan] = found
        elif len(found) >= HEAD:
            session.heads[plan] = found[:HEAD]
        return Result(tuple(dict.fromkeys(session.catalog.terms(found[:limit]).values())), complete)

    def _computed(
        self, patterns: Patterns, plan: plans.Count | plans.Exists | plans.Total
    ) -> tuple[Term, ...]:
        if isinstance(plan, plans.Exists):
            return (plans.YES if self._endpoint.exists(patterns.members(plan.source, "?x")) else plans.NO,)
        if isinstance(plan, plans.Count):
            # A text is one member, in however many languages it is tagged.
            member = 'DISTINCT IF(isLiteral(?x) && LANG(?x) != "", STR(?x), ?x)'
            return (Literal.of_number(self._endpoint.count(patterns.distinct(plan.source, "?x"), member)),)
        rows = self._endpoint.select(
            f"""SELECT (SUM(?n) AS ?sum) (COUNT(?n) AS ?count) {{
            {patterns.readings(plan.source, plan.measure, "?x", "?value")}
            BIND({number("?value")} AS ?n) FILTER(BOUND(?n)) }}"""
        )
        if not rows or not (count := integer(rows[0], "count")):
            return ()
        return (Literal.of_number(float(rows[0]["sum"].value) / (count if plan.average else 1)),)

    def types(self) -> Mapping[str, int]:
        return self.session().catalog.types()

    def members(self, type: str) -> list[Node]:
        return [term for term in self.evaluate(OfType(type), EVERYTHING).terms if isinstance(term, Node)]

    def untyped_nodes(self) -> list[Node]:
        session = self.session()
        if session.texts.whole_names_only:  # too large to scan
            return []
        triples = f"?x ?p ?o {session.catalog.visible('?x', '?p', '?o')} {session.catalog.untyped('?x')}"
        found = self._subjects(f"SELECT DISTINCT (?x AS ?s) {{ {triples} }} LIMIT {SURVEYED}")
        if len(found) == SURVEYED:
            found += self._subjects(f"SELECT (SAMPLE(?x) AS ?s) {{ {triples} }} GROUP BY ?p")
        return list(dict.fromkeys(found))

    def subjects(self, relation: Relation, limit: int) -> Handles:
        catalog = self.session().catalog
        if not is_valid_iri(relation.id):
            return Handles([])
        triples = f"{catalog.edge('?s', relation.id, '?o')} {catalog.visible('?s', iri(relation.id), '?o')}"
        return Handles.first(self._subjects(f"SELECT DISTINCT ?s {{ {triples} }} LIMIT {limit + 1}"), limit)

    def _subjects(self, query: str) -> list[Node]:
        catalog = self.session().catalog
        found = sorted((row["s"] for row in catalog.select(query, "s") if "s" in row), key=lambda s: s.order)
        return [term for term in catalog.terms(found).values() if isinstance(term, Node)]

    def version(self) -> Version:
        self.session()
        return Version(self._shape)

    def stats(self) -> Stats:
        catalog = self.session().catalog
        triples = f"?s ?p ?o {catalog.visible('?s', '?p', '?o')}"
        rows = self._endpoint.select(
            f"""SELECT ?p (COUNT(*) AS ?n) (SUM(IF(isLiteral(?o), 1, 0)) AS ?literals)
            {{ {{ SELECT DISTINCT ?s ?p ?o {{ {triples} }} }} }} GROUP BY ?p"""
        )
        counted = {row["p"].value: row for row in rows if "p" in row}
        relations, properties = Counter[str](), 0
        for predicate, relation in catalog.relations(sorted(counted)).items():
            relations[relation.name] += integer(counted[predicate], "n")
            properties += integer(counted[predicate], "literals")
        ends = union(f"{triples} BIND({end} AS ?x)" for end in ("?s", "?o"))
        nodes = self._endpoint.count(f"{ends} FILTER(!isLiteral(?x))", "DISTINCT ?x")
        return Stats(
            nodes, relations.total() - properties, properties, dict(relations.most_common()), self.types()
        )


def _members(patterns: Patterns, plan: SetPlan, limit: int) -> list[Rdf]:
    catalog, first = patterns.catalog, f"{order_key('?x')} DATATYPE(?x) LIMIT {limit}"
    if isinstance(plan, plans.Top):
        top = patterns.top(plan, "?x", "?score")
        rows = catalog.select(f"SELECT ?x ?score {{ {top} }} ORDER BY DESC(?score) {first}", "x")
        return [
            row["x"] for row in sorted(rows, key=lambda row: (-float(row["score"].value), row["x"].order))
        ]
    if isinstance(plan, Start):
        given = list(dict.fromkeys(patterns.listed(plan) or ()))
        if all(map(catalog.has_described, given)):
            return given
        held = {row["x"] for row in catalog.select(f"SELECT ?x {{ {patterns.distinct(plan, '?x')} }}", "x")}
        return [term for term in given if term in held]
    members = patterns.distinct(plan, "?x")
    rows = catalog.select(f"SELECT ?x {{ {members} }} ORDER BY {first}", "x")
    return sorted((row["x"] for row in rows), key=lambda term: term.order)
