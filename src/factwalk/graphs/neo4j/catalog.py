"""What a database holds, from its listings and a sample of each label: keys, names, ids and indexes."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from factwalk.graphs.batches import batches
from factwalk.graphs.neo4j.connection import Connection
from factwalk.graphs.neo4j.cypher import Parameters, is_plain
from factwalk.graphs.terms import Node
from factwalk.graphs.vocabulary import (
    ALIAS_PROPERTIES,
    NAME_PROPERTIES,
    last_part,
    name_from_id,
    no_such_property,
    tells_apart,
)
from factwalk.text import printable

# Up to this many nodes, reading them all is an acceptable way to find a few.
SCANNED_NODES = 200_000
# Stands for the nodes without a label.
UNLABELLED = ""

_SAMPLED_NODES = 2000
# A label with fewer nodes is read as fast without an index.
WORTH_AN_INDEX = 1000
_LABELS_AT_ONCE = 25
_ID_PROPERTIES = ("id", "uuid", "uri", "uid")
# A list of at least this many floats is an embedding, which states no fact.
_VECTOR_LENGTH = 32


class SampledProperty(NamedTuple):
    """A property among the sampled nodes of one label."""

    nodes: int
    distinct: int
    has_text: bool
    has_lists: bool
    has_others: bool
    # Whether each value is a string, a number or a boolean.
    is_plain: bool


class FullTextIndex(NamedTuple):
    name: str
    labels: list[str]
    keys: list[str]


@dataclass
class Neo4jCatalog:
    nodes: int = 0
    labels: dict[str, int] = field(default_factory=dict)
    has_unlabelled: bool = False
    edge_types: list[str] = field(default_factory=list)
    keys: dict[str, dict[str, SampledProperty]] = field(default_factory=dict)
    vectors: list[str] = field(default_factory=list)
    text_indexes: list[FullTextIndex] = field(default_factory=list)
    # (label, key) of each index that finds nodes by a value.
    value_indexes: set[tuple[str, str]] = field(default_factory=set)
    # The property that tells all nodes apart, else for some labels one under a uniqueness constraint.
    id_key: str | None = None
    unique_keys: dict[str, str] = field(default_factory=dict)
    # The properties that name nodes, best first, each with its labels. None is any label.
    names: dict[str, set[str] | None] = field(default_factory=dict)
    read_at: float = field(default_factory=time.monotonic)

    @property
    def is_small(self) -> bool:
        return self.nodes <= SCANNED_NODES

    def all_keys(self) -> list[str]:
        return list(dict.fromkeys(key for keys in self.keys.values() for key in keys))

    def texts(self) -> int:
        """About how many different text values there are."""
        unlabelled = max(self.nodes - sum(self.labels.values()), 1)
        return sum(
            self.labels.get(label, unlabelled) * key.distinct // key.nodes
            for label, keys in self.keys.items()
            for key in keys.values()
            if key.has_text
        )

    def called(self, name: str) -> list[str]:
        return [key for key in self.all_keys() if last_part(key).casefold() == name.casefold()]

    def aliases(self) -> list[str]:
        return [key for name in ALIAS_PROPERTIES for key in self.called(name)]

    def identifying(self) -> list[str]:
        """The properties that `node` needs."""
        ids = [self.id_key] if self.id_key else self.unique_keys.values()
        return list(dict.fromkeys([*self.names, *ids]))

    def node(self, element: str, labels: Sequence[str], properties: dict[str, str]) -> Node:
        id = fallback = element
        if self.id_key in properties:
            id = fallback = properties[self.id_key]
        elif keyed := [label for label in sorted(labels) if self.unique_keys.get(label) in properties]:
            fallback = properties[self.unique_keys[keyed[0]]]
            id = f"{keyed[0]}:{fallback}"
        names = (
            name
            for key, named in self.names.items()
            if (name := properties.get(key, "")).strip()
            and (named is None or not named.isdisjoint(labels or [UNLABELLED]))
            and not (named and key.lower() == "label" and name.lower() in map(str.lower, labels))
        )
        return Node(id, next(names, None) or name_from_id(fallback), tuple(labels))

    def unindexed(self, label: str) -> list[str]:
        """A label's text properties that no full-text index covers."""
        return [
            key for key, seen in self.keys[label].items() if seen.has_text and key not in self.indexed(label)
        ]

    def indexed(self, label: str) -> list[str]:
        return [key for index in self.text_indexes if label in index.labels for key in index.keys]

    def is_searched_by_index_alone(self, label: str) -> bool:
        return bool(self.indexed(label)) and self.labels[label] > SCANNED_NODES

    def advice(self) -> list[str]:
        notes = []
        if labels := [label for label in self.labels if self.unindexed(label)]:
            keys = dict.fromkeys(key for label in labels for key in self.unindexed(label))
            name = "factwalk_text" + (f"_{len(self.text_indexes) + 1}" if self.text_indexes else "")
            effect = "so a search reads their nodes one by one"
            if left_out := list(filter(self.is_searched_by_index_alone, labels)):
                effect += f", and leaves them out for {', '.join(left_out)}"
            notes.append(
                f"No full-text index covers some text properties, {effect}. This would create one: "
                f"CREATE FULLTEXT INDEX {name} FOR (n:{'|'.join(map(_spelled, labels))}) "
                f"ON EACH [{', '.join('n.' + _spelled(key) for key in keys)}]"
            )
        if unsought := [
            f"CREATE INDEX FOR (n:{_spelled(label)}) ON (n.{_spelled(self.id_key)})"
            for label, size in self.labels.items()
            if self.id_key and size >= WORTH_AN_INDEX and (label, self.id_key) not in self.value_indexes
        ]:
            notes.append(f"No index finds a node by its id. This would create one: {'; '.join(unsought)}")
        if self.nodes and not self.names:
            notes.append(
                "No name, title or label property tells the nodes apart, so they are shown by their ids. "
                "Give --name PROPERTY, or a property for each label under [overlay.names] in factwalk.toml."
            )
        return list(map(printable, notes))


