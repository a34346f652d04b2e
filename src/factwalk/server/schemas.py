"""What the HTTP API takes and gives. The OpenAPI document is made from these."""

from typing import Annotated, Any, Literal, Union, get_args

from pydantic import BaseModel, ConfigDict, Field

from factwalk import events, progress
from factwalk.answering.question import MAX_QUESTION_LENGTH, Assistant
from factwalk.server.shapes import Fact, shape_of

MAX_BODY_BYTES = 1_000_000
MAX_SEEDS = 20
MAX_TITLE_LENGTH = 200

TurnId = Annotated[int, Field(ge=0, lt=2**63)]
Outcome = Literal["thumbed down", "unanswered", "unsure", "from memory", "failed", "answered", "small talk"]

Progress: Any = shape_of(progress.Progress)
# The operator's notes are for the model alone.
_Introduction: Any = shape_of(Assistant, "notes")
_STEPS = [kind for kind in get_args(events.Event) if kind is not events.Answer]
Step: Any = Union[tuple(shape_of(kind, event=Literal[kind.event]) for kind in _STEPS)]  # noqa: UP007


class RequestBody(BaseModel):
    """A misspelt key is an error, so that `strict` is never dropped in silence."""

    # Any limit on length also has lone surrogates refused, which no database takes.
    model_config = ConfigDict(extra="forbid", str_max_length=MAX_BODY_BYTES)


class Candidate(BaseModel):
    name: str = Field(description="To be given in place of the ambiguous one.")
    description: str


class Problem(BaseModel):
    message: str
    type: Literal["input", "unauthorized", "forbidden", "not_found", "busy", "stopped", "service"]


class Refusal(Problem):
    ambiguous: str | None = Field(None, description="A name of a correction that fits all of `choices`.")
    choices: list[Candidate] | None = None


class Failure(BaseModel):
    error: Refusal


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Named(BaseModel):
    """Something that the operator configured. The id is opaque, and the same after a restart."""

    id: str
    label: str


class NamedGraph(Named):
    served: bool = Field(
        description="False for what a run found, and for files that were dropped on the page."
    )


class Choices(BaseModel):
    graph: str
    model: str
    method: str
    depth: int
    width: int
    strict: bool


class Limits(BaseModel):
    question_length: int
    depth: int
    width: int
    body_bytes: int
    queue: int


class ResearchConfig(BaseModel):
    sources: list[Named]
    budget: int = Field(description="The most questions that a tree may look up.")


class PublicConfig(BaseModel):
    days: float = Field(description="How long a visitor's conversation is kept after its last question.")
    rate: int = Field(description="How many questions a visitor may ask in a minute.")


class Config(BaseModel):
    version: str
    visitor: bool = Field(description="Whether the caller is a visitor, who is told only of the defaults.")
    public: PublicConfig | None
    assistant: _Introduction
    graphs: list[NamedGraph]
    models: list[Named]
    methods: list[str]
    defaults: Choices
    strict_locked: bool
    limits: Limits
    research: ResearchConfig | None = Field(description="Null unless the operator configured sources.")


class ModelStatus(BaseModel):
    id: str
    state: Literal["idle", "loading", "ready", "failed"]
    progress: Progress | None
    error: str | None
    running: int
    waiting: int


class Status(BaseModel):
    models: list[ModelStatus]


class Overview(BaseModel):
    """The counts are null where the graph cannot be counted."""

    id: str
    name: str
    nodes: int | None
    edges: int | None
    properties: int | None
    types: dict[str, int]
    relations: dict[str, int]
    sample: list[Fact] = Field(description="A few edges around well-connected nodes.")


class Suggestions(BaseModel):
    questions: list[str]


class Node(BaseModel):
    id: str
    name: str
    types: list[str]
    description: str = Field(description="A few facts that tell it from its namesakes.")


class OriginGroup(BaseModel):
    """Where facts were stated: a file and its lines, or a document and a quote."""

    source: str
    lines: list[int]
    quote: str


class Facts(BaseModel):
    """A page of the `count` facts of one relation at one node."""

    relation: str
    relation_id: str
    direction: Literal["out", "in", "both"]
    count: int
    complete: bool = Field(description="False when a limit stopped the counting.")
    facts: list[Fact]


class NodeDetails(BaseModel):
    id: str
    name: str
    types: list[str]
    properties: list[Facts] = Field(description="Relations that end in literals.")
    relations: list[Facts] = Field(description="Relations that lead to nodes.")
    origins: list[OriginGroup]


class FactPage(BaseModel):
    facts: list[Fact]
    next: int | None = Field(description="The offset of the next page, if there is one.")


