import os

import pytest

# Rich and Typer would colour or wrap captured output under these.
_TERMINAL_VARIABLES = ("FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE", "COLUMNS", "LINES")


@pytest.fixture(autouse=True, scope="session")
def _settings_of_the_session(tmp_path_factory):
    """Keeps fixtures of wider scope, too, away from the developer's own settings and home."""
    with pytest.MonkeyPatch.context() as patch:
        for variable in list(os.environ):
            if variable.startswith("FACTWALK_") or variable in _TERMINAL_VARIABLES:
                patch.delenv(variable)
        patch.setenv("FACTWALK_HOME", str(tmp_path_factory.mktemp("session-home")))
        yield


@pytest.fixture(autouse=True)
def factwalk_home(tmp_path_factory, monkeypatch):
    """An empty FACTWALK_HOME for each test, and a working folder without a factwalk.toml."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("FACTWALK_HOME", str(home))
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))
    return home
