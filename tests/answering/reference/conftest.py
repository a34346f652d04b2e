import json

import pytest

from factwalk.answering.question import Question
from factwalk.answering.runner import run
from factwalk.graphs.memory import MemoryGraph
from factwalk.graphs.terms import Fact, Literal, Node, Relation
from factwalk.models.base import Model

HISTORY = (
    "The lighthouse was raised on the reef after three ships were lost in one winter; it was rebuilt twice, "
    "and its lamp, first fed with oil and later with gas, has been tended by machines for a generation."
)


class Script(Model):
    """Gives these replies in turn, and fails on a prompt that does not fit or a reply with too few tokens."""

    def __init__(self, replies):
        self.replies, self.prompts = list(replies), []

    def generate(self, prompt, max_tokens, schema):
        self.prompts.append(prompt)
        reply = self.replies.pop(0)
        text = reply if isinstance(reply, str) else json.dumps({"reason": "So it seems.", **reply})
        assert self.count_tokens(text) <= max_tokens
        assert (
            sum(self.count_tokens(m["content"]) for m in prompt.messages()) + max_tokens <= self.context_size
        )
        yield text


def _fact(subject, relation, end, **qualifiers):
    end = end if isinstance(end, Literal) else Node(end, end)
    pairs = tuple((key, Literal(value)) for key, value in qualifiers.items())
    return Fact(Node(subject, subject), Relation(relation), end, pairs)


@pytest.fixture(scope="module")
def graph():
    return MemoryGraph(
        [
            _fact("Skerry Light", "HAS_KEEPER", "Ingrid Holm", since="1961"),
            _fact("Skerry Light", "height", Literal("31")),
            _fact("Skerry Light", "history", Literal(HISTORY)),
            _fact("Skerry Light", "colour", "white"),
            _fact("Ingrid Holm", "name", Literal("Ingrid Holm")),
            _fact("Ingrid Holm", "born_in", "Tromsø"),
            *(_fact(f"Boat number {n} of the fleet", "moored_at", "Great Harbour") for n in range(400)),
            _fact("Puffin", "moored_at", "Great Harbour"),
        ]
    )


@pytest.fixture
def ask(graph):
    """Runs a method on a script, all of which it must use. Gives the answer, the events and the prompts."""

    def ask(method, text, replies, seeds=(), **limits):
        model = Script(replies)
        *events, answer = run(method, Question(text, tuple(graph.nodes(seeds)), **limits), graph, model)
        assert not model.replies
        return answer, events, model.prompts

    return ask


@pytest.fixture
def long_text():
    return HISTORY
