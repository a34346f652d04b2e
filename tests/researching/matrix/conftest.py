import pytest

from factwalk.researching.matrix import build_matrix
from factwalk.researching.runs import RunOptions
from factwalk.sources import open_sources
from scripted_reader import ScriptedReader

PAGES = {
    "zorba.md": "# Zorba K2 review\n\nThe Zorba K2 is an electric kettle. It costs $49. "
    "It is made in Portugal.\n\nUnlike the Quill, which weighs 900 g, the ZORBA K-2 has no timer.",
    "zorba-2.txt": "ZorbaK2 is an electric kettle for travellers. It holds 1.7 litres.",
    "quill.html": "<h1>Quill</h1><p>Quill is an electric kettle.</p>"
    "<table><tr><th>Price</th><td>$99</td></tr>"
    "<tr><th>Weight</th><td>900 g</td></tr><tr><th>Capacity</th><td>n/a</td></tr></table>"
    "<p>Its rival holds 1.7 litres. Quill has a timer.</p>",
    "norvik.md": "# Norvik\n\nNorvik is an electric kettle.\n\n- **Price:** $75\n- **Weight:** 1.2 kg\n"
    "- **Capacity:** 1 litre\n- **Made in:** Poland",
    "drill.md": "# Torqa\n\nTorqa is a cordless drill. It costs $20. It weighs 2 kg.",
    "soup.md": "# Lentil soup\n\nBoil 2 litres of water in an electric kettle. It costs $3.",
}
FACTS = [
    ("Zorba", "price", "$49"),
    ("Zorba", "made in", "Portugal"),
    ("Zorba", "capacity", "1.7 litres"),
    ("Zorba", "timer", "no", "no timer"),
    ("Quill", "timer", "yes", "has a timer"),
]


@pytest.fixture
def model():
    return ScriptedReader(*FACTS, products=["Zorba K2", "ZorbaK2", "Quill", "Norvik"], strangers=["Torqa"])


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
