"""Steering with scripted moves."""

import json
import re

import pytest

from factwalk.addresses.graphs import open_graph
from factwalk.models.base import Choice, Model


class Steersman(Model):
    """Each move is an action, then texts by which to find its results and steps, and perhaps its own text."""

    wants_embedder = False

    def __init__(self, *moves):
        self.moves, self.prompts = list(moves), []

    def choose(self, prompt, options):
        return Choice(0)

    def generate(self, prompt, max_tokens, schema):
        if not schema or not self.moves:
            yield ""
            return
        self.prompts.append(prompt)
        action, *parts = self.moves.pop(0) if self.moves[1:] else self.moves[0]
        if action not in schema["properties"]["action"]["enum"]:
            action, parts = "decline", []
        move = {"reason": f"To {action}.", "action": action, "results": [], "steps": [], "text": ""}
        for part in parts:
            kind, _, wanted = part.partition(":")
            if kind == "text":
                move["text"] = wanted
            elif wanted == "last":
                move["results"].append(re.findall(r"gave (r\d+)", prompt.user)[-1])
            else:
                ending = "$" if kind == "r" else ""
                found = re.search(rf"^({kind}\d+): .*{re.escape(wanted)}{ending}", prompt.user, re.MULTILINE)
                move["results" if kind == "r" else "steps"].append(found[1])
        yield json.dumps(move)


@pytest.mark.parametrize(
    ("question", "moves", "values"),
    [
        ("Who is Barack Obama's spouse?", [("answer", "r:Barack Obama → spouse")], ["Michelle Obama"]),
        (
            "Where does the painter of the big Basque war picture come from?",
            [
                ("search", "text:Guernica"),
                ("follow", "s:→ painted by"),
                ("follow", "s:→ place of birth"),
                ("answer", "r:last"),
            ],
            ["Málaga"],
        ),
        (
            "Marie Curie: kids?",
            [("follow", "s:r1 → child"), ("count", "r:last"), ("answer", "r:last")],
            ["2"],
        ),
        (
            "peak?",
            [("search", "text:mountain"), ("largest", "s:→ elevation"), ("answer", "r:last")],
            ["Aconcagua"],
        ),
        (
            "giants?",
            [("search", "text:mountain"), ("keep", "s:→ elevation", "text:> 6000"), ("answer", "r:last")],
            ["Aconcagua"],
        ),
        (
            "Did Marie Curie die in Warsaw?",
            [("follow", "s:→ place of death", "r:Warsaw"), ("any", "r:last"), ("answer", "r:last")],
            ["no"],
        ),
    ],
)
def test_moves_lead_to_a_grounded_answer(walked, question, moves, values):
    *steps, answer = walked(question, Steersman(*moves))
    assert (answer.values, answer.grounded, answer.usage.instruction_errors) == (values, True, 0)
    assert answer.evidence
    assert [step.reason for step in steps if step.event == "chosen" and step.reason] == [
        f"To {move[0]}." for move in moves
    ]


@pytest.fixture
def stock(tmp_path):
    (tmp_path / "stock.csv").write_text(
        "item,aisle,units\nRope,North,4\nTar,North,9\nOars,South,2\n", "utf-8"
    )
    with open_graph(tmp_path / "stock.csv") as graph:
        yield graph


def test_a_query_is_bound_and_a_failed_one_gets_advice(walked, stock):
    queries = [
        "SELECT colour FROM stock",
        "SELECT 'Anchor' FROM stock",
        "SELECT sum(units) FROM stock WHERE aisle = 'north'",
    ]
    model = Steersman(*(("query", f"text:{sql}") for sql in queries), ("answer", "r:last"))
    answer = walked("How much is in the north aisle?", model, stock)[-1]
    assert (answer.values, answer.grounded) == (["13"], True)
    assert model.prompts[-1].user.count("failed:") == 2
    assert "CREATE TABLE stock" in model.prompts[0].system


def test_it_can_be_unsure_or_decline(walked):
    ways = ("r:Marie Curie → place of birth", "r:Marie Curie → place of death")
    doubt = walked("Which place is Marie Curie's?", Steersman(("unsure", *ways)))[-1]
    assert (doubt.grounded, [reading.values for reading in doubt.alternatives]) == (
        False,
        [["Warsaw"], ["Passy"]],
    )
    refusal = walked("How tall is Marie Curie?", Steersman(("decline", "text:height")))[-1]
    assert (refusal.grounded, refusal.notes) == (False, ["The graph lacks this: height."])


def test_the_calls_are_bounded(walked):
    model = Steersman(("look", "r:Marie Curie"))
    assert not walked("Who is the best, Marie Curie?", model, depth=2)[-1].grounded
    assert len(model.prompts) == 7


def test_a_name_alone_is_no_answer_and_who_insists_does_not_steer(walked):
    model = Steersman(("answer", "r:Marie Curie"))
    assert walked("Who is the spouse of Marie Curie?", model)[-1].values == ["Pierre Curie"]
    assert len(model.prompts) == 2


def test_a_small_context_leaves_out_the_tables_and_then_the_steering(walked):
    for size, prompts in ((4096, 1), (1200, 0)):
        model = Steersman(("answer", "r:Marie Curie → spouse"))
        model.context_size = size
        assert walked("Who is the spouse of Marie Curie?", model)[-1].values == ["Pierre Curie"]
        assert ["CREATE TABLE" in prompt.system for prompt in model.prompts] == [False] * prompts


def test_a_model_that_cannot_steer_still_answers(walked):
    answer = walked("Who is the spouse of Barack Obama?", Steersman())[-1]
    assert answer.values == ["Michelle Obama"]
    assert answer.usage.instruction_errors == 2


def test_results_on_the_way_are_no_part_of_the_answer(walked):
    model = Steersman(("follow", "s:spouse"), ("answer", "r:Marie Curie", "r:last"))
    assert walked("Who is the spouse of Marie Curie?", model)[-1].values == ["Pierre Curie"]
    assert len(model.prompts) == 2
