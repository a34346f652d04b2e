"""A unit from its first attempt to its last."""

import json
from dataclasses import astuple, dataclass, field

from factwalk.metering import Usage
from factwalk.tasks.run_graph.values import from_json
from factwalk.tasks.task import Unit
from factwalk.tasks.workers.worker import WorkOrder


@dataclass(slots=True)
class UnitJob:
    """`input` is the unit's input as JSON, and `made` its place in the order that settles conflicts."""

    unit: Unit
    input: str
    made: int = 0
    # It has been on record as failed or waiting, so the budget has counted it already.
    counted: bool = False
    attempts: int = 0
    usage: Usage = field(default_factory=Usage)
    memory: dict[str, str] = field(default_factory=dict)
    not_before: float = 0.0

    @property
    def key(self) -> str:
        return self.unit.key

    def order(self) -> WorkOrder:
        """The unit is the worker's to change, and the same here, on a cluster and after a resume."""
        unit = Unit(self.unit.key, from_json(self.input), feedback=self.unit.feedback)
        return WorkOrder(unit, self.attempts, self.memory)

    def put_aside(self, slot: str) -> str:
        """As JSON, for a wait whose reply belongs in `slot` of the memory. A wait uses up no attempt."""
        parts = self.input, self.unit.feedback, self.made, self.attempts - 1, astuple(self.usage), self.memory
        return json.dumps([slot, *parts])

    @classmethod
    def taken_up(cls, key: str, aside: str, reply: str) -> "UnitJob":
        slot, input, feedback, made, attempts, usage, memory = json.loads(aside)
        unit = Unit(key, from_json(input), feedback=tuple(feedback))
        return cls(unit, input, made, True, attempts, Usage(*usage), memory | {slot: reply})
