import json
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _pets(factwalk_home):
    Path("pets.txt").write_text("Ada|owns|Rex\nBo|owns|Tom\nAda|knows|Bo\n")


def test_import_then_info(cli):
    assert cli("import", "pets.txt", "--graph", "pets.db").out == (
        "Added 4 nodes, 3 edges and 0 properties to pets.db.\n"
    )
    assert "Added nothing" in cli("import", "pets.txt", "--graph", "pets.db").out
    assert json.loads(cli("info", "--graph", "pets.db", "--json").out) == {
        "nodes": 4,
        "edges": 3,
        "properties": 0,
        "relations": {"owns": 2, "knows": 1},
        "types": {},
    }


def test_import_json(cli):
    out = cli("import", "pets.txt", "--graph", "new/pets.db", "--json").out
    assert json.loads(out) == {"nodes": 4, "edges": 3, "properties": 0}


def test_import_warns_of_undeclared_nodes(cli):
    Path("nodes.csv").write_text("~id,~label,name\n1,person,Ada\n")
    Path("edges.csv").write_text("~id,~from,~to,~label\n7,1,99,knows\n")
    result = cli("import", "nodes.csv", "edges.csv", "--graph", "people.db")
    assert result.status == 0
    assert "1 node that no file declares, such as '99' (edges.csv, line 2)" in result.err


def test_info_of_a_file(cli):
    assert cli("info", "--graph", "pets.txt").out.splitlines() == [
        "pets.txt: 4 nodes, 3 edges and 0 properties",
        "",
        "Relations",
        "  2  owns",
        "  1  knows",
    ]


@pytest.mark.parametrize("flags", [[], ["--graph", "pets.txt"], ["--graph", "gopher://localhost/pets.db"]])
def test_import_needs_a_store(cli, flags):
    result = cli("import", "pets.txt", *flags)
    assert result.status == 2
    assert "--graph NAME.db" in result.err


def test_failed_import_leaves_no_new_store_and_an_old_one_as_it_was(cli):
    result = cli("import", "pets.txt", "missing.ttl", "--graph", "pets.db")
    assert (result.status, result.out) == (2, "")
    assert "missing.ttl" in result.err
    assert [path.name for path in Path().iterdir()] == ["pets.txt"]

    cli("import", "pets.txt", "--graph", "pets.db")
    assert cli("import", "missing.ttl", "--graph", "pets.db").status == 2
    assert "3 edges" in cli("info", "--graph", "pets.db").out


@pytest.mark.parametrize("content", ["", "not a database, but long enough to have a header"])
def test_file_that_is_not_a_store_is_left_alone(cli, content):
    Path("other.db").write_text(content)
    result = cli("info", "--graph", "other.db")
    assert result.status == 2
    assert "other.db" in result.err
    assert Path("other.db").read_text() == content
