"""The path way with the default model's own replies, which `make record` puts on file."""

import pytest


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("Where was Barack Obama's mother born?", ["Wichita"]),
        ("How many children does Michelle Obama have?", ["2"]),
        ("Did Marie Curie die in Warsaw?", ["no"]),
        ("How tall is Marie Curie?", []),
    ],
)
def test_a_question_to_the_demo_graph(walked, real_replies, question, values):
    answer = walked(question, real_replies)[-1]
    assert (answer.values, answer.grounded) == (values, bool(values))


def test_a_follow_up_is_restated_and_its_answer_is_a_sentence(walked, real_replies):
    first = walked("Who is Barack Obama's spouse?", real_replies)[-1]
    answer = walked("and where was she born?", real_replies, history=(first,))[-1]
    assert answer.restated == "Where was Michelle Obama born?"
    assert answer.answer == "Michelle Obama was born in Chicago."
