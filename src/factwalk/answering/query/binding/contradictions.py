"""Reads conditions that no one row can meet together as conditions on different rows."""

from collections.abc import Iterator
from itertools import combinations

from sqlglot import exp

from factwalk.answering.query.binding.context import Binding, Unsound, selects
from factwalk.graphs.view import column_of, conjuncts, is_grouped

_COMPARISONS = (exp.EQ, exp.GT, exp.GTE, exp.LT, exp.LTE)


def split_contradiction(tree: exp.Query, binding: Binding) -> exp.Query:
    """`size < 2 AND size > 9` can only mean what has a row of each kind. It never means a count of 0."""
    for select in selects(tree):
        for first, second in _contradictions(select):
            both = f"No row has both {first.sql()} and {second.sql()}"
            is_shown = any(given.unalias() == first.this for given in select.expressions)
            if select is not tree or is_grouped(select) or select.args.get("limit") or is_shown:
                raise Unsound(f"{both}.")
            tests, halves = conjuncts(select.args["where"].this), []
            for left_out in (second, first):
                half = select.where(*(t.copy() for t in tests if t is not left_out), append=False)
                half.set("order", None)
                halves.append(half)
            binding.mends.append(f"{both}, so each has its own.")
            return exp.intersect(*halves)
    return tree


def _contradictions(select: exp.Select) -> Iterator[tuple[exp.Expr, exp.Expr]]:
    tests = conjuncts(where.this) if (where := select.args.get("where")) else ()
    bounds = [t for t in tests if isinstance(t, _COMPARISONS) and isinstance(t.expression, exp.Literal)]
    for first, second in combinations(bounds, 2):
        if first.this == second.this and column_of(first.this) and _exclude(first, second):
            yield first, second


def _exclude(first: exp.Expr, second: exp.Expr) -> bool:
    ours, theirs = first.expression.to_py(), second.expression.to_py()
    if isinstance(ours, str) != isinstance(theirs, str):
        return False
    if ours == theirs:
        return {type(first), type(second)} in ({exp.LT, exp.GT}, {exp.LT, exp.GTE}, {exp.LTE, exp.GT})
    low, high = (first, second) if ours < theirs else (second, first)
    return isinstance(low, exp.EQ | exp.LT | exp.LTE) and isinstance(high, exp.EQ | exp.GT | exp.GTE)
