import json
import re

import pytest

from factwalk import Model, ServiceError
from factwalk.metering import current_meter
from factwalk.researching.runs import RunOptions
from factwalk.researching.tree import investigate
from factwalk.sources import open_sources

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


class Script(Model):
    """Replies by the prompt's question: from `answers`, or from `lists` when asked for questions."""

    name = "script"
    wants_embedder = False
    reading_budget = 350

    def __init__(self):
        self.answers, self.lists, self.asked, self.down = dict(ANSWERS), {}, [], False

    def generate(self, prompt, max_tokens, schema):
        if self.down:
            raise ServiceError("The model is down.")
        question = found[1] if (found := re.search(r"Question: (.*)", prompt.user)) else prompt.user
        self.asked.append((prompt.reply_start, question))
        current_meter().count_tokens(read=10, written=2)
        reply = (self.lists if prompt.reply_start == "1." else self.answers).get(question, "unknown")
        if schema:
            options = schema["properties"]["answer"]["enum"]
            reply = json.dumps({"answer": reply if reply in options else options[0]})
        yield reply


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr("factwalk.tasks.Task.backoff", 0.0)


@pytest.fixture
def model():
    return Script()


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
