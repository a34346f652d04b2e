"""Makes each join follow a link that the graph has."""

from sqlglot import exp

from factwalk.answering.query.binding.context import (
    Binding,
    Unsound,
    column_in,
    entries,
    from_column,
    joined,
    joins_of,
    selects,
)
from factwalk.answering.query.links import Route, shortest_routes
from factwalk.graphs.view import Column, RowSource, column_of, own_nodes, source_of, sources_of
from factwalk.graphs.view.schema import Shown

# Two columns without a link can be joined if this share of one's values are among the other's.
_MOSTLY = 0.8
_VALUES_COMPARED = 50


def bind_joins(tree: exp.Expr, binding: Binding) -> None:
    for select in selects(tree):
        for node in list(own_nodes(select)):
            if isinstance(node, exp.EQ) and not isinstance(node.expression, exp.Subquery):
                _bind_pair(node.this, node.expression, binding, node)
            elif isinstance(node, exp.In | exp.EQ):
                inner = (node.args.get("query") or node.expression or node).unnest()
                if isinstance(inner, exp.Select) and len(inner.expressions) == 1:
                    _bind_pair(node.this, inner.expressions[0], binding, None)
        _join_strays(select, binding)


def _bind_pair(left: exp.Expr, right: exp.Expr, binding: Binding, join: exp.EQ | None) -> None:
    """Two columns whose cells are compared. Only a `join` can be led through further tables."""
    (ours, near), (theirs, far) = ((column_of(side), source_of(side)) for side in (left, right))
    if not (ours and theirs and near and far and near.table and far.table) or near is far:
        return
    if pair := _as_ids(ours, theirs):
        # Names may repeat, so rows are matched by their ids.
        ours, theirs = pair
        left, right = left.replace(column_in(near, ours)), right.replace(column_in(far, theirs))
    if _can_match(ours, theirs, binding):
        return
    routes = shortest_routes(binding.view.schema, [near.table], far.table)
    named = {ours.twin or ours, theirs.twin or theirs} - {*_keys(near, far)}
    kept = [route for route in routes if {route[0].near, route[-1].far} & named]
    routes = kept or routes
    if len(routes) != 1 or (len(routes[0]) > 1 and join is None):
        raise Unsound(f"Nothing links {ours} to {theirs}.")
    route = routes[0]
    binding.mends.append(f"{ours} is not linked to {theirs}: joining by {route[0].near} and {route[-1].far}.")
    if join is None:
        left.replace(column_in(near, route[0].near))
        right.replace(column_in(far, route[0].far))
    else:
        join.replace(_along(route, near, far, join))


def _keys(*sources: RowSource) -> list[Column]:
    return [column for source in sources if source.table for column in source.table.key]


def _as_ids(*pair: Column) -> tuple[Column, ...] | None:
    """For two columns of a derived view that show nodes, at least one by name: those that show their ids."""
    ids = []
    for column in pair:
        if column.twin:
            ids.append(column.twin)
        elif column in column.table.naming and not column.table.imported and column.table.key:
            ids.append(column.table.key[0])
        elif column.shown is Shown.ID:
            ids.append(column)
    return tuple(ids) if len(ids) == len(pair) and tuple(ids) != pair else None


def _can_match(ours: Column, theirs: Column, binding: Binding) -> bool:
    if (ours.link or ours) is (theirs.link or theirs):
        return True
    own_numbers = [column.link or column.is_key for column in (ours, theirs)]
    if all(own_numbers) and not (ours.shown is theirs.shown is Shown.ID):
        # The numbers of two tables' rows overlap by chance.
        routes = shortest_routes(binding.view.schema, [ours.table], theirs.table)
        if routes or ours.name.lower() != theirs.name.lower():
            return False
    if not any(own_numbers) or ours.shown is theirs.shown is Shown.ID:
        return bool(
            binding.rows(from_column(ours).where(exp.column(ours.name).isin(query=from_column(theirs))))
        )
    plain, key = (ours, theirs) if own_numbers[1] else (theirs, ours)
    return _share(plain, key, binding) >= _MOSTLY


def _share(column: Column, among: Column, binding: Binding) -> float:
    values = binding.view.samples(column, _VALUES_COMPARED)
    found = from_column(among).distinct().where(exp.column(among.name).isin(*values))
    return len(binding.rows(found, len(values))) / len(values) if values else 1.0


def _along(route: Route, near: RowSource, far: RowSource, place: exp.Expr) -> exp.Expr:
    """The condition that ends `route` at `far`. The tables on the way are joined in before it is needed."""
    select, name = place.parent_select, near.alias
    if len(route) > 1:
        order = sources_of(select) if select else []
        if not select or near not in order or far not in order:
            raise Unsound(f"{near.table} is not linked to {far.table} directly.")
        if order.index(near) > order.index(far):
            backwards = tuple(hop._replace(near=hop.far, far=hop.near) for hop in reversed(route))
            return _along(backwards, far, near, place)
        last = joins_of(select)[order.index(far) - 1]
        for hop in route[:-1]:
            at_hand = [s for s in order[: order.index(far)] if s.table is hop.far.table]
            if at_hand:
                name = at_hand[0].alias
                continue
            join, name = joined(select, name, hop, last.side)
            joins = joins_of(select)
            joins.insert(next(at for at, other in enumerate(joins) if other is last), join)
            select.set("joins", joins)
    return exp.column(route[-1].near.name, name).eq(column_in(far, route[-1].far))


def _join_strays(select: exp.Select, binding: Binding) -> None:
    """A table that no condition ties to the others would be paired with each of their rows."""
    sources = sources_of(select)
    tied = [
        {source_of(column) for column in node.find_all(exp.Column)}
        for node in own_nodes(select)
        if isinstance(node, exp.Predicate)
    ]
    for entry in list(entries(select))[1:]:
        far, join = source_of(entry), entry.parent
        if not far or not far.table or not join or any(far in group and len(group) > 1 for group in tied):
            continue
        earlier = {source.table: source for source in sources[: sources.index(far)] if source.table}
        if far.table in earlier or not earlier:
            continue  # as when two rows of one table are compared
        routes = shortest_routes(binding.view.schema, earlier, far.table)
        if not routes and not join.args.get("on"):
            continue
        if len(routes) != 1:
            raise Unsound(f"The query does not say how {far.table} is linked to the other tables.")
        on = _along(routes[0], earlier[routes[0][0].near.table], far, join)
        join.set("on", exp.and_(on, join.args["on"]) if join.args.get("on") else on)
        join.set("kind", None)
        binding.mends.append(f"{far.table} is joined by {routes[0][-1].far}.")
