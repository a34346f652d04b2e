"""What holds for every provider, through its real client."""

import base64
import json
import logging
import threading
import traceback

import pytest

from factwalk import Cancelled, InputError, InvalidReply, ServiceError
from factwalk.cli import main
from factwalk.metering import Meter
from factwalk.models.base import Prompt
from factwalk.models.remote.model import RemoteModel

ASKED = Prompt("Is grass red or green?")
COLOURS = ["red", "green"]
RED = '{"answer": "red"}'
NAMES = {"ollama": "Ollama", "gemini": "Gemini", "openai": "OpenAI-compatible server"}


def choose(model):
    with Meter().running() as meter:
        return COLOURS[model.choose(ASKED, COLOURS).index], meter.usage


def fails(provider, call, match):
    """It is the service's failure, named, and not one that a method may answer around."""
    with pytest.raises(ServiceError, match=match) as caught:
        call()
    assert not isinstance(caught.value, InvalidReply)
    assert f"{NAMES[provider.scheme]} at http://127.0.0.1:" in str(caught.value)


def test_usage_is_the_servers_own(provider):
    provider.reply('{"answer"', ': "red"}', read=77)
    answer, usage = choose(provider.open())
    assert (answer, usage.model_calls, usage.input_tokens, usage.output_tokens) == ("red", 1, 77, 2)
    assert usage.cached_tokens == (0 if provider.scheme == "ollama" else 10)


def test_text_arrives_before_the_reply_ends_and_is_counted_if_left_there(provider):
    provider.reply("A first reply shows that the model keeps no thoughts in its text.")
    provider.reply(" \n", " Green", end="hang")
    (model := provider.open()).write(ASKED)
    with Meter().running() as meter:
        pieces = model.stream(ASKED)
        assert next(pieces) == "Green"
        pieces.close()
    assert meter.usage.input_tokens > 0 < meter.usage.output_tokens


@pytest.mark.parametrize(
    "first",
    [
        [['{"answer": "re'], "length"],
        [[], "stop"],
        [['{"answer": "pink"}'], "stop"],
        [["{", " " * 300], "hang"],
    ],
    ids=["cut off", "empty", "invalid", "endless white space"],
)
def test_an_unusable_reply_is_counted_and_asked_again_within_a_bound(provider, first):
    model = provider.open()
    provider.reply(*first[0], end=first[1])
    provider.reply(RED)
    answer, usage = choose(model)
    assert (answer, usage.model_calls, usage.instruction_errors) == ("red", 2, 1)
    assert provider.chats[1].limit >= 2 * provider.chats[0].limit
    for _ in range(3):
        provider.reply(*first[0], end=first[1])
    with pytest.raises(InvalidReply, match=model.name):
        choose(model)
    assert len(provider.chats) == 4


def test_a_server_that_ignores_the_schema_is_told_it_in_words(provider):
    provider.reply("It is red.")
    provider.reply(f"```json\n{RED}\n```")
    assert choose(provider.open())[0] == "red"
    assert '"enum": ["red", "green"]' in provider.chats[1].texts[-1]


def test_empty_text_is_asked_again_once(provider):
    model = provider.open()
    for pieces in ([], ["Green"], [], []):
        provider.reply(*pieces)
    with Meter().running() as meter:
        assert "".join(model.stream(ASKED)) == "Green"
        with pytest.raises(InvalidReply, match="empty reply"):
            list(model.stream(ASKED))
    assert (meter.usage.model_calls, meter.usage.instruction_errors) == (4, 3)


def test_a_model_that_thinks_gets_room_for_it_from_then_on(provider):
    model = provider.open()
    provider.reply(end="length", thoughts=30)
    assert [choose(model)[1].instruction_errors for _ in range(2)] == [0, 0]
    assert provider.chats[0].limit < 100 < 3000 < provider.chats[2].limit


def test_a_server_that_ignores_the_token_limit_is_cut_off(provider):
    provider.reply(*["word "] * 400, end="hang")
    assert len("".join(provider.open().stream(ASKED, 4))) < 400


def test_a_prompt_that_cannot_fit_is_not_sent(provider, monkeypatch):
    monkeypatch.setenv("FACTWALK_MODEL_CONTEXT", "300")
    model = provider.open()
    with pytest.raises(InputError, match=r"no room for a reply in the 300.*FACTWALK_MODEL_CONTEXT"):
        list(model.stream(Prompt("1234567890" * 30)))
    list(model.stream(Prompt("1234567890" * 28)))
    assert provider.chats[0].limit <= 20
    assert model.reading_budget == 150


