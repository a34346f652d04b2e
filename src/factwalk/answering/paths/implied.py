"""A condition that the question implies and does not spell, as "mares" does of the horses' sex."""

from collections.abc import Iterator
from dataclasses import replace

from factwalk.answering.fact_text import name_of, wording
from factwalk.answering.intent import Ask
from factwalk.answering.paths.joins import narrowed, with_members
from factwalk.answering.paths.path import Line, Path
from factwalk.answering.paths.scene import Scene
from factwalk.answering.paths.verdict import check
from factwalk.graphs.plans import Count, Direction, Follow, Intersect, Start
from factwalk.graphs.terms import Literal, Node, Relation, Term
from factwalk.graphs.vocabulary import gives_type

_WORTH_TRYING = 0.15
_FEW_VALUES = 4


def with_implied_value(path: Path, scene: Scene) -> Path | None:
    """The members with some value, if the model takes one of them as an answer, and no other."""
    if path.ask not in (Ask.LOOK_UP, Ask.COUNT) or not path.hops or not path.members[1:] or path.answers > 1:
        return None
    splits = sorted(_splits(path, scene), key=lambda split: -scene.likeness.best(name_of(split[1], 32)))
    for relation, value, other in splits[:1]:
        inside, outside = (_having(path, relation, one, scene) for one in (value, other))
        if inside and outside and check(outside, scene) < 0.5 < check(inside, scene):
            return inside
    return None


def _splits(path: Path, scene: Scene) -> Iterator[tuple[Relation, Term, Term]]:
    """Relations with few values among the members: the value most like the question, and the least."""
    like = scene.likeness.best
    for offer in scene.survey.offers(path.plan) if isinstance(path.members[0], Node) else ():
        words = wording(offer.relation)
        if offer.direction is not Direction.OUT or words in path.topics or gives_type(offer.relation):
            continue
        if scene.picks.get(words, 0.0) >= _WORTH_TRYING or like(words):
            values = scene.survey.result(Follow(path.plan, offer.relation)).terms
            named = [one for one in values if not isinstance(one, Literal) or one.magnitude is None]
            named.sort(key=lambda one: like(name_of(one, 32)))
            if 1 < len(named) == len(values) <= _FEW_VALUES and like(name_of(named[-1], 32)) >= _WORTH_TRYING:
                yield offer.relation, named[-1], named[0]


def _having(path: Path, relation: Relation, value: Term, scene: Scene) -> Path | None:
    plan = Intersect(path.plan, Follow(Start((value,)), relation, Direction.IN))
    if not scene.survey.result(plan).terms:
        return None
    narrow = narrowed(path, plan, Line(path.at, wording(relation), name_of(value, 32)))
    return replace(with_members(narrow, scene), figure=Count(plan) if path.figure else None)
