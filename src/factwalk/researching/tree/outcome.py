"""What a tree comes to: a cited text in sections, what stayed open, and the answer made of those."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from factwalk.graphs.saved_facts import restored_fact
from factwalk.researching.answers import ResearchAnswer
from factwalk.researching.citations import Footnotes, PlacedCitation, without_marks
from factwalk.researching.reader import Quote
from factwalk.researching.tree.records import BLANK, Inquiry, TreeVerdict
from factwalk.researching.tree.state import Tree
from factwalk.researching.tree.verdicts import answer_of
from factwalk.researching.tree.work import roll_up
from factwalk.text import shorten

State = Literal["waiting", "open", "explored", "answered", "unanswered", "merged"]

# The numbers under which quotes are cited.
_Marks = Callable[[Sequence[Quote]], list[int]]

NOT_GROUNDED = "(not grounded)"
_VALUES_NAMED = 10
_QUOTES_CITED = 12


@dataclass(frozen=True)
class CitedSentence:
    """`marks` are the numbers of its citations. `quoted` is true where it is the source's own sentence."""

    text: str
    marks: Sequence[int] = ()
    quoted: bool = False
    supported: bool = True

    def __str__(self) -> str:
        marks = "".join(f"[{mark}]" for mark in self.marks) if self.supported else NOT_GROUNDED
        return f"{self.text} {marks}".rstrip()


@dataclass(frozen=True)
class Section:
    heading: str
    sentences: Sequence[CitedSentence]

    def __str__(self) -> str:
        return "\n".join(filter(None, (self.heading, " ".join(map(str, self.sentences)))))


@dataclass(frozen=True)
class TreeOutcome:
    """The first section is the answer itself, and has no heading."""

    tree: Tree
    sections: list[Section]
    answer: ResearchAnswer
    # The notes that are not about open questions.
    remarks: list[str] = field(default_factory=list)


def outcome(
    tree: Tree, notes: Sequence[str] = (), *, complete: bool = True, at: str | None = None
) -> TreeOutcome:
    """The outcome of the root, or of the question `at`.

    What is not rolled up yet, as in a run that was stopped, is rolled up here without a model.
    """
    tree = _rolled_up(tree)
    root, footnotes = tree.inquiries[at or tree.root.id], Footnotes()

    def marks(quotes: Sequence[Quote]) -> list[int]:
        return footnotes(PlacedCitation.of(tree.passages[quote.passage], quote.text) for quote in quotes)

    verdict = root.verdict or TreeVerdict()
    if verdict.claims:
        sections = list(_account(tree, root, marks))
    else:
        sections = [Section("", [_statement(verdict, marks)])]
    remarks = [*_disagreements(tree, marks), *_failures(tree), *notes]
    if any(not claim.quotes for claim in verdict.claims):
        remarks.append(f"No passage supports the sentences marked {NOT_GROUNDED}.")
    left = [] if at else _left_open(tree)
    facts = {
        text: fact for i in tree.inquiries.values() if i.retrieval for text, fact in i.retrieval.facts.items()
    }
    cited = [quote.text for quote in verdict.quotes] if verdict.grounded else []
    if verdict.grounded and root.retrieval and verdict.finding in root.retrieval.from_graph:
        cited = list(root.retrieval.facts)
    read = [
        id
        for i in tree.inquiries.values()
        if i.retrieval and i.findings is not None
        for id, _ in i.retrieval.passages
    ]
    answer = ResearchAnswer(
        root.text,
        "\n\n".join(map(str, sections)),
        list(verdict.finding.values) if verdict.finding else [],
        grounded=verdict.grounded,
        complete=complete and not tree.failures,
        plan="; ".join(_chain(tree, root)),
        notes=remarks + ([f"Left open: {' '.join(left)}"] if left else []),
        evidence=[restored_fact(facts[text]) for text in cited if text in facts],
        citations=footnotes.citations,
        read=[tree.passages[id] for id in dict.fromkeys(read)],
        open_questions=left,
    )
    return TreeOutcome(tree, sections, answer, remarks)


def state_of(tree: Tree, inquiry: Inquiry) -> State:
    if inquiry.retrieval is None:
        return "waiting" if tree.wording(inquiry) is None else "merged" if tree.twin(inquiry) else "open"
    if inquiry.verdict is None:
        return "explored"
    return "answered" if inquiry.verdict.grounded else "unanswered"


