import json
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _pets(cli):
    Path("pets.txt").write_text("Ada|owns|Rex\nBo|owns|Tom\n", encoding="utf-8")
    Path("people.txt").write_text("Ada|knows|Cy\nAda|owns|Rex\n", encoding="utf-8")
    cli("import", "pets.txt", "people.txt", "--graph", "s.db")


def held(cli):
    listed = json.loads(cli("sources", "--graph", "s.db", "--json").out)["sources"]
    relations = json.loads(cli("info", "--graph", "s.db", "--json").out)["relations"]
    return {source["name"]: source["facts"] for source in listed}, relations


def test_list_and_remove(cli):
    Path("people.txt").unlink()
    assert "people.txt (gone)" in cli("sources", "--graph", "s.db").out
    assert (
        "with 2 nodes, 1 edge and 0 properties"
        in cli("sources", "--graph", "s.db", "--remove", "pets.txt").out
    )
    assert held(cli) == ({"people.txt": 2}, {"knows": 1, "owns": 1})


def test_replace_is_all_or_nothing(cli):
    before = held(cli)
    assert cli("sources", "--graph", "s.db", "--replace", "pets.txt", "new.txt").status == 2
    assert held(cli) == before
    Path("new.txt").write_text("Bo|feeds|Tom\n", encoding="utf-8")
    assert cli("sources", "--graph", "s.db", "--replace", "pets.txt", "new.txt").status == 0
    assert held(cli) == ({"people.txt": 2, "new.txt": 1}, {"feeds": 1, "knows": 1, "owns": 1})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--graph", "s.db", "--remove", "9"], "has no source '9'"),
        (["--graph", "s.db", "--replace", "1"], "give both"),
        (["--graph", "none.db", "--remove", "1"], "does not exist"),
        (["--graph", "pets.txt"], "Only a store has sources"),
    ],
)
def test_refusals(cli, arguments, message):
    done = cli("sources", *arguments)
    assert (done.status, message in done.err) == (2, True)
