import json

import pytest

from factwalk.researching.runs import RunOptions
from factwalk.researching.tree import investigate
from factwalk.sources import open_sources
from scripted_reader import ScriptedReader

RECORDS = {
    "Brightwater Mill": "Brightwater Mill is a flour mill. The architect of Brightwater Mill was Ines Kovar.",
    "Ines Kovar": "Ines Kovar was an architect. Her spouse was Paul Amsel. Ines Kovar was born in 1871.",
    "Paul Amsel": "Paul Amsel was a cellist. Paul Amsel was born in 1866.",
    "Otters": "Otters hunt in rivers, and sleep by day.",
}
ANSWERS = {
    "Who is the architect of Brightwater Mill?": "Ines Kovar",
    "Who is the spouse of Ines Kovar?": "Paul Amsel",
    "When was Ines Kovar born?": "1871",
    "When was Paul Amsel born?": "1866",
}
STEPS = {
    "Who is the spouse of the architect of Brightwater Mill?": [
        "Who is the architect of Brightwater Mill?",
        "Who is the spouse of #1?",
    ]
}
FIELDS = {
    "Who is the architect of Brightwater Mill?": "Brightwater Mill | architect",
    "Who is the spouse of Ines Kovar?": "Ines Kovar | spouse",
}


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr("factwalk.tasks.Task.backoff", 0.0)


@pytest.fixture
def model():
    return ScriptedReader(answers=dict(ANSWERS), steps=dict(STEPS), fields=dict(FIELDS))


@pytest.fixture
def corpus(tmp_path):
    """Writes the records, with any others, and gives the file."""

    def write(**others):
        path = tmp_path / "docs" / "corpus.jsonl"
        path.parent.mkdir(exist_ok=True)
        lines = (json.dumps({"title": title, "text": text}) for title, text in (RECORDS | others).items())
        path.write_text("\n".join(lines), "utf-8")
        return path

    return write


@pytest.fixture
def run(tmp_path):
    return tmp_path / "run.db"


@pytest.fixture
def ask(corpus, model, run):
    """Researches a question in the same run each time."""

    def research(question, budget=None, docs=None, **options):
        with open_sources(docs or corpus()) as source:
            return investigate(question, source, model, RunOptions(run, **options), budget)

    return research
