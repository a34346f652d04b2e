"""The roll-up of a factual question: its answer, from its own passages and its children's answers."""

from collections.abc import Iterable
from dataclasses import replace

from factwalk.answering.language.lexicon import languages
from factwalk.models.base import Model
from factwalk.researching.judging import Judge, language_of, negates, terms
from factwalk.researching.tree import prompts
from factwalk.researching.tree.comparing import comparison
from factwalk.researching.tree.evidence import evidence
from factwalk.researching.tree.findings import alike, consulted
from factwalk.researching.tree.kinds import alternatives, is_closed
from factwalk.researching.tree.names import mentions, names_in
from factwalk.researching.tree.records import (
    ESTABLISHED,
    HOPELESS,
    LIKELY,
    PLAUSIBLE,
    SUPPORTED,
    Case,
    Finding,
    Inquiry,
    Quote,
    Verdict,
)
from factwalk.researching.tree.retrieving import Scored, with_title
from factwalk.researching.tree.splitting import splits

# A question that describes something is easily answered with that thing, or with a fact about another.
_UNSPLIT = 8.0
# A chain is as firm as its last answer, but at most this much firmer than the step before it.
_SLACK = 10.0
_RIVAL_MARGIN = 8.0
_IRRELEVANT = -3.0
# Of the model's reading budget, for a question that others were split from and for one of those.
_WHOLE_SHARE, _SIMPLE_SHARE = 0.8, 0.4


def conclude(case: Case, model: Model | None, judge: Judge, share: float | None = None) -> Verdict:
    """The model is asked only where the findings leave doubt. Without one, they alone decide.

    `share` is how much of its reading budget it then gets, if not the usual.
    """
    question = case.inquiry.text
    if case.inquiry.retrieval and (
        answered := [f for f in case.inquiry.retrieval.from_graph if f.confidence >= ESTABLISHED]
    ):
        return Verdict(answered[0], rival=_rival(answered[0], case))
    if is_closed(question) or alternatives(question):
        return _decided(case, model)
    options = tally(case)
    best = next(iter(options), None)
    if model and _worth_asking(case, options, model, judge):
        # The reader was taught on questions of one hop, so on a whole question the model does better.
        whole = not (case.inquiry.depth or any(options.values()))
        share = share or (_SIMPLE_SHARE if case.inquiry.depth else _WHOLE_SHARE)
        weighed = consulted(
            question, _passages(case, list(options)), list(options), model, judge, share, leads=whole
        )
        best = next((finding for finding in weighed if not _is_bridge(finding, case)), None)
    if best is None or best.confidence < HOPELESS:
        return Verdict()
    through = next((ids for finding, ids in options.items() if finding.quotes == best.quotes), ())
    return Verdict(best, rival=None if through else _rival(best, case), through=through)


def _worth_asking(case: Case, options: dict[Finding, tuple[str, ...]], model: Model, judge: Judge) -> bool:
    if model_reads(model, judge) and not any(child.retrieval for child in case.children):
        return False  # It has read these very passages.
    best, root = next(iter(options), None), case.inquiry.depth == 0
    if root and not any(options.values()):
        # The reader is easily sure of a wrong answer to a question with several hops.
        return best is None or best.confidence < ESTABLISHED or bool(splits(case.inquiry.text))
    if best and (best.confidence >= LIKELY or (options[best] and (not root or best.confidence >= PLAUSIBLE))):
        return False
    return any(relevance >= _IRRELEVANT for _, relevance in case.own_passages())


def model_reads(model: Model, judge: Judge) -> bool:
    """Whether the model reads for every question, and not only where the reader is in doubt."""
    return model.profile.fluent or judge.reader is None


def tally(case: Case) -> dict[Finding, tuple[str, ...]]:
    """The candidate answers, best first, each with the ids of the children that it came through."""
    by_id = {child.id: child for child in case.children}
    options: dict[Finding, tuple[str, ...]] = {}
    for rest in case.children:
        step = by_id.get(rest.branch.needs or "")
        if (
            step
            and rest.verdict
            and (last := rest.verdict.finding)
            and (first := bridge(step, rest.branch.choice))
        ):
            confidence = min(last.confidence, first.confidence + _SLACK)
            quotes = tuple(dict.fromkeys(first.quotes + last.quotes)) if last.quotes else ()
            options[Finding(last.values, confidence, quotes)] = (step.id, rest.id)
    stepped = any(bridge(child) for child in case.children if child.branch.role == "step")
    penalty = _UNSPLIT if stepped or (not case.inquiry.depth and splits(case.inquiry.text)) else 0
    for finding in case.inquiry.findings or ():
        if not _is_bridge(finding, case):
            options.setdefault(replace(finding, confidence=finding.confidence - penalty), ())
    return dict(sorted(options.items(), key=lambda option: -option[0].confidence))


def bridge(step: Inquiry, choice: int = 0) -> Finding | None:
    """What a sibling may build on: the step's answer, or for `choice` 1 the next best that differs."""
    best = step.verdict.finding if step.verdict else None
    if best is None or not best.quotes:
        return None
    if choice == 0:
        return best
    if len(best.values) > 1:
        return replace(best, values=best.values[1:])
    others = (f for f in step.findings or () if f.quotes and not alike(f.value, best.value))
    return next((f for f in others if f.confidence >= max(PLAUSIBLE, best.confidence - ESTABLISHED)), None)


