"""The tasks that grow a question tree and roll it up."""

from collections.abc import Iterator
from dataclasses import replace

from factwalk.answering.source import GraphSource, fact_sentence
from factwalk.graphs.saved_facts import saved_fact
from factwalk.models.base import Model
from factwalk.researching.kept import keep
from factwalk.researching.reader import BELIEVED, Quote, Reader
from factwalk.researching.tree import prompts, retrieval, steps
from factwalk.researching.tree.accounts import account, points_in
from factwalk.researching.tree.facts import record
from factwalk.researching.tree.findings import findings_in
from factwalk.researching.tree.records import (
    BLANK,
    COMPUTED,
    GUESSED,
    Finding,
    Inquiry,
    InquiryCase,
    Retrieval,
    TreeBranch,
    TreeVerdict,
    dump,
    load,
)
from factwalk.researching.tree.retrieval import Scored
from factwalk.researching.tree.state import Stage, Tree
from factwalk.researching.tree.verdicts import conclude
from factwalk.sources import MixedSource, Passage, Source
from factwalk.tasks import Changes, Task, Unit, View, current_model

ROOT = "Question/root"

_PASSAGES = {"root": 4, "rest": 3, "aspect": 3, "step": 3, "side": 2}
# For each so many tokens of a model's reading budget, a question gets one passage more.
_TOKENS_A_PASSAGE = 600
# A model is soon satisfied, so it may say "enough" only after this share of the budget.
_LEAST_SPENT = 0.25


def tasks(source: Source, model: Model, budget: int) -> list[Task]:
    return [Retrieve(budget, source, model), ReadPassages(budget), Grow(budget), Pick(budget), RollUp(budget)]


def seed(question: str, budget: int) -> Changes:
    """The root, with the budget that the run was last given."""
    changes = Changes()
    _plant(changes, TreeBranch(ROOT, question))
    return changes.set(ROOT, "_budget", budget)


def _plant(changes: Changes, branch: TreeBranch) -> None:
    changes.node("Question", branch.text.replace(BLANK, "…"), id=branch.id, _branch=dump(branch))
    if branch.parent:
        changes.edge(branch.parent, "subquestion", branch.id)


class _Stage(Task):
    name: Stage

    def __init__(self, budget: int) -> None:
        self._budget = budget

    def due(self, graph: View) -> Iterator[Unit]:
        tree = Tree.of(graph)
        stage, inquiries = tree.due(self._budget) or ("", [])
        return iter([self.unit(tree, inquiry) for inquiry in inquiries if stage == self.name])

    def unit(self, tree: Tree, inquiry: Inquiry) -> Unit:
        return Unit(inquiry.id, dump(tree.case(inquiry)))


class Retrieve(_Stage):
    """Looks up the shallowest questions that are ready, and attaches their passages."""

    name = "retrieve"
    local = True
    # One at a time, so that a repeated question is seen to be one, and a search engine is not flooded.
    concurrency = 1

    def __init__(self, budget: int, source: Source, model: Model) -> None:
        super().__init__(budget)
        self._source, self._model = source, model

    def unit(self, tree: Tree, inquiry: Inquiry) -> Unit:
        given = [tree.passages[quote.passage].to_json() for quote in tree.given(inquiry)[-1:]]
        # The whole question often finds what its first step is about better than the step's own words do.
        if inquiry.branch.role == "step" and tree.root.retrieval:
            given += [tree.passages[id].to_json() for id, _ in tree.root.retrieval.passages[:2]]
        seen = sorted(tree.passages) if inquiry.branch.role == "aspect" else []
        return Unit(inquiry.id, [tree.wording(inquiry), inquiry.branch.role, tree.root.text, seen, given])

    def work(self, unit: Unit) -> Changes:
        question, role, root, seen, given = unit.input
        reader = Reader.of(self._model, root)
        found = retrieval.search(self._source, question)
        count = _PASSAGES[role] + self._model.profile.reading_budget // _TOKENS_A_PASSAGE
        chosen = retrieval.best(question, found, reader.judge, count, seen)
        is_open = steps.is_open(root, reader) if role == "root" else None
        taken = [passage for passage, _ in chosen]
        # What a step found is often told of in the same passage, which the search may take for a namesake's.
        more = [*map(Passage.from_json, given)]
        more += retrieval.opening_of(taken[0], self._source) if taken and not seen and not is_open else ()
        more += retrieval.named_in([question, *(p.text for p in taken[: 2 * (role == "root")])], found, taken)
        chosen += [(passage, 0.0) for passage in dict.fromkeys(more) if passage not in taken]
        chosen = (
            retrieval.in_sections(question, chosen, self._source, reader) if is_open and chosen else chosen
        )
        result = Retrieval(question, is_open=is_open)
        for part in _parts(self._source):
            result = _asked(part, result, chosen) if isinstance(part, GraphSource) else result
        changes = Changes()
        ids = keep(changes, (passage for passage, _ in chosen))
        scored = tuple(zip(ids, (relevance for _, relevance in chosen), strict=True))
        changes.set(unit.key, "name", question, rank=1)
        changes.set(unit.key, "_skipped", list(map(str, self._source.skipped())))
        return changes.set(unit.key, "_retrieval", dump(replace(result, passages=scored)))


