import csv
import json
import threading

from playwright.sync_api import expect

from factwalk import Answer
from factwalk.events import Chosen, Offered, Option
from factwalk.progress import Progress

from .scripts import MEMBERS
from .visitor import PATIENCE_SECONDS

SPOUSE = "Who is Ada Lindqvist's spouse?"
UNKNOWN = "Which lost island did Plato describe?"
# Collects the headings of the graph's list after each change.
WATCH_ROLES = """() => {
    const [list, seen] = [document.querySelector(".scene-list"), []];
    const note = () => seen.push([...list.children].map((section) => section.ariaLabel));
    new MutationObserver(note).observe(list, { childList: true });
    return seen;
}"""


def test_an_example_is_answered_and_a_follow_up_builds_on_an_answer(visit, monkeypatch):
    monkeypatch.setenv("FACTWALK_ASSISTANT_EXAMPLES", "Who is the spouse of Bruno Keller?")
    visitor = visit()
    expect(visitor.page.get_by_role("main")).to_contain_text("42 nodes, 38 edges")
    visitor.page.get_by_role("list", name="Suggested questions").get_by_role("button").first.click()
    expect(visitor.answer).to_contain_text("Grounded in 1 fact")

    visitor.button("New conversation").click()
    visitor.ask(SPOUSE)
    expect(visitor.answer).to_contain_text("Ada Lindqvist → spouse")
    expect(visitor.answer.get_by_role("list", name="Facts")).to_have_text("Ada Lindqvist spouse Bruno Keller")
    visitor.ask("And what is his place of birth?")
    expect(visitor.answer).to_contain_text("Zürich")
    expect(visitor.turns).to_have_count(2)
    # Without WebGL, the list stands in for the canvas.
    expect(visitor.page.locator("canvas")).to_have_count(0)
    expect(visitor.graph.get_by_role("region", name="Answer", exact=True)).to_contain_text("Zürich")

    visitor.button("Copy").click()
    expect(visitor.button("Copied")).to_be_visible()
    assert "Bruno Keller → place of birth → Zürich" in visitor.page.evaluate("navigator.clipboard.readText()")


def test_stop_frees_the_model_and_a_retry_is_marked_as_from_memory(visit, model):
    visitor = visit()
    model.free.clear()
    visitor.send(UNKNOWN)
    expect(visitor.turns).to_contain_text("Asking the model's memory")
    assert model.waiting.wait(PATIENCE_SECONDS)
    visitor.button("Stop").click()
    expect(visitor.turns).to_contain_text("Stopped")
    assert model.interrupted.wait(PATIENCE_SECONDS)

    model.free.set()
    visitor.button("Retry").click()
    expect(visitor.answer).to_contain_text("Atlantis")
    expect(visitor.answer).to_contain_text("Not grounded: from the model’s memory")
    expect(visitor.answer).to_have_css("border-top-style", "dashed")
    expect(visitor.graph).to_contain_text("No fact here supports an answer")
    visitor.ask(SPOUSE)
    expect(visitor.answer).to_have_css("border-top-style", "solid")
    visitor.page.reload()
    expect(visitor.asked).to_have_text([UNKNOWN, SPOUSE])


def test_a_retry_keeps_and_shows_what_another_tab_has_asked(visit):
    visitor = visit()
    visitor.ask(SPOUSE)
    [conversation] = visitor.page.request.get(f"{visitor.url}/api/conversations").json()
    visitor.page.request.post(
        f"{visitor.url}/api/ask", data={"question": UNKNOWN, "conversation": conversation["id"]}
    )
    visitor.turns.first.get_by_role("button", name="Retry").click()
    expect(visitor.asked).to_have_text([SPOUSE, UNKNOWN, SPOUSE])


def test_a_question_shows_its_place_in_the_queue_and_survives_a_reload(visit, model):
    visitor = visit()
    model.free.clear()
    visitor.send(UNKNOWN)
    assert model.waiting.wait(PATIENCE_SECONDS)
    visitor.button("New conversation").click()
    # It needs the model too, so it cannot slip through when the reload stops the first.
    visitor.send(UNKNOWN)
    expect(visitor.turns).to_contain_text("number 1 in the queue")

    visitor.page.reload()
    expect(visitor.turns).to_contain_text("Stopped before an answer")
    assert model.interrupted.wait(PATIENCE_SECONDS)
    model.free.set()
    visitor.button("Retry").click()
    expect(visitor.answer).to_contain_text("Atlantis")
    expect(visitor.turns).to_have_count(1)


