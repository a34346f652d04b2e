"""A run's tree as JSON, and its report as Markdown or as one offline page."""

import textwrap
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from factwalk.events import Citation
from factwalk.researching.pages import (
    markdown_cited,
    markdown_list,
    markdown_text,
    render_markdown,
    render_page,
    written,
)
from factwalk.researching.tree.job import budget_of, outcome_at, outcome_of
from factwalk.researching.tree.outcome import (
    NOT_GROUNDED,
    CitedSentence,
    State,
    TreeOutcome,
    brief,
    state_of,
    title_of,
)
from factwalk.researching.tree.records import Inquiry
from factwalk.researching.tree.state import Tree
from factwalk.tasks import open_run
from factwalk.tasks.status import State as RunState

LABELS: dict[State, str] = {
    "waiting": "needs an earlier answer",
    "open": "not looked up",
    "explored": "read",
    "answered": "answered",
    "unanswered": "no answer found",
    "merged": "asked already",
}
# The picture, in pixels, and the characters that fit a line of a box.
_INDENT, _WIDTH, _LINE, _PADDING, _GAP = 36, 720, 19, 9, 12
_CHARACTERS = 84


@dataclass(frozen=True)
class TreeNode:
    """A question. `read` has the titles of the documents that were read for it."""

    id: str
    parent: str | None
    question: str
    status: State
    answer: str | None
    same_as: str | None
    citations: list[Citation]
    read: list[str]


@dataclass(frozen=True)
class Lookups:
    done: int
    total: int


@dataclass(frozen=True)
class TreeView:
    """Parents come first in `nodes`. `answer` is None until the run has ended."""

    kind: Literal["research"]
    question: str
    state: RunState
    budget: Lookups
    nodes: list[TreeNode]
    answer: dict[str, Any] | None


def view(path: Path) -> dict[str, Any]:
    """The tree as it stands, even while it grows, as JSON."""
    with open_run(path) as graph:
        tree, status = Tree.of(graph), graph.status()
        ended = status.state != "running" and bool(tree.inquiries) and tree.root.findings is not None
        answer = outcome_of(graph).answer.to_json() if ended else None
        budget = Lookups(tree.looked_up, budget_of(graph))
    nodes = [_node(tree, inquiry) for inquiry in tree.inquiries.values()]
    return asdict(TreeView("research", status.title, status.state, budget, nodes, answer))


def _node(tree: Tree, inquiry: Inquiry) -> TreeNode:
    twin, verdict = tree.twin(inquiry), inquiry.verdict
    quotes = verdict.quotes if verdict and verdict.grounded else ()
    read = inquiry.retrieval.passages if inquiry.retrieval else ()
    return TreeNode(
        id=inquiry.id,
        parent=inquiry.branch.parent,
        question=title_of(tree, inquiry),
        status=state_of(tree, inquiry),
        answer=brief(tree.merged(inquiry)) or None,
        same_as=twin.id if twin else None,
        citations=[tree.passages[quote.passage].cite(quote.text) for quote in quotes],
        read=list(dict.fromkeys(tree.passages[id].title for id, _ in read)),
    )


def report(path: Path, format: str) -> bytes:
    """The report of the run at `path`, as "md" or "html"."""
    return written(outcome_at(path), format, {"md": _markdown, "html": _page})


def _markdown(result: TreeOutcome) -> str:
    tree, answer = result.tree, result.answer
    branches = [
        "  " * one.depth + f"- {markdown_text(f'{title_of(tree, one)} → {_said(tree, one)}')}"
        for one in tree.inquiries.values()
    ]
    sections = [(one.heading, [" ".join(map(_markdown_sentence, one.sentences))]) for one in result.sections]
    sections += [("Question tree", branches), ("Left open", markdown_list(answer.open_questions))]
    return render_markdown(answer.question, sections, answer.citations, result.remarks)


def _markdown_sentence(sentence: CitedSentence) -> str:
    text = f"“{markdown_text(sentence.text)}”" if sentence.quoted else markdown_text(sentence.text)
    return markdown_cited(text, sentence.marks) if sentence.supported else f"{text} *{NOT_GROUNDED}*"


def _said(tree: Tree, inquiry: Inquiry) -> str:
    """A short answer, or else where the question stands."""
    verdict = tree.merged(inquiry).verdict
    return brief(tree.merged(inquiry)) if verdict and verdict.finding else LABELS[state_of(tree, inquiry)]


@dataclass(frozen=True)
class _Box:
    x: int
    y: int
    height: int
    state: State
    question: list[str]
    answer: list[str]
    parent: "_Box | None"


def _page(result: TreeOutcome) -> str:
    tree, y = result.tree, 1
    boxes: dict[str | None, _Box] = {}
    for inquiry in tree.inquiries.values():
        question = textwrap.wrap(title_of(tree, inquiry), _CHARACTERS, max_lines=4, placeholder="…")
        said = brief(tree.merged(inquiry)) or _said(tree, inquiry)
        answer = textwrap.wrap(said, _CHARACTERS, max_lines=2, placeholder="…")
        height = (len(question) + len(answer)) * _LINE + 2 * _PADDING
        parent = boxes.get(inquiry.branch.parent)
        boxes[inquiry.id] = _Box(
            1 + inquiry.depth * _INDENT, y, height, state_of(tree, inquiry), question, answer, parent
        )
        y += height + _GAP
    return render_page(
        "tree/report.html",
        title=result.answer.question,
        kind="research",
        notes=result.remarks,
        result=result,
        not_grounded=NOT_GROUNDED,
        boxes=list(boxes.values()),
        size={
            "width": max(box.x for box in boxes.values()) + _WIDTH + 1,
            "height": y,
            "box": _WIDTH,
            "line": _LINE,
            "padding": _PADDING,
        },
    )
