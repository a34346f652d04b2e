import gzip
import json
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _pets(factwalk_home):
    Path("pets.txt").write_text("Ada|owns|Rex\nBo|owns|Tom\nAda|knows|Bo\n", encoding="utf-8")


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
    Path("nodes.csv").write_text("~id,~label,name\n1,person,Ada\n", encoding="utf-8")
    Path("edges.csv").write_text("~id,~from,~to,~label\n7,1,99,knows\n", encoding="utf-8")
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
    Path("other.db").write_text(content, encoding="utf-8")
    result = cli("info", "--graph", "other.db")
    assert result.status == 2
    assert "other.db" in result.err
    assert Path("other.db").read_text(encoding="utf-8") == content


def test_info_sets_apart_the_nodes_in_which_a_run_keeps_its_state(cli):
    packed = Path(__file__).parents[2] / "released" / "fixtures" / "run-3.db.gz"
    Path("run.db").write_bytes(gzip.decompress(packed.read_bytes()))
    result = json.loads(cli("info", "--graph", "run.db", "--json").out)
    assert (result["types"], result["bookkeeping"]) == ({"Thing": 2, "Question": 1}, {"Passage": 1})
    assert "Passage" not in cli("info", "--graph", "run.db").out


@pytest.fixture
def shop():
    Path("shop").mkdir()
    Path("shop/customers.csv").write_text("id,name\n1,Ada\n2,Bo\n", encoding="utf-8")
    Path("shop/orders.csv").write_text(
        "id,customer,date\n7,1,03/04/2025\n8,9,05/04/2025\nTotal,,\n", encoding="utf-8"
    )


def test_import_prints_the_mapping_and_how_to_override_it(cli, shop):
    out = cli("import", "shop", "--graph", "shop.db").out
    assert 'orders.csv: read as the table "orders" of 2 rows, each a node of type "order".' in out
    assert 'customer  edges "customer" to customers.id' in out
    assert "row 4 (Total)" in out
    assert "--map TABLE.COLUMN=ROLE" in out
    flags = ["--map", "orders.customer=text", "--dates", "day-first", "--json"]
    result = json.loads(cli("import", "shop", "--graph", "shop.db", *flags).out)
    assert [column["kind"] for column in result["tables"][1]["columns"]] == ["text", "text", "date"]
    out = cli("info", "--graph", "shop.db").out
    assert "4 nodes, 0 edges and 10 properties" in out


def test_a_file_as_the_graph_warns_each_time_and_takes_the_flags(cli, shop, monkeypatch):
    for _ in range(2):
        err = cli("info", "--graph", "shop").err
        assert "such as '9' (orders.csv, line 3)" in err
        assert "--dates day-first" in err
    assert "--dates" not in cli("info", "--graph", "shop", "--dates", "dmy").err
    monkeypatch.setenv("FACTWALK_MAP", "orders.customer=skip")
    assert "0 edges" in cli("info", "--graph", "shop").out
    assert "Give day-first or month-first" in cli("info", "--graph", "shop", "--dates", "uk").err


@pytest.mark.parametrize(
    ("name", "old", "new", "sizes"),
    [("orders", "8,9", "8,2", "4 nodes, 2 edges"), ("customers", "2,Bo", "9,Cy", "4 nodes, 2 edges")],
)
def test_a_corrected_table_replaces_its_facts_and_keeps_its_links(cli, shop, name, old, new, sizes):
    cli("import", "shop", "--graph", "shop.db")
    path = Path(f"shop/{name}.csv")
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    result = cli("import", path, "--graph", "shop.db")
    assert f"{name}.csv" in result.out.partition("Replaced the earlier")[2]
    assert "no file declares" not in result.err
    assert f"{sizes} and 8 properties" in cli("info", "--graph", "shop.db").out


@pytest.mark.parametrize("order", [("customers", "orders"), ("orders", "customers")])
def test_tables_that_come_one_by_one_are_linked(cli, shop, order):
    Path("plants.csv").write_text("name,height\nFern,3\n", encoding="utf-8")
    for path in (f"shop/{order[0]}.csv", "plants.csv", f"shop/{order[1]}.csv"):
        cli("import", path, "--graph", "shop.db")
    assert "6 nodes, 2 edges and 10 properties" in cli("info", "--graph", "shop.db").out


def test_a_later_table_finds_names_with_curled_quotes_and_reports_only_itself(cli):
    Path("students.csv").write_text("id,name\n1,Ana O\u2019Neil\n2,Li Wei\n", encoding="utf-8")
    Path("prizes.csv").write_text(
        "prize,winner,year\nGold,Ana O'Neil,2024\nSilver,Li Wei,2025\n", encoding="utf-8"
    )
    cli("import", "students.csv", "--graph", "school.db")
    result = json.loads(cli("import", "prizes.csv", "--graph", "school.db", "--json").out)
    assert (result["nodes"], result["edges"]) == (2, 2)
    assert [table["table"] for table in result["tables"]] == ["prizes"]


def test_a_table_that_is_read_again_keeps_its_own_flags(cli, shop):
    def orders(*args):
        result = cli("import", *args, "--graph", "shop.db", "--json")
        [table] = (table for table in json.loads(result.out)["tables"] if table["table"] == "orders")
        return (table["type"], table["columns"][2]["kind"]), result.err

    flags = ["--dates", "day-first", "--map", "orders=type:sale"]
    assert orders("shop/orders.csv", *flags)[0] == ("sale", "date")
    assert orders("shop/customers.csv", "--dates", "month-first")[0] == ("sale", "date")
    read_as, err = orders("shop/orders.csv")
    assert read_as == ("order", "text")
    assert "orders.csv had --dates day-first --map orders=type:sale before" in err
