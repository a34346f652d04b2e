"""The read-only graph interface."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from factwalk.errors import InputError
from factwalk.graphs import columns
from factwalk.graphs.catalogue import TableEntry
from factwalk.graphs.columns import Cells, Handle, Handles, Use, Version
from factwalk.graphs.plans import Direction, Follow, Plan, SetPlan
from factwalk.graphs.terms import Fact, Literal, Node, Relation, Term

if TYPE_CHECKING:
    from factwalk.graphs.curation.file import Curation


@dataclass(frozen=True)
class Match:
    """A term found by text. `text` is what matched: a node's name or alias, or a literal's own spelling."""

    term: Term
    text: str


class Origin(NamedTuple):
    """Where a fact was stated. `line` is 0 and `quote` is empty where the source has none."""

    source: str
    line: int
    quote: str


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


class Graph(ABC):
    """A graph that can be walked.

    A back end supplies the four abstract methods. The rest work on top of those; a database overrides them,
    so that the work runs where the data is.
    """

    name: str = "graph"
    # The largest table that a query may load.
    most_rows: int = 200_000
    # How the paths of the files that are cached for it begin. `open_graph` sets it.
    cache: Path | None = None
    # Where its corrections, synonyms and lessons are kept. `open_graph` sets it, and snapshots have it too.
    curation: "Curation | None" = None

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

    def tables(self) -> Sequence[TableEntry]:
        """The tables that the graph was made from, if the back end remembers them."""
        return ()

    def uses(self) -> Sequence[Use]:
        """Which relations each type uses, and how. What `tables` lists may be left out."""
        return columns.uses(self)

    def untyped_nodes(self) -> Sequence[Node]:
        """The nodes without a type, or a sample that has all their relations."""
        return [node for node in self.all_nodes() if not node.types]

    def handles(self, plan: SetPlan, limit: int) -> Handles:
        """The first `limit` nodes of a plan."""
        result = self.evaluate(plan, limit)
        return Handles([term for term in result.terms if isinstance(term, Node)], not result.complete)

    def subjects(self, relation: Relation, limit: int) -> Handles:
        """The first `limit` nodes that have a fact of this relation."""
        return columns.subjects(self, relation, limit)

    def nodes_at(self, handles: Sequence[Handle]) -> Sequence[Node]:
        """The node of each handle. A back end whose handles are numbers overrides this and `column`."""
        return [handle for handle in handles if isinstance(handle, Node)]

    def column(self, rows: Sequence[Handle], relation: Relation, qualified: bool = False) -> Iterator[Cells]:
        """Every fact of `relation` about these rows, a run at a time. A run says if facts were left out."""
        return columns.column(self, rows, relation, qualified)

    def version(self) -> Version:
        """The same object for as long as the facts are known not to change."""
        return Version()

    def lookup(self, value: str) -> list[Node]:
        """The node with this id, else those that have it as a property's value or as their name."""
        if found := self.nodes([value]):
            return found
        matched = [match.term for match in self.search(value) if match.text == value]
        named = [term for term in matched if isinstance(term, Node)]
        values = [term for term in matched if isinstance(term, Literal)] or [Literal(value)]
        owners = [
            f.subject for relation, way in self.relations(values) for f in self.follow(values, relation, way)
        ]
        return list(dict.fromkeys(named + owners))

    def find(self, question: str, phrases: Sequence[str]) -> list[Match]:
        """What a question may mention. `phrases` are its parts, the most name-like first.

        The linker judges the matches, so recall matters here and precision does not.
        """
        return list(dict.fromkeys(match for phrase in phrases[:12] for match in self.search(phrase)))

    def word_counts(self, words: Sequence[str]) -> Mapping[str, int]:
        """In how many searchable texts each folded word occurs. Empty where the back end cannot tell."""
        return {}

    def evaluate(self, plan: Plan, limit: int = 10_000) -> Result:
        """Run a plan. `limit` cuts only the members returned: counts, filters and tops see them all."""
        from factwalk.graphs.evaluator import evaluate

        return evaluate(self, plan, limit)

    def facts(self, step: Follow, limit: int = 10_000) -> list[Fact]:
        """The facts that `step` follows, each once, in a stable order."""
        from factwalk.graphs.evaluator import followed_facts

        return followed_facts(self, step)[:limit]

    def offers(self, plan: SetPlan, samples: int = 3) -> list[Offer]:
        """The steps that the plan's members can take. An undirected relation is one offer, `BOTH`."""
        from factwalk.graphs.evaluator import offers

        return offers(self, plan, samples)

    def stats(self) -> Stats:
        from factwalk.graphs.evaluator import stats

        if (type(self).members, type(self).all_nodes) == (Graph.members, Graph.all_nodes):
            raise InputError(
                f"{self.name} cannot be counted, since its back end does not list its nodes. "
                "`factwalk ask` works without that."
            )
        return stats(self)

    def origins(self, facts: Sequence[Fact]) -> list[tuple[Origin, ...]]:
        """Where each of these facts of this graph was stated, if the back end knows."""
        return [() for _ in facts]

    def advice(self) -> list[str]:
        """What the graph's owner could do to make it work better, for `factwalk doctor`."""
        return []

    @contextmanager
    def snapshot(self) -> Iterator["Graph"]:
        """A view for one question, which writers do not change. One thread uses it at a time."""
        yield self

    def close(self) -> None:  # noqa: B027 (most back ends hold nothing)
        """Release connections."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
