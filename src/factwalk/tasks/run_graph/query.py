"""Descriptions of sets of nodes. They are values, and a `View` runs them."""

from dataclasses import dataclass, replace
from typing import Any

from factwalk.graphs.terms import Literal
from factwalk.tasks.run_graph.items import NodeLike, id_of
from factwalk.tasks.run_graph.values import is_note, storable, to_json, to_literal


@dataclass(frozen=True)
class Has:
    key: str
    wanted: bool


@dataclass(frozen=True)
class Equals:
    """`value` is a literal, or a note's JSON."""

    key: str
    value: Literal | str


@dataclass(frozen=True)
class LinkedWith:
    """An edge joins the node to the one with this id."""

    relation: str
    other: str
    incoming: bool


@dataclass(frozen=True)
class NeighbourTest:
    """Whether a neighbour exists (`wanted`) that is (`matching`), or is not, among `others`."""

    relation: str
    others: "Nodes"
    incoming: bool
    wanted: bool
    matching: bool


@dataclass(frozen=True)
class Unvisited:
    """Empty for the task that is asking."""

    task: str


Condition = Has | Equals | LinkedWith | NeighbourTest | Unvisited


@dataclass(frozen=True)
class Nodes:
    """The nodes of a type, or of any, narrowed step by step. They come oldest first unless ordered.

    Questions with no answer whose children all have one:

    Nodes("Question").lacking("answer").every("child", Nodes().having("answer"))
    """

    type: str | None = None
    conditions: tuple[Condition, ...] = ()
    order: str | None = None
    descending: bool = False

    def having(self, *keys: str) -> "Nodes":
        """With each of these properties, notes or outgoing edges."""
        return self._and(*(Has(storable(key), True) for key in keys))

    def lacking(self, *keys: str) -> "Nodes":
        """With none of these properties, notes or outgoing edges."""
        return self._and(*(Has(storable(key), False) for key in keys))

    def where(self, key: str, value: Any) -> "Nodes":
        """With this value under a property or note."""
        if value is None:
            return self.lacking(key)
        wanted = to_json(value, f"The note {key}", sort=True) if is_note(key) else to_literal(value)
        return self._and(Equals(storable(key), wanted))

    def linked_to(self, node: NodeLike, relation: str) -> "Nodes":
        """With an edge to `node`."""
        return self._and(LinkedWith(storable(relation), storable(id_of(node)), incoming=False))

    def linked_from(self, node: NodeLike, relation: str) -> "Nodes":
        """With an edge from `node`."""
        return self._and(LinkedWith(storable(relation), storable(id_of(node)), incoming=True))

    def some(self, relation: str, others: "Nodes | None" = None, *, incoming: bool = False) -> "Nodes":
        """With an edge to one of `others`, or from one if `incoming`."""
        return self._and(NeighbourTest(storable(relation), others or Nodes(), incoming, True, True))

    def no(self, relation: str, others: "Nodes | None" = None, *, incoming: bool = False) -> "Nodes":
        """With no edge to any of `others`."""
        return self._and(NeighbourTest(storable(relation), others or Nodes(), incoming, False, True))

    def every(self, relation: str, others: "Nodes", *, incoming: bool = False) -> "Nodes":
        """Whose edges of this relation, if there are any, all lead to `others`."""
        return self._and(NeighbourTest(storable(relation), others, incoming, False, False))

    def unvisited(self, task: str = "") -> "Nodes":
        """Whose id is not the key of a done or failed unit of `task`, by default the task that is asking."""
        return self._and(Unvisited(task))

    def order_by(self, key: str, *, descending: bool = False) -> "Nodes":
        """Sorted by a property or note, and then by id. A node without it counts as the least."""
        return replace(self, order=storable(key), descending=descending)

    def _and(self, *conditions: Condition) -> "Nodes":
        return replace(self, conditions=self.conditions + conditions)
