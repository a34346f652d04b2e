"""The demo graph, small graphs of triples, and a model whose opinions a test gives."""

import pytest

from factwalk.addresses.graphs import open_graph
from factwalk.answering.question import Question
from factwalk.answering.runner import run
from factwalk.answering.ways import walk
from factwalk.models.base import Choice, Model
from factwalk.models.profile import Profile


class Opinionated(Model):
    """A question is likely after a sample that has the `means` and little else.

    It picks the first of `picks` that is offered, else the first option, and writes what `says` has for a
    word of the task.
    """

    wants_embedder = False

    def __init__(self, *means, picks=(), says=None, weighs=True):
        self.means, self.picks, self.says, self.prompts = means, picks, says or {}, []
        self.satisfied = False
        self.profile = Profile(weighs=weighs, steers=False, fluent=False, reading_budget=350)

    def generate(self, prompt, max_tokens, schema):
        self.prompts.append(prompt)
        yield next((text for word, text in self.says.items() if word in prompt.system), "")

    def choose(self, prompt, options):
        self.prompts.append(prompt)
        if "unknown" in options and self.profile.weighs:
            index = 0 if self.satisfied else options.index("unknown")
        else:
            index = next((options.index(option) for option in self.picks if option in options), 0)
        return Choice(index)

    def weigh(self, prompts, text):
        samples = [prompt.reply_start for prompt in prompts]
        missing = [sum(part not in sample for part in self.means) for sample in samples]
        self.satisfied |= 0 in missing
        return [
            [-30.0 * lacks, -2.0 * sample.count("\n")] for lacks, sample in zip(missing, samples, strict=True)
        ]


@pytest.fixture
def opinionated():
    return Opinionated


@pytest.fixture(scope="session")
def demo():
    with open_graph("demo") as graph:
        yield graph


@pytest.fixture
def walked(demo):
    """The events of a question."""

    def events(text, model, graph=demo, strict=True, **settings):
        return list(run(walk, Question(text, strict=strict, **settings), graph, model))

    return events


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
