"""Asks the data whether a group holds a row twice, or several values where a query shows one."""

from sqlglot import exp

from factwalk.answering.query.binding.context import Binding, Unsound, entries, joins_of
from factwalk.graphs.view import RowSource, conjuncts, is_aggregate, own_nodes, source_of, sources_of
from factwalk.graphs.view.names import output_of
from factwalk.graphs.view.row_keys import row_keys
from factwalk.settings import QUERY_SECONDS


def refuse_bare_columns(select: exp.Select, binding: Binding) -> None:
    """Beside an aggregate, SQLite shows any one of a column's values. A lone MIN or MAX picks its row."""
    aggregates = {node for node in own_nodes(select) if is_aggregate(node)}
    if len(aggregates) == 1 and isinstance(next(iter(aggregates)), exp.Min | exp.Max):
        return
    keys = select.args["group"].expressions if select.args.get("group") else []
    grouped = {
        source_of(key)
        for key in keys
        if (output := output_of(key)) and output.column and output.column.is_key
    }

    def is_settled(node: exp.Expr) -> bool:
        return is_aggregate(node) or node in keys or isinstance(node, exp.Query) or source_of(node) in grouped

    for given in select.expressions:
        for node in given.walk(prune=is_settled):
            if (
                isinstance(node, exp.Column)
                and not is_settled(node)
                and _in_some_group(select, _different(node) > 1, binding)
            ):
                raise Unsound(f"{node.sql()} has several values where the query shows one.")


def count_rows_once(select: exp.Select, binding: Binding) -> None:
    """A join repeats a row for each match, and a sum or an average would take each repeat."""
    for total in [node for node in own_nodes(select) if isinstance(node, exp.Sum | exp.Avg)]:
        summed = {source_of(column) for column in total.find_all(exp.Column)}
        source = summed.pop() if len(summed) == 1 else None
        if not source or not source.table or total.find(exp.Distinct) or not is_aggregate(total):
            continue
        if not _repeats(select, source, binding):
            continue
        # Where another table has one row for each repeat, the question may mean the figure for each of those.
        finer = (s.table for s in sources_of(select) if s.table and not _repeats(select, s, binding))
        if (table := next(finer, None)) and not binding.counts_once(source.table, table):
            continue
        _only_filter(select)
        if _repeats(select, source, binding):
            raise Unsound(f"The join repeats rows of {source.table}, which would be counted several times.")
        binding.mends.append(f"The join repeats rows of {source.table}, so each is counted once.")


def _different(cell: exp.Expr) -> exp.Expr:
    return exp.Count(this=exp.Distinct(expressions=[cell.copy()]))


def _repeats(select: exp.Select, source: RowSource, binding: Binding) -> bool:
    row = row_keys(source)[0]
    return bool(joins_of(select)) and _in_some_group(select, exp.Count(this=row) > _different(row), binding)


def _in_some_group(select: exp.Select, condition: exp.Expr, binding: Binding) -> bool:
    view = binding.view
    statement = view.resolve(select)
    # Row numbers are no names of the view, so the condition goes in after the rest is resolved.
    groups = statement.tree.select(condition.as_("holds"), append=False)
    for clause in ("order", "limit", "offset", "distinct"):
        groups.set(clause, None)
    with view.loaded(statement.columns):
        return bool(
            view.fetch(exp.select("1").from_(groups.subquery("groups_")).where("holds"), {}, 1, QUERY_SECONDS)
        )


def _only_filter(select: exp.Select) -> None:
    """Moves the tables of which nothing is shown or computed into an EXISTS, where they repeat nothing."""
    joins = joins_of(select)
    rest = [part for key, part in select.args.items() if key in ("group", "having", "order") and part]
    used = {
        source_of(column) for part in (*select.expressions, *rest) for column in part.find_all(exp.Column)
    }
    kept = [entry for entry in entries(select) if source_of(entry) in used]
    moved = [entry for entry in entries(select) if source_of(entry) not in used]
    if not moved or any(join.side for join in joins):
        return
    tests = [join.args["on"] for join in joins if join.args.get("on")]
    tests += [select.args["where"].this] if select.args.get("where") else []
    gone = {source_of(entry) for entry in moved}
    inner, outer = list[exp.Expr](), list[exp.Expr]()
    for test in (part for given in tests for part in conjuncts(given)):
        (inner if gone & {source_of(column) for column in test.find_all(exp.Column)} else outer).append(test)
    matches = exp.select("1")
    _read(matches, moved, inner)
    _read(select, kept, [*outer, exp.Exists(this=matches)])


def _read(select: exp.Select, tables: list[exp.Expr], tests: list[exp.Expr]) -> None:
    select.set("from_", exp.From(this=tables[0]))
    select.set("joins", [exp.Join(this=table) for table in tables[1:]])
    select.set("where", exp.Where(this=exp.and_(*tests)) if tests else None)
