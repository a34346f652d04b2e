"""Reads conditions that no one row can meet together as conditions on different rows."""

from itertools import combinations

from sqlglot import exp

from factwalk.answering.query.binding.context import Binding
from factwalk.graphs.view import column_of, conjuncts, is_grouped

_COMPARISONS = (exp.EQ, exp.GT, exp.GTE, exp.LT, exp.LTE)


def split_contradiction(tree: exp.Query, binding: Binding) -> exp.Query:
    """`size < 2 AND size > 9` can only mean what has a row of each kind."""
    where = tree.args.get("where")
    if not isinstance(tree, exp.Select) or not where or is_grouped(tree) or tree.args.get("limit"):
        return tree
    tests = conjuncts(where.this)
    bounds = [t for t in tests if isinstance(t, _COMPARISONS) and isinstance(t.expression, exp.Literal)]
    for first, second in combinations(bounds, 2):
        if first.this == second.this and column_of(first.this) and _exclude(first, second):
            if any(given.unalias() == first.this for given in tree.expressions):
                continue
            halves = []
            for left_out in (second, first):
                half = tree.where(*(t.copy() for t in tests if t is not left_out), append=False)
                half.set("order", None)
                halves.append(half)
            binding.mends.append(f"No row has both {first.sql()} and {second.sql()}, so each has its own.")
            return exp.intersect(*halves)
    return tree


def _exclude(first: exp.Expr, second: exp.Expr) -> bool:
    ours, theirs = first.expression.to_py(), second.expression.to_py()
    if isinstance(ours, str) != isinstance(theirs, str):
        return False
    if ours == theirs:
        return {type(first), type(second)} in ({exp.LT, exp.GT}, {exp.LT, exp.GTE}, {exp.LTE, exp.GT})
    low, high = (first, second) if ours < theirs else (second, first)
    return isinstance(low, exp.EQ | exp.LT | exp.LTE) and isinstance(high, exp.EQ | exp.GT | exp.GTE)
