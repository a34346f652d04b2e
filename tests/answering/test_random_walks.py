"""With a model that chooses at random, the walk still ends, and says only what the graph holds."""

import json
from random import Random

import pytest

from factwalk.answering.question import Question
from factwalk.answering.runner import run
from factwalk.answering.ways import walk
from factwalk.graphs.memory import MemoryGraph
from factwalk.graphs.plans import Count, Exists, Total
from factwalk.models.base import Choice, Model
from factwalk.models.profile import Profile
from factwalk.testing.naive import Naive
from factwalk.testing.random_plans import Sample, random_graph

FORMS = [
    "What is the {r} of {a}?",
    "What is the {r} of the {s} of {a}?",
    "Who has {r} {a} and {s} {b}?",
    "Which {t} has {r} {a} but not {b}?",
    "How many {r} does {a} have?",
    "What is the total {s} of the {r} of {a}?",
    "What is the average {r} of every {t}?",
    "Which {t} has the largest {r}?",
    "Which {t} has a {r} of more than {n}?",
    "Which has the smallest {r}, {a} or {b}?",
    "Is {a} the {r} of {b}?",
    "What has the same {r} as {a}?",
    "What is the {r} of {a}, directly or indirectly?",
    "When and where was {a}?",
    "Tell me about {a}",
    "and what is its {r}?",
    "which of those have {r} {a}?",
    "What about {b}?",
    "{n} {r} not {a} ? than {t} or",
]


class Dice(Model):
    """It weighs, picks or steers."""

    def __init__(self, random):
        self.random, way = random, random.randrange(3)
        self.profile = Profile(weighs=way == 0, steers=way == 1)

    def generate(self, prompt, max_tokens, schema):
        if not schema:
            # A restatement that is the same for every question would leave little to test.
            yield "" if "Rewrite" in prompt.system else "It is 42."
            return
        keys, random = schema["properties"], self.random
        move = {
            key: random.choices(keys[key]["items"]["enum"], k=keys[key]["maxItems"])
            for key in ("results", "steps")
        }
        action = random.choice([*keys["action"]["enum"], *["answer"] * 4])
        yield json.dumps({**move, "reason": "", "action": action, "text": random.choice(["", "2", "> 3"])})

    def choose(self, prompt, options):
        return Choice(0 if options[0] == "yes" else self.random.randrange(len(options)))

    def weigh(self, prompts, text):
        return [
            [-40.0 * ("Some facts" in prompt.reply_start), -self.random.expovariate(0.1)]
            for prompt in prompts
        ]


@pytest.mark.parametrize("seed", range(12))
def test_random_choices_give_true_answers(seed):
    random = Random(seed)
    sample = random_graph(random)
    graph, history, grounded = MemoryGraph(sample.facts, sample.nodes), (), 0
    for asked, form in enumerate(FORMS * 4):
        if asked >= 2 * len(FORMS) and grounded >= 3:  # Some dice need longer to ground a few.
            break
        first, second = random.sample(list(sample.facts), 2)
        kind = random.choice([kind for node in sample.nodes for kind in node.types])
        text = form.format(
            a=first.subject, b=second.subject, r=first.relation, s=second.relation, t=kind, n=seed
        )
        question = Question(text, depth=random.randint(1, 3), width=random.randint(1, 3), history=history)
        *_, answer = run(walk, question, graph, Dice(random))
        history = (answer,)

        assert answer.usage.instruction_errors == 0
        assert set(answer.evidence) <= set(sample.facts), text
        if not answer.grounded:
            continue
        grounded += 1
        if answer.reading.startswith("The "):  # an overview or a connection
            continue
        assert sorted(answer.values) == sorted(map(str, Naive(sample).evaluate(answer.program))), text
        if not isinstance(answer.program, Count | Exists | Total) and "except" not in answer.plan:
            # The evidence alone is enough to reach every value.
            shown = Naive(Sample(facts=tuple(answer.evidence), nodes=sample.nodes))
            assert set(answer.values) <= set(map(str, shown.evaluate(answer.program))), answer.plan
    assert grounded >= 3
