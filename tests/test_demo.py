"""The bundled graph is sound, and holds an example for every kind of plan."""

import csv
from collections import Counter
from pathlib import Path

import pytest

import factwalk
from factwalk.addresses.graphs import open_graph
from factwalk.graphs import plans as p
from factwalk.graphs.terms import Kind, Literal, Node, Relation

FOLDER = Path(factwalk.__file__).with_name("demo")


def rows(name):
    with (FOLDER / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


NODES = {row["~id"]: row for row in rows("nodes.csv")}
EDGES = rows("edges.csv")


def pairs(*relations):
    return {(edge["~from"], edge["~to"]) for edge in EDGES if edge["~label"] in relations}


def test_ids_and_edges_are_not_repeated():
    assert len(NODES) == len(rows("nodes.csv"))
    assert len({tuple(edge.values()) for edge in EDGES}) == len(EDGES)


def test_edges_join_declared_nodes_and_leave_none_alone():
    assert {edge[end] for edge in EDGES for end in ("~from", "~to")} == set(NODES)


def test_only_the_intended_namesakes_share_a_name():
    names = Counter(node["name"] for node in NODES.values())
    assert {name for name, count in names.items() if count > 1} == {"Cambridge", "Córdoba"}


def test_family_ties_agree():
    assert pairs("spouse") == {(b, a) for a, b in pairs("spouse")}
    assert {(parent, child) for child, parent in pairs("father", "mother")} <= pairs("child")


def test_dates_are_in_order():
    born = {id: node["date of birth:date"] for id, node in NODES.items()}
    spans = [(born[id], node["date of death:date"]) for id, node in NODES.items()]
    spans += [(born[parent], born[child]) for parent, child in pairs("child")]
    spans += [(edge["start:date"], edge["end:date"]) for edge in EDGES]
    assert [(first, last) for first, last in spans if first and last and first >= last] == []


@pytest.fixture(scope="module")
def demo():
    with open_graph("demo") as graph:
        yield graph


def test_every_row_is_imported(demo):
    stats = demo.stats()
    assert (stats.nodes, stats.edges) == (len(NODES), len(EDGES))


def follow(source, relation, direction=p.Direction.OUT, **options):
    return p.Follow(source, Relation(relation), direction, **options)


def into(target, relation, **options):
    return follow(target, relation, p.Direction.IN, **options)


def by(relation):
    return p.Property(Relation(relation))


IN_1911 = (("year", p.Condition(p.Comparison.EQUAL, Literal("1911", Kind.NUMBER))),)

# Each plan is built from `at`, which starts at the nodes of a name.
EXAMPLES = {
    "two hops": (
        lambda at: follow(follow(at("Barack Obama"), "spouse"), "educated at"),
        {"Princeton University", "Harvard Law School"},
    ),
    "count": (lambda at: p.Count(follow(at("Marie Curie"), "child")), {"2"}),
    "sum": (lambda at: p.Total(into(at("Massachusetts"), "located in"), by("population")), {"794050"}),
    "average": (
        lambda at: p.Total(into(at("Portugal"), "flows through"), by("length in km"), average=True),
        {"952"},
    ),
    "largest number": (lambda at: p.Top(into(at("Spain"), "country"), by("elevation in metres")), {"Teide"}),
    "latest date": (
        lambda at: p.Top(follow(at("Barack Obama"), "child"), by("date of birth")),
        {"Sasha Obama"},
    ),
    "intersection": (
        lambda at: p.Intersect(p.OfType("museum"), into(at("Spain"), "country")),
        {"Museo del Prado", "Museo Reina Sofía"},
    ),
    "negation": (
        lambda at: p.Subtract(into(at("Spain"), "flows through"), into(at("Portugal"), "flows through")),
        {"Ebro", "Guadalquivir"},
    ),
    "qualifier read": (
        lambda at: p.Qualifier(follow(at("Marie Curie"), "award received"), "year"),
        {"1903", "1911"},
    ),
    "qualifier filter": (
        lambda at: follow(at("Marie Curie"), "award received", where=IN_1911),
        {"Nobel Prize in Chemistry"},
    ),
    "transitive": (
        lambda at: p.Reach(at("Louvre"), Relation("located in")),
        {"Paris", "France"},
    ),
    "namesakes": (lambda at: follow(at("Córdoba"), "country"), {"Spain", "Argentina"}),
}


@pytest.mark.parametrize(("build", "expected"), EXAMPLES.values(), ids=EXAMPLES)
def test_a_plan_of_each_kind_has_an_answer(demo, build, expected):
    def at(name):
        found = {match.term for match in demo.search(name)}
        return p.Start(tuple(term for term in found if isinstance(term, Node) and term.name == name))

    assert {str(term) for term in demo.evaluate(build(at)).terms} == expected
