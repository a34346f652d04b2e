import pytest

from factwalk.models.base import Model
from factwalk.researching.concept_map import build_map
from factwalk.researching.runs import RunOptions
from factwalk.sources import open_sources


class Namer(Model):
    """Gives `reply` as the terms of every text."""

    name = "namer"
    reading_budget = 350

    def __init__(self):
        self.asked, self.reply = [], ""

    def generate(self, prompt, max_tokens, schema):
        self.asked.append(prompt.user)
        yield self.reply


@pytest.fixture
def model():
    return Namer()


@pytest.fixture
def chart(tmp_path, model):
    """`chart(papers, …)` writes the papers and maps them, in the same run each time."""

    def build(papers, topic="glacier flow", *, run=None, **given):
        (tmp_path / "papers").mkdir(exist_ok=True)
        for name, text in papers.items():
            (tmp_path / "papers" / name).write_text(text, encoding="utf-8")
        with open_sources(tmp_path / "papers") as source:
            return build_map(topic, source, model, RunOptions(tmp_path / "run.db", **(run or {})), **given)

    return build
