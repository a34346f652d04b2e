"""The typed records that a method yields. The terminal, logs and saved walks are views of this one stream."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from itertools import zip_longest
from typing import Any, ClassVar

from factwalk.graphs.plan_json import plan_from_json, plan_to_json
from factwalk.graphs.plans import Plan
from factwalk.graphs.terms import Fact, Node, Term
from factwalk.metering import Usage


@dataclass(frozen=True)
class Link:
    """Words of the question, and what they stand for in the graph."""

    mention: str
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Option:
    """A plan or a step in words, with how many facts it leads to and one path of facts as its sample."""

    text: str
    count: int | None = None
    sample: tuple[Fact, ...] = ()
    score: float | None = None


@dataclass(frozen=True)
class Restated:
    """A follow-up or a correction, as the whole question that will be answered."""

    event: ClassVar[str] = "restated"
    question: str


@dataclass(frozen=True)
class Linked:
    """Where the walk can start."""

    event: ClassVar[str] = "linked"
    links: tuple[Link, ...]


@dataclass(frozen=True)
class Offered:
    """What the graph proposes, `depth` steps from the start."""

    event: ClassVar[str] = "offered"
    depth: int
    options: tuple[Option, ...]
    # The options are whole plans, and the model's choice among them ends the search.
    final: bool = False


@dataclass(frozen=True)
class Chosen:
    """What was kept of the last offer, with the model's reason where the method asks for one."""

    event: ClassVar[str] = "chosen"
    depth: int
    options: tuple[Option, ...]
    reason: str = ""


@dataclass(frozen=True)
class Remark:
    """Anything else worth watching, such as a step back from a dead end."""

    event: ClassVar[str] = "remark"
    text: str


@dataclass(frozen=True)
class Wrote:
    """A piece of text as the model writes it. The `Answer` has the final wording."""

    event: ClassVar[str] = "wrote"
    text: str


@dataclass(frozen=True)
class Prompted:
    """A call of the model, as its messages and its raw reply. Only a run that asks for these has them."""

    event: ClassVar[str] = "prompted"
    messages: list[dict[str, str]]
    reply: str
    # Words that the reply was made to continue from.
    reply_start: str = ""


@dataclass(frozen=True)
class Citation:
    title: str
    source: str
    quote: str


@dataclass(frozen=True)
class Alternative:
    """Another way to read the question, with what it gives."""

    reading: str
    values: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    rows: list[list[str | None]] = field(default_factory=list)
    query: str | None = None
    # Where there is no query, what runs if this reading is picked.
    program: Plan | None = field(default=None, repr=False)

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "program": plan_to_json(self.program) if self.program else None}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Alternative":
        return cls(**{**saved, "program": saved.get("program") and plan_from_json(saved["program"])})


@dataclass(frozen=True)
class Answer:
    """The last event of every method.

    `values` are the short answers, best first, spelled as in the graph. `grounded` is false when the model
    answered from memory or not at all. `complete` is false when a limit cut the values.

    `columns` and `rows` are the result as a table, with repeats, and `units` has each column's unit or "".
    `reading` says what was looked up or computed, and `query` is the SQL that ran. `restated` is the whole
    question that a follow-up was taken for.
    """

    event: ClassVar[str] = "answer"
    question: str
    answer: str
    values: list[str] = field(default_factory=list)
    grounded: bool = False
    complete: bool = True
    plan: str = ""
    notes: list[str] = field(default_factory=list)
    evidence: list[Fact] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    # The plan as data, which a follow-up question builds on.
    program: Plan | None = field(default=None, repr=False)
    columns: list[str] = field(default_factory=list)
    rows: list[list[str | None]] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    reading: str = ""
    query: str | None = None
    alternatives: list[Alternative] = field(default_factory=list)
    restated: str = ""
    # From 0 to 1: how sure the method is of its values or, if it is unsure, of its first alternative.
    confidence: float | None = None

    def to_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ANSWER_KEYS} | {
            "evidence": [fact_json(fact) for fact in self.evidence],
            "citations": [asdict(citation) for citation in self.citations],
            "usage": asdict(self.usage),
            "program": plan_to_json(self.program) if self.program else None,
            "alternatives": [alternative.to_json() for alternative in self.alternatives],
        }


ANSWER_KEYS = tuple(key.name for key in fields(Answer))

Event = Restated | Linked | Offered | Chosen | Remark | Wrote | Prompted | Answer


def event_json(event: Event) -> dict[str, Any]:
    """An event as JSON, with its kind under the key "event"."""
    body: dict[str, Any]
    match event:
        case Answer():
            body = event.to_json()
        case Linked(links):
            body = {
                "links": [{"mention": k.mention, "terms": [_term_json(t) for t in k.terms]} for k in links]
            }
        case Offered() | Chosen():
            body = {**vars(event), "options": [_option_json(option) for option in event.options]}
        case _:
            body = asdict(event)
    return {"event": event.event, **body}


def with_units(columns: Sequence[str], units: Sequence[str]) -> list[str]:
    """A table's headings with their units, unless they say them already."""
    return [
        f"{column} ({unit})" if unit and not column.rstrip(")]").endswith(unit) else column
        for column, unit in zip_longest(columns, units, fillvalue="")
    ]


def fact_json(fact: Fact) -> dict[str, Any]:
    qualifiers: dict[str, list[str]] = {}
    for key, value in fact.qualifiers:
        qualifiers.setdefault(key, []).append(str(value))
    return {
        "subject": str(fact.subject),
        "relation": str(fact.relation),
        "object": str(fact.object),
        "subject_id": fact.subject.id,
        "object_id": fact.object.id if isinstance(fact.object, Node) else None,
        "qualifiers": {key: "; ".join(values) for key, values in qualifiers.items()},
    }


def _term_json(term: Term) -> dict[str, Any]:
    if isinstance(term, Node):
        return {"id": term.id, "name": str(term), "types": list(term.types)}
    return {"id": None, "name": term.text, "types": [term.kind.value]}


def _option_json(option: Option) -> dict[str, Any]:
    return {**vars(option), "sample": [fact_json(fact) for fact in option.sample]}
