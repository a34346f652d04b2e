import json

import pytest

from factwalk.errors import Cancelled, InputError
from factwalk.metering import Meter
from factwalk.models.base import Prompt
from factwalk.testing.model_contract import ModelContract

OPTIONS = ["yes", "no", "not yet"]


class TestRealModel(ModelContract):
    @pytest.fixture
    def model(self, smol):
        return smol

    def test_knows_a_plain_fact(self, model):
        prompt = Prompt("What is the capital of France?", reply_start="The capital of France is")
        choice = model.choose(prompt, ["Berlin", "Paris Hilton", "Paris", "Rome"])
        assert choice.probabilities[2] > 0.8
        assert choice.confidence > 0.5 > model.choose(prompt, ["spoon", "Tuesday"]).confidence
        assert "".join(model.stream(prompt, 1)) == " Paris"

    def test_copies_values_into_a_schema_with_fixed_spacing(self, model):
        properties = {"name": {"type": "string"}, "age": {"type": "integer"}}
        schema = {"type": "object", "properties": properties, "required": [*properties]}
        prompt = Prompt("Ada is 36. Give her name and age as JSON.", reply_start="ignored")
        text = "".join(model.generate(prompt, 40, schema | {"additionalProperties": False}))
        assert text == '{"name": "Ada", "age": 36}'

    def test_stops_at_the_end_of_its_reply(self, model):
        with Meter().running() as meter:
            text = "".join(model.stream(Prompt("What is 2 + 2?", reply_start="2 + 2 ="), 60))
        assert "4" in text
        assert "<|" not in text
        assert meter.usage.output_tokens < 60


def usage(model, prompt):
    with Meter().running() as meter:
        model.choose(prompt, OPTIONS)
    return meter.usage


def kind(letter, request):
    return Prompt(request, system=letter * 400, examples=(("Is it?", "yes"),))


def test_each_kind_of_prompt_keeps_its_prefix(tiny):
    assert [usage(tiny, kind(letter, "First?")).cached_tokens for letter in "XYZ"] == [0, 0, 0]
    for letter in "XYZXZ":
        assert usage(tiny, kind(letter, letter + "?" * 400)).cached_tokens > 400


def test_schema_calls_reuse_the_prefix_too(tiny):
    usage(tiny, kind("X", "First?"))
    with Meter().running() as meter:
        tiny.fill(kind("X", "Second?"), {"type": "boolean"})
    assert meter.usage.cached_tokens > 400


def test_the_least_recently_used_prefix_gives_way(tiny):
    for letter in "ABCDAE":
        usage(tiny, kind(letter, "?"))
    assert usage(tiny, kind("A", "?")).cached_tokens > 400
    assert usage(tiny, kind("B", "?")).cached_tokens == 0


def test_reuse_does_not_change_the_result(tiny):
    fresh = tiny.choose(kind("X", "First?"), OPTIONS)
    assert tiny.choose(kind("X", "Another question?"), OPTIONS) != fresh
    again = tiny.choose(kind("X", "First?"), OPTIONS)
    assert again.probabilities == pytest.approx(fresh.probabilities, abs=0.02)


def test_a_prompt_may_fill_the_context_and_is_never_cut(tiny):
    overhead = usage(tiny, Prompt("")).input_tokens
    with Meter().running() as meter:
        list(tiny.stream(Prompt("x" * (4094 - overhead)), 50))
    assert (tiny.context_size, meter.usage.input_tokens) == (4096, 4094)
    assert meter.usage.output_tokens <= 2
    too_long = Prompt("x" * (4096 - overhead))
    with pytest.raises(InputError, match="4,096 tokens"):
        list(tiny.stream(too_long))
    with pytest.raises(InputError, match="Shorten"):
        tiny.choose(too_long, OPTIONS)


@pytest.mark.parametrize("fault", [Cancelled, KeyboardInterrupt])
def test_reading_a_prompt_can_be_stopped_and_taken_up_again(tiny, fault):
    class StopsSoon(Meter):
        checks = 0

        def check(self):
            self.checks += 1
            if self.checks > 4:
                raise fault

    with StopsSoon().running(), pytest.raises(fault):
        tiny.choose(kind("X", "?" * 400), OPTIONS)
    assert 0 < usage(tiny, kind("X", "?" * 400)).cached_tokens < 400


def test_interleaved_streams_do_not_disturb_each_other(tiny):
    schema = {"type": "string", "pattern": "^[a-z]{12}$"}
    prompts = [Prompt("One?"), Prompt("Something else!")]
    alone = ["".join(tiny.generate(prompt, 20, schema)) for prompt in prompts]
    pairs = list(zip(*(tiny.generate(prompt, 20, schema) for prompt in prompts), strict=True))
    assert ["".join(pieces) for pieces in zip(*pairs, strict=True)] == alone
    assert alone[0] != alone[1]


def test_characters_that_span_tokens_arrive_whole(tiny):
    pieces = list(tiny.generate(Prompt("Where?"), 40, {"enum": ["東京🌱"]}))
    assert json.loads("".join(pieces)) == "東京🌱"


@pytest.mark.parametrize("schema", [{"type": "colour"}, {"enum": [object()]}, {"$ref": "#/absent"}])
def test_a_malformed_schema_is_bad_input(tiny, schema):
    with pytest.raises(InputError, match="schema"):
        tiny.fill(Prompt("?"), schema)


def test_no_options_and_a_closed_model_are_clear_errors(tiny):
    with pytest.raises(InputError, match="at least one option"):
        tiny.choose(Prompt("?"), [])
    tiny.close()
    with pytest.raises(InputError, match="closed"):
        tiny.choose(Prompt("?"), OPTIONS)