def test_a_conversation_outlasts_a_restart_and_is_replayed_renamed_exported_and_deleted(visit):
    visitor = visit()
    page = visitor.page
    visitor.ask(SPOUSE)
    address = page.url
    page.goto("about:blank")
    visitor.site.stop()
    visitor.site.start()
    page.goto(address)
    expect(visitor.answer).to_contain_text("Bruno Keller")

    seen = page.evaluate_handle(WATCH_ROLES)
    visitor.button("Replay the walk").click()
    page.wait_for_function("(seen) => seen.length > 1 && seen.at(-1).includes('Answer')", arg=seen)
    expect(visitor.button("Replay the walk")).to_be_focused()
    first, *between, _ = seen.json_value()
    assert first == ["Start"]
    assert any("Explored" in roles for roles in between)

    menu = visitor.button("Rename, export or delete")
    menu.click()
    visitor.button("Rename").click()
    page.get_by_role("textbox", name="Title").fill("Marriages")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Marriages")).to_be_visible()
    expect(menu).to_be_focused()
    menu.click()
    exported = json.loads(visitor.download(page.get_by_role("link", name="Export as JSON")))
    assert (exported["title"], exported["turns"][0]["answer"]["values"]) == ("Marriages", ["Bruno Keller"])
    menu.click()
    visitor.button("Delete").click()
    visitor.button("Delete for good").click()
    expect(visitor.turns).to_have_count(0)
    assert page.request.get(f"{visitor.url}/api/conversations").json() == []
    visitor.excuse_failed_requests()  # A periodic refresh may cross the deletion.


def test_a_dead_model_or_server_is_reported_and_a_retry_recovers(visit, model):
    visitor = visit()
    model.down = True
    visitor.ask(UNKNOWN)
    expect(visitor.turns.get_by_role("alert")).to_contain_text("The model is down.")
    assert visitor.problems == []

    visitor.site.stop()
    visitor.ask(SPOUSE)
    expect(visitor.turns.last.get_by_role("alert")).to_contain_text("The server cannot be reached")
    model.down = False
    visitor.site.start()
    visitor.button("Retry").click()
    expect(visitor.answer).to_contain_text("Bruno Keller")
    visitor.page.reload()
    expect(visitor.asked).to_have_text([UNKNOWN, SPOUSE])
    visitor.excuse_failed_requests()


def test_a_namesake_is_chosen_and_many_values_are_paged_and_saved_on_a_phone(visit):
    visitor = visit(width=360)
    visitor.ask("Which country is Paris in?")
    visitor.page.get_by_role("group").get_by_role("button").filter(has_text="United States").click()
    expect(visitor.answer.get_by_role("list", name="Facts")).to_have_text("Paris country United States")
    expect(visitor.turns).to_have_count(1)

    visitor.ask("Who are the members of the Chess Club?")
    values = visitor.answer.get_by_role("list", name="Values").get_by_role("listitem")
    expect(values).to_have_count(12)
    visitor.button("Next values").click()
    visitor.button("Next values").click()
    expect(values).to_have_count(6)
    saved = visitor.download(visitor.answer.get_by_role("link", name="Save as CSV"))
    _, *rows = csv.reader(saved.splitlines())
    assert sorted(value for (value,) in rows) == MEMBERS
    assert visitor.page.locator(".turns").evaluate("(turns) => turns.scrollWidth") <= 360

    visitor.button("Show the sidebar").click()
    visitor.button("Dark theme").click()
    visitor.page.reload()
    expect(visitor.page.locator("html")).to_have_css("color-scheme", "dark")


def test_settings_are_chosen_by_keyboard_and_a_methods_reasons_are_shown(visit):
    def zigzag(question, graph, model):
        yield Offered(1, (Option("left"), Option("right")))
        yield Chosen(1, (Option("left"),), "It looked shorter.")
        settings = f"depth {question.depth}, width {question.width}, strict {question.strict}"
        yield Answer(question.text, settings, grounded=True)

    visitor = visit(methods={"zigzag": zigzag})
    page = visitor.page
    expect(visitor.question).to_be_focused()
    # Open the settings, set the method, depth, width and strict, and close them.
    for keys in ("Tab Enter", "Tab Tab z", "Tab Tab Home", "Tab Home ArrowRight", "Tab Space", "Escape"):
        for key in keys.split():
            page.keyboard.press(key)
    page.keyboard.type("Which way?\n")
    expect(visitor.answer).to_contain_text("depth 1, width 2, strict True")
    expect(page.get_by_role("list", name="Steps")).to_contain_text("It looked shorter.")
    visitor.button("1 discarded").click()
    expect(page.get_by_role("list", name="Steps")).to_contain_text("discarded: right")


def test_a_tab_follows_another_tabs_turn_rename_and_delete(visit):
    first = visit()
    first.ask(SPOUSE)
    second = visit(first.site, at=first.page.url)
    first.question.fill("half a thought")
    second.ask(UNKNOWN)
    expect(first.asked).to_have_text([SPOUSE, UNKNOWN])
    expect(first.answer).to_contain_text("Atlantis")

    # A program's changes arrive too.
    route = f"{first.url}/api/conversations/{first.page.url.rpartition('/')[2]}"
    first.page.request.patch(route, data={"title": "Marriages"})
    expect(first.page.get_by_role("link", name="Marriages")).to_be_visible()
    for name in ("Rename, export or delete", "Delete", "Delete for good"):
        second.button(name).click()
    expect(first.page.get_by_role("main")).to_contain_text("This conversation was deleted")
    expect(first.question).to_have_value("half a thought")
    first.ask(SPOUSE)
    expect(first.answer).to_contain_text("Bruno Keller")
    for tab in (first, second):
        tab.excuse_failed_requests()


