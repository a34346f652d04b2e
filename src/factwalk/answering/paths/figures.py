"""Moves that measure: bounds, rankings, and the count, sum or yes that a path may end in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from factwalk.answering.fact_text import name_of, wording
from factwalk.answering.intent import Ask
from factwalk.answering.paths.joins import narrowed
from factwalk.answering.paths.path import Line, Path
from factwalk.answering.paths.setting import Bound, Setting
from factwalk.answering.paths.steps import qualifiers
from factwalk.graphs import plans
from factwalk.graphs.plans import Comparison, Condition, Direction, Filter, Follow, Measure, Property, Top
from factwalk.graphs.terms import Kind, Literal, Node, Term
from factwalk.text import spoken

_LONGEST_LIST = 100
_SUMS = {Ask.SUM: "total", Ask.AVERAGE: "average"}
_LIKELY = 0.3
_ZERO = Literal.of_number(0)


class _Scale(NamedTuple):
    """Something that the members can be measured by, with one reading of it."""

    measure: Measure
    words: str
    value: Literal

    @property
    def is_date(self) -> bool:
        return self.value.kind is Kind.DATE


def _figure(terms: Sequence[Term]) -> Literal | None:
    return next((term for term in terms if isinstance(term, Literal) and term.magnitude is not None), None)


def _scales(path: Path, setting: Setting) -> list[_Scale]:
    if not isinstance(path.members[0], Node):
        return []
    scales = [
        _Scale(Property(offer.relation), wording(offer.relation), value)
        for offer in setting.survey.offers(path.plan)
        if offer.direction is Direction.OUT and (value := _figure([fact.object for fact in offer.samples]))
    ]
    keys = qualifiers(path, setting).items()
    return scales + [
        _Scale(plans.EdgeValue(key), spoken(key), v) for key, values in keys if (v := _figure(values))
    ]


def _degrees(path: Path, setting: Setting) -> Iterator[tuple[plans.Degree, str]]:
    for offer in setting.survey.offers(path.plan) if isinstance(path.members[0], Node) else ():
        if isinstance(offer.samples[0].object, Node) or offer.count > len(path.members):
            yield plans.Degree(offer.relation, offer.direction), wording(offer.relation)


def _how_many(path: Path, degree: plans.Degree, words: str, amount: str) -> Line:
    return Line(amount, words, path.at) if degree.direction is Direction.IN else Line(path.at, words, amount)


def _is_set(path: Path) -> bool:
    """Whether there is anything to choose among."""
    return len(path.members) > 1 and (not path.echoes or path.is_list)


def _using(path: Path, bound: Bound) -> tuple[tuple[int, float], ...]:
    return (*path.used, *((position, 1.0) for position in bound.span))


def bounded(path: Path, setting: Setting) -> Iterator[Path]:
    """The members that meet a figure or a period of the question."""
    if path.echoes and not (_is_set(path) or setting.may(Ask.WHETHER) or path.hops):
        return
    scales = _scales(path, setting)
    period = [setting.period] if any(scale.is_date for scale in scales) and setting.period else []
    for bound in (*setting.bounds, *period):
        if not bound.conditions or not path.positions.isdisjoint(bound.span):
            continue
        changes = {"used": _using(path, bound), "echoes": path.echoes and not _is_set(path)}
        fitting = [s for s in scales if (bound.timely if s.is_date else bound.value.kind is not Kind.DATE)]
        for measure, words, _ in fitting:
            plan: plans.SetPlan = Filter(path.plan, measure, bound.conditions)
            if isinstance(measure, plans.EdgeValue) and isinstance(path.plan, Follow):
                where = (*path.plan.where, *((measure.key, condition) for condition in bound.conditions))
                plan = replace(path.plan, where=where)
            yield narrowed(path, plan, Line(path.at, words, bound.words), words, **changes)
        if bound.timely and bound.conditions[1:]:
            yield from _during(path, bound, fitting)
        for degree, words in () if bound.timely else _degrees(path, setting):
            line = _how_many(path, degree, words, f"{bound.words} of them")
            yield narrowed(path, Filter(path.plan, degree, bound.conditions), line, words, **changes)


def _during(path: Path, bound: Bound, scales: Sequence[_Scale]) -> Iterator[Path]:
    """The facts whose two dates enclose the period. One without an end still holds."""
    if not isinstance(step := path.plan, Follow):
        return
    dated = [(s.value.magnitude, s.measure.key) for s in scales if isinstance(s.measure, plans.EdgeValue)]
    for (_, first), (_, last) in combinations(sorted(dated), 2):
        begun = replace(step, where=(*step.where, (first, bound.conditions[1])))
        ended = replace(begun, where=(*begun.where, (last, Condition(Comparison.LESS, bound.value))))
        line = path.lines[-1]._replace(remark=f", during {bound.words}")
        yield narrowed(
            path, plans.Subtract(begun, ended), lines=(*path.lines[:-1], line), used=_using(path, bound)
        )


def compared(path: Path, starts: Sequence[Path], setting: Setting) -> Iterator[Path]:
    """The members with more or less of something than another thing that the question names."""
    if not (setting.may(Ask.WHETHER) or (setting.may(Ask.RANK) and not path.echoes)):
        return
    firm = {position for mention in setting.names for position in mention.span}
    for other in starts:
        if path.stops[-1].kind not in ("", other.stops[0].kind) or other.origin[1:]:
            continue
        if not other.used or not other.positions <= firm or not path.positions.isdisjoint(other.positions):
            continue
        own = {scale.measure for scale in _scales(path, setting)}
        for scale in (scale for scale in _scales(other, setting) if scale.measure in own):
            offers = setting.survey.offers(other.plan)
            fact = next(f for offer in offers for f in offer.samples if f.object == scale.value)
            for comparison, number, time in (
                (Comparison.GREATER, "higher", "later"),
                (Comparison.LESS, "lower", "earlier"),
            ):
                line = Line(
                    path.at, scale.words, f"{time if scale.is_date else number} than that of {other.name(0)}"
                )
                plan = Filter(path.plan, scale.measure, (Condition(comparison, scale.value),))
                moved = narrowed(
                    path, plan, line, scale.words, ask=Ask.RANK, operation=number, **path.using(other)
                )
                yield replace(moved, premises=(*moved.premises, fact))


def ranked(path: Path, setting: Setting) -> Iterator[Path]:
    if not setting.may(Ask.RANK) or not _is_set(path) or path.ask is Ask.RANK:
        return
    length = next((b for b in setting.bounds if not b.conditions and b.value.text.isdecimal()), None)
    n = min(int(length.value.text), _LONGEST_LIST) if length else 1
    changes = {"ask": Ask.RANK, "echoes": False, "used": _using(path, length) if length else path.used}
    if path.echoes:
        changes["answer"] = name_of(path.members[0], 32)
    among = f"among the {n}" if n != 1 else "the"
    for largest, number, time, amount in (
        (True, "highest", "latest", "most"),
        (False, "lowest", "earliest", "fewest"),
    ):
        for scale in _scales(path, setting):
            line = Line(
                path.at,
                scale.words,
                name_of(scale.value, 32),
                f", {among} {time if scale.is_date else number}",
            )
            yield narrowed(
                path,
                Top(path.plan, scale.measure, largest, n),
                line,
                scale.words,
                operation=time if scale.is_date else number,
                **changes,
            )
        for degree, words in _degrees(path, setting):
            line = _how_many(path, degree, words, f"{among} {amount}")
            yield narrowed(path, Top(path.plan, degree, largest, n), line, words, operation=amount, **changes)
        if (value := _figure(path.members)) and path.lines:
            line = path.lines[-1]._replace(remark=f", {among} {time if value.kind is Kind.DATE else number}")
            yield narrowed(
                path,
                Top(path.plan, plans.Itself(), largest, n),
                lines=(*path.lines[:-1], line),
                operation=number,
                **changes,
            )


def lacking(path: Path, setting: Setting) -> Iterator[Path]:
    """The members that have no fact of some relation."""
    if _is_set(path) and setting.may(Ask.EXCLUDE):
        for degree, words in _degrees(path, setting):
            plan = Filter(path.plan, degree, (Condition(Comparison.EQUAL, _ZERO),))
            yield narrowed(
                path, plan, _how_many(path, degree, words, "none"), words, ask=Ask.EXCLUDE, echoes=False
            )


def test(path: Path) -> Path:
    """The sample says yes whatever the graph holds, so that only the relation and its direction are weighed."""
    return path.then(path.plan, ask=Ask.WHETHER, figure=plans.Exists(path.plan), answer="yes")


def figures(path: Path, setting: Setting) -> Iterator[Path]:
    """What a path can end in, other than its members."""

    def ending(ask: Ask, figure: plans.Plan, answer: str, line: Line | None = None, topic: str = "") -> Path:
        operation = _SUMS.get(ask, path.operation)
        return path.then(path.plan, line, topic, ask=ask, operation=operation, figure=figure, answer=answer)

    if setting.may(Ask.WHETHER) and path.lines:
        yield test(path)
    if path.echoes and not path.is_list:
        return
    if setting.may(Ask.COUNT) and not path.echoes and not (_figure(path.members) and not path.members[1:]):
        yield ending(Ask.COUNT, plans.Count(path.plan), "4, the number of them")
    if setting.belief(Ask.CALCULATE) > _LIKELY and path.hops:
        # No plan computes this. If it weighs most, a query has to.
        yield ending(Ask.CALCULATE, plans.Count(path.plan), "a table, with a figure for each")
    for ask, word in _SUMS.items():
        for scale in _scales(path, setting) if setting.may(ask) else ():
            if not scale.is_date:
                total = plans.Total(path.plan, scale.measure, ask is Ask.AVERAGE)
                line = Line(path.at, scale.words, scale.value.text)
                yield ending(ask, total, f"the {word} {scale.words} of them all", line, scale.words)
