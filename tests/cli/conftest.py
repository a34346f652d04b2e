import io
import sys
from types import SimpleNamespace

import pytest

from factwalk.cli import main


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command line in this process, and gives its `status`, `out` and `err`."""

    def run(*args, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
        with pytest.raises(SystemExit) as exited:
            main([str(arg) for arg in args])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=exited.value.code, out=out, err=err)

    return run
