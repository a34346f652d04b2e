import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from factwalk import InputError, InvalidReply, ServiceError
from factwalk.metering import Meter
from factwalk.models.base import Prompt

ASKED = Prompt("Is grass red or green?")
COLOURS = ["red", "green"]


@pytest.fixture
def scheme():
    return "openai"


def test_the_schema_is_strict(provider):
    provider.open().choose(ASKED, COLOURS)
    body = provider.chats[0].body
    assert (body["response_format"]["json_schema"]["strict"], body["temperature"]) == (True, 0)


def test_a_value_that_is_no_object_is_asked_for_in_words(provider):
    provider.reply("[1, 2]")
    assert provider.open().fill(ASKED, {"type": "array", "items": {"type": "integer"}}) == [1, 2]
    assert "response_format" not in provider.chats[0].body


def test_a_server_of_ones_own_needs_no_key(provider, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(InputError, match=r"wants a key.*OPENAI_API_KEY"):
        provider.open()
    provider.key = "none"
    assert provider.open().choose(ASKED, COLOURS).index == 1


def test_a_key_that_may_not_list_models_will_do(provider):
    provider.about = provider.refusal(403, "Missing scopes: api.model.read")
    assert provider.open().choose(ASKED, COLOURS).index == 1


def test_a_wrong_name_is_told_the_right_ones(provider):
    with pytest.raises(InputError, match=f"It lists {provider.model}"):
        provider.open("heron").choose(ASKED, COLOURS)


@pytest.mark.parametrize(
    ("stated", "size"), [({}, 4096), ({"max_model_len": 32768}, 32768), ({"meta": {"n_ctx": 2048}}, 2048)]
)
def test_the_context_is_the_one_stated_or_a_small_one(provider, stated, size):
    provider.about["data"][0] |= stated
    assert provider.open().context_size == size


def test_a_reasoning_model_teaches_us_its_parameters_once(provider):
    def rule(chat):
        if "max_tokens" in chat.body:
            return provider.refusal(
                400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."
            )
        if "temperature" in chat.body:
            return provider.refusal(
                400, "Unsupported value: 'temperature' does not support 0 with this model."
            )
        effort = chat.body["reasoning_effort"]
        return effort != "low" and provider.refusal(400, f"'reasoning_effort' does not support '{effort}'.")

    provider.rule = rule
    model = provider.open()
    assert [model.choose(ASKED, COLOURS).index for _ in range(2)] == [1, 1]
    assert len(provider.chats) == 6
    assert provider.chats[-1].limit > 3000


def test_threads_that_meet_the_same_refusal_all_go_on(provider):
    together = threading.Barrier(3, timeout=30)

    def rule(chat):
        if "stream_options" not in chat.body:
            return None
        together.wait()
        return provider.refusal(422, "Extra inputs are not permitted: stream_options")

    provider.rule = rule
    model = provider.open()
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: model.choose(ASKED, COLOURS).index, range(3))) == [1, 1, 1]


def test_a_server_without_schemas_gets_json_mode_from_then_on(provider):
    provider.rule = lambda chat: (
        chat.schema and provider.refusal(400, "This response_format type is unavailable")
    )
    model = provider.open()
    for _ in range(2):
        provider.reply('<think>Hm.</think>\n{"answer": "red"}')
        assert model.choose(ASKED, COLOURS).index == 0
    kinds = [chat.body["response_format"]["type"] for chat in provider.chats]
    assert kinds == ["json_schema", "json_object", "json_object"]


def test_usage_is_estimated_where_the_server_gives_none(provider):
    provider.reply("Green.", read=0)
    with Meter().running() as meter:
        list(provider.open().stream(ASKED))
    assert meter.usage.input_tokens > 5 > meter.usage.output_tokens > 0


@pytest.mark.parametrize(("end", "reason"), [("blocked", "content_filter"), ("refusal", "I cannot help")])
def test_a_block_is_named(provider, end, reason):
    provider.reply(end=end)
    provider.reply(end=end)
    with pytest.raises(InvalidReply, match=reason):
        provider.open().choose(ASKED, COLOURS)


def test_an_empty_account_is_not_waited_for(provider):
    provider.refuse(429, "You exceeded your current quota", extra={"code": "insufficient_quota"})
    with pytest.raises(ServiceError, match="quota is used up"):
        provider.open().choose(ASKED, COLOURS)
    assert len(provider.chats) == 1


def test_a_prompt_that_the_server_cut_silently_is_an_error(provider, monkeypatch):
    monkeypatch.setenv("FACTWALK_MODEL_CONTEXT", "32000")
    provider.reply('{"answer": "red"}', read=2048)
    with pytest.raises(InputError, match="read only 2,048 tokens"):
        provider.open().choose(Prompt("red green " * 3000), COLOURS)


def test_the_reason_behind_a_router_reaches_the_user(provider):
    raw = '{"error": {"message": "This region is closed"}}'
    provider.refuse(400, "Provider returned error", extra={"metadata": {"raw": raw}})
    with pytest.raises(ServiceError, match="HTTP 400: This region is closed"):
        provider.open().choose(ASKED, COLOURS)


def test_a_server_that_refuses_bounds_gets_a_strict_schema_without_them(provider):
    refusal = provider.refusal(400, "response_format: For 'array' type, property 'maxItems' is not supported")
    provider.rule = lambda chat: "'maxItems'" in str(chat.schema) and refusal
    tags = {"type": "array", "items": {"type": "string"}, "maxItems": 2}
    assert provider.open().fill(ASKED, {"type": "object", "properties": {"tags": tags}}) == {"tags": ["text"]}
    assert provider.chats[1].body["response_format"]["json_schema"]["strict"]
    assert provider.chats[1].schema["properties"]["tags"]["description"] == "At most 2 items."
