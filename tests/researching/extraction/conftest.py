from pathlib import Path

import pytest

from factwalk.researching.extraction import extract
from factwalk.tasks import open_run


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
