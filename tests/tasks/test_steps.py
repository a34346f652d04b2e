import asyncio
import datetime
import time
from dataclasses import dataclass

import pytest
from pydantic import BaseModel, Field

from factwalk.errors import FactwalkError, InputError
from factwalk.tasks import Budget, ModelCall, Nodes, Orchestrator, ask_person, for_each, open_run, step
from factwalk.tasks.scheduler.ledger import Ledger
from factwalk.testing import ScriptedModel


@dataclass
class Stop:
    town: str
    day: datetime.date


class Plan(BaseModel):
    stops: list[Stop] = Field(alias="Stops")


class Review(BaseModel):
    good: bool
    advice: str = ""


DAY = datetime.date(2030, 1, 2)


def test_steps_give_their_typed_outputs_and_repeat_nothing(path):
    done = []

    @step
    def plan(towns: list[str]) -> Plan:
        done.append("plan")
        return Plan(Stops=[Stop(town, DAY) for town in towns])

    @step
    async def stops(plan: Plan) -> tuple[Stop, ...]:
        return plan.stops

    @step(each="stops")
    async def signs(stop, plan, mark="!") -> str:
        await asyncio.sleep(len(stop.town) / 1000)
        return f"{stop.town} {stop.day.year} of {len(plan.stops)}{mark}"

    @step
    def untyped(signs):
        return {"z": Review(good=True), "a": signs[0]}

    @step
    def nothing(untyped) -> None:
        done.append(list(untyped))

    for units in (1, 3, None, None):
        steps, inputs = [plan, stops, signs, untyped, nothing], {"towns": ["Wolfenbüttel", "Ulm", "Ulm"]}
        status = Orchestrator(steps, path, inputs=inputs, budget=Budget(units)).run()
    assert status.complete and status.done == 7 and done == ["plan", ["z", "a"]]
    assert status.output(stops)[1] == Stop("Ulm", DAY) and isinstance(status.output(plan), Plan)
    assert status.output(signs) == ["Wolfenbüttel 2030 of 3!", "Ulm 2030 of 3!", "Ulm 2030 of 3!"]
    assert status.output(untyped)["z"] == Review(good=True) and status.output(nothing) is None
    assert status.to_json()["outputs"]["stops"][0] == {"town": "Wolfenbüttel", "day": "2030-01-02"}
    assert plan(["Hof"]).stops == [Stop("Hof", DAY)]


def test_an_empty_list_is_an_output_and_other_tasks_can_follow_steps(path):
    seen = []
    double = step(lambda number: 2 * number, name="double", each="numbers")
    total = step(lambda double: sum(double), name="total")
    look = for_each(Nodes("total"), name="look", after=total)(lambda node: seen.append(node.name))
    status = Orchestrator([double, total, look], path, inputs={"numbers": []}).run()
    assert status.outputs == {"double": [], "total": 0} and seen == ["total"]


def writing(**settings):
    @step
    def draft(topic: str, draft: str = "", review: Review | None = None) -> str:
        return f"{draft} {review.advice}" if review else topic

    @step(until=lambda review: review.good, **settings)
    def review(draft: str) -> Review:
        return Review(good=len(draft.split()) == 12, advice="more")

    @step
    def title(draft: str) -> int:
        return len(draft.split())

    return [draft, review, title]


def test_a_loop_goes_round_until_satisfied_and_fails_when_its_rounds_are_spent(path):
    status = Orchestrator(steps := writing(rounds=3), path, inputs={"topic": "tides"}).run()
    assert (status.state, status.outputs) == ("incomplete", {})
    with pytest.raises(FactwalkError, match=r"title has no output.* not satisfied after 3 rounds"):
        status.output(steps[2])
    status = Orchestrator(writing(rounds=12), path, inputs={"topic": "tides"}).run()
    assert status.complete and status.outputs["title"] == 12
    assert [task.done for task in status.tasks] == [12, 12, 1]
    with open_run(path) as graph:
        assert graph.first(Nodes().linked_to(graph.first(Nodes("title")), "feeds")).name == "draft round 12"


def test_a_long_chain_takes_little_time_for_each_step(path):
    steps = [
        step(name=f"s{n + 1}")(eval(f"lambda s{n}: s{n} + 1"))  # The parameter's name makes the link.
        for n in range(200)
    ]
    began = time.process_time()
    assert Orchestrator(steps, path, inputs={"s0": 0}).run().output(steps[-1]) == 200
    assert time.process_time() - began < 5


