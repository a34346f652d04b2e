"""What the tree records of each question. Each record is JSON in the run and in a unit of work."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter

from factwalk.researching.reader import Quote
from factwalk.sources import Passage

_T = TypeVar("_T")

# A step is looked up as it stands, and a rest with an earlier answer filled in. A side is one half of a
# comparison, and an aspect is one part of an open question.
Role = Literal["root", "step", "rest", "side", "aspect"]

# Where a question takes the answer of the step before it.
BLANK = "{}"

# A finding's confidence: a guess that no quote bears out, one whose quote was checked, and a graph's answer.
GUESSED, SUPPORTED, COMPUTED = 0.0, 1.0, 36.0


@dataclass(frozen=True)
class Finding:
    """A short answer and the sentences behind it. Only a graph gives several values."""

    values: tuple[str, ...]
    confidence: float
    quotes: tuple[Quote, ...] = ()
    # For an open question there are no values, but this sentence. It stays out of a verdict's `basis`.
    text: str = field(default="", repr=False)

    @property
    def grounded(self) -> bool:
        return bool(self.quotes) and self.confidence >= SUPPORTED

    @property
    def value(self) -> str:
        return ", ".join(self.values)


@dataclass(frozen=True)
class AccountClaim:
    """A sentence of an account. Without quotes, no passage supports it."""

    text: str
    quotes: tuple[Quote, ...] = ()


@dataclass(frozen=True)
class Retrieval:
    """The passages to read for a question, by id with their relevance, and what a graph answered."""

    question: str
    passages: tuple[tuple[str, float], ...] = ()
    from_graph: tuple[Finding, ...] = ()
    # The graph's facts, under the sentence that a passage gives each.
    facts: dict[str, Any] = field(default_factory=dict)
    # Whether the root asks for an account. A released run decided that later.
    is_open: bool | None = None


@dataclass(frozen=True)
class TreeVerdict:
    """A finding for a factual question, claims for an open one, and neither if nothing was found."""

    finding: Finding | None = None
    claims: tuple[AccountClaim, ...] = ()
    # Another document's answer, which is as firm.
    rival: Finding | None = None
    # The ids of the children that it rests on.
    through: tuple[str, ...] = ()
    # A digest of what it was drawn from, and how many verdicts came before it.
    basis: str = ""
    version: int = 0

    @property
    def quotes(self) -> tuple[Quote, ...]:
        own = self.finding.quotes if self.finding else ()
        return tuple(dict.fromkeys((*own, *(quote for claim in self.claims for quote in claim.quotes))))

    @property
    def grounded(self) -> bool:
        return bool(self.quotes) and (self.finding is None or self.finding.grounded)


@dataclass(frozen=True)
class TreeBranch:
    """A question as it was first put. If it `needs` a sibling, `text` has a blank for that one's answer."""

    id: str
    text: str
    role: Role = "root"
    parent: str | None = None
    needs: str | None = None
    # Its place among the children at each level, so that sorting puts parents first.
    place: tuple[int, ...] = ()


@dataclass(frozen=True)
class Inquiry:
    """A question with all the work on it so far."""

    branch: TreeBranch
    retrieval: Retrieval | None = None
    findings: tuple[Finding, ...] | None = None
    # Not empty once it has been given its children.
    tried: tuple[str, ...] = ()
    verdict: TreeVerdict | None = None
    # The root's: the open questions that the model chose to look up, in order, and "" for "enough".
    picked: tuple[str, ...] = ()

    @property
    def is_open(self) -> bool:
        """Whether reading has shown that it asks for an account, and not for a value."""
        return any(not finding.values for finding in self.findings or ())

    @property
    def id(self) -> str:
        return self.branch.id

    @property
    def depth(self) -> int:
        return len(self.branch.place)

    @property
    def text(self) -> str:
        return self.retrieval.question if self.retrieval else self.branch.text


@dataclass(frozen=True)
class InquiryCase:
    """All that a worker needs for one question."""

    inquiry: Inquiry
    root: str
    children: tuple[Inquiry, ...] = ()
    passages: dict[str, Passage] = field(default_factory=dict)
    # The quotes of the step that it builds on.
    given: tuple[Quote, ...] = ()
    basis: str = ""

    @property
    def own_passages(self) -> list[Passage]:
        found = self.inquiry.retrieval.passages if self.inquiry.retrieval else ()
        return [self.passages[id] for id, _ in found]


def dump(record: Any) -> Any:
    kind: Any = type(record)
    return _adapter(kind).dump_python(record, mode="json")


def load(kind: type[_T], data: Any) -> _T:
    record: _T = _adapter(kind).validate_python(data)  # type: ignore[arg-type]
    return record


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
