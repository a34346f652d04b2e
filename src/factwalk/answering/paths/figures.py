"""Moves that measure: bounds, rankings, and the count, sum or yes that a path may end in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, product
from typing import Any, NamedTuple

from factwalk.answering.fact_text import name_of, wording
from factwalk.answering.intent import Ask
from factwalk.answering.paths.joins import narrowed
from factwalk.answering.paths.path import ONE_OF, Line, Path
from factwalk.answering.paths.scene import Limit, Scene
from factwalk.answering.paths.steps import qualifiers
from factwalk.answering.survey import far_end
from factwalk.graphs import plans
from factwalk.graphs.plans import Comparison, Condition, Direction, Filter, Follow, Measure, Property, Top
from factwalk.graphs.terms import Kind, Literal, Node, Term
from factwalk.graphs.vocabulary import gives_type
from factwalk.text import spoken

_LONGEST_LIST = 100
_SUMS = {Ask.SUM: "total", Ask.AVERAGE: "average"}
_LIKELY, _USUAL = 0.3, 0.75
# How a sample says it, for a date or a number, and for more or less.
_COMPARATIVES = {
    (True, True): "later",
    (True, False): "earlier",
    (False, True): "higher",
    (False, False): "lower",
}
_SUPERLATIVES = {key: word.removesuffix("r") + "st" for key, word in _COMPARATIVES.items()}
_ZERO = Literal.of_number(0)


class _Scale(NamedTuple):
    """Something that the members can be measured by, with one reading of it."""

    measure: Measure
    words: str
    value: Literal

    @property
    def is_date(self) -> bool:
        return self.value.kind is Kind.DATE


class _Degree(NamedTuple):
    """A relation that the members have more or fewer facts of."""

    measure: plans.Degree
    words: str
    kind: str
    # Nobody counts a member's figures.
    countable: bool


def _figure(terms: Sequence[Term]) -> Literal | None:
    return next((term for term in terms if isinstance(term, Literal) and term.magnitude is not None), None)


def _scales(path: Path, scene: Scene) -> list[_Scale]:
    if not isinstance(path.members[0], Node):
        return []
    scales = [
        _Scale(Property(offer.relation), wording(offer.relation), value)
        for offer in scene.survey.offers(path.plan)
        if offer.direction is Direction.OUT and (value := _figure([fact.object for fact in offer.samples]))
    ]
    keys = qualifiers(path, scene).items()
    return scales + [
        _Scale(plans.EdgeValue(key), spoken(key), v) for key, values in keys if (v := _figure(values))
    ]


def _degrees(path: Path, scene: Scene) -> Iterator[_Degree]:
    for offer in scene.survey.offers(path.plan) if isinstance(path.members[0], Node) else ():
        ends = [far_end(fact, offer.direction, path.members) for fact in offer.samples]
        if not gives_type(offer.relation):
            measure = plans.Degree(offer.relation, offer.direction)
            yield _Degree(
                measure, wording(offer.relation), spoken(scene.survey.kind(ends)), not _figure(ends)
            )


def _counted(path: Path, plan: plans.SetPlan, degree: _Degree, amount: str, **changes: Any) -> Path:
    amount += f" ({degree.kind})" * bool(degree.kind)
    backwards = degree.measure.direction is Direction.IN
    line = Line(amount, degree.words, path.at) if backwards else Line(path.at, degree.words, amount)
    return narrowed(
        path, plan, line, degree.words, kinds=(*filter(None, [degree.kind]), *path.kinds), **changes
    )


def _is_set(path: Path) -> bool:
    """Whether there is anything to choose among."""
    return len(path.members) > 1 and (not path.echoes or path.is_list)


def _using(path: Path, bound: Limit) -> tuple[tuple[int, float], ...]:
    return (*path.used, *((position, 1.0) for position in bound.span))


def bounded(path: Path, scene: Scene) -> Iterator[Path]:
    """The members that meet a figure or a period of the question."""
    if path.echoes and not (_is_set(path) or scene.may(Ask.WHETHER) or path.hops):
        return
    if not (scene.bounds or _may_meet_period(path, scene)):
        return
    scales = _scales(path, scene)
    period = scene.meet_date() if any(scale.is_date for scale in scales) else ()
    for bound in (*scene.bounds, *period):
        if not bound.conditions or not path.positions.isdisjoint(bound.span):
            continue
        changes: dict[str, Any] = {"used": _using(path, bound), "echoes": path.echoes and not _is_set(path)}
        fitting = [s for s in scales if (bound.timely if s.is_date else bound.value.kind is not Kind.DATE)]
        for measure, words, _ in _usual(fitting, path, scene) if bound in period else fitting:
            plan: plans.SetPlan = Filter(path.plan, measure, bound.conditions)
            if isinstance(measure, plans.EdgeValue) and isinstance(path.plan, Follow):
                where = (*path.plan.where, *((measure.key, condition) for condition in bound.conditions))
                plan = replace(path.plan, where=where)
            yield narrowed(path, plan, Line(path.at, words, bound.words), words, **changes)
        if bound.timely and bound.conditions[1:]:
            yield from _during(path, bound, fitting)
        for degree in (one for one in _degrees(path, scene) if one.countable and not bound.timely):
            yield _counted(
                path, Filter(path.plan, degree.measure, bound.conditions), degree, bound.words, **changes
            )


def _may_meet_period(path: Path, scene: Scene) -> bool:
    """Told from the sample, since the offers of a large set are dear."""
    if scene.has_met_date:
        return bool(scene.meet_date())
    sample = replace(path, plan=plans.Start(tuple(sorted(path.members, key=repr))))
    dated = (value for values in qualifiers(path, scene).values() if (value := _figure(values)))
    return any(scale.is_date for scale in _scales(sample, scene)) or any(
        one.kind is Kind.DATE for one in dated
    )


def _usual(dates: Sequence[_Scale], path: Path, scene: Scene) -> list[_Scale]:
    """ "Tomorrow" is not said of a date that many members lack, unless the question leans to that date."""
    offers = (offer for offer in scene.survey.offers(path.plan) if offer.direction is Direction.OUT)
    counts: dict[Measure, int] = {Property(offer.relation): offer.count for offer in offers}
    if not (fullest := max(dates, key=lambda scale: counts.get(scale.measure, 0), default=None)):
        return []
    most, like = counts.get(fullest.measure, 0), scene.likeness.best
    return [
        scale
        for scale in dates
        if counts.get(scale.measure, most) >= _USUAL * most or like(scale.words) > like(fullest.words)
    ]


def _during(path: Path, bound: Limit, scales: Sequence[_Scale]) -> Iterator[Path]:
    """The facts whose two dates enclose the period. One without an end still holds."""
    if not isinstance(step := path.plan, Follow):
        return
    dated = [(s.value.magnitude, s.measure.key) for s in scales if isinstance(s.measure, plans.EdgeValue)]
    for (_, first), (_, last) in combinations(sorted(dated), 2):
        begun = replace(step, where=(*step.where, (first, bound.conditions[1])))
        ended = replace(begun, where=(*begun.where, (last, Condition(Comparison.LESS, bound.value))))
        lines = path.remarked(f"during {bound.words}")
        yield narrowed(path, plans.Subtract(begun, ended), lines=lines, used=_using(path, bound))


def compared(path: Path, starts: Sequence[Path], scene: Scene) -> Iterator[Path]:
    """The members with more or less of something than another thing that the question names."""
    if not (scene.may(Ask.WHETHER) or (scene.may(Ask.RANK) and not path.echoes)):
        return
    free = {position for mention in scene.names for position in mention.span} - path.positions
    for other in (other for other in starts if other.used and other.positions <= free):
        if path.stops[-1].kind not in ("", other.stops[0].kind) or other.origin[1:]:
            continue
        own = {scale.measure for scale in _scales(path, scene)}
        facts = {fact.object: fact for offer in scene.survey.offers(other.plan) for fact in offer.samples}
        for scale, more in product((s for s in _scales(other, scene) if s.measure in own), (True, False)):
            word = _COMPARATIVES[scale.is_date, more]
            line = Line(path.at, scale.words, f"{word} than that of {other.name(0)}")
            test = Condition(Comparison.GREATER if more else Comparison.LESS, scale.value)
            moved = narrowed(
                path, Filter(path.plan, scale.measure, (test,)), line, scale.words, **path.using(other)
            )
            yield replace(moved, ask=Ask.RANK, operation=word, premises=(*moved.premises, facts[scale.value]))


def ranked(path: Path, scene: Scene) -> Iterator[Path]:
    if not scene.may(Ask.RANK) or not _is_set(path) or path.ask is Ask.RANK:
        return
    length = next((b for b in scene.bounds if not b.conditions and b.value.text.isdecimal()), None)
    n = min(int(length.value.text), _LONGEST_LIST) if length else 1
    is_place = length is not None and length.is_place
    among = f"the {length.words}" if length and is_place else f"among the {n}" if n != 1 else "the"

    def ranking(measure: Measure, largest: bool) -> plans.SetPlan:
        first = Top(path.plan, measure, largest, n)
        return plans.Subtract(first, replace(first, n=n - 1)) if is_place else first

    used = _using(path, length) if length else path.used
    changes: dict[str, Any] = {"ask": Ask.RANK, "used": used, "echoes": False}
    if path.echoes:  # The list gets a line of its own, and the sample is the one of them that wins.
        names = path.name(0).removeprefix(ONE_OF)
        listed = Line(0, "", 0, f"Compared: {names}.")
        first = path.stops[-1]._replace(label=names.partition("; ")[0] if path.is_list else "")
        path = replace(path, lines=(*path.lines, listed), stops=path.ending_at(first))
    for largest in (True, False):
        top = partial(ranking, largest=largest)
        for scale in _scales(path, scene):
            word = _SUPERLATIVES[scale.is_date, largest]
            line = Line(path.at, scale.words, name_of(scale.value, 32), f", {among} {word}")
            yield narrowed(path, top(scale.measure), line, scale.words, operation=word, **changes)
        for degree in (one for one in _degrees(path, scene) if one.countable):
            word = "most" if largest else "fewest"
            yield _counted(path, top(degree.measure), degree, f"{among} {word}", operation=word, **changes)
        if (value := _figure(path.members)) and path.lines:
            word = _SUPERLATIVES[value.kind is Kind.DATE, largest]
            yield narrowed(
                path, top(plans.Itself()), lines=path.remarked(f"{among} {word}"), operation=word, **changes
            )


def lacking(path: Path, scene: Scene) -> Iterator[Path]:
    """The members that have no fact of some relation."""
    for degree in _degrees(path, scene) if _is_set(path) and scene.may(Ask.EXCLUDE) else ():
        plan = Filter(path.plan, degree.measure, (Condition(Comparison.EQUAL, _ZERO),))
        yield _counted(path, plan, degree, "none", ask=Ask.EXCLUDE, operation="never", echoes=False)


def test(path: Path) -> Path:
    """The sample says yes whatever holds, so that only the relation and its direction are weighed."""
    return path.then(path.plan, ask=Ask.WHETHER, figure=plans.Exists(path.plan), answer="yes")


def figures(path: Path, scene: Scene) -> Iterator[Path]:
    """What a path can end in, other than its members."""

    def ending(ask: Ask, figure: plans.Plan, answer: str, line: Line | None = None, topic: str = "") -> Path:
        operation = _SUMS.get(ask, path.operation)
        return path.then(path.plan, line, topic, ask=ask, operation=operation, figure=figure, answer=answer)

    if scene.may(Ask.WHETHER) and path.lines:
        yield test(path)
    if (path.echoes and not path.is_list) or (isinstance(path.plan, Top) and path.plan.n == 1):
        return
    is_one_value = isinstance(path.members[0], Literal) and not path.members[1:]
    if scene.may(Ask.COUNT) and not path.echoes and not is_one_value:
        yield ending(Ask.COUNT, plans.Count(path.plan), "4, the number of them")
    if scene.belief(Ask.CALCULATE) > _LIKELY and path.hops:
        # No plan computes this. If it weighs most, a query has to.
        yield ending(Ask.CALCULATE, plans.Count(path.plan), "a table, with a figure for each")
    for ask, word in _SUMS.items():
        for scale in _scales(path, scene) if scene.may(ask) else ():
            if not scale.is_date:
                total = plans.Total(path.plan, scale.measure, ask is Ask.AVERAGE)
                line = Line(path.at, scale.words, scale.value.text)
                yield ending(ask, total, f"the {word} {scale.words} of them all", line, scale.words)
