"""The read-only graph interface."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self

from factwalk.errors import InputError
from factwalk.graphs import columns, evaluator, plans
from factwalk.graphs.batches import batches
from factwalk.graphs.catalogue import TableEntry
from factwalk.graphs.columns import NODES_AT_ONCE, ColumnCells, Handle, Handles, Use, Version
from factwalk.graphs.curation_file import Curation
from factwalk.graphs.plans import Direction, Follow, Plan, SetPlan
from factwalk.graphs.primitives import Match, Offer, Primitives, Result, Stats
from factwalk.graphs.terms import Fact, Literal, Node, Relation

__all__ = ["Graph", "Match", "Offer", "Origin", "Result", "Stats"]

# A limit that cuts nothing. Servers take none that is higher.
EVERYTHING = 2**31 - 1
_MOST_TYPES = 200
_SEVERAL = (plans.Condition(plans.Comparison.GREATER, Literal.of_number(1)),)


class Origin(NamedTuple):
    """Where a fact was stated. `line` is 0 and `quote` is empty where the source has none."""

    source: str
    line: int
    quote: str


class Graph(Primitives):
    """A graph that can be walked.

    A back end supplies the four abstract methods of `Primitives`. The rest work on top of those; a database
    overrides them, so that the work runs where the data is.
    """

    name: str = "graph"
    # The largest table that a query may load.
    most_rows: int = 200_000
    # How the paths of the files that are cached for it begin. `open_graph` sets it.
    cache: Path | None = None
    # Where its corrections, synonyms and lessons are kept. `open_graph` sets it, and snapshots have it too.
    curation: Curation | None = None

    def tables(self) -> Sequence[TableEntry]:
        """The tables that the graph was made from, if the back end remembers them."""
        return ()

    def uses(self) -> Sequence[Use]:
        """Which relations each type uses, and how. What `tables` lists may be left out.

        The default reads the first nodes of each of the largest types, and asks about the rest.
        """
        found: list[Use] = []
        for type, size in Counter(self.types()).most_common(_MOST_TYPES):
            sample = self.evaluate(plans.OfType(type), columns.SURVEYED).terms
            found += columns.surveyed(self, type, sample) if len(sample) >= size else self._uses_of_many(type)
        return found + columns.surveyed(self, "", self.untyped_nodes())

    def _uses_of_many(self, type: str) -> Iterator[Use]:
        members = plans.OfType(type)
        for offer in self.offers(members, 0):
            if offer.direction is not Direction.IN:
                facts = self.facts(Follow(members, offer.relation), columns.SURVEYED)
                twice = plans.Filter(members, plans.Degree(offer.relation), _SEVERAL)
                several = self.evaluate(plans.Exists(twice)).terms == (plans.YES,)
                if facts:
                    yield columns.use_of(type, offer.direction, facts, offer.count, several)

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

    def column(
        self, rows: Sequence[Handle], relation: Relation, qualified: bool = False
    ) -> Iterator[ColumnCells]:
        """Every fact of `relation` about these rows, a run at a time. A run says if facts were left out."""
        for some in batches(rows, NODES_AT_ONCE):
            yield columns.cells(self, self.nodes_at(some), relation, qualified)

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
        return evaluator.evaluate(self, plan, limit)

    def facts(self, step: Follow, limit: int = 10_000) -> list[Fact]:
        """The facts that `step` follows, each once, in a stable order."""
        return evaluator.followed_facts(self, step)[:limit]

    def offers(self, plan: SetPlan, samples: int = 3) -> list[Offer]:
        """The steps that the plan's members can take. An undirected relation is one offer, `BOTH`."""
        return evaluator.offers(self, plan, samples)

    def stats(self) -> Stats:
        if (type(self).members, type(self).all_nodes) == (Graph.members, Graph.all_nodes):
            raise InputError(
                f"{self.name} cannot be counted, since its back end does not list its nodes. "
                "`factwalk ask` works without that."
            )
        return evaluator.stats(self)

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

    def close(self) -> None:
        """Release connections."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
