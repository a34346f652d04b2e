import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

script = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "run.py")))
KNOWN = script.benchmarks(Path("data"), Path("out"))


def test_a_baseline_is_given_seeds_and_brings_the_walk_which_is_not():
    chosen = script.select(KNOWN, ["formatog"])
    assert [(b.method, b.flags) for b in chosen] == [("walk", ()), ("formatog", ("--use-seeds",))]


def test_a_group_is_chosen_by_its_name_and_a_typo_is_refused():
    assert [b.name for b in script.select(KNOWN, ["metaqa"])] == ["metaqa/1", "metaqa/2", "metaqa/3"]
    with pytest.raises(ValueError, match="Unknown set"):
        script.select(KNOWN, ["meta"])


def test_the_table_is_made_from_what_has_run(plugin, capsys):
    Path("data/lndw25").mkdir(parents=True)
    questions = (
        {"id": f"q{n}", "question": "Where?", "answers": ["Bern" if n else "Chur"]} for n in range(20)
    )
    Path("data/lndw25/dev.jsonl").write_text(
        "".join(json.dumps(q) + "\n" for q in questions), encoding="utf-8"
    )
    script.write_sample(Path("data"), Path("out"), script.SAMPLE_SIZE)
    for name, questions in (
        ("lndw25", "data/lndw25/dev.jsonl"),
        ("baselines/io", f"out/{script.SAMPLE_FILE}"),
    ):
        assert (
            script.run(script.Benchmark(name, Path(questions), "tiny", "io"), Path("out"), "scripted:Bern")
            == 0
        )
    assert script.main(["data", "--out", "out", "--only", "none"]) == 0
    table = capsys.readouterr().out
    assert "| LNDW25, token F1 | 0.78 | 0.95 (0.85 to 1.00), n = 20 |" in table
    assert "| air-routes, exactly right | 21 of 24 | not run |" in table
    assert "| `io` | no |" in table and "n = 15" in table
