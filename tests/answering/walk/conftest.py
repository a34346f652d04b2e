import pytest

from factwalk.addresses import open_graph
from factwalk.answering.question import Question
from factwalk.answering.running import run
from factwalk.answering.walk import walk
from factwalk.metering import current_meter
from factwalk.models.base import Choice, Model


class Scripted(Model):
    """Picks the first of `prefer` that is offered, else the first option, and writes `says`."""

    reading_budget = 350

    def __init__(self, prefer=(), says=""):
        self.prefer, self.says, self.asked = prefer, says, []

    def generate(self, prompt, max_tokens, schema):
        yield self.says

    def choose(self, prompt, options):
        current_meter().usage.model_calls += 1
        self.asked.append((prompt, options))
        wanted = self.prefer(prompt) if callable(self.prefer) else self.prefer
        return Choice(next((options.index(option) for option in wanted if option in options), 0))


@pytest.fixture
def model():
    return Scripted()


@pytest.fixture(scope="session")
def demo():
    with open_graph("demo") as graph:
        yield graph


@pytest.fixture
def ask(demo, model):
    def answer(text, graph=demo, **settings):
        return list(run(walk, Question(text, **settings), graph, model))[-1]

    return answer


@pytest.fixture
def triples(tmp_path):
    """A graph from lines of `subject|relation|object`."""
    opened = []

    def make(*lines):
        path = tmp_path / f"{len(opened)}.txt"
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        opened.append(open_graph(path))
        return opened[-1]

    yield make
    for graph in opened:
        graph.close()
