import pytest

from factwalk import InputError, InvalidReply
from factwalk.metering import Meter
from factwalk.models.base import Prompt
from factwalk.testing.model_contract import ModelContract

ASKED = Prompt("Is grass red or green?", "Be brief.", (("Is snow white or black?", "white"),))
COLOURS = ["red", "green"]


@pytest.fixture
def scheme():
    return "gemini"


class TestGemini(ModelContract):
    @pytest.fixture
    def model(self, provider):
        return provider.open()


def test_the_request(provider):
    model = provider.open()
    model.choose(ASKED, COLOURS)
    body = provider.chats[0].body
    config = body["generationConfig"]
    assert [turn["role"] for turn in body["contents"]] == ["user", "model", "user"]
    assert (config["temperature"], config["responseMimeType"]) == (0, "application/json")
    assert list(config["thinkingConfig"].values()) == [0]
    assert (model.context_size, model.concurrency) == (1048576, 4)


def test_a_missing_key_is_named(provider, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    with pytest.raises(InputError, match=r"needs a key.*GEMINI_API_KEY"):
        provider.open()
    monkeypatch.setenv("GOOGLE_API_KEY", provider.key)
    assert provider.open(f"models/{provider.model}").choose(ASKED, COLOURS).index == 1


@pytest.mark.parametrize("name", ["a/../b", "a?key=1", "a b", "a#b", "a:generateContent"])
def test_a_name_cannot_change_the_url(provider, name):
    with pytest.raises(InputError, match="not the name of a Gemini model"):
        provider.open(name)
    assert provider.headers == []


def test_the_delay_in_the_body_of_a_429_is_honoured(provider):
    retry = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.3s"}
    provider.refuse(
        429, "You exceeded your quota", extra={"status": "RESOURCE_EXHAUSTED", "details": [retry]}
    )
    provider.open().choose(ASKED, COLOURS)
    assert provider.chats[1].time - provider.chats[0].time >= 0.3


@pytest.mark.parametrize(("end", "reason"), [("blocked", "SAFETY"), ("prompt blocked", "PROHIBITED_CONTENT")])
def test_a_block_is_retried_counted_and_named(provider, end, reason):
    model = provider.open()
    for _ in range(3):
        provider.reply(end=end)
    with Meter().running() as meter:
        with pytest.raises(InvalidReply, match=rf"blocked the reply \({reason}\)"):
            model.choose(ASKED, COLOURS)
        assert model.choose(ASKED, COLOURS).index == 1
    assert (meter.usage.model_calls, meter.usage.instruction_errors) == (4, 3)


def test_text_that_is_blocked_midway_is_an_error_and_not_written_twice(provider):
    (model := provider.open()).write(ASKED, 1)
    provider.reply("Once", end="blocked")
    with pytest.raises(InvalidReply, match="SAFETY"):
        list(model.stream(ASKED))
    assert len(provider.chats) == 2


def test_a_model_that_must_think_is_asked_to_think_little(provider):
    def rule(chat):
        (value,) = chat.body["generationConfig"]["thinkingConfig"].values()
        complaints = {
            0: "Budget 0 is invalid.",
            **dict.fromkeys(("MINIMAL", "LOW"), "Thinking level is not supported."),
        }
        return value in complaints and provider.refusal(400, complaints[value])

    provider.rule = rule
    provider.reply('{"answer": "red"}', thoughts=100)
    model = provider.open()
    with Meter().running() as meter:
        assert [model.choose(ASKED, COLOURS).index for _ in range(2)] == [0, 1]
    assert (len(provider.chats), meter.usage.output_tokens, meter.usage.instruction_errors) == (5, 103, 0)
    assert provider.chats[-1].limit > 4096


def test_a_model_without_system_instructions_or_json_mode(provider):
    def rule(chat):
        if "systemInstruction" in chat.body:
            return provider.refusal(400, "Developer instruction is not enabled for this model")
        wants_json = "responseMimeType" in chat.body["generationConfig"]
        return wants_json and provider.refusal(400, "JSON mode is not enabled for this model")

    provider.rule = rule
    model = provider.open()
    for _ in range(2):
        provider.reply('{"answer": "red"}')
        assert model.choose(ASKED, COLOURS).index == 0
    assert len(provider.chats) == 5
    assert provider.chats[-1].texts[0].startswith("Be brief.")


def test_a_large_enum_is_listed_in_the_prompt_and_still_enforced(provider):
    options = [f"shade {number}" for number in range(500)]
    provider.reply('{"answer": "shade 500"}')
    provider.reply('{"answer": "shade 499"}')
    assert provider.open().choose(ASKED, options).index == 499
    assert provider.chats[0].schema["properties"]["answer"] == {"type": "string"}
    assert "- shade 499" in provider.chats[0].texts[-1]
