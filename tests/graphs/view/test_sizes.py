"""Graphs and queries that are large in an unusual direction."""

import pytest

from factwalk import schema
from factwalk.graphs.columns import Handles
from factwalk.graphs.plan_json import plan_from_json
from factwalk.graphs.terms import Relation
from factwalk.graphs.view import OverLimit, QueryError


def test_a_relation_that_hundreds_of_types_use(graph_of):
    lines = [f":n{n} a :Kind{n}, :Thing; :likes :n0, :n1 ." for n in range(600)]
    graph = graph_of({"kinds.ttl": "\n".join(["@prefix : <http://example.org/> .", *lines])})
    assert schema(graph).table("likes").rows == 1200


def test_the_first_subjects_of_many_relations_are_those_of_a_scan(graph_of):
    lines = [f"n{n}|rel{r}|m{r}" for r in range(40) for n in range(r, 7 * r + 1)]
    graph = graph_of({"facts.psv": "\n".join(["subject|relation|object", *lines])})
    for relation in (Relation(f"rel{r}") for r in range(41)):
        every = graph.subjects(relation, 1000).rows
        assert graph.subjects(relation, 200) == Handles.first(every, 200)


def test_a_long_list_of_values(query, shop):
    answer = query(f"SELECT count(*) FROM orders WHERE qty IN ({', '.join(map(str, range(3, 900)))})")
    assert answer.values == ["2"]
    assert list(map(str, shop.evaluate(plan_from_json(answer.to_json()["program"])).terms)) == ["2"]


def test_a_long_chain_of_conditions_runs_or_is_refused(query):
    def chain(length):
        return "SELECT count(*) FROM orders WHERE " + " OR ".join(f"qty = {n}" for n in range(length))

    assert query(chain(190)).values == ["4"]
    with pytest.raises(QueryError, match="as IN"):
        query(chain(600))


def test_a_table_that_is_wider_than_sqlite_allows(graph_of, query):
    names = [f"q{n}" for n in range(2100)]
    rows = [["name", *names], ["Ann", *["1"] * 2100], ["Bo", *["2"] * 2100]]
    graph = graph_of({"poll.csv": "\n".join(map(",".join, rows))})
    with pytest.raises(OverLimit, match="2,000 columns"):
        query("SELECT * FROM poll", graph)
    for part in (names[:1050], names[1050:]):
        assert query(f"SELECT {', '.join(part)} FROM poll WHERE name = 'Bo'", graph).rows == [["2"] * 1050]


@pytest.mark.parametrize("figure", ["count(lap)", "sum(DISTINCT lap)"])
def test_an_untried_program_gives_no_other_figure(graph_of, query, monkeypatch, figure):
    monkeypatch.setattr("factwalk.graphs.view.program._MOST_ROWS_TRIED", 10)
    graph = graph_of({"laps.csv": "id,lap\n" + "\n".join(f"r{n},{n % 3 or ''}" for n in range(300))})
    assert len(graph.evaluate(query(f"SELECT {figure} FROM laps", graph).program).terms) == 300
