"""Says which node is meant in a way that outlasts an import, which may number the nodes anew."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from factwalk.graphs.base import Graph
from factwalk.graphs.evidence import far_end
from factwalk.graphs.plans import Direction, Follow, Start
from factwalk.graphs.terms import Kind, Literal, Node, Relation
from factwalk.text import search_key

_MOST_NAMESAKES = 200
_MOST_MARKS = 30
_VALUES_A_RELATION = 3

# A fact of a node: the relation's id, its direction, the other end's name or text, and that text's kind.
Mark = tuple[str, str, str, str]


@dataclass(frozen=True)
class Reference:
    """A node by its name and types. Where it has namesakes, `marks` are the facts that only it has.

    `told_by` is "name", "marks", "row" for a row that has only its number as a name, or "new" for a node
    that the graph did not have.
    """

    name: str
    types: tuple[str, ...] = ()
    id: str = ""
    told_by: str = "new"
    marks: tuple[Mark, ...] = ()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def of(cls, saved: Mapping[str, Any]) -> "Reference":
        marks = tuple(map(tuple, saved["marks"]))
        return cls(saved["name"], tuple(saved["types"]), saved["id"], saved["told_by"], marks)


def called(graph: Graph, name: str) -> list[Node]:
    """The nodes with this name, else those with it in another case or spacing, else with it as an alias."""
    key = search_key(name)
    matches = [m for m in graph.search(name, _MOST_NAMESAKES) if search_key(m.text) == key]
    nodes = list(dict.fromkeys(match.term for match in matches if isinstance(match.term, Node)))
    exact = [node for node in nodes if str(node) == name]
    return exact or [node for node in nodes if search_key(str(node)) == key] or nodes


def of_types(nodes: Sequence[Node], types: Sequence[str]) -> list[Node]:
    return [node for node in nodes if not set(node.types).isdisjoint(types)]


def refer(graph: Graph, node: Node, changing: Relation) -> Reference:
    """The facts of `changing` are wrong and may get mended, so they are no marks."""
    marks = [mark for mark in _marks(graph, node) if mark[0] != changing.id]
    others = [other for other in _namesakes(graph, str(node), node.types) if other != node]
    tables = [table for table in graph.tables() if table.type in node.types]
    is_row = str(node) == node.id and any(not table.key for table in tables)
    keys = {column.relation for table in tables for column in table.columns if column.name in table.key}
    shared = set.intersection(*(set(_marks(graph, other)) for other in others)) if others else set()
    marks = [mark for mark in marks if mark not in shared]
    # An export may number its rows anew, so a key counts only where nothing else tells them apart.
    own = tuple([mark for mark in marks if mark[0] not in keys] or marks)[:_MOST_MARKS]
    return Reference(str(node), node.types, node.id, "row" if is_row else "marks" if others else "name", own)


def referent(graph: Graph, reference: Reference) -> Node | None:
    """The node as the graph has it now. None if it is gone, or cannot be told from another."""
    named = _namesakes(graph, reference.name, reference.types)
    if len(named) == 1 and reference.told_by in ("name", "new"):
        return named[0]
    # Without a name to go by, every mark must hold.
    tolerated = len(reference.marks) // 3 if named and reference.told_by != "row" else 0
    if reference.told_by == "row":
        named += of_types(_sharing(graph, reference.marks), reference.types)
    elif not named and reference.marks:
        named = graph.nodes([reference.id])
    missed = {node: len(set(reference.marks).difference(_marks(graph, node))) for node in named}
    best = [node for node, count in missed.items() if count == min(tolerated, *missed.values())]
    if len(best) == 1 and reference.marks:
        return best[0]
    return next((node for node in best if node.id == reference.id), None)


def _namesakes(graph: Graph, name: str, types: Sequence[str]) -> list[Node]:
    """A type that the graph no longer has was renamed, and excludes nothing."""
    found = [node for node in called(graph, name) if search_key(str(node)) == search_key(name)]
    typed = of_types(found, types)
    return typed if typed or (found and any(type in graph.types() for type in types)) else found


def _marks(graph: Graph, node: Node) -> list[Mark]:
    marks = []
    for offer in graph.offers(Start((node,)), _VALUES_A_RELATION):
        for fact in offer.samples if offer.count <= _VALUES_A_RELATION else ():
            end = far_end(fact, node)
            kind = end.kind.value if isinstance(end, Literal) else ""
            marks.append((offer.relation.id, offer.direction.value, str(end), kind))
    return marks


def _sharing(graph: Graph, marks: Sequence[Mark]) -> list[Node]:
    """The nodes that have the rarest of these values."""
    steps = [
        Follow(Start((Literal(text, Kind(kind)),)), Relation(relation), Direction.IN)
        for relation, _, text, kind in marks
        if kind
    ]
    holders = min((graph.evaluate(step, _MOST_NAMESAKES).terms for step in steps), key=len, default=())
    return [term for term in holders if isinstance(term, Node)]
