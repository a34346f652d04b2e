"""Conversations, endings, the log of prompts, grids, ranges and merged runs."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from factwalk.errors import InputError, ServiceError
from factwalk.evaluation.curve import furthest
from factwalk.evaluation.manifest import RunSettings
from factwalk.evaluation.runner import run_evaluation
from factwalk.evaluation.saved_scores import merge_runs
from factwalk.events import Alternative, Answer
from factwalk.models.base import Prompt

pytestmark = pytest.mark.usefixtures("plugin")
SETTINGS = RunSettings(("recite",), ("scripted:Bern",))
PLAIN = [{"question": f"Q{n}?", "answers": ["Bern" if n % 2 else "Chur"]} for n in range(1, 6)]


def evaluate(questions, out="out", file="q.jsonl", **changes):
    Path(file).write_text("".join(json.dumps(question) + "\n" for question in questions), encoding="utf-8")
    return run_evaluation(Path(file), "tiny", Path(out), replace(SETTINGS, **changes))


def lines(name="out/results.jsonl"):
    return [json.loads(line) for line in Path(name).read_text(encoding="utf-8").splitlines()]


def share(figure):
    return round(figure["value"], 2), figure["n"]


@pytest.fixture
def method(monkeypatch):
    return lambda function: monkeypatch.setattr(
        "factwalk.answering.methods.find_method", lambda name: function
    )


def talk(name, *texts):
    return {"id": name, "turns": [{"question": text, "answers": ["Bern"]} for text in texts]}


def test_each_turn_is_scored_and_sees_only_its_own_conversation():
    first = talk("a", "One?", "Two?", "Three?") | {"kind": "chat"}
    first["turns"][2]["answers"] = ["Chur"]
    [group] = evaluate([first, talk("b", "Four?", "Five?"), talk("c", "Alone?")])["groups"]
    assert [(r["id"], r["kind"], r["notes"][0]) for r in lines()[2:]] == [
        ("a.3", "chat", "history=['One?', 'Two?']"),
        ("b.1", "", "history=[]"),
        ("b.2", "", "history=['Four?']"),
        ("c", "", "history=[]"),
    ]
    assert (share(group["turns_right"]), share(group["follow_ups_right"])) == ((0.8, 5), (0.67, 3))
    evaluate([first], "alone", no_history=True)
    assert {r["notes"][0] for r in lines("alone/results.jsonl")} == {"history=[]"}


def test_a_conversation_that_failed_or_was_cut_short_begins_again(method):
    questions = [talk("a", "1", "2"), talk("b", "3", "fail", "5"), talk("c", "6", "7")]
    assert evaluate(questions)["failed"] == 1
    assert lines()[4]["notes"][0] == "history=['3']"
    Path("out/results.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines()[:-1]))
    asked = []
    method(lambda q, graph, model: asked.append((q.text, len(q.history))) or iter([Answer(q.text, "")]))
    assert evaluate(questions)["results"] == len(lines()) == 7
    assert asked == [("3", 0), ("fail", 1), ("5", 2), ("6", 0), ("7", 1)]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"turns": []}, '"turns" is empty'),
        ({"turns": [{"question": "A?"}, "B?"]}, "line 2: in turn 2, this is not a JSON object"),
        ({"turns": [{"question": "A?", "graph": "demo"}]}, "one graph"),
        ({"turns": [{"question": "A?"}], "answers": ["x"]}, 'both "turns" and "answers"'),
        ({"id": "a.2", "question": "A?"}, "'a.2' is used twice"),
    ],
)
def test_a_bad_conversation_is_refused(record, message):
    with pytest.raises(InputError, match=message):
        evaluate([talk("a", "1", "2"), record])


def test_the_endings_and_their_curve(method):
    def grounded(confidence, *values):
        return Answer("", "", list(values), True, confidence=confidence)

    def unsure(confidence, *values):
        return Answer("", "", alternatives=[Alternative(v, [v]) for v in values], confidence=confidence)

    script = [
        ("steps", ["x"], grounded(0.9, "x")),
        ("steps", ["x"], grounded(0.9, "x")),
        ("steps", ["x"], grounded(0.7, "x", "y")),
        ("miss", [], grounded(0.6, "x")),
        ("steps", ["x"], unsure(0.5, "x", "y")),
        ("steps", ["x"], unsure(0.4, "y", "x")),
        ("steps", ["x"], unsure(0.4, "y")),
        ("miss", [], unsure(0.1, "y")),
        ("miss", [], Answer("", "")),
        ("steps", ["x"], Answer("", "From memory.", ["x"])),
        ("open", None, grounded(1, "x")),
    ]
    method(lambda question, graph, model: iter([script[int(question.text)][2]]))
    questions = [{"question": str(n), "kind": row[0], "answers": row[1]} for n, row in enumerate(script)]
    [group] = evaluate(questions)["groups"]
    assert share(group["wrong_among_grounded"]) == (0.5, 4)
    assert share(group["scores"]["grounded_right"]) == (0.29, 7)
    assert share(group["unsure_with_right_reading"]) == (0.67, 3)
    assert share(group["kinds"]["steps"]["wrong_among_grounded"]) == (0.33, 3)
    assert share(group["kinds"]["miss"]["near_misses_grounded"]) == (0.33, 3)
    assert [
        (p["confidence"], p["answered"], round(p["wrong_among_grounded"], 2)) for p in group["curve"]
    ] == [
        (0.9, 0.2, 0),
        (0.7, 0.3, 0.33),
        (0.6, 0.4, 0.5),
        (0.5, 0.5, 0.4),
        (0.4, 0.7, 0.57),
        (0.1, 0.8, 0.62),
    ]
    assert [furthest(group["curve"], most)["confidence"] for most in (0.35, 0.6)] == [0.9, 0.5]
    assert "confidence 0.5 or more: 50% answered, 40% of them wrong" in Path("out/report.html").read_text(
        "utf-8"
    )


def test_prompts_are_logged_with_one_copy_of_a_prefix_even_after_a_failure_and_a_kill(method):
    def asking(question, graph, model):
        model.write(Prompt(question.text, "Be brief.", (("Hi?", "Hi."),), reply_start="In "))
        if question.text == "Q2?":
            raise ServiceError("Too late.")
        yield Answer(question.text, "")

    method(asking)
    evaluate(PLAIN, limit=2)
    with Path("out/prompts.jsonl").open("a") as log:
        log.write('{"id": "3", "meth')
    evaluate(PLAIN, limit=3)
    prefix, *calls = lines("out/prompts.jsonl")
    assert [message["content"] for message in prefix["messages"]] == ["Be brief.", "Hi?", "Hi."]
    assert [call["request"] for call in calls] == ["Q1?", "Q2?", "Q2?", "Q3?"]
    assert {(c["prefix"], c["reply_start"], c["reply"]) for c in calls} == {(prefix["prefix"], "In ", "Bern")}
    assert "Be brief." not in Path("out/results.jsonl").read_text()


def test_each_depth_runs_with_each_width_unless_the_method_has_neither():
    summary = evaluate(PLAIN[:1], methods=("recite", "io"), depth=(1, 2), width=(3, 4))
    assert [r["notes"][1][:15] for r in lines()[:4]] == [f"depth={d} width={w}" for d in "12" for w in "34"]
    assert [(g["method"], g["depth"]) for g in summary["groups"][3:]] == [("recite", 2), ("io", None)]
    assert len(summary["differences"]) == 4 + 4
    assert "recite · depth 2 · width 4" in Path("out/report.html").read_text(encoding="utf-8")


def test_a_range_can_be_widened_but_not_moved():
    evaluate(PLAIN, range="2-4", limit=2)
    assert [result["id"] for result in lines()] == ["2", "3"]
    assert evaluate(PLAIN, range="2-")["results"] == 4
    with pytest.raises(InputError, match="--range was 2- and is now 3-5"):
        evaluate(PLAIN, range="3-5")


@pytest.mark.parametrize("span", ["0-2", "4-2", "6-9", "first", ""])
def test_a_bad_range_is_refused(span):
    with pytest.raises(InputError, match="such as 1-5"):
        evaluate(PLAIN, range=span)


def test_merged_ranges_score_as_the_whole_run_does():
    [whole] = evaluate(PLAIN)["groups"]
    evaluate(PLAIN, "a", range="1-3")
    evaluate(PLAIN, "b", range="3-")
    summary = merge_runs([Path("a"), Path("b")], Path("both"))
    assert (summary["results"], summary["expected"]) == (5, 5)
    assert summary["groups"][0]["scores"] == whole["scores"]
    assert merge_runs([Path("both")]) == summary
    assert sum("messages" in line for line in lines("both/prompts.jsonl")) == 1
    with pytest.raises(InputError, match="holds a run already"):
        merge_runs([Path("a"), Path("b")], Path("a"))
    with pytest.raises(InputError, match="cannot be resumed"):
        evaluate(PLAIN, "both")


def test_other_sets_are_pooled_and_other_variants_compared():
    evaluate(PLAIN, "a")
    evaluate(PLAIN[:2], "b", "more.jsonl")
    evaluate(PLAIN, "c", depth=1)
    summary = merge_runs([Path("a"), Path("b"), Path("c")], Path("all"))
    assert [(group["depth"], group["questions"]) for group in summary["groups"]] == [(3, 7), (1, 5)]
    assert summary["differences"][0]["scores"]["set_f1"]["n"] == 5
    assert lines("all/results.jsonl")[5]["id"] == "more/1"


def test_runs_that_asked_in_other_ways_or_on_other_data_are_not_merged():
    evaluate(PLAIN, "a")
    evaluate(PLAIN, "b", strict=True)
    with pytest.raises(InputError, match="--strict was off and is now on"):
        merge_runs([Path("a"), Path("b")], Path("both"))
    run_evaluation(Path("q.jsonl"), "tiny:other", Path("c"), replace(SETTINGS, depth=1))
    with pytest.raises(InputError, match="the graph differs"):
        merge_runs([Path("a"), Path("c")], Path("both"))
    assert not Path("both").exists()
