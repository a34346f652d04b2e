"""Thinking is set as each model takes it, and thoughts stay out of replies."""

from dataclasses import replace

import pytest

from factwalk import InvalidReply, ServiceError
from factwalk.models.base import Prompt, Reply

ASKED = Prompt("Is grass red or green?")
COLOURS = ["red", "green"]
INLINE = pytest.mark.parametrize("scheme", ["ollama", "openai"])


@INLINE
@pytest.mark.parametrize(
    "pieces", [["<th", "ink>Red?", "</thi", "nk>\n\n", "Green"], ["Red? ", "No.</", "think>", " Green"]]
)
def test_thoughts_in_the_text_are_left_out(provider, pieces):
    model = provider.open()
    for _ in range(2):
        provider.reply(*pieces)
        assert "".join(model.stream(ASKED)) == "Green"
    provider.reply(*pieces[:-1], '{"answer": "green"}')
    assert model.choose(ASKED, COLOURS).index == 1


@INLINE
def test_a_tag_in_a_value_is_text(provider):
    provider.reply('{"a": "</think>"}')
    assert provider.open().fill(ASKED, {"type": "object"}) == {"a": "</think>"}


@INLINE
@pytest.mark.parametrize("opening", ["<think>", ""])
def test_thoughts_that_are_cut_off_are_never_the_reply(provider, opening):
    model = provider.open()
    provider.reply(opening, "The user asks", end="length")
    if not opening:
        provider.reply("Easy.</think>OK")
    provider.reply(opening, "The user asks.</think>Green")
    assert model.write(ASKED, 8) == Reply("Green")
    assert provider.chats[-1].limit > 3000
    for _ in range(2):
        provider.reply(opening, "The user asks", end="length")
    with pytest.raises(InvalidReply, match="used up its tokens"):
        model.write(ASKED, 8)


def test_a_reply_that_thoughts_cut_short_is_asked_for_with_room(provider):
    provider.reply("Gr", end="length", thoughts=7)
    provider.reply("Green", thoughts=90)
    assert provider.open().write(ASKED, 8) == Reply("Green")


def sent(chat):
    config = chat.body.get("generationConfig", {}).get("thinkingConfig", {})
    return next(iter(config.values()), chat.body.get("think", chat.body.get("reasoning_effort")))


@pytest.mark.parametrize(
    ("scheme", "name", "value"),
    [
        ("ollama", "gpt-oss:20b", "low"),
        ("openai", "gpt-5-mini", "minimal"),
        ("openai", "gpt-5.1", "none"),
        ("openai", "gpt-4.1", None),
        ("gemini", "gemini-flash-latest", "MINIMAL"),
        ("gemini", "gemini-3.1-pro-preview", "LOW"),
    ],
)
def test_the_profile_says_how_a_model_takes_thinking(provider, name, value):
    provider.model = name
    model = provider.open(name)
    model.choose(ASKED, COLOURS)
    model.profile = model.profile.overridden(["thinking=high"])
    model.choose(ASKED, COLOURS)
    assert [sent(provider.chats[0]), sent(provider.chats[1]).lower()] == [value, "high"]


@pytest.mark.parametrize("scheme", ["gemini"])
@pytest.mark.parametrize(("refused", "schema_too"), [([0], False), ([0, "MINIMAL"], True), ([], True)])
def test_a_refusal_without_a_reason_is_traced_to_its_cause(provider, refused, schema_too):
    bare = provider.refusal(400, "Request contains an invalid argument.")
    provider.rule = lambda chat: (sent(chat) in refused or (schema_too and chat.schema)) and bare
    model = provider.open()
    for _ in range(2):
        provider.chats.clear()
        provider.reply('{"answer": "red"}')
        assert model.choose(ASKED, COLOURS).index == 0
    assert [sent(chat) for chat in provider.chats] == [[0, "MINIMAL", "LOW"][len(refused)]] * (1 + schema_too)
    provider.rule = lambda chat: bare
    with pytest.raises(ServiceError, match="invalid argument"):
        model.choose(ASKED, COLOURS)


@pytest.mark.parametrize("scheme", ["ollama"])
def test_thinking_is_turned_on_where_the_schema_needs_it(provider):
    provider.rule = lambda chat: None if chat.body["think"] else provider.reply("It is green, I think.")
    model = provider.open()
    assert [model.choose(ASKED, COLOURS).index for _ in range(2)] == [1, 1]
    model.write(ASKED)
    assert [chat.body["think"] for chat in provider.chats] == [False, True, True, False]


@pytest.mark.parametrize("scheme", ["openai"])
def test_a_budget_that_is_refused_as_too_small_or_too_large_is_changed(provider):
    def rule(chat):
        if chat.limit < 500:
            return provider.refusal(400, "Could not finish: max_tokens or model output limit was reached.")
        return chat.limit > 2048 and provider.refusal(400, "max_tokens must be at most 2048")

    provider.rule = rule
    model = provider.open()
    assert [model.choose(replace(ASKED, seed=n), COLOURS).index for n in range(2)] == [1, 1]
    assert len(provider.chats) == 4
