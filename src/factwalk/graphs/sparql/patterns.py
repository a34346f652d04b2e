"""Compiles plans to graph patterns.

A pattern binds one variable to a plan's members, perhaps more than once. Patterns stay flat wherever they
can, so that the server chooses the order of joins. A set that is known already is written out instead.
"""

import itertools
from collections.abc import Mapping, Sequence
from typing import assert_never

from factwalk.graphs import plans
from factwalk.graphs.base import EVERYTHING
from factwalk.graphs.evaluator import followed_step
from factwalk.graphs.plans import Condition, Direction, Follow, Measure, SetPlan
from factwalk.graphs.sparql.catalog import SparqlCatalog
from factwalk.graphs.sparql.syntax import (
    BLANK,
    NOTHING,
    Rdf,
    double,
    iri,
    is_text,
    magnitude,
    number,
    string,
    union,
    values,
)
from factwalk.graphs.terms import Kind, Literal, Node, Relation, Term

_ONE_WAY = (Direction.OUT, Direction.IN)


def ways(direction: Direction) -> tuple[Direction, ...]:
    return _ONE_WAY if direction is Direction.BOTH else (direction,)


def oriented(way: Direction, near: str, far: str) -> tuple[str, str]:
    """Subject and object from the near and the far end, and the other way round."""
    return (near, far) if way is Direction.OUT else (far, near)


