import pytest

from factwalk.researching.concept_map import build_map
from factwalk.researching.runs import RunOptions
from factwalk.sources import open_sources
from scripted_reader import ScriptedReader

CONCEPTS = ["meltwater pressure", "basal sliding", "till strength", "surge cycle", "wild yeast"]
LINKS = [
    ("meltwater pressure", "drives", "basal sliding"),
    ("basal sliding", "depends on", "till strength"),
    ("till strength", "limits", "surge cycle"),
]


@pytest.fixture
def model():
    return ScriptedReader(*LINKS, concepts=list(CONCEPTS))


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
