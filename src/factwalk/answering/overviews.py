"""The answer to "tell me about X"."""

from collections.abc import Generator
from itertools import chain, zip_longest

from factwalk.answering.fact_text import fact_lines, is_opaque, is_prose, name_of, wording
from factwalk.answering.paths.path import Path
from factwalk.answering.question import Question
from factwalk.answering.replies import from_facts
from factwalk.answering.survey import Survey
from factwalk.events import Answer, Chosen, Event, Option
from factwalk.graphs.plans import Direction, Follow, Start
from factwalk.graphs.terms import Fact, Term
from factwalk.models.base import Model

_FACTS_PER_RELATION = 6
_MOST_FACTS = 40
_NAME_LENGTH = 200


def overview(
    question: Question, node: Term, start: Path, survey: Survey, model: Model
) -> Generator[Event, None, Answer]:
    """`start` is how the question's words came to `node`."""
    alone, groups, complete = Start((node,)), [], True
    offers = sorted(
        survey.offers(alone), key=lambda o: (o.direction is Direction.IN, not is_prose(o.samples[0].object))
    )
    for offer in offers:
        if not is_opaque(offer.samples[0].object):
            groups.append(survey.facts(Follow(alone, offer.relation, offer.direction), _FACTS_PER_RELATION))
            complete = complete and offer.count <= _FACTS_PER_RELATION
    # One fact of every relation comes before the second of any.
    varied = [fact for fact in chain.from_iterable(zip_longest(*groups)) if fact][:_MOST_FACTS]
    facts = [fact for group in groups for fact in group if fact in varied]
    plan = f"{node} → its facts"
    yield Chosen(1, (Option(plan, len(facts), tuple(facts[:1])),))
    # A small model adds what it remembers, or gives one node's values to another.
    fluent = model.profile.fluent
    text = (yield from from_facts(question, _within_budget(varied, model), model)) if fluent else ""
    more = [] if complete and len(varied) < _MOST_FACTS else ["The graph has more facts on it."]
    return Answer(
        question.text,
        text or _listed(node, facts),
        [str(node)],
        bool(facts),
        plan=plan,
        notes=[*start.notes, *more],
        evidence=list(dict.fromkeys([*start.premises, *facts])),
        program=alone,
        reading=f"The facts recorded about {node}.",
    )


def _listed(node: Term, facts: list[Fact]) -> str:
    """The node's own values by relation, or else the facts that lead to it."""
    values: dict[str, list[str]] = {}
    for fact in (fact for fact in facts if fact.subject == node):
        values.setdefault(wording(fact.relation), []).append(name_of(fact.object, _NAME_LENGTH).rstrip("."))
    told = "; ".join(f"{relation}: {', '.join(dict.fromkeys(names))}" for relation, names in values.items())
    return (
        f"{node} – {told}."
        if told
        else " ".join(fact_lines(facts[:_FACTS_PER_RELATION], _NAME_LENGTH)) or str(node)
    )


def _within_budget(facts: list[Fact], model: Model) -> list[str]:
    read: list[str] = []
    for line in fact_lines(facts, _NAME_LENGTH):
        if read and model.count_tokens(" ".join([*read, line])) > model.profile.reading_budget // 3:
            break
        read.append(line)
    return read
