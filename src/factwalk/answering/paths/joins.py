"""Moves that narrow a path's set by something else that the question names, or by a type."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from factwalk.answering.fact_text import wording
from factwalk.answering.intent import Ask
from factwalk.answering.paths import prompts
from factwalk.answering.paths.path import Line, Path, Stop
from factwalk.answering.paths.scene import Scene
from factwalk.answering.paths.steps import last_step, leads_back, qualifiers, step, widened
from factwalk.graphs.plans import (
    Comparison,
    Condition,
    Direction,
    Follow,
    Intersect,
    Reach,
    SetPlan,
    Start,
    Subtract,
)
from factwalk.graphs.terms import Literal, Node
from factwalk.graphs.vocabulary import gives_type
from factwalk.text import spoken


def _others(path: Path, starts: Sequence[Path]) -> list[Path]:
    free = [start for start in starts if start.used and path.positions.isdisjoint(start.positions)]
    # A code is only compared with a value. Anywhere else its node stands for it.
    return [start for start in free if not start.from_code or isinstance(path.members[0], Literal)]


def joins(path: Path, starts: Sequence[Path], scene: Scene) -> Iterator[Path]:
    for other in _others(path, starts):
        if path.hops:
            yield from _meeting(path, other, scene)
            yield from _by_qualifier(path, other, scene)
        # For a whole type, the step from the other thing gives the same.
        for reached, has in _relations_to(path, other, scene) if path.origin or path.hops else ():
            # Of several names, the one that fits is an answer; of namesakes, it is only where to go on from.
            echoes = path.echoes and not path.is_list
            topic = "" if has.words in path.topics else has.words
            yield narrowed(
                path, Intersect(path.plan, reached), has, topic, echoes=echoes, **path.using(other)
            )


def exclusions(path: Path, starts: Sequence[Path], scene: Scene) -> Iterator[Path]:
    for other in _others(path, starts) if scene.may(Ask.EXCLUDE) and not path.echoes else ():
        for reached, has in _relations_to(path, other, scene):
            absent = f"not {other.name(0)}"
            lacks = has._replace(object=absent) if has.subject == path.at else has._replace(subject=absent)
            yield narrowed(
                path,
                Subtract(path.plan, reached),
                lacks,
                has.words,
                ask=Ask.EXCLUDE,
                operation="not",
                **path.using(other),
            )


def narrowed(path: Path, plan: SetPlan, line: Line | None = None, topic: str = "", **changes: Any) -> Path:
    return path.then(plan, line, topic, narrowings=path.narrowings + 1, **changes)


def _meeting(path: Path, other: Path, scene: Scene) -> Iterator[Path]:
    """The path ends at the other thing, or at anything but it."""
    plan, here, there = path.plan, path.stops[-1], other.stops[0]
    if path.echoes or type(here.term) is not type(there.term):
        return
    met = scene.survey.result(Intersect(other.plan, scene.survey.plain(path.wider or plan))).terms
    if not met and not (scene.may(Ask.WHETHER) and _could_meet(path, other, scene)):
        return
    if not met and (whole := _whole_around(path, other, scene)):
        path, met = replace(path, wider=whole), other.members
    ending: SetPlan = Intersect(path.wider or plan, other.plan)
    if isinstance(plan, Follow) and not plan.target and not path.wider:
        ending = replace(plan, target=other.plan)
    taken = narrowed(path, ending, members=met or other.members, **path.using(other))
    if other.is_list:  # "Is it an A or a B?"
        if met:
            yield replace(taken, lines=path.remarked(there.label), stops=path.ending_at(Stop(met[0])))
        return
    meeting = replace(taken, stops=path.ending_at(there._replace(term=taken.members[0])), echoes=True)
    if isinstance(ending, Follow) and path.hops == 1 and _alike(path) and scene.may(Ask.WHETHER):
        yield from _either_way(meeting, ending, scene)
    else:
        yield meeting
    if met and path.members[1:]:
        yield replace(taken, plan=Subtract(plan, other.plan), lines=path.remarked(f"besides {there.label}"))


def _could_meet(path: Path, other: Path, scene: Scene) -> bool:
    """A word that only happens to be a node's name is tested only if the last relation can lead to it."""
    if any(name.span.start in other.positions for name in scene.names) or not (last := last_step(path.plan)):
        return True
    return any(offer.relation == last.relation for offer in scene.survey.offers(other.plan))


