"""What graphs are made of: nodes, literals, relations and facts."""

from dataclasses import dataclass, field

from factwalk.text.literals import Kind, Literal

__all__ = ["Fact", "Kind", "Literal", "Node", "Relation", "Term"]


@dataclass(frozen=True, slots=True)
class Node:
    """A thing. Nodes are told apart by id alone; names may repeat."""

    id: str
    name: str = field(default="", compare=False)
    types: tuple[str, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        return self.name or self.id


Term = Node | Literal


@dataclass(frozen=True, slots=True)
class Relation:
    """A kind of edge or property. `name` is its stored spelling, or the label of an IRI."""

    id: str
    name: str = field(default="", compare=False)
    aliases: tuple[str, ...] = field(default=(), compare=False)
    # What a model reads in place of a cryptic name.
    wording: str = field(default="", compare=False)

    def __str__(self) -> str:
        return self.name or self.id


@dataclass(frozen=True, slots=True)
class Fact:
    """One statement in its stored direction. Parallel edges differ in their qualifiers, sorted by key."""

    subject: Node
    relation: Relation
    object: Term
    qualifiers: tuple[tuple[str, Term], ...] = ()
    id: str = field(default="", compare=False)
