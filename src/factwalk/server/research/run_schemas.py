"""What the routes of research take and give."""

from typing import Literal

from pydantic import BaseModel, Field

from factwalk.metering import Usage
from factwalk.researching.concept_map import result as concept_map
from factwalk.researching.matrix import result as matrix
from factwalk.researching.tree import views as tree
from factwalk.server import schemas
from factwalk.server.shapes import shape_of
from factwalk.sources import Skipped

RunKind = Literal["tree", "matrix", "map"]


class StartRun(schemas.RequestBody):
    """The same request again resumes its run, and a larger budget takes it further."""

    kind: RunKind
    question: str = Field(description="The question of a tree, or the topic of a matrix or map.")
    sources: list[str] | None = Field(
        default=None, description="Ids from /api/config. All of them by default."
    )
    model: str | None = None
    budget: int | None = Field(
        default=None, ge=1, le=1_000_000, description="Questions for a tree, else units of work."
    )


class RunSummary(BaseModel):
    id: str
    kind: RunKind
    question: str
    title: str = Field(description="The question, unless the run was renamed.")
    deletable: bool = Field(description="False for a run outside the home, and for one that is served.")
    sources: list[str]
    model: str
    budget: int | None
    status: Literal["waiting", "running", "done", "stopped", "failed"]
    progress: schemas.Progress | None
    error: schemas.Problem | None
    notice: str | None
    resumable: bool = Field(description="False for a run that a command or a program made.")
    updated: str
    graph: str = Field(description="The id under which /api/ask and /api/graphs read what the run found.")


class PassageRead(BaseModel):
    title: str
    source: str


class TreeAnswer(schemas.QueryAnswer):
    read: list[PassageRead]
    open_questions: list[str]


class RunTree(shape_of(tree.TreeView, answer=TreeAnswer | None)): ...


class RunEnding(BaseModel):
    complete: bool = Field(description="False when the budget ran out first.")
    notes: list[str]
    skipped: list[Skipped]
    usage: Usage


class RunMatrix(RunEnding, shape_of(matrix.Matrix, "outcome")):
    kind: Literal["matrix"]


class RunMap(RunEnding, shape_of(concept_map.ConceptMap, "outcome")):
    kind: Literal["map"]
    rounds: int


class Run(RunSummary):
    view: RunTree | RunMatrix | RunMap | None = Field(description="The tree, matrix or map so far.")
