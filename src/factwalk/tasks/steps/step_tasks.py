"""The task that does a step: from stored outputs to arguments, and from its result to a node."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import partial
from inspect import isawaitable
from typing import Any

from factwalk.errors import InputError
from factwalk.tasks.loops import in_thread, resolved
from factwalk.tasks.run_graph.changes import Changes
from factwalk.tasks.run_graph.values import from_json
from factwalk.tasks.run_graph.view import View
from factwalk.tasks.steps.step import AnyStep
from factwalk.tasks.task import FunctionTask, Rejected, Result, Unit
from factwalk.text import shorten


def output_node(step: AnyStep, unit: Unit) -> str:
    return f"{step.name}/{unit.key}"


class StepTask(FunctionTask):
    """Its `due` always lists all that is still wanted of it."""

    def __init__(
        self, step: AnyStep, sources: Mapping[str, AnyStep], due: Callable[[View], Iterable[Unit]]
    ) -> None:
        """`sources` are the steps whose outputs it takes. Its other arguments are inputs of the run."""
        vars(self).update(step.settings)
        self.name, self.function = step.name, step.function
        self._step, self._sources, self._due = step, sources, due

    def __getstate__(self) -> dict[str, Any]:
        """A cluster's workers only work."""
        return {**vars(self), "_due": None}

    def due(self, graph: View) -> Iterable[Unit]:
        return self._due(graph)

    def work(self, unit: Unit) -> Result:
        step, sources = self._step, self._sources
        arguments = {
            name: sources[name].type.load_all(value) if name in sources else from_json(value)
            for name, value in unit.input["given"].items()
        }
        for parameter, (name, *fields), item in zip(step.items, step.each, unit.input["items"], strict=True):
            arguments[parameter] = (
                sources[name].type.load_item(fields, item) if name in sources else from_json(item)
            )
        result = step.function(**arguments)
        return self._awaited(unit, result) if isawaitable(result) else self._changes(unit, result)

    async def _awaited(self, unit: Unit, result: Awaitable[Any]) -> Changes:
        changes = partial(self._changes, unit, await result)
        # These may call a model, which must not hold up the loop.
        return await in_thread(changes) if self._step.check or self._step.until else changes()

    def _changes(self, unit: Unit, result: object) -> Changes:
        step = self._step
        value = step.type.load(text := step.type.dump(result))
        if step.check and (reason := resolved(step.check(value))):
            raise Rejected(reason)
        again = step.until is not None and not resolved(step.until(value))
        if again and unit.input["round"] >= step.rounds:
            raise InputError(
                f"It is still not satisfied after {step.rounds} rounds, and last gave {shorten(text, 300)}. "
                "To go on, give it more rounds and run it again."
            )
        changes = Changes()
        # The key ends in a digest, after the round and the item.
        name = f"{step.name} {unit.key}".rpartition(" ")[0]
        node = changes.node(step.name, name, id=output_node(step, unit), _output=text, _again=again or None)
        for earlier in unit.input["from"]:
            changes.edge(earlier, "feeds", node)
        return changes
