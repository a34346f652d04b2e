import json

import pytest

from factwalk.researching.names import name_key
from factwalk.tasks import Nodes, open_run
from scripted_reader import ScriptedReader


def things(result, name):
    """The facts of each node with that name."""
    with open_run(result.path) as graph:
        return sorted(
            sorted(
                str(graph.get(f.object) if f.is_edge else f.object)
                for f in graph.facts(node)
                if f.relation != "name"
            )
            for node in graph.find(Nodes().where("name", name))
        )


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("St. Anne's Hall", "the Saint Annes hall", True),
        ("Dr. Zoë Müller", "ZOE MULLER", True),
        ("Acorn, Inc.", "Acorn", True),
        ("Smith & Sons", "Smith and Sons", True),
        ("Room 1.12", "Room 11.2", False),
        ("Hall A", "Hall B", False),
        ("C++", "C#", False),
    ],
)
def test_spellings(one, other, same):
    assert (name_key(one) == name_key(other)) == same


def test_short_forms_merge_where_only_one_name_fits(run):
    files = {
        "a.txt": "Marie Curie worked in Paris. Curie visited Oslo. Lyon University hired Irena in Lyon.",
        "b.txt": "M. Curie taught Irena. Ann Brown met Bob Brown. Brown visited Rome.",
    }
    model = ScriptedReader(
        ("Marie Curie", "worked in", "Paris"),
        ("Curie", "visited", "Oslo"),
        ("Lyon University", "hired", "Irena", "hired"),
        ("Irena", "hired in", "Lyon"),
        ("M. Curie", "taught", "Irena", "taught"),
        ("Ann Brown", "met", "Bob Brown"),
        ("Brown", "visited", "Rome"),
    )
    result = run(files, model)
    assert things(result, "Marie Curie") == [["Curie", "Irena", "M. Curie", "Oslo", "Paris"]]
    assert things(result, "Brown") == [["Rome"]]
    assert things(result, "Lyon") == [[]]


def test_a_second_name_that_the_text_gives_merges_too(run):
    text = "Milo visited Oslo. Milo was called Sparrow. Sparrow visited Rome. Ida called Sparrow."
    facts = [("Milo", "visited", "Oslo"), ("Milo", "also called", "Sparrow"), ("Sparrow", "visited", "Rome")]
    result = run({"a.txt": text}, ScriptedReader(*facts, ("Ida", "called", "Sparrow", "Ida")))
    assert things(result, "Sparrow") == [["Milo", "Oslo", "Rome"]]
    assert things(result, "Ida") == [["Sparrow"]]


def test_pages_and_rows_with_one_name_stay_apart_where_they_differ(run):
    files = {
        "a.md": "# Open Lab\nTime: 10:00\nRoom: A1",
        "b.md": "# Open Lab\nTime: 15:00\nRoom: A1",
        "list.md": "|Event|Time|Seats|\n|-|-|-|\n|open lab|15:00|30|",
        "staff.md": "|Name|Phone|\n|-|-|\n|Jo Smith|011|\n|Jo Smith|022|",
    }
    result = run(files)
    assert things(result, "Open Lab") == [["10:00", "A1"], ["15:00", "30", "A1"]]
    assert things(result, "Jo Smith") == [["011"], ["022"]]


def test_types_and_qualifiers_tell_namesakes_apart(run):
    items = [{"@type": "Person", "name": "Paris", "age": 30}, {"@type": "City", "name": "Paris", "area": 105}]
    files = {
        "a.html": f'<script type="application/ld+json">{json.dumps(items)}</script>',
        "b.md": "# Mercury (planet)\nMoons: 0",
        "c.md": "# Mercury (element)\nSymbol: Hg",
    }
    result = run(files)
    assert things(result, "Paris") == [["105"], ["30"]]
    assert things(result, "Mercury (planet)") == [["0"]]


def test_descriptions_tell_namesakes_apart_in_prose(run):
    files = {
        "a.txt": "Jo Smith, a baker, lives in Leeds.",
        "b.txt": "Jo Smith is a physicist. Jo Smith works at Fermilab.",
        "c.txt": "Fermilab honoured Jo Smith. Jo Smith visited Oslo.",
    }
    said = {
        "baker": "is a",
        "Leeds": "lives in",
        "physicist": "is a",
        "Fermilab": "works at",
        "Oslo": "visited",
    }
    model = ScriptedReader(*(("Jo Smith", relation, end) for end, relation in said.items()))
    assert things(run(files, model), "Jo Smith") == [["Fermilab", "Oslo", "physicist"], ["Leeds", "baker"]]
