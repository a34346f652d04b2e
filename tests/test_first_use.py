"""From an empty home to an answer, with the real 135M model."""

import json
import os
import subprocess
import sys

MODEL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"


def ask(question, **environment):
    command = [sys.executable, "-m", "factwalk", "ask", question, "--model", MODEL, "--json"]
    environment["PYTHONIOENCODING"] = "utf-8"
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


def test_download_convert_answer_and_then_work_offline(tmp_path, free_port):
    empty_cache = {"HF_HUB_CACHE": str(tmp_path / "hub")}
    answer, progress = ask("Who is the spouse of Barack Obama?", **empty_cache)
    assert " MB" in progress
    # So small a model may be unsure.
    readings = [set(reading["values"]) for reading in (answer, *answer["alternatives"])]
    assert {"Michelle Obama"} in readings

    again, _ = ask(answer["question"], HF_ENDPOINT=f"http://127.0.0.1:{free_port()}", **empty_cache)
    assert (again["values"], again["alternatives"]) == (answer["values"], answer["alternatives"])
    assert again["usage"]["output_tokens"] > 0
