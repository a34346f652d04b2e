import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import factwalk

FACTWALK = [sys.executable, "-m", "factwalk"]


def test_version(cli):
    assert cli("--version").out == f"factwalk {factwalk.__version__}\n"


def test_a_second_value_for_a_single_flag_is_not_dropped_silently(cli, scripted):
    assert "takes one" not in cli("ask", "q", "--strict", "--no-strict", "--depth", "2").err
    result = cli("ask", "q", "--depth", "0", "--depth=2")
    assert result.status == 0
    assert "ask takes one --depth, so only the last counts." in result.err


def imported_by(*args):
    command = [sys.executable, "-X", "importtime", "-m", "factwalk", *args]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}


def test_a_graph_that_is_already_imported_is_read_without_numpy(cli):
    assert cli("info").status == 0
    assert "numpy" not in imported_by("query", "SELECT count(*) FROM person")


def test_runs_are_listed_without_numpy():
    assert "numpy" not in imported_by("runs")


def test_help_imports_nothing_heavy():
    imported = imported_by("--help")
    assert "typer" in imported
    assert not imported & {"pydantic", "numpy", "sqlite3", "huggingface_hub", "onnxruntime"}


def test_reference_is_current():
    script = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "update_cli.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["current_page"](), "Run `make docs`."


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["ask", ""], 2, "The question is empty"),
        (["ask", "q", "--model", "oracle:x", "--graph", "not-opened.db"], 2, "Unknown kind of model"),
        (["ask", "q", "--graph", "\x1b[2J[red].db"], 2, "[2J[red].db does not exist"),
        (["ask", "q", "--depth", "deep"], 2, "--depth"),
        (["ask", "q", "--\x1b[2J"], 2, "No such option"),
        (["ask"], 2, "QUESTION"),
        (["fly"], 2, "No such command"),
        (["chat", "--width", "0"], 2, "The width is 0"),
        (["ask", "fail"], 1, "The model is down."),
        (["ask", "disk"], 1, "No space left on device: model.bin"),
        (["ask", "crash"], 1, "Unexpected KeyError: 'oops'. Run again with --debug"),
    ],
)
def test_failure_is_one_message(cli, scripted, args, status, message):
    result = cli(*args, "--json")
    assert (result.status, result.out) == (status, "")
    assert message in result.err
    assert result.err.count("Error: ") == 1 + message.count("Error: ")
    assert "Traceback" not in result.err
    assert "\x1b" not in result.err


@pytest.mark.parametrize("args", [["ask", "crash", "--debug"], ["--debug", "ask", "crash"]])
def test_debug_shows_the_traceback(cli, scripted, args):
    result = cli(*args)
    assert result.status == 1
    assert "scripted_plugin.py" in result.err


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_closed_pipe_is_quiet(scripted, flags):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        done = subprocess.run([*FACTWALK, "ask", "q", *flags], stdout=pipe, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert done.stderr.strip().endswith(b"thinking about q")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_full_disk_behind_standard_output(scripted):
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*FACTWALK, "ask", "q", "--json"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith(b"Error: No space left on device")


def test_ascii_locale(scripted):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "ascii"}
    done = subprocess.run(
        [*FACTWALK, "ask", "Größe?".encode(), "--model", "scripted:Bern"],
        env=os.environ | ascii_only,
        capture_output=True,
        encoding="ascii",
    )
    assert done.returncode == 0
    assert r"thinking about Gr\xf6\xdfe?" in done.stderr
    assert r"Ada -lives in-> Z\xfcrich" in done.stdout
