import json
import signal
import subprocess
import sys

import pytest


def test_steps_then_answer_plan_and_facts(cli, scripted):
    result = cli("ask", "Where does Ada live?")
    assert result.status == 0
    assert result.err.splitlines()[:3] == [
        "Start   “ada” → Ada (Person)",
        "Step 1  2 options: Ada → lives in · Ada → knows",
        "        ✓ Ada → lives in  1 fact",
    ]
    rows = result.out.splitlines()
    assert rows[:2] == ["✓ From the graph", "She lives in Zürich."]
    assert "Plan    Ada → lives in" in rows
    assert "Facts   Ada ─lives in→ Zürich  (since: 1990)" in rows


def test_json_and_flags(cli, scripted):
    flags = ["--depth", 2, "--width", 1, "--strict", "--seed", "ada", "--seed", "zurich", "--json"]
    result = cli("ask", "q", *flags)
    answer = json.loads(result.out)
    assert answer["notes"][1:] == ["depth=2 width=1 strict=True", "seeds=['ada', 'zurich']"]
    assert answer["evidence"][0]["object"] == "Zürich"
    assert answer["usage"]["model_calls"] == 1
    assert "Step 1" in result.err


def test_json_carries_any_text_in_harmless_ascii(cli, scripted):
    text = "東京\x1b[2J\x9b\x7f\u202e"
    out = cli("ask", "q", "--model", f"scripted:{text}", "--json").out
    assert out.isascii()
    assert out.replace("\n", "").isprintable()
    assert json.loads(out)["values"] == [text]


def test_flag_turns_a_setting_off(cli, scripted, monkeypatch):
    monkeypatch.setenv("FACTWALK_STRICT", "true")
    assert "strict=True" in cli("ask", "q").out
    assert "strict=False" in cli("ask", "q", "--no-strict").out


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_steps_appear_before_the_end_and_ctrl_c_stops(scripted):
    command = [sys.executable, "-m", "factwalk", "ask", "hang", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert any(b"thinking about hang" in row for row in process.stderr)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=30)
    assert (process.returncode, out) == (130, b"")
    assert b"Traceback" not in err
