"""A graph with its corrections."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from factwalk.errors import ServiceError
from factwalk.graphs import evaluator, plans
from factwalk.graphs.base import EVERYTHING, Graph, Match, Offer, Origin, Result, Stats
from factwalk.graphs.catalogue import TableEntry
from factwalk.graphs.columns import ColumnCells, Handle, Handles, Use, Version
from factwalk.graphs.curation import tallies
from factwalk.graphs.curation.patch import Patch
from factwalk.graphs.evidence import near_ends
from factwalk.graphs.plans import Direction, Follow, Plan, SetPlan, Start
from factwalk.graphs.terms import Fact, Literal, Node, Relation, Term
from factwalk.text import search_key, words


class CorrectedGraph(Graph):
    """A plan that meets no correction runs where the data is. From a step that meets one, it runs here."""

    def __init__(self, graph: Graph, patch: Patch, version: Version) -> None:
        self.name, self.most_rows = graph.name, graph.most_rows
        self._graph, self._patch, self._version = graph, patch, version
        self._altered: dict[Plan, bool] = {}

    @property
    def path(self) -> Path | None:
        return getattr(self._graph, "path", None)

    def version(self) -> Version:
        return self._version

    def search(self, text: str, limit: int = 20) -> list[Match]:
        stored, key = self._matches(self._graph.search(text, limit)), search_key(text)
        added = [m for m in self._patch.additions.search(text, limit) if m not in stored]
        asked = set(key.split())
        # What has all the words goes before the stored matches that lack some.
        ranked = sorted(
            stored + added, key=lambda m: (search_key(m.text) != key, not asked <= {*words(m.text)})
        )
        return ranked[:limit]

    def find(self, question: str, phrases: Sequence[str]) -> list[Match]:
        stored = self._matches(self._graph.find(question, phrases))
        return list(dict.fromkeys(stored + self._patch.additions.search(question, 50)))

    def word_counts(self, asked: Sequence[str]) -> Mapping[str, int]:
        patch = self._patch
        texts = chain((fact.object for fact in patch.added), patch.new.values())
        added = {word for text in texts for word in words(str(text))}
        return {word: count + (word in added) for word, count in self._graph.word_counts(asked).items()}

    def nodes(self, ids: Sequence[str]) -> list[Node]:
        new = self._patch.new
        found = new | {node.id: node for node in self._graph.nodes([id for id in ids if id not in new])}
        return [self._patch.node(found[id]) for id in ids if id in found]

    def lookup(self, value: str) -> list[Node]:
        patch = self._patch
        found = [patch.node(node) for node in self._graph.lookup(value)]
        lost = {fact.subject for fact in patch.removed if str(fact.object) == value}
        found = [node for node in found if node not in lost or value in (node.id, node.name)]
        found += [f.subject for f in patch.added if isinstance(f.object, Literal) and f.object.text == value]
        found += [node for node in patch.new.values() if value in (node.id, node.name)]
        return list(dict.fromkeys(found))

    def relations(self, terms: Sequence[Term]) -> list[tuple[Relation, Direction]]:
        given = set(terms)
        steps = self._graph.relations(self._stored(terms)) + [
            (fact.relation, way)
            for fact in self._patch.added
            for way in self._ways(fact.relation)
            if not given.isdisjoint(near_ends(fact, way))
        ]
        return [
            step
            for step in dict.fromkeys(steps)
            if given.isdisjoint(self._patch.ends(*step)) or self._step(Follow(Start(tuple(terms)), *step), 1)
        ]

    def follow(self, terms: Sequence[Term], relation: Relation, direction: Direction) -> list[Fact]:
        given, patch = set(terms), self._patch
        stored = self._graph.follow(self._stored(terms), relation, direction)
        added = [f for f in patch.added if f.relation == relation and given & {*near_ends(f, direction)}]
        return [patch.shown(fact) for fact in stored if not patch.drops(fact)] + added

    def facts(self, step: Follow, limit: int = 10_000) -> list[Fact]:
        if self.alters(step):
            return self._step(step, limit)
        return list(map(self._patch.shown, self._graph.facts(step, limit)))

    def evaluate(self, plan: Plan, limit: int = 10_000) -> Result:
        if self.alters(plan):
            return _CorrectedEvaluation(self).result(plan, limit)
        result = self._graph.evaluate(plan, limit)
        return replace(result, terms=tuple(map(self._patch.term, result.terms)))

    def offers(self, plan: SetPlan, samples: int = 3) -> list[Offer]:
        patch = self._patch
        stored, met = self._meeting(plan, _ends(patch.facts))
        offers = {(o.relation, o.direction): o for o in self._graph.offers(stored, samples)}
        changed = set()
        for fact in patch.facts:
            for way in self._ways(fact.relation):
                if not met.isdisjoint(near_ends(fact, way)):
                    offer = offers.get((fact.relation, way)) or Offer(fact.relation, way, 0, ())
                    offers[fact.relation, way] = replace(offer, count=offer.count + patch.gain([fact]))
                    changed.add((fact.relation, way))
        shown = []
        for step, offer in offers.items():
            facts = [patch.shown(fact) for fact in offer.samples]
            if step in changed and samples:
                facts = _varied(self._step(Follow(plan, *step), 20 * samples), step[1], met)[:samples]
            shown += [replace(offer, samples=tuple(facts))] if offer.count > 0 else []
        return shown

    def types(self) -> Mapping[str, int]:
        added = Counter(type for node in self._patch.new.values() for type in node.types)
        return dict(Counter(self._graph.types()) + added)

    def members(self, type: str) -> Iterable[Node]:
        added = (node for node in self._patch.new.values() if type in node.types)
        return map(self._patch.node, chain(self._graph.members(type), added))

    def all_nodes(self) -> Iterable[Node]:
        return map(self._patch.node, chain(self._graph.all_nodes(), self._patch.new.values()))

    def tables(self) -> list[TableEntry]:
        return [tallies.table(table, self._patch) for table in self._graph.tables()]

    def uses(self) -> list[Use]:
        return tallies.uses(self._graph.uses(), self._patch, self)

    def stats(self) -> Stats:
        stats, shown = self._graph.stats(), self._graph.types()
        # Statistics count a run's bookkeeping too.
        unshown = {type: count for type, count in stats.types.items() if type not in shown}
        return replace(tallies.stats(stats, self._patch), types={**self.types(), **unshown})

    def handles(self, plan: SetPlan, limit: int) -> Handles:
        new = list(self._patch.new.values())
        stored, met = self._meeting(plan, new)
        rows, cut = self._graph.handles(stored, limit)
        found = Handles.first([*rows, *(node for node in new if node in met)], limit)
        return found._replace(cut=cut or found.cut)

    def subjects(self, relation: Relation, limit: int) -> Handles:
        rows, cut = self._graph.subjects(relation, limit)
        added = self._handles_of(fact.subject for fact in self._patch.added if fact.relation == relation)
        found = Handles.first(list(dict.fromkeys([*rows, *added.values()])), limit)
        return found._replace(cut=cut or found.cut)

    def nodes_at(self, handles: Sequence[Handle]) -> list[Node]:
        new = {handle: handle for handle in self._patch.new.values()}
        stored = [handle for handle in handles if handle not in new]
        nodes: dict[Handle, Node] = dict(zip(stored, self._graph.nodes_at(stored), strict=True)) | new
        return [self._patch.node(nodes[handle]) for handle in handles]

    def column(
        self, rows: Sequence[Handle], relation: Relation, qualified: bool = False
    ) -> Iterator[ColumnCells]:
        own = self._handles_of([*self._patch.ends(relation, Direction.OUT), *self._patch.new.values()])
        here = set(own.values()).intersection(rows)
        yield from self._graph.column(
            [r for r in rows if r not in here] if here else rows, relation, qualified
        )
        if facts := self.follow([node for node in own if own[node] in here], relation, Direction.OUT):
            ends = self._handles_of(fact.object for fact in facts)
            yield ColumnCells(
                [own[fact.subject] for fact in facts],
                [ends.get(fact.object, str(fact.object)) for fact in facts],
                [fact.qualifiers for fact in facts] if qualified else (),
            )

    def origins(self, facts: Sequence[Fact]) -> list[tuple[Origin, ...]]:
        added = self._patch.added
        stored = iter(self._graph.origins([fact for fact in facts if fact not in added]))
        return [(added[fact],) if fact in added else next(stored) for fact in facts]

    def advice(self) -> list[str]:
        return self._graph.advice() + [
            f"Correction {number} names a node that the graph no longer has. See `factwalk corrections`."
            for number in sorted(self._patch.waiting)
        ]

    def alters(self, plan: Plan) -> bool:
        """Whether the corrections can change what the plan gives."""
        if plan not in self._altered:
            self._altered[plan] = self._alters(plan)
        return self._altered[plan]

    def spoilers(self, step: Follow | plans.Filter | plans.Top) -> Start | None:
        """The corrected nodes in a step's source, if the step is as stored for all the other members."""
        if isinstance(getattr(step, "measure", None), plans.EdgeValue) or isinstance(step.source, Start):
            return None
        if not self.alters(step) or self.alters(step.source):
            return None
        _, met = self._meeting(step.source, _ends(self._patch.facts))
        few = Start(tuple(term for term in met if isinstance(term, Node)))
        return None if self.alters(replace(step, source=plans.Subtract(step.source, few))) else few

    def _alters(self, plan: Plan) -> bool:
        patch = self._patch
        match plan:
            case Start():
                return not patch.terms.isdisjoint(plan.terms)
            case plans.OfType():
                return any(plan.type in node.types for node in patch.new.values())
            case Follow():
                if self.alters(plan.source) or (plan.target and self.alters(plan.target)):
                    return True
                return bool(self._meeting(plan.source, patch.ends(plan.relation, plan.direction))[1])
            case plans.Reach():
                step = Follow(plans.Unite(plan.source, plan), plan.relation, plan.direction)
                ends = patch.ends(plan.relation, plan.direction)
                return self.alters(plan.source) or bool(self._stored_among(ends, step.source))
            case plans.Intersect() | plans.Unite() | plans.Subtract():
                return self.alters(plan.left) or self.alters(plan.right)
        match getattr(plan, "measure", None):
            case plans.Property(relation):
                return self.alters(Follow(plan.source, relation))
            case plans.Degree() as degree:
                return self.alters(plans.step_of(plan.source, degree))
            case plans.Subtotal() as part:
                return self.alters(Follow(plans.step_of(plan.source, part), part.of.relation))
        return self.alters(plan.source)

    def _meeting(self, plan: SetPlan, terms: Sequence[Term]) -> tuple[SetPlan, set[Term]]:
        """A plan that gives the same members in the stored graph, and which of `terms` are members."""
        if isinstance(plan, plans.OfType):
            return plan, {term for term in terms if isinstance(term, Node) and plan.type in term.types}
        if not (isinstance(plan, Start) or self.alters(plan)):
            return plan, self._stored_among(terms, plan)
        members = plan.terms if isinstance(plan, Start) else _CorrectedEvaluation(self).members(plan)
        return Start(tuple(self._stored(members))), set(members).intersection(terms)

    def _stored_among(self, terms: Sequence[Term], plan: SetPlan) -> set[Term]:
        both = plans.Intersect(Start(tuple(self._stored(terms))), plan)
        return set(self._graph.evaluate(both, EVERYTHING).terms) if terms else set()

    def _step(self, step: Follow, limit: int) -> list[Fact]:
        """The stored facts and the changes are found apart, so that a hub is not read for a few of them."""
        patch, way = self._patch, step.direction
        added = [fact for fact in patch.added if fact.relation == step.relation and not step.where]
        ends = _ends(added)
        source, near = self._meeting(step.source, ends)
        target, far = self._meeting(step.target, ends) if step.target else (None, set(ends))
        stored = self._graph.facts(replace(step, source=source, target=target), limit + len(patch.removed))
        crossed = [
            fact
            for fact in added
            if any(a in near and b in far for a, b in zip(*_both_ends(fact, way), strict=True))
        ]
        return [*crossed, *(patch.shown(fact) for fact in stored if not patch.drops(fact))][:limit]

    def _ways(self, relation: Relation) -> tuple[Direction, ...]:
        return (Direction.BOTH,) if relation in self._patch.undirected else (Direction.OUT, Direction.IN)

    def _stored(self, terms: Iterable[Term]) -> list[Term]:
        return [term for term in terms if not (isinstance(term, Node) and term.id in self._patch.new)]

    def _handles_of(self, terms: Iterable[Term]) -> dict[Term, Handle]:
        nodes = [term for term in dict.fromkeys(terms) if isinstance(term, Node)]
        stored = self._stored(nodes)
        rows = self._graph.handles(Start(tuple(stored)), len(stored)).rows if stored else []
        found: dict[Term, Handle] = {node: node for node in nodes if node.id in self._patch.new}
        return found | dict(zip(self._graph.nodes_at(rows), rows, strict=True))

    def _matches(self, found: Sequence[Match]) -> list[Match]:
        """Without the values that no fact has any longer, and the names that were wrong."""
        patch = self._patch
        return [
            Match(patch.term(match.term), match.text)
            for match in found
            if not (match.text == str(match.term) != str(patch.term(match.term)))
            and (match.term not in patch.terms or self.relations([match.term]))
        ]


