"""Nodes and facts as a task reads them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Item:
    """A node with its properties and notes. `item["age"]` is a value, and `item.values("alias")` all."""

    id: str
    name: str = field(default="", compare=False)
    types: tuple[str, ...] = field(default=(), compare=False)
    properties: Mapping[str, list[Any]] = field(default_factory=dict, compare=False)

    def __getitem__(self, key: str) -> Any:
        return self.properties[key][0]

    def __contains__(self, key: str) -> bool:
        return key in self.properties

    def __str__(self) -> str:
        return self.name or self.id

    def get(self, key: str, default: Any = None) -> Any:
        return self.properties.get(key, [default])[0]

    def values(self, key: str) -> list[Any]:
        """Every value of a property: in the order in which they were `set`, and otherwise sorted."""
        return list(self.properties.get(key, ()))


@dataclass(frozen=True, order=True)
class Origin:
    """Where a fact came from. `unit` is "TASK:KEY", or empty for an imported fact."""

    source: str = ""
    quote: str = ""
    unit: str = ""


@dataclass(frozen=True)
class Statement:
    """A fact with its origins. `object` is a node's id where `is_edge`, and otherwise a value."""

    subject: str
    relation: str
    object: Any
    is_edge: bool
    qualifiers: Mapping[str, Any]
    origins: tuple[Origin, ...]


# A node, or its id.
NodeLike = Item | str


def id_of(node: NodeLike) -> str:
    return node.id if isinstance(node, Item) else node
