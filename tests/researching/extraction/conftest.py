import json
from pathlib import Path

import pytest

from factwalk.models.base import Choice, Model
from factwalk.researching.extraction import extract
from factwalk.tasks import open_run


class Small(Model):
    """Names `answers[question]`, or else declines. `asked` holds the questions."""

    name, reading_budget = "small", 350

    def __init__(self, answers=None):
        self.answers, self.asked = answers or {}, []

    def count_tokens(self, text):
        return 1 if text.strip() in ("visitors", "people") else 2

    def generate(self, prompt, max_tokens, schema):
        raise AssertionError("A small model only chooses.")

    def choose(self, prompt, options):
        self.asked.append(question := prompt.user.rpartition("\n")[2])
        answer = next((self.answers[start] for start in self.answers if question.startswith(start)), None)
        return Choice(options.index(answer) if answer in options else len(options) - 1)


class Large(Model):
    """Lists each of `facts` whose last entry is in the text. `asked` holds the texts."""

    name = "large"

    def __init__(self, *facts):
        self.facts, self.asked = facts, []

    def generate(self, prompt, max_tokens, schema):
        self.asked.append(prompt.user)
        keys = ("sentence", "subject", "subject_type", "relation", "object", "object_type")
        facts = [dict(zip(keys, fact[:-1], strict=True)) for fact in self.facts if fact[-1] in prompt.user]
        yield json.dumps({"facts": facts})


@pytest.fixture
def small():
    return Small


@pytest.fixture
def large():
    return Large


@pytest.fixture
def run():
    """`run({name: text})` writes the files into docs/ and extracts them, by default with no model."""

    def extracted(files=None, model=None, **options):
        for name, text in (files or {}).items():
            path = Path("docs", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        return extract("docs", **{"run": "run.db", "model": model, "prose": model is not None, **options})

    return extracted


@pytest.fixture
def stored():
    """`stored(result)` is the sorted facts in the store, as "subject|relation|object"."""

    def read(result):
        with open_run(result.path) as graph:
            return sorted(
                f"{graph.get(f.subject)}|{f.relation}|{graph.get(f.object) if f.is_edge else f.object}"
                for f in graph.facts()
                if f.relation not in ("name", "alias", "page url")
            )

    return read
