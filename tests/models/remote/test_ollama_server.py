"""Both routes of a real Ollama server, with SmolLM2-135M."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from factwalk import InputError, open_model
from factwalk.metering import Meter
from factwalk.models.base import Prompt
from factwalk.models.weights.downloads import Repository
from factwalk.progress import ignore_progress
from factwalk.testing.model_contract import ModelContract

FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")
# Its threads spin while they wait for each other, which on a busy machine is far slower than one alone.
MODELFILE = "FROM .\nPARAMETER num_thread 1\nPARAMETER num_ctx 1024\n"


@pytest.fixture(scope="module")
def host(needs_server, free_port, tmp_path_factory):
    program = shutil.which("ollama", path=Path(sys.prefix, "ollama", "bin")) or shutil.which("ollama")
    needs_server("Ollama", program)
    folder, port = tmp_path_factory.mktemp("ollama"), free_port()
    checkpoint = folder / "checkpoint"
    checkpoint.mkdir()
    fetched = Repository("HuggingFaceTB/SmolLM2-135M-Instruct").fetch(
        FILES, folder / "parts", ignore_progress
    )
    for name, path in fetched.items():
        shutil.copyfile(path, checkpoint / name)
    (checkpoint / "Modelfile").write_text(MODELFILE)
    variables = {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_MODELS": str(folder / "models")}
    variables |= {"OLLAMA_NO_CLOUD": "1", "HOME": str(folder), "USERPROFILE": str(folder)}
    log = folder / "log"
    with log.open("wb") as output:
        how = {"env": os.environ | variables, "cwd": checkpoint, "stdout": output, "stderr": output}
        server = subprocess.Popen([program, "serve"], **how)
        try:
            assert listens(port, server), log.read_text(errors="replace")
            created = subprocess.run([program, "create", "smol"], timeout=300, **how)
            assert created.returncode == 0, log.read_text(errors="replace")
            yield variables["OLLAMA_HOST"]
        finally:
            server.terminate()
            server.wait(60)
    shutil.rmtree(folder, ignore_errors=True)


def listens(port, server):
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return True
        time.sleep(0.1)
    return False


@pytest.fixture
def model(host, scheme, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", host)
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://{host}/v1")
    with open_model(f"{scheme}:smol") as model:
        yield model


@pytest.mark.parametrize("scheme", ["ollama", "openai"])
class TestRoutes(ModelContract):
    @pytest.fixture(autouse=True)
    def _after_its_first_cut_reply(self, model):
        """That one also pays for a probe of whether the server leaves thoughts in its replies."""
        model.write(Prompt("Tell a long story."), 2)

    def test_a_wrong_name_says_so(self, model, scheme):
        with pytest.raises(InputError, match="has no model 'heron'"), open_model(f"{scheme}:heron") as other:
            other.choose(Prompt("Yes or no?"), ["yes", "no"])

    def test_a_choice_has_probabilities(self, model):
        shares = model.choose(Prompt("Is grass red or green?"), ["red", "green"]).probabilities
        assert 0 < min(shares) < max(shares) < 1

    def test_the_schema_holds_the_model_to_an_odd_option_at_the_first_try(self, model):
        option = 'Zürich → "twin" \\ 東京\n{x}'
        with Meter().running() as meter:
            assert model.choose(Prompt("Pick."), [option]).index == 0
        assert meter.usage.instruction_errors == 0


@pytest.mark.parametrize("scheme", ["ollama"])
def test_the_server_refuses_a_prompt_that_our_estimate_let_through(model, monkeypatch):
    assert model.context_size == 1024
    monkeypatch.setattr(model, "count_tokens", lambda text: 1)
    with pytest.raises(InputError, match="prompt is too long"):
        list(model.stream(Prompt("lamp " * 2000), 1))
