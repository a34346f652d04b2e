"""What ties a result's rows to the rows of the tables."""

from collections.abc import Sequence

from sqlglot import exp

from factwalk.graphs.view.names import RowSource, own_nodes, reference, sources_of

_AGGREGATES = ("total", "stdev", "var_samp", "var_pop", "json_group_array", "json_group_object")


def is_aggregate(node: exp.Expr) -> bool:
    """Whether this very node folds rows into one. A window function does not."""
    holder = node.parent.parent if isinstance(node.parent, exp.Filter) else node.parent
    if isinstance(holder, exp.Window) and node.arg_key == "this":
        return False
    if isinstance(node, exp.Anonymous):
        return node.name.lower() in _AGGREGATES
    return isinstance(node, exp.AggFunc) and not (isinstance(node, exp.Min | exp.Max) and node.expressions)


def is_grouped(select: exp.Expr) -> bool:
    return bool(select.args.get("group")) or any(map(is_aggregate, own_nodes(select)))


def row_keys(source: RowSource) -> list[exp.Expr]:
    """A table's row is known by its number, and a subquery's by its values."""
    if source.table:
        return [exp.column("_rowid_", source.alias, quoted=True)]
    return [reference(source, output) for output in source.outputs] if source.query else []


def trace_keys(query: exp.Expr) -> list[exp.Expr]:
    """What a query can also select, at no cost, to tell where each result row came from."""
    if not isinstance(query, exp.Select) or query.args.get("distinct"):
        return []
    if is_grouped(query):
        return list(query.args["group"].expressions) if query.args.get("group") else []
    return [key for source in sources_of(query) for key in row_keys(source)]


def with_keys(query: exp.Expr, keys: Sequence[exp.Expr]) -> exp.Expr:
    wider = query.copy()
    for key in keys:
        wider.append("expressions", key.copy())
    return wider
