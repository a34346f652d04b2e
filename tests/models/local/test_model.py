import json
import math
from dataclasses import replace

import pytest

from factwalk.errors import Cancelled, InputError
from factwalk.metering import Meter
from factwalk.models.base import Prompt
from factwalk.models.local.model import LocalModel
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

    @pytest.mark.parametrize("schema", [None, {"type": "array", "items": {"type": "string"}}])
    def test_drafts_save_passes_and_change_nothing(self, model, schema, monkeypatch):
        text = "The ferry Ondine leaves Port Ellery at nine and reaches Gull Rock before noon."
        prompt = Prompt(text, "Copy the text.", (("Rain fell.", '["Rain fell."]'),))
        replies, passes = [], []
        for drafts in (True, False):
            monkeypatch.setattr(model, "drafts", drafts)
            model.write(prompt, 1)
            before = model.passes
            replies.append(list(model.generate(prompt, 40, schema)))
            passes.append(model.passes - before)
        assert replies[0] == replies[1]
        assert passes[0] < 0.6 * passes[1]

    def test_several_replies_share_their_passes_and_repeat(self, model):
        prompt, before = Prompt("Invent a name for a boat."), model.passes
        replies = model.sample(prompt, [0, 1, 1, 1, 1], 10)
        assert model.passes - before <= 13
        assert len(set(replies)) > 2
        assert replies == model.sample(prompt, [0, 1, 1, 1, 1], 10)
        assert replies != model.sample(replace(prompt, seed=9), [0, 1, 1, 1, 1], 10)
        assert model.sample(prompt, [0, 0], 10) == [model.write(prompt, 10)] * 2

    def test_weighs_a_text_after_each_prompt(self, model):
        prompts = [
            Prompt(f"What is the capital of {land}?", "Answer in a word.") for land in ("Italy", "France")
        ]
        italy, france = model.weigh(prompts, "Paris, of course.")
        assert len(italy) == len(france) == model.count_tokens("Paris, of course.")
        assert italy[0] + 2 < france[0] < 0
        assert model.weigh(prompts[1:], "Paris, of course.") == [france]

    def test_says_whether_a_reply_was_cut(self, model):
        prompt = Prompt("Count to ten.", reply_start="1, 2, 3,")
        assert model.write(prompt, 3) == (" 4,", True)
        assert model.write(replace(prompt, stop=("5",)), 30) == (" 4, 5", False)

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
    assert max(usage(tiny, kind(letter, "First?")).cached_tokens for letter in "XYZ") < 10
    for letter in "XYZXZ":
        assert usage(tiny, kind(letter, letter + "?" * 400)).cached_tokens > 400


def test_schema_calls_reuse_the_prefix_too(tiny):
    usage(tiny, kind("X", "First?"))
    with Meter().running() as meter:
        tiny.fill(kind("X", "Second?"), {"type": "boolean"})
    assert meter.usage.cached_tokens > 400


def test_reuse_does_not_change_the_result(tiny):
    fresh = tiny.choose(kind("X", "First?"), OPTIONS)
    assert tiny.choose(kind("X", "Another question?"), OPTIONS) != fresh
    again = tiny.choose(kind("X", "First?"), OPTIONS)
    assert again == fresh


def test_a_prompt_may_fill_the_context_and_is_never_cut(tiny):
    overhead = usage(tiny, Prompt("")).input_tokens
    with Meter().running() as meter:
        list(tiny.stream(Prompt("x" * (8190 - overhead)), 50))
    assert (tiny.context_size, meter.usage.input_tokens) == (8192, 8190)
    assert meter.usage.output_tokens <= 2
    too_long = Prompt("x" * (8192 - overhead))
    with pytest.raises(InputError, match="8,192 tokens"):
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


def test_weights_are_the_probabilities_of_writing(tiny):
    shares = tiny.choose(Prompt("Which?"), ["x", "y"])
    x, y = (math.exp(tiny.weigh([Prompt("Which?")], text)[0][0]) for text in "xy")
    assert (x / (x + y), x + y) == pytest.approx((shares.probabilities[0], shares.confidence), rel=1e-4)
    long = tiny.weigh([Prompt("Which?")], "xyz" * 50)[0]
    assert (len(long), long[:70]) == (150, tiny.weigh([Prompt("Which?")], ("xyz" * 50)[:70])[0])


def test_a_ready_made_build_writes_samples_and_weighs(ready_made, hub, tmp_path):
    with LocalModel(str(ready_made), tmp_path / "home") as model:
        prompt = Prompt("Which?")
        replies = model.sample(prompt, [0, 5], 6)
        assert replies[0] == model.write(prompt, 6) != replies[1]
        assert model.weigh([prompt], "xyz")[0][:2] == pytest.approx(model.weigh([prompt], "xy")[0], abs=1e-3)
        assert (model.profile.weighs, model.profile.samples) == (True, False)


def test_no_options_and_a_closed_model_are_clear_errors(tiny):
    with pytest.raises(InputError, match="at least one option"):
        tiny.choose(Prompt("?"), [])
    tiny.close()
    with pytest.raises(InputError, match="closed"):
        tiny.choose(Prompt("?"), OPTIONS)
