"""Questions made from a graph. One is kept only if the walk finds the values that it was made to have."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, cast

from factwalk.answering.question import Question
from factwalk.answering.running import run
from factwalk.answering.walk import walk
from factwalk.answering.walk.labels import Label, is_date, is_number, is_opaque, is_prose, relation_label
from factwalk.answering.walk.labels import label_of as type_label
from factwalk.events import Answer
from factwalk.graphs.base import Graph, Offer
from factwalk.graphs.plans import Count, Direction, Follow, OfType, Plan, Property, Start, Top
from factwalk.graphs.terms import Node, Term
from factwalk.models.base import Model, Prompt, Schema
from factwalk.server.browsing import far_end, is_property, prominent_nodes

if TYPE_CHECKING:
    from factwalk.models.embedder import Embedder

_WANTED = 5
_TRIES_A_FORM = 6
_NODES_TRIED = 12
_LONGEST_NAME = 50
_FEW = 12


class _Undecided(Exception):
    """The walk needs a model's opinion, so it might answer either way."""


class _NoOpinion(Model):
    """Stands in for the smallest model, since a real one would take seconds for each question."""

    reading_budget = 350

    def generate(self, prompt: Prompt, max_tokens: int, schema: Schema | None) -> Iterator[str]:
        raise _Undecided


@dataclass(frozen=True)
class _Idea:
    text: str
    plan: Plan | None
    # Two suggestions share no node and no relation.
    topics: frozenset[object]


def suggest(graph: Graph, embedder: "Embedder | None") -> list[str]:
    """Up to five questions, of different forms where the graph allows."""
    model = _NoOpinion()
    model.embedder = embedder
    nodes = [node for node in prominent_nodes(graph) if _is_sayable(node)][:_NODES_TRIED]
    forms = [form(graph, nodes) for form in (_one_step, _two_steps, _backwards, _counts, _extremes)]
    kept: list[_Idea] = []
    for ideas in (*forms, forms[0], _overviews(nodes), forms[0]):
        fresh = (idea for idea in ideas if all(idea.topics.isdisjoint(other.topics) for other in kept))
        if len(kept) < _WANTED:
            kept += islice((i for i in islice(fresh, _TRIES_A_FORM) if _is_answered(i, graph, model)), 1)
    return [idea.text for idea in kept]


def _is_answered(idea: _Idea, graph: Graph, model: Model) -> bool:
    try:
        answer = cast(Answer, deque(run(walk, Question(idea.text, strict=True), graph, model), 1).pop())
    except _Undecided:
        return False
    expected = {str(term) for term in graph.evaluate(idea.plan).terms} if idea.plan else set(answer.values)
    return answer.grounded and not answer.notes and set(answer.values) == expected


def _one_step(graph: Graph, nodes: Sequence[Node]) -> Iterator[_Idea]:
    for node, offer, label, far in _steps(graph, nodes):
        if offer.direction is Direction.IN or offer.count > _FEW:
            continue
        if noun := _noun(label):
            yield _idea(f"{_asking(far)} is the {noun} of {node}?", node, offer)
        elif label.text.endswith(" by"):
            yield _idea(f"Who was {node} {label.text}?", node, offer)


def _two_steps(graph: Graph, nodes: Sequence[Node]) -> Iterator[_Idea]:
    for node, offer, label, middle in _steps(graph, nodes):
        if offer.direction is Direction.IN or offer.count > 1 or not isinstance(middle, Node):
            continue
        for _, second, last, far in islice(_steps(graph, [middle]), 3) if _noun(label) else ():
            if second.direction is Direction.OUT and second.count <= _FEW and _noun(last) and far != node:
                text = f"{_asking(far)} is the {_noun(last)} of the {_noun(label)} of {node}?"
                plan = Follow(_follow(node, offer), second.relation)
                yield _Idea(text, plan, frozenset((node, offer.relation, second.relation)))


def _backwards(graph: Graph, nodes: Sequence[Node]) -> Iterator[_Idea]:
    for node, offer, label, far in _steps(graph, nodes):
        if offer.direction is not Direction.IN or not isinstance(far, Node):
            continue
        if noun := _noun(label):
            kinds = f"Which {_plural(type_label(far.types[0]).text)} have" if far.types else "What has"
            yield _idea(f"{kinds} the {noun} {node}?", node, offer)
        else:
            first, *rest = label.text.split()
            passive = "was " if rest and not first.endswith("s") and first != "has" else ""
            yield _idea(f"{_asking(far)} {passive}{label.text} {node}?", node, offer)


def _counts(graph: Graph, nodes: Sequence[Node]) -> Iterator[_Idea]:
    for node, offer, label, _ in _steps(graph, nodes):
        if offer.direction is not Direction.IN and offer.count > 1 and (noun := _noun(label)):
            text = f"How many {_plural(noun)} does {node} have?"
            yield _Idea(text, Count(_follow(node, offer)), frozenset((node, offer.relation)))


def _extremes(graph: Graph, nodes: Sequence[Node]) -> Iterator[_Idea]:
    for node, offer, label, far in _steps(graph, nodes):
        if node.types and (is_number(far) or is_date(far)) and (noun := _noun(label)):
            most = "highest" if is_number(far) else "earliest"
            plan = Top(OfType(node.types[0]), Property(offer.relation), largest=is_number(far))
            if len(graph.evaluate(plan, 2).terms) == 1:
                text = f"Which {type_label(node.types[0]).text} has the {most} {noun}?"
                yield _Idea(text, plan, frozenset((offer.relation,)))


def _overviews(nodes: Sequence[Node]) -> Iterator[_Idea]:
    return (_Idea(f"Tell me about {node}.", None, frozenset((node,))) for node in nodes)


def _steps(graph: Graph, nodes: Sequence[Node]) -> Iterator[tuple[Node, Offer, Label, Term]]:
    """What is worth asking of each node, edges before properties."""
    for node in nodes:
        for offer in sorted((o for o in graph.offers(Start((node,)), 1) if o.samples), key=is_property):
            label, far = relation_label(offer.relation), far_end(offer.samples[0], node)
            dull = label.gives_name or label.gives_type or label.text.split()[-1:] == ["id"]
            if not (
                dull or is_opaque(far) or str(far) == str(node) or (is_property(offer) and is_prose(far))
            ):
                yield node, offer, label, far


def _idea(text: str, node: Node, offer: Offer) -> _Idea:
    return _Idea(text, _follow(node, offer), frozenset((node, offer.relation)))


def _follow(node: Node, offer: Offer) -> Follow:
    return Follow(Start((node,)), offer.relation, offer.direction)


def _noun(label: Label) -> str:
    return label.text.removeprefix("has ").removeprefix("hat ") if label.is_noun else ""


def _plural(noun: str) -> str:
    if irregular := {"person": "people", "child": "children"}.get(noun):
        return irregular
    head, of, rest = noun.partition(" of ")
    if head.endswith("y") and head[-2:-1] not in "aeiou":
        return f"{head[:-1]}ies{of}{rest}"
    return (
        head + ("" if head.endswith("s") else "es" if head.endswith(("ch", "sh", "x")) else "s") + of + rest
    )


def _asking(term: Term) -> str:
    person = isinstance(term, Node) and any("person" in type_label(type).concepts for type in term.types)
    return "Who" if person else "What"


def _is_sayable(node: Node) -> bool:
    name = str(node)
    return len(name) <= _LONGEST_NAME and name.isprintable() and not (name.isdigit() or is_opaque(node))