class Patterns:
    """The patterns of one query."""

    def __init__(self, catalog: SparqlCatalog, known: Mapping[SetPlan, Sequence[Rdf]]) -> None:
        self.catalog = catalog
        self._known = known
        self._numbers = itertools.count()

    def variable(self) -> str:
        return f"?v{next(self._numbers)}"

    def listed(self, plan: SetPlan) -> Sequence[Rdf] | None:
        """Terms that include the members, and otherwise only terms that take part in no fact."""
        if plan in self._known:
            return self._known[plan]
        if isinstance(plan, plans.Start):
            return [spelled for term in plan.terms for spelled in self.catalog.spellings.of(term)]
        return None

    def ends(self, plan: SetPlan, x: str) -> str:
        """Like `distinct`, where `x` is also one end of a fact, which shows that the graph holds it."""
        if (terms := self.listed(plan)) is None:
            return self.distinct(plan, x)
        return self.catalog.spellings.listed(terms, x)

    def distinct(self, plan: SetPlan, x: str) -> str:
        if plan in self._known:
            return self.members(plan, x)
        return f"{{ SELECT DISTINCT {x} {{ {self.members(plan, x)} }} }}"

    def members(self, plan: SetPlan, x: str) -> str:
        if plan in self._known:
            return values(x, self._known[plan])
        match plan:
            case plans.Start():
                return self._held(plan.terms, x)
            case plans.OfType():
                return self.catalog.instances(plan.type, x, self.variable())
            case Follow():
                return union(self.hop(plan, way, self.variable(), x) for way in ways(plan.direction))
            case plans.Reach():
                near = self.variable()
                return f"{self.ends(plan.source, near)} {near} {_path(plan.relation, plan.direction)}+ {x} ."
            case plans.Qualifier():
                return self._edge_values(plan.source, plan.key, self.variable(), self.variable(), x)
            case plans.Intersect():
                sides = sorted((plan.left, plan.right), key=lambda side: self.listed(side) is None)
                return " ".join(self.members(side, x) for side in sides)
            case plans.Unite():
                return union((self.members(plan.left, x), self.members(plan.right, x)))
            case plans.Subtract():
                few = self.listed(plan.left) is not None
                right = plans.Intersect(plan.left, plan.right) if few else plan.right
                return f"{{ {self.members(plan.left, x)} MINUS {{ {self.members(right, x)} }} }}"
            case plans.Filter():
                value = self.variable()
                readings = self.readings(plan.source, plan.measure, x, value)
                return f"{{ {readings} {self._meets(plan.conditions, value)} }}"
            case plans.Top():
                return self.top(plan, x, self.variable())
        assert_never(plan)

    def hop(self, step: Follow, way: Direction, near: str, far: str, statement: str | None = None) -> str:
        """The facts that a step follows one way. With `statement`, only those that have one."""
        subject, object = oriented(way, near, far)
        catalog, predicate = self.catalog, step.relation.id
        target = ""
        if step.target is not None:
            few = self.listed(step.target) is not None
            target = self.ends(step.target, far) if few else self.members(step.target, far)
        # A flat source lets the server start from the target.
        flat = step.target is not None and isinstance(step.source, plans.OfType | Follow)
        source = self.members(step.source, near) if flat else self.ends(step.source, near)
        if statement is None and not step.where:
            return f"{source} {catalog.edge(subject, predicate, object)} {target}"
        statement = statement or self.variable()
        about, tests = catalog.statements.about(subject, predicate, object, statement), []
        for key, conditions in step.conditions_by_key.items():
            value = self.variable()
            tests.append(f"{self._qualifier(statement, key, value)} {self._meets(conditions, value)}")
        return (
            f"{source} {about} {target} {' '.join(tests)} "
            f"{catalog.statements.asserted(subject, predicate, object)}"
        )

    def readings(self, source: SetPlan, measure: Measure, x: str, value: str) -> str:
        """Every reading of every member, each once."""
        match measure:
            case plans.Itself():
                return f"{{ {self.distinct(source, x)} BIND({x} AS {value}) }}"
            case plans.Property():
                edges = f"{self.ends(source, x)} {self.catalog.edge(x, measure.relation.id, value)}"
                return f"{{ SELECT DISTINCT {x} {value} {{ {edges} }} }}"
            case plans.Degree():
                far = self.variable()
                edges = self._neighbours(measure, x, far)
                return f"""{{ SELECT {x} (COUNT(DISTINCT {far}) AS {value})
                    {{ {self.distinct(source, x)} OPTIONAL {{ {edges} }} }} GROUP BY {x} }}"""
            case plans.Subtotal():
                return self._subtotals(source, measure, x, value)
            case plans.EdgeValue():
                statement = self.variable()
                edges = self._edge_values(followed_step(source), measure.key, x, statement, value)
                return f"{{ SELECT DISTINCT {x} {statement} {value} {{ {edges} }} }}"
        assert_never(measure)

    def _neighbours(self, measure: plans.Degree | plans.Subtotal, x: str, far: str) -> str:
        among = self.distinct(measure.among, far) if measure.among else ""
        return f"{x} {_path(measure.relation, measure.direction)} {far} . {among}"

    def _subtotals(self, source: SetPlan, measure: plans.Subtotal, x: str, value: str) -> str:
        far, stated, size, count, total = (self.variable() for _ in range(5))
        edges = f"""{self.ends(source, x)} {self._neighbours(measure, x, far)}
            {self.catalog.edge(far, measure.of.relation.id, stated)}"""
        scale = double(10.0**plans.SUBTOTAL_DECIMALS)
        return f"""{{ {{ SELECT {x} ({"AVG" if measure.average else "SUM"}({size}) AS {total})
            (COUNT({size}) AS {count}) {{ {{ SELECT DISTINCT {x} {far} {stated} {{ {edges} }} }}
            BIND({number(stated)} AS {size}) FILTER(BOUND({size})) }} GROUP BY {x} }}
            FILTER({count} > 0) BIND(ROUND({total} * {scale}) / {scale} AS {value}) }}"""

    def scores(self, plan: plans.Top, x: str, score: str) -> str:
        """Each member with its best reading, signed so that larger is better."""
        value, size = self.variable(), self.variable()
        readings = self.readings(plan.source, plan.measure, x, value)
        return f"""{{ SELECT {x} (MAX({"" if plan.largest else "0 - "}{size}) AS {score})
            {{ {readings} BIND({magnitude(value)} AS {size}) FILTER(BOUND({size})) }} GROUP BY {x} }}"""

    def top(self, plan: plans.Top, x: str, score: str) -> str:
        other, least = self.variable(), self.variable()
        best = f"""SELECT {other} {{ {self.scores(plan, self.variable(), other)} }}
            ORDER BY DESC({other}) LIMIT {min(max(plan.n, 0), EVERYTHING)}"""
        return f"""{{ {{ SELECT (MIN({other}) AS {least}) {{ {{ {best} }} }} }}
            {self.scores(plan, x, score)} FILTER({score} >= {least}) }}"""

    def _held(self, terms: Sequence[Term], x: str) -> str:
        catalog, spellings = self.catalog, self.catalog.spellings
        spelled = [spelling for term in terms for spelling in spellings.of(term)]
        sure = [term for term in spelled if catalog.has_described(term)]
        if not (unsure := [term for term in spelled if not catalog.has_described(term)]):
            return spellings.listed(sure, x)
        s, p, o = (self.variable() for _ in range(3))
        used = f"EXISTS {{ {x} {p} {o} }} || EXISTS {{ {s} {p} {x} {catalog.visible(s, p, x)} }}"
        return union((spellings.listed(sure, x), f"{spellings.listed(unsure, x)} FILTER({used})"))

    def _edge_values(self, step: Follow, key: str, far: str, statement: str, value: str) -> str:
        return union(
            f"{self.hop(step, way, self.variable(), far, statement)} {self._qualifier(statement, key, value)}"
            for way in ways(step.direction)
        )

    def _qualifier(self, statement: str, key: str, value: str) -> str:
        path = "|".join(map(iri, self.catalog.statements.predicates_of_key(key)))
        return f"{statement} {path} {value} ." if path else NOTHING

    def _meets(self, conditions: Sequence[Condition], value: str) -> str:
        tests = []
        for condition in conditions:
            comparison = plans.Comparison(condition.comparison)
            if condition.bound is not None:
                tests.append(f"FILTER({magnitude(value)} {comparison.value} {double(condition.bound)})")
            elif comparison is plans.Comparison.EQUAL:
                tests.append(f"FILTER({self._same(value, condition.value)})")
            else:
                tests.append(NOTHING)
        return " ".join(tests)

    def _same(self, value: str, wanted: Node | Literal) -> str:
        if isinstance(wanted, Literal) and wanted.kind is Kind.TEXT:
            return f"{is_text(value)} && STR({value}) = {string(wanted.text)}"
        spellings = self.catalog.spellings
        tests = [
            f"EXISTS {{ {spellings.blanks.pattern(term.value, value)} }}"
            if term.kind == BLANK
            else f"sameTerm({value}, {term})"
            for term in spellings.of(wanted)
        ]
        return " || ".join(tests) or "1 = 0"


def _path(relation: Relation, direction: Direction) -> str:
    steps = (f"{'^' if way is Direction.IN else ''}{iri(relation.id)}" for way in ways(direction))
    return f"({'|'.join(steps)})"
