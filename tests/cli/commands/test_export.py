import json
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _pets(cli):
    Path("pets.csv").write_text("subject,relation,object\nAda,owns,Rex\nRex,age,3\n", encoding="utf-8")
    cli("import", "pets.csv", "--graph", "pets.db")


def test_export_then_import(cli):
    assert cli("export", "--graph", "pets.db", "--out", "out.ttl").out == (
        "Wrote 2 nodes, 1 edge and 1 property to out.ttl.\n"
    )
    done = json.loads(cli("export", "--graph", "out.ttl", "--out", "out.csv", "--json").out)
    assert done == {"nodes": 2, "edges": 1, "properties": 1, "files": ["out.csv", "out.edges.csv"]}
    assert cli("info", "--graph", "out.csv", "--json").out == cli("info", "--graph", "pets.db", "--json").out


@pytest.mark.parametrize(
    ("graph", "out", "message"),
    [
        ("pets.db", "pets.csv", "is an input"),
        ("pets.csv", "pets.csv", "is an input"),
        ("pets.db", "pets.db", "does not tell a format"),
        ("tiny", "out.ttl", "Only a store or a graph file"),
    ],
)
def test_refusals_write_nothing(cli, plugin, graph, out, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = cli("export", "--graph", graph, "--out", out)
    assert (done.status, message in done.err) == (2, True)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
