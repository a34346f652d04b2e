"""A draft is a plan in the making, with a record of which words of the question it accounts for."""

from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import Any

from factwalk.answering.linking import Mention
from factwalk.answering.walk.labels import Label
from factwalk.graphs.plans import Count, Direction, Exists, Plan, SetPlan, Total
from factwalk.graphs.terms import Fact, Term


class Role(Enum):
    HOP = "moves to other terms"
    CONDITION = "ties the set to another mention"
    MEASURE = "is what a bound, a ranking or a total reads"
    KEY = "identifies a mention, as a code does"


@dataclass(frozen=True)
class Step:
    """One use of a relation, which some word of the question should call for."""

    role: Role
    label: Label
    direction: Direction = Direction.OUT
    # Where in the question the mention or operator stands that the step hangs on.
    anchor: range = range(0)
    # What the step reaches: its types, or failing those its `Survey.profile`.
    kinds: tuple[Label, ...] = ()
    profile: str = ""
    facts: int = 1
    # The words that name the type which the reached set was held to.
    typed_as: range = range(0)
    # Both ends are things of one kind, so only the wording can tell the direction.
    reversible: bool = False
    # It walks the previous step backwards, to things that have the same.
    returns: bool = False
    # A condition on a thing that was already certain.
    idle: bool = False
    # How far something other than a word of its own calls for it, as "tallest" does for a height.
    implied: float = 0.0
    # The text of an edge that has a description for a type.
    description: str = ""


@dataclass(frozen=True, eq=False)
class Draft:
    plan: SetPlan
    # Some of the plan's members. Once `settled` they come from the graph, and `complete` says if that is all.
    members: tuple[Term, ...]
    mentions: tuple[Mention, ...]
    # Where it set out from, and what that is.
    origin: tuple[Term, ...] = ()
    origin_kinds: tuple[Label, ...] = ()
    origin_profile: str = ""
    steps: tuple[Step, ...] = ()
    # Words accounted for by operators, such as "more than 3".
    operators: frozenset[int] = frozenset()
    # The price of liberties taken, such as passing over a better-known namesake.
    liberty: float = 0.0
    # Its members are mentions of the question itself.
    echoes: bool = False
    # A last step that turns the set into one value.
    ending: Count | Total | Exists | None = None
    settled: bool = False
    complete: bool = False
    # One fact of its last step, to show.
    sample: tuple[Fact, ...] = ()
    # Facts that it relies on beside the plan's own, and what the user should be told.
    premises: tuple[Fact, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def program(self) -> Plan:
        return self.ending or self.plan

    @property
    def is_class(self) -> bool:
        """Whether it sets out from all things of a type."""
        return not self.origin

    @cached_property
    def hops(self) -> list[Step]:
        return [step for step in self.steps if step.role is Role.HOP]

    @cached_property
    def used(self) -> frozenset[int]:
        return self.operators.union(*(mention.span for mention in self.mentions))

    def then(self, plan: SetPlan, step: Step | None = None, *spans: range, **changes: Any) -> "Draft":
        """This draft with a new plan, one more step, and the operators at `spans` accounted for."""
        steps = (*self.steps, step) if step else self.steps
        operators = self.operators.union(*spans)
        return replace(self, plan=plan, steps=steps, operators=operators, settled=False, **changes)

    def with_last_hop(self, **changes: Any) -> "Draft":
        last = self.hops[-1]
        return replace(
            self, steps=tuple(replace(step, **changes) if step is last else step for step in self.steps)
        )

    def with_mention(self, other: "Draft") -> "Draft":
        """This draft after it has taken in another starting point."""
        return replace(
            self,
            mentions=self.mentions + other.mentions,
            steps=other.steps + self.steps,
            operators=self.operators | other.operators,
            liberty=self.liberty + other.liberty,
            premises=self.premises + other.premises,
            notes=self.notes + other.notes,
        )
