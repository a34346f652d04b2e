"""What a worker hands back: nodes, edges and properties to write, and earlier work to withdraw."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from factwalk.errors import InputError
from factwalk.graphs.terms import Literal
from factwalk.tasks.run_graph.items import NodeLike, id_of
from factwalk.tasks.run_graph.values import (
    Value,
    from_entries,
    from_json,
    is_note,
    label,
    storable,
    to_entries,
    to_json,
    to_literal,
)

_LONGEST_PLAIN_ID = 80


def node_id(type: str, *content: object) -> str:
    """An id that depends on nothing but its arguments: `node_id("City", "Lyon")` is "City/Lyon"."""
    if len(content) == 1 and isinstance(text := content[0], str):
        plain = 0 < len(text) <= _LONGEST_PLAIN_ID and text.isprintable()
        if plain and "/" not in type:
            return f"{type}/{text}"
    digest = hashlib.blake2b(to_json(content, "A node's content", sort=True).encode(), digest_size=12)
    return f"{type}#{digest.hexdigest()}"


class NewNode(NamedTuple):
    id: str
    type: str
    name: str
    source: str


class NewFact(NamedTuple):
    """`object` is a node's id, or a literal."""

    subject: str
    relation: str
    object: str | Literal
    qualifiers: tuple[tuple[str, Literal], ...]
    source: str
    quote: str


class NewValue(NamedTuple):
    """`value` is JSON: a note's own, or a property's `to_entries`."""

    node: str
    key: str
    value: str
    rank: int
    source: str
    quote: str


@dataclass
class Changes:
    """A unit's result. It takes effect whole, together with the record that the unit is done.

    changes = Changes(source="atlas.pdf")
    lyon = changes.node("City", "Lyon", population=522_000)
    changes.edge(lyon, "lies on", changes.node("River", "Rhône"), quote="Lyon lies on the Rhône.")

    `source` is where these facts come from, unless one names its own. A property whose name starts with `_`
    is a note: it holds any JSON, tasks can query it, and it is not a fact, so no answer rests on it.
    """

    source: str = ""
    nodes: list[NewNode] = field(default_factory=list, init=False)
    facts: list[NewFact] = field(default_factory=list, init=False)
    values: dict[tuple[str, str], NewValue] = field(default_factory=dict, init=False)
    retired_sources: list[str] = field(default_factory=list, init=False)
    retired_units: list[str] = field(default_factory=list, init=False)

    def node(self, type: str, name: str, /, *, id: str | None = None, **properties: Any) -> str:
        """Make a node, or add to it, and return its id: by default `node_id(type, name)`.

        The name and the properties are `set`. Those that are None are left out.
        """
        type, name = label(type, "A node's type"), label(name, "A node's name")
        id = node_id(type, name) if id is None else label(id, "A node's id")
        self.nodes.append(NewNode(id, type, name, self._source(None)))
        for key, value in {"name": name, **properties}.items():
            if value is not None:
                self.set(id, key, value)
        return id

    def edge(
        self,
        subject: NodeLike,
        relation: str,
        object: NodeLike,
        qualifiers: Mapping[str, Value] | None = None,
        *,
        source: str | None = None,
        quote: str = "",
    ) -> Self:
        """Join two nodes. `qualifiers` are the edge's properties. A repeated edge gains an origin."""
        return self._fact(subject, relation, _id(object), qualifiers, source, quote)

    def add(
        self,
        node: NodeLike,
        key: str,
        value: Value,
        qualifiers: Mapping[str, Value] | None = None,
        *,
        source: str | None = None,
        quote: str = "",
    ) -> Self:
        """Give a property one more value. Once any unit has `set` that property, this has no effect."""
        return self._fact(node, key, to_literal(value), qualifiers, source, quote)

    def set(
        self,
        node: NodeLike,
        key: str,
        value: Any,
        *,
        rank: int = 0,
        source: str | None = None,
        quote: str = "",
    ) -> Self:
        """Replace a property or note. A list gives a property several values, in order, and None removes it.

        Where units disagree, the highest `rank` prevails, then the task that is listed later, then the
        unit that was made later. Which of them finished first makes no difference.
        """
        id, key = _id(node), label(key, "A property's name")
        if not isinstance(rank, int) or abs(rank) >= 2**63:
            raise InputError(f"A rank is a whole number of at most 63 bits, not {rank!r}.")
        if not is_note(key):
            value = to_entries(value)
        text = to_json(value, f"The note {key}", sort=True)
        self.values[id, key] = NewValue(id, key, text, rank, self._source(source), storable(quote))
        return self

    def get(self, node: NodeLike, key: str) -> Any:
        """What these changes `set` there, or None. Several values come as a list."""
        if (new := self.values.get((id_of(node), key))) is None:
            return None
        if is_note(key):
            return from_json(new.value)
        found = from_entries(json.loads(new.value))
        return found if len(found) > 1 else next(iter(found), None)

    def retire(self, *, source: str | None = None, unit: str | None = None) -> Self:
        """First withdraw what earlier units wrote from `source`, or all that the `unit` "TASK:KEY" wrote.

        A fact or node stays while it has another origin. That unit, or those whose `Changes` had that
        source, are forgotten, so they run again if their task still offers them.
        """
        if source is None and unit is None:
            raise InputError("Say what to retire: a source or a unit.")
        if source is not None:
            self.retired_sources.append(label(source, "A source"))
        if unit is not None:
            self.retired_units.append(label(unit, "A unit"))
        return self

    def _fact(
        self,
        subject: NodeLike,
        relation: str,
        end: str | Literal,
        qualifiers: Mapping[str, Value] | None,
        source: str | None,
        quote: str,
    ) -> Self:
        if is_note(relation := label(relation, "A relation")):
            raise InputError(f"{relation} starts with _, so it is a note. Write it with `set`.")
        pairs = tuple((label(key, "A qualifier"), to_literal(v)) for key, v in (qualifiers or {}).items())
        self.facts.append(NewFact(_id(subject), relation, end, pairs, self._source(source), storable(quote)))
        return self

    def _source(self, source: str | None) -> str:
        return storable(self.source if source is None else source)


def _id(node: NodeLike) -> str:
    return label(id_of(node), "A node's id")