class _CorrectedEvaluation(evaluator.Evaluation):
    def __init__(self, graph: CorrectedGraph) -> None:
        super().__init__(graph)
        self._corrected = graph

    def _members(self, plan: SetPlan) -> Iterable[Term]:
        graph = self._corrected
        if isinstance(plan, Follow | plans.Filter | plans.Top) and (few := graph.spoilers(plan)):
            # The others are dealt with where the data is, and then the two parts are put together.
            others = self.members(replace(plan, source=plans.Subtract(plan.source, few)))
            if isinstance(plan, plans.Top):
                return super()._members(replace(plan, source=Start((*others, *few.terms))))
            return [*others, *super()._members(replace(plan, source=few))]
        if graph.alters(plan):
            return super()._members(plan)
        if not (result := graph.evaluate(plan, graph.most_rows)).complete:
            raise ServiceError(
                f"This needs a corrected fact among more than {graph.most_rows:,} others of {graph.name}, "
                "which cannot all be read. Ask about fewer things, or mend the fact in the graph itself."
            )
        return result.terms


def _ends(facts: Iterable[Fact]) -> list[Term]:
    return [end for fact in facts for end in (fact.subject, fact.object)]


def _both_ends(fact: Fact, direction: Direction) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    """The near ends, and the far end of each."""
    near = near_ends(fact, direction)
    return near, near[::-1] if direction is Direction.BOTH else near_ends(fact, direction.reverse)


def _varied(facts: Sequence[Fact], direction: Direction, near: set[Term]) -> list[Fact]:
    """One fact for each far end."""
    by_end: dict[Term, Fact] = {}
    for fact in facts:
        leaves_subject = fact.subject in near if direction is Direction.BOTH else direction is Direction.OUT
        by_end.setdefault(fact.object if leaves_subject else fact.subject, fact)
    return list(by_end.values())
