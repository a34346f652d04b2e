"""The query way with the default model's own replies, which `make record` puts on file."""

from datetime import date

import pytest


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("Number of members per town", [["Brest", "2"], ["Lorient", "1"], ["Quimper", "1"], ["Vannes", "2"]]),
        ("Which boat has never been out?", [["North Wind"]]),
        ("How many outings were there last month?", [["4"]]),
        ("What is Sol Ferrer's phone number?", []),
    ],
)
def test_a_question_to_the_club(walked, club, real_replies, question, rows):
    answer = walked(question, real_replies, club, today=date(2025, 7, 4))[-1]
    assert (sorted(answer.rows), answer.grounded) == (rows, bool(rows))


def test_a_misspelt_name_is_bound(walked, club, real_replies):
    """The model doubts that outings are sailed, so the right result is only offered."""
    answer = walked("How many hours has omar hadad sailed?", real_replies, club, today=date(2025, 7, 4))[-1]
    assert [reading.rows for reading in answer.alternatives] == [[["2"]]]