def test_a_rate_limit_is_waited_out_for_as_long_as_the_server_says(provider):
    provider.refuse(429, "Slow down", headers={"Retry-After": "0.3"})
    answer, usage = choose(provider.open())
    assert (answer, usage.model_calls, usage.instruction_errors) == ("green", 1, 0)
    assert provider.chats[1].time - provider.chats[0].time >= 0.3


def test_a_delay_beyond_the_timeout_fails_at_once_and_is_named(provider):
    provider.refuse(429, "Slow down", headers={"Retry-After": "3600"})
    fails(provider, lambda: choose(provider.open()), "limiting the rate.*in 3,600 s")
    assert len(provider.chats) == 1


def test_a_long_wait_is_announced_and_can_be_cancelled(provider):
    provider.refuse(429, "Slow down", headers={"Retry-After": "90"})
    with Meter().running() as meter, pytest.raises(Cancelled):
        model = provider.open(progress=lambda notice: "waiting 90 s" in notice.task and meter.cancel.set())
        model.choose(ASKED, COLOURS)


def test_an_overloaded_server_is_tried_a_few_times(provider):
    model = provider.open()
    provider.refuse(503, "The queue is full", times=2)
    provider.reply(end="drop")
    assert choose(model)[0] == "green"
    provider.refuse(503, "The queue is full", times=9)
    fails(provider, lambda: choose(model), "HTTP 503: The queue is full")
    assert len(provider.chats) == 8


@pytest.mark.parametrize("end", ["drop", "vanish", "error"])
def test_a_reply_that_breaks_off_is_never_taken_for_a_whole_one(provider, end):
    model = provider.open()
    for _ in range(4):
        provider.reply("Gre", end=end)
    fails(provider, lambda: list(model.stream(ASKED)), "broke off|runner has stopped")
    provider.reply(RED, end=end)
    fails(provider, lambda: choose(model), "broke off")


def test_a_page_in_place_of_a_reply_is_the_servers_failure(provider):
    provider.script.append(b"<html>Sign in to this network</html>")
    fails(provider, lambda: choose(provider.open()), f"cannot read.*{provider.url_variable}")


def test_a_silent_server_times_out(provider, monkeypatch):
    monkeypatch.setenv("FACTWALK_MODEL_TIMEOUT", "1")
    provider.reply(end="hang")
    fails(provider, lambda: choose(provider.open()), "timed out.*FACTWALK_MODEL_TIMEOUT")


def test_waiting_for_the_server_can_be_cancelled(provider):
    model = provider.open()
    provider.reply(end="hang")
    with Meter().running() as meter, pytest.raises(Cancelled):
        threading.Thread(target=lambda: provider.hanging.wait(30) and meter.cancel.set()).start()
        model.choose(ASKED, COLOURS)


def test_a_server_that_is_down_is_named(provider):
    provider.shutdown()
    provider.server_close()
    fails(provider, provider.open, f"Cannot reach.*{provider.url_variable}")


def test_a_wrong_name_fails_at_once(provider):
    with pytest.raises(InputError, match="has no model 'heron'"):
        choose(provider.open("heron"))
    assert len(provider.headers) <= 2


def test_a_wrong_key_fails_at_once_and_is_not_shown(provider, monkeypatch):
    monkeypatch.setenv(provider.key_variable, "wrongly-typed-1234")
    with pytest.raises(InputError, match=f"did not accept the key.*{provider.key_variable}") as caught:
        provider.open()
    assert "wrongl" not in "".join(traceback.format_exception(caught.value))
    assert len(provider.headers) == 1


