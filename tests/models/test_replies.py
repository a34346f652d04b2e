import pytest

from factwalk.models.base import Prompt, as_json_choice
from factwalk.models.replies import parse


def test_examples_reply_in_the_shape_asked_for():
    prompt = Prompt("Red or green?", "Be brief.", (("Snow?", "It is weiß"),), reply_start="It is")
    asked, labels = as_json_choice(prompt, ["Red", "green"])
    assert (asked.examples, labels) == ((("Snow?", '{"answer": "weiß"}'),), ["Red", "green"])
    assert (asked.user, asked.reply_start) == ("Red or green?", "")


def test_options_that_the_prompt_lacks_are_listed():
    assert as_json_choice(Prompt("Do you know? Say yes."), ["yes", "no"])[0].user.endswith("- yes\n- no")


def test_odd_and_long_options_get_distinct_plain_labels_and_are_shown_whole():
    long = "a" * 200 + "{}" + "z" * 200
    options = ['say "hi"', "say 'hi'", "two\nlines", "", long.format("first"), long.format("second")]
    asked, labels = as_json_choice(Prompt("Pick."), options)
    assert labels[:4] == ["say 'hi' #2", "say 'hi'", "two lines", "(blank)"]
    assert len(set(labels)) == len(options)
    assert max(map(len, labels)) < 170
    assert options[-1] in asked.user


@pytest.mark.parametrize("reply", ['["```"]\n', '```json\n["```"]\n```\n', '<think>[1]</think> ["```"]'])
def test_json_is_found_inside_the_usual_wrappings(reply):
    assert parse(reply) == ["```"]


@pytest.mark.parametrize("reply", ["", "[NaN]", "Sure: [1]", "<think>[1]"])
def test_anything_else_is_no_json(reply):
    with pytest.raises(ValueError):
        parse(reply)
