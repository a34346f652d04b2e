import pytest

from factwalk.answering.reference import cot, io
from factwalk.events import Answer


def test_io_sends_the_question_alone_and_is_marked_as_memory(ask):
    answer, _, (prompt,) = ask(io, "Which moons has Mars?", ["Phobos; Deimos."])
    assert answer.values == ["Phobos", "Deimos"]
    assert not answer.grounded and "memory" in answer.notes[0]
    assert not prompt.examples and answer.usage.graph_calls == 0


@pytest.mark.parametrize(
    ("reply", "values", "errors"),
    [
        ("First {a thought}. The answer is {Oslo}.", ["Oslo"], 0),
        ("It is in Norway. Answer: Oslo", ["Oslo"], 0),
        ("The answer is {Oslo; Bergen", ["Oslo", "Bergen"], 0),
        ("It is in Norway. So Oslo.", ["So Oslo"], 1),
        ("", [], 1),
    ],
)
def test_cot_takes_the_conclusion_and_not_the_reasoning(ask, reply, values, errors):
    answer, _, _ = ask(cot, "Which city?", [reply])
    assert (answer.values, answer.usage.instruction_errors) == (values, errors)


@pytest.mark.parametrize("method", [io, cot])
def test_strict_declines_without_asking_the_model(ask, method):
    answer, _, _ = ask(method, "Which city?", [], strict=True)
    assert not answer.values and not answer.grounded


def test_the_conversation_reaches_the_model(ask):
    _, _, (prompt,) = ask(io, "How big is it?", ["big"], history=(Answer("Which city?", "It is Oslo."),))
    assert "It is Oslo." in prompt.user
