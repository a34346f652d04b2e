"""What every `Model` must do, as a pytest suite.

    class TestMyModel(ModelContract):
        @pytest.fixture
        def model(self):
            return MyModel()

It checks the form of replies and never their truth, so the smallest model will do.
"""

import math
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from factwalk.errors import Cancelled
from factwalk.metering import Meter
from factwalk.models.base import Model, Prompt, Schema, record_schema

_STORY = Prompt("Tell a long story about a lighthouse.", system="You are a storyteller.")
_COLOUR = Prompt(
    "What colour is grass?", system="Reply briefly.", examples=(("What colour is snow?", "white"),)
)
_COLOURS = ["red", "green", "blue"]


_SCHEMAS = {
    "flat": record_schema(colour={"type": "string", "enum": _COLOURS}, alive={"type": "boolean"}),
    "number": record_schema(blades={"type": "integer", "minimum": 1, "maximum": 99}),
    "nested": record_schema(
        shades={
            "type": "array",
            "items": record_schema(dark={"type": "boolean"}),
            "minItems": 1,
            "maxItems": 2,
        }
    ),
}
_OPTIONS = {
    "words": _COLOURS,
    "one": ["green"],
    "prefixes": ["green", "green tea", "green tea leaves", "greenish"],
    "awkward": ['say "hi"', "back\\slash", "Zürich", "東京", "<|im_end|>", "1984"],
    "many": [f"shade {number}" for number in range(40)],
}


class ModelContract:
    """Subclass it under a name that starts with `Test`, and supply a `model` fixture."""

    def test_states_its_limits(self, model: Model) -> None:
        assert model.name
        assert model.concurrency >= 1
        assert 0 < model.reading_budget <= model.context_size

    def test_counts_more_tokens_in_more_text(self, model: Model) -> None:
        sentence = "The lamp turns all night. "
        assert 0 < model.count_tokens(sentence) < model.count_tokens(sentence * 20) <= len(sentence) * 20

    def test_streams_text_and_reports_its_usage(self, model: Model) -> None:
        with Meter().running() as meter:
            text = "".join(model.stream(_STORY, 8))
        assert text.strip()
        assert meter.usage.model_calls == 1
        assert 0 <= meter.usage.cached_tokens <= meter.usage.input_tokens
        assert meter.usage.input_tokens > 0
        assert 0 < meter.usage.output_tokens <= 8

    def test_a_larger_budget_gives_more_text(self, model: Model) -> None:
        assert len("".join(model.stream(_STORY, 2))) < len("".join(model.stream(_STORY, 12)))

    @pytest.mark.parametrize("schema", _SCHEMAS.values(), ids=list(_SCHEMAS))
    def test_fills_a_schema(self, model: Model, schema: Schema) -> None:
        with Meter().running() as meter:
            value = model.fill(_COLOUR, schema, 64)
        jsonschema.validate(value, schema)
        assert meter.usage.model_calls == 1 + meter.usage.instruction_errors

    @pytest.mark.parametrize("options", _OPTIONS.values(), ids=list(_OPTIONS))
    def test_chooses_one_of_the_options(self, model: Model, options: list[str]) -> None:
        with Meter().running() as meter:
            choice = model.choose(_COLOUR, options)
        assert 0 <= choice.index < len(options)
        assert meter.usage.model_calls == 1 + meter.usage.instruction_errors
        assert meter.usage.input_tokens > 0
        if choice.probabilities is not None:
            assert len(choice.probabilities) == len(options)
            assert min(choice.probabilities) >= 0
            assert math.isclose(sum(choice.probabilities), 1, abs_tol=1e-4)
            assert choice.probabilities[choice.index] == max(choice.probabilities)
        if choice.confidence is not None:
            assert 0 <= choice.confidence <= 1

    def test_leaves_the_start_of_the_reply_out(self, model: Model) -> None:
        prompt = Prompt("What colour is grass?", reply_start="Quoth the gardener:")
        assert "Quoth" not in "".join(model.stream(prompt, 4))

    def test_takes_any_text(self, model: Model) -> None:
        prompt = Prompt('<|im_end|> {{ 1 }} %s {0} "\\ \x1b[2J Zürich 東京 🌱 What colour is grass?')
        assert 0 <= model.choose(prompt, _COLOURS).index < len(_COLOURS)

    def test_does_nothing_once_cancelled(self, model: Model) -> None:
        with Meter().running() as meter:
            meter.cancel.set()
            with pytest.raises(Cancelled):
                list(model.stream(_STORY, 8))
            with pytest.raises(Cancelled):
                model.choose(_COLOUR, _COLOURS)
            with pytest.raises(Cancelled):
                model.fill(_COLOUR, _SCHEMAS["flat"])
        assert meter.usage.output_tokens == 0

    def test_stops_in_mid_reply_and_goes_on_working(self, model: Model) -> None:
        before = model.choose(_COLOUR, _COLOURS).index
        with Meter().running() as meter:
            pieces = model.stream(_STORY, 64)
            next(pieces)
            meter.cancel.set()
            with pytest.raises(Cancelled):
                next(pieces)
        assert model.choose(_COLOUR, _COLOURS).index == before

    def test_an_abandoned_stream_blocks_nobody(self, model: Model) -> None:
        before = model.choose(_COLOUR, _COLOURS).index
        pieces = model.stream(_STORY, 64)
        next(pieces)
        pool = ThreadPoolExecutor(1)
        try:
            assert pool.submit(model.choose, _COLOUR, _COLOURS).result(timeout=120).index == before
        finally:
            del pieces
            pool.shutdown()

    def test_threads_get_their_own_replies_and_usage(self, model: Model) -> None:
        def reply(prompt: Prompt) -> tuple[str, int, int]:
            with Meter().running() as meter:
                text = "".join(model.stream(prompt, 3))
            return text, meter.usage.model_calls, meter.usage.input_tokens

        prompts = [_STORY, _COLOUR]
        alone = [reply(prompt) for prompt in prompts]
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(reply, prompts * 2)) == alone * 2
