import gc
import importlib
import os
import shutil
import socket
import tempfile
from pathlib import Path

import pytest

from factwalk import open_model
from factwalk.addresses.models import MODEL_OPENERS
from factwalk.models.base import Choice, Model
from factwalk.models.recording import RecordedModel

# With these, a test could reach the developer's own server or spend their key.
_SETTING_PREFIXES = ("FACTWALK_", "OLLAMA_", "OPENAI_", "GEMINI_", "GOOGLE_")
# Rich and Typer would colour or wrap captured output under these.
_TERMINAL_VARIABLES = ("FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE", "COLUMNS", "LINES")
# Each line's files share something that is slow to start, so one worker runs them all.
_SHARING = (
    ("page/",),
    ("graphs/neo4j/",),
    ("graphs/sparql/", "graphs/wikidata/"),
    # Work is dealt out by its number of tests. Alone, the last two would be left to the end, and are long.
    (
        "models/local/test_model.py",
        "models/encoders/test_embedder.py",
        "test_example_plugin.py",
        "test_first_use.py",
    ),
)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    from xdist.scheduler import LoadFileScheduling

    class Scheduling(LoadFileScheduling):
        def _split_scope(self, nodeid):
            file = nodeid.partition("::")[0].removeprefix("tests/")
            return next((group[0] for group in _SHARING if file.startswith(group)), file)

    return Scheduling(config, log) if config.getvalue("dist") == "loadfile" else None


def pytest_collection_finish():
    # All the libraries are loaded by now, and each full collection would go through them again.
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def _settings_of_the_session(tmp_path_factory):
    """Keeps fixtures of wider scope, too, away from the developer's own settings and home."""
    with pytest.MonkeyPatch.context() as patch:
        for variable in list(os.environ):
            if variable.startswith(_SETTING_PREFIXES) or variable in _TERMINAL_VARIABLES:
                patch.delenv(variable)
        patch.setenv("FACTWALK_HOME", str(tmp_path_factory.mktemp("session-home")))
        yield


@pytest.fixture(scope="session")
def _places(tmp_path_factory):
    """`mktemp` lists the whole base folder at each call, so the folders of every test are kept out of it."""
    return tmp_path_factory.mktemp("places")


@pytest.fixture(autouse=True)
def factwalk_home(_places, monkeypatch):
    """An empty FACTWALK_HOME for each test, and a working folder without a factwalk.toml."""
    home = Path(tempfile.mkdtemp(prefix="home", dir=_places))
    monkeypatch.setenv("FACTWALK_HOME", str(home))
    monkeypatch.chdir(tempfile.mkdtemp(prefix="cwd", dir=_places))
    return home


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr("factwalk.external.retries.BACKOFF", (0.01, 0.01, 0.01))


@pytest.fixture(scope="session")
def needs_server():
    """`needs_server(name, available, how_to_install)` skips tests whose server is missing, or fails in CI."""

    def require(name, available, how_to_install="run `make servers`"):
        if available:
            return
        message = f"{name} is not installed. To test against it, {how_to_install}."
        if os.environ.get("CI", "").lower() in ("true", "1"):
            pytest.fail(message, pytrace=False)
        pytest.skip(message)

    return require


@pytest.fixture(scope="session")
def free_port():
    """`free_port()` is a loopback port that nothing listens on."""

    def find():
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            return probe.getsockname()[1]

    return find


@pytest.fixture
def plugin(tmp_path_factory, monkeypatch):
    """Installs tests/plugin, for subprocesses too: the graph `tiny`, models `scripted:…`, method `recite`."""
    source, site = Path(__file__).with_name("plugin"), tmp_path_factory.mktemp("site")
    metadata = site / "scripted_plugin-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: scripted-plugin\nVersion: 1.0\n")
    shutil.copy(source / "entry_points.txt", metadata)
    for folder in (source, site):
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    module = importlib.import_module("scripted_plugin")
    module.opened.clear()
    return module


@pytest.fixture
def scripted(plugin, monkeypatch):
    """The plugin, with its graph, model and method as the settings."""
    for setting, value in {"GRAPH": "tiny", "MODEL": "scripted:Zürich", "METHOD": "recite"}.items():
        monkeypatch.setenv(f"FACTWALK_{setting}", value)
    return plugin


@pytest.fixture
def use_model(monkeypatch):
    """`use_model(model)` makes it the model of the settings."""

    def use(model):
        monkeypatch.setitem(MODEL_OPENERS, "given", lambda *_: model)
        monkeypatch.setenv("FACTWALK_MODEL", f"given:{model.name}")
        return model

    return use


@pytest.fixture(scope="module")
def real_replies(request):
    """The default model as it was recorded for this test module. `make record` asks the model itself."""
    path = request.path.with_suffix(".jsonl")
    with pytest.MonkeyPatch.context() as patch:
        if home := os.environ.get("RECORD_WITH_HOME"):
            patch.setenv("FACTWALK_HOME", home)
            path.unlink(missing_ok=True)
        model = RecordedModel(path, open_model() if home else None, "make record")
    # Its vectors differ a little between machines, and would change the order of a prompt's lines.
    model.embedder = None
    with model:
        yield model


class PathPicker(Model):
    """A small model that picks the first sample with all of `means`. `other` gets other prompts."""

    reading_budget, wants_embedder = 900, False

    def __init__(self, *means, kind="SELECT", other=None):
        self.means, self.kind, self.other = means, kind, other

    def generate(self, prompt, max_tokens, schema):
        is_walks = any(word in prompt.system for word in ("database fields", "placeholder"))
        return iter([""]) if is_walks or not self.other else self.other.generate(prompt, max_tokens, schema)

    def choose(self, prompt, options):
        if self.kind in options:
            return Choice(options.index(self.kind))
        if options[0] == "1":
            fits = [all(part in sample for part in self.means) for sample in prompt.user.split("\n\n")[:-1]]
            return Choice([*fits, True].index(True))
        is_walks = prompt.system.startswith(("Answer from the facts alone", 'Reply "both', "Name the time"))
        return Choice(0) if is_walks or not self.other else self.other.choose(prompt, options)


@pytest.fixture(scope="session")
def path_picker():
    return PathPicker
