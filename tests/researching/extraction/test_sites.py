import json

import pytest

import factwalk
from factwalk.researching.extraction import extract
from factwalk.testing.loopback_web import LoopbackWeb


def marked(item):
    return f'<script type="application/ld+json">{json.dumps(item)}</script>'


def gig(name, day, band, fee, kind=None):
    fields = f"<dt>When<dd>{day} May 2031, 20:00–22:00<dt>Act<dd>{band}<dt>Price<dd>${fee}"
    item = {
        "@type": kind,
        "name": name,
        "startDate": f"2031-05-0{day}T20:00",
        "endDate": f"2031-05-0{day}T22:00",
        "performer": {"@type": "MusicGroup", "name": band},
        "offers": {"price": f"{fee}.00", "priceCurrency": "CAD", "url": "/box-office"},
    }
    return f"{marked(item) if kind else ''}<h1>{name}</h1><dl>{fields}</dl>"


def question(text, answer):
    return {"@type": "Question", "name": text, "acceptedAnswer": {"@type": "Answer", "text": answer}}


PAGES = {
    "/on/brass": gig("Brass Night", 3, "The Valves", 12, "MusicEvent"),
    "/on/mime": gig("Quiet Hour", 3, "Two Gloves", 9, "TheaterEvent"),
    "/on/folk": gig("Reel Time", 3, "The Valves", 7),
    "/on/how-to-book": "<h1>Booking</h1><p>Ring us.</p>",
    "/late-show": gig("Late Show", 4, "Two Gloves", 5),
    "/help": marked(
        {"@type": "FAQPage", "mainEntity": [question("Is there a bar?", "<p>Yes, <b>two</b>.</p>")]}
    )
    + "<h1>Help</h1><details><summary>Is there a bar?</summary>Yes, two.</details>"
    + "<details><summary>May I film?</summary><p>No.</p><p>Phones: off, please.</p></details>",
    "/access": "<h1>Access</h1><h2>Is there a lift?</h2><p>At the back.</p><h2>Any seats?</h2><p>40</p>",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    menu = "".join(f'<a href="{path}">x</a>' for path in PAGES)
    with LoopbackWeb({"/index.html": f"<h1>Hall</h1><nav>{menu}</nav>", **PAGES}) as web:
        path = extract(web.url, run=tmp_path_factory.mktemp("site") / "site.db", prose=False).path
    return web.url, lambda sql: factwalk.query(sql, graph=path)


def test_pages_of_one_kind_have_one_type_and_the_same_columns(site):
    url, query = site
    answer = query("SELECT * FROM event ORDER BY price DESC")
    rows = query("SELECT name, date, act, price, page_url FROM event ORDER BY price DESC").rows
    assert rows == [
        ["Brass Night", "2031-05-03", "The Valves", "12", f"{url}/on/brass"],
        ["Quiet Hour", "2031-05-03", "Two Gloves", "9", f"{url}/on/mime"],
        ["Reel Time", "2031-05-03", "The Valves", "7", f"{url}/on/folk"],
        ["Late Show", "2031-05-04", "Two Gloves", "5", f"{url}/late-show"],
    ]
    assert not [name for name in answer.columns if name in ("url", "performer", "end date", "price currency")]
    assert "$9" in query("SELECT price FROM event WHERE name = 'Quiet Hour'").answer


def test_a_footer_gives_its_facts_once_and_stays_out_of_the_last_answer(tmp_path):
    footer = '<footer><a href="/hours">Hours</a><p>Box office: 555 0199</p></footer>'
    pages = {"/index.html": PAGES["/access"] + footer, "/hours": f"<h1>Hours</h1><p>Daily.</p>{footer}"}
    with LoopbackWeb(pages) as web:
        facts = extract(web.url, run=tmp_path / "site.db", prose=False).facts
    found = [(str(fact.subject), str(fact.relation)) for fact in facts if "555 0199" in str(fact.object)]
    assert found == [("Access", "box office")]


def test_each_question_has_its_answer_once(site):
    assert site[1]("SELECT name, answer FROM faq ORDER BY 1").rows == [
        ["Any seats?", "40"],
        ["Is there a bar?", "Yes, two."],
        ["Is there a lift?", "At the back."],
        ["May I film?", "No. Phones: off, please."],
    ]


def test_a_correction_outlives_the_next_extraction():
    with LoopbackWeb({"/index.html": gig("Reel Time", 3, "The Valves", 7)}) as web:
        path = extract(web.url, run="site.db", prose=False).path
        factwalk.correct("Reel Time", "price", "$8", graph=path)
        web.pages["/index.html"] = gig("Reel Time", 4, "The Valves", 6)
        extract(web.url, run="site.db", prose=False)
    assert factwalk.query("SELECT date, price FROM thing", graph=path).rows == [["2031-05-04", "8"]]
