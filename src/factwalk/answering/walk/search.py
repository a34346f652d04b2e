"""Grows plans from the starting points, one relation at a time, keeping the most promising."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from factwalk.answering.reading import Reading
from factwalk.answering.walk.drafts import Draft
from factwalk.answering.walk.hops import hops, qualifiers
from factwalk.answering.walk.joins import joins
from factwalk.answering.walk.operators import endings, operators
from factwalk.answering.walk.scoring import Scorer
from factwalk.answering.walk.similarity import Similarity
from factwalk.answering.walk.survey import Survey
from factwalk.graphs.base import Result
from factwalk.graphs.plans import Follow, Intersect, Reach, Start, Subtract
from factwalk.graphs.terms import Node
from factwalk.models.embedder import Embedder

# A draft this far behind the best of its round is not worth a query.
_MARGIN = 2.5
_MOST_NARROWINGS = 6


class Search:
    """Every draft that it has seen stays a candidate, so a dead end costs nothing but its turn."""

    def __init__(
        self, reading: Reading, starts: Sequence[Draft], survey: Survey, embedder: Embedder | None, beam: int
    ) -> None:
        self.reading = reading
        self.survey = survey
        self.similarity = Similarity(reading, embedder)
        self.scorer = Scorer(reading, self.similarity, starts)
        self._starts = [start for start in starts if start.members and not self._names_relation(start)]
        self._beam = beam
        self._seen: list[Draft] = []

    def begin(self) -> list[Draft]:
        return self.keep(self._starts)

    def propose(self, frontier: Iterable[Draft]) -> list[Draft]:
        """Each draft's next steps, the most promising first."""
        open_drafts = [draft for draft in frontier if self._has_more_to_do(draft)]
        drafts = [step for d in open_drafts for step in hops(d, self.reading, self.survey, self.similarity)]
        return sorted(drafts, key=self.scorer.promise, reverse=True)

    def keep(self, proposed: Sequence[Draft]) -> list[Draft]:
        """The best of `proposed`, after narrowing them by the question's other mentions, bounds and rankings."""
        self._seen += proposed
        kept = fresh = self._best(proposed, self.scorer.promise, self._beam)
        # A step that nothing names is still worth taking if it may arrive at another mention.
        fresh = fresh + self._best(
            [d for d in proposed if self._may_arrive(d)], self.scorer.promise, self._beam
        )
        for _ in range(_MOST_NARROWINGS):
            narrowed = [narrow for draft in fresh if draft.members for narrow in self._narrowings(draft)]
            fresh = self._best(narrowed, self.scorer.promise, self._beam)
            self._seen += fresh
            kept = kept + fresh
        self._seen += [reading for draft in kept for reading in qualifiers(draft, self.survey)]
        idle = [draft for draft in kept if any(step.idle for step in draft.steps)]
        going_on = [draft for draft in kept if draft.members and draft not in idle[1:]]
        return self._best(going_on, self.scorer.promise, self._beam)

    def finalists(self, count: int) -> list[Draft]:
        """The best answers seen, no two with the same result."""
        merit = self.scorer.promise if self.reading.wish == "whether" else self.scorer.score
        plausible = sorted(self._seen, key=merit, reverse=True)[: 8 * count]
        ended = [ending for draft in plausible for ending in endings(draft, self.reading, self.survey)]
        distinct: dict[object, Draft] = {}
        for draft in self._best(ended, self.scorer.score, 2 * count):
            distinct.setdefault(frozenset(self.survey.result(draft.program).terms), draft)
        return list(distinct.values())[:count]

    def _names_relation(self, start: Draft) -> bool:
        """A common word that is both a node and a relation nearby means the relation."""
        mention = start.mentions[0]
        if mention.firm or start.is_class or len(start.mentions) > 1 or not self.reading.names:
            return False
        token = self.reading.sentence.tokens[mention.span[-1]]
        spelled = (
            self.similarity.spelling(token.key, word) for label in self.survey.labels for word in label.words
        )
        return token.text.islower() and max(spelled, default=0.0) >= 0.7

    def _may_arrive(self, draft: Draft) -> bool:
        plan = draft.plan
        if not isinstance(plan, Follow) or not draft.hops or any(step.idle for step in draft.steps):
            return False
        others = (start for start in self._starts if start.origin and draft.used.isdisjoint(start.used))
        arrivals = (offer for start in others for offer in self.survey.offers(start.plan))
        return any(
            (offer.relation, offer.direction.reverse) == (plan.relation, plan.direction) for offer in arrivals
        )

    def _narrowings(self, draft: Draft) -> list[Draft]:
        context = (draft, self._starts, self.reading, self.survey)
        return [*joins(*context), *operators(*context)]

    def _has_more_to_do(self, draft: Draft) -> bool:
        unexplained = sum(1 - credit for credit in self.scorer.alignment(draft).credit.values())
        wants_kind = self.reading.wish in ("who", "where", "when", "topic") and self.scorer.wish(draft) < 0.4
        return draft.echoes or not draft.hops or unexplained > 0.45 or wants_kind

    def _best(self, drafts: Iterable[Draft], merit: Callable[[Draft], float], count: int) -> list[Draft]:
        """Runs the most promising drafts on the graph, and keeps those that differ."""
        found: dict[object, Draft] = {}
        leader = float("-inf")
        for draft in sorted(drafts, key=merit, reverse=True)[: 4 * count]:
            if merit(draft) < leader - _MARGIN or sum(bool(kept.members) for kept in found.values()) >= count:
                break
            if not (settled := self._settle(draft)):
                continue
            if settled.members:
                leader = max(leader, merit(settled))
            labels = tuple((hop.label, hop.direction) for hop in settled.hops)
            identity = settled.members if settled.complete and settled.members else settled.plan
            found.setdefault(
                (
                    identity,
                    settled.used,
                    labels,
                    type(settled.ending),
                    settled.steps[-1:] if settled.ending else (),
                ),
                settled,
            )
        return sorted(found.values(), key=merit, reverse=True)

    def _settle(self, draft: Draft) -> Draft | None:
        """The draft with its true members, or nothing if it is pointless."""
        if draft.settled:
            return draft
        plan = draft.plan
        result = self.survey.result(plan)
        if plain := _without_reach(draft):
            if self.survey.result(plain) == result and not self.reading.find("chain"):
                return None
        if self._is_needless(draft, result):
            return None
        if (
            isinstance(plan, Follow)
            and len(draft.hops) > 1
            and not draft.echoes
            and self._leaves_origin_out(draft)
        ):
            origin = Start(draft.origin)
            if (
                self.survey.result(Intersect(origin, plan)).terms
                if not result.complete
                else set(result.terms) & set(draft.origin)
            ):
                plan = Subtract(plan, origin)
                result = self.survey.result(plan)
                if not result.terms:
                    return None
        if not result.terms and not self._may_be_empty(draft):
            return None
        if isinstance(plan, Subtract) and result.complete and self.survey.result(plan.left) == result:
            draft = replace(draft, liberty=draft.liberty + 0.2)
        ending = draft.ending and replace(draft.ending, source=plan)
        return replace(
            draft, plan=plan, ending=ending, members=result.terms, settled=True, complete=result.complete
        )

    def _is_needless(self, draft: Draft, result: Result) -> bool:
        """A type or an exception that removes nothing only clutters the plan."""
        plan, mention = draft.plan, draft.mentions[-1]
        if (
            not isinstance(plan, Intersect | Subtract)
            or self.reading.wish == "whether"
            or len(draft.mentions) < 2
        ):
            return False
        if isinstance(plan, Subtract):
            stated = mention.firm and self.reading.cue_before(mention.span, "except", "not", reach=1)
            return (
                isinstance(plan.right, Start)
                and not stated
                and not self.survey.result(Intersect(plan.right, plan.left)).terms
            )
        return (
            not mention.terms
            and result.complete
            and self.survey.result(plan.left) == result
            and bool(self.survey.kinds(result.terms))
        )

    def _leaves_origin_out(self, draft: Draft) -> bool:
        """A path that comes back means the others, unless it is being counted or ranked."""
        whole_set = (
            self.reading.wish == "count" or self.reading.rankings or self.reading.find("sum", "average")
        )
        from_nodes = bool(draft.origin) and isinstance(draft.origin[0], Node)
        return from_nodes and (bool(self.reading.find("same")) or not whole_set)

    def _may_be_empty(self, draft: Draft) -> bool:
        """ "None" is an answer only if a clear condition led to it."""
        if self.reading.wish == "whether":
            return True
        return (
            not draft.echoes
            and all(m.firm or not m.terms for m in draft.mentions)
            and bool(draft.steps)
            and (bool(draft.operators) or any(m.firm for m in draft.mentions[1:]))
        )


def _without_reach(draft: Draft) -> Follow | Intersect | Subtract | None:
    """The same plan with its last transitive step taken once."""
    match draft.plan:
        case Reach(source, relation, direction):
            return Follow(source, relation, direction)
        case Intersect(right=Reach() as reach) | Subtract(right=Reach() as reach):
            return replace(draft.plan, right=Follow(reach.source, reach.relation, reach.direction))
    return None
