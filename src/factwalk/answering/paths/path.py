"""A plan in the making, with the one sample of it that the model reads."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from factwalk.answering.fact_text import name_of
from factwalk.answering.intent import Ask
from factwalk.events import Option
from factwalk.graphs.plan_text import describe
from factwalk.graphs.plans import Plan, SetPlan
from factwalk.graphs.terms import Fact, Term

_NAME_LENGTH, _LONGEST_TITLE = 32, 140
# How a sample names a list of things.
ONE_OF = "one of "


class Line(NamedTuple):
    """A fact of the sample. An end that is a number is that stop of the path."""

    subject: int | str
    words: str
    object: int | str
    remark: str = ""


class Stop(NamedTuple):
    term: Term
    kind: str = ""
    # The question's own words for it.
    label: str = ""


@dataclass(frozen=True, eq=False)
class Path:
    plan: SetPlan
    # One member of each set on the way.
    stops: tuple[Stop, ...]
    # Some members of the last set.
    members: tuple[Term, ...]
    # The named terms that it started from.
    origin: tuple[Term, ...] = ()
    # They are several things that the question lists, and not namesakes.
    is_list: bool = False
    # It started from a value that names one node. That node is a start too, and goes on in its place.
    from_code: bool = False
    lines: tuple[Line, ...] = ()
    # The question's words that it accounts for as names or figures, by position, and how well.
    used: tuple[tuple[int, float], ...] = ()
    # The wording of its relations, and that of its types.
    topics: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    hops: int = 0
    # How many of them take the relation before once more.
    returns: int = 0
    narrowings: int = 0
    ask: Ask = Ask.LOOK_UP
    # The word for its ranking or its sum.
    operation: str = ""
    # What is computed from the last set, and what the sample's answer then is.
    figure: Plan | None = None
    answer: str = ""
    # How many of the last stops are its answer.
    answers: int = 1
    # Its members are what the question itself names, so they are no answer.
    echoes: bool = False
    # Where a test of membership looks, if the last relation passes on, as "located in" does.
    wider: SetPlan | None = None
    facts: tuple[Fact, ...] = ()
    count: int | None = None
    premises: tuple[Fact, ...] = ()
    notes: tuple[str, ...] = ()
    parent: "Path | None" = field(default=None, repr=False)

    @property
    def program(self) -> Plan:
        return self.figure or self.plan

    @property
    def at(self) -> int:
        return len(self.stops) - 1

    @property
    def positions(self) -> set[int]:
        return {position for position, _ in self.used}

    def then(self, plan: SetPlan, line: Line | None = None, topic: str = "", **changes: Any) -> "Path":
        lines, topics = (
            (*self.lines, line) if line else self.lines,
            (*self.topics, topic) if topic else self.topics,
        )
        settled: dict[str, Any] = {"lines": lines, "topics": topics, "wider": None, "parent": self}
        return replace(self, plan=plan, **(settled | changes))

    def earlier(self) -> Iterator["Path"]:
        path = self
        while path.parent:
            yield (path := path.parent)

    def remarked(self, remark: str) -> tuple[Line, ...]:
        """Its lines, with this said of the last."""
        last = self.lines[-1]
        return (*self.lines[:-1], last._replace(remark=f"{last.remark}, {remark}"))

    def ending_at(self, stop: Stop) -> tuple[Stop, ...]:
        return (*self.stops[:-1], stop)

    def using(self, other: "Path") -> dict[str, Any]:
        """The changes by which a path takes in another start."""
        return {
            "used": self.used + other.used,
            "premises": self.premises + other.premises,
            "notes": self.notes + other.notes,
        }

    def option(self, score: float | None = None) -> Option:
        return Option(describe(self.program), self.count, self.facts, score)

    def name(self, stop: int) -> str:
        term, _, label = self.stops[stop]
        name = name_of(term, _NAME_LENGTH)
        # Without quotes, the start of a long title reads as a part of the sentence.
        return label or (
            f"“{name[:-1]}”" if name.endswith("…") and len(str(term)) <= _LONGEST_TITLE else name
        )

    def sample(self) -> str:
        """What is weighed. What lies on the way is a letter, so that paths share their beginnings."""
        # So is the end of a test, lest its sample be a name of the question that the plan does not check.
        hidden = self.stops if self.ask is Ask.WHETHER else self.stops[: -self.answers]
        letters = {at: chr(ord("A") + at) for at, stop in enumerate(hidden) if not stop.label}
        return f"{self.facts_text(letters)}\nAnswer: {self.answer or self.name(self.at)}".strip()

    def facts_text(self, letters: Mapping[int, str] | None = None) -> str:
        """Its facts, one to a line. A type stands where its node is first named."""
        typed: set[int] = set()

        def text(end: int | str) -> str:
            if isinstance(end, str):
                return end
            kind = "" if end in typed else self.stops[end].kind
            typed.add(end)
            return (letters or {}).get(end, self.name(end)) + f" ({kind})" * bool(kind)

        if not self.lines:
            return f"{text(0)}."
        return "\n".join(
            f"{text(subject)} {words}: {text(value)}{remark}." if words else remark
            for subject, words, value, remark in self.lines
        )
