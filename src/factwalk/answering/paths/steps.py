"""Moves that lead on: along a relation once or to its end, along one described edge, or onto a qualifier."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from factwalk.answering.fact_text import description, is_opaque, name_of, wording
from factwalk.answering.intent import Ask
from factwalk.answering.paths import prompts
from factwalk.answering.paths.path import Line, Path, Stop
from factwalk.answering.paths.scene import Scene
from factwalk.answering.survey import SAMPLES, far_end
from factwalk.graphs.base import Offer
from factwalk.graphs.plans import Direction, Follow, Intersect, Qualifier, Reach, SetPlan, Start, Subtract
from factwalk.graphs.terms import Fact, Literal, Node, Term
from factwalk.graphs.vocabulary import gives_type
from factwalk.text import spoken

_DESCRIBED_READ, _DESCRIBED_OFFERED = 400, 4
_DESCRIPTION_LENGTH = 160
_LONGEST_QUALIFIER = 200


def steps(path: Path, scene: Scene) -> Iterator[Path]:
    """Every path that is one relation further on."""
    if not path.origin and not path.used and scene.names:
        return  # Whatever lies beyond a whole type is reached sooner from the name.
    if path.from_code and path.hops:
        return
    offers = scene.survey.offers(path.plan)
    scene.likeness.prepare((wording(offer.relation), offer.relation.aliases) for offer in offers)
    for offer in _with_mutual(offers, scene):
        if _is_pointless(path, offer, scene):
            continue
        if all(map(description, offer.samples)):
            yield from _described(path, offer, scene)
            # A graph's only kind of edge says nothing by itself, but can join two names or be counted.
            edges = {other.relation for other in offers if isinstance(other.samples[0].object, Node)}
            if len(edges) == 1 and not scene.names[1:] and scene.belief(Ask.COUNT) < 0.5:
                continue
        if moved := step(path, offer, scene):
            yield moved


def _is_pointless(path: Path, offer: Offer, scene: Scene) -> bool:
    if gives_type(offer.relation) and scene.survey.types:
        return bool(path.hops or not path.origin or offer.direction is Direction.IN)
    if path.hops and isinstance(path.members[0], Literal):
        # From a value, only to what has the same value as the start.
        last = last_step(path.plan)
        return not (path.hops == 1 and path.origin and last and last.relation == offer.relation)
    return False


def step(path: Path, offer: Offer, scene: Scene) -> Path | None:
    """A path that comes back to its start means the others."""
    ends = {far_end(fact, offer.direction, path.members): fact for fact in offer.samples}
    others = [end for end in ends if end not in path.origin and not is_opaque(end)]
    if not others:
        return None
    # A sample that happens to be a name of the question would look as if the path had checked it.
    others.sort(key=lambda end: any(end in name.terms for name in scene.names))
    plan: SetPlan = Follow(path.plan, offer.relation, offer.direction)
    whole = offer.complete and (len(ends) < SAMPLES or offer.count == len(ends))
    if whole:
        scene.survey.learn(plan, list(ends))
    last = last_step(path.plan)
    returns = last and (last.relation, last.direction.reverse) == (offer.relation, offer.direction)
    if returns and whole and path.parent and set(others) <= set(path.parent.members):
        return None  # There and back again, with nothing gained.
    if path.hops and path.origin and (not set(ends).isdisjoint(path.origin) or (returns and path.hops == 1)):
        plan = Subtract(plan, Start(path.origin))
        if whole:
            scene.survey.learn(plan, others)
    moved = _moved(path, plan, ends[others[0]], others, offer, scene)
    return replace(moved, returns=path.returns + bool(last and last.relation == offer.relation))


def _moved(path: Path, plan: SetPlan, fact: Fact, ends: Sequence[Term], offer: Offer, scene: Scene) -> Path:
    here, there, words = path.at, path.at + 1, wording(offer.relation)
    backwards = offer.direction is Direction.IN
    near = fact.object if ends[0] == fact.subject else fact.subject
    kind = spoken(scene.survey.kind(ends))
    return path.then(
        plan,
        Line(there, words, here) if backwards else Line(here, words, there),
        words,
        stops=(*path.stops[:-1], path.stops[-1]._replace(term=near), Stop(ends[0], kind)),
        members=tuple(ends),
        kinds=(*path.kinds, kind) if kind else path.kinds,
        hops=path.hops + 1,
        echoes=False,
        facts=(*path.facts, fact),
        count=offer.count,
    )


def last_step(plan: SetPlan) -> Follow | Reach | None:
    while isinstance(plan, Subtract):
        plan = plan.left
    return plan if isinstance(plan, Follow | Reach) else None


def _with_mutual(offers: Sequence[Offer], scene: Scene) -> list[Offer]:
    """A relation such as "spouse" holds both ways, whichever way it was stored."""
    joined: dict[tuple[object, Direction], Offer] = {}
    for offer in offers:
        twin = joined.get((offer.relation, offer.direction.reverse))
        # The model is asked only about a relation that the question may be speaking of.
        if (
            twin
            and scene.likeness.best(wording(offer.relation))
            and scene.nature(offer.relation) == prompts.MUTUAL
        ):
            del joined[offer.relation, twin.direction]
            offer = replace(twin, direction=Direction.BOTH, count=twin.count + offer.count, complete=False)
        joined[offer.relation, offer.direction] = offer
    return list(joined.values())


def _described(path: Path, offer: Offer, scene: Scene) -> Iterator[Path]:
    """Where each edge has a sentence of its own, each is a step of its own."""
    along = Follow(path.plan, offer.relation, offer.direction)
    facts = scene.survey.facts(replace(along, source=scene.survey.plain(path.plan)), _DESCRIBED_READ)
    facts = [fact for fact in facts if far_end(fact, offer.direction, path.members) not in path.origin]
    texts = [name_of(description(fact), _DESCRIPTION_LENGTH) for fact in facts]
    for index in scene.likeness.closest(texts, _DESCRIBED_OFFERED):
        end = far_end(facts[index], offer.direction, path.members)
        scene.survey.learn(plan := replace(along, target=Start((end,))), (end,))
        moved = _moved(path, plan, facts[index], (end,), replace(offer, count=1), scene)
        yield replace(
            moved, lines=(*path.lines, Line(0, "", 0, texts[index])), topics=(*path.topics, texts[index])
        )


def widened(path: Path, scene: Scene) -> list[Path]:
    """The path and, if its last relation goes on from where it ends, the path to all that it leads to."""
    plan = path.plan
    if not isinstance(plan, Follow) or plan.target or plan.direction is Direction.BOTH or path.hops > 2:
        return [path]
    if isinstance(path.members[0], Literal) or path.topics[-2:] == (wording(plan.relation),) * 2:
        return [path]
    if all((o.relation, o.direction) != (plan.relation, plan.direction) for o in scene.survey.offers(plan)):
        return [path]
    if leads_back(path.facts[-1], scene):
        return [path]
    reach = Reach(plan.source, plan.relation, plan.direction)
    if scene.nature(plan.relation) != prompts.PASSES_ON:
        lines = path.remarked("and so on at every further level")
        return [path, path.then(reach, lines=lines, narrowings=path.narrowings + 1)]
    # What is in a part is in the whole, but "where is it?" wants the nearest whole.
    if plan.direction is Direction.OUT:
        return [replace(path, wider=reach)]
    members = scene.survey.result(reach).terms
    kind = spoken(scene.survey.kind(members))
    kinds = path.parent.kinds if path.parent and not kind else path.kinds
    stops = (*path.stops[:-1], path.stops[-1]._replace(kind=kind))
    return [replace(path, plan=reach, members=members, stops=stops, kinds=kinds)]


def leads_back(fact: Fact, scene: Scene) -> bool:
    """Levels only make sense where nothing leads back, as it does between friends or on a road."""
    start, end = Start((fact.subject,)), Start((fact.object,))
    # One step mostly tells, and spares going round the whole graph.
    ways = (Follow(end, fact.relation), Reach(end, fact.relation))
    return any(scene.survey.result(Intersect(start, way)).terms for way in ways)


def qualifiers(path: Path, scene: Scene) -> dict[str, list[Term]]:
    """Some values under each key of the facts last followed."""
    found: dict[str, list[Term]] = {}
    if isinstance(plan := path.plan, Follow) and path.facts and path.facts[-1].relation == plan.relation:
        offers = [offer for offer in scene.survey.offers(plan.source) if offer.relation == plan.relation]
        if any(fact.qualifiers for offer in offers for fact in offer.samples):
            for key, value in (pair for fact in scene.survey.facts(plan) for pair in fact.qualifiers):
                if len(str(value)) <= _LONGEST_QUALIFIER and not is_opaque(value):
                    found.setdefault(key, []).append(value)
    return found


def onto_qualifiers(path: Path, scene: Scene) -> Iterator[Path]:
    if not isinstance(path.plan, Follow) or (path.facts and description(path.facts[-1])):
        return
    for key, values in qualifiers(path, scene).items():
        yield path.then(
            Qualifier(path.plan, key),
            topic=spoken(key),
            lines=path.remarked(f"{spoken(key)}: {name_of(values[0], 32)}"),
            stops=(*path.stops, Stop(values[0])),
            members=tuple(values),
            echoes=False,
            narrowings=path.narrowings + 1,
        )
