"""The tree as it stands in a run, and the work that it calls for."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, Self

from factwalk.researching.kept import kept
from factwalk.researching.reader import Quote
from factwalk.researching.tree.records import BLANK, Inquiry, InquiryCase, load
from factwalk.researching.tree.steps import question_key
from factwalk.researching.tree.verdicts import answer_of
from factwalk.sources import Passage
from factwalk.sources.base import digest_of
from factwalk.tasks import Nodes, View
from factwalk.text import shorten

# In the order in which they are done.
Stage = Literal["read", "retrieve", "branch", "pick", "answer"]
STAGES: tuple[Stage, ...] = ("read", "retrieve", "branch", "pick", "answer")
NOTES = ("branch", "retrieval", "findings", "tried", "verdict", "picked")

# Further down, questions drift from the root.
_DEEPEST = 2
_LONGEST_FOUND = 400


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
        found = answer_of(self.merged(self.inquiries[inquiry.branch.needs]))
        return inquiry.branch.text.replace(BLANK, found.values[0]) if found else None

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

    def given(self, inquiry: Inquiry) -> tuple[Quote, ...]:
        """The quotes of the step that a question builds on."""
        step = self.inquiries.get(inquiry.branch.needs or "")
        return found.quotes if step and (found := answer_of(self.merged(step))) else ()

    def case(self, inquiry: Inquiry) -> InquiryCase:
        children, given = tuple(self.merged(child) for child in self.children(inquiry)), self.given(inquiry)
        ids = [id for id, _ in inquiry.retrieval.passages] if inquiry.retrieval else []
        ids += [quote.passage for child in children if child.verdict for quote in child.verdict.quotes]
        ids += [quote.passage for finding in inquiry.findings or () for quote in finding.quotes]
        ids += [quote.passage for quote in given]
        verdicts = [
            (child.id, child.verdict.finding, child.verdict.claims) for child in children if child.verdict
        ]
        passages = {id: self.passages[id] for id in ids}
        return InquiryCase(
            inquiry, self.root.text, children, passages, given, digest_of(inquiry.id, verdicts)
        )

    def so_far(self) -> str:
        """What has been asked and found for an open question, as the model is shown it."""
        lines = []
        for inquiry in self.inquiries.values():
            if inquiry.findings is not None:
                found = " ".join(one.text or one.quotes[0].text for one in inquiry.findings if one.quotes)
                lines.append(f"{'Asked' if inquiry.depth else 'Main question'}: {inquiry.text}")
                lines.append(f"Found: {shorten(found, _LONGEST_FOUND) or 'nothing'}")
        return "\n".join(lines)

    def unpicked(self) -> list[Inquiry]:
        """The parts of an open question that wait for the model to choose them."""
        if "" in self.root.picked:
            return []
        aspects = (i for i in self.inquiries.values() if i.branch.role == "aspect" and not i.retrieval)
        return [i for i in aspects if i.id not in self.root.picked and not self.twin(i)]

    def due(self, budget: int) -> tuple[Stage, list[Inquiry]] | None:
        """The stage to do next and its questions, given how many may be looked up in all.

        One stage is finished before the next begins, so the tree does not depend on which worker is quicker.
        """
        room = budget - self.looked_up
        steps = list(self._steps(self.root, room))
        if room > 0 and self.unpicked():
            steps += self._unless_failed("pick", self.root)
        for stage in STAGES:
            if ready := sorted((i for s, i in steps if s == stage), key=lambda inquiry: inquiry.depth):
                return stage, ready[: {"retrieve": room, "branch": 1}.get(stage)]
        return None

    def _steps(self, inquiry: Inquiry, room: int) -> Iterator[tuple[Stage, Inquiry]]:
        """What is left to do at and below a question. Nothing means that it is settled."""
        if inquiry.retrieval is None:
            wanted = inquiry.branch.role != "aspect" or inquiry.id in self.root.picked
            possible = room > 0 and wanted and self.wording(inquiry) and not self.twin(inquiry)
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
        if self._wants_children(inquiry, room) and ("branch", inquiry.id) not in self.failures:
            yield "branch", inquiry
        elif inquiry.verdict is None or inquiry.verdict.basis != case.basis:
            yield from self._unless_failed("answer", inquiry)

    def _wants_children(self, inquiry: Inquiry, room: int) -> bool:
        """An open question that found something does, unless enough wait to use up the budget."""
        unspent = room > len(self.unpicked()) and "" not in self.root.picked
        return inquiry.is_open and unspent and not inquiry.tried and inquiry.depth < _DEEPEST

    def _unless_failed(self, stage: Stage, inquiry: Inquiry) -> list[tuple[Stage, Inquiry]]:
        return [] if (stage, inquiry.id) in self.failures else [(stage, inquiry)]