def title_of(tree: Tree, inquiry: Inquiry) -> str:
    return tree.wording(inquiry) or inquiry.text.replace(BLANK, "…")


def brief(inquiry: Inquiry) -> str:
    """A question's answer on one line, or "" if it has none."""
    verdict = inquiry.verdict or TreeVerdict()
    if verdict.finding:
        return shorten(verdict.finding.value, 200) + ("" if verdict.grounded else f" {NOT_GROUNDED}")
    return shorten(" ".join(claim.text for claim in verdict.claims if claim.quotes), 400)


def _rolled_up(tree: Tree) -> Tree:
    tree = Tree(list(tree.inquiries.values()), tree.passages, tree.failures)
    for inquiry in sorted(tree.inquiries.values(), key=lambda inquiry: -inquiry.depth):
        if inquiry.findings is not None:
            case = tree.case(inquiry)
            if inquiry.verdict is None or inquiry.verdict.basis != case.basis:
                tree.inquiries[inquiry.id] = replace(inquiry, verdict=roll_up(case, None))
    return tree


def _statement(verdict: TreeVerdict, marks: _Marks) -> CitedSentence:
    if verdict.finding is None:
        return CitedSentence("The sources that were read do not answer this question.")
    values = verdict.finding.values
    text = ", ".join(map(without_marks, values[:_VALUES_NAMED]))
    text += f" and {len(values) - _VALUES_NAMED:,} more" if len(values) > _VALUES_NAMED else ""
    if not verdict.grounded:
        return CitedSentence(f"No passage establishes an answer. The best guess is: {text}.", supported=False)
    return CitedSentence(
        f"According to the sources: {text.removesuffix('.')}.", marks(verdict.quotes[:_QUOTES_CITED])
    )


def _account(tree: Tree, top: Inquiry, marks: _Marks) -> Iterator[Section]:
    """A section for each answered question, without the sentences that an earlier one has."""
    said: set[str] = set()
    for inquiry in (i for i in tree.inquiries.values() if i.branch.place[: top.depth] == top.branch.place):
        claims = [claim for claim in (inquiry.verdict or TreeVerdict()).claims if claim.text not in said]
        said.update(claim.text for claim in claims)
        sentences = []
        for claim in claims:
            quoted = [claim.text] == [quote.text for quote in claim.quotes]
            sentences.append(
                CitedSentence(without_marks(claim.text), marks(claim.quotes), quoted, bool(claim.quotes))
            )
        if sentences:
            yield Section("" if inquiry is top else without_marks(inquiry.text), sentences)


def _chain(tree: Tree, inquiry: Inquiry) -> Iterator[str]:
    """The simplest questions that an answer came through, in order, each with what it gave."""
    children = [tree.inquiries[id] for id in (inquiry.verdict or TreeVerdict()).through]
    for child in children:
        if found := answer_of(tree.merged(child)):
            yield from list(_chain(tree, child)) or [f"{title_of(tree, child)} → {shorten(found.value, 200)}"]


def _disagreements(tree: Tree, marks: _Marks) -> Iterator[str]:
    for inquiry in tree.inquiries.values():
        if (verdict := inquiry.verdict) and verdict.finding and verdict.rival:
            sides = [
                without_marks(f"{tree.passages[side.quotes[-1].passage].title} says {side.value}")
                + f" [{marks(side.quotes[-1:])[0]}]"
                for side in (verdict.finding, verdict.rival)
            ]
            yield f"Sources disagree on “{inquiry.text}” {sides[0]}, and {sides[1]}."


def _failures(tree: Tree) -> Iterator[str]:
    for (stage, id), error in tree.failures.items():
        what = "The search" if stage == "retrieve" else "The work"
        yield f"{what} for “{title_of(tree, tree.inquiries[id])}” failed. {error}"


def _left_open(tree: Tree) -> list[str]:
    """Unanswered questions. Beside a grounded short answer, or after "enough", they are only dead ends."""
    verdict = tree.root.verdict
    if verdict and verdict.grounded and (verdict.finding or "" in tree.root.picked):
        return []
    below = list(tree.inquiries.values())[1:]
    return [title_of(tree, i) for i in below if state_of(tree, i) in ("open", "explored", "unanswered")]
