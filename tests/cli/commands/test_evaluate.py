import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("scripted")


@pytest.fixture(autouse=True)
def questions():
    Path("q.csv").write_text("question,answers\nWhere?,Zürich\nfail,Bern\n", encoding="utf-8")


def test_a_plugins_method_runs_beside_ours(cli):
    done = cli(
        "eval", "q.csv", "--out", "run", "--method", "recite", "--method", "io", "--limit", 1, "--json"
    )
    groups = json.loads(done.out)["groups"]
    assert done.status == 0 and "io on scripted:Zürich" in done.err
    assert [(g["method"], g["scores"]["set_f1"]["value"], g["grounded"]["value"]) for g in groups] == [
        ("recite", 1, 1),
        ("io", 1, 0),
    ]


def test_a_failed_question_shows_in_the_status_after_everything_is_written(cli):
    done = cli("eval", "q.csv", "--out", "run")
    assert done.status == 1 and "1 of 2 answers failed" in done.err
    assert "0.50 (0.00 to 1.00)" in done.out and Path("run/report.html").exists()


@pytest.mark.parametrize("flags", [("--limit", 0), ("--repeats", 0), ("--depth", 99), ("--method", "nope")])
def test_bad_flags_leave_no_folder(cli, flags):
    assert cli("eval", "q.csv", "--out", "run", *flags).status == 2
    assert not Path("run").exists()


def test_a_file_is_no_folder(cli):
    done = cli("eval", "q.csv", "--out", "q.csv")
    assert done.status == 2 and "another --out" in done.err


def test_a_blind_run_shows_scores_and_no_question_answer_or_error(cli):
    Path("q.csv").write_text(
        "question,answers,kind\nWhither?,Zürich,easy\nfail,Bern,hard\n", encoding="utf-8"
    )
    run = cli("eval", "q.csv", "--out", "run", "--blind", "--depth", 1, "--depth", 2, "--range", "1-2")
    again = cli("scores", "run")
    assert again.status == 0 and run.out.startswith(again.out)
    assert "wrong among grounded" in run.out and "recite · depth 2, by kind" in run.out
    files = [Path("run", name).read_text(encoding="utf-8") for name in ("report.html", "summary.json")]
    for text in (run.out, run.err, again.err, *files):
        assert not any(secret in text for secret in ("Whither", "Bern", "is down"))


def test_scores_need_a_runs_folder(cli):
    done = cli("scores", "q.csv")
    assert done.status == 2 and "no manifest.json" in done.err
