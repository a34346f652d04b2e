"""A method for tests of what surrounds one, which understands only the questions that it is told."""

from collections.abc import Iterator, Mapping, Sequence

from factwalk.answering.question import Question
from factwalk.events import Answer, Chosen, Event, Link, Linked, Offered, Option, Remark
from factwalk.graphs.base import Graph
from factwalk.graphs.plan_text import describe
from factwalk.graphs.plans import Count, Exists, Follow, SetPlan, Start, Total
from factwalk.graphs.terms import Fact
from factwalk.models.base import Model, Prompt


class ScriptedMethod:
    """`paths` gives each question a name to start at, and the relations to follow from it.

    method = ScriptedMethod({"Who is Ada's spouse?": ["Ada", "spouse"], "Born where?": ["", "born in"]})

    An empty name is the last answer. The model is asked at each step, but the script decides. Any other
    question is left to the model's memory.
    """

    def __init__(self, paths: Mapping[str, Sequence[str]]) -> None:
        self._paths = paths

    def __call__(self, question: Question, graph: Graph, model: Model) -> Iterator[Event]:
        name, *relations = self._paths.get(question.text, [""])
        plan: SetPlan | None = None
        if name and (nodes := question.seeds or tuple(graph.lookup(name))):
            yield Linked((Link(name, nodes),))
            plan = Start(nodes[:1])
        elif question.history and not isinstance(
            last := question.history[-1].program, Count | Total | Exists
        ):
            plan = last
        evidence: list[Fact] = []
        for depth, relation in enumerate(relations, 1):
            options = _options(graph, plan) if plan else {}
            if not (plan := next((step for step in options if str(step.relation) == relation), None)):
                break
            yield Offered(depth, tuple(options.values()))
            model.choose(Prompt(question.text), [option.text for option in options.values()])
            yield Chosen(depth, (options[plan],))
            evidence += graph.facts(plan)
        if not (plan and relations):
            yield from _from_memory(question, model)
            return
        values = [str(term) for term in graph.evaluate(plan).terms]
        text = f"{', '.join(values)}."
        yield Answer(question.text, text, values, True, plan=describe(plan), evidence=evidence, program=plan)


def _options(graph: Graph, plan: SetPlan) -> dict[Follow, Option]:
    steps = {
        Follow(plan, o.relation, o.direction): o for o in graph.offers(plan, 1) if o.relation.id != "name"
    }
    return {step: Option(describe(step), offer.count, offer.samples) for step, offer in steps.items()}


def _from_memory(question: Question, model: Model) -> Iterator[Event]:
    notes = ["The script has no path for this question."]
    if question.strict:
        yield Answer(question.text, "The graph does not say.", notes=notes)
    else:
        yield Remark("Asking the model's memory.")
        said = "".join(model.stream(Prompt(question.text, "Answer in a few words.")))
        yield Answer(question.text, f"{said}.", [said], notes=notes)
