from datetime import date
from pathlib import Path

import pytest

from factwalk import Answer, InputError, Question, ask, open_graph
from factwalk.answering.lessons import confirm, export_lessons, list_lessons, remove_lesson, with_lessons
from factwalk.answering.runner import run
from factwalk.evaluation.questions import read_cases
from factwalk.events import Alternative, Restated
from factwalk.graphs.plans import Follow, Start
from factwalk.graphs.terms import Relation
from factwalk.testing import ScriptedModel

HEADER = "id,name,skipper,port,seats,sails on\n"
TRIPS = [
    "Seal Safari,Ines Lund,Riga,12,2025-06-02",
    "Night Cruise,Otto Falk,Turku,40,2025-06-03",
    "Harbour Loop,Ines Lund,Turku,25,2025-06-30",
    "O'Hara's Reef,Otto Falk,Riga,8,2025-07-01",
]


def write(trips):
    Path("trips.csv").write_text(HEADER + "".join(f"{n},{trip}\n" for n, trip in enumerate(trips, 1)))


@pytest.fixture(autouse=True)
def _trips():
    write(TRIPS)


def unlearnt(question, graph, model):
    if question.history:
        yield Restated(question.text.replace("And", "Who runs"))
    yield Answer(question.text, "unlearnt", ["unlearnt"])


def values(question, *replies, **more):
    return ask(question, graph="trips.csv", model=ScriptedModel(*replies), method=unlearnt, **more).values


def teach(question, sql, **more):
    return confirm(question, Alternative("", query=sql), "trips.csv", **more)


def test_another_name_needs_no_model_and_another_wording_one_call():
    teach("Who runs Seal Safari?", "SELECT skipper FROM trips WHERE name = 'Seal Safari'")
    assert values("who runs O'Hara's Reef") == ["Otto Falk"]
    model = ScriptedModel("same")
    answer = ask("Harbour Loop is led by whom?", graph="trips.csv", model=model, method=unlearnt)
    assert (answer.values, answer.grounded, bool(answer.evidence)) == (["Ines Lund"], True, True)
    assert [p.user for p in model.prompts] == ["A: Who runs Harbour Loop?\nB: Harbour Loop is led by whom?"]
    assert values("Where does Harbour Loop start?", "different") == ["unlearnt"]
    assert values("And Night Cruise?", history=[answer]) == ["Otto Falk"]


@pytest.mark.parametrize(
    "question",
    [
        "Who runs Turku?",
        "Who runs Moon Ride?",
        "Who runs Seal Safari and Night Cruise?",
        "Who runs Seal Safari in 2024?",
    ],
)
def test_what_the_lesson_has_no_place_for_goes_to_the_method_unasked(question):
    teach("Who runs Seal Safari?", "SELECT skipper FROM trips WHERE name = 'Seal Safari'")
    assert values(question) == ["unlearnt"]


def test_figures_and_dates_are_carried_over_or_the_lesson_is_passed_over():
    teach("Trips from Riga with over 10 seats?", "SELECT name FROM trips WHERE port = 'Riga' AND seats > 10")
    assert values("Trips from Turku with over 30 seats?") == ["Night Cruise"]
    days = "sails_on >= '2025-06-02' AND sails_on < '2025-06-03'"
    teach("What sails on 2 June 2025?", f"SELECT name FROM trips WHERE {days}")
    assert values("What sails on 30 June 2025?") == ["Harbour Loop"]
    assert values("What sails on 1 July 2025?") == ["O'Hara's Reef"]
    teach("Boats below 13 places?", "SELECT name FROM trips WHERE seats <= 12")
    assert values("Boats below 13 places?") == ["Seal Safari", "O'Hara's Reef"]
    assert values("Boats below 9 places?") == ["unlearnt"]


def test_a_reading_of_tomorrow_serves_only_its_day():
    teach(
        "What sails tomorrow?", "SELECT name FROM trips WHERE sails_on = '2025-06-03'", today=date(2025, 6, 2)
    )
    with open_graph("trips.csv") as graph:
        asked = (Question("What sails tomorrow?", today=date(2025, 6, day)) for day in (2, 29))
        answers = [[*run(with_lessons(unlearnt), one, graph, ScriptedModel())][-1] for one in asked]
    assert [answer.values for answer in answers] == [["Night Cruise"], ["unlearnt"]]


def test_a_plan_is_learnt_and_outlives_new_ids():
    with open_graph("trips.csv") as graph:
        plan = Follow(Start(tuple(graph.lookup("Seal Safari"))), Relation("seats"))
        confirm("How big is Seal Safari?", Alternative("", program=plan), graph)
        confirm("How big is the wildlife one?", Alternative("", program=plan), graph)
    write(TRIPS[::-1])
    assert [
        values(f"How big is {name}?") for name in ("Seal Safari", "Night Cruise", "the wildlife one")
    ] == [
        ["12"],
        ["40"],
        ["12"],
    ]


def test_lessons_are_replaced_exported_passed_over_and_removed():
    teach("Who runs Seal Safari?", "SELECT port FROM trips WHERE name = 'Seal Safari'")
    teach("who runs Seal Safari", "SELECT skipper FROM trips WHERE name = 'Seal Safari'")
    teach("Seats by port?", "SELECT port, sum(seats) FROM trips GROUP BY 1")
    Path("set.jsonl").write_text(export_lessons("trips.csv"))
    first, second = read_cases(Path("set.jsonl"))
    assert (first.answers, second.rows) == (("Ines Lund",), (("Riga", "20"), ("Turku", "65")))
    Path("trips.csv").write_text(Path("trips.csv").read_text().replace("skipper", "guide"))
    assert values("Who runs Seal Safari?", "different") == ["unlearnt"]
    remove_lesson(3, "trips.csv")
    assert [lesson.number for lesson in list_lessons("trips.csv")] == [2]
    with pytest.raises(InputError, match="skipper"):
        teach("Who?", "SELECT skipper FROM trips")
