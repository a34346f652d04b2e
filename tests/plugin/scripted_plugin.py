"""A third-party package as the `plugin` fixture installs it: a graph, a model and methods, all scripted."""

import time

from factwalk import Answer, Graph, Model, ServiceError
from factwalk.events import Chosen, Link, Linked, Offered, Option, Remark, Wrote
from factwalk.graphs.plans import Direction
from factwalk.graphs.terms import Fact, Literal, Node, Relation
from factwalk.metering import current_meter
from factwalk.models.base import Choice, Prompt

ADA = Node("ada", "Ada", ("Person",))
ZURICH = Node("zurich", "Zürich", ("City",))
FACT = Fact(ADA, Relation("lives in"), ZURICH, (("since", Literal("1990")),))

opened = []


class TinyGraph(Graph):
    name = "tiny"

    def __init__(self, address="tiny", name=None):
        self.address, self.name_property = address, name
        self.closed = False
        opened.append(self)

    def search(self, text, limit=20):
        return []

    def nodes(self, ids):
        return [node for node in (ADA, ZURICH) if node.id in ids]

    def relations(self, terms):
        ends = ((ADA, Direction.OUT), (ZURICH, Direction.IN))
        return [(FACT.relation, way) for end, way in ends if end in terms]

    def follow(self, terms, relation, direction):
        return [FACT] if (ADA if direction is Direction.OUT else ZURICH) in terms else []

    def close(self):
        self.closed = True


class ScriptedModel(Model):
    """Says its own name, unless the question tells it to hang or to fail. "first" picks any first option."""

    wants_embedder = False

    def __init__(self, name="Zürich"):
        self.name = name
        opened.append(self)

    def generate(self, prompt, max_tokens, schema):
        if prompt.user == "hang":
            for _ in range(6000):  # Never looks at the meter, like a model that waits for a socket.
                time.sleep(0.01)
        failures = {
            "fail": ServiceError("The model is down."),
            "crash": KeyError("oops"),
            "disk": OSError(28, "No space left on device", "model.bin"),
        }
        if prompt.user in failures:
            raise failures[prompt.user]
        current_meter().count_tokens(read=10, written=2)
        yield self.name

    def choose(self, prompt, options):
        return Choice(0) if self.name == "first" else super().choose(prompt, options)


def recite(question, graph, model):
    """Answers with what the model says, and reports in its notes what it was given."""
    yield Linked((Link("ada", (ADA,)),))
    option = Option("Ada → lives in", 1, (FACT,))
    yield Offered(1, (option, Option("Ada → knows", 4)))
    yield Chosen(1, (option,))
    yield Remark(f"thinking about {question.text}")
    value = "".join(model.stream(Prompt(question.text)))
    yield Wrote(value)
    notes = [
        f"history={[answer.question for answer in question.history]}",
        f"depth={question.depth} width={question.width} strict={question.strict}",
        f"seeds={[seed.id for seed in question.seeds]}",
    ]
    yield Answer(question.text, f"She lives in {value}.", [value], True, True, option.text, notes, [FACT])


def not_a_model(name):
    return name
