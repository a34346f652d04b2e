"""The shortest chain of facts between two things."""

from collections.abc import Generator, Sequence

from factwalk.answering.choices import chosen
from factwalk.answering.fact_text import fact_lines
from factwalk.answering.paths.path import Path
from factwalk.answering.question import Question
from factwalk.answering.replies import from_facts
from factwalk.answering.survey import Survey, far_end
from factwalk.events import Answer, Chosen, Event, Option
from factwalk.graphs.evidence import evidence
from factwalk.graphs.plan_text import describe
from factwalk.graphs.plans import Direction, Follow, SetPlan, Start
from factwalk.graphs.terms import Fact, Node, Term
from factwalk.graphs.vocabulary import gives_type
from factwalk.models.base import Model, Prompt

_NAME_LENGTH = 200
_FACTS_PER_RELATION = 300
_WIDEST_FRONTIER = 500

_ASKED = ("any link", "one relation", "a figure", "a list")
_ASKED_TASK = (
    "Say what the question asks of A and B. any link: how they are connected, in whatever way. one relation: "
    "whether a relation that it names holds. a figure. a list: things of some kind."
)
_ASKED_EXAMPLES = (
    ("Does A call at B?", "one relation"),
    ("What has A got to do with B?", "any link"),
    ("How far is it from A to B?", "a figure"),
    ("Which horses of A have raced at B?", "a list"),
    ("Wie hängen A und B zusammen?", "any link"),
    ("Is there a ferry between A and B?", "one relation"),
    ("Is A connected to B somehow?", "any link"),
    ("What did A pay for B?", "a figure"),
)

_Trail = tuple[tuple[Fact, Direction, Term], ...]


def asks_for_a_link(masked: str, model: Model) -> bool:
    """Whether a question, with A and B for its two names, leaves their relation open."""
    return chosen(model, Prompt(masked, _ASKED_TASK, _ASKED_EXAMPLES), _ASKED) == _ASKED[0]


def connection(
    question: Question, first: Path, second: Path, survey: Survey, model: Model
) -> Generator[Event, None, Answer | None]:
    """The values are the things in between or, for a direct link, its relation."""
    plan = _connect(first.members, second.members, survey, longest=question.depth + 1)
    if plan is None:
        return None
    facts = evidence(survey.graph, plan)
    yield Chosen(len(facts), (Option(describe(plan), len(facts), tuple(facts)),))
    stops = dict.fromkeys(end for fact in facts for end in (fact.subject, fact.object))
    between = [str(stop) for stop in stops if stop not in first.members + second.members]
    lines = fact_lines(facts, _NAME_LENGTH)
    # A small model mixes up who is what to whom, in words that are all in the facts.
    text = (yield from from_facts(question, lines, model)) if model.profile.fluent else ""
    return Answer(
        question.text,
        text if text and all(name in text for name in between) else " ".join(lines),
        between or list(dict.fromkeys(str(fact.relation) for fact in facts)),
        grounded=True,
        plan=describe(plan),
        notes=[*first.notes, *second.notes],
        evidence=[*first.premises, *facts, *second.premises],
        program=plan,
        reading=f"The shortest chain of facts between {first.members[0]} and {second.members[0]}.",
    )


def _connect(first: Sequence[Term], second: Sequence[Term], survey: Survey, longest: int) -> SetPlan | None:
    """A plan that walks from `first` to `second`, found by searching from both ends.

    Narrow relations are tried before hubs.
    """
    trails: list[dict[Term, _Trail]] = [dict.fromkeys(first, ()), dict.fromkeys(second, ())]
    frontiers = [list(first), list(second)]
    for _ in range(longest):
        side = min((0, 1), key=lambda side: (not frontiers[side], len(frontiers[side])))
        frontiers[side] = _advance(frontiers[side], trails[side], frontiers[1 - side], survey)
        if meeting := next((term for term in frontiers[side] if term in trails[1 - side]), None):
            return _as_plan(trails[0][meeting], trails[1][meeting], meeting)
    return None


def _advance(
    frontier: list[Term], trails: dict[Term, _Trail], goal: list[Term], survey: Survey
) -> list[Term]:
    """Extends `trails` by one step, and returns what is new."""
    source = Start(tuple(frontier[:_WIDEST_FRONTIER]))
    reached: list[Term] = []
    for offer in sorted(survey.offers(source), key=lambda offer: offer.count) if frontier else ():
        if gives_type(offer.relation) or not isinstance(offer.samples[0].object, Node):
            continue
        facts = survey.graph.facts(Follow(source, offer.relation, offer.direction), _FACTS_PER_RELATION)
        if offer.count > _FACTS_PER_RELATION:
            facts += survey.graph.facts(
                Follow(source, offer.relation, offer.direction, Start(tuple(goal))), 1
            )
        for fact in facts:
            far = far_end(fact, offer.direction, source.terms)
            near = fact.subject if far == fact.object else fact.object
            if far not in trails:
                trails[far] = (*trails[near], (fact, offer.direction, near))
                reached.append(far)
    return reached


def _as_plan(outward: _Trail, homeward: _Trail, meeting: Term) -> SetPlan:
    stops = [*(near for _, _, near in outward), meeting, *(near for _, _, near in reversed(homeward))]
    steps = [(fact, way) for fact, way, _ in outward] + [
        (fact, way.reverse) for fact, way, _ in reversed(homeward)
    ]
    plan: SetPlan = Start((stops[0],))
    for (fact, direction), stop in zip(steps, stops[1:], strict=True):
        plan = Follow(plan, fact.relation, direction, target=Start((stop,)))
    return plan