def test_escape_stops_from_anywhere_and_a_stopped_retry_keeps_the_answer(visit, model):
    visitor = visit()
    visitor.ask(SPOUSE)
    model.free.clear()
    visitor.button("Retry").click()
    assert model.waiting.wait(PATIENCE_SECONDS)
    # The first Escape is the menu's.
    visitor.button("Rename, export or delete").click()
    visitor.page.keyboard.press("Escape")
    expect(visitor.button("Rename")).to_have_count(0)
    expect(visitor.button("Stop")).to_be_visible()
    visitor.page.keyboard.press("Escape")
    expect(visitor.turns.last).to_contain_text("Stopped before an answer")
    expect(visitor.turns.first).to_contain_text("Bruno Keller")

    model.free.set()
    visitor.button("Retry").click()
    expect(visitor.turns).to_have_count(1)
    expect(visitor.answer).to_contain_text("Bruno Keller")


def test_drafts_and_unsent_questions_are_kept_and_a_crash_is_no_stop(visit, model):
    visitor = visit()
    page = visitor.page
    model.free.clear()
    visitor.send(SPOUSE)
    assert model.waiting.wait(PATIENCE_SECONDS)
    visitor.question.fill("half a thought")
    visitor.button("New conversation").click()
    expect(visitor.question).to_have_value("")
    visitor.site.stop()
    visitor.ask(UNKNOWN)
    expect(visitor.turns.get_by_role("alert")).to_contain_text("cannot be reached")

    page.get_by_role("link", name=SPOUSE).click()
    visitor.site.start()
    page.reload()
    expect(visitor.turns.get_by_role("alert")).to_contain_text("The server stopped before")
    expect(visitor.question).to_have_value("half a thought")
    visitor.button("New conversation").click()
    expect(visitor.question).to_have_value(UNKNOWN)
    visitor.excuse_failed_requests()


def test_menus_and_the_drawer_close_and_the_focus_comes_back(visit):
    visitor = visit(width=390)
    page = visitor.page
    visitor.ask("Who are the members of the Chess Club?")
    visitor.answer.get_by_role("list", name="Facts").get_by_role("listitem").nth(3).focus()
    member = visitor.answer.locator(".facts li:focus bdi").last.inner_text()
    expect(visitor.graph.locator("[data-light=lit] b").first).to_contain_text(member)

    node = visitor.graph.get_by_role("button", name="Chess Club").first
    node.press("Enter")
    expect(visitor.details).to_be_focused()
    page.keyboard.press("Escape")
    expect(node).to_be_focused()

    page.get_by_role("button", name="Settings").click()
    visitor.asked.click()
    expect(page.get_by_role("group", name="Settings")).to_have_count(0)
    visitor.button("Show the sidebar").click()
    visitor.button("Rename, export or delete").click()
    page.get_by_role("heading", name="Conversations").click()
    expect(visitor.button("Rename")).to_have_count(0)
    page.get_by_role("link", name="Who are the members").click()
    expect(page.get_by_role("navigation")).to_have_count(0)


def test_prompts_are_shown_on_request(visit):
    visitor = visit()
    visitor.page.get_by_role("button", name="Settings").click()
    visitor.page.get_by_role("checkbox", name="Prompts").check()
    visitor.ask(UNKNOWN)
    steps = visitor.page.get_by_role("list", name="Steps")
    steps.locator("summary", has_text="Atlantis").click()
    expect(steps.locator("pre")).to_have_text(["Answer in a few words.", UNKNOWN, "Atlantis"])


def test_a_download_shows_its_progress_and_a_locked_strict_cannot_be_changed(visit, model, monkeypatch):
    downloaded = threading.Event()

    def download(address, progress, **_):
        progress(Progress("Downloading tiny", 250_000_000, 1_000_000_000, "bytes"))
        downloaded.wait(PATIENCE_SECONDS)
        return model

    monkeypatch.setattr("factwalk.api.open_model", download)
    visitor = visit(models=["local:tiny"], lock_strict=True)
    bar = visitor.page.get_by_role("progressbar", name="Downloading tiny")
    expect(bar).to_have_attribute("aria-valuenow", "25")
    visitor.page.get_by_role("button", name="Settings").click()
    expect(visitor.page.get_by_role("checkbox", name="Strict")).to_be_disabled()
    visitor.send(UNKNOWN)
    expect(visitor.turns).to_contain_text("250 of 1,000 MB")
    downloaded.set()
    expect(visitor.answer).to_contain_text("no answer was found")
    expect(bar).to_have_count(0)
