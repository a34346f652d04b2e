"""A graph seen through an overlay."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from factwalk.graphs import plans
from factwalk.graphs.base import EVERYTHING, Graph, Match, Offer, Origin, Result, Stats
from factwalk.graphs.batches import batches
from factwalk.graphs.catalogue import TableEntry
from factwalk.graphs.columns import NODES_AT_ONCE, ColumnCells, Handle, Handles, Use, Version
from factwalk.graphs.overlay.checks import hides_nothing, unmatched
from factwalk.graphs.overlay.config import Overlay, means
from factwalk.graphs.overlay.copies import NAME, CopiedNames
from factwalk.graphs.overlay.nodes import Masks, ShownNodes, hides_types
from factwalk.graphs.plans import Comparison, Condition, Direction, Follow, Plan, SetPlan, Start
from factwalk.graphs.terms import Fact, Kind, Literal, Node, Relation, Term
from factwalk.graphs.vocabulary import last_part
from factwalk.text import search_key

_Part = TypeVar("_Part")

# Takes the place of a hidden relation, key or type in a plan. No graph has it.
_NOTHING = "urn:factwalk:hidden"
_SOME = (Condition(Comparison.GREATER, Literal.of_number(0)),)
# Hidden values may fill the first places of a search.
_SPARE_MATCHES = 200
_NAMESAKES = 2000


class OverlaidGraph(Graph):
    """Passes each call on to `graph`, so plans still run where the data is. Closing it closes that graph.

    `version` stands for both the graph and the overlay, where the caller keeps one.
    """

    def __init__(self, graph: Graph, overlay: Overlay, version: Version | None = None) -> None:
        self.name, self.most_rows, self.curation = graph.name, graph.most_rows, graph.curation
        self._graph, self._given, self._version = graph, overlay, version
        tables = graph.tables() if overlay.hidden else ()
        # A column may be hidden by its header, which its relation need not spell.
        columns = [column for table in tables for column in table.columns]
        also = [c.relation for c in columns if overlay.hides(c.name) and not overlay.hides(c.relation)]
        self._overlay = overlay = replace(overlay, hidden=(*overlay.hidden, *dict.fromkeys(also)))
        self._copies = CopiedNames(tables, overlay)
        self._masks = Masks()
        self._remembered: ShownNodes | None = None
        self._typeless = hides_types(overlay)
        self._versions = WeakKeyDictionary[Version, Version]()

    @property
    def beneath(self) -> Graph:
        return self._graph

    @property
    def overlay(self) -> Overlay:
        return self._overlay

    @property
    def path(self) -> Path | None:
        """The store's file, where a run keeps its passages. None if they could show what is hidden."""
        return None if self._overlay.hidden else getattr(self._graph, "path", None)

    @contextmanager
    def snapshot(self) -> Iterator[Graph]:
        with self._graph.snapshot() as inner:
            view = OverlaidGraph(inner, self._given)
            view.name, view._masks, view._versions = self.name, self._masks, self._versions
            view._remembered = ShownNodes(inner, view._overlay, view._copies, self._masks)
            yield view

    def close(self) -> None:
        self._graph.close()

    def search(self, text: str, limit: int = 20) -> list[Match]:
        key = search_key(text)
        meant = [
            match
            for stored, other in self._synonyms()
            if key == search_key(other)
            for match in self._called(stored, other)
        ]
        found = self._graph.search(text, limit + (_SPARE_MATCHES if self._overlay.hidden else 0))
        best: dict[Term, Match] = {}
        for match in meant + self._matches(found):
            best.setdefault(match.term, match)
        return list(best.values())[:limit]

    def find(self, question: str, phrases: Sequence[str]) -> list[Match]:
        texts = [f" {search_key(text)} " for text in (question, *phrases)]
        meant = [
            match
            for stored, other in self._synonyms()
            if any(f" {search_key(other)} " in text for text in texts)
            for match in self._called(stored, other)
        ]
        return list(dict.fromkeys(meant + self._matches(self._graph.find(question, phrases))))

    def word_counts(self, words: Sequence[str]) -> Mapping[str, int]:
        counts = self._graph.word_counts(words)
        known = {word for _, other in self._synonyms() for word in search_key(other).split()}
        return {word: count + (word in known) for word, count in counts.items()}

    def nodes(self, ids: Sequence[str]) -> list[Node]:
        found = self._shown(self._graph.nodes([self._masks.real(id) for id in ids]))
        # An id that is a hidden value finds nothing.
        asked = set(ids)
        return [node for node in found if node.id in asked]

    def lookup(self, value: str) -> list[Node]:
        if not self._overlay.hidden:
            return self._shown(self._graph.lookup(value)) or super().lookup(value)
        if found := super().lookup(value):
            return found
        typed = [
            v for v in (Literal(value, Kind.NUMBER), Literal(value, Kind.DATE)) if v.magnitude is not None
        ]
        steps = self.relations(typed) if typed else []
        return list(dict.fromkeys(f.subject for step in steps for f in self.follow(typed, *step)))

    def relations(self, terms: Sequence[Term]) -> list[tuple[Relation, Direction]]:
        steps = self._graph.relations(self._stored(tuple(terms)))
        start = Start(tuple(terms))
        steps = [
            step for step in steps if not self._copies.has(step[0]) or self.facts(Follow(start, *step), 1)
        ]
        return [(self._worded(relation), way) for relation, way in steps if not self._overlay.hides(relation)]

    def follow(self, terms: Sequence[Term], relation: Relation, direction: Direction) -> list[Fact]:
        return self.facts(Follow(Start(tuple(terms)), relation, direction), EVERYTHING)

    def facts(self, step: Follow, limit: int = 10_000) -> list[Fact]:
        facts = self._graph.facts(self._stored(step), limit)
        nodes = self._nodes(_terms_of(facts))
        return [self._fact(fact, nodes) for fact in facts if not self._overlay.hides(fact.relation)]

    def evaluate(self, plan: Plan, limit: int = 10_000) -> Result:
        result = self._graph.evaluate(self._stored(plan), limit)
        nodes = self._nodes(result.terms)
        return replace(result, terms=tuple(_term(term, nodes) for term in result.terms))

    def offers(self, plan: SetPlan, samples: int = 3) -> list[Offer]:
        offers = self._graph.offers(self._stored(plan), samples)
        shown = (
            self._without_copies(plan, o, samples) for o in offers if not self._overlay.hides(o.relation)
        )
        offers = [offer for offer in shown if offer]
        nodes = self._nodes(_terms_of(fact for offer in offers for fact in offer.samples))
        return [
            replace(
                o, relation=self._worded(o.relation), samples=tuple(self._fact(f, nodes) for f in o.samples)
            )
            for o in offers
        ]

    def types(self) -> Mapping[str, int]:
        return {} if self._typeless else self._graph.types()

    def members(self, type: str) -> list[Node]:
        return [] if self._typeless else self._shown(self._graph.members(type))

    def all_nodes(self) -> list[Node]:
        return self._shown(self._graph.all_nodes())

    def tables(self) -> list[TableEntry]:
        tables = []
        for table in self._graph.tables():
            shown = [column for column in table.columns if not self._overlay.hides(column.relation)]
            worded = tuple(
                replace(c, aliases=(*self._overlay.aliases(Relation(c.relation, c.name)), *c.aliases))
                for c in shown
            )
            names = [column.name for column in shown]
            key = table.key if set(names) >= set(table.key) else ()
            naming = tuple(name for name in table.naming if name in names)
            tables.append(replace(table, columns=worded, key=key, naming=naming))
        return tables

    def uses(self) -> list[Use]:
        hides = self._overlay.hides
        return [
            replace(
                use,
                type="" if self._typeless else use.type,
                relation=self._worded(use.relation),
                targets={} if self._typeless else use.targets,
                qualifiers={key: kinds for key, kinds in use.qualifiers.items() if not hides(key)},
            )
            for use in self._graph.uses()
            if not hides(use.relation)
            and not (self._copies.has(use.relation) and use.type in self._copies.types)
        ]

    def handles(self, plan: SetPlan, limit: int) -> Handles:
        return self._graph.handles(self._stored(plan), limit)

    def subjects(self, relation: Relation, limit: int) -> Handles:
        found = self._graph.subjects(self._stored(relation), limit)
        return found._replace(rows=self._own(found.rows, relation))

    def nodes_at(self, handles: Sequence[Handle]) -> list[Node]:
        return self._shown(self._graph.nodes_at(handles))

    def column(
        self, rows: Sequence[Handle], relation: Relation, qualified: bool = False
    ) -> Iterator[ColumnCells]:
        for cells in self._graph.column(self._own(rows, relation), self._stored(relation), qualified):
            nodes = self._nodes(value for pairs in cells.qualifiers for _, value in pairs)
            yield replace(cells, qualifiers=[self._qualifiers(pairs, nodes) for pairs in cells.qualifiers])

    def version(self) -> Version:
        if self._version:
            return self._version
        inner = self._graph.version()
        shape = inner.shape and self._versions.setdefault(inner.shape, Version())
        return self._versions.setdefault(inner, Version(shape))

    def stats(self) -> Stats:
        stats = self._graph.stats()
        relations, edges, properties = dict(stats.relations), stats.edges, stats.properties
        for name, is_property in self._hidden_relations(stats).items():
            count = relations.pop(name, 0)
            # A relation that ends in both nodes and values is taken to be of its first kind.
            of_edges = max(count - properties, 0) if is_property else min(count, edges)
            edges, properties = edges - of_edges, properties - (count - of_edges)
        if copies := self._copies.count(self._graph):
            left = relations.pop(NAME.id, copies) - copies
            relations |= {NAME.id: left} if left else {}
            properties -= copies
        return Stats(stats.nodes, edges, properties, relations, {} if self._typeless else stats.types)

    def origins(self, facts: Sequence[Fact]) -> list[tuple[Origin, ...]]:
        found = self._graph.origins(facts)
        if not self._overlay.hidden:
            return found
        # A quote may state a hidden value beside the fact that it supports.
        return [tuple(origin._replace(quote="") for origin in origins) for origins in found]

    def advice(self) -> list[str]:
        overlay, notes = self._overlay, list(self._graph.advice())
        types = self._graph.types()
        notes += [
            f"The overlay names the nodes of the type {type!r}, which the graph does not have."
            for type in overlay.names
            if types and not any(means(type, other) for other in types)
        ]
        notes += [hides_nothing(name, self) for name in unmatched(self._graph, self._given)[0]]
        return notes + [
            f"The overlay gives synonyms for {stored!r}, which is no name or text value in the graph."
            for stored in overlay.synonyms
            if not self._called(stored, stored)
        ]

    def shown_nodes(self, ids: Sequence[str]) -> dict[str, Node]:
        """How the nodes with these stored ids are shown."""
        found = self._graph.nodes(ids)
        return dict(zip((node.id for node in found), self._shown(found), strict=True))

    def stored_id(self, id: str) -> str:
        return self._masks.real(id)

    def is_copy(self, relation: Relation, types: Iterable[str]) -> bool:
        """Whether such a fact about a node of these types only repeats a hidden value."""
        return self._copies.has(relation) and not self._copies.types.isdisjoint(types)

    def _own(self, rows: Sequence[Handle], relation: Relation) -> Sequence[Handle]:
        """The rows whose facts of this relation are no copies."""
        if not self._copies.has(relation):
            return rows
        nodes = self._graph.nodes_at(rows)
        return [row for row, node in zip(rows, nodes, strict=True) if not self.is_copy(relation, node.types)]

    def _without_copies(self, plan: SetPlan, offer: Offer, samples: int) -> Offer | None:
        if not self._copies.has(offer.relation):
            return offer
        facts = self._graph.facts(self._stored(Follow(plan, offer.relation, offer.direction)), _NAMESAKES)
        count = len(facts)
        return (
            Offer(offer.relation, offer.direction, count, tuple(facts[:samples]), count < _NAMESAKES)
            if facts
            else None
        )

    def _hidden_relations(self, stats: Stats) -> dict[str, bool]:
        """The name of each hidden relation, and whether it ends in values. Statistics have only names."""
        hidden = self._overlay.hidden
        found = {name: True for name in stats.relations if self._overlay.hides(name)}
        unseen = {name for name in hidden if last_part(name) != name or any(means(name, n) for n in found)}
        for plan in chain(map(plans.OfType, stats.types), self._batches()) if unseen else ():
            for offer in self._graph.offers(plan, 1):
                if offer.samples and self._overlay.hides(offer.relation):
                    found[str(offer.relation)] = isinstance(offer.samples[0].object, Literal)
                    unseen = {name for name in unseen if not means(name, offer.relation)}
            if not unseen:
                break
        return found

    def _batches(self) -> Iterator[SetPlan]:
        for some in batches(self._graph.all_nodes(), NODES_AT_ONCE):
            yield Start(tuple(some))

    def _synonyms(self) -> Iterator[tuple[str, str]]:
        return ((stored, other) for stored, others in self._overlay.synonyms.items() for other in others)

    def _called(self, stored: str, other: str) -> list[Match]:
        """What has the name or value `stored`, as found by the text `other`."""
        found = [
            m for m in self._graph.search(stored, _SPARE_MATCHES) if search_key(m.text) == search_key(stored)
        ]
        return [Match(match.term, other) for match in self._matches(found)]

    def _matches(self, found: Sequence[Match]) -> list[Match]:
        """Without what only a hidden property says. A value that names a node is found as that node."""
        values, naming = self._uses([match.term for match in found if isinstance(match.term, Literal)])
        nodes = self._nodes([*(match.term for match in found), *(fact.subject for fact in naming)])
        matches = []
        for match in found:
            if isinstance(match.term, Node):
                if not nodes.conceals(match.term, match.text):
                    matches.append(Match(nodes[match.term], match.text))
                continue
            owners = [nodes[fact.subject] for fact in naming if fact.object == match.term]
            matches += [Match(owner, match.text) for owner in owners if owner.name == match.text]
            if match.term in values or any(owner.name != match.text for owner in owners):
                matches.append(match)
        return matches

    def _uses(self, literals: Sequence[Literal]) -> tuple[set[Term], list[Fact]]:
        """Those that an ordinary, visible property has, and the facts of the name properties."""
        overlay, start = self._overlay, Start(tuple(dict.fromkeys(literals)))
        if not literals or not (overlay.hidden or overlay.names):
            return set(literals), []
        keys = [key for properties in overlay.names.values() for key in properties]
        visible = [r for r, _ in self._graph.relations(start.terms) if not overlay.hides(r)]
        names = [relation for relation in visible if any(means(key, relation) for key in keys)]
        steps = (self._stored(Follow(start, r, Direction.IN)) for r in names)
        naming = [fact for step in steps for fact in self._graph.facts(step, _NAMESAKES)]
        degrees = (plans.Degree(r, Direction.IN) for r in visible if r not in names)
        held = [self._stored(plans.Filter(start, degree, _SOME)) for degree in degrees]
        return set(self._graph.evaluate(plans.united(held)).terms if held else ()), naming

    def _nodes(self, terms: Iterable[Term]) -> ShownNodes:
        nodes = self._remembered or ShownNodes(self._graph, self._overlay, self._copies, self._masks)
        nodes.load(term for term in terms if isinstance(term, Node))
        return nodes

    def _shown(self, found: Iterable[Node]) -> list[Node]:
        nodes = self._nodes(found := list(found))
        return [nodes[node] for node in found]

    def _worded(self, relation: Relation) -> Relation:
        given = list(self._overlay.aliases(relation))
        aliases = tuple(dict.fromkeys([*given, *relation.aliases]))
        return replace(relation, aliases=aliases, wording=given[0] if given else relation.wording)

    def _fact(self, fact: Fact, nodes: ShownNodes) -> Fact:
        qualifiers = self._qualifiers(fact.qualifiers, nodes)
        return Fact(
            nodes[fact.subject], self._worded(fact.relation), _term(fact.object, nodes), qualifiers, fact.id
        )

    def _qualifiers(
        self, pairs: Iterable[tuple[str, Term]], nodes: ShownNodes
    ) -> tuple[tuple[str, Term], ...]:
        return tuple((key, _term(value, nodes)) for key, value in pairs if not self._overlay.hides(key))

    def _stored(self, part: _Part) -> _Part:
        """A plan, or a part of one, as the graph beneath knows it. What is hidden leads nowhere."""
        hides, new = self._overlay.hides, dict[str, Any]()
        match part:
            case tuple():
                return tuple(map(self._stored, part))  # type: ignore[return-value]
            case Literal():
                return part
            case Node():
                new["id"] = self._masks.real(part.id)
            case Relation() if hides(part):
                new = {"id": _NOTHING, "name": ""}
            case plans.OfType() if self._typeless and all(part.type != t.type for t in self._graph.tables()):
                new["type"] = _NOTHING
            case plans.EdgeValue() | plans.Qualifier() if hides(part.key):
                new["key"] = _NOTHING
            case Follow():
                new["where"] = tuple((_NOTHING if hides(k) else k, self._stored(c)) for k, c in part.where)
        if not is_dataclass(part) or isinstance(part, type):
            return part
        parts = {f.name: self._stored(getattr(part, f.name)) for f in fields(part)}
        return cast(_Part, self._copies.avoided(replace(part, **(parts | new))))


def _term(term: Term, nodes: ShownNodes) -> Term:
    return nodes[term] if isinstance(term, Node) else term


def _terms_of(facts: Iterable[Fact]) -> Iterator[Term]:
    return (t for fact in facts for t in (fact.subject, fact.object, *(v for _, v in fact.qualifiers)))
