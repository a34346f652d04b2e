import pytest

from factwalk.answering.mentions import link
from factwalk.graphs.memory import MemoryGraph
from factwalk.graphs.terms import Fact, Literal, Node, Relation

NAMES = [
    "Zürich",
    "São Paulo",
    "New York",
    "York",
    "INV-1043",
    "Nordic Walking – a gentle start",
    "Ada Lovelace",
    "IN",
    "OX",
]
GRAPH = MemoryGraph(
    [Fact(Node("ada", "Ada Lovelace"), Relation("badge"), Literal("QX7"))],
    [
        Node("ada", "Ada Lovelace"),
        *(Node(name, name) for name in NAMES if "Ada" not in name),
        Node("york-2", "York"),
    ],
)


def linked(question):
    return [[str(term) for term in mention.terms] for mention in link(question, GRAPH)]


@pytest.mark.parametrize(
    ("question", "terms"),
    [
        ("how big is zurich", [["Zürich"]]),
        ("How big is SAO PAULO?", [["São Paulo"]]),
        ("How big is New York?", [["New York"]]),
        ("How big is York?", [["York", "York"]]),
        ("When is Nordic Walking?", [["Nordic Walking – a gentle start"]]),
        ("Who was Ada Lovelase?", [["Ada Lovelace"]]),
        ("Who has badge QX7?", [["QX7"]]),
        ("Who sent INV-1043?", [["INV-1043"]]),
        ("Who sent INV-1048?", []),
        ("Who has badge QX8?", []),
        ("What is in there?", []),
        ("What is the capital of IN?", [["IN"]]),
        ("?!", []),
    ],
)
def test_mentions(question, terms):
    assert linked(question) == terms


def test_a_typo_is_marked_as_corrected():
    assert [mention.corrected for mention in link("Who was Ada Lovelase?", GRAPH)] == [True]
    assert [mention.corrected for mention in link("Who was ada lovelace?", GRAPH)] == [False]


def test_a_short_word_is_no_code_where_the_asker_capitalises():
    assert linked("Has Ada Lovelace an ox?") == [["Ada Lovelace"]]
    assert linked("where is ox") == [["OX"]]