def read_catalog(connection: Connection, name_property: str | None) -> Neo4jCatalog:
    catalog = Neo4jCatalog(nodes=connection.rows("MATCH (n) RETURN count(n)")[0][0])
    labels = [label for (label,) in connection.rows("CALL db.labels()")]
    counts = _for_each(connection, labels, lambda nodes: f"{nodes} WITH count(n) AS found")
    catalog.labels = {label: n for label, n in sorted(counts, key=lambda row: (-row[1], row[0])) if n}
    catalog.edge_types = [type for (type,) in connection.rows("CALL db.relationshipTypes()")]
    unlabelled = f"{_nodes(UNLABELLED, Parameters())} RETURN 1 LIMIT 1"
    catalog.has_unlabelled = bool(connection.rows(unlabelled))
    _sample(connection, catalog)
    _read_indexes(connection, catalog)
    _choose_ids(connection, catalog)
    _choose_names(catalog, name_property)
    return catalog


def _for_each(connection: Connection, labels: Sequence[str], query: Callable[[str], str]) -> Iterator[Any]:
    """(label, found) rows of a query that starts from a label's nodes, `n`."""
    for some in batches(labels, _LABELS_AT_ONCE):
        parameters = Parameters()
        parts = [
            f"{query(_nodes(label, parameters))} RETURN {parameters.bind(label)} AS label, found"
            for label in some
        ]
        yield from connection.rows(" UNION ALL ".join(parts), parameters)


def _nodes(label: str, parameters: Parameters) -> str:
    if label == UNLABELLED:
        return f"MATCH (n) WITH n LIMIT {SCANNED_NODES} WITH n WHERE size(labels(n)) = 0"
    return parameters.labelled("n", label)


def _sample(connection: Connection, catalog: Neo4jCatalog) -> None:
    def query(nodes: str) -> str:
        return f"""{nodes} WITH n LIMIT {_SAMPLED_NODES} UNWIND keys(n) AS key
            WITH key, head([] + n[key]) AS first, size([] + n[key]) AS length
            WITH key, count(*) AS nodes, count(DISTINCT first) AS different, max(length) AS longest,
                count(CASE WHEN first IS :: STRING THEN first END) AS texts,
                count(CASE WHEN first IS :: FLOAT THEN first END) AS floats,
                count(CASE WHEN {is_plain("first")} THEN first END) AS plain
            WITH [key, nodes, different, longest, texts, floats, plain] AS found"""

    catalog.keys = {label: {} for label in [*catalog.labels, UNLABELLED]}
    for label, (key, nodes, distinct, longest, texts, floats, plain) in _for_each(
        connection, [*catalog.keys], query
    ):
        if floats == nodes and longest >= _VECTOR_LENGTH:
            catalog.vectors.append(key)
        else:
            catalog.keys[label][key] = SampledProperty(
                nodes, distinct, texts > 0, longest > 1, texts < nodes, plain == nodes
            )


def _read_indexes(connection: Connection, catalog: Neo4jCatalog) -> None:
    listing = "SHOW INDEXES YIELD name, state, type, entityType, labelsOrTypes, properties"
    for name, state, type, entity, labels, keys in connection.optional_rows(listing):
        if (state, entity) != ("ONLINE", "NODE"):
            continue
        if type == "FULLTEXT":
            catalog.text_indexes.append(FullTextIndex(name, labels, keys))
        elif type == "RANGE" and len(keys) == 1:
            catalog.value_indexes.add((labels[0], keys[0]))


def _choose_ids(connection: Connection, catalog: Neo4jCatalog) -> None:
    """Element ids may change, so a unique property is better for the ids that answers keep."""
    if catalog.is_small:
        for key in (key for name in _ID_PROPERTIES for key in catalog.called(name)):
            check = "MATCH (n) RETURN count(DISTINCT toStringOrNull(n[$key])) = count(n)"
            if connection.rows(check, {"key": key})[0][0]:
                catalog.id_key = key
                return
    listing = "SHOW CONSTRAINTS YIELD type, entityType, labelsOrTypes, properties"
    # A constraint on labels has no properties.
    for type, entity, labels, keys in sorted(row for row in connection.optional_rows(listing) if all(row)):
        if entity == "NODE" and len(keys) == 1 and type.endswith(("UNIQUENESS", "KEY")):
            catalog.unique_keys.setdefault(labels[0], keys[0])


def _choose_names(catalog: Neo4jCatalog, name_property: str | None) -> None:
    if name_property is not None:
        chosen = [name_property] if name_property in catalog.all_keys() else catalog.called(name_property)
        if not chosen:
            raise no_such_property(name_property, catalog.all_keys())
        catalog.names = dict.fromkeys(chosen)
    for name in NAME_PROPERTIES:
        strict = name == "label"
        for key in catalog.called(name):
            seen = {label: keys[key] for label, keys in catalog.keys.items() if key in keys}
            if labels := {
                label for label, k in seen.items() if tells_apart(k.nodes, k.distinct, strict=strict)
            }:
                catalog.names.setdefault(key, labels)


def _spelled(name: str) -> str:
    """A name as it would be typed. The statement is only shown, never run."""
    if name.isidentifier():
        return name
    return "`" + name.replace("\\u", "\\u005Cu").replace("`", "``") + "`"
