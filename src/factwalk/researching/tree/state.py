"""The tree as it stands in a run, and the work that it calls for."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, Self

from factwalk.researching.kept import kept
from factwalk.researching.tree.branching import wants_children
from factwalk.researching.tree.concluding import bridge
from factwalk.researching.tree.findings import is_news
from factwalk.researching.tree.kinds import question_key
from factwalk.researching.tree.records import Case, Inquiry, load
from factwalk.researching.tree.splitting import BLANK
from factwalk.sources import Passage
from factwalk.sources.base import digest_of
from factwalk.tasks import Nodes, View

# In the order in which they are done.
Stage = Literal["read", "retrieve", "branch", "answer"]
STAGES: tuple[Stage, ...] = ("read", "retrieve", "branch", "answer")
NOTES = ("branch", "retrieval", "findings", "tried", "verdict")


class Tree:
    """`inquiries` are sorted parents first. `failures` holds the error of each stage that failed for good."""

    def __init__(
        self, inquiries: list[Inquiry], passages: dict[str, Passage], failures: dict[tuple[str, str], str]
    ) -> None:
        self.inquiries = {inquiry.id: inquiry for inquiry in sorted(inquiries, key=lambda i: i.branch.place)}
        self.passages, self.failures = passages, failures
        self._children: dict[str | None, list[str]] = defaultdict(list)
        for inquiry in self.inquiries.values():
            self._children[inquiry.branch.parent].append(inquiry.id)

    @classmethod
    def of(cls, graph: View) -> Self:
        items = graph.find(Nodes("Question").having("_branch"))
        inquiries = [load(Inquiry, {n: item[f"_{n}"] for n in NOTES if f"_{n}" in item}) for item in items]
        failures = {
            (unit.task, unit.key.partition(" ")[0]): unit.error or "" for unit in graph.units(failed=True)
        }
        return cls(inquiries, {passage.id: passage for passage in kept(graph)}, failures)

    @property
    def root(self) -> Inquiry:
        return next(iter(self.inquiries.values()))

    @property
    def looked_up(self) -> int:
        return sum(inquiry.retrieval is not None for inquiry in self.inquiries.values())

    def children(self, inquiry: Inquiry) -> list[Inquiry]:
        return [self.inquiries[id] for id in self._children[inquiry.id]]

    def wording(self, inquiry: Inquiry) -> str | None:
        """The question with its blank filled, or None while the sibling has no answer to fill it with."""
        if inquiry.retrieval or inquiry.branch.needs is None:
            return inquiry.text
        found = bridge(self.merged(self.inquiries[inquiry.branch.needs]), inquiry.branch.choice)
        if found is None or not is_news(found.values[0], inquiry.branch.text):
            return None
        return inquiry.branch.text.replace(BLANK, found.values[0])

    def twin(self, inquiry: Inquiry) -> Inquiry | None:
        """The same question elsewhere in the tree, if that has been looked up and this has not."""
        if inquiry.retrieval or (text := self.wording(inquiry)) is None:
            return None
        key = question_key(text)
        return next((i for i in self.inquiries.values() if i.retrieval and question_key(i.text) == key), None)

    def merged(self, inquiry: Inquiry) -> Inquiry:
        """A repeated question with its twin's answer. An ancestor's would rest on itself, so it gets none."""
        twin = self.twin(inquiry)
        if twin is None or inquiry.branch.place[: twin.depth] == twin.branch.place:
            return inquiry
        return replace(inquiry, findings=twin.findings, verdict=twin.verdict)

    def case(self, inquiry: Inquiry) -> Case:
        children = tuple(self.merged(child) for child in self.children(inquiry))
        relevance = {id: r for i in self.inquiries.values() if i.retrieval for id, r in i.retrieval.passages}
        ids = [id for i in (inquiry, *children) if i.retrieval for id, _ in i.retrieval.passages]
        ids += [quote.passage for i in children if i.verdict for quote in i.verdict.quotes]
        ids += [quote.passage for i in children for finding in i.findings or () for quote in finding.quotes]
        verdicts = [
            (child.id, child.verdict.finding, child.verdict.claims) for child in children if child.verdict
        ]
        return Case(
            inquiry,
            self.root.text,
            children,
            {id: (self.passages[id], relevance[id]) for id in ids},
            tuple(i.text for i in self.inquiries.values()),
            digest_of(inquiry.id, verdicts),
        )

    def due(self, budget: int) -> tuple[Stage, list[Inquiry]] | None:
        """The stage to do next and its questions, given how many may be looked up in all.

        One stage is finished before the next begins, so the tree does not depend on which worker is quicker.
        """
        room = budget - self.looked_up
        steps = list(self._steps(self.root, room > 0))
        for stage in STAGES:
            if ready := sorted((i for s, i in steps if s == stage), key=lambda inquiry: inquiry.depth):
                return stage, ready[: {"retrieve": room, "branch": 1}.get(stage)]
        return None

    def _steps(self, inquiry: Inquiry, room: bool) -> Iterator[tuple[Stage, Inquiry]]:
        """What is left to do at and below a question. Nothing means that it is settled."""
        if inquiry.retrieval is None:
            possible = room and self.wording(inquiry) and not self.twin(inquiry)
            yield from self._unless_failed("retrieve", inquiry) if possible else ()
            return
        if inquiry.findings is None:
            yield from self._unless_failed("read", inquiry)
            return
        below: dict[str | None, list[tuple[Stage, Inquiry]]] = {}
        for child in self.children(inquiry):
            below[child.id] = [] if below.get(child.branch.needs) else list(self._steps(child, room))
        if any(below.values()):
            yield from (step for steps in below.values() for step in steps)
            return
        case = self.case(inquiry)
        if room and wants_children(case) and ("branch", inquiry.id) not in self.failures:
            yield "branch", inquiry
        elif inquiry.verdict is None or inquiry.verdict.basis != case.basis:
            yield from self._unless_failed("answer", inquiry)

    def _unless_failed(self, stage: Stage, inquiry: Inquiry) -> list[tuple[Stage, Inquiry]]:
        return [] if (stage, inquiry.id) in self.failures else [(stage, inquiry)]
