import pytest

from factwalk.graphs.records import FactRecord, NodeRecord, Ref
from factwalk.graphs.store import search
from factwalk.graphs.terms import Kind, Literal, Node

LECTURE = "An evening on " + "many different things and " * 25 + "bioluminescence"
NAMES = [
    "Red River",
    "Red River Valley",
    "River of Red Sand",
    "Red Sea",
    "Zürich",
    "東京タワー",
    "!!!",
    "INV1043",
    LECTURE,
]


@pytest.fixture
def store(store_of):
    return store_of(
        [
            *(NodeRecord(Ref(name)) for name in NAMES),
            FactRecord(Ref("z"), "name", Literal("Zoo")),
            FactRecord(Ref("z"), "aliases", Literal("Tiergarten")),
            FactRecord(Ref("z"), "uuid", Literal("7f3a-91")),
            FactRecord(Ref("z"), "founded", Literal("1844", Kind.NUMBER)),
            FactRecord(Ref("z"), "city", Literal("Zürich")),
        ]
    )


def texts(matches):
    return [match.text for match in matches]


def test_the_exact_key_comes_first_then_all_words_then_some(store):
    assert texts(store.search("red, RIVER")) == NAMES[:4]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ZURICH", "Zürich"),
        ("red rivre", "Red River"),
        ("東京", "東京タワー"),
        ("!!!", "!!!"),
        ("teirgartn", "Tiergarten"),
    ],
)
def test_other_spellings(store, text, expected):
    assert store.search(text)[0].text == expected


def test_codes_and_short_words_are_never_respelled(store):
    assert store.search("INV1048") == store.search("zoa") == store.find("Is INV1048 due?", ["INV1048"]) == []


def test_a_literal_is_found_unless_it_only_names_its_node(store):
    assert [match.term for match in store.search("zoo") + store.search("tiergarten")] == [Node("z")] * 2
    assert [match.term for match in store.search("zurich")] == [Node("Zürich"), Literal("Zürich")]


def test_find_takes_phrases_rare_words_and_near_spellings(store):
    phrases = [*(f"filler {n}" for n in range(3000)), "!!!"]
    found = texts(store.find("Is bioluminescence shown in Zurihc?", phrases))
    assert sorted(found) == sorted(["!!!", LECTURE, "Zürich", "Zürich"])


def test_find_bounds_namesakes_and_sees_past_common_words(store_of, monkeypatch):
    monkeypatch.setattr(search, "_RANKED_TEXTS", 100)
    names = ["Main Street"] * 120 + [f"{word} {n}" for word in ("Main", "North", "Gate") for n in range(150)]
    names += ["North Gate Lodge", "Main Street Aquarium"]
    store = store_of(
        (FactRecord(Ref(f"n{n}"), "name", Literal(name)) for n, name in enumerate(names)),
        name_property="name",
    )
    assert texts(store.find("", ["main street"])) == ["Main Street"] * 50
    assert store.find("the aquarium on main street", [])[0].text == "Main Street Aquarium"
    assert store.find("north gate", [])[0].text == "North Gate Lodge"


def test_word_counts_and_lookup(store):
    assert store.word_counts(["red", "zurich", "things", "nope"]) == {
        "red": 4,
        "zurich": 2,
        "things": 1,
        "nope": 0,
    }
    for value in ("z", "7f3a-91", "1844", "Zoo", "Tiergarten"):
        assert store.lookup(value) == [Node("z")]
