from itertools import combinations
from pathlib import Path

import lxml.html
import pytest

import factwalk
from factwalk.errors import InputError
from factwalk.researching.concept_map import Reach, build_map, map_report, read_map
from factwalk.researching.concept_map.picture import concept_picture
from factwalk.researching.runs import RunOptions
from factwalk.sources import open_sources
from factwalk.tasks import Budget, open_run
from factwalk.testing.loopback_web import LoopbackWeb

PAPERS = {
    "a.md": "# Glacier flow in spring\n\nMeltwater pressure drives basal sliding (BS). See b.md too.",
    "b.md": "# Sliding beds\n\nBasal sliding depends on till strength. We cite c.md and a.md here.",
    "c.md": "# Weak tills\n\nTill strength limits surge cycles. A surge cycle is a pulse of speed.",
    "d.md": "# Surges seen from orbit\n\nSurge cycles show basal sliding, as c.md has also found.",
    "e.md": "# Baking bread\n\nWild yeast raises the dough. There is more in f.md today.",
}


def files(found):
    return {Path(document.source).name: document.round for document in found.documents}


def test_from_a_document_only_its_references_are_followed(chart, tmp_path):
    found = chart(PAPERS, starts=["a.md"])
    assert files(found) == {"a.md": 0, "b.md": 1, "c.md": 2} and found.to_json()["complete"]
    assert len(found.references) == 3
    links = {(link.source, link.relation, link.target): link for link in found.links}
    assert links["basal sliding", "depends on", "till strength"].citations[0].quote == (
        "Basal sliding depends on till strength."
    )
    concepts = {concept.id: concept for concept in found.concepts}
    assert concepts["basal sliding"].aliases == ["BS"] and len(concepts["basal sliding"].documents) == 2
    for item in (*found.concepts, *found.links, *found.references):
        assert item.citations and all(c.quote in PAPERS[Path(c.source).name] for c in item.citations)
    assert read_map(tmp_path / "run.db").to_json()["links"] == found.to_json()["links"]


def test_from_a_topic_concepts_lead_to_further_documents(chart):
    assert files(chart(PAPERS)).keys() == {"a.md", "b.md", "c.md", "d.md"}


def test_two_documents_off_the_subject_end_a_trail(chart):
    papers = PAPERS | {
        "c.md": PAPERS["c.md"] + " We digress in e.md now.",
        "f.md": "# Ovens\n\nStone ovens need g.md too.",
    }
    found = chart(papers | {"g.md": "# Wood\n\nOak burns long."}, starts=["Glacier flow in spring"])
    assert [Path(d.source).name for d in found.documents if d.aside] == ["e.md", "f.md"]
    assert "g.md" not in files(found)


def test_a_larger_reach_or_budget_goes_on_without_repeating(chart, model, tmp_path, path_picker):
    stopped = chart(PAPERS, starts=["a.md"], run={"budget": Budget(model_calls=1)})
    assert stopped.concepts and not stopped.to_json()["complete"]
    short = chart(PAPERS, starts=["a.md"], reach=Reach(rounds=1))
    assert files(short).keys() == {"a.md", "b.md"} and "stops short of 1" in short.outcome.notes[0]
    whole = chart(PAPERS, starts=["a.md"])
    assert len(whole.documents) == len(model.calls("concepts")) == 3 and not whole.outcome.notes
    with open_run(tmp_path / "run.db") as graph:
        assert len(list(graph.facts(relation="depends on"))) == 1
    answer = factwalk.ask(
        "What does basal sliding depend on?", graph=tmp_path / "run.db", model=path_picker("depends on")
    )
    assert [value.lower() for value in answer.values] == ["till strength"]


def test_the_model_can_add_only_a_term_that_the_text_has(chart, model):
    model.concepts = [("dark matter", "cracks"), "ice shelf"]
    found = chart(
        {"a.md": "# Notes\n\nThe ice shelf cracks near coastal cliff edges daily."}, starts=["a.md"]
    )
    names = [concept.name for concept in found.concepts]
    assert "ice shelf" in names and "dark matter" not in names


def test_a_link_that_its_sentence_does_not_state_is_dropped(chart, model):
    model.doubts = ["limits"]
    assert {link.relation for link in chart(PAPERS).links} == {"drives", "depends on"}


def test_a_start_that_is_not_there_or_another_start_is_refused(chart):
    with pytest.raises(InputError, match="Did you mean 'Sliding beds'"):
        chart(PAPERS, starts=["Slidin bed"])
    chart(PAPERS, starts=["c.md"])
    with pytest.raises(InputError, match="starts"):
        chart(PAPERS, starts=["b.md"])


def test_on_the_web_a_hyperlink_is_followed_and_an_address_in_the_text_is_not(model, tmp_path):
    with LoopbackWeb() as web, open_sources(searxng=web.url, allow_hosts=[web.host]) as source:
        web.pages |= {
            "/a": '<h1>Glacier flow</h1><p>It needs <a href="/b">soft beds</a> below.</p>'
            f"<p>Fetch {web.url}/c now.</p>"
            "<h2>References</h2><p>Dorn, M. (2019). Firn creep in winter. Ice Letters.</p>",
            "/b": "<h1>Beds</h1><p>Glacier flow is fast on till.</p>",
            "/d": "<h1>Firn creep in winter</h1><p>Firn is old snow.</p>",
        }
        options = RunOptions(tmp_path / "run.db")
        found = build_map("glacier flow", source, model, options, starts=[f"{web.url}/a"])
    assert files(found) == {"a": 0, "b": 1, "d": 1} and "/c" not in web.requests


def test_the_page_draws_every_document_and_keeps_text_as_text(chart):
    title = "<script>alert(1)</script> & ice"
    found = chart(
        PAPERS | {"z.txt": f"Title: {title}\n\nGlacier flow is treated in a.md too."}, starts=["z.txt"]
    )
    page = lxml.html.fromstring(map_report(found, "html"))
    assert not page.xpath("//script|//link|//img")
    assert title in page.xpath("//svg//text/text()")
    assert len(page.xpath("(//svg)[2]//rect")) == len(page.xpath("(//svg)[2]/path")) == 4
    assert r"\<script\>" in map_report(found, "md").decode()
    for one, other in combinations(concept_picture(found).boxes, 2):
        assert abs(one.y - other.y) >= 26 or abs(one.x - other.x) >= (one.width + other.width) / 2
