"""A Neo4j database as a `Graph`."""

import copy
import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from factwalk.graphs import plans
from factwalk.graphs.base import EVERYTHING, Graph, Match, Offer, Result, Stats
from factwalk.graphs.columns import SURVEYED, Handles, Version
from factwalk.graphs.neo4j import cypher
from factwalk.graphs.neo4j.catalog import read_catalog
from factwalk.graphs.neo4j.connection import Connection
from factwalk.graphs.neo4j.offers import offers
from factwalk.graphs.neo4j.query import CypherQuery
from factwalk.graphs.neo4j.reader import Neo4jReader
from factwalk.graphs.neo4j.search import WordMatches
from factwalk.graphs.plans import Direction, Follow, OfType, Plan, SetPlan, Start
from factwalk.graphs.terms import Fact, Kind, Literal, Node, Relation, Term
from factwalk.graphs.vocabulary import last_part
from factwalk.metering import current_meter
from factwalk.progress import OnProgress, Progress, ignore_progress

_FEW_FACTS, _FIRST_MEMBERS = 100, 5
_LOOKUP_LIMIT = 10_000
_CATALOG_SECONDS = 300


class _Session:
    """What one question, or one call outside a question, has learned."""

    def __init__(self, reader: Neo4jReader, shape: Version) -> None:
        self.reader, self.shape = reader, shape
        self.offers: dict[tuple[SetPlan, int], list[Offer]] = {}

    @cached_property
    def texts(self) -> WordMatches:
        return WordMatches(self.reader)


class Neo4jGraph(Graph):
    """A database at an address such as "neo4j://localhost/films". Any number of threads may share it.

    The login comes from NEO4J_USERNAME and NEO4J_PASSWORD. `timeout` is the seconds that each query may take.
    """

    def __init__(
        self,
        address: str,
        name_property: str | None = None,
        *,
        timeout: float = 60,
        progress: OnProgress = ignore_progress,
    ) -> None:
        self._connection = Connection(address, timeout)
        self.name = self._connection.name
        self._name_property = name_property
        self._lock, self._shape = threading.Lock(), Version()
        self._question: _Session | None = None
        try:
            self._catalog = read_catalog(self._connection, name_property)
        except BaseException:
            self.close()
            raise
        for note in self._catalog.advice():
            progress(Progress(note))

    def _session(self) -> _Session:
        current_meter().check()
        if self._question:
            return self._question
        with self._lock:
            if time.monotonic() - self._catalog.read_at > _CATALOG_SECONDS:
                self._catalog = read_catalog(self._connection, self._name_property)
                self._shape = Version()
            return _Session(Neo4jReader(self._connection, self._catalog), self._shape)

    @contextmanager
    def snapshot(self) -> Iterator[Graph]:
        """Neo4j has no snapshots: the view remembers what it has read, and sees later commits elsewhere."""
        session, view = self._session(), copy.copy(self)
        view._question = session
        yield view

    def close(self) -> None:
        if not self._question:
            self._connection.close()

    def search(self, text: str, limit: int = 20) -> list[Match]:
        return self._session().texts.search(text, limit)

    def find(self, question: str, phrases: Sequence[str]) -> list[Match]:
        return self._session().texts.find(question, phrases)

    def word_counts(self, words: Sequence[str]) -> Mapping[str, int]:
        return self._session().texts.word_counts(words)

    def nodes(self, ids: Sequence[str]) -> list[Node]:
        return self._session().reader.nodes(ids)

    def lookup(self, value: str) -> list[Node]:
        reader = self._session().reader
        if found := reader.nodes([value]):
            return found
        query = CypherQuery(reader)
        values = query.listed(Literal(value, kind) for kind in Kind)
        rows = query.run(
            f"""{reader.properties_in(values, query)} WITH DISTINCT far
            WITH far ORDER BY {cypher.order("far")} LIMIT {_LOOKUP_LIMIT}
            RETURN {reader.shown("far", query)}"""
        )
        return sorted((reader.node(shown) for (shown,) in rows), key=lambda node: node.name != value)

    def relations(self, terms: Sequence[Term]) -> list[tuple[Relation, Direction]]:
        return [(offer.relation, offer.direction) for offer in self.offers(Start(tuple(terms)), 0)]

    def follow(self, terms: Sequence[Term], relation: Relation, direction: Direction) -> list[Fact]:
        return self.facts(Follow(Start(tuple(terms)), relation, direction), EVERYTHING)

    def facts(self, step: Follow, limit: int = 10_000) -> list[Fact]:
        reader = self._session().reader
        if limit <= _FEW_FACTS and _comes_in_order(step):
            # The first members of a large set may give all that is asked for.
            first = reader.members(step.source, _FIRST_MEMBERS + 1)
            if len(first) > _FIRST_MEMBERS:
                facts = _facts(reader, replace(step, source=Start(first[:_FIRST_MEMBERS])), limit)
                if len(facts) == limit:
                    return facts
        return _facts(reader, step, limit)

    def evaluate(self, plan: Plan, limit: int = 10_000) -> Result:
        reader = self._session().reader
        if isinstance(plan, plans.Count | plans.Exists | plans.Total):
            return Result(_computed(CypherQuery(reader), plan))
        terms = reader.members(plan, limit + 1)
        return Result(terms[:limit], complete=len(terms) <= limit)

    def offers(self, plan: SetPlan, samples: int = 3) -> list[Offer]:
        session = self._session()
        if (plan, samples) not in session.offers:
            session.offers[plan, samples] = offers(session.reader, plan, samples)
        return list(session.offers[plan, samples])

    def types(self) -> Mapping[str, int]:
        return dict(self._session().reader.catalog.labels)

    def members(self, type: str) -> list[Node]:
        return [term for term in self.evaluate(OfType(type), EVERYTHING).terms if isinstance(term, Node)]

    def all_nodes(self) -> list[Node]:
        reader = self._session().reader
        query = CypherQuery(reader)
        return [reader.node(shown) for (shown,) in query.run(f"MATCH (n) RETURN {reader.shown('n', query)}")]

    def untyped_nodes(self) -> list[Node]:
        reader = self._session().reader
        if not reader.catalog.has_unlabelled:
            return []
        return _first_nodes(reader, CypherQuery(reader), "MATCH (n) WHERE size(labels(n)) = 0", SURVEYED)

    def subjects(self, relation: Relation, limit: int) -> Handles:
        reader = self._session().reader
        query = CypherQuery(reader)
        key = query.bind(relation.id)
        edge = f"[:{name}]->()" if (name := cypher.quoted(relation.id)) else f"[e]->() WHERE type(e) = {key}"
        ways = [f"MATCH (n)-{edge} RETURN n"]
        if relation.id in reader.catalog.all_keys() or relation.id not in reader.catalog.edge_types:
            ways.append(f"MATCH (n) WHERE n[{key}] IS NOT NULL RETURN n")
        having = f"CALL (*) {{ {' UNION '.join(ways)} }} WITH DISTINCT n"
        return Handles.first(_first_nodes(reader, query, having, limit + 1), limit)

    def version(self) -> Version:
        return Version(self._session().shape)

    def stats(self) -> Stats:
        reader = self._session().reader
        edges = reader.connection.rows("MATCH ()-[edge]->() RETURN type(edge), count(*)")
        query = CypherQuery(reader)
        properties = query.run(
            f"""MATCH (n) UNWIND {reader.keys("n", query)} AS key
            RETURN key, sum(size({cypher.values("n[key]")}))"""
        )
        relations = Counter[str]()
        for id, count in edges + properties:
            relations[last_part(id)] += count
        return Stats(
            nodes=reader.connection.rows("MATCH (n) RETURN count(n)")[0][0],
            edges=sum(count for _, count in edges),
            properties=sum(count for _, count in properties),
            relations=dict((+relations).most_common()),
            types=dict(reader.catalog.labels),
        )

    def advice(self) -> list[str]:
        return self._session().reader.catalog.advice()