@pytest.mark.parametrize("threads", [1, 4])
def test_long_lists_in_a_loop_are_not_read_again_after_every_unit(path, monkeypatch, threads):
    looked, finished = [], Ledger.finished
    monkeypatch.setattr(Ledger, "finished", lambda *args: looked.append(1) or finished(*args))

    @step(each="numbers")
    def raised(number: int, rounds: int = 0) -> int:
        return number + rounds

    @step(each="numbers", priority=1)
    def lowered(number: int, rounds: int = 0) -> int:
        return number - rounds

    @step(until=lambda rounds: rounds == 2)
    def rounds(raised: list[int], lowered: list[int]) -> int:
        return raised[0] + 1

    inputs = {"numbers": list(range(100))}
    status = Orchestrator([raised, lowered, rounds], path, inputs=inputs, threads=threads).run()
    assert (status.output(raised), status.output(lowered)) == (list(range(1, 101)), list(range(-1, 99)))
    assert len(looked) < 3 * status.done


def test_a_check_sends_an_output_back_to_the_model(path):
    @step(check=lambda words: None if len(words) == 2 else "Give two.")
    def words() -> list[str]:
        return ModelCall(list[str])("Some words?")

    model = ScriptedModel(["one"], ["b", "a"])
    assert Orchestrator([words], path, model=model).run().output(words) == ["b", "a"]
    assert "Give two." in model.prompts[1].user


def test_a_new_version_redoes_a_step_and_what_its_output_changes(path):
    def run(value, version):
        first = step(lambda: value, name="first", version=version)
        return Orchestrator([first, step(lambda first: first + 1, name="second")], path).run()

    statuses = [run(1, 0), run(5, 0), run(5, 1), run(5, 2)]
    assert [(status.outputs["second"], status.done) for status in statuses] == [
        (2, 2),
        (2, 2),
        (6, 4),
        (6, 5),
    ]


@pytest.mark.parametrize("declared", [Plan, None])
def test_a_step_is_done_for_each_of_a_field_and_of_several_lists(path, declared):
    def plan():
        return Plan(Stops=[Stop("Ulm", DAY), Stop("Hof", DAY)])

    plan.__annotations__ = {"return": declared} if declared else {}
    sign = step(lambda stop, km: [repr(stop), km], name="sign", each=["plan.stops", "km"])
    [first, second] = Orchestrator([step(plan), sign], path, inputs={"km": [0, 9]}).run().output(sign)
    assert first == [repr(Stop("Ulm", DAY) if declared else {"town": "Ulm", "day": "2030-01-02"}), 0]
    assert "Hof" in second[0] and second[1] == 9
    with pytest.raises(InputError, match="have 2 and 1 items"):
        Orchestrator([step(plan), sign], inputs={"km": [0]}).run()


@pytest.mark.parametrize("trouble", [lambda: 1 / 0, lambda: ask_person("Really zero?")])
def test_a_failure_or_a_question_about_a_replaced_output_holds_nothing_up(path, trouble):
    def run(value, **options):
        first = step(lambda: value, name="first", version=value)
        second = step(lambda first: first or trouble(), name="second", attempts=1)
        return Orchestrator([first, second, step(lambda second: second, name="third")], path, **options).run()

    before = run(0)
    assert not before.complete and run(0, retry_failed=False).tasks == before.tasks
    status = run(7)
    assert status.complete and status.outputs["third"] == 7


def test_an_output_of_another_type_fails_its_step_and_holds_the_rest(path):
    @step
    def count() -> int:
        return "many"

    status = Orchestrator([count, step(lambda count: count, name="use")], path).run()
    assert "did not return its type" in status.error and status.tasks[1].held_by == ("count",)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: [step(lambda topc: 1, name="a")], "takes topc, which is no input or step. Use: topic, a"),
        (lambda: [step(lambda b: 1, name="a"), step(lambda: 1, name="b")], "not listed before it"),
        (lambda: [step(lambda b: 1, name="a"), step(lambda a: 1, name="b", until=bool)], "default for b"),
        (lambda: [step(lambda *all: 1)], "by name"),
        (lambda: [step(lambda letter: 1, each="topic")], "not a list"),
        (lambda: [step(lambda: 1, threads=2)], "no setting threads"),
        (lambda: [step(lambda: 1, name="a"), step(lambda: 2, name="a")], "Two tasks are called a"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(InputError, match=message):
        Orchestrator(make(), inputs={"topic": "tides"}).run()
