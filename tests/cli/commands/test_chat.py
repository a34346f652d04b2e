import json
import os
import select
import signal
import subprocess
import sys

import pytest

CHAT = [sys.executable, "-m", "factwalk", "chat"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT and a pseudo-terminal")


def histories(out):
    return [(answer["question"], answer["notes"][0].removeprefix("history=")) for answer in json.loads(out)]


def test_follow_up_new_and_quit(cli, scripted):
    result = cli("chat", "--json", stdin="one\n\ntwo\r\n/new\nthree\n/quit\nfour\n")
    assert result.status == 0
    assert histories(result.out) == [("one", "[]"), ("two", "['one']"), ("three", "[]")]


def test_piped_questions_are_shown_with_their_answers(cli, scripted):
    out = cli("chat", stdin="one\ntwo").out
    assert out.startswith("> one\n✓ From the graph\nShe lives in Zürich.")
    assert "\n> two\n" in out


def test_no_questions(cli, scripted):
    assert json.loads(cli("chat", "--json").out) == []


@pytest.mark.parametrize(
    ("bad", "message", "status"),
    [
        ("why " * 1000, "Shorten it", 0),
        ("/fly", "no command /fly", 0),
        ("\udcff", "UTF-8", 0),
        ("fail", "The model is down", 1),
        ("crash", "Unexpected KeyError", 1),
    ],
    ids=["long", "command", "bytes", "service", "bug"],
)
def test_chat_outlives_a_bad_question(cli, scripted, bad, message, status):
    result = cli("chat", "--json", stdin=f"one\n{bad}\ntwo\n")
    assert result.status == status
    assert message in result.err
    assert histories(result.out) == [("one", "[]"), ("two", "['one']")]


def wait_for(descriptor, text):
    seen = b""
    while text not in seen:
        assert select.select([descriptor], [], [], 30)[0], f"No {text!r} in {seen!r}"
        more = os.read(descriptor, 1)
        assert more, f"No {text!r} in {seen!r}"
        seen += more


@posix_only
def test_ctrl_c_cancels_the_question_and_keeps_the_conversation(scripted):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*CHAT, "--json"], bufsize=0, **pipes) as process:
        process.stdin.write(b"one\nhang\n")
        wait_for(process.stderr.fileno(), b"thinking about hang")
        process.send_signal(signal.SIGINT)
        wait_for(process.stderr.fileno(), b"Cancelled.")
        out, _ = process.communicate(b"two\n", timeout=30)
    assert process.returncode == 0
    assert histories(out) == [("one", "[]"), ("two", "['one']")]


@posix_only
def test_terminal_edits_lines_and_ctrl_d_leaves(scripted):
    pytest.importorskip("readline")
    keyboard, terminal = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    process = subprocess.Popen(CHAT, env=os.environ | {"TERM": "xterm"}, **streams)
    try:
        wait_for(keyboard, b"> ")
        os.write(keyboard, b"ne\x01o\n")  # Ctrl-A goes back to the start of the line.
        wait_for(keyboard, b"thinking about one")
        wait_for(keyboard, b"\n> ")  # Outside UTF-8, a fact's arrow ends in "> " too.
        os.write(keyboard, b"hang\n")
        wait_for(keyboard, b"thinking about hang")
        process.send_signal(signal.SIGINT)
        wait_for(keyboard, b"\n> ")
        os.write(keyboard, b"two\n")
        wait_for(keyboard, b"history=['one']")
        wait_for(keyboard, b"\n> ")
        os.write(keyboard, b"\x04")
        assert process.wait(30) == 0
    finally:
        process.kill()
        os.close(keyboard)
        os.close(terminal)