def _parts(source: Source) -> list[Source]:
    return (
        [leaf for part in source.parts for leaf in _parts(part)]
        if isinstance(source, MixedSource)
        else [source]
    )


def _asked(graph: GraphSource, so_far: Retrieval, chosen: list[Scored]) -> Retrieval:
    """Add the walk's answer as it is, since a set or a count cannot be read back from its facts."""
    answer = graph.ask(so_far.question)
    passages = graph.search(so_far.question)
    if not passages:
        return so_far
    chosen += [(passage, 0.0) for passage in passages if passage not in dict(chosen)]
    quotes = tuple(Quote(passage.id, line) for passage in passages for line in passage.text.splitlines())
    finding = Finding(tuple(answer.values), COMPUTED, quotes)
    facts = {fact_sentence(fact): saved_fact(fact) for fact in answer.evidence}
    answers = (*so_far.from_graph, finding) if answer.values else so_far.from_graph
    return replace(so_far, from_graph=answers, facts=so_far.facts | facts)


class ReadPassages(_Stage):
    """Notes what a question's own passages say to it. A root that takes several steps is split."""

    name = "read"

    def work(self, unit: Unit) -> Changes:
        case, changes = load(InquiryCase, unit.input), Changes()
        reader, branch = Reader.of(current_model(), case.root), case.inquiry.branch
        answered = list(case.inquiry.retrieval.from_graph) if case.inquiry.retrieval else []
        if branch.role == "aspect" or (branch.role == "root" and _is_open(case, reader)):
            # A root that found nothing still asks for an account, and other wordings may find one.
            findings = points_in(case, reader) or [Finding((), GUESSED)] * (branch.role == "root")
        elif answered:
            findings = answered
        else:
            # The root is split first, since a model readily gives one of its steps' answers as its own.
            children = steps.steps(case.inquiry, reader) if branch.role == "root" else []
            findings = [] if children else findings_in(case, reader)
            for child in children:
                _plant(changes, child)
        return changes.set(unit.key, "_findings", [dump(finding) for finding in findings])


def _is_open(case: InquiryCase, reader: Reader) -> bool:
    known = case.inquiry.retrieval.is_open if case.inquiry.retrieval else None
    return steps.is_open(case.root, reader) if known is None else known


class Grow(_Stage):
    """Gives an open question its parts, with the tree so far in view."""

    name = "branch"

    def unit(self, tree: Tree, inquiry: Inquiry) -> Unit:
        asked = [one.text for one in tree.inquiries.values()]
        return Unit(f"{inquiry.id} 0", [dump(inquiry.branch), tree.so_far(), asked])

    def work(self, unit: Unit) -> Changes:
        branch, (so_far, asked) = load(TreeBranch, unit.input[0]), unit.input[1:]
        changes = Changes().set(branch.id, "_tried", ["aspects"], rank=1)
        for child in steps.aspects(branch, so_far, asked, Reader(current_model())):
            _plant(changes, child)
        return changes


class Pick(_Stage):
    """Has the model choose the open question to look up next, or say that enough is known."""

    name = "pick"

    def unit(self, tree: Tree, inquiry: Inquiry) -> Unit:
        waiting = {one.text: one.id for one in tree.unpicked()}
        may_end = len(inquiry.picked) >= self._budget * _LEAST_SPENT
        key = f"{inquiry.id} {len(inquiry.picked)}"
        return Unit(key, [inquiry.picked, tree.so_far(), [*waiting.items()], may_end])

    def work(self, unit: Unit) -> Changes:
        (picked, so_far, waiting, may_end), reader = unit.input, Reader(current_model())
        id = waiting[0][1]
        if may_end and reader.choose(*prompts.enough(so_far))[0] >= BELIEVED:
            id = ""
        elif waiting[1:]:
            wanted = reader.choose(*prompts.most_useful(so_far, [*dict(waiting)]))
            id = waiting[wanted.index(max(wanted))][1]
        return Changes().set(ROOT, "_picked", [*picked, id], rank=len(picked))


class RollUp(_Stage):
    """Answers a question once its children are settled, and again if a larger budget changes them."""

    name = "answer"

    def unit(self, tree: Tree, inquiry: Inquiry) -> Unit:
        version = inquiry.verdict.version + 1 if inquiry.verdict else 0
        return Unit(f"{inquiry.id} {version}", dump(tree.case(inquiry)))

    def work(self, unit: Unit) -> Changes:
        case, version = load(InquiryCase, unit.input), int(unit.key.rpartition(" ")[2])
        reader = Reader.of(current_model(), case.root)
        verdict = replace(roll_up(case, reader), basis=case.basis, version=version)
        changes = Changes().set(case.inquiry.id, "_verdict", dump(verdict), rank=version)
        record(changes, case, verdict, reader)
        return changes


def roll_up(case: InquiryCase, reader: Reader | None) -> TreeVerdict:
    is_open = case.inquiry.is_open or case.inquiry.branch.role == "aspect"
    return account(case, reader) if is_open else conclude(case, reader)
