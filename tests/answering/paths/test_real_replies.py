"""The path way with the default model's own replies, which `make record` puts on file."""

import pytest


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("How many children does Michelle Obama have?", ["2"]),
        ("Did Marie Curie die in Warsaw?", ["no"]),
        ("How tall is Marie Curie?", []),
    ],
)
def test_a_question_to_the_demo_graph(walked, real_replies, question, values):
    answer = walked(question, real_replies)[-1]
    assert (answer.values, answer.grounded) == (values, bool(values))


def test_an_answer_is_a_sentence_and_a_follow_up_is_restated(walked, real_replies):
    first = walked("Who is Barack Obama's spouse?", real_replies)[-1]
    assert first.answer == "Barack Obama's spouse is Michelle Obama."
    answer = walked("and where was she born?", real_replies, history=(first,))[-1]
    assert answer.restated == "Where was Michelle Obama born?"
