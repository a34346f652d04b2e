"""A published chatbot: its visitors, its operator, and the window on another site."""

import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from factwalk import Answer
from factwalk.answering.tables import alternative, table_answer
from factwalk.events import Restated
from factwalk.graphs.view import TableView
from factwalk.server import Public

from .scripts import EDGES, MARKUP, NODES, walk

SPOUSE = "Who is Ada Lindqvist's spouse?"
VAGUE = "Who came first?"
READINGS = [
    f"SELECT name, born FROM person WHERE born > 0 ORDER BY born {way} LIMIT 1" for way in ("ASC", "DESC")
]

# What the strictest browsers do besides blocking cookies.
NO_STORAGE_IN_FRAMES = """
for (const name of top === window ? [] : ["localStorage", "sessionStorage", "BroadcastChannel"])
    Object.defineProperty(window, name, { get() { throw new DOMException("Denied.", "SecurityError") } });
"""


def chatty(question, graph, model):
    view = TableView(graph)
    if question.text == "Hello":
        yield Answer(question.text, "Hello to you!")
    elif question.text == VAGUE:
        readings = [alternative(view.run(sql)) for sql in READINGS]
        yield Answer(question.text, "I am not sure.", alternatives=readings)
    elif question.text.isdecimal():
        picked = question.history[-1].alternatives[int(question.text) - 1]
        yield table_answer(view, view.run(picked.query), question.text)
    elif question.text.startswith("And "):
        yield Restated(whole := "Where was Bruno Keller born?")
        *_, answer = walk(question, graph, model)
        yield replace(answer, restated=whole)
    else:
        yield from walk(question, graph, model)


@pytest.fixture
def publish(visit, tmp_path, monkeypatch):
    monkeypatch.setenv("FACTWALK_ASSISTANT_NAME", "Clubbot")
    monkeypatch.setenv("FACTWALK_ASSISTANT_GREETING", f"Welcome {MARKUP}")
    monkeypatch.setenv("FACTWALK_ASSISTANT_EXAMPLES", SPOUSE)
    (tmp_path / "nodes.csv").write_text(NODES, "utf-8")
    (tmp_path / "edges.csv").write_text(EDGES, "utf-8")
    options = {"graphs": [tmp_path], "methods": {"walk": chatty}, "token": "key", "stranger": True}
    return lambda **terms: visit(public=Public(**terms), **options)


