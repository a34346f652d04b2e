"""Grows plans from the starting points, one relation at a time, keeping the most promising."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from factwalk.answering.reading import Reading
from factwalk.answering.walk.drafts import Draft
from factwalk.answering.walk.endings import endings
from factwalk.answering.walk.flags import flagged
from factwalk.answering.walk.hops import hops, qualifiers
from factwalk.answering.walk.joins import joins
from factwalk.answering.walk.labels import is_text
from factwalk.answering.walk.operators import operators
from factwalk.answering.walk.scoring import Scorer
from factwalk.answering.walk.settling import settle
from factwalk.answering.walk.similarity import Similarity
from factwalk.answering.walk.survey import Survey
from factwalk.graphs.plans import Follow
from factwalk.graphs.terms import Node
from factwalk.models.embedder import Embedder

# A draft this far behind the best of its round is not worth a query.
_MARGIN = 2.5
_MOST_NARROWINGS = 6
# A poorer match may narrow a plan, but not start one.
_FAINT = 0.55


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
        """A type or a common word is where to start only if there is no name, or the name is ruled out."""
        named = [start for start in self._starts if start.origin and start.mentions[0].firm]
        if not named or self.reading.find("not", "except", "than", ">", "<"):
            return self.keep(self._starts)
        common = [
            start
            for start in self._starts
            if start.origin and start not in named and start.mentions[0].quality > _FAINT
        ]
        return self.keep(named + [replace(start, liberty=start.liberty + 0.4) for start in common])

    def propose(self, frontier: Sequence[Draft]) -> list[Draft]:
        """Each draft's next steps, the most promising first; none once the best draft is complete."""
        if not frontier or not self._has_more_to_do(max(frontier, key=self.scorer.score)):
            return []
        open_drafts = [draft for draft in frontier if self._has_more_to_do(draft)]
        drafts = [step for d in open_drafts for step in hops(d, self.reading, self.survey, self.similarity)]
        return sorted(drafts, key=self.scorer.promise, reverse=True)

    def keep(self, proposed: Sequence[Draft]) -> list[Draft]:
        """The best of `proposed`, narrowed by the question's other mentions, bounds and rankings."""
        self._seen += proposed
        proposed = [draft for draft in proposed if not _reaches_owner(draft)]
        kept = fresh = self._best(proposed, self.scorer.promise, self._beam)
        # A step that nothing names is still worth taking if it may arrive at another mention.
        arriving = [draft for draft in proposed if self._may_arrive(draft)]
        fresh = fresh + self._best(arriving, self.scorer.promise, self._beam)
        for _ in range(_MOST_NARROWINGS):
            narrowed = [narrow for draft in fresh if draft.members for narrow in self._narrowings(draft)]
            narrowed += self._flagged(fresh)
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
        last = mention.span[-1]
        likeness = (
            self.similarity.literally(last, word) for label in self.survey.labels for word in label.words
        )
        return mention.text.islower() and max(likeness, default=0.0) >= 0.7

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
        narrowed = [*joins(*context), *operators(*context)]
        return narrowed + [
            ranked for column in self._columns(draft) for ranked in operators(column, *context[1:])
        ]

    def _flagged(self, drafts: Sequence[Draft]) -> list[Draft]:
        """Finding yes-or-no columns costs a query for each draft, so a word must be left for one."""
        leader = max(drafts, key=self.scorer.score, default=None)
        if not leader or not (self._has_more_to_do(leader) or self.reading.find("state")):
            return []
        open_drafts = [draft for draft in drafts if draft.members]
        return [kept for draft in open_drafts for kept in flagged(draft, self.reading, self.survey)]

    def _columns(self, draft: Draft) -> list[Draft]:
        """In "which town has the most …", the towns are ranked before single rows crowd them out."""
        if not (draft.is_class and not draft.steps and self.reading.rankings):
            return []
        named = [
            settle(column, self.reading, self.survey)
            for column in hops(draft, self.reading, self.survey, self.similarity)
            if is_text(column.members[0])
            and max(self.scorer.alignment(column).focus, self.scorer.wish(column)) > 0.8
        ]
        return [column for column in named if column]

    def _has_more_to_do(self, draft: Draft) -> bool:
        unexplained = sum(1 - credit for credit in self.scorer.alignment(draft).credit.values())
        wants_kind = self.reading.wish in ("who", "where", "when", "topic") and self.scorer.wish(draft) < 0.4
        wants_kind = wants_kind or bool(self.reading.sought and self.scorer.wish(draft) < 1)
        return draft.echoes or not draft.hops or unexplained > 0.45 or wants_kind

    def _best(self, drafts: Iterable[Draft], merit: Callable[[Draft], float], count: int) -> list[Draft]:
        """Runs the most promising drafts on the graph, and keeps those that differ."""
        found: dict[object, Draft] = {}
        leader = float("-inf")
        for draft in sorted(drafts, key=merit, reverse=True)[: 4 * count]:
            if merit(draft) < leader - _MARGIN or sum(bool(kept.members) for kept in found.values()) >= count:
                break
            if not (settled := settle(draft, self.reading, self.survey)):
                continue
            if settled.members:
                leader = max(leader, merit(settled))
            found.setdefault(_identity(settled), settled)
        return sorted(found.values(), key=merit, reverse=True)


def _reaches_owner(draft: Draft) -> bool:
    """From a code to the one node that has it. That node is a start of its own, and goes on from there."""
    by_value = bool(draft.origin) and not isinstance(draft.origin[0], Node) and draft.mentions[0].whole
    return by_value and [hop.facts for hop in draft.hops] == [1]


def _identity(draft: Draft) -> object:
    """Drafts are alike if they reach the same members by the same steps from the same words."""
    members = draft.members if draft.complete and draft.members else draft.plan
    route = tuple((hop.label, hop.direction) for hop in draft.hops)
    return members, draft.used, route, draft.ending and (type(draft.ending), draft.steps[-1:])