class Ask(RequestBody):
    """What is left out comes from the server's settings, and the graph from the conversation."""

    question: str = Field(description=f"At most {MAX_QUESTION_LENGTH:,} characters.")
    conversation: str | None = Field(default=None, description="The id that an earlier answer carried.")
    graph: str | None = Field(default=None, description="An id from /api/config.")
    model: str | None = Field(default=None, description="An id from /api/config.")
    method: str | None = None
    depth: int | None = None
    width: int | None = None
    strict: bool | None = None
    seeds: list[str] = Field(default=[], max_length=MAX_SEEDS, description="Ids of nodes to start at.")
    retry: bool = Field(default=False, description="Take the place of the conversation's last turn.")
    turn: int | None = Field(
        default=None, description="With `retry`: the turn to replace. Once others follow it, it stays."
    )
    prompts: bool = Field(default=False, description="Add each prompt and raw reply to the steps.")


class Query(RequestBody):
    sql: str = Field(description="One SELECT in SQLite's dialect.")


class Column(BaseModel):
    name: str
    header: str = Field(
        description="As the graph or the file spells it. It also works in a query, in quotes."
    )
    kind: Literal["text", "number", "date", "boolean"]
    unit: str
    link: str | None = Field(description="The `table.column` that it joins to.")
    aliases: list[str]
    note: str
    samples: list[str]


class Table(BaseModel):
    name: str
    header: str
    rows: int
    key: list[str]
    named_by: list[str]
    note: str
    columns: list[Column]


class Schema(BaseModel):
    tables: list[Table]


class Namesake(Node):
    used: bool = Field(description="Whether the answer rests on this node.")


class Namesakes(BaseModel):
    """Words of the question that fit several nodes. Ask again with one of them in `seeds`."""

    mention: str
    total: int
    choices: list[Namesake]


class QueryAnswer(shape_of(events.Answer)):
    __doc__ = events.Answer.__doc__
    model_config = ConfigDict(extra="allow")


class Answer(QueryAnswer):
    namesakes: list[Namesakes]
    conversation: str
    turn: int


class Turn(Choices):
    id: int
    question: str
    seeds: list[str]
    asked: str = Field(description="ISO 8601, in UTC.")
    status: Literal["running", "answered", "failed", "stopped"]
    events: list[Step] = Field(description="The steps before the answer, as they were streamed.")
    answer: Answer | None
    error: Problem | None
    rating: Literal["up", "down"] | None


class Rating(RequestBody):
    rating: Literal["up", "down"] | None


class Asked(BaseModel):
    """A question with one outcome, however often it was asked."""

    wording: str = Field(description="A follow-up is given as the whole question that it was taken for.")
    kind: Outcome
    times: int
    thumbs_up: int
    picks: list[int] = Field(description="The numbers of the readings that its askers chose.")
    handled: bool
    turn: Turn = Field(description="The latest, without its steps.")


class Questions(BaseModel):
    counts: dict[str, int] = Field(description="By `kind`.")
    questions: list[Asked]


class Handled(RequestBody):
    handled: bool


class Correct(RequestBody):
    subject: str = Field(description="A node's name, or id:ID.")
    relation: str
    values: list[str] = Field(default=[], max_length=100)
    action: Literal["replace", "add", "remove"] = "replace"
    new: str | None = Field(default=None, description="The type of a subject that the graph lacks, or empty.")


class AddSynonym(RequestBody):
    name: str = Field(description="Of a relation, a node or a text value.")
    synonym: str


class Confirm(RequestBody):
    alternative: int | None = Field(
        default=None, ge=1, description="From 1. By default the answer's own reading."
    )


class Entry(BaseModel):
    model_config = ConfigDict(extra="allow")

    number: int
    made: str
    text: str


class Correction(Entry):
    applies: bool = Field(description="False while the graph lacks a node that it names.")


class Lesson(BaseModel):
    model_config = ConfigDict(extra="allow")

    number: int
    made: str
    question: str
    reading: str


class Upload(BaseModel):
    id: str = Field(description="Also that of its graph.")
    label: str
    files: list[str]
    report: list[str] = Field(description="How the files were read, in the lines of `import` and `extract`.")
    added: str = Field(description="ISO 8601, in UTC.")


class ConversationSummary(BaseModel):
    id: str
    title: str
    updated: str = Field(description="ISO 8601, in UTC.")


class Conversation(ConversationSummary):
    turns: list[Turn]


class Rename(RequestBody):
    title: str = Field(pattern=r"\S", max_length=MAX_TITLE_LENGTH)
