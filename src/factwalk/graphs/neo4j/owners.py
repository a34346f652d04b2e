"""Finds the nodes that have a value, through an index wherever there is one."""

from collections.abc import Iterable

from factwalk.graphs.neo4j import cypher, lucene
from factwalk.graphs.neo4j.catalog import UNLABELLED, Neo4jCatalog
from factwalk.graphs.neo4j.cypher import Parameters
from factwalk.graphs.neo4j.rows import MemberList
from factwalk.graphs.terms import Kind
from factwalk.text import words

_MOST_PHRASES = 200


def owners(
    catalog: Neo4jCatalog,
    parameters: Parameters,
    values: MemberList,
    key: str | None = None,
    *,
    scan: bool = True,
) -> str:
    """Nodes, as `far`, among which are those that have one of the values, under `key` if that is given.

    Where a label's property has no index, that label's nodes are read, unless `scan` is false.
    """
    kinds = {cypher.literal_of(value).kind for value in values.listed} or set(Kind)
    texts = [value for value in values.listed if isinstance(value, str)]
    by_phrase = kinds == {Kind.TEXT} and len(texts) <= _MOST_PHRASES and all(map(words, texts))
    seeks, indexes, scanned = [], {}, dict[str, None]()
    for label, keys in catalog.keys.items():
        for name, seen in keys.items():
            fits = (seen.has_text and kinds & {Kind.TEXT, Kind.DATE}) or (
                seen.has_others and kinds != {Kind.TEXT}
            )
            if not (name == key if key else fits):
                continue
            covering = [
                index for index in catalog.text_indexes if label in index.labels and name in index.keys
            ]
            # A range index cannot find an item of a list, or a temporal value by its string.
            if (label, name) in catalog.value_indexes and seen.is_plain and not seen.has_lists:
                seeks.append((label, name))
            elif covering and by_phrase and seen.has_text:
                indexes[covering[0].name] = covering[0].keys
            else:
                scanned[label] = None
    if scan and not seeks and not indexes:
        return "MATCH (far)"
    parts = _seeks(parameters, values, seeks)
    for index, covered in indexes.items():
        phrases = lucene.queries(((lucene.phrase(text), len(words(text))) for text in texts), covered)
        parts.append(
            f"""UNWIND {parameters.bind(list(phrases))} AS phrases
            CALL db.index.fulltext.queryNodes({parameters.bind(index)}, phrases)
            YIELD node RETURN node AS far"""
        )
    parts += [f"{nodes_of(label, 'far', parameters)} RETURN far" for label in scanned if scan]
    return _united(parts)


def sought(parameters: Parameters, values: MemberList, label: str, key: str) -> str:
    """The nodes, as `far`, that the index on this label and key has under the values."""
    return _united(_seeks(parameters, values, [(label, key)]))


def nodes_of(label: str, variable: str, parameters: Parameters) -> str:
    if label == UNLABELLED:
        return f"MATCH ({variable}) WHERE size(labels({variable})) = 0"
    return parameters.labelled(variable, label)


def _seeks(parameters: Parameters, values: MemberList, indexes: Iterable[tuple[str, str]]) -> list[str]:
    seeks = []
    for label, key in indexes:
        stored = f"far.{name}" if (name := cypher.quoted(key)) else f"far[{parameters.bind(key)}]"
        seeks.append(
            f"""WITH {values.name} UNWIND {values.name} AS value {parameters.labelled("far", label)}
            {"WHERE" if cypher.quoted(label) else "AND"} {stored} = value RETURN far"""
        )
    return seeks


def _united(parts: list[str]) -> str:
    return f"CALL (*) {{ {' UNION '.join(parts)} }}" if parts else "UNWIND [] AS far"
