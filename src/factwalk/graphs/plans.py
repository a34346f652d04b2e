"""Plans: small typed expressions over sets of nodes and literals.

A plan is data. It can be put in words, saved, and run on any graph:

    spouse = Follow(Start((Node("obama"),)), Relation("spouse"))
    Count(Follow(spouse, Relation("educated at")))
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from factwalk.graphs.terms import Literal, Relation, Term


class Direction(StrEnum):
    OUT = "out"
    IN = "in"
    BOTH = "both"

    @property
    def reverse(self) -> "Direction":
        return {Direction.OUT: Direction.IN, Direction.IN: Direction.OUT}.get(self, self)


class Comparison(StrEnum):
    EQUAL = "="
    LESS = "<"
    AT_MOST = "<="
    GREATER = ">"
    AT_LEAST = ">="


@dataclass(frozen=True)
class Condition:
    """A test on a value.

    Where `value` has a magnitude, magnitudes are compared and a term without one fails.
    Otherwise only `EQUAL` can hold, for the very same term.
    """

    comparison: Comparison
    value: Term

    @property
    def bound(self) -> float | None:
        """The magnitude of `value`."""
        return self.value.magnitude if isinstance(self.value, Literal) else None


@dataclass(frozen=True)
class Start:
    """These terms. One that the graph does not hold is left out."""

    terms: tuple[Term, ...]


@dataclass(frozen=True)
class OfType:
    """Every node that has this among its `types`."""

    type: str


@dataclass(frozen=True)
class Follow:
    """The far ends of the facts that lead from `source` by `relation`.

    A fact counts only if its far end is in `target`, where that is given, and if for each key in `where`
    one of its qualifiers under that key meets all of the key's conditions.
    """

    source: "SetPlan"
    relation: Relation
    direction: Direction = Direction.OUT
    target: "SetPlan | None" = None
    where: tuple[tuple[str, Condition], ...] = ()

    @property
    def conditions_by_key(self) -> dict[str, list[Condition]]:
        return {key: [test for name, test in self.where if name == key] for key, _ in self.where}


@dataclass(frozen=True)
class Reach:
    """Everything one or more `relation` steps away from `source`."""

    source: "SetPlan"
    relation: Relation
    direction: Direction = Direction.OUT


@dataclass(frozen=True)
class Qualifier:
    """The values under `key` on the facts that `source` follows."""

    source: Follow
    key: str


@dataclass(frozen=True)
class Intersect:
    left: "SetPlan"
    right: "SetPlan"


@dataclass(frozen=True)
class Unite:
    left: "SetPlan"
    right: "SetPlan"


@dataclass(frozen=True)
class Subtract:
    left: "SetPlan"
    right: "SetPlan"


@dataclass(frozen=True)
class Property:
    """Measures a member by each object that it has under `relation`."""

    relation: Relation


@dataclass(frozen=True)
class Degree:
    """Measures a member by how many different terms `relation` leads to from it, zero included.

    With `among`, only terms of that set count.
    """

    relation: Relation
    direction: Direction = Direction.OUT
    among: "SetPlan | None" = None


@dataclass(frozen=True)
class Subtotal:
    """Measures a member by the sum or average of the numbers that its neighbours have under `of`.

    The neighbours are those that `Degree` would count. Without such a number a member has no reading.
    """

    relation: Relation
    direction: Direction
    of: Property
    average: bool = False
    among: "SetPlan | None" = None


# A subtotal is rounded, so that 0.1 + 0.2 ties with 0.3 in whatever order a back end adds.
SUBTOTAL_DECIMALS = 6


@dataclass(frozen=True)
class EdgeValue:
    """Measures a member by qualifier `key` on each fact that led to it. The source must be a `Follow`."""

    key: str


@dataclass(frozen=True)
class Itself:
    """Measures a member by its own value."""


Measure = Property | Degree | Subtotal | EdgeValue | Itself


@dataclass(frozen=True)
class Filter:
    """The members with one reading of `measure` that meets all `conditions`."""

    source: "SetPlan"
    measure: Measure
    conditions: tuple[Condition, ...]


@dataclass(frozen=True)
class Top:
    """The `n` members with the largest or smallest reading of `measure`, and any that tie with the last.

    A member competes with its best reading. One with no magnitude is left out. The result is best first.
    """

    source: "SetPlan"
    measure: Measure
    largest: bool = True
    n: int = 1


@dataclass(frozen=True)
class Count:
    """How many members `source` has."""

    source: "SetPlan"


@dataclass(frozen=True)
class Total:
    """The sum or average of the readings that are numbers. Equal ones each count; with none it is empty."""

    source: "SetPlan"
    measure: Measure
    average: bool = False


@dataclass(frozen=True)
class Exists:
    """ "yes" if `source` has a member, else "no"."""

    source: "SetPlan"


SetPlan = Start | OfType | Follow | Reach | Qualifier | Intersect | Unite | Subtract | Filter | Top
Plan = SetPlan | Count | Total | Exists

YES = Literal("yes")
NO = Literal("no")


def step_of(source: SetPlan, measure: Degree | Subtotal) -> Follow:
    """The step to the neighbours that `measure` reads."""
    return Follow(source, measure.relation, measure.direction, measure.among)


def united(parts: Sequence[SetPlan]) -> SetPlan:
    """A balanced tree, since a chain of hundreds would be too deep to walk."""
    if len(parts) < 2:
        return parts[0] if parts else Start(())
    return Unite(united(parts[: len(parts) // 2]), united(parts[len(parts) // 2 :]))
