"""The little that a back end must supply, on which `evaluator` and `columns` build the rest of a `Graph`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from factwalk.graphs.plans import Direction
from factwalk.graphs.terms import Fact, Node, Relation, Term


@dataclass(frozen=True)
class Match:
    """A term found by text. `text` is what matched: a node's name or alias, or a literal's own spelling."""

    term: Term
    text: str


@dataclass(frozen=True)
class Result:
    """A plan's members, in a stable order. `complete` is false when a limit cut them."""

    terms: tuple[Term, ...]
    complete: bool = True


@dataclass(frozen=True)
class Offer:
    """A step that a set can take: `count` facts, of which `samples` are a few with different far ends.

    `complete` is false when a bound stopped the counting, so that there may be more.
    """

    relation: Relation
    direction: Direction
    count: int
    samples: tuple[Fact, ...]
    complete: bool = True


@dataclass(frozen=True)
class Stats:
    """Edges join two nodes, properties end in a literal, and `relations` counts both by name."""

    nodes: int
    edges: int
    properties: int
    relations: Mapping[str, int]
    types: Mapping[str, int] = field(default_factory=dict)


class Primitives(ABC):
    """Four abstract methods, and three that a back end with types overrides."""

    @abstractmethod
    def search(self, text: str, limit: int = 20) -> list[Match]:
        """Nodes whose name or alias resembles `text`, and text literals that do, best first."""

    @abstractmethod
    def nodes(self, ids: Sequence[str]) -> list[Node]:
        """The nodes with these ids, in that order. Unknown ids are left out."""

    @abstractmethod
    def relations(self, terms: Sequence[Term]) -> list[tuple[Relation, Direction]]:
        """The relations that lead `OUT` of or `IN` to any of `terms`, literals included."""

    @abstractmethod
    def follow(self, terms: Sequence[Term], relation: Relation, direction: Direction) -> Iterable[Fact]:
        """The facts of `relation` whose subject (`OUT`) or object (`IN`) is among `terms`."""

    def types(self) -> Mapping[str, int]:
        """How many nodes each type has."""
        return {}

    def members(self, type: str) -> Iterable[Node]:
        """The nodes of a type."""
        return ()

    def all_nodes(self) -> Iterable[Node]:
        """Every node. The default lists those that have a type."""
        return {node: None for type in self.types() for node in self.members(type)}
