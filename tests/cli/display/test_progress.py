from functools import partial
from itertools import count
from types import SimpleNamespace

from factwalk.cli.display.progress import showing_progress
from factwalk.progress import Progress


def report():
    with showing_progress() as progress:
        progress(Progress("Fetching [red]3 GB\x07"))
        for done in range(1, 301):
            progress(Progress("Downloading [red]", done * 10**7, 3 * 10**9, "bytes"))
        progress(Progress("Importing", 1200, None, "rows"))


def test_log_is_short_and_on_standard_error(capsys, monkeypatch):
    clock = SimpleNamespace(monotonic=partial(next, count(step=1 / 16)))
    monkeypatch.setattr("factwalk.cli.display.progress.time", clock)
    report()
    out, err = capsys.readouterr()
    assert out == ""
    assert err.splitlines() == [
        "Fetching [red]3 GB\ufffd",
        "Downloading [red]…",
        "Downloading [red]: 1.6 GB of 3.0 GB",
        "Importing…",
    ]


def test_terminal_gets_a_bar(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    report()
    out, err = capsys.readouterr()
    assert out == ""
    assert all(part in err for part in ("Downloading [red]", "━", "3.0 GB of 3.0 GB", "1,200 rows"))
    assert "\x07" not in err
