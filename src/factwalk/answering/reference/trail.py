"""What a beam search has kept so far, and the candidates that it can go on to."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from factwalk.answering.question import Question
from factwalk.events import Option
from factwalk.graphs.base import Graph
from factwalk.graphs.plans import Direction, Follow, Start
from factwalk.graphs.terms import Fact, Literal, Relation, Term
from factwalk.models.base import Model, Prompt, Schema
from factwalk.text import shorten, spoken, words

T = TypeVar("T")

# How many of a hub's facts are fetched to be ranked.
FETCH_LIMIT = 1000
# A name's length in a list to pick from. The model has to copy it.
LABEL_LENGTH = 120
_TOKENS_PER_TURN = 8


@dataclass(frozen=True)
class TrailBranch:
    """A relation that can be followed from an entity, which `route` led to."""

    entity: Term
    relation: Relation
    direction: Direction
    count: int
    route: str


@dataclass(frozen=True)
class Hop:
    """One fact of a branch. `rank` is its place among the branch's facts."""

    branch: TrailBranch
    fact: Fact
    rank: int

    @property
    def end(self) -> Term:
        return self.fact.object if self.fact.subject == self.branch.entity else self.fact.subject

    @property
    def route(self) -> str:
        arrow = "←" if self.branch.direction is Direction.IN else "→"
        return f"{self.branch.route} {arrow} {self.branch.relation}"

    def option(self, score: float | None = None) -> Option:
        return Option(triple(self.fact), 1, (self.fact,), score)


@dataclass
class Trail:
    question: Question
    graph: Graph
    model: Model
    # The entities to go on from, each with its route from a seed.
    frontier: dict[Term, str] = field(default_factory=dict)
    hops: list[Hop] = field(default_factory=list)
    # Whether some list was too long to be shown whole.
    cut: bool = False
    # The requests and replies so far, or None if each call stands alone.
    exchanges: list[tuple[str, str]] | None = None

    @property
    def facts(self) -> list[Fact]:
        return list(dict.fromkeys(hop.fact for hop in self.hops))

    def start(self, seeds: Iterable[Term]) -> None:
        self.frontier = {seed: label(seed) for seed in seeds}

    def advance(self, hops: Sequence[Hop]) -> None:
        self.hops += hops
        self.frontier = {hop.end: hop.route for hop in hops}

    def branches(self, entity: Term) -> list[TrailBranch]:
        """The entity's relations, apart from those that lead only to its own name or along kept facts."""
        kept = set(self.facts)

        def is_known(fact: Fact) -> bool:
            return fact in kept or (
                isinstance(fact.object, Literal) and fact.object.text == str(fact.subject)
            )

        return [
            TrailBranch(entity, offer.relation, offer.direction, offer.count, self.frontier[entity])
            for offer in self.graph.offers(Start((entity,)))
            if not offer.samples or offer.count > len(offer.samples) or not all(map(is_known, offer.samples))
        ]

    def follow(self, branch: TrailBranch) -> list[Hop]:
        """The branch's facts that are not yet kept."""
        step = Follow(Start((branch.entity,)), branch.relation, branch.direction)
        facts = self.graph.facts(step, FETCH_LIMIT + 1)
        self.cut |= len(facts) > FETCH_LIMIT
        kept = set(self.facts)
        return [Hop(branch, fact, rank) for rank, fact in enumerate(facts[:FETCH_LIMIT]) if fact not in kept]

    def fill(self, prompt: Prompt, schema: Schema, reply_tokens: int) -> Any:
        """The model's reply, after as many of the latest exchanges as there is room for."""
        if self.exchanges is None:
            return self.model.fill(prompt, schema, reply_tokens)
        longest_first = (
            replace(prompt, examples=(*prompt.examples, *self.exchanges[start:]))
            for start in range(len(self.exchanges))
        )
        # A reply that is cut off is asked for again at twice the length.
        fitting = next((one for one in longest_first if self.room(one, 2 * reply_tokens) >= 0), prompt)
        reply = self.model.fill(fitting, schema, reply_tokens)
        self.exchanges.append((prompt.user, json.dumps(reply, ensure_ascii=False)))
        return reply

    def room(self, prompt: Prompt, reply_tokens: int) -> int:
        """How many tokens can still be added to `prompt`."""
        used = sum(self.model.count_tokens(turn["content"]) + _TOKENS_PER_TURN for turn in prompt.messages())
        return self.model.context_size - used - reply_tokens - 8 * _TOKENS_PER_TURN

    def shortlist(self, items: Sequence[T], line: Callable[[T], str], room: int, most: int) -> list[T]:
        """The items that fit in `room` tokens, those that share most words with the question first.

        `most` bounds the list for the smallest models, and grows with the model's reading budget.
        """
        most = max(most, most * self.model.profile.reading_budget // Model.reading_budget)
        asked = stems(self.question.text)
        kept: list[T] = []
        for item in sorted(items, key=lambda item: -len(asked & stems(line(item))))[:most]:
            room -= self.model.count_tokens(line(item)) + 1
            if room < 0 and kept:
                break
            kept.append(item)
        self.cut |= len(kept) < len(items)
        return kept

    def reply_tokens(self, wanted: int) -> int:
        """A reply's budget, which leaves most of the context to the prompt."""
        return min(wanted, self.model.context_size // 4)

    def reading(self, room: int) -> list[str]:
        """The kept triples as lines that fit in `room` tokens, with their texts as whole as that allows."""
        for length in (4000, 1000, 400, LABEL_LENGTH):
            lines = [triple(fact, length) + qualifiers(fact, length) for fact in self.facts]
            if sum(self.model.count_tokens(line) + 1 for line in lines) <= room:
                return lines
        return self.shortlist(lines[::-1], str, room, len(lines))

    def answer_tokens(self) -> int:
        """Enough to copy the longest text among the triples, or all the short ones."""
        sizes = [self.model.count_tokens(str(hop.end) + qualifiers(hop.fact, 1000)) + 4 for hop in self.hops]
        return max(*sizes, sum(min(size, 40) for size in sizes))


def label(term: object, length: int = LABEL_LENGTH) -> str:
    return shorten(str(term), length)


def triple(fact: Fact, length: int = LABEL_LENGTH) -> str:
    return " | ".join(label(part, length) for part in (fact.subject, fact.relation, fact.object))


def qualifiers(fact: Fact, length: int = 2 * LABEL_LENGTH) -> str:
    listed = ", ".join(f"{key}: {label(value, length)}" for key, value in fact.qualifiers)
    return f" | {label(listed, 2 * length)}" if listed else ""


def stems(text: str) -> set[str]:
    return {word[:5] for word in words(spoken(text)) if len(word) > 2 or word.isdigit()}
