"""Steering with a strong model's own replies, which it gave from the prompts alone."""

import os
from datetime import date

import pytest

from factwalk import open_model
from factwalk.models.recording import RecordedModel

COMMAND = f"RECORD_WITH_MODEL=openai:NAME RECORD_AT=URL pytest {os.path.relpath(__file__)}"


@pytest.fixture
def strong(request, monkeypatch):
    if address := os.environ.get("RECORD_WITH_MODEL"):
        monkeypatch.setenv("OPENAI_BASE_URL", os.environ["RECORD_AT"])
    live = open_model(address) if address else None
    with RecordedModel(request.path.with_suffix(".jsonl"), live, COMMAND) as model:
        model.embedder = None
        yield model


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("who's been out on the water longest, not counting trips that were called off", ["Ines Évrard"]),
        ("What is Sol Ferrer's phone number?", []),
    ],
)
def test_on_tables(walked, club, strong, question, values):
    answer = walked(question, strong, club, today=date(2025, 7, 4))[-1]
    assert (answer.values, answer.grounded, answer.usage.instruction_errors) == (values, bool(values), 0)


def test_on_a_graph_that_is_too_large_for_tables(walked, demo, strong, monkeypatch):
    monkeypatch.setattr("factwalk.answering.survey._MOST_TYPES", 0)
    question = "what country does the fellow behind Las Meninas hail from, going by his birthplace"
    answer = walked(question, strong, demo, today=date(2025, 7, 4))[-1]
    assert (answer.values, answer.grounded, answer.query) == (["Spain"], True, None)
