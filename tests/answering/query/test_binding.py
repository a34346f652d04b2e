"""What the graph mends in a model's query, and what it refuses."""

import tomllib
from pathlib import Path

import pytest

import factwalk

BOATED = "FROM boats JOIN outings ON outings.boat_id = boats.boat_id"
MENDED = tomllib.loads(Path(__file__).with_name("mended.toml").read_text("utf-8"))


@pytest.mark.parametrize("case", MENDED.values(), ids=list(MENDED))
def test_is_mended(ask, club, case):
    answer = ask(case["question"], case["query"])
    assert (answer.grounded, answer.values) == (True, case["values"])
    assert answer.evidence
    as_truth = {"yes": "1", "no": "0"}
    rows = [[as_truth.get(cell, cell) for cell in row] for row in answer.rows]
    assert factwalk.query(answer.query, graph=club).rows == rows


def test_a_figure_may_count_for_each_row_of_the_join(ask):
    query = f"SELECT SUM(fee) {BOATED} WHERE status = 'done'"
    assert ask("What did the outings bring in?", query, picks="each time").values == ["100"]


def test_a_multiplied_sum_is_mended_in_each_group(ask):
    answer = ask("Length by class, of boats in use?", f"SELECT class, SUM(length) {BOATED} GROUP BY class")
    assert answer.rows == [["dinghy", "7"], ["keelboat", "7"]]


def test_a_ranking_has_its_figure_beside_each_name(ask):
    answer = ask("The two longest boats?", "SELECT boat_name FROM boats ORDER BY length DESC LIMIT 2")
    assert (answer.rows, answer.values) == (
        [["North Wind", "9"], ["Grey Heron", "7"]],
        ["North Wind", "Grey Heron"],
    )


@pytest.mark.parametrize(
    ("question", "query", "named"),
    [
        ("What is Omar Haddad's phone?", "SELECT phone FROM members WHERE name = 'Omar Haddad'", "phone"),
        ("What does Omar Haddad owe?", "SELECT due FROM members WHERE name = 'Omar Haddad'", "due"),
        ("How long is Omar Haddad?", "SELECT length FROM members WHERE name = 'Omar Haddad'", "length"),
        ("How many moorings are there?", "SELECT COUNT(*) FROM moorings", "moorings"),
        ("How many members are from Nantes?", "SELECT COUNT(*) FROM members WHERE town = 'Nantes'", "Nantes"),
    ],
)
def test_what_the_graph_lacks_is_named_and_never_repaired(ask, question, query, named):
    answer = ask(question, query)
    assert (answer.grounded, answer.values) == (False, [])
    assert f"“{named}”" in answer.notes[0]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT town, COUNT(*) FROM members",
        "SELECT SUM(hours) FROM outings WHERE member_id = 2",
        "SELECT dues FROM members WHERE name = 'Sol Ferrer'",
        "SELECT name FROM members WHERE dues IN (SELECT dues FROM boats)",
        "SELECT joined FROM members GROUP BY joined ORDER BY COUNT(*) DESC LIMIT 1",
        "SELECT name FROM members WHERE dues = 120",
        "SELECT COUNT(*) FROM boats WHERE class = 'dinghy' AND class = 'keelboat'",
        "SELECT 42",
        "DROP TABLE members",
    ],
)
def test_a_query_that_would_mean_nothing_is_not_used(ask, query):
    answer = ask("What about that?", query, picks="none")
    assert (answer.grounded, answer.query) == (False, None)


@pytest.fixture
def programme(tmp_path):
    (tmp_path / "halls.csv").write_text("hall id,name\n1,Quay\n2,Loft\n", "utf-8")
    talks = (f"{n},Talk {'ABCDEFGHI'[n]},{n % 2 + 1},{n + 9}:00" for n in range(1, 9))
    (tmp_path / "talks.csv").write_text("\n".join(["talk id,name,hall id,begins", *talks]), "utf-8")
    return tmp_path


@pytest.mark.parametrize(("said", "values"), [("15", ["Talk G"]), ("3pm", ["Talk G"]), ("4", [])])
def test_a_full_hour_may_be_given_as_a_bare_number(ask, programme, said, values):
    query = "SELECT name FROM talks WHERE begins = '15:00'"
    assert ask(f"What is on at {said}?", query, graph=programme, picks="none").values == values


def test_a_name_may_be_given_by_a_last_word_that_only_it_has(ask):
    query = "SELECT fee FROM boats WHERE boat_name = 'Grey Heron'"
    assert ask("what does the heron cost", query).values == ["30"]


def test_of_two_columns_of_one_name_the_one_that_is_not_given_is_meant(ask, programme):
    query = "SELECT name FROM talks t JOIN halls h ON t.hall_id = h.hall_id WHERE h.name = 'Quay'"
    assert ask("What is on in Quay?", query, graph=programme).values == [
        "Talk C",
        "Talk E",
        "Talk G",
        "Talk I",
    ]
