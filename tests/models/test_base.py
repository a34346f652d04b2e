import json

import pytest

from factwalk.errors import InvalidReply
from factwalk.metering import Meter, current_meter
from factwalk.models.base import Model, Prompt
from factwalk.testing.model_contract import ModelContract


def example(schema):
    if "enum" in schema:
        return schema["enum"][-1]
    if schema["type"] == "object":
        return {name: example(part) for name, part in schema["properties"].items()}
    if schema["type"] == "array":
        return [example(schema["items"])]
    return {"boolean": True, "integer": schema.get("minimum", 0)}[schema["type"]]


class Minimal(Model):
    """The least that a back end must supply. Its first replies can be given."""

    def __init__(self, *replies):
        self.replies = list(replies)

    def generate(self, prompt, max_tokens, schema):
        current_meter().count_tokens(read=self.count_tokens(prompt.user))
        if schema:
            pieces = [self.replies.pop(0) if self.replies else json.dumps(example(schema))]
        else:
            pieces = [f"{prompt.user.split()[0]} "] * max_tokens
        for piece in pieces:
            current_meter().count_tokens(written=1)
            yield piece


class TestMinimalModel(ModelContract):
    @pytest.fixture
    def model(self):
        return Minimal()


def test_an_invalid_reply_is_counted_and_asked_again():
    with Meter().running() as meter:
        choice = Minimal('{"answer": "pink"}').choose(Prompt("Colour?"), ["red", "green"])
    assert (choice.index, meter.usage.instruction_errors, meter.usage.model_calls) == (1, 1, 2)


def test_replies_that_stay_invalid_are_an_error():
    with pytest.raises(InvalidReply, match="did not reply in the form"):
        Minimal("{", "[").choose(Prompt("Colour?"), ["red", "green"])
