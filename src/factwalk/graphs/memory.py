"""A small graph held in memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from factwalk.graphs.base import Graph, Match
from factwalk.graphs.columns import Version
from factwalk.graphs.plans import Direction
from factwalk.graphs.terms import Fact, Kind, Literal, Node, Relation, Term
from factwalk.metering import current_meter
from factwalk.text import search_key, words


class MemoryGraph(Graph):
    """A graph of the given facts, which supplies only the primitives.

    MemoryGraph([Fact(Node("ada", "Ada Lovelace"), Relation("born"), Literal("1815", Kind.DATE))])

    `nodes` adds nodes that have no facts. A node's first mention gives its name and types, `nodes` first.
    """

    name = "memory"
    most_rows = 10_000_000

    def __init__(self, facts: Iterable[Fact], nodes: Iterable[Node] = ()) -> None:
        self._version = Version()
        self._nodes: dict[str, Node] = {}
        self._around: dict[Term, dict[tuple[Relation, Direction], list[Fact]]] = {}
        for node in nodes:
            self._known(node)
        for number, given in enumerate(dict.fromkeys(facts), 1):
            fact = replace(
                given,
                subject=self._known(given.subject),
                relation=replace(given.relation, name=str(given.relation)),
                object=self._known(given.object) if isinstance(given.object, Node) else given.object,
                id=given.id or str(number),
            )
            for end, direction in ((fact.subject, Direction.OUT), (fact.object, Direction.IN)):
                self._around.setdefault(end, defaultdict(list))[fact.relation, direction].append(fact)
        self._texts = [(Match(term, str(term)), search_key(str(term))) for term in self._searchable()]

    def _known(self, node: Node) -> Node:
        return self._nodes.setdefault(node.id, replace(node, name=str(node)))

    def _searchable(self) -> Iterable[Term]:
        yield from self._nodes.values()
        for term, steps in self._around.items():
            # A literal that only repeats its subject's name is found as that node.
            text = isinstance(term, Literal) and term.kind is Kind.TEXT
            if text and any(fact.subject.name != str(term) for facts in steps.values() for fact in facts):
                yield term

    def search(self, text: str, limit: int = 20) -> list[Match]:
        current_meter().count_graph_call()
        wanted, key = set(words(text)), search_key(text)
        ranked = []
        for match, candidate in self._texts:
            parts = candidate.split()
            shared = sum(any(_alike(word, part) for part in parts) for word in wanted)
            if shared or match.text == text:
                ranked.append(
                    ((candidate != key, -shared, -len(wanted.intersection(parts)), len(parts)), match)
                )
        return [match for _, match in sorted(ranked, key=lambda pair: pair[0])[:limit]]

    def nodes(self, ids: Sequence[str]) -> list[Node]:
        current_meter().count_graph_call()
        return [self._nodes[id] for id in ids if id in self._nodes]

    def relations(self, terms: Sequence[Term]) -> list[tuple[Relation, Direction]]:
        current_meter().count_graph_call()
        return list(dict.fromkeys(step for term in terms for step in self._around.get(term, ())))

    def follow(self, terms: Sequence[Term], relation: Relation, direction: Direction) -> list[Fact]:
        current_meter().count_graph_call()
        ways = (Direction.OUT, Direction.IN) if direction is Direction.BOTH else (direction,)
        around = [self._around.get(term, {}) for term in terms]
        return list(
            dict.fromkeys(f for steps in around for way in ways for f in steps.get((relation, way), ()))
        )

    def types(self) -> Mapping[str, int]:
        return dict(Counter(type for node in self._nodes.values() for type in node.types).most_common())

    def members(self, type: str) -> list[Node]:
        return [node for node in self._nodes.values() if type in node.types]

    def all_nodes(self) -> list[Node]:
        return list(self._nodes.values())

    def version(self) -> Version:
        return self._version


def _alike(word: str, other: str) -> bool:
    """The same word, or one slip apart. Codes and numbers must be exact."""
    from rapidfuzz.distance import OSA

    return word == other or (len(word) >= 4 and (word + other).isalpha() and OSA.distance(word, other) <= 1)