def test_two_visitors_ask_while_the_operator_looks_after_the_answers(publish, visit):
    ann = publish(rate=5, days=14)
    ben, operator = (
        visit(ann.site, stranger=True, width=390),
        visit(ann.site, stranger=True, at=f"{ann.url}/sign-in"),
    )
    operator.page.get_by_label("Token").fill("key")
    operator.button("Open").click()

    expect(ann.page).to_have_title("Clubbot")
    expect(ann.page.get_by_role("main")).to_contain_text(f"Welcome {MARKUP}")
    expect(ann.page.get_by_role("main")).to_contain_text("Conversations are kept for 14 days")
    ann.button(SPOUSE).click()
    ben.ask("Hello")
    expect(ben.answer).to_have_text("Hello to you!")
    ann.ask("And what is his place of birth?")
    expect(ann.turns.last).to_contain_text("Taken as: Where was Bruno Keller born?")
    ann.button("Bad answer").click()
    expect(ann.button("Bad answer")).to_have_attribute("aria-pressed", "true")
    ann.ask("Where is Mordor?")
    expect(ann.answer).to_contain_text("no answer was found")

    ben.ask(VAGUE)
    ben.answer.get_by_role("button", name="Bruno Keller").click()
    expect(ben.answer).to_contain_text("Grounded in")
    expect(ben.asked.last).to_contain_text("born")
    other_reading = ben.turns.nth(1).get_by_role("button", name="Ada Lindqvist")
    expect(other_reading).to_be_enabled()
    ben.ask("Hello")
    expect(other_reading).to_be_disabled()
    ben.button("Show the sidebar").click()
    expect(ben.page.get_by_role("navigation").get_by_role("link")).to_have_text(["Hello"])
    expect(ben.page.get_by_role("navigation").locator("> .entry")).to_have_text(["New conversation"])
    ben.page.keyboard.press("Escape")

    desk = operator.page
    operator.button("Review").click()
    cards = desk.get_by_role("list", name="Questions").locator("> li")
    expect(cards.get_by_role("heading")).to_have_text(
        [VAGUE, "Where is Mordor?", "Where was Bruno Keller born?"]
    )
    assert "Where is Mordor?" in operator.download(desk.get_by_role("link", name="CSV"))
    cards.last.get_by_role("button", name="Correct this fact").click()
    desk.get_by_role("textbox", name="Values").fill("Paris")
    operator.button("Save").click()
    desk.get_by_role("radio", name="United States").check()
    operator.button("Save").click()
    expect(desk.get_by_role("dialog")).to_have_count(0)
    cards.last.get_by_role("button", name="Add a synonym").click()
    desk.get_by_label("What people say").fill("other half")
    desk.get_by_label("What the graph calls it").fill("spouse")
    operator.button("Save").click()
    cards.last.get_by_role("button", name="Mark as handled").click()
    expect(cards).to_have_count(2)
    expect(cards.first.get_by_role("listitem").last).to_contain_text("chosen once")
    cards.first.get_by_role("button", name="Confirm").first.click()
    expect(cards).to_have_count(1)

    ann.ask("What is the place of birth of Ada Lindqvist's spouse?")
    expect(ann.answer).to_contain_text("Paris")
    ann.ask(VAGUE)
    expect(ann.answer).to_contain_text("Grounded in")
    expect(ann.answer).to_contain_text("Ada Lindqvist")
    ann.ask("One too many?")
    expect(ann.turns.last.get_by_role("alert")).to_contain_text("limit of 5 questions a minute")
    expect(ann.question).to_have_value("One too many?")

    for tab, text, undo in [
        ("Corrections", "Paris in place of Zürich", "Undo"),
        ("Synonyms", "other half", "Remove"),
        ("Learnt", VAGUE, "Remove"),
    ]:
        desk.get_by_role("link", name=tab).click()
        expect(desk.get_by_role("list", name=tab)).to_contain_text(text)
        operator.button(undo).click()
        expect(desk.get_by_role("list", name=tab).get_by_role("listitem")).to_have_count(0)
    for person in (ann, operator):
        person.excuse_failed_requests()


@contextmanager
def other_site(pages):
    """As "localhost", it is another site than 127.0.0.1."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(pages.get(self.path, "").encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://localhost:{server.server_port}"
        server.shutdown()


def test_one_script_puts_the_window_on_a_listed_site_and_on_no_other(publish, visit, monkeypatch):
    monkeypatch.setenv("FACTWALK_ASSISTANT_LANGUAGE", "fr")
    pages = {}
    with other_site(pages) as listed, other_site(pages) as unlisted:
        site = publish(sites=[listed]).site
        pages["/"] = f'<script src="{site.url}/embed.js" async></script>'
        pages["/copied"] = f'{pages["/"]}<iframe src="{site.url}/window"></iframe>'
        guest = visit(site, stranger=True, at=listed)
        page, launcher = guest.page, guest.button("Clubbot")
        page.add_init_script(NO_STORAGE_IN_FRAMES)
        guest.look_at(page.frame_locator("iframe"))
        launcher.click()
        guest.ask(VAGUE)
        guest.answer.get_by_role("button", name="Ada Lindqvist").click()
        expect(guest.answer).to_contain_text("Fondé sur")
        assert "1815" in guest.download(guest.answer.get_by_role("link", name="Enregistrer en CSV"))
        guest.button("Fermer").click()
        expect(page.locator("iframe")).to_be_hidden()
        expect(launcher).to_be_focused()

        # The conversation goes on on the site's next page, though no cookie was ever set.
        page.reload()
        launcher.click()
        expect(guest.turns).to_have_count(2)
        assert page.context.cookies() == []

        outsider = visit(site, stranger=True, at=f"{unlisted}/copied")
        expect(outsider.page.locator("factwalk-chat")).to_have_count(0)
        assert any("frame-ancestors" in problem for problem in outsider.problems)
        outsider.problems.clear()
