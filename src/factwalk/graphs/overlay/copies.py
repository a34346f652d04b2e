"""An import states a row's name once more as `name`. That copy is hidden with any of its columns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from factwalk.graphs import plans
from factwalk.graphs.base import Graph
from factwalk.graphs.catalogue import TableEntry
from factwalk.graphs.overlay.config import Overlay
from factwalk.graphs.plans import Direction, Follow, SetPlan
from factwalk.graphs.terms import Node, Relation

NAME = Relation("name")


class CopiedNames:
    """`types` are those of the tables that a hidden column helps to name."""

    def __init__(self, tables: Sequence[TableEntry], overlay: Overlay) -> None:
        self._rest: dict[str, list[str]] = {}
        self._keyed: set[str] = set()
        self.types: set[str] = set()
        for table in tables:
            relations = {column.name: column.relation for column in table.columns}
            naming = [relations[name] for name in table.naming if name in relations]
            if any(map(overlay.hides, naming)):
                self._rest[table.type] = [relation for relation in naming if not overlay.hides(relation)]
                # A column of that name is no copy.
                self.types |= set() if NAME.id in relations.values() else {table.type}
            if any(overlay.hides(relations[name]) for name in table.key if name in relations):
                self._keyed.add(table.type)
        self._overlay = overlay
        self._rows = plans.united([plans.OfType(type) for type in sorted(self.types)])

    def has(self, relation: Relation) -> bool:
        """Whether some facts of this relation are copies."""
        return bool(self.types) and relation == NAME

    def names(self, node: Node) -> bool:
        return any(type in self._rest for type in node.types)

    def keys(self, node: Node) -> bool:
        """Whether a hidden column is in the row's key, of which its id is made."""
        return not self._keyed.isdisjoint(node.types)

    def rest(self, node: Node) -> list[str]:
        """The visible columns of the row's name."""
        return next((self._rest[type] for type in node.types if type in self._rest), [])

    def count(self, graph: Graph) -> int:
        if not self.types or self._overlay.hides(NAME):
            return 0
        steps = graph.offers(self._rows, 0)
        return sum(step.count for step in steps if step.relation == NAME and step.direction is Direction.OUT)

    def avoided(self, part: Any) -> Any:
        """The part of a plan, changed so that its own step reads no copy."""
        match part:
            case Follow() | plans.Reach() if self.has(part.relation):
                # Nothing leads on from a name, so to reach is to follow.
                step = Follow(part.source, NAME, part.direction) if isinstance(part, plans.Reach) else part
                if step.direction is not Direction.OUT:
                    step = replace(step, target=self._others(step.target or step))
                return replace(step, source=self._others(step.source))
            case plans.Filter() | plans.Top() | plans.Total():
                return self._measured(part)
        return part

    def _measured(self, part: plans.Filter | plans.Top | plans.Total) -> plans.Plan:
        measure = part.measure
        if isinstance(measure, plans.Property) and self.has(measure.relation):
            return replace(part, source=self._others(part.source))
        if isinstance(measure, plans.Degree | plans.Subtotal):
            step = plans.step_of(part.source, measure)
            if self.has(measure.relation) and measure.direction is Direction.OUT:
                return replace(part, source=self._others(part.source))
            if self.has(measure.relation):
                measure = replace(measure, among=self._others(step))
                return replace(part, source=self._others(part.source), measure=measure)
            if isinstance(measure, plans.Subtotal) and self.has(measure.of.relation):
                return replace(part, measure=replace(measure, among=self._others(step)))
        return part

    def _others(self, members: SetPlan) -> SetPlan:
        return plans.Subtract(members, self._rows)
