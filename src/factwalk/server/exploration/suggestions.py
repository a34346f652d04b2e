"""Questions made from a graph. One is kept only if the graph answers it, and finds its name again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from factwalk.answering.fact_text import is_opaque, is_prose, wording
from factwalk.answering.mentions import link
from factwalk.graphs.base import Graph, Offer
from factwalk.graphs.evidence import far_end
from factwalk.graphs.plans import Count, Direction, Follow, OfType, Plan, Property, Start, Top
from factwalk.graphs.terms import Kind, Literal, Node, Term
from factwalk.graphs.vocabulary import gives_name, gives_type
from factwalk.server.exploration import question_forms
from factwalk.server.exploration.neighbourhoods import is_property, prominent_nodes
from factwalk.text.tokens import tokenize

_WANTED = 5
_TRIES_A_FORM = 5
_NODES_TRIED = 16
_LONGEST_NAME = 60
_FEW, _MANY = 12, 500


class _Step(NamedTuple):
    node: Node
    offer: Offer
    label: str
    far: Term

    @property
    def plan(self) -> Follow:
        return Follow(Start((self.node,)), self.offer.relation, self.offer.direction)

    @property
    def forwards(self) -> bool:
        return self.offer.direction is not Direction.IN

    def idea(self, text: str, plan: Plan | None = None) -> "_Idea":
        return _Idea(text, plan or self.plan, frozenset((self.node, self.offer.relation)))


@dataclass(frozen=True)
class _Idea:
    text: str
    plan: Plan
    # Two suggestions share no node and no relation.
    topics: frozenset[object]


def suggest(graph: Graph) -> list[str]:
    """Up to five questions, of different forms where the graph allows, in the language of its relations."""
    prominent = prominent_nodes(graph)
    around = (step.far for step in _steps(graph, prominent) if isinstance(step.far, Node))
    said = (_as_said(node, graph) for node in dict.fromkeys([*prominent, *islice(around, 4 * _NODES_TRIED)]))
    nodes = list(islice(filter(None, said), _NODES_TRIED))
    steps = _steps(graph, nodes)
    language = tokenize(" ".join(dict.fromkeys(step.label for step in steps))).language.name
    ahead = (
        step.idea(question_forms.forwards(step.node, step.label, step.far, language))
        for step in steps
        if step.forwards and step.offer.count <= _FEW
    )
    back = (
        step.idea(question_forms.backwards(step.node, step.label, step.far, language))
        for step in steps
        if not step.forwards and isinstance(step.far, Node) and step.offer.count <= _MANY
    )
    about = (
        _Idea(question_forms.overview(node, language), Start((node,)), frozenset((node,))) for node in nodes
    )
    english = [_two_steps(graph, steps), _counts(steps), _extremes(graph, steps)]
    kept: list[_Idea] = []
    for ideas in (ahead, *(english if language == question_forms.ENGLISH else ()), back, *[about, ahead] * 3):
        fresh = (i for i in ideas if i.text and all(i.topics.isdisjoint(other.topics) for other in kept))
        if len(kept) < _WANTED:
            kept += islice((i for i in islice(fresh, _TRIES_A_FORM) if _is_answered(i, graph)), 1)
    return [idea.text for idea in kept]


def _is_answered(idea: _Idea, graph: Graph) -> bool:
    """A name that several nodes have would leave the answer unsure."""
    named = [topic for topic in idea.topics if isinstance(topic, Node)]
    found = [m.terms for m in link(idea.text, graph) if m.whole and not m.terms[1:]] if named else []
    names = {str(terms[0]) for terms in found}
    return all(str(node) in names for node in named) and bool(graph.evaluate(idea.plan, 1).terms)


def _two_steps(graph: Graph, steps: Sequence[_Step]) -> Iterator[_Idea]:
    for first in steps:
        # Without types, a film and a genre of one name may be one node, and a second step nonsense.
        if first.forwards and first.offer.count == 1 and isinstance(first.far, Node) and first.far.types:
            for second in _steps(graph, [first.far])[:3]:
                new = second.far != first.node and second.offer.relation != first.offer.relation
                if new and second.forwards and second.offer.count <= _FEW:
                    text = question_forms.two_steps(first.node, first.label, second.label, second.far)
                    yield first.idea(text, replace(second.plan, source=first.plan))


def _counts(steps: Sequence[_Step]) -> Iterator[_Idea]:
    for step in steps:
        if step.forwards and step.offer.count > 1:
            yield step.idea(question_forms.count(step.node, step.label), Count(step.plan))


def _extremes(graph: Graph, steps: Sequence[_Step]) -> Iterator[_Idea]:
    tried = set()
    for node, offer, label, far in steps:
        if (
            node.types
            and isinstance(far, Literal)
            and far.magnitude is not None
            and offer.relation not in tried
        ):
            tried.add(offer.relation)
            plan = Top(OfType(node.types[0]), Property(offer.relation), largest=far.kind is Kind.NUMBER)
            if len(graph.evaluate(plan, 2).terms) == 1:
                yield _Idea(
                    question_forms.extreme(node.types[0], label, far), plan, frozenset((offer.relation,))
                )


def _steps(graph: Graph, nodes: Sequence[Node]) -> list[_Step]:
    """What is worth asking, the nodes taking turns. Edges come first."""
    columns = []
    for node in nodes:
        offers = [offer for offer in graph.offers(Start((node,)), 1) if offer.samples]
        steps = [_Step(node, o, wording(o.relation), far_end(o.samples[0], node)) for o in offers]
        steps.sort(key=lambda step: is_property(step.offer))
        columns.append([step for step in steps if not _is_dull(step)])
    return list(filter(None, chain.from_iterable(zip_longest(*columns))))


def _is_dull(step: _Step) -> bool:
    relation, far = step.offer.relation, step.far
    technical = (
        gives_name(relation) or gives_type(relation) or step.label.split()[-1:] == ["id"] or is_opaque(far)
    )
    return technical or str(far) == str(step.node) or (is_property(step.offer) and is_prose(far))


def _as_said(node: Node, graph: Graph) -> Node | None:
    """The node under a name that someone would type: its own, else a value that only it has."""
    if _is_sayable(node):
        return node
    if node.name not in ("", node.id):
        return None
    values = [f.object for o in graph.offers(Start((node,)), 1) if is_property(o) for f in o.samples]
    texts = sorted(map(str, filter(_is_sayable, values)), key=len)
    return next((replace(node, name=text) for text in texts if graph.lookup(text) == [node]), None)


def _is_sayable(term: Term) -> bool:
    text = str(term)
    is_code = not text[:1].isalpha() or text.endswith(("?", "!")) or "://" in text or is_opaque(term)
    return (2 if text.isascii() else 1) < len(text) <= _LONGEST_NAME and text.isprintable() and not is_code