def _whole_around(path: Path, other: Path, scene: Scene) -> SetPlan | None:
    """Who was born in a town was born in its country too, so a test must not say no."""
    inward = {offer.relation for offer in scene.survey.offers(other.plan) if offer.direction is Direction.IN}
    for offer in scene.survey.offers(path.plan) if isinstance(path.members[0], Node) else ():
        if offer.direction is Direction.OUT and offer.relation in inward:
            reach = Reach(path.plan, offer.relation)
            if (
                scene.survey.result(Intersect(other.plan, reach)).terms
                and not leads_back(offer.samples[0], scene)
                and scene.nature(offer.relation) == prompts.PASSES_ON
            ):
                return reach
    return None


def _alike(path: Path) -> bool:
    return path.stops[0].kind == path.stops[-1].kind and isinstance(path.stops[-1].term, Node)


def _either_way(path: Path, plan: Follow, scene: Scene) -> Iterator[Path]:
    """The question may ask about the direction in which nothing is recorded."""
    if plan.direction is Direction.BOTH or scene.nature(plan.relation) == prompts.MUTUAL:
        yield replace(path, plan=replace(plan, direction=Direction.BOTH))
        return
    line = path.lines[-1]
    flipped = (*path.lines[:-1], line._replace(subject=line.object, object=line.subject))
    yield from (path, replace(path, plan=replace(plan, direction=plan.direction.reverse), lines=flipped))


def _by_qualifier(path: Path, other: Path, scene: Scene) -> Iterator[Path]:
    for key, values in qualifiers(path, scene).items():
        value = next((value for value in values if value in other.origin), None)
        if value and isinstance(plan := path.plan, Follow):
            plan = replace(plan, where=(*plan.where, (key, Condition(Comparison.EQUAL, value))))
            lines = path.remarked(f"{spoken(key)}: {other.name(0)}")
            yield narrowed(path, plan, topic=spoken(key), lines=lines, **path.using(other))


def _relations_to(path: Path, other: Path, scene: Scene) -> Iterator[tuple[SetPlan, Line]]:
    """For each relation that members may have to the other thing: all that have it, and that as a line."""
    if isinstance(path.members[0], Literal) or (path.echoes and not path.origin[1:]):
        return
    own = {(offer.relation, offer.direction) for offer in scene.survey.offers(path.plan)}
    for offer in scene.survey.offers(other.plan):
        if gives_type(offer.relation) and scene.survey.types:
            continue
        if (offer.relation, offer.direction.reverse) in own and (side := step(other, offer, scene)):
            words, name = wording(offer.relation), other.name(0)
            has = (
                Line(name, words, path.at) if offer.direction is Direction.OUT else Line(path.at, words, name)
            )
            yield widened(side, scene)[0].plan, has


def by_type(path: Path, types: Sequence[str], scene: Scene) -> Iterator[Path]:
    """Where a set has members of several types, those of one that the question may name."""
    if len(scene.survey.types) < 2 or isinstance(path.members[0], Literal) or (path.echoes and path.hops):
        return
    source = path.wider or path.plan
    for name in types:
        kind = spoken(name)
        if (
            kind == path.stops[-1].kind
            or not scene.likeness.is_named(kind)
            or not (path.origin or path.lines)
        ):
            continue
        if kind in path.topics[-1:]:
            continue  # The word names the relation, whose values need not all have that type.
        members = scene.survey.result(plan := Intersect(source, scene.survey.of_type(name))).terms
        if path.hops and members and set(members) != set(scene.survey.result(path.plan).terms):
            stops = path.ending_at(Stop(members[0], kind))
            yield path.then(plan, stops=stops, members=members, kinds=(*path.kinds, kind))
        elif not path.hops and scene.may(Ask.WHETHER) and isinstance(source, Start):
            stops = (path.stops[0]._replace(kind=""),)
            yield narrowed(path, plan, Line(0, "type", kind), stops=stops, kinds=(*path.kinds, kind))


def with_members(path: Path, scene: Scene) -> Path:
    """A narrowed path's sample becomes one that is left."""
    if not (members := scene.survey.result(path.plan).terms):
        return path
    stop = path.stops[-1]
    stop = stop if stop.term in members else stop._replace(term=members[0])
    return replace(path, members=members, stops=path.ending_at(stop), count=len(members))