def _is_bridge(finding: Finding, case: Case) -> bool:
    """A step's answer is on the way to the question's, so it is not that, unless the rest says so too."""

    def among(answers: Iterable[Finding | None]) -> bool:
        return any(a and a.confidence >= 0 and alike(a.value, finding.value) for a in answers)

    steps = (
        bridge(child, choice) for child in case.children if child.branch.role == "step" for choice in (0, 1)
    )
    return among(steps) and not among(bridge(child) for child in case.children if child.branch.role == "rest")


def _passages(case: Case, findings: list[Finding]) -> list[Scored]:
    """Those behind the findings, then the question's own."""
    ids = [quote.passage for finding in findings for quote in finding.quotes]
    own = {passage.id: (passage, relevance) for passage, relevance in case.own_passages()}
    return [own.get(id) or case.passages[id] for id in dict.fromkeys([*ids, *own])]


def _rival(best: Finding, case: Case) -> Finding | None:
    """A different answer that another document gives about the very same things, and as firmly."""
    question = case.inquiry.text
    language = language_of(question)
    # Two answers to "What is X?" are two descriptions, and one to a question of several hops may be a step.
    if not terms(question, language) - terms(" ".join(names_in(question)), language) or splits(question):
        return None

    def document(finding: Finding) -> tuple[str, str]:
        passage = case.passages[finding.quotes[-1].passage][0]
        return passage.source, passage.title

    for other in case.inquiry.findings or ():
        firm = other.confidence >= max(ESTABLISHED, min(best.confidence, 2 * ESTABLISHED) - _RIVAL_MARGIN)
        if firm and best.quotes and other.quotes and document(other) != document(best):
            passage = case.passages[other.quotes[-1].passage][0]
            differs = not alike(other.value, best.value) and not mentions(passage.text, best.value)
            said = f"{passage.title} {passage.heading} {other.quotes[-1].text}"
            if differs and all(mentions(said, name) for name in names_in(question)):
                return other
    return None


def _decided(case: Case, model: Model | None) -> Verdict:
    """Yes or no, or one of two. Code compares what it can, and the model chooses otherwise."""
    question, own = case.inquiry.text, case.own_passages()
    plan = comparison(question, [passage.title for passage, _ in own])
    sides = [child for child in case.children if child.branch.role == "side"]
    answers = [found for child in sides if (found := bridge(child)) and found.confidence >= PLAUSIBLE]
    through = tuple(child.id for child in sides if bridge(child))
    if plan and len(answers) == 2 and (value := plan.decide(answers[0].value, answers[1].value)):
        quotes = tuple(dict.fromkeys(answers[0].quotes + answers[1].quotes))
        return Verdict(Finding((value,), min(a.confidence for a in answers), quotes), through=through)
    subjects = list(plan.subjects) if plan else names_in(question)
    every = [
        *own,
        *(case.passages[id] for child in sides if child.retrieval for id, _ in child.retrieval.passages),
    ]
    about = [_about(subject, every) for subject in subjects]
    passages = list(dict.fromkeys(found for found in about if found)) if plan else own
    if plan and plan.predicate and all(about) and (stated := _stated(plan.predicate, passages)):
        return Verdict(Finding(("yes",), LIKELY, stated), through=through)
    if model is None or not passages:
        return Verdict()
    if model.profile.fluent:
        passages = list({passage: (passage, score) for passage, score in [*passages, *every]}.values())
    text, shown = evidence(question, passages, answers, model, share=0.5)
    options = (
        list(dict.fromkeys(subjects if plan else alternatives(question)))
        if alternatives(question)
        else ["yes", "no"]
    )
    options += [prompts.UNKNOWN] if model.profile.fluent else []
    value = options[model.choose(prompts.decide(text, question), options).index]
    if value == prompts.UNKNOWN:
        return Verdict()
    # The choice rests on the passages only if they speak of everything that was named.
    covered = all(about) and max(relevance for _, relevance in passages) >= PLAUSIBLE
    firsts = {quote.passage: quote for quote in reversed(shown)}
    quotes = tuple(quote for quote in shown if quote in firsts.values())[: max(len(subjects), 1)]
    return Verdict(Finding((value,), SUPPORTED if covered else PLAUSIBLE, quotes), through=through)


def _stated(predicate: str, passages: list[Scored]) -> tuple[Quote, ...]:
    """The opening sentence of each of two passages, if both have every word of the predicate and no "not"."""
    language = languages()[0]
    wanted = terms(predicate, language)
    quotes = tuple(Quote(passage.id, passage.sentences()[0]) for passage, _ in passages)
    holds = all(
        wanted <= terms(quote.text, language) and not negates(quote.text, language) for quote in quotes
    )
    return quotes if wanted and len(quotes) == 2 and holds and not negates(predicate, language) else ()


def _about(subject: str, passages: list[Scored]) -> Scored | None:
    """The passage that has the subject as its title, or else names it."""
    titled = (found for found in passages if alike(found[0].title.partition(" (")[0], subject))
    exact = (found for found in passages if found[0].title.partition(" (")[0].lower() == subject.lower())
    named = (found for found in passages if mentions(with_title(found[0]), subject))
    return next(exact, None) or next(titled, None) or next(named, None)
