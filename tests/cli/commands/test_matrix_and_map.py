import json
from pathlib import Path

import pytest

from scripted_reader import ScriptedReader


@pytest.fixture(autouse=True)
def _documents(use_model):
    use_model(ScriptedReader(products=["Zorba", "Quill"]))
    Path("pages").mkdir()
    for name, price, more in (
        ("Zorba", "$49", "\nWeight: 2 kg\n\nSee Quill.md for another."),
        ("Quill", "$9\x1b9", ""),
    ):
        text = f"# {name}\n\n{name} is a kettle.\n\nPrice: {price}{more}\n"
        Path("pages", f"{name}.md").write_text(text, encoding="utf-8")


def test_matrix_prints_the_contracts_json_and_resumes_past_its_own_reports(cli):
    command = ("matrix", "kettles", "--docs", "pages", "--run", "run.db")
    first = cli(*command, "--json", "--out", "pages/m.md", "--out", "pages/m.html", "--out", "m.csv")
    data = json.loads(first.out)
    assert (first.status, data["solutions"], data["features"]) == (0, ["Quill", "Zorba"], ["Price", "Weight"])
    assert [cell["value"] for cell in data["cells"]] == ["$99", None, "$49", "2 kg"]
    assert '"Zorba","$49","2 kg"' in Path("m.csv").read_text(encoding="utf-8-sig")
    again = cli(*command)
    assert again.status == 0 and "3 of 4 cells filled" in again.out
    assert "another topic" in cli("matrix", "boats", *command[2:]).err
    assert "another command" in cli("map", *command[1:]).err


def test_map_takes_a_starting_file_from_outside_docs(cli):
    result = cli(
        "map", "kettles", "--docs", "pages/Quill.md", "--start", "pages/Zorba.md", "--out", "map.html"
    )
    assert result.status == 0 and "2 documents, 1 reference." in result.out
    assert "<svg" in Path("map.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("matrix", "kettles"), "--docs"),
        (("matrix", " ", "--docs", "pages"), "topic is empty"),
        (("matrix", "kettles", "--docs", "pages", "--feature", ""), "feature is empty"),
        (("matrix", "kettles", "--docs", "pages", "--out", "pages/Zorba.md"), "is an input"),
        (("map", "kettles", "--docs", "pages", "--out", "map.csv"), ".md, .html"),
        (("map", "kettles", "--docs", "pages", "--max-documents", "0"), "one document"),
        (("map", "kettles", "--docs", "pages", "--start", "gone.md"), "no document"),
    ],
)
def test_bad_input_is_named(cli, arguments, message):
    result = cli(*arguments)
    assert result.status == 2 and message in result.err
