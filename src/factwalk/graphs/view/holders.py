"""Which cells hold a term or a text."""

from collections.abc import Iterator
from typing import NamedTuple

from factwalk.graphs.base import Graph
from factwalk.graphs.plans import Direction, Follow, OfType, Start
from factwalk.graphs.terms import Kind, Literal, Node, Term
from factwalk.graphs.view.cells import Cell, Records, read_column, shown_as, typed
from factwalk.graphs.view.schema import Column, Schema
from factwalk.text import search_key

_MOST_MATCHES = 50


class Holder(NamedTuple):
    """`column = value` is true of some row. A first and a last name are two holders of one `term`."""

    column: Column
    value: Cell
    term: Term


def holders(graph: Graph, schema: Schema, wanted: Term | str) -> list[Holder]:
    """A node's own name comes first, then its key, then the cells that refer to it."""
    found: dict[tuple[Column, Cell], Holder] = {}
    for term in _terms(graph, wanted) if isinstance(wanted, str) else [wanted]:
        for holder in (_of_node if isinstance(term, Node) else _of_literal)(graph, schema, term):  # type: ignore[arg-type]
            if holder.value is not None:
                found.setdefault((holder.column, holder.value), holder)
    return list(found.values())


def _terms(graph: Graph, text: str) -> list[Term]:
    key = search_key(text)
    matched = [match.term for match in graph.search(text, _MOST_MATCHES) if search_key(match.text) == key]
    return list(dict.fromkeys([*matched, *(Literal(text, kind) for kind in Kind)]))


def _of_literal(graph: Graph, schema: Schema, literal: Literal) -> Iterator[Holder]:
    for column in _ending_in(graph, schema, literal):
        yield Holder(column, typed(literal.text, column.kind), literal)


def _of_node(graph: Graph, schema: Schema, node: Node) -> Iterator[Holder]:
    if not (handles := graph.handles(Start((node,)), 1).rows):
        return
    types = graph.nodes_at(handles)[0].types
    steps = set(graph.relations([node]))
    own = [c for t in schema.tables if t.type in types for c in (*t.naming, *t.key)]
    own += [
        column
        for column in schema.columns
        if column.own
        and column.table.type in ("", *types)
        and steps & {(column.table.relation, way) for way in (Direction.OUT, Direction.BOTH)}
    ]
    for column in own:
        yield Holder(column, read_column(graph, Records(handles), column).cells[0], node)
    for column in _ending_in(graph, schema, node):
        yield Holder(column, shown_as(graph, handles[0], column), node)


def _ending_in(graph: Graph, schema: Schema, term: Term) -> Iterator[Column]:
    ways = {relation: way for relation, way in graph.relations([term]) if way is not Direction.OUT}
    for column in schema.columns:
        if column.relation is None or column.relation not in ways:
            continue
        step = Follow(Start((term,)), column.relation, ways[column.relation], OfType(column.table.type))
        if not column.table.type or graph.facts(step, 1):
            yield column