def test_a_key_that_the_server_repeats_reaches_no_error_or_log(provider, caplog):
    caplog.set_level(logging.DEBUG)
    provider.refuse(400, f"Cannot use {provider.key} today")
    with pytest.raises(ServiceError, match="Cannot use … today") as caught:
        choose(provider.open())
    assert provider.key not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_a_login_in_the_url_is_sent_and_not_shown(provider, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv(provider.url_variable, provider.url.replace("//", "//ada:open%40sesame@"))
    if provider.scheme != "gemini":
        provider.key = base64.b64encode(b"ada:open@sesame").decode()
    provider.refuse(418, "open@sesame is no password")
    with pytest.raises(ServiceError, match="HTTP 418") as caught:
        choose(provider.open())
    assert base64.b64decode(provider.headers[-1]["authorization"].split()[1]) == b"ada:open@sesame"
    assert "sesame" not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_a_redirect_is_not_followed_with_the_key(provider):
    provider.refuse(307, "Moved", headers={"Location": f"{provider.url}/elsewhere"})
    fails(provider, lambda: choose(provider.open()), f"HTTP 307.*{provider.url_variable}")
    assert len(provider.headers) == 2


def test_nothing_about_this_machine_is_sent(provider):
    choose(provider.open())
    for headers in provider.headers:
        assert headers["user-agent"] == "factwalk"
        assert {name for name in headers if name.startswith("x-")} <= {"x-goog-api-key", "x-server-timeout"}


@pytest.mark.parametrize("about", ["missing", "garbled"])
def test_a_gateway_that_only_passes_chats_on_will_do(provider, about):
    provider.about = provider.refusal(404, "No such route") if about == "missing" else b"<html>"
    assert choose(provider.open())[0] == "green"


def test_a_refused_schema_is_put_in_words_for_that_call_only(provider):
    model = provider.open()
    provider.refuse(400, "Invalid schema: too many states")
    provider.reply(RED)
    assert choose(model)[0] == "red"
    choose(model)
    assert [bool(chat.schema) for chat in provider.chats] == [True, False, True]
    assert '"enum"' in provider.chats[1].texts[-1]


def test_any_text_is_sent_as_text(provider):
    text = '"quoted" \\ {braces} AND\nnew line 東京'
    list(provider.open().stream(Prompt(f"{text} \ud800", "Be brief.", (("a", "b"),)), 1))
    assert provider.chats[0].texts == ["Be brief.", "a", "b", f"{text} ?"]


def test_the_embedder_is_added_or_its_absence_said_once(provider, hub, monkeypatch):
    monkeypatch.setattr(RemoteModel, "wants_embedder", True)
    heard, hub.status = [], 404
    model = provider.open(progress=heard.append)
    assert (model.embedder, choose(model)[0]) == (None, "green")
    assert ["without the embedder" in notice.task for notice in heard] == [True]
    hub.status = None
    assert provider.open().embedder.embed(["grass"]).shape == (1, 384)


@pytest.mark.parametrize("method", ["walk", "io", "formatog"])
def test_the_command_line_exits_with_1_and_no_answer(provider, method, capsys):
    for _ in range(4):
        provider.reply("{", end="drop")
    model = f"{provider.scheme}:{provider.model}"
    with pytest.raises(SystemExit, match="1"):
        main(["ask", "Who wrote Emma?", "--model", model, "--method", method, "--json", "--debug"])
    out, err = capsys.readouterr()
    assert (out, NAMES[provider.scheme] in err, provider.key in err) == ("", True, False)


def test_an_evaluation_keeps_no_secret(provider, tmp_path):
    (tmp_path / "q.jsonl").write_text(json.dumps({"id": "1", "question": "Who wrote Emma?"}))
    provider.refuse(400, f"Cannot use {provider.key}")
    model = f"{provider.scheme}:{provider.model}"
    with pytest.raises(SystemExit):
        main(["eval", str(tmp_path / "q.jsonl"), "--out", str(tmp_path), "--model", model, "--method", "io"])
    written = b"".join(path.read_bytes() for path in tmp_path.iterdir() if path.is_file())
    assert (len(provider.chats), model.encode() in written, provider.key.encode() in written) == (
        1,
        True,
        False,
    )


@pytest.mark.parametrize("scheme", ["ollama", "openai"])
def test_a_choice_has_probabilities_where_the_server_gives_them(provider):
    rivals = {"dark": {"dark": 0.6, "red": 0.2, "Hm": 0.2}, " green": {" green": 0.8, " blue": 0.2}}
    provider.reply('{"answer":', ' "', "dark", " green", '"}', rivals=rivals)
    model, options = provider.open(), ["red", "dark blue", "dark green", "pink"]
    choice = model.choose(ASKED, options)
    assert (choice.index, choice.confidence) == (2, pytest.approx(0.8))
    assert choice.probabilities == pytest.approx((0.25, 0.15, 0.6, 0))
    refusal = provider.refusal(403, "You are not allowed to request logprobs from this model")
    provider.rule = lambda chat: "logprobs" in chat.body and refusal
    assert [model.choose(ASKED, options).probabilities for _ in range(2)] == [None, None]
    assert len(provider.chats) == 4
