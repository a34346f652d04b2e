"""The four tasks that grow a question tree and roll it up."""

from collections.abc import Iterator
from dataclasses import replace

from factwalk.answering.source import GraphSource, fact_sentence
from factwalk.graphs.saved_facts import saved_fact
from factwalk.models.base import Model
from factwalk.researching.judging import Judge, judge_for
from factwalk.researching.kept import keep
from factwalk.researching.tree import retrieving
from factwalk.researching.tree.accounts import account, telling
from factwalk.researching.tree.branching import grow
from factwalk.researching.tree.concluding import conclude, model_reads
from factwalk.researching.tree.facts import record
from factwalk.researching.tree.findings import consulted, pointed_at, ranked
from factwalk.researching.tree.kinds import alternatives, is_closed, is_open
from factwalk.researching.tree.records import (
    ESTABLISHED,
    Branch,
    Case,
    Finding,
    Inquiry,
    Quote,
    Retrieval,
    Verdict,
    dump,
    load,
)
from factwalk.researching.tree.retrieving import Scored
from factwalk.researching.tree.splitting import BLANK
from factwalk.researching.tree.state import Stage, Tree
from factwalk.sources import MixedSource, Passage, Source
from factwalk.tasks import Changes, Task, Unit, View, current_model

ROOT = "Question/root"

_PASSAGES = {"root": 3, "rest": 3, "aspect": 3, "step": 2, "side": 2}
# For each so many tokens of a model's reading budget, a question gets one passage more.
_TOKENS_A_PASSAGE = 600
_STARTS_OF_LEADS = 2


def tasks(source: Source, model: Model, budget: int) -> list[Task]:
    return [Retrieve(budget, source, model), Read(budget), Grow(budget), RollUp(budget)]


def seed(question: str, budget: int) -> Changes:
    """The root, with the budget that the run was last given."""
    changes = Changes()
    _plant(changes, Branch(ROOT, question))
    return changes.set(ROOT, "_budget", budget)


def _plant(changes: Changes, branch: Branch) -> None:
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
        return Unit(
            inquiry.id, [tree.wording(inquiry), inquiry.branch.role, tree.root.text, sorted(tree.passages)]
        )

    def work(self, unit: Unit) -> Changes:
        question, role, root, seen = unit.input
        judge = judge_for(self._model, root)
        found = retrieving.search(self._source, question)
        count = _PASSAGES[role] + self._model.profile.reading_budget // _TOKENS_A_PASSAGE
        if role == "aspect":
            chosen = retrieving.fresh(question, root, found, seen, judge, count)
        else:
            chosen = retrieving.best(question, found, judge, count + (role == "root" and is_open(root)))
        graphs = [part for part in _parts(self._source) if isinstance(part, GraphSource)]
        if role == "root" and not is_open(root):
            chosen += self._led_to(question, chosen, found, judge)
        retrieval = Retrieval(question)
        for graph in graphs:
            retrieval = _asked(graph, retrieval, chosen)
        changes = Changes()
        ids = keep(changes, (passage for passage, _ in chosen))
        scored = tuple(zip(ids, (relevance for _, relevance in chosen), strict=True))
        changes.set(unit.key, "name", question, rank=1)
        changes.set(unit.key, "_skipped", list(map(str, self._source.skipped())))
        return changes.set(unit.key, "_retrieval", dump(replace(retrieval, passages=scored)))

    def _led_to(
        self, question: str, chosen: list[Scored], found: list[Passage], judge: Judge
    ) -> list[Scored]:
        # A list of names is no question for a graph.
        texts = MixedSource([part for part in _parts(self._source) if not isinstance(part, GraphSource)])
        taken = [passage for passage, _ in chosen]
        for start in taken[:_STARTS_OF_LEADS]:
            taken += retrieving.leads(question, start, texts, found, taken)
        new = taken[len(chosen) :]
        return list(zip(new, judge.relevance(question, [retrieving.with_title(p) for p in new]), strict=True))


def _parts(source: Source) -> list[Source]:
    return (
        [leaf for part in source.parts for leaf in _parts(part)]
        if isinstance(source, MixedSource)
        else [source]
    )


def _asked(graph: GraphSource, retrieval: Retrieval, chosen: list[Scored]) -> Retrieval:
    """Add the walk's answer as it is, since a set or a count cannot be read back from its facts."""
    answer = graph.ask(retrieval.question)
    passages = graph.search(retrieval.question)
    if not passages:
        return retrieval
    chosen += [(passage, 0.0) for passage in passages if passage not in dict(chosen)]
    quotes = tuple(Quote(passage.id, line) for passage in passages for line in passage.text.splitlines())
    finding = Finding(tuple(answer.values), 3 * ESTABLISHED, quotes)
    facts = {fact_sentence(fact): saved_fact(fact) for fact in answer.evidence}
    answers = (*retrieval.from_graph, finding) if answer.values else retrieval.from_graph
    return replace(retrieval, from_graph=answers, facts=retrieval.facts | facts)


class Read(_Stage):
    """Notes what a question's own passages say to it."""

    name = "read"

    def work(self, unit: Unit) -> Changes:
        case, model = load(Case, unit.input), current_model()
        findings = read(case, model, judge_for(model, case.root))
        return Changes().set(unit.key, "_findings", [dump(finding) for finding in findings])


def read(case: Case, model: Model, judge: Judge) -> list[Finding]:
    question, passages = case.inquiry.text, case.own_passages()
    answered = list(case.inquiry.retrieval.from_graph) if case.inquiry.retrieval else []
    if is_open(case.root):
        quotes = [quote for finding in answered for quote in finding.quotes] + telling(
            question, case.root, passages, judge
        )
        return [Finding((), 0.0, (quote,)) for quote in dict.fromkeys(quotes)]
    if is_closed(question) or alternatives(question):
        return answered
    findings = ranked([*answered, *pointed_at(question, passages, judge)])
    if model_reads(model, judge) and not any(finding.confidence >= ESTABLISHED for finding in answered):
        return consulted(question, passages, findings, model, judge)
    return findings


class Grow(_Stage):
    """Gives children to a question whose answer is not established."""

    name = "branch"

    def unit(self, tree: Tree, inquiry: Inquiry) -> Unit:
        return Unit(f"{inquiry.id} {len(inquiry.tried)}", dump(tree.case(inquiry)))

    def work(self, unit: Unit) -> Changes:
        case = load(Case, unit.input)
        tried, branches = grow(case, current_model())
        changes = Changes().set(case.inquiry.id, "_tried", tried, rank=len(tried))
        for branch in branches:
            _plant(changes, branch)
        return changes


class RollUp(_Stage):
    """Answers a question once its children are settled, and again if a larger budget changes them."""

    name = "answer"

    def unit(self, tree: Tree, inquiry: Inquiry) -> Unit:
        version = inquiry.verdict.version + 1 if inquiry.verdict else 0
        return Unit(f"{inquiry.id} {version}", dump(tree.case(inquiry)))

    def work(self, unit: Unit) -> Changes:
        case, model = load(Case, unit.input), current_model()
        version = int(unit.key.rpartition(" ")[2])
        verdict = replace(
            roll_up(case, model, judge_for(model, case.root)), basis=case.basis, version=version
        )
        changes = Changes().set(case.inquiry.id, "_verdict", dump(verdict), rank=version)
        record(changes, case, verdict)
        return changes


def roll_up(case: Case, model: Model | None, judge: Judge, share: float | None = None) -> Verdict:
    return account(case, model, judge) if is_open(case.root) else conclude(case, model, judge, share)
