import csv
import io
import threading
from pathlib import Path

import lxml.html
import openpyxl
import pytest

import factwalk
from factwalk.errors import Cancelled, InputError, ServiceError
from factwalk.graphs.view.layout import schema_of
from factwalk.researching.matrix import build_matrix, matrix_report, read_matrix
from factwalk.researching.runs import RunOptions
from factwalk.researching.search import SourceSearch
from factwalk.sources import Source, open_sources
from factwalk.tasks import Budget, UnitDone, open_run
from factwalk.testing.loopback_web import LoopbackWeb

WANTED = {
    "Norvik": {"Price": "$75", "Weight": "1.2 kg", "Capacity": "1 litre", "Made in": "Poland"},
    "Quill": {"Price": "$99", "Weight": "900 g", "Timer": "yes"},
    "Zorba K2": {"Price": "$49", "Capacity": "1.7 litres", "Made in": "Portugal", "Timer": "no"},
}


def filled(matrix):
    return {s: {cell.feature: cell.value for cell in matrix.row(s) if cell.value} for s in matrix.solutions}


def test_rows_and_columns_are_discovered_and_gaps_stay_unknown(compare, pages, tmp_path):
    matrix = compare(pages)
    assert filled(matrix) == WANTED
    data = matrix.to_json()
    assert len(data["cells"]) == len(data["solutions"]) * len(data["features"]) and data["complete"]
    for cell in data["cells"]:
        assert bool(cell["citations"]) == (cell["value"] is not None)
        for citation in cell["citations"]:
            name = Path(citation["source"]).name
            assert citation["quote"] in pages[name].replace("**", "") or name.endswith(".html")
    assert read_matrix(tmp_path / "run.db").cells == matrix.cells


def test_the_run_holds_the_cells_as_facts_that_the_walk_finds(compare, pages, path_picker, tmp_path):
    compare(pages)
    with open_run(tmp_path / "run.db") as graph:
        facts = {f.relation: f for f in graph.facts(subject="Solution/Zorba K2")}
    assert facts.keys() - {"name", "alias"} == {"Price ($)", "Capacity (litre)", "Made in", "Timer"}
    assert facts["Price ($)"].origins[0].quote == "It costs $49."
    model = path_picker("weight", "lowest", "Answer: Quill", kind="ORDER BY")
    lightest = factwalk.ask("Which kettle has the lowest weight?", graph=tmp_path / "run.db", model=model)
    assert lightest.values == ["Quill"]


def test_given_rows_and_columns_are_the_only_ones_and_keep_their_spelling(compare, pages):
    matrix = compare(
        pages, solutions=["zorba k-2", "Absent", "Quill", "QUILL"], features=["weight", "colour"]
    )
    assert filled(matrix) == {"zorba k-2": {}, "Absent": {}, "Quill": {"weight": "900 g"}}
    assert matrix.features == ["weight", "colour"]
    with pytest.raises(InputError, match="features"):
        compare(pages, solutions=["zorba k-2", "Absent", "Quill"], features=["price"])


def test_a_run_stopped_by_its_budget_shows_what_it_has_and_goes_on_without_repeating(compare, pages, model):
    early = compare(pages, run={"budget": Budget(model_calls=15)})
    assert not early.to_json()["complete"] and "budget" in early.outcome.notes[0]
    assert 0 < sum(map(len, filled(early).values())) < sum(map(len, WANTED.values()))
    assert filled(compare(pages)) == WANTED
    asked = list(model.asked)
    readings = list(map(str, asked))
    assert len(readings) == len(set(readings))
    assert filled(compare(pages)) == WANTED and model.asked == asked


def test_a_cancelled_run_resumes_and_threads_change_nothing(compare, pages):
    cancel = threading.Event()

    def stop(event):
        if isinstance(event, UnitDone) and event.task == "select":
            cancel.set()

    with pytest.raises(Cancelled):
        compare(pages, run={"cancel": cancel}, on_event=stop)
    assert filled(compare(pages, run={"threads": 4})) == WANTED


