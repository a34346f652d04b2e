"""What else must be known to answer a question. Each call tries one more way of breaking it down."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from factwalk.models.base import Model
from factwalk.researching.judging import language_of, terms
from factwalk.researching.tree import prompts
from factwalk.researching.tree.accounts import within
from factwalk.researching.tree.comparing import comparison
from factwalk.researching.tree.concluding import bridge, tally
from factwalk.researching.tree.evidence import as_text
from factwalk.researching.tree.kinds import alternatives, is_closed, is_open, question_key
from factwalk.researching.tree.names import mentions, names_in
from factwalk.researching.tree.records import ESTABLISHED, LIKELY, Branch, Case, Role
from factwalk.researching.tree.retrieving import with_title
from factwalk.researching.tree.splitting import BLANK, Split, splits
from factwalk.sources.base import digest_of
from factwalk.text import words

_DEEPEST = 5
_SPLITS_TRIED = 2
_LONGEST_QUESTION = 200
_NUMBERED = re.compile(r"^\s*(?:\d+[.)]|[-*•])?\s*(.+\?)\s*$", re.MULTILINE)


@dataclass(frozen=True)
class _Child:
    text: str
    role: Role
    about: str = ""
    # The id of the step that it builds on, or "" for the child before it.
    needs: str | None = None
    choice: int = 0


def wants_children(case: Case) -> bool:
    """False once the answer is established, or every way has been tried."""
    inquiry = case.inquiry
    if "" in inquiry.tried or inquiry.branch.role == "side" or inquiry.depth >= _DEEPEST:
        return False
    if is_open(case.root):
        return not inquiry.tried and bool(inquiry.findings)
    if inquiry.retrieval and any(found.confidence >= ESTABLISHED for found in inquiry.retrieval.from_graph):
        return False
    if not inquiry.tried and inquiry.branch.role == "root" and splits(inquiry.text):
        return True  # A firm answer to such a question is often only the thing that it describes.
    if is_closed(inquiry.text) or alternatives(inquiry.text):
        return not inquiry.tried
    return all(finding.confidence < ESTABLISHED for finding in tally(case))


def grow(case: Case, model: Model) -> tuple[tuple[str, ...], list[Branch]]:
    """The ways tried by now, and the new children."""
    inquiry, tried = case.inquiry, case.inquiry.tried
    for way in _ways(case, model):
        if way not in tried:
            tried += (way,)
            if children := _children(way, case, model):
                branches: list[Branch] = []
                for place, child in enumerate(children, len(case.children)):
                    needs = branches[-1].id if child.needs == "" else child.needs
                    id = f"Question/{digest_of(inquiry.id, place, child.text)}"
                    where = (*inquiry.branch.place, place)
                    branches.append(
                        Branch(
                            id, child.text, child.role, inquiry.id, needs, child.choice, where, child.about
                        )
                    )
                return tried, branches
    return (*tried, ""), []


def _ways(case: Case, model: Model) -> Iterator[str]:
    question, role = case.inquiry.text, case.inquiry.branch.role
    if is_open(case.root):
        yield "aspects"
    elif is_closed(question) or alternatives(question):
        yield "sides"
    else:
        # A large model splits a question better than the rules do, and a small one worse.
        if model.profile.fluent and role != "step":
            yield "model"
        for number in range(_SPLITS_TRIED if role != "step" else 0):
            yield f"split {number}"
        if role == "root" and not any(
            (found := bridge(c)) and found.confidence >= LIKELY for c in case.children
        ):
            yield "model"
        yield "runner-up"


def _children(way: str, case: Case, model: Model) -> list[_Child]:
    question = case.inquiry.text
    if way == "aspects":
        return [_Child(text, "aspect") for text in _aspects(case, model)]
    if way == "sides":
        plan = comparison(question, [passage.title for passage, _ in case.own_passages()])
        return (
            [_Child(plan.question.replace(BLANK, name), "side", name) for name in plan.subjects]
            if plan
            else []
        )
    if way == "runner-up":
        steps = {child.id: child for child in case.children if bridge(child, 1)}
        rests = [child.branch for child in case.children if child.branch.needs in steps]
        return [_Child(rest.text, "rest", needs=rest.needs, choice=1) for rest in rests[:1]]
    proposed = _by_model(question, model) if way == "model" else splits(question)[int(way.split()[1]) :]
    known = {(question_key(child.branch.text)) for child in case.children}
    return [
        child
        for split in proposed[:1]
        if {question_key(split.first), question_key(split.second)} - known
        for child in (_Child(split.first, "step", split.thing), _Child(split.second, "rest", needs=""))
    ]


def _by_model(question: str, model: Model) -> list[Split]:
    """The model's split, if it builds on its first half and brings in no name of its own."""
    lines = _questions(
        "".join(model.stream(prompts.break_down(question), 120 if model.profile.fluent else 48))
    )
    if len(lines) < 2 or "#" in lines[0] or "#1" not in lines[1] or BLANK in lines[1]:
        return []
    language = language_of(question)
    names = terms(" ".join(names_in(lines[0]) + names_in(lines[1])), language)
    if names - terms(question, language) or question_key(lines[0]) == question_key(question):
        return []
    return [Split(lines[0], lines[1].replace("#1", BLANK))]


def _aspects(case: Case, model: Model) -> list[str]:
    """The model's questions about what was read, and then the names in it that nobody has asked about."""
    inquiry, language = case.inquiry, language_of(case.root)
    passages = [passage for passage, _ in case.own_passages()]
    quotes = within([quote for finding in inquiry.findings or () for quote in finding.quotes], model, 0.5)
    text = as_text(quotes, passages)
    lines = _questions(
        "".join(
            model.stream(
                prompts.what_else(text, inquiry.text, case.root), 160 if model.profile.fluent else 56
            )
        )
    )
    known = terms(" ".join([case.root, inquiry.text, *map(with_title, passages)]), language)
    asked = [terms(question, language) for question in case.asked]
    wanted = 3 if inquiry.branch.role == "root" else 2
    subjects = names_in(case.root)
    if language.is_english and inquiry.branch.role == "root" and not model.profile.fluent:
        # A small model asks only about the scene before it, so one question steps back from that.
        lines[2:2] = [f"What is the background of {name}?" for name in subjects[-1:]]
    if language.is_english:
        spoken = [
            name for name in names_in(text) if not any(mentions(q, name) for q in (*case.asked, *lines))
        ]
        recurring = [
            name
            for name in spoken
            if sum(passage.text.count(name) for passage in passages) > 1 and f" {name}" in text
        ]
        lines += [
            f"What does {name} have to do with {subjects[0]}?" if subjects else f"What is {name}?"
            for name in recurring
        ]
    kept: list[str] = []
    for line in lines:
        said = terms(line, language)
        invented = not model.profile.fluent and terms(" ".join(names_in(line)), language) - known
        # "What did she say?" cannot be looked up alone.
        vague = not names_in(line) and (
            len(said) < 3 or any(language.roles((w,)) & {"he", "she"} for w in words(line))
        )
        if (
            said & known
            and not (invented or vague)
            and not any(len(said - other) <= len(said) // 5 for other in asked)
        ):
            kept.append(line)
            asked.append(said)
    return kept[:wanted]


def _questions(reply: str) -> list[str]:
    return [" ".join(line.split()) for line in _NUMBERED.findall(reply) if len(line) <= _LONGEST_QUESTION]
