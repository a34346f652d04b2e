"""What a list of corrections comes to on one state of a graph."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from factwalk.graphs import vocabulary
from factwalk.graphs.base import EVERYTHING, Graph, Origin
from factwalk.graphs.catalogue import TableEntry
from factwalk.graphs.curation.entries import Correction, CorrectionAction
from factwalk.graphs.curation.references import Reference, referent
from factwalk.graphs.evidence import far_end, near_ends
from factwalk.graphs.memory import MemoryGraph
from factwalk.graphs.overlay.copies import NAME
from factwalk.graphs.plans import Direction, Follow, Start
from factwalk.graphs.terms import Fact, Kind, Literal, Node, Relation, Term


class Patch:
    """The stored facts that are `removed`, and those that are `added`, each with its origin.

    It keeps no reference to the graph, so that it outlasts the snapshot that it was made from.
    """

    def __init__(self, graph: Graph, corrections: Sequence[Correction]) -> None:
        self.removed: set[Fact] = set()
        self.added: dict[Fact, Origin] = {}
        self._added_at = defaultdict[Term, dict[Fact, None]](dict)  # by either end
        # Whatever a server says of these later is wrong too.
        self.emptied: set[tuple[Node, Relation]] = set()
        self.undirected: set[Relation] = set()
        # By id: the nodes that the graph lacks, and those that have another name now.
        self.new: dict[str, Node] = {}
        self.renamed: dict[str, Node] = {}
        self.waiting = {one.number for one in corrections if not self._apply(graph, one)}
        self.added = {self.shown(fact): origin for fact, origin in self.added.items()}
        self.facts = list(dict.fromkeys([*self.removed, *self.added]))
        self.edges = [fact for fact in self.facts if isinstance(fact.object, Node)]
        self.properties = [fact for fact in self.facts if isinstance(fact.object, Literal)]
        # What the graph may hold no longer, or not yet.
        self.terms = {fact.object for fact in self.properties} | {*self.new.values()}

    @cached_property
    def additions(self) -> MemoryGraph:
        return MemoryGraph(self.added, [*self.new.values(), *self.renamed.values()])

    def gain(self, facts: Iterable[Fact]) -> int:
        """By how many the corrections change the number of these facts."""
        return sum((fact in self.added) - (fact in self.removed) for fact in facts)

    def drops(self, fact: Fact) -> bool:
        return fact in self.removed or (fact.subject, fact.relation) in self.emptied

    def node(self, node: Node) -> Node:
        return self.renamed.get(node.id, node)

    def term(self, term: Term) -> Term:
        return self.node(term) if isinstance(term, Node) else term

    def shown(self, fact: Fact) -> Fact:
        if not self.renamed:
            return fact
        qualifiers = tuple((key, self.term(value)) for key, value in fact.qualifiers)
        return Fact(self.node(fact.subject), fact.relation, self.term(fact.object), qualifiers, fact.id)

    def ends(self, relation: Relation, direction: Direction) -> list[Term]:
        """Where a step in this direction meets a change."""
        ends = [end for f in self.facts if f.relation == relation for end in near_ends(f, direction)]
        if direction is not Direction.IN:
            ends += [node for node, emptied in self.emptied if emptied == relation]
        return list(dict.fromkeys(ends))

    def _apply(self, graph: Graph, correction: Correction) -> bool:
        subject = self._node(graph, correction, correction.subject)
        if subject is None:
            return False
        found = [v if isinstance(v, Literal) else self._node(graph, correction, v) for v in correction.values]
        values = [value for value in found if value is not None]
        if len(values) < len(found):
            # The old values stay wrong, though the new one is gone.
            if correction.action is CorrectionAction.REPLACE:
                self._change(graph, correction, subject, correction.relation, values)
            return False
        named_by = self._texts(graph, subject, correction.relation)
        self._change(graph, correction, subject, correction.relation, values)
        if correction.action is not CorrectionAction.ADD or not named_by:
            self._rename(graph, correction, subject, named_by)
        return True

    def _change(
        self, graph: Graph, correction: Correction, subject: Node, relation: Relation, values: Sequence[Term]
    ) -> None:
        facts, action = self._facts(graph, subject, relation), correction.action
        relation = facts[0].relation if facts else relation
        if action is not CorrectionAction.ADD:
            wholly = action is CorrectionAction.REPLACE or not values
            self.emptied |= {(subject, relation)} if wholly else set()
            for fact in facts:
                unwanted = wholly or any(is_same(far_end(fact, subject), value) for value in values)
                if unwanted and not self.added.pop(fact, None):
                    self.removed.add(fact)
                elif unwanted:
                    for end in {fact.subject, fact.object}:
                        del self._added_at[end][fact]
        had = [far_end(fact, subject) for fact in facts] if action is CorrectionAction.ADD else []
        for value in () if action is CorrectionAction.REMOVE else values:
            if not any(is_same(value, other) for other in had):
                self._add(correction, subject, relation, value)

    def _add(self, correction: Correction, subject: Node, relation: Relation, value: Term) -> None:
        source = f"Correction {correction.number} of {correction.made}"
        fact = Fact(subject, relation, value, id=f"correction:{correction.number}:{relation.id}:{value}")
        self.added[fact] = Origin(source, 0, f"{subject}, {relation}: {value}")
        self._added_at[subject][fact] = self._added_at[value][fact] = None

    def _facts(self, graph: Graph, subject: Node, relation: Relation) -> list[Fact]:
        """As the corrections so far have left them."""
        if (relation, Direction.BOTH) in graph.relations([subject]):
            self.undirected.add(relation)
        way = Direction.BOTH if relation in self.undirected else Direction.OUT
        stored = graph.facts(Follow(Start((subject,)), relation, way), EVERYTHING)
        added = [
            f for f in self._added_at[subject] if f.relation == relation and subject in near_ends(f, way)
        ]
        return [fact for fact in stored if not self.drops(fact)] + added

    def _texts(self, graph: Graph, subject: Node, relation: Relation) -> list[str]:
        facts = self._facts(graph, subject, relation)
        return [fact.object.text for fact in facts if isinstance(fact.object, Literal)]

    def _node(self, graph: Graph, correction: Correction, reference: Reference) -> Node | None:
        if (found := referent(graph, reference)) or reference.told_by != "new":
            return found
        id = reference.id or reference.name
        id = f"new:{id}" if graph.nodes([id]) else id
        if id not in self.new:
            node = self.new[id] = Node(id, reference.name, reference.types)
            for relation in naming_relations(graph, node)[:1]:
                self._add(correction, node, relation, Literal(node.name))
        return self.new[id]

    def _rename(self, graph: Graph, correction: Correction, subject: Node, before: Sequence[str]) -> None:
        """A node's name follows the facts that it was made from."""
        relation, old = correction.relation, str(self.node(subject))
        naming = naming_relations(graph, subject)
        if naming and relation not in (*naming, NAME):
            return
        if not naming and relation != NAME:
            if old not in before:
                return
            # A value may equal the name by chance, while the id or another property is what gives it.
            rivals = [r for r, _ in graph.relations([Literal(old)]) if r != relation and _is_name(r)]
            has_own = old == vocabulary.name_from_id(subject.id)
            if not _is_name(relation) and (has_own or any(self._texts(graph, subject, r) for r in rivals)):
                return
        parts = naming if relation in naming else [relation]
        if name := " ".join(text for part in parts for text in self._texts(graph, subject, part)[:1]):
            self.renamed[subject.id] = replace(subject, name=name)
            if relation != NAME and self._texts(graph, subject, NAME) == [old]:
                replacing = replace(correction, action=CorrectionAction.REPLACE)
                self._change(graph, replacing, subject, NAME, [Literal(name)])


def table_of(graph: Graph, types: Iterable[str]) -> TableEntry | None:
    return next((table for table in graph.tables() if table.type in types), None)


def naming_relations(graph: Graph, node: Node) -> list[Relation]:
    """The columns that an imported row's name is made from."""
    if not (table := table_of(graph, node.types)):
        return []
    columns = {column.name: Relation(column.relation) for column in table.columns if not column.target}
    return [columns[name] for name in table.naming if name in columns]


def is_same(one: Term, other: Term) -> bool:
    """5 is also 5.0."""
    if isinstance(one, Literal) and isinstance(other, Literal) and one.kind is other.kind is Kind.NUMBER:
        return one.magnitude == other.magnitude
    return one == other


def _is_name(relation: Relation) -> bool:
    return relation.id in vocabulary.LABELS or str(relation).lower() in vocabulary.NAME_PROPERTIES
