import json
from pathlib import Path

import pytest

import factwalk
from factwalk.researching.extraction import extract
from factwalk.text import mentions

EVENT = {"@type": "Event", "name": "Star Walk", "startDate": "2026-06-12T19:00:00+02:00"}
FORMS = {
    "dl.html": "<h1>Star Walk</h1><dl><dt>Date<dd>12 June 2026<dt>Time:<dd>19:00<dt>Venue<dd>Pier</dl>",
    "bold.html": "<h1>Star Walk</h1><p><b>When</b> 12 June 2026, 19:00<br><b>Venue:</b> Pier</p>",
    "inline.txt": "Star Walk\n\nDate: 2026-06-12 | Time: 19:00 | Venue: Pier\n",
    "list.md": "# Star Walk\n## Details\n- **Date:** June 12, 2026\n- **Time:** 19:00\n- Venue: Pier.\n",
    "fields.md": "# Star Walk\n|Key|Value|\n|-|-|\n|Date|12.06.2026|\n|Time|19:00|\n|Venue|Pier|\n|Fee|–|",
    "rows.md": "|Time|Event|Venue|Date|\n|-|-|-|-|\n|19:00|Star Walk|Pier|2026-06-12|",
    "columns.md": "|Feature|Star Walk|Other|\n|-|-|-|\n|Time|19:00||\n|Venue|Pier||\n|Date|2026-06-12||",
    "script.html": '<script type="application/ld+json">'
    + json.dumps({"@graph": [EVENT | {"venue": {"@id": "#p"}}, {"@id": "#p", "name": "Pier"}]})
    + "</script>",
    "microdata.html": '<div itemscope itemtype="https://schema.org/Event"><h2 itemprop="name">Star Walk</h2>'
    '<time itemprop="startDate" datetime="2026-06-12T19:00">Friday</time>'
    '<p itemprop="venue" itemscope><span itemprop="name">Pier</span></p></div>',
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_structure_gives_the_same_facts(run, stored, name):
    result = run({name: FORMS[name]})
    assert stored(result) == ["Star Walk|date|2026-06-12", "Star Walk|time|19:00", "Star Walk|venue|Pier"]
    assert all(mentions(fact.quote, "Star Walk") for fact in result.facts)
    assert result.status.usage.model_calls == 0


def test_records_under_headings_and_in_plain_text(run, stored):
    team = "# Team\n## Ann Lee\nRole: cook\n### Contact\nPhone: 0123\n"
    team += "## Bo Ek\nRole: pilot\n### Contact\nPhone: 0456"
    pets = "Name: Rex\nSpecies: dog\n\nName: Tom\nSpecies: cat\nNote: he bites\n"
    assert stored(run({"team.md": team, "pets.txt": pets})) == [
        *("Ann Lee|phone|0123", "Ann Lee|role|cook", "Bo Ek|phone|0456", "Bo Ek|role|pilot"),
        *("Rex|species|dog", "Tom|species|cat"),
    ]


@pytest.mark.parametrize("label", ["कीमत", "ชื่อผู้แต่ง", "السِّعر"])
@pytest.mark.parametrize(
    "form", ["# Lamp\n\n{}: 5\n", "---\n{}: 5\n---\n# Lamp\n", "|Name|{}|\n|-|-|\n|Lamp|5|"]
)
def test_a_label_keeps_its_vowel_signs(run, stored, label, form):
    assert stored(run({"lamp.md": form.format(label)})) == [f"Lamp|{label}|5"]


def test_the_relations_of_a_graph_keep_their_units_and_spelling(stored):
    facts = "Lamp|price (€)|5\nLamp|price ($)|6\nLamp|重量|7\nLamp|shelfLife|8\n"
    Path("lamp.psv").write_text(f"subject|relation|object\n{facts}", encoding="utf-8")
    result = extract(graph="lamp.psv", run="run.db", prose=False)
    assert stored(result) == ["Lamp|price ($)|6", "Lamp|price (€)|5", "Lamp|shelf life|8", "Lamp|重量|7"]


def test_numbers_lists_totals_and_ambiguous_dates(run, stored):
    table = """|Item|Price|Tags|Due|
|-|-|-|-|
|Lamp|€12.50|red, small|03/04/2025|
|Desk|€80|oak|05/06/2025|
|Total|€92.50|||"""
    result = run({"t.md": table})
    assert stored(result) == [
        *("Desk|due|05/06/2025", "Desk|price (€)|80", "Desk|tags|oak"),
        *("Lamp|due|03/04/2025", "Lamp|price (€)|12.5", "Lamp|tags|red", "Lamp|tags|small"),
    ]
    assert "--dates day-first" in result.notes[0]


def test_links_join_pages_and_a_listing_gives_the_category(run, stored, path_picker):
    files = {
        "events/a.md": "# Star Walk\nWhere: [Pier](../venues/p.md)\nTime: 19:00–20:30",
        "events/b.md": "# Bat Watch\nVenue: The Old Pier\nTime: 21:00",
        "venues/p.md": "# Old Pier\nAddress: 1 Quay",
        "venues/q.md": "# Mill",
        "categories/s.md": "# Sky\n- [Star Walk](../events/a.md)",
        "categories/w.md": "# Wildlife\n- [Bat Watch](../events/b.md)",
        "index.md": "# All\n- [Star Walk](events/a.md)\n- [Bat Watch](events/b.md)",
    }
    result = run(files)
    assert stored(result) == [
        *("Bat Watch|category|Wildlife", "Bat Watch|time|21:00", "Bat Watch|venue|Old Pier"),
        "Old Pier|address|1 Quay",
        *("Star Walk|category|Sky", "Star Walk|end time|20:30", "Star Walk|time|19:00"),
        "Star Walk|venue|Old Pier",
    ]
    answer = factwalk.ask(
        "Which events have the venue Old Pier?", graph=result.path, model=path_picker("venue")
    )
    assert sorted(answer.values) == ["Bat Watch", "Star Walk"]
