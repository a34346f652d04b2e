"""A graph read in bulk: which relations each type uses, and whole columns of cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from factwalk.graphs.batches import batches
from factwalk.graphs.plans import Direction
from factwalk.graphs.primitives import Primitives
from factwalk.graphs.terms import Fact, Kind, Literal, Node, Relation, Term
from factwalk.metering import current_meter

NODES_AT_ONCE = 1000
SURVEYED = 2000
_NUMERAL = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?", re.ASCII)

# Stands for a node while the graph's version lasts. A number is cheaper by the million.
Handle = Node | int
# A literal's text, or a node.
Value = str | Handle


class Version:
    """Stands for one state of a graph's facts. What is worked out from them is kept while it lives.

    A server cannot say when its facts change. It gives a new version each time, with a `shape` that lasts
    as long as it trusts its types and relations to stay.
    """

    def __init__(self, shape: "Version | None" = None) -> None:
        self.shape = shape


class Handles(NamedTuple):
    """Rows for `Graph.column`. `cut` says that there are more."""

    rows: Sequence[Handle]
    cut: bool = False

    @classmethod
    def first(cls, rows: Sequence[Handle], limit: int) -> "Handles":
        return cls(rows[:limit], len(rows) > limit)


@dataclass(frozen=True)
class ColumnCells:
    """A run of facts as lists of one length. `cut` says that the back end left some out."""

    rows: Sequence[Handle]
    values: Sequence[Value]
    # Empty unless they were asked for.
    qualifiers: Sequence[Sequence[tuple[str, Term]]] = ()
    cut: bool = False


@dataclass(frozen=True)
class Use:
    """How the nodes of one type use a relation. The type is "" for nodes that have none."""

    type: str
    relation: Relation
    facts: int
    # Whether some node has more than one such fact.
    several: bool
    kinds: Mapping[Kind, int] = field(default_factory=dict)
    edges: int = 0
    # How many of the edges end in each type.
    targets: Mapping[str, int] = field(default_factory=dict)
    qualifiers: Mapping[str, Mapping[Kind, int]] = field(default_factory=dict)
    undirected: bool = False
    # How many of the texts are plain numbers, such as "72" but not "007". 0 unless all were read.
    numerals: int = 0


def cells(graph: Primitives, nodes: Sequence[Node], relation: Relation, qualified: bool) -> ColumnCells:
    current_meter().check()
    facts = list(dict.fromkeys(graph.follow(nodes, relation, Direction.OUT)))
    return ColumnCells(
        [fact.subject for fact in facts],
        [fact.object.text if isinstance(fact.object, Literal) else fact.object for fact in facts],
        [fact.qualifiers for fact in facts] if qualified else (),
    )


def subjects(graph: Primitives, relation: Relation, limit: int) -> Handles:
    found: dict[Handle, None] = {}
    for some in batches(graph.all_nodes(), NODES_AT_ONCE):
        found |= dict.fromkeys(fact.subject for fact in graph.follow(some, relation, Direction.OUT))
        if len(found) > limit:
            break
    return Handles.first(list(found), limit)


def surveyed(graph: Primitives, type: str, terms: Sequence[Term]) -> list[Use]:
    steps = defaultdict[tuple[Relation, Direction], list[Fact]](list)
    for some in batches(terms, NODES_AT_ONCE):
        for relation, way in graph.relations(some):
            if way is not Direction.IN:
                steps[relation, way] += dict.fromkeys(graph.follow(some, relation, Direction.OUT))
    return [use_of(type, way, facts, len(facts), False) for (_, way), facts in steps.items() if facts]


def is_numeral(term: Term) -> bool:
    return isinstance(term, Literal) and term.kind is Kind.TEXT and _NUMERAL.fullmatch(term.text) is not None


def use_of(type: str, way: Direction, facts: Sequence[Fact], count: int, several: bool) -> Use:
    ends = [fact.object for fact in facts if isinstance(fact.object, Node)]
    qualifiers = defaultdict[str, Counter[Kind]](Counter)
    for fact in facts:
        for key, value in fact.qualifiers:
            qualifiers[key][value.kind if isinstance(value, Literal) else Kind.TEXT] += 1
    return Use(
        type,
        facts[0].relation,
        count,
        several or len({fact.subject for fact in facts}) < len(facts),
        Counter(fact.object.kind for fact in facts if isinstance(fact.object, Literal)),
        len(ends),
        Counter(type for end in ends for type in end.types),
        dict(qualifiers),
        way is Direction.BOTH,
        sum(is_numeral(fact.object) for fact in facts) if len(facts) == count else 0,
    )
