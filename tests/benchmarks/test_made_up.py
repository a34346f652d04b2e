import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from factwalk.models.base import Model

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


class Mute(Model):
    def generate(self, prompt, max_tokens, schema):
        yield ""


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return lambda name: SimpleNamespace(**runpy.run_path(str(BENCHMARKS / name)))


def test_the_matrix_score_counts_a_miss_a_filled_gap_and_a_wrong_row(script):
    benchmark = script("matrix.py")
    catalogue = benchmark.products.generate("vacuums", 1)
    cells = [
        {"solution": p.name, "feature": f, "value": v}
        for p in catalogue.products
        for f, v in p.values.items()
    ]
    matrix = {
        "solutions": [p.name for p in catalogue.products],
        "features": list(catalogue.labels),
        "cells": cells,
    }
    assert benchmark.score(catalogue, matrix)[1] == []
    noise = [cell for cell in cells if cell["feature"] == "Noise"]
    gap, known = (next(c for c in noise if bool(c["value"]) == wanted) for wanted in (False, True))
    gap["value"], known["value"] = known["value"], None
    n, _ = benchmark.score(catalogue, matrix)
    assert (n["values"] - n["values found"], n["gaps"] - n["gaps unknown"], n["in a wrong row"]) == (1, 1, 1)


def test_references_in_every_style_and_format_are_followed_without_a_model(script, tmp_path):
    benchmark = script("concept_map.py")
    library = benchmark.papers.generate("glaciers", 1)
    n, _ = benchmark.score(library, benchmark.measure(library, Mute(), tmp_path).to_json())
    assert (n["reached"], n["unrelated reached"], n["false references"]) == (21, 0, 0)
    assert n["references found"] == n["references"]
