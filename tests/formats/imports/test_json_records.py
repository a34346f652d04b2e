import json

import pytest

from factwalk.formats import json_text

ROWS = [{"id": "a", "price": 1.5}, {"id": "b", "price": None}]
FACTS = [("a", "id", ("a", "text")), ("a", "price", ("1.5", "number")), ("b", "id", ("b", "text"))]


@pytest.mark.parametrize(
    "value",
    [
        ROWS,
        {"data": ROWS, "meta": {"page": 1}},
        {"a": {"price": 1.5}, "b": {"price": None}},
        {"columns": ["id", "price"], "data": [["a", 1.5], ["b", None]]},
        {"id": {"0": "a", "1": "b"}, "price": {"0": 1.5, "1": None}},
        {"id": ["a", "b"], "price": [1.5, None]},
        [["id", "price"], ["a", 1.5], ["b", None]],
    ],
)
def test_shapes_of_the_same_records(files, value):
    path = files.write(json.dumps(value), "parts.json")
    assert files.facts(path) == FACTS
    assert files.types(path)["a"] == ("part",)


def test_objects_are_flattened_and_lists_of_them_become_nodes(files):
    ada = {"id": 7, "name": "Ada"}
    books = [
        {
            "title": "Up",
            "tags": ["a; b", "c"],
            "shelf": {"room": 2},
            "authors": [ada],
            "loans": [{"days": 3}],
        },
        {"title": "Down", "authors": [ada], "loans": [{"days": 3}]},
    ]
    path = files.write(json.dumps(books), "books.json")
    assert files.types(path) == {
        "7": ("author",),
        "loan 1": ("loan",),
        "loan 2": ("loan",),
        "Up": ("book",),
        "Down": ("book",),
    }
    assert [fact[1:] for fact in files.facts(path) if fact[0] == "Up"][1:] == [
        ("tags", ("a; b", "text")),
        ("tags", ("c", "text")),
        ("shelf room", ("2", "number")),
        ("authors", "7"),
        ("loans", "loan 1"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"id": 1}\n{"id": ', "line 2: this is not JSON"),
        ('[{"id": 1}, 2]', "item 2: this is not a record"),
        ('{"version": 3}', "neither records nor a graph"),
        ('{"a":' * 300 + "1" + "}" * 300, "nested beyond the limit of 200"),
        ('{"a":' + "[" * 100_000, "nested beyond the limit of 200"),
        ('{"a": "' + "x" * 200_000 + '"}', "longer than the limit of 150,000"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(files, monkeypatch, content, message):
    monkeypatch.setattr(json_text, "MAX_JSON", 150_000)
    assert message in files.refusal(content)
