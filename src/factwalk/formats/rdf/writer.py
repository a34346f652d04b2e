"""Turtle, N-Triples and JSON-LD. Every fact is a plain triple, and one with more to say is reified too."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, count, groupby
from operator import attrgetter, itemgetter
from typing import Any, BinaryIO

import pyoxigraph as ox

from factwalk.formats.rdf import iris
from factwalk.graphs.batches import batches
from factwalk.graphs.records import Ref
from factwalk.graphs.store.contents import Contents, StoredStatement
from factwalk.graphs.terms import Kind, Literal
from factwalk.graphs.xsd import XSD

# Not the library's own, which take several times as long to make as to write.
_Triple = tuple[ox.NamedNode | ox.BlankNode, ox.NamedNode, ox.NamedNode | ox.BlankNode | ox.Literal]

_PREFIXES = {
    "rdf": iris.RDF,
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": XSD,
    "node": iris.NODE,
    "local": iris.LOCAL,
    "rel": iris.RELATION,
    "type": iris.TYPE,
    "fact": iris.FACT,
    "qualifier": iris.QUALIFIER,
}
_TYPE, _STATEMENT, _SUBJECT, _PREDICATE, _OBJECT = (
    ox.NamedNode(iris.RDF + name) for name in ("type", "Statement", "subject", "predicate", "object")
)
# An id such as "Mission:Impossible" is a name, though a parser would take it for an IRI.
_IRI = re.compile(r"(?:[a-z][a-z0-9+.-]*://|(?:urn|mailto|tag|did|doi|geo|tel|file|info):)\S+", re.IGNORECASE)
_TRIPLES_PER_LINE = 1000
_PLAIN_BLANK = re.compile(r"_:[a-zA-Z0-9_]{1,23}")


def write_turtle(graph: Contents, file: BinaryIO) -> None:
    parsed = (ox.parse(lines, ox.RdfFormat.N_TRIPLES, lenient=True) for lines in _lines(graph))
    ox.serialize(
        map(attrgetter("triple"), chain.from_iterable(parsed)), file, ox.RdfFormat.TURTLE, prefixes=_PREFIXES
    )


def write_n_triples(graph: Contents, file: BinaryIO) -> None:
    # The reader looks for our namespace near the start.
    file.write(f"# IRIs in {iris.NAMESPACE} stand for names that are not IRIs.\n".encode())
    file.writelines(_lines(graph))


def _lines(graph: Contents) -> Iterator[bytes]:
    triples = _triples(graph)
    for some in batches(triples, _TRIPLES_PER_LINE):
        yield "".join([f"{subject!s} {predicate!s} {end!s} .\n" for subject, predicate, end in some]).encode()


def write_json_ld(graph: Contents, file: BinaryIO) -> None:
    file.write(iris.JSON_LD_START.encode())
    separator = ""
    for subject, triples in groupby(_triples(graph), itemgetter(0)):
        for some in batches(triples, _TRIPLES_PER_LINE):
            members: dict[str, Any] = {**_json(subject)}
            for _, predicate, end in some:
                members.setdefault(predicate.value, []).append(_json(end))
            # Several types keep their order only as values of the predicate.
            if len(types := members.get(_TYPE.value, ())) == 1 and "@id" in types[0]:
                members["@type"] = members.pop(_TYPE.value)[0]["@id"]
            file.write((separator + json.dumps(members, ensure_ascii=False)).encode())
            separator = ",\n"
    file.write(b"\n]}\n")


@lru_cache(10_000)
def _json(term: object) -> dict[str, str]:
    if not isinstance(term, ox.Literal):
        return {"@id": term.value if isinstance(term, ox.NamedNode) else str(term)}
    if term.language:
        return {"@value": term.value, "@language": term.language}
    datatype = term.datatype.value
    return {"@value": term.value} | ({} if datatype == XSD + "string" else {"@type": datatype})


def _triples(graph: Contents) -> Iterator[_Triple]:
    numbers = count(1)
    for about, statements in graph.describe():
        subject = _node(about.node)
        for name in about.declared:
            yield subject, _TYPE, _own(iris.TYPE, name)
        silent = not about.declared
        for (relation, _), group in groupby(statements, itemgetter(0, 1)):
            silent, predicate, parallel = False, _named(iris.RELATION, relation), list(group)
            # Parallel facts have one object, which is stated once for each of its tags.
            stated, says_more = [], False
            for statement in parallel:
                says_more = says_more or statement.undirected or bool(statement.qualifiers)
                for end in _objects(statement):
                    if end not in stated:
                        stated.append(end)
                        yield subject, predicate, end
            for statement in parallel if says_more else ():
                yield from _reified(
                    ox.NamedNode(f"{iris.FACT}{next(numbers)}"), subject, predicate, statement
                )
        if silent and not about.is_object:
            yield subject, _TYPE, ox.NamedNode(iris.ANY_NODE)


def _reified(
    fact: ox.NamedNode,
    subject: ox.NamedNode | ox.BlankNode,
    predicate: ox.NamedNode,
    statement: StoredStatement,
) -> Iterator[_Triple]:
    yield fact, _TYPE, _STATEMENT
    yield fact, _SUBJECT, subject
    yield fact, _PREDICATE, predicate
    for end in _objects(statement):
        yield fact, _OBJECT, end
    for key, value in statement.qualifiers:
        yield fact, _own(iris.QUALIFIER, key), _literals(value.text, value.kind, ("",))[0]
    if statement.undirected:
        yield fact, ox.NamedNode(iris.UNDIRECTED), ox.Literal(True)


def _objects(statement: StoredStatement) -> tuple[ox.NamedNode | ox.BlankNode | ox.Literal, ...]:
    end = statement.object
    return (_node(end),) if isinstance(end, Ref) else _literals(end.text, end.kind, statement.tags)


def _node(ref: Ref) -> ox.NamedNode | ox.BlankNode:
    if not ref.local:
        return _named(iris.NODE, ref.id)
    if ref.id.startswith("_:"):
        return ox.BlankNode(
            ref.id[2:] if _PLAIN_BLANK.fullmatch(ref.id) else iris.BLANK + ref.id.encode().hex()
        )
    return ox.NamedNode(iris.wrapped(iris.LOCAL, ref.id))


@lru_cache(10_000)
def _own(prefix: str, name: str) -> ox.NamedNode:
    return ox.NamedNode(iris.wrapped(prefix, name))


@lru_cache(10_000)
def _named(prefix: str, id: str) -> ox.NamedNode:
    if _IRI.fullmatch(id) and not id.startswith(iris.NAMESPACE):
        try:
            return ox.NamedNode(id)
        except ValueError:
            pass
    return _own(prefix, id)


@lru_cache(10_000)
def _literals(text: str, kind: Kind, tags: tuple[str, ...]) -> tuple[ox.Literal, ...]:
    """It takes a `Literal`'s parts, which the cache compares several times faster."""
    return tuple([_literal(Literal(text, kind), tag) for tag in tags])


def _literal(value: Literal, tag: str) -> ox.Literal:
    if not tag and value.kind is Kind.TEXT and value.text.isascii():
        return ox.Literal(value.text)
    datatype = iris.datatype_of(value)
    try:
        if tag.startswith("@") and datatype == XSD + "string":
            return ox.Literal(value.text, language=tag[1:])
        if tag and iris.literal_of(value.text, tag)[0] == value:
            return ox.Literal(value.text, datatype=ox.NamedNode(tag))
    except ValueError:
        pass  # a tag that RDF does not allow
    return ox.Literal(value.text, datatype=ox.NamedNode(datatype))
