import json
from pathlib import Path

import pytest

import factwalk

TOTALS = 'SELECT town, sum("Net Price") AS total FROM sales GROUP BY town ORDER BY total DESC'


@pytest.fixture
def sales():
    rows = "1,Évry,0.10 €\n2,Évry,0.20 €\n3,[red]Oslo\x1b[2J,7 €\n4,,1 €\n"
    Path("sales.csv").write_text(f"Sale ID,Town,Net Price\n{rows}", "utf-8")
    return "sales.csv"


def test_schema_shows_names_headers_kinds_and_samples(cli, sales):
    lines = [" ".join(line.split()) for line in cli("schema", "--graph", sales).out.splitlines()]
    assert lines[0] == "sales: 4 rows"
    assert lines[1:4:2] == ["sale_id number, key 1 · 2", "net_price number in € 0.1 · 0.2"]
    [table] = json.loads(cli("schema", "--graph", sales, "--json").out)["tables"]
    assert [column["header"] for column in table["columns"]] == ["Sale ID", "Town", "Net Price"]
    assert factwalk.schema(sales).table("sales").column("Net Price").unit == "€"


def test_query_shows_a_table_with_its_reading_and_facts(cli, sales):
    shown = cli("query", TOTALS, "--graph", sales)
    assert shown.status == 0 and shown.out.startswith("✓ From the graph")
    lines = [" ".join(line.split()) for line in shown.out.splitlines()]
    assert "Town total (€)" in lines and "Évry 0.3" in lines and f"Query {TOTALS}" in lines
    assert "Reading The total net price in sales, for each town, highest total net price first." in lines
    assert "[red]Oslo" in shown.out and "\x1b" not in shown.out and "─net price→ 7" in shown.out


def test_json_and_python_give_the_same_answer(cli, sales):
    printed = json.loads(cli("query", TOTALS, "--graph", sales, "--json").out)
    assert printed | {"usage": None} == factwalk.query(TOTALS, graph=sales).to_json() | {"usage": None}
    assert (printed["columns"], printed["rows"][1:]) == (["Town", "total"], [[None, "1"], ["Évry", "0.3"]])
    assert printed["grounded"] and printed["usage"]["model_calls"] == 0


def test_a_limit_of_rows_marks_the_answer_incomplete(cli, sales):
    printed = json.loads(cli("query", "SELECT * FROM sales", "--graph", sales, "--limit", 3, "--json").out)
    assert (len(printed["rows"]), printed["complete"]) == (3, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["DROP TABLE sales"], "one SELECT"),
        (["SELECT cost FROM sales"], "no column 'cost'"),
        (["SELECT 1", "--limit", "0"], "above zero"),
        (
            ["WITH n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n", "--seconds", ".05"],
            "time",
        ),
    ],
)
def test_a_bad_query_is_an_error_of_input(cli, sales, arguments, message):
    shown = cli("query", *arguments, "--graph", sales)
    assert (shown.status, shown.out) == (2, "") and message in shown.err
