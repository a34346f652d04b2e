"""Puts a test of an aggregate, which SQL does not allow in WHERE, where it can run."""

from sqlglot import exp

from factwalk.answering.query.binding.context import joins_of, selects
from factwalk.graphs.view import conjuncts, is_aggregate, own_nodes


def move_aggregates(tree: exp.Expr) -> None:
    for select in selects(tree):
        if not (where := select.args.get("where")):
            continue
        tests = conjuncts(where.this)
        misplaced = [test for test in tests if any(map(is_aggregate, own_nodes(test)))]
        if misplaced and select.args.get("group"):
            kept = [test for test in tests if test not in misplaced]
            select.set("where", exp.Where(this=exp.and_(*kept)) if kept else None)
            select.having(*misplaced, copy=False)
        elif len(tests) == 1 and not joins_of(select) and (table := select.args.get("from_")):
            # With no other condition, `price > AVG(price)` can only mean the whole table's.
            for total in [node for node in own_nodes(where) if is_aggregate(node)]:
                if not isinstance(total, exp.Count):
                    total.replace(exp.select(total.copy()).from_(table.this.copy()).subquery())
