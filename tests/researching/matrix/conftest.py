import pytest

from factwalk.metering import current_meter
from factwalk.models.base import Choice, Model
from factwalk.researching.matrix import build_matrix
from factwalk.researching.runs import RunOptions
from factwalk.sources import open_sources

PAGES = {
    "zorba.md": "# Zorba K2 review\n\nThe Zorba K2 is an electric kettle. It costs $49. "
    "It is made in Portugal.\n\nUnlike the Quill, which weighs 900 g, the ZORBA K-2 has no timer.",
    "zorba-2.txt": "ZorbaK2 is an electric kettle for travellers. It holds 1.7 litres.",
    "quill.html": "<h1>Quill</h1><p>Quill is an electric kettle.</p>"
    "<table><tr><th>Price</th><td>$99</td></tr>"
    "<tr><th>Weight</th><td>900 g</td></tr><tr><th>Capacity</th><td>not stated</td></tr></table>"
    "<p>Its rival holds 1.7 litres. Quill has a timer.</p>",
    "norvik.md": "# Norvik\n\n- **Type:** electric kettle\n- **Price:** $75\n- **Weight:** 1.2 kg\n"
    "- **Capacity:** 1 litre\n- **Made in:** Poland",
    "drill.md": "# Torqa\n\nTorqa is a cordless drill. It costs $20. It weighs 2 kg.",
    "soup.md": "# Lentil soup\n\nBoil 2 litres of water in an electric kettle. It costs $3.",
}
_LABELS = {"cost": "price", "weigh": "weight", "hold": "capacity"}


class Labeller(Model):
    """Names a feature by the sentence's verb, or gives what `replies` holds for a word of the sentence."""

    name = "labeller"
    reading_budget = 350

    def __init__(self):
        self.asked, self.replies, self.choices = [], {}, ()

    def generate(self, prompt, max_tokens, schema):
        text = prompt.user
        self.asked.append(text)
        marked = text.partition("[")[2].partition("]")[0]
        replies = {
            "made in": f"made in: {text.rpartition(' ')[2]}",
            "timer": "timer: yes",
            **{verb: f"{label}: {marked}" for verb, label in _LABELS.items()},
        }
        yield next((reply for cue, reply in [*self.replies.items(), *replies.items()] if cue in text), "none")

    def choose(self, prompt, options):
        current_meter().usage.model_calls += 1
        self.asked.append(prompt.user)
        return Choice(next((options.index(choice) for choice in self.choices if choice in options), 0))


@pytest.fixture
def model():
    return Labeller()


@pytest.fixture
def pages():
    return dict(PAGES)


@pytest.fixture
def compare(tmp_path, model):
    """`compare(pages, …)` writes the pages and builds their matrix, in the same run each time."""

    def build(pages, topic="electric kettles", *, run=None, **given):
        (tmp_path / "pages").mkdir(exist_ok=True)
        for name, text in pages.items():
            (tmp_path / "pages" / name).write_text(text, encoding="utf-8")
        with open_sources(tmp_path / "pages") as source:
            options = RunOptions(**{"path": tmp_path / "run.db", "threads": 1, **(run or {})})
            return build_matrix(topic, source, model, options, **given)

    return build
