import pytest
from playwright.sync_api import expect

from factwalk import Answer

from .scripts import MARKUP, ScriptedModel, walk


def test_the_canvas_draws_the_walk_before_the_answer_arrives(visit, model):
    def slow_walk(question, graph, _):
        for event in walk(question, graph, ScriptedModel()):
            if isinstance(event, Answer):
                model.hesitate()
            yield event

    visitor = visit(webgl=True, motion=True, width=900, methods={"walk": slow_walk})
    model.free.clear()
    visitor.send("What is the place of birth of Ada Lindqvist's spouse?")
    expect(visitor.node("Zürich")).to_have_attribute("data-role", "explored")
    expect(visitor.node("Ada Lindqvist")).to_have_attribute("data-role", "seed")
    expect(visitor.page.get_by_role("list", name="Steps")).to_contain_text("Ada Lindqvist → spouse")
    assert visitor.pixels("seed") > 50
    assert visitor.pixels("answer") == 0
    expect(visitor.answer).to_have_count(0)

    model.free.set()
    expect(visitor.node("Zürich")).to_have_attribute("data-role", "answer")
    expect(visitor.node("Bruno Keller")).to_have_attribute("data-role", "path")
    assert visitor.pixels("answer") > 50


def test_facts_light_up_and_nodes_and_hubs_open(visit):
    visitor = visit(webgl=True, width=900)
    visitor.ask("What is the place of birth of Ada Lindqvist's spouse?")
    visitor.answer.get_by_role("listitem").filter(has_text="Zürich").hover()
    expect(visitor.node("Zürich")).to_have_attribute("data-light", "lit")
    expect(visitor.node("Ada Lindqvist")).to_have_attribute("data-light", "dim")
    assert visitor.pixels("seed") == 0

    visitor.node("Zürich").click()
    expect(visitor.details).to_contain_text("nodes.csv")
    expect(visitor.node("Switzerland")).to_have_attribute("data-role", "neighbour")
    visitor.details.get_by_role("button", name="Bruno Keller").click()
    expect(visitor.details).to_contain_text("1901")

    visitor.ask("Who are the members of the Chess Club?")
    expect(visitor.graph.locator(".count")).to_have_text("30")
    expect(visitor.node("Member 0")).to_have_count(0)
    visitor.graph.get_by_role("button", name="member: 30").click()
    expect(visitor.node("Member 0").first).to_be_visible()


def test_the_picture_follows_a_drag_and_zooms_under_a_label(visit):
    visitor = visit(webgl=True, width=900)
    visitor.ask("Who is the spouse of Bruno Keller?")
    mouse, label = visitor.page.mouse, visitor.node("Ada Lindqvist")

    def place():
        expect(visitor.page.locator(".labels[data-resting]")).to_be_attached()
        return label.bounding_box()["x"], label.bounding_box()["y"]

    expect(label).to_have_attribute("data-role", "answer")
    (x, y), canvas = place(), visitor.page.locator("canvas").bounding_box()
    mouse.move(canvas["x"] + 10, canvas["y"] + 80)
    mouse.down()
    mouse.move(canvas["x"] + 30, canvas["y"] + 110, steps=2)
    mouse.up()
    assert place() == pytest.approx((x + 20, y + 30), abs=2)

    label.hover()
    place()
    other = visitor.node("Bruno Keller")
    before = other.get_attribute("style")
    mouse.wheel(0, 400)
    expect(other).not_to_have_attribute("style", before)


def test_markup_and_other_scripts_stay_text_and_are_drawn(visit, model):
    visitor = visit(webgl=True)
    visitor.ask("Who are the pets of Mallory Stone?")
    expect(visitor.answer).to_contain_text(MARKUP)
    expect(visitor.node("東京 القاهرة 🐈")).to_be_visible()
    assert visitor.pixels("answer") > 100
    visitor.node(MARKUP).click()
    expect(visitor.details.get_by_role("heading", level=3)).to_have_text(MARKUP)
    expect(visitor.details).to_contain_text("Mallory Stone")

    visitor.button("Show as a list").click()
    expect(visitor.graph.get_by_role("region", name="Answer", exact=True)).to_contain_text(MARKUP)
    visitor.button("New conversation").click()
    model.knows = [MARKUP]
    visitor.ask(f"Who invented {MARKUP}?")
    expect(visitor.page.get_by_role("link", name=f"Who invented {MARKUP}?")).to_be_visible()
    expect(visitor.page.locator("img[onerror]")).to_have_count(0)


# How many labels a control covers.
_COVERED = """() => {
    const boxes = (what) => [...document.querySelectorAll(what)].map((one) => one.getBoundingClientRect());
    const controls = boxes(".picture > header button, .legend, .zoom");
    const before = (a, b) => a.right <= b.left + 1 || a.bottom <= b.top + 1;
    const covered = (box) => controls.some((control) => !before(box, control) && !before(control, box));
    return boxes(".labels > [data-placed]").filter(covered).length;
}"""


def test_on_a_phone_no_label_lies_under_a_control(visit):
    visitor = visit(webgl=True, width=390)
    visitor.ask("What is the place of birth of Ada Lindqvist's spouse?")
    mouse, label = visitor.page.mouse, visitor.node("Zürich")
    resting = visitor.page.locator(".labels[data-resting]")
    expect(label).to_have_attribute("data-role", "answer")
    expect(resting).to_be_attached()
    # Drag the picture until that label would be on a button.
    start, goal, canvas = (
        one.bounding_box()
        for one in (label, visitor.button("Show as a list"), visitor.page.locator("canvas"))
    )
    x, y = 5, canvas["y"] + canvas["height"] - 5
    mouse.move(x, y)
    mouse.down()
    mouse.move(x + goal["x"] - start["x"] - 20, y + goal["y"] - start["y"], steps=2)
    mouse.up()
    expect(resting).to_be_attached()
    assert visitor.page.evaluate(_COVERED) == 0
