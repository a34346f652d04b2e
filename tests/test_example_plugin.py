"""Installs examples/plugin and uses it as its author would."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[1] / "examples" / "plugin"


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    site = tmp_path_factory.mktemp("example-site")
    # One home for all runs, so that the embedder is fetched once.
    variables = {"PYTHONPATH": str(site), "FACTWALK_HOME": str(tmp_path_factory.mktemp("example-home"))}

    def run(*arguments):
        command = [sys.executable, "-B", "-m", *map(str, arguments)]
        done = subprocess.run(
            command, env=os.environ | variables, capture_output=True, text=True, errors="replace"
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check")
    run("pip", "install", *offline, "--target", site, EXAMPLE)
    return run


def test_it_passes_both_contract_suites(python):
    output = python("pytest", "-v", "-p", "no:cacheprovider", EXAMPLE / "tests")
    for suite in ("TestJsonGraph", "TestOverlapModel"):
        assert len(re.findall(rf"{suite}::\S+ PASSED", output)) >= 15


def test_its_graph_and_model_answer_a_question(python):
    parts = ("--graph", f"json:{EXAMPLE / 'rivers.json'}", "--model", "overlap:toy")
    answer = json.loads(python("factwalk", "ask", "Which river flows through Vienna?", *parts, "--json"))
    assert (answer["values"], answer["grounded"]) == (["Danube"], True)
