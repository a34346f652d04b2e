"""Keeps SQLite's silent habits out of a figure: whole division, NULLs and namesakes."""

from sqlglot import exp

from factwalk.answering.query.binding.context import Binding, Lacking, column_in, entries, joins_of, selects
from factwalk.answering.query.binding.repeats import count_rows_once, refuse_bare_columns
from factwalk.graphs.terms import Kind
from factwalk.graphs.view import (
    column_of,
    conjuncts,
    is_grouped,
    own_nodes,
    source_of,
    sources_of,
)

# Below this share of different values, a name is a kind of row and not one row.
_NEARLY_UNIQUE = 0.7
_NAMES_SAMPLED = 200


def bind_figures(tree: exp.Expr, binding: Binding) -> None:
    for select in selects(tree):
        for node in list(own_nodes(select)):
            if isinstance(node, exp.Div) and not node.find(exp.Cast) and not node.find_ancestor(exp.Cast):
                node.set("this", exp.Cast(this=node.this, to=exp.DataType.build("REAL")))
            elif isinstance(node, exp.Count) and isinstance(node.this, exp.Predicate | exp.Connector):
                # It would also count the rows that fail the test.
                node.set("this", exp.case().when(node.this, "1"))
            elif isinstance(node, exp.Count) and isinstance(node.this, exp.Distinct):
                node.this.set("expressions", [_id_beside(cell) or cell for cell in node.this.expressions])
            elif isinstance(node, exp.Sum | exp.Avg):
                _refuse_words(node, binding)
            elif isinstance(node, exp.Ordered):
                node.set("nulls_first", False)
            elif isinstance(node, exp.In) and isinstance(node.parent, exp.Not):
                _without_nulls(node, binding)
        if is_grouped(select):
            _count_matches(select)
            _keep_namesakes_apart(select, binding)
            if _stands_alone(select):
                refuse_bare_columns(select, binding)
                count_rows_once(select, binding)


def keep_unmatched(tree: exp.Expr, binding: Binding) -> None:
    """A test that a join's own column is empty means the rows without a match."""
    for select in selects(tree):
        tests = conjuncts(where.this) if (where := select.args.get("where")) else []
        empty = [
            test.this for test in tests if isinstance(test, exp.Is) and isinstance(test.expression, exp.Null)
        ]
        for join in (join for join in joins_of(select) if not join.side and join.args.get("on")):
            own = (c for c in join.args["on"].find_all(exp.Column) if c.table == join.this.alias_or_name)
            if any(column in empty for column in own):
                join.set("side", "LEFT")
                join.set("kind", None)


def _refuse_words(total: exp.Expr, binding: Binding) -> None:
    """SQLite would take each word for 0."""
    if (column := column_of(total.this)) and column.kind is Kind.TEXT:
        values = binding.view.samples(column, _NAMES_SAMPLED)
        if values and not any(str(value).lstrip("-")[:1].isdigit() for value in values):
            raise Lacking(f"The graph records “{column.wording}” in words, which cannot be added up.")


def _without_nulls(node: exp.In, binding: Binding) -> None:
    """Nothing is NOT IN a list that has a NULL."""
    inner = node.args["query"].unnest() if node.args.get("query") else None
    if isinstance(inner, exp.Select) and (column := column_of(inner.expressions[0])) and not column.is_key:
        cell = inner.expressions[0].unalias()
        if not _stands_alone(inner) or binding.rows(inner.where(cell.copy().is_(exp.null()))):
            inner.where(cell.copy().is_(exp.null()).not_(), copy=False)


def _count_matches(select: exp.Select) -> None:
    """After a LEFT JOIN, COUNT(*) gives 1 for a row that has no match."""
    last = joins_of(select)[-1] if joins_of(select) else None
    if last and last.side == "LEFT" and last.args.get("on") and select.args.get("group"):
        source = source_of(last.this)
        for cell in last.args["on"].find_all(exp.Column):
            if (
                source_of(cell) is source
                and (column := column_of(cell))
                and column.link
                and not _tests_null(select)
            ):
                for count in own_nodes(select):
                    if isinstance(count, exp.Count) and isinstance(count.this, exp.Star):
                        count.set("this", cell.copy())


def _tests_null(select: exp.Select) -> bool:
    return any(isinstance(node, exp.Is) for node in own_nodes(select))


def _keep_namesakes_apart(select: exp.Select, binding: Binding) -> None:
    """Figures from a join that are grouped by a row's name are meant for each row."""
    group = select.args.get("group")
    if group and (ids := [cell for key in group.expressions if (cell := _id_beside(key))]):
        select.group_by(*(cell for cell in ids if cell not in group.expressions), copy=False)
    for source in sources_of(select) if group and joins_of(select) else ():
        table = source.table
        keys = {column_of(key) for key in group.expressions if source_of(key) is source}  # type: ignore[union-attr]
        if table and table.key and table.naming and keys >= set(table.naming) and keys.isdisjoint(table.key):
            sampled = min(table.rows, _NAMES_SAMPLED)
            names = max(len(binding.view.samples(column, sampled)) for column in table.naming)
            if names >= _NEARLY_UNIQUE * sampled and (names < table.rows or len(table.naming) > 1):
                select.group_by(*(column_in(source, column) for column in table.key), copy=False)


def _id_beside(cell: exp.Expr) -> exp.Column | None:
    """For a column of a derived view that shows other nodes' names, the one that tells namesakes apart."""
    column, source = column_of(cell), source_of(cell)
    return column_in(source, column.twin) if column and column.twin and source and source.table else None


def _stands_alone(select: exp.Select) -> bool:
    """Whether it can run without the query around it."""
    inside = {source_of(entry) for inner in selects(select) for entry in entries(inner)}
    defined = any(source and not source.table for source in map(source_of, select.find_all(exp.Table)))
    return not defined and all(source_of(column) in inside for column in select.find_all(exp.Column))
