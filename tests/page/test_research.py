import pytest
from playwright.sync_api import expect

from factwalk.server import Materials
from scripted_reader import ScriptedReader

from .scripts import MARKUP

PAGES = {
    "alder.md": "# Alder Kettle\n\nThe Alder Kettle is a kettle. The Alder Kettle was first sold in 1987. "
    "It has a copper base. See also Birch Kettle.\n\n- Capacity: 1.5 l\n- Weight: 900 g\n- Colour: red\n",
    "birch.md": "# Birch Kettle\n\nThe Birch Kettle is a kettle. The Birch Kettle has a copper base.\n\n"
    "- Capacity: 2 l\n- Weight: 1100 g\n",
    "cedar.txt": "Cedar Kettle\n\nThe Cedar Kettle is a kettle. "
    f"The Cedar Kettle was first sold in 1999 {MARKUP}.\n",
}


@pytest.fixture
def materials(tmp_path):
    folder = tmp_path / "kettles"
    folder.mkdir()
    for name, text in PAGES.items():
        (folder / name).write_text(text, "utf-8")
    return Materials(docs=[folder])


@pytest.fixture
def visitor(visit, materials):
    return visit(research=materials)


def start(visitor, kind, subject, budget=""):
    page = visitor.page
    visitor.button("New research").click()
    page.get_by_role("radio", name=kind).check()
    expect(page.get_by_role("checkbox", name="kettles")).to_be_checked()
    page.get_by_role("textbox").fill(subject)
    page.get_by_role("spinbutton").fill(budget)
    visitor.button("Start").click()
    expect(page.get_by_role("heading", name=subject, level=2)).to_be_visible()
    return page.get_by_role("main").get_by_role("status")


def test_a_tree_is_drawn_while_it_runs_and_is_stopped_resumed_and_asked_about(visitor, model):
    question, page = "When was the Cedar Kettle first sold?", visitor.page
    model.knows = ["1999"]
    model.free.clear()
    status = start(visitor, "Question tree", question)
    tree = page.get_by_role("region", name="Question tree")
    expect(tree).to_contain_text(question)
    expect(page.get_by_role("progressbar")).to_be_visible()
    visitor.button("Stop").click()
    expect(status).to_have_text("Stopped")

    model.free.set()
    visitor.button("Resume").click()
    expect(status).to_have_text("Done")
    expect(tree.locator(".finding").first).to_contain_text("1999")
    answer = page.get_by_role("region", name="Answer")
    expect(answer.get_by_role("list", name="Citations")).to_contain_text(f"first sold in 1999 {MARKUP}")
    assert "1999" in visitor.download(page.get_by_role("link", name="Save as Markdown"))

    model.knows = ["1999"]
    visitor.button("Ask about the findings").click()
    expect(page.get_by_role("button", name="Settings")).not_to_contain_text("people")
    visitor.ask(question)
    expect(visitor.answer).to_contain_text("1999")
    visitor.button("New conversation").click()
    expect(page.get_by_role("button", name="Settings")).to_contain_text("people")


def test_a_runs_page_outlasts_an_outage_and_the_run_is_renamed_and_deleted(visitor, model):
    page, question = (
        visitor.page,
        "When was the Cedar Kettle first sold, " + "and after that, " * 60 + "when?",
    )
    model.free.clear()
    status = start(visitor, "Question tree", question)
    page.set_viewport_size({"width": 390, "height": 700})
    expect(visitor.button("Stop")).to_be_in_viewport(ratio=1)
    visitor.site.stop()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    visitor.site.start()
    expect(status).to_have_text("Failed")
    expect(page.get_by_role("alert")).to_have_text("The server stopped before this was finished.")

    for name in ("Show the sidebar", "Rename or delete the run", "Rename"):
        visitor.button(name).click()
    page.keyboard.type("Cedar\n")
    expect(page.get_by_role("link", name="Cedar", exact=True)).to_be_visible()
    for name in ("Rename or delete the run", "Delete", "Delete for good"):
        visitor.button(name).click()
    expect(visitor.question).to_be_visible()
    assert page.request.get(f"{visitor.url}/api/runs").json() == []
    visitor.excuse_failed_requests()


def test_a_matrix_and_a_map_show_their_citations(visit, materials):
    products = ["Alder Kettle", "Birch Kettle", "Cedar Kettle"]
    reader = ScriptedReader(
        ("kettle", "has", "copper base"), products=products, concepts=["kettle", "copper base"]
    )
    visitor = visit(research=materials, models=[reader])
    page = visitor.page
    expect(start(visitor, "Feature matrix", "kettles")).to_have_text("Done")
    birch = page.get_by_role("row").filter(has_text="Birch Kettle")
    expect(birch).to_contain_text("unknown")
    birch.get_by_role("button", name="2 l").click()
    expect(visitor.details).to_contain_text("Capacity: 2 l")
    expect(visitor.details).to_contain_text("birch.md")

    expect(start(visitor, "Concept map", "copper kettles", budget="9")).to_have_text("Out of budget")
    visitor.button("Go deeper").click()
    expect(page.get_by_role("button", name="Go deeper")).to_have_count(0)
    expect(page.get_by_role("main").get_by_role("status")).to_have_text("Done")
    page.locator(".scene-list").get_by_role("button", name="kettle").first.click()
    expect(visitor.details.get_by_role("list", name="Citations").first).to_contain_text("ettle")
    page.get_by_role("button", name="Documents").click()
    page.locator(".scene-list").get_by_role("button", name="Birch Kettle").first.click()
    expect(visitor.details).to_contain_text("birch.md")

    page.get_by_role("region", name="Research runs").get_by_role("link", name="kettles", exact=True).click()
    expect(page.get_by_role("table", name="Feature matrix")).to_be_visible()
