"""What plans mean, spelled out over a list of facts. It shares no code with the evaluators that it checks."""

from collections.abc import Iterable
from typing import assert_never

from factwalk.graphs import plans
from factwalk.graphs.plans import Condition, Direction, Follow, Measure, Plan, SetPlan
from factwalk.graphs.terms import Fact, Kind, Literal, Relation, Term
from factwalk.testing.random_plans import Sample


class Naive:
    def __init__(self, sample: Sample) -> None:
        self._facts, self._nodes = sample.facts, sample.nodes
        self._results: dict[Plan, set[Term]] = {}

    def evaluate(self, plan: Plan) -> set[Term]:
        if plan not in self._results:
            self._results[plan] = self._meaning(plan)
        return self._results[plan]

    def _meaning(self, plan: Plan) -> set[Term]:
        match plan:
            case plans.Count(source):
                return {Literal.of_number(len(self.evaluate(source)))}
            case plans.Exists(source):
                return {plans.YES if self.evaluate(source) else plans.NO}
            case plans.Total(source, measure, average):
                return {Literal.of_number(total) for total in self._total(source, measure, average)}
            case plans.Start(terms):
                return set(terms) & {*self._nodes, *(fact.object for fact in self._facts)}
            case plans.OfType(type):
                return {node for node in self._nodes if type in node.types}
            case Follow():
                return {far for _, far in self.followed(plan)}
            case plans.Reach(source, relation, direction):
                start, reached = self.evaluate(source), set[Term]()
                while (
                    more := {far for _, far in self._cross(start | reached, relation, direction)}
                ) != reached:
                    reached = more
                return reached
            case plans.Qualifier(step, key):
                return {v for fact, _ in self.followed(step) for k, v in fact.qualifiers if k == key}
            case plans.Intersect(left, right):
                return self.evaluate(left) & self.evaluate(right)
            case plans.Unite(left, right):
                return self.evaluate(left) | self.evaluate(right)
            case plans.Subtract(left, right):
                return self.evaluate(left) - self.evaluate(right)
            case plans.Filter(source, measure, conditions):
                return {
                    member for member, value in self._readings(source, measure) if _passes(value, conditions)
                }
            case plans.Top():
                scores = self.scores(plan)
                return {m for m in scores if sum(other > scores[m] for other in scores.values()) < plan.n}
        assert_never(plan)

    def _total(self, source: SetPlan, measure: Measure, average: bool) -> list[float]:
        """The one total, or none."""
        values = [value for _, value in self._readings(source, measure)]
        numbers = [float(v.text) for v in values if isinstance(v, Literal) and v.kind is Kind.NUMBER]
        return [sum(numbers) / (len(numbers) if average else 1)] if numbers else []

    def scores(self, plan: plans.Top) -> dict[Term, float]:
        """Each member's best reading, signed so that larger is better."""
        signed = [
            (member, value.magnitude if plan.largest else -value.magnitude)
            for member, value in self._readings(plan.source, plan.measure)
            if isinstance(value, Literal) and value.magnitude is not None
        ]
        return dict(sorted(signed, key=lambda pair: pair[1]))

    def followed(self, step: Follow) -> set[tuple[Fact, Term]]:
        """The facts that a step follows, each with its far end."""
        target = None if step.target is None else self.evaluate(step.target)
        return {
            (fact, far)
            for fact, far in self._cross(self.evaluate(step.source), step.relation, step.direction)
            if (target is None or far in target)
            and all(
                any(
                    k == key and _passes(v, [c for name, c in step.where if name == key])
                    for k, v in fact.qualifiers
                )
                for key, _ in step.where
            )
        }

    def _cross(self, terms: set[Term], relation: Relation, direction: Direction) -> set[tuple[Fact, Term]]:
        facts = [fact for fact in self._facts if fact.relation == relation]
        forward = {(fact, fact.object) for fact in facts if fact.subject in terms}
        backward: set[tuple[Fact, Term]] = {(fact, fact.subject) for fact in facts if fact.object in terms}
        return {Direction.OUT: forward, Direction.IN: backward, Direction.BOTH: forward | backward}[direction]

    def _readings(self, source: SetPlan, measure: Measure) -> list[tuple[Term, Term]]:
        if isinstance(measure, plans.EdgeValue):
            assert isinstance(source, Follow)
            return [
                (far, v)
                for fact, far in self.followed(source)
                for k, v in fact.qualifiers
                if k == measure.key
            ]
        readings: list[tuple[Term, Term]] = []
        for member in self.evaluate(source):
            if isinstance(measure, plans.Itself):
                readings.append((member, member))
            elif isinstance(measure, plans.Property):
                ends = {far for _, far in self._cross({member}, measure.relation, Direction.OUT)}
                readings += [(member, end) for end in ends]
            elif isinstance(measure, plans.Subtotal):
                neighbours = plans.step_of(plans.Start((member,)), measure)
                readings += [
                    (member, Literal.of_number(round(total, plans.SUBTOTAL_DECIMALS)))
                    for total in self._total(neighbours, measure.of, measure.average)
                ]
            else:
                ends = {far for _, far in self._cross({member}, measure.relation, measure.direction)}
                ends &= self.evaluate(measure.among) if measure.among else ends
                readings.append((member, Literal.of_number(len(ends))))
        return readings


def _passes(term: Term, conditions: Iterable[Condition]) -> bool:
    for condition in conditions:
        have, want = (t.magnitude if isinstance(t, Literal) else None for t in (term, condition.value))
        if want is None:
            outcome = "=" if term == condition.value and condition.comparison == "=" else "neither"
        else:
            outcome = "neither" if have is None else "<" if have < want else ">" if have > want else "="
        if outcome not in condition.comparison:
            return False
    return True
