"""A query as a plan, which a follow-up question can build on and any graph can run."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import isclose

from sqlglot import exp

from factwalk.graphs import plans
from factwalk.graphs.base import Graph
from factwalk.graphs.plans import Comparison, Condition, Direction, Follow, Plan, SetPlan, Start
from factwalk.graphs.terms import Kind, Literal, Node
from factwalk.graphs.view.cells import typed
from factwalk.graphs.view.names import RowSource, column_of, conditions_of, source_of, sources_of
from factwalk.graphs.view.provenance import Support
from factwalk.graphs.view.row_keys import is_grouped
from factwalk.graphs.view.view import Rows, TableView

# Above this, trying a plan would take longer than the query did.
_MOST_ROWS_TRIED = 50_000
# Each alternative repeats the plan so far, so that plans grow fast.
_MOST_VALUES_TESTED = 16
_COMPARISONS: dict[type, Comparison] = {
    exp.EQ: Comparison.EQUAL,
    exp.LT: Comparison.LESS,
    exp.LTE: Comparison.AT_MOST,
    exp.GT: Comparison.GREATER,
    exp.GTE: Comparison.AT_LEAST,
}


class _Untranslatable(Exception):
    """Plans cannot say this."""


def program(
    view: TableView, result: Rows, support: Support, asked: int, values: Sequence[str]
) -> Plan | None:
    """A plan that gives `values`, which are those of column `asked`. Failing that, the rows they rest on."""
    tree = result.statement.tree
    while isinstance(tree, exp.SetOperation):
        tree = tree.this.unnest()
    projection = tree.expressions[asked].unalias().unnest()
    sources = [source for source in sources_of(tree) if source.table]
    named = [source_of(column) for column in projection.find_all(exp.Column)]
    anchors = [source for source in sources if source in named] or sources
    if not anchors:
        nodes = [node for found in support.nodes.values() for node in found]
        return Start(tuple(dict.fromkeys(nodes))) if nodes else None
    tried = all(table.rows <= _MOST_ROWS_TRIED for table in result.statement.columns)
    for anchor in anchors if tried else ():
        for members in _row_plans(tree, anchor, support):
            for plan in _endings(members, anchor, projection):
                if _gives(view.graph, plan, values):
                    return plan
    rows = list(_row_plans(tree, anchors[0], support))
    if not support.partial or len(rows) == 1:
        return rows[-1]
    # One figure of one table needs no trial.
    if not tried and is_grouped(tree) and not any(map(tree.args.get, ("group", "having", "joins"))):
        return (
            rows[0] if _skips_rows(projection) else next(_endings(rows[0], anchors[0], projection), rows[0])
        )
    return rows[0]


def _skips_rows(figure: exp.Expr) -> bool:
    """A plan counts and sums every row, but SQL leaves out empty cells, and repeats if told to."""
    if isinstance(figure, exp.Count):
        return bool(column_of(figure.this))
    return isinstance(figure.this, exp.Distinct)


def _row_plans(select: exp.Expr, anchor: RowSource, support: Support) -> Iterator[SetPlan]:
    """The anchor's rows that pass: by the query's conditions where plans can say them, then by name."""
    joins = select.args.get("joins") or ()
    tests = [test for part in (*joins, select) for test in conditions_of(part)]
    values = [value for test in tests for value in test.find_all(exp.Literal)]
    if len(values) <= _MOST_VALUES_TESTED and not any(join.side for join in joins):
        with suppress(_Untranslatable):
            plan = _rows(anchor, tests)
            if not tests:
                yield plan
    yield Start(tuple(dict.fromkeys(support.nodes.get(anchor, ()))))


def _rows(source: RowSource, tests: list[exp.Expr]) -> SetPlan:
    """Takes the tests that it has used out of the list."""
    if source.table is None or source.table.relation:
        raise _Untranslatable
    plan: SetPlan = plans.OfType(source.table.type)
    while own := [test for test in tests if source in _sources(test)]:
        tests.remove(test := own[0])
        if _sources(test) == {source}:
            plan = _passing(plan, test)
            continue
        if not isinstance(test, exp.EQ):
            raise _Untranslatable
        near, far = sorted((test.this, test.expression), key=lambda side: source_of(side) is not source)
        ours, theirs, other = column_of(near), column_of(far), source_of(far)
        if ours and other and ours.relation and ours.link is theirs:
            plan = Follow(_rows(other, tests), ours.relation, Direction.IN, plan)
        elif theirs and other and theirs.relation and theirs.link is ours:
            plan = Follow(_rows(other, tests), theirs.relation, Direction.OUT, plan)
        else:
            raise _Untranslatable
    return plan


def _sources(test: exp.Expr) -> set[RowSource | None]:
    return set(map(source_of, test.find_all(exp.Column)))


def _passing(rows: SetPlan, test: exp.Expr) -> SetPlan:
    test = test.unnest()
    match test:
        case exp.And():
            return _passing(_passing(rows, test.this), test.expression)
        case exp.Or():
            return plans.Unite(_passing(rows, test.this), _passing(rows, test.expression))
        case exp.In() if test.expressions:
            return plans.united([_filter(rows, test.this, Comparison.EQUAL, e) for e in test.expressions])
        case exp.Between():
            above = _filter(rows, test.this, Comparison.AT_LEAST, test.args["low"])
            return _filter(above, test.this, Comparison.AT_MOST, test.args["high"])
    if type(test) not in _COMPARISONS:
        raise _Untranslatable
    return _filter(rows, test.this, _COMPARISONS[type(test)], test.expression)


def _filter(rows: SetPlan, side: exp.Expr, comparison: Comparison, value: exp.Expr) -> SetPlan:
    column = column_of(side)
    if not column or not column.relation or not isinstance(value, exp.Literal):
        raise _Untranslatable
    literal = Literal(value.name, column.kind)
    # Such cells show nodes, or hold as numbers what the graph may hold as text.
    if (
        column.link
        or column.twin
        or column.is_key
        or (literal.magnitude is None and comparison is not Comparison.EQUAL)
    ):
        raise _Untranslatable
    return plans.Filter(rows, plans.Property(column.relation), (Condition(comparison, literal),))


def _endings(rows: SetPlan, anchor: RowSource, projection: exp.Expr) -> Iterator[Plan]:
    folded = isinstance(projection, exp.Count | exp.Sum | exp.Avg | exp.Min | exp.Max)
    inner = projection.this if folded else projection
    inner = inner.expressions[0] if isinstance(inner, exp.Distinct) else inner
    column = column_of(inner) if inner else None
    relation = (column.relation if column else None) or (anchor.table.relation if anchor.table else None)
    cells = Follow(rows, relation) if relation else rows
    if isinstance(projection, exp.Count):
        yield plans.Count(cells if isinstance(projection.this, exp.Distinct) else rows)
        yield plans.Count(cells)
    elif isinstance(projection, exp.Sum | exp.Avg) and column and relation:
        yield plans.Total(rows, plans.Property(relation), isinstance(projection, exp.Avg))
    elif isinstance(projection, exp.Min | exp.Max) and column:
        yield plans.Top(cells, plans.Itself(), isinstance(projection, exp.Max))
    elif column and not folded:
        # The rows themselves are the better start for a follow-up.
        yield from dict.fromkeys([rows, cells])


def _gives(graph: Graph, plan: Plan, values: Sequence[str]) -> bool:
    terms = graph.evaluate(plan, 2 * len(values) + 100).terms
    if len(terms) == len(values) == 1 and not isinstance(terms[0], Node):
        numbers = [typed(text, Kind.NUMBER) for text in (terms[0].text, values[0])]
        if None not in numbers:
            return isclose(*map(float, numbers), rel_tol=1e-9)  # type: ignore[arg-type]
    return set(map(str, terms)) == set(values)
