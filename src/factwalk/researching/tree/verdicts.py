"""The roll-up of a factual question: its answer, from its children's answers and its own passages."""

from collections.abc import Sequence
from dataclasses import replace

from factwalk.researching.reader import BELIEVED, Excerpt, Reader
from factwalk.researching.tree import prompts
from factwalk.researching.tree.findings import CLOSED, alike, checked, excerpt_for, named
from factwalk.researching.tree.records import (
    COMPUTED,
    GUESSED,
    SUPPORTED,
    Finding,
    Inquiry,
    InquiryCase,
    TreeVerdict,
)
from factwalk.text import search_key, words
from factwalk.text.amounts import day_in, order_of

_JOINING_SHARE, _WHOLE_SHARE = 0.8, 1.2


def conclude(case: InquiryCase, reader: Reader | None) -> TreeVerdict:
    """Without a reader, as for a run that was stopped, only what has been found decides."""
    own = case.inquiry.findings or ()
    if not case.children or any(finding.confidence >= COMPUTED for finding in own):
        best, rival, *_ = *own, None, None
        differs = best and rival and rival.grounded and not alike(rival.value, best.value)
        return TreeVerdict(best, rival=rival if differs else None)
    through = tuple(child.id for child in case.children if answer_of(child))
    chain = _chain(case)
    if reader is None:
        return TreeVerdict(chain or next(iter(own), None), through=through)
    whole = _whole(case, chain, reader)
    return TreeVerdict((whole and _compared(case, whole, reader)) or whole, through=through)


def answer_of(inquiry: Inquiry) -> Finding | None:
    """What another question may build on: an answer that is at least in the text."""
    finding = inquiry.verdict and inquiry.verdict.finding
    return finding if finding and finding.quotes else None


def _chain(case: InquiryCase) -> Finding | None:
    """The last step's answer with the quotes of those that led to it. It is as firm as the weakest."""
    by_id = {child.id: child for child in case.children}
    step: Inquiry | None = case.children[-1]
    if not case.children[-1].branch.needs:
        return None
    links: list[Finding] = []
    while step:
        if (found := answer_of(step)) is None:
            return None
        links.insert(0, found)
        step = by_id.get(step.branch.needs or "")
    quotes = tuple(dict.fromkeys(quote for link in links for quote in link.quotes))
    return Finding(links[-1].values, min(link.confidence for link in links), quotes)


def _compared(case: InquiryCase, whole: Finding, reader: Reader) -> Finding | None:
    """Between two things, the model says which end of the scale wins, and code compares."""
    answers = [
        found for child in case.children if child.branch.role == "side" and (found := answer_of(child))
    ]
    if len(answers) != 2 or len(case.children) != 2:
        return None
    if (order := order_of(answers[0].value, answers[1].value)) is None:
        return None
    question, sides = case.inquiry.text, [child.text for child in case.children]
    names = [_own_words(sides[at], sides[not at], question) for at in (0, 1)]
    if not all(names) or not any(alike(name, whole.value) for name in names):
        return None
    least, most = reader.choose(*prompts.winner(question, sides[0], bool(day_in(answers[0].value))))
    name = names[(order < 0) != (least > most)]
    quotes = tuple(dict.fromkeys(answers[0].quotes + answers[1].quotes))
    return Finding((name,), min(found.confidence for found in answers), quotes)


def _own_words(side: str, other: str, question: str) -> str:
    """The name that a side is about: its longest run of words that the question has, and the other lacks."""
    ours, theirs, asked = (
        [word.strip(",?") for word in text.replace("'s ", " ").split()] for text in (side, other, question)
    )
    runs = (ours[start:end] for start in range(len(ours)) for end in range(start + 1, len(ours) + 1))
    held = [run for run in runs if f" {' '.join(run)} " in f" {' '.join(asked)} " and set(run) - set(theirs)]
    name = max(held, key=len, default=[])
    while name and name[0] in theirs and name[0].islower():
        name = name[1:]
    while name and name[-1] in theirs and name[-1].islower():
        name = name[:-1]
    return " ".join(name)


def _whole(case: InquiryCase, chain: Finding | None, reader: Reader) -> Finding | None:
    """The model reads for the whole question, with the steps' quotes in view."""
    question = case.inquiry.text
    answers = {child.text: found for child in case.children if (found := answer_of(child))}
    quotes = [quote for found in answers.values() for quote in found.quotes]
    every_step = sum(found.grounded for found in answers.values()) == len(case.children)
    excerpt = excerpt_for(case, reader, _JOINING_SHARE if every_step else _WHOLE_SHARE, quotes)
    record = named(question, excerpt, reader, reasoned=True)
    if chain and record and alike(record.fields[0], chain.value):
        return chain
    if not chain and record and every_step and words(record.fields[0]) in CLOSED:
        return Finding((record.fields[0].lower(),), SUPPORTED, tuple(dict.fromkeys(quotes)))
    given = chain.quotes[:-1] if chain else quotes
    whole = checked(question, record, excerpt, reader, given) if record else None
    if whole and whole.grounded:
        if every_step and not chain:
            return whole
    elif chain and reader.support(question, chain.value, excerpt, chain.quotes) >= BELIEVED:
        return chain
    earlier = (
        one for one in answers.values() if reader.support(question, one.value, excerpt, quotes) >= BELIEVED
    )
    guess = _likeliest(question, [*filter(None, [chain, whole]), *earlier], excerpt, reader)
    return guess and replace(guess, confidence=GUESSED)


def _likeliest(question: str, rivals: Sequence[Finding], excerpt: Excerpt, reader: Reader) -> Finding | None:
    """Each step may be right and the split wrong. Then the answer is often that of an earlier step."""
    by_value = {search_key(rival.value): rival for rival in reversed(rivals) if rival.quotes}
    options = [*reversed(by_value.values())]
    if not options[1:]:
        return next(iter(options or rivals), None)
    text = excerpt.around([quote for option in options for quote in option.quotes]).text(numbered=False)
    shares = reader.choose(*prompts.best_answer(text, question, [option.value for option in options]))
    return options[shares.index(max(shares))]