def test_on_the_web_a_rivals_name_and_an_empty_cell_are_searched_for(model, tmp_path):
    site = {
        "/zorba": "<h1>Zorba</h1><p>Zorba is an electric kettle. It costs $49.</p>",
        "/volt": "<h1>Volt</h1><p>Volt is an electric kettle. It costs $20. It weighs 1 kg.</p>",
        "/all": "<h1>Our picks</h1><p>Of all electric kettles, we like Volt and Quill.</p>",
        "/quill": "<h1>Quill</h1><p>Quill costs $99. Quill weighs 2 kg.</p>",
    }
    model.products = ["Zorba", "Volt", "Quill"]
    model.facts += [("Volt", "weight", "1 kg"), ("Quill", "weight", "2 kg"), ("Quill", "price", "$99")]
    with LoopbackWeb(site) as web, open_sources(searxng=web.url, allow_hosts=[web.host]) as source:
        matrix = build_matrix("electric kettles", source, model, RunOptions(tmp_path / "run.db"))
    assert filled(matrix)["Quill"] == {"Price": "$99", "Weight": "2 kg"}
    assert filled(matrix)["Zorba"] == {"Price": "$49"} and "Zorba Weight" in web.queries


def test_a_failed_search_is_an_error_and_finding_nothing_is_not(compare, pages, model, tmp_path, monkeypatch):
    class Down(Source):
        def search(self, query, limit=5):
            raise ServiceError("The engine is down.")

    monkeypatch.setattr(SourceSearch, "backoff", 0)
    with pytest.raises(ServiceError, match="engine is down"):
        build_matrix("kettles", Down(), model, RunOptions(tmp_path / "down.db"))
    model.products, model.strangers = [], model.products
    nothing = compare(pages | {"broken.pdf": "%PDF-"}, "sailing boats")
    assert not nothing.solutions and "none is about" in nothing.outcome.notes[0]
    assert "broken.pdf" in matrix_report(nothing, "md").decode()


def test_cells_stay_text_in_every_report(compare, model):
    model.products = ["Zorba"]
    values = {"Code": "=1+1", "Batch": "007", "Mark": "<img src=x> [a](b)"}
    page = "Zorba is an electric kettle.\n\n" + "\n".join(
        f"{label}: {value}" for label, value in values.items()
    )
    matrix = compare({"zorba.txt": page})
    header, row = csv.reader(io.StringIO(matrix_report(matrix, "csv").decode("utf-8-sig")))
    assert dict(zip(header, row, strict=True)) == values | {"Solution": "Zorba", "Code": "'=1+1"}
    header, row = openpyxl.load_workbook(io.BytesIO(matrix_report(matrix, "xlsx")))["Matrix"].rows
    assert {h.value: c.value for h, c in zip(header, row, strict=True)} == values | {"Solution": "Zorba"}
    assert {cell.data_type for cell in row} == {"s"}
    html = lxml.html.fromstring(matrix_report(matrix, "html"))
    assert not html.xpath("//img|//script|//link") and values["Mark"] in html.text_content()
    assert r"\<img src=x\> \[a\](b)" in matrix_report(matrix, "md").decode()


def test_a_matrix_is_one_table_that_sql_ranks_and_filters(compare, pages, model, tmp_path):
    model.products.append("Volt")
    compare(pages | {"volt.md": "# Volt\n\nPrice: on request"})

    def rows(sql):
        return factwalk.query(sql, graph=tmp_path / "run.db").rows

    assert rows("SELECT name FROM electric_kettles WHERE price < 80 ORDER BY price") == [
        ["Zorba K2"],
        ["Norvik"],
    ]
    assert rows("SELECT name, min(weight_kg) FROM electric_kettles WHERE timer = 'yes'") == [["Quill", "0.9"]]
    assert "on request" in rows("SELECT * FROM electric_kettles WHERE name = 'Volt'")[0]
    with factwalk.open_graph(tmp_path / "run.db") as graph:
        assert [table.name for table in schema_of(graph).tables] == ["electric_kettles"]


def test_the_kind_that_a_page_lists_is_no_row(compare, model):
    model.kinds = ["electric kettle"]
    sections = (f"## {name}\n\n{name} is an electric kettle." for name in ("Quill", "Norvik"))
    assert sorted(compare({"shop.md": "\n\n".join(["# On offer", *sections])}).solutions) == [
        "Norvik",
        "Quill",
    ]
