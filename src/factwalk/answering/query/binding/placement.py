"""Puts a column that exists on the table that has it. One that the model invented is never replaced."""

from collections.abc import Iterator

from sqlglot import exp

from factwalk.answering.query.binding.context import Binding, Lacking, entries, joined, selects
from factwalk.answering.query.links import Route, shortest_routes
from factwalk.graphs.view import Table, UnknownTable, own_nodes
from factwalk.text import shorten, spoken
from factwalk.text.languages import singulars

_Scope = dict[str, Table | None]


def place_columns(tree: exp.Expr, binding: Binding) -> None:
    """It works on a tree whose names are not yet resolved, and leaves what it cannot settle to that step."""
    schema, defined = binding.view.schema, {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    for entry in tree.find_all(exp.Table):
        if entry.name.lower() not in defined and not schema.table(entry.name):
            typed = [
                table for table in schema.tables if table.type and spoken(table.type) == spoken(entry.name)
            ]
            if not typed and any(spoken(entry.name).startswith(c.wording) for c in schema.columns):
                raise UnknownTable(f"{entry.name} is no table, though a column is called so.", entry.name)
            if not typed:
                raise Lacking(f"The graph has no table of “{shorten(spoken(entry.name), 60)}”.")
            entry.replace(exp.table_(typed[0].name, alias=entry.alias_or_name))
    for select in selects(tree):
        for node in list(own_nodes(select)):
            if isinstance(node, exp.Column) and not node.is_star:
                _respell(node, tree, binding)
                _place(node, select, binding, defined)


def _respell(node: exp.Column, tree: exp.Expr, binding: Binding) -> None:
    """A column's name in the plural is still that column."""
    schema, aliases = binding.view.schema, {given.alias.lower() for given in tree.find_all(exp.Alias)}
    if node.name.lower() not in aliases and not any(table.column(node.name) for table in schema.tables):
        forms = (form for form in singulars(node.name.lower()) if any(t.column(form) for t in schema.tables))
        if form := next(forms, None):
            node.set("this", exp.to_identifier(form))


def _scope(select: exp.Select, binding: Binding, defined: set[str]) -> _Scope:
    """Its tables by their aliases, with None for a subquery."""
    return {
        entry.alias_or_name.lower(): binding.view.schema.table(entry.name)
        if isinstance(entry, exp.Table) and entry.name.lower() not in defined
        else None
        for entry in entries(select)
    }


def _place(node: exp.Column, select: exp.Select, binding: Binding, defined: set[str]) -> None:
    scope, name, qualifier = _scope(select, binding, defined), node.name, node.table.lower()
    visible, outer = dict(scope), select.parent_select
    while outer:
        visible, outer = _scope(outer, binding, defined) | visible, outer.parent_select
    owners = [alias for alias, table in scope.items() if table and table.column(name)]
    if qualifier in visible:
        if (table := visible[qualifier]) is None or table.column(name):
            return
    elif not qualifier:
        columns = [table.column(name) for alias in owners if (table := scope[alias])]
        is_one_link = (
            len(set(columns)) > 1 and len({column.link or column for column in columns if column}) == 1
        )
        if len(owners) > 1 and (is_one_link or _are_equated(select, name, owners)):
            node.set("table", exp.to_identifier(owners[0]))
        elif len(owners) > 1 and len(free := _not_fixed(select, name, owners)) == 1:
            node.set("table", exp.to_identifier(free[0]))
        aliases = {given.alias.lower() for given in select.expressions}
        elsewhere = any(table is None or table.column(name) for table in visible.values())
        if elsewhere or name.lower() in aliases or node.this.args.get("quoted"):
            return
    named = binding.view.schema.table(qualifier) if qualifier and qualifier not in visible else None
    owners = [alias for alias in owners if named in (None, scope[alias])]
    if len(owners) == 1:
        home = owners[0]
    elif owners:
        return
    elif route := _route_to(node, named, select, scope, binding):
        home = next(alias for alias, table in scope.items() if table is route[0].near.table)
        for hop in route:
            join, home = joined(select, home, hop)
            select.append("joins", join)
    elif any(table is None for table in scope.values()):
        return
    else:
        raise Lacking(f"The graph does not record “{shorten(spoken(name), 60)}” for these.")
    node.set("table", exp.to_identifier(home))
    binding.mends.append(f"{name} is a column of {home}.")


def _route_to(
    node: exp.Column, named: Table | None, select: exp.Select, scope: _Scope, binding: Binding
) -> Route | None:
    """The only way to the only table that has the column.

    Selecting it along a link to many rows would give, say, the suppliers' phones for a customer's.
    """
    schema, tables = binding.view.schema, [table for table in scope.values() if table]
    if (join := node.find_ancestor(exp.Join, exp.Select)) and isinstance(join, exp.Join):
        return None
    is_selected = any(node in list(given.walk()) for given in select.expressions) and not named
    routes = [
        route
        for table in ([named] if named else schema.tables)
        if table.column(node.name)
        for route in shortest_routes(schema, tables, table)
        if not is_selected or node.find_ancestor(exp.AggFunc) or all(hop.is_to_one for hop in route)
    ]
    shortest = [route for route in routes if len(route) == min(map(len, routes))]
    return shortest[0] if len(shortest) == 1 else None


def _not_fixed(select: exp.Select, name: str, owners: list[str]) -> list[str]:
    """A column that the query sets to a value, or joins by, is not the one that it asks for."""
    fixed = {table for sides in _equalities(select, name) for table in sides}
    return [owner for owner in owners if owner not in fixed]


def _are_equated(select: exp.Select, name: str, owners: list[str]) -> bool:
    """Whether joins make the columns of this name equal, so that any will do."""
    return {table for sides in _equalities(select, name) if sides[1:] for table in sides} >= set(owners)


def _equalities(select: exp.Select, name: str) -> Iterator[list[str]]:
    """For each `=`, the tables of those of its sides that are a column of this name."""
    for test in own_nodes(select):
        if isinstance(test, exp.EQ):
            columns = (side for side in test.iter_expressions() if isinstance(side, exp.Column))
            yield [column.table.lower() for column in columns if column.name.lower() == name.lower()]