def _first_nodes(reader: Neo4jReader, query: CypherQuery, match: str, limit: int) -> list[Node]:
    rows = query.run(f"{match} WITH n {query.parameters.limit(limit)} RETURN {reader.shown('n', query)}")
    return [reader.node(shown) for (shown,) in rows]


def _comes_in_order(step: Follow) -> bool:
    """Whether the step's facts are in the order of its source's members, and nothing else narrows them."""
    ranked = isinstance(step.source, Start | plans.Top)
    return not ranked and step.direction is not Direction.BOTH and step.target is None


def _facts(reader: Neo4jReader, step: Follow, limit: int) -> list[Fact]:
    query = CypherQuery(reader)
    rows = query.run(
        f"""{query.followed(step).text}
        WITH {{near: near, far: far, edge: edge}} AS hop, forward
        WITH DISTINCT CASE WHEN forward THEN hop.near ELSE hop.far END AS subject,
            CASE WHEN forward THEN hop.far ELSE hop.near END AS object, hop.edge AS edge
        WITH subject, object, edge ORDER BY {_fact_order(step.direction)}
        {query.parameters.limit(limit)}
        RETURN {reader.shown("subject", query)}, {reader.shown("object", query)},
            {reader.shown_edge("edge")}"""
    )
    return [reader.fact(subject, step.relation.id, end, edge) for subject, end, edge in rows[:limit]]


def _fact_order(direction: Direction) -> str:
    ends = ("object", "subject") if direction is Direction.IN else ("subject", "object")
    return ", ".join([*map(cypher.order, ends), "elementId(edge)"])


def _computed(query: CypherQuery, plan: plans.Count | plans.Exists | plans.Total) -> tuple[Literal, ...]:
    if isinstance(plan, plans.Total):
        [(total, count)] = query.run(
            f"""{query.readings(plan.source, plan.measure).text} WITH value WHERE {cypher.is_number("value")}
            RETURN sum(toFloatOrNull(value)), count(value)"""
        )
        return (Literal.of_number(total / count if plan.average else total),) if count else ()
    if isinstance(plan.source, OfType):  # the server keeps this count
        [(count,)] = query.run(f"{query.parameters.labelled('n', plan.source.type)} RETURN count(n)")
    else:
        [(count,)] = query.run(f"RETURN size({query.members(plan.source).name})")
    if isinstance(plan, plans.Exists):
        return (plans.YES if count else plans.NO,)
    return (Literal.of_number(count),)
