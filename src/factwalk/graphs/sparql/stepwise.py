"""An endpoint that is sent only flat queries, one step of a plan at a time."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace

from factwalk.graphs import plans
from factwalk.graphs.base import Offer, Result
from factwalk.graphs.evaluator import Hop
from factwalk.graphs.plans import Direction, Follow, Plan, SetPlan
from factwalk.graphs.sparql.facts import Triple
from factwalk.graphs.sparql.graph import LOOKUP_LIMIT, Session, SparqlGraph
from factwalk.graphs.sparql.neighbours import Neighbours, term_order
from factwalk.graphs.sparql.offers import Step, Tally, shown_steps
from factwalk.graphs.sparql.steps import Steps
from factwalk.graphs.sparql.syntax import Rdf
from factwalk.graphs.terms import Fact, Literal, Node, Term


class StepwiseGraph(SparqlGraph):
    """For a server that gets nested queries wrong, or reads too much for them."""

    _steps: Steps | None = None
    # The most facts that the server is asked to count.
    most_counted = 10_000_000

    def _new_steps(self, session: Session) -> Steps:
        return Steps(Neighbours(session.catalog))

    def steps(self, session: Session | None = None) -> Steps:
        session = session or self.session()
        if not self._question:
            return self._new_steps(session)
        if not self._steps:
            self._steps = self._new_steps(session)
        return self._steps

    def evaluate(self, plan: Plan, limit: int = 10_000) -> Result:
        steps = self.steps()
        if isinstance(plan, plans.Count) and (counted := self._counted(steps, plan.source)):
            return counted
        if isinstance(plan, plans.Exists) and _passed_early(steps, plan.source):
            return Result((plans.YES,))
        result, cut = steps.tried(lambda: steps.result(plan, limit))
        # More facts would not undo a yes, unless they are what a set is defined to lack.
        settled = result.terms == (plans.YES,) and isinstance(plan, plans.Exists) and only_grows(plan.source)
        return Result(tuple(steps.neighbours.named(result.terms)), result.complete and (settled or not cut))

    def _counted(self, steps: Steps, plan: SetPlan) -> Result | None:
        """The subjects that point at a few nodes may be too many to fetch, but not to count."""
        if not isinstance(plan, Follow) or plan != Follow(plan.source, plan.relation, Direction.IN):
            return None
        neighbours = steps.neighbours
        ends, cut = steps.tried(lambda: steps.members(plan.source))
        nodes = all(isinstance(end, Node) for end in ends) and len(ends) <= neighbours.terms_at_once
        if cut or not nodes or not neighbours.lacking(ends, (plan.relation.id, Direction.IN)):
            return None
        if not (listing := next(neighbours.listings(ends, "?o"), None)):
            return None
        edges = f"{listing} {neighbours.catalog.edge('?s', plan.relation.id, '?o')}"
        count = self._endpoint.count(f"{{ SELECT DISTINCT ?s {{ {edges} }} LIMIT {self.most_counted} }}")
        return Result((Literal.of_number(count),), count < self.most_counted)

    def _owners(self, literals: Sequence[Literal]) -> list[Rdf]:
        neighbours = self.steps().neighbours
        neighbours.survey(literals, Direction.IN, LOOKUP_LIMIT)
        return [triple[0] for triples in neighbours.around(literals).values() for triple in triples]

    def facts(self, step: Follow, limit: int = 10_000) -> list[Fact]:
        steps = self.steps()

        def order(hop: Hop) -> tuple[object, ...]:
            ends = hop[1].subject, hop[1].object
            return tuple(map(term_order, ends[::-1] if step.direction is Direction.IN else ends))

        hops: list[Hop] = []
        if step.direction is Direction.BOTH or step.target or isinstance(step.source, plans.Start):
            hops = steps.followed(step)
        else:
            # Facts come in the order of their near ends, so the first members may give all that is asked for.
            for some in steps.parts(step.source):
                hops += steps.followed(replace(step, source=some))
                if len(hops) >= limit:
                    break
        hops = sorted(hops, key=order)
        # A fact that is crossed both ways has two hops.
        first = (
            hops if step.where else steps.described(hops[: limit * (1 + (step.direction is Direction.BOTH))])
        )
        return list(dict.fromkeys(fact for _, fact, _ in first))[:limit]

    def _offers(self, session: Session, plan: SetPlan, samples: int) -> list[Offer]:
        steps = self.steps(session)
        members, cut = steps.tried(
            lambda: plan.terms if isinstance(plan, plans.Start) else steps.members(plan)
        )
        members, neighbours = sorted(set(members), key=term_order), steps.neighbours
        counted = self._survey(steps, members, samples)
        around, shown = neighbours.around(members), shown_steps(neighbours.catalog, counted)
        chosen = {step: first_triples(around[step], step[1], samples) for step in shown}
        triples = [triple for some in chosen.values() for triple in some]
        facts = dict(zip(triples, neighbours.samples(triples), strict=True))
        return [
            Offer(
                relation,
                step[1],
                counted[step].triples + counted[step].parallel,
                tuple(dict.fromkeys(fact for triple in chosen[step] for fact in facts[triple][:1])),
                counted[step].complete and not cut,
            )
            for step, relation in shown.items()
            if chosen[step] or not samples
        ]

    @abstractmethod
    def _survey(self, steps: Steps, members: Sequence[Term], samples: int) -> Mapping[Step, Tally]:
        """Count the members' steps, and fetch enough of each for its samples."""


def first_triples(triples: Sequence[Triple], way: Direction, count: int) -> list[Triple]:
    """The first that have different far ends."""
    by_end: dict[str, Triple] = {}
    for triple in triples:
        if len(by_end) >= count:
            break
        end = triple[2 if way is Direction.OUT else 0]
        by_end.setdefault(f"{end.kind} {end.datatype} {end.value}", triple)
    return list(by_end.values())


def _passed_early(steps: Steps, plan: SetPlan) -> bool:
    """Whether one of a large set's first members passes a filter, which spares reading the others."""
    if not isinstance(plan, plans.Filter) or not isinstance(plan.measure, plans.Degree):
        return False
    parts, cut = steps.tried(lambda: steps.parts(plan.source))
    if cut or len(parts) < 2:
        return False
    passed, cut = steps.tried(lambda: steps.members(replace(plan, source=parts[0])))
    return bool(passed) and not cut


def only_grows(plan: Plan) -> bool:
    """Whether more facts could only add members."""
    match plan:
        case plans.Intersect() | plans.Unite():
            return only_grows(plan.left) and only_grows(plan.right)
        case Follow():
            return only_grows(plan.source) and (plan.target is None or only_grows(plan.target))
        case plans.Reach():
            return only_grows(plan.source)
    return isinstance(plan, plans.Start | plans.OfType)
