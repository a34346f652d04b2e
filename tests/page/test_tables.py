from playwright.sync_api import expect

from factwalk.answering.tables import table_answer
from factwalk.graphs.view import View

from .scripts import MARKUP


def as_sql(question, graph, model):
    view = View(graph)
    yield table_answer(view, view.run(question.text), question.text)


def test_a_table_comes_with_its_reading_its_sql_and_its_facts(visit, monkeypatch):
    monkeypatch.setenv("FACTWALK_METHOD", "tables")
    visitor = visit(methods={"tables": as_sql})
    sql = "SELECT object AS pet, count(*) AS owners FROM pet GROUP BY 1 ORDER BY 1"
    visitor.ask(sql)
    expect(visitor.answer.get_by_role("columnheader")).to_have_text(["pet", "owners"])
    expect(visitor.answer.get_by_role("cell")).to_have_text([MARKUP, "1", "東京 القاهرة 🐈", "1"])
    expect(visitor.answer).to_contain_text("The number of rows in pet, for each pet")
    expect(visitor.answer.get_by_label("SQL")).to_have_text(sql)
    expect(visitor.graph).to_contain_text("Mallory Stone")
    with visitor.page.expect_download() as download:
        visitor.answer.get_by_role("link", name="Save as CSV").click()
    assert download.value.path().read_text("utf-8-sig").startswith('"pet","owners"')
