"""Joins steps into tasks. Each output is a node, whose id follows from what the step was given."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from inspect import Parameter
from itertools import islice
from typing import Any, NamedTuple

from factwalk.errors import InputError
from factwalk.tasks.dependencies import before
from factwalk.tasks.run_graph.objects import TAG
from factwalk.tasks.run_graph.values import to_json
from factwalk.tasks.run_graph.view import View
from factwalk.tasks.steps.step import AnyStep, Step
from factwalk.tasks.steps.step_tasks import StepTask, output_node
from factwalk.tasks.task import Task, Unit


class _Output(NamedTuple):
    """`value` is JSON, or a list of JSON for a step with `each`. `nodes` hold it."""

    value: str | list[str]
    nodes: list[str]
    last: bool = True


class Flow:
    """The tasks of one call. It remembers the outputs that it has read, since they never change."""

    def __init__(self, members: Sequence[Task | AnyStep], inputs: Mapping[str, Any]) -> None:
        self._inputs = inputs
        self._steps = {member.name: member for member in members if isinstance(member, Step)}
        self._place = {name: place for place, name in enumerate(self._steps)}
        # For a step in a loop, the step whose `until` ends it.
        self._judge: dict[str, AnyStep] = {}
        self._known: dict[tuple[str, int], _Output] = {}
        # The units of the outputs that are not yet known.
        self._wanted: dict[tuple[str, int], list[Unit] | None] = {}
        self._rounds: dict[str, int] = {}
        for step in self._steps.values():
            if step.until:
                self._join_loop(step)
        self.tasks = [self._task(member) if isinstance(member, Step) else member for member in members]

    def outputs(self, graph: View) -> dict[str, Any]:
        found = {name: self._final(graph, name) for name in self._steps}
        return {
            name: self._steps[name].type.load_all(output.value) for name, output in found.items() if output
        }

    def _due(self, step: AnyStep, graph: View) -> list[Unit]:
        if step.name not in self._judge:
            return self._units(graph, step, 0) or []
        round = self._round(graph, self._judge[step.name])[0]
        return [] if self._output(graph, step, round) else self._wanted[step.name, round] or []

    def _needs(self, step: AnyStep) -> list[str]:
        return [*(name for name, *_ in step.each), *step.named]

    def _looks_back(self, step: AnyStep, name: str) -> bool:
        """Whether it names itself or a later step, and so means the round before."""
        return name not in self._inputs and self._place.get(name, -1) >= self._place[step.name]

    def _join_loop(self, judge: AnyStep) -> None:
        takers = defaultdict[str, list[str]](list)
        for step in islice(self._steps.values(), self._place[judge.name]):
            for name in self._needs(step):
                if self._is_output(step, name):
                    takers[name].append(step.name)
        members = [judge.name]
        for name in members:
            members += takers.pop(name, [])
        for name in sorted(members, key=self._place.__getitem__):
            if self._judge.setdefault(name, judge) is not judge:
                other = self._judge[name].name
                raise InputError(f"{name} is in the loops of both {other} and {judge.name}. Make them one.")

    def _task(self, step: AnyStep) -> Task:
        after = set()
        for name in self._needs(step):
            listed = any(name == path[0] for path in step.each)
            optional = not listed and step.parameters[name].default is not Parameter.empty
            judge = self._judge.get(name)
            if self._looks_back(step, name):
                if judge is None or judge is not self._judge.get(step.name):
                    raise InputError(
                        f"The step {step.name} takes {name}, which is not listed before it. "
                        "Change the order, or for a loop give its last step an `until`, "
                        f"and have {step.name} take that step's output."
                    )
                if not optional:
                    raise InputError(f"The step {step.name} needs a default for {name}, for the first round.")
            elif self._is_output(step, name):
                outside = judge is not None and judge is not self._judge.get(step.name)
                after |= {one for one in self._judge if self._judge[one] is judge} if outside else {name}
            elif name not in self._inputs and not optional:
                known = ", ".join([*self._inputs, *self._steps])
                raise InputError(
                    f"The step {step.name} takes {name}, which is no input or step. Use: {known}."
                )
        sources = {name: self._steps[name] for name in self._needs(step) if self._is_output(step, name)}
        task = StepTask(step, sources, partial(self._due, step))
        task.after = [*before(task), *sorted(after)]
        return task

    def _is_output(self, step: AnyStep, name: str) -> bool:
        """A step hides an input of its name, but only from those that come after it."""
        place = self._place.get(name)
        return place is not None and (name not in self._inputs or place < self._place[step.name])

    def _round(self, graph: View, judge: AnyStep) -> tuple[int, bool]:
        """The round that a loop is in, and whether it has ended there."""
        members = [self._steps[name] for name in self._judge if self._judge[name] is judge]
        round = self._rounds.get(judge.name, 1)
        while all(self._output(graph, step, round) for step in members):
            if self._known[judge.name, round].last:
                return round, True
            round = self._rounds[judge.name] = round + 1
        return round, False

    def _final(self, graph: View, name: str) -> _Output | None:
        round, ended = self._round(graph, self._judge[name]) if name in self._judge else (0, True)
        return self._output(graph, self._steps[name], round) if ended else None

    def _output(self, graph: View, step: AnyStep, round: int) -> _Output | None:
        if (key := (step.name, round)) not in self._known:
            units = self._wanted[key] = self._wanted.get(key) or self._units(graph, step, round)
            if units is None:
                return None
            found = []
            # The last is the likeliest to be missing.
            for unit in reversed(units):
                if (item := graph.get(output_node(step, unit))) is None:
                    return None
                found.append(item)
            found.reverse()
            values, ids = [item["_output"] for item in found], [item.id for item in found]
            last = not any(item.get("_again") for item in found)
            self._known[key] = _Output(values if step.each else values[0], ids, last)
            del self._wanted[key]
        return self._known[key]

    def _units(self, graph: View, step: AnyStep, round: int) -> list[Unit] | None:
        """None while something that it needs is missing."""
        given: dict[str, _Output] = {}
        for name in self._needs(step):
            if not self._is_output(step, name):
                if name in self._inputs:
                    given[name] = _Output(to_json(self._inputs[name], "An input"), [])
                continue
            back = self._looks_back(step, name)
            if back and round == 1:
                continue
            if round and self._judge.get(name) is self._judge[step.name]:
                output = self._output(graph, self._steps[name], round - back)
            else:
                output = self._final(graph, name)
            if output is None:
                return None
            given[name] = output
        values = {name: given[name].value for name in step.named if name in given}
        nodes = [node for name in values for node in given[name].nodes]
        shared = Unit.of([step.version, values]).key
        label, input = f"round {round} " * bool(round), {"given": values, "round": round}
        if not step.each:
            return [Unit(label + shared, input | {"from": nodes, "items": []})]
        lists = [_items(step, path, given[path[0]]) for path in step.each]
        if len(lengths := dict.fromkeys(map(len, lists))) > 1:
            sizes = " and ".join(map(str, lengths))
            raise InputError(
                f"The lists that the step {step.name} is done for have {sizes} items. Make them agree."
            )
        units = []
        for number, row in enumerate(zip(*lists, strict=True), 1):
            items, origins = [item for item, _ in row], [node for _, origin in row for node in origin]
            key = f"{label}item {number} {Unit.of([shared, items]).key}"
            units.append(Unit(key, input | {"from": [*nodes, *origins], "items": items}))
        return units


def _items(step: AnyStep, path: list[str], output: _Output) -> list[tuple[str, list[str]]]:
    """Each item as JSON, with the nodes that it comes from."""
    if isinstance(output.value, list) and len(path) == 1:
        return [(value, [node]) for value, node in zip(output.value, output.nodes, strict=True)]
    found = json.loads(output.value) if isinstance(output.value, str) else None
    for field in path[1:]:
        found = json.loads(found["json"]) if isinstance(found, dict) and TAG in found else found
        found = found.get(field) if isinstance(found, dict) else None
    if not isinstance(found, list):
        raise InputError(f"The step {step.name} is done for each of {'.'.join(path)}, which is not a list.")
    return [(json.dumps(item), output.nodes) for item in found]
