from playwright.sync_api import expect

from factwalk import Answer
from factwalk.answering.tables import table_answer
from factwalk.graphs.view import TableView

from .scripts import MARKUP


def as_sql(question, graph, model):
    view = TableView(graph)
    yield table_answer(view, view.run(question.text), question.text)


def test_a_table_comes_with_its_reading_its_sql_and_its_facts(visit, monkeypatch):
    monkeypatch.setenv("FACTWALK_METHOD", "tables")
    visitor = visit(methods={"tables": as_sql})
    sql = "SELECT object AS pet, count(*) AS owners FROM pet GROUP BY 1 ORDER BY 1"
    visitor.ask(sql)
    expect(visitor.answer.get_by_role("columnheader")).to_have_text(["pet", "owners"])
    expect(visitor.answer.get_by_role("cell")).to_have_text([MARKUP, "1", "東京 القاهرة 🐈", "1"])
    expect(visitor.answer).to_contain_text("The number of rows in pet, for each cat")
    expect(visitor.answer.get_by_label("SQL")).to_have_text(sql)
    expect(visitor.graph).to_contain_text("Mallory Stone")
    with visitor.page.expect_download() as download:
        visitor.answer.get_by_role("link", name="Save as CSV").click()
    assert download.value.path().read_text("utf-8-sig").startswith('"pet","owners"')


TABLES = {
    "groups": (["stall", "takings"], [["Bread", "90"], ["apples", "1200.5"], ["Cheese", None]], ["", "€"]),
    "months": (["month", "rain"], [["2031-02", "40"], ["2031-01", "2000"], ["2031-03", "7"]], ["", "mm"]),
    "births": (["name", "born"], [["Ada", "1815"], ["Bruno", "1901"]], ["", ""]),
}


def test_a_figure_gets_a_fitting_chart_and_a_table_is_sorted_and_saved(visit):
    def tabled(question, graph, model):
        columns, rows, units = TABLES[question.text]
        yield Answer(question.text, "See the table.", ["x"], True, columns=columns, rows=rows, units=units)

    visitor = visit(methods={"walk": tabled}, width=390)
    visitor.ask("groups")
    chart = visitor.answer.get_by_role("figure", name="takings (€) by stall")
    expect(chart.locator("rect")).to_have_count(2)
    expect(chart).to_contain_text("1,200.5")
    stalls = visitor.answer.locator("td:first-child")
    for heading, order in [("stall", "apples Bread Cheese"), ("takings", "Bread apples Cheese")]:
        visitor.answer.get_by_role("button", name=heading).click()
        expect(stalls).to_have_text(order.split())
    visitor.answer.get_by_role("button", name="takings").click()
    expect(stalls).to_have_text(["apples", "Bread", "Cheese"])
    saved = visitor.download(visitor.answer.get_by_role("link", name="Save as CSV")).splitlines()
    assert saved == ['"stall","takings (€)"', '"apples","1200.5"', '"Bread","90"', '"Cheese",""']

    visitor.ask("months")
    chart = visitor.answer.get_by_role("figure", name="rain (mm) by month")
    expect(chart.locator("circle")).to_have_text(["2031-01: 2,000", "2031-02: 40", "2031-03: 7"])
    visitor.ask("births")
    expect(visitor.answer.get_by_role("cell")).to_have_count(4)
    expect(visitor.answer.get_by_role("figure")).to_have_count(0)
