"""Questions with no single value for an answer: "tell me about X" and "how are A and B related?"."""

from collections.abc import Generator, Sequence
from itertools import chain, zip_longest

from factwalk.answering.question import Question
from factwalk.answering.walk.connections import connect
from factwalk.answering.walk.drafts import Draft
from factwalk.answering.walk.labels import is_opaque, relation_label
from factwalk.answering.walk.passages import Writer
from factwalk.answering.walk.subjects import Subject
from factwalk.answering.walk.survey import Survey
from factwalk.answering.walk.wording import written
from factwalk.events import Answer, Chosen, Event, Option
from factwalk.graphs.evidence import evidence
from factwalk.graphs.plan_text import describe
from factwalk.graphs.plans import Direction, Follow, Start
from factwalk.graphs.terms import Fact, Node, Term
from factwalk.models.base import Model

_FACTS_PER_RELATION = 6
_MOST_FACTS = 40
_NAME_LENGTH = 200


def overview_subject(subject: Subject) -> Draft | None:
    """The thing asked about, if the question is "tell me about X", "who is X?" or just "X"."""
    reading = subject.reading
    named = [start for start in subject.starts if start.origin and isinstance(start.origin[0], Node)]
    types = {i for start in subject.starts if start.is_class and reading.find("overview") for i in start.used}
    whole = [
        start for start in named if set(reading.content) <= start.used | types and len(start.origin) == 1
    ]
    if not whole:
        return None
    best = min(whole, key=lambda start: start.liberty - start.mentions[0].quality)
    rest = [i for i in range(len(reading.sentence.tokens)) if i not in best.used]
    # "Who is X?" asks for a description, but "what does X do?" and "who is in X?" do not.
    defines = all(
        i < best.mentions[0].span.start and reading.has_role(i, "who", "what", "article", "whether", "and")
        for i in rest
    )
    return best if reading.find("overview") or defines else None


def overview(
    question: Question, about: Draft, survey: Survey, model: Model
) -> Generator[Event, None, Answer]:
    node = about.members[0]
    groups, complete = [], True
    for offer in sorted(
        survey.offers(Start((node,))),
        key=lambda offer: (offer.direction is Direction.IN, _dullness(offer.samples[0])),
    ):
        if not is_opaque(offer.samples[0].object):
            step = Follow(Start((node,)), offer.relation, offer.direction)
            groups.append(survey.graph.facts(step, _FACTS_PER_RELATION))
            complete = complete and offer.count <= _FACTS_PER_RELATION
    # One fact of every relation comes before the second of any.
    varied = [fact for fact in chain.from_iterable(zip_longest(*groups)) if fact][:_MOST_FACTS]
    facts = [fact for group in groups for fact in group if fact in varied]
    plan = f"{describe(about.plan)} → its facts"
    yield Chosen(1, (Option(plan, len(facts), tuple(facts[:1])),))
    text = yield from _from_facts(question, varied, [], model)
    notes = [
        *about.notes,
        *([] if complete and len(varied) < _MOST_FACTS else ["The graph has more facts on it."]),
    ]
    facts = list(dict.fromkeys([*about.premises, *evidence(survey.graph, about.plan), *facts]))
    return Answer(
        question.text,
        text or str(node),
        [str(node)],
        bool(facts),
        plan=plan,
        notes=notes,
        evidence=facts,
        program=about.plan,
    )


def _dullness(fact: Fact) -> int:
    return 0 if "about" in relation_label(fact.relation).concepts else 1


def connection_ends(subject: Subject) -> tuple[Draft, Draft] | None:
    """The two things, if the question asks only how they are connected."""
    reading = subject.reading
    cues = {i for cue in reading.find("connection") for i in cue.span}
    if not cues or reading.find("both", "not", "except") or reading.wish == "whether":
        return None
    named = [start for start in subject.starts if len(start.mentions) == 1 and start.origin]
    named.sort(key=lambda start: (-len(start.used), start.liberty))
    for first in named:
        for second in named:
            apart = (
                first.mentions[0].span.stop <= second.mentions[0].span.start and first.origin != second.origin
            )
            if apart and set(reading.content) <= first.used | second.used | cues:
                return first, second
    return None


def connection(
    question: Question, ends: tuple[Draft, Draft], survey: Survey, model: Model
) -> Generator[Event, None, Answer | None]:
    """The values are the things in between or, for a direct link, its relation."""
    first, second = ends
    plan = connect(first.members, second.members, survey, longest=question.depth + 1)
    if plan is None:
        return None
    facts = evidence(survey.graph, plan)
    yield Chosen(len(facts), (Option(describe(plan), len(facts), tuple(facts)),))
    stops = dict.fromkeys(end for fact in facts for end in (fact.subject, fact.object))
    between = [stop for stop in stops if stop not in first.members + second.members]
    values = [str(stop) for stop in between] or list(dict.fromkeys(str(fact.relation) for fact in facts))
    # A small model mixes up who is what to whom, in words that are all in the facts.
    text = " ".join(Writer(_NAME_LENGTH).sentences(facts))
    if model.profile.fluent:
        text = yield from _from_facts(question, facts, between, model)
    notes = [*first.notes, *second.notes]
    return Answer(
        question.text, text, values, True, plan=describe(plan), notes=notes, evidence=facts, program=plan
    )


def _from_facts(
    question: Question, facts: Sequence[Fact], must_name: Sequence[Term], model: Model
) -> Generator[Event, None, str]:
    """The model's wording where it keeps to the facts, else the facts as plain sentences."""
    read: list[str] = []
    for sentence in Writer(_NAME_LENGTH).sentences(facts):
        if read and model.count_tokens(" ".join([*read, sentence])) > model.profile.reading_budget // 3:
            break
        read.append(sentence)
    if not read:
        return ""
    worded = yield from written(
        question.text, read, must_name, model, max_tokens=model.profile.reading_budget // 5
    )
    return worded or " ".join(read)
