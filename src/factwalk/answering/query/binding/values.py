"""Turns each literal into the stored spelling, in the column that holds it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlglot import exp

from factwalk.answering.query.binding.context import (
    Binding,
    Unsound,
    cell_node,
    column_in,
    from_column,
    joined,
    selects,
)
from factwalk.answering.query.links import Route, shortest_routes
from factwalk.answering.query.outline import has_few_values, literal, telling_values
from factwalk.graphs.terms import Kind
from factwalk.graphs.view import Cell, Column, RowSource, Table, column_of, own_nodes, source_of, sources_of
from factwalk.graphs.view.figures import cell_text
from factwalk.graphs.view.schema import Shown
from factwalk.text import search_key, words
from factwalk.text.amounts import full_hour
from factwalk.text.tokens import stems

_MOST_VALUES = 50
_UNREACHABLE = 9
# Up to here, a number may stand in the question as a word or a month.
_SPELLED_OUT = 20


class _Place(NamedTuple):
    """Where a literal is stored."""

    column: Column
    values: Sequence[Cell]


def bind_values(tree: exp.Expr, binding: Binding) -> None:
    for select in selects(tree):
        for node in list(own_nodes(select)):
            if isinstance(node, exp.EQ | exp.NEQ) and isinstance(node.this, exp.Literal):
                node = node.replace(type(node)(this=node.expression, expression=node.this))
            if isinstance(node, exp.EQ | exp.NEQ | exp.Like | exp.In):
                given = node.expressions if isinstance(node, exp.In) else [node.expression]
                if given and all(isinstance(value, exp.Literal) for value in given):
                    _bind(node, given, select, binding)


def _bind(node: exp.Expr, given: list[exp.Expr], select: exp.Select, binding: Binding) -> None:
    column, source = column_of(node.this), source_of(node.this)
    if not column or not source or not source.table or isinstance(node.parent, exp.Escape):
        return
    if column.kind is not Kind.TEXT and not (column.link or column.is_key):
        _refuse_copied(given, column, binding)
        return
    places = [_place(value, column, isinstance(node, exp.Like), select, binding) for value in given]
    if all(place is None for place in places):
        return
    found = [place or _Place(column, [value.to_py()]) for place, value in zip(places, given, strict=True)]
    if len({place.column for place in found}) > 1:
        raise Unsound(f"The values that are compared with {column} belong to different columns.")
    home, values = found[0].column, list(dict.fromkeys(value for place in found for value in place.values))
    negated = isinstance(node, exp.NEQ) or node.args.get("negate")
    if (negated or values[1:] or node.find_ancestor(exp.Not, exp.Or)) and home.table is not column.table:
        is_joined = any(other.table is home.table for other in sources_of(select))
        if not is_joined and not _is_to_one(_route(home, column, binding) or ()):
            raise Unsound(f"Joining {home.table} for this test would repeat rows of {column.table}.")
    subject = (
        column_in(source, home)
        if home.table is column.table
        else _reach(home, column, source, select, binding)
    )
    cells = [cell_node(value) for value in values]
    condition: exp.Expr = subject.eq(cells[0]) if len(cells) == 1 else subject.isin(*cells)
    if negated:
        condition = subject.neq(cells[0]) if len(cells) == 1 else exp.not_(condition)
    node.replace(condition)
    binding.mends.append(f"{given[0].sql()} is stored as {home} {', '.join(map(literal, values[:3]))}.")


def _refuse_copied(given: list[exp.Expr], column: Column, binding: Binding) -> None:
    """A figure or a date may be worked out from the question, but not be the sample that was shown."""
    for sample in telling_values(binding.view, column):
        for value in given:
            small = value.is_int and abs(int(value.name)) <= _SPELLED_OUT
            if value.name == cell_text(sample) and not small and not _is_figure_given(value.name, binding):
                raise Unsound(f"The question does not give the value {value.sql()} of {column}.")


def _place(
    value: exp.Expr, column: Column, is_pattern: bool, select: exp.Select, binding: Binding
) -> _Place | None:
    """Where the literal is stored, or None if it can stay as it is."""
    text = value.name.replace("%", " ") if is_pattern else value.name
    is_given = _is_given(text, binding)
    cell = exp.column(column.name)
    if binding.rows(
        from_column(column).where(cell.like(value.copy()) if is_pattern else cell.eq(value.copy()))
    ):
        # The model may put a question's words into one of the few values that it was shown.
        if is_given or is_pattern or has_few_values(binding.view, column) or _is_clue(value, column, binding):
            return None
        if column in column.table.naming and _is_told_apart(text, column, binding):
            return None
        raise Unsound(f"The question does not give the value {value.sql()} of {column}.")
    tables = [source.table for source in sources_of(select)]
    for places in (_spellings(text, binding), _mentioned(text, binding), _containing(text, column, binding)):
        ranked = sorted(
            ((_distance(place.column, column, tables, binding), place) for place in places),
            key=lambda pair: pair[0],
        )
        if ranked and ranked[0][0] < _UNREACHABLE and (is_given or ranked[0][0] == 0):
            return ranked[0][1]
    if not is_given:
        raise Unsound(f"Neither the question nor {column} has the value {value.sql()}.")
    binding.absent.append(f"No {column.table.wording} record has the {column.wording} “{text.strip()}”.")
    return None


def _is_figure_given(text: str, binding: Binding) -> bool:
    """Whether the question has its first digits, in whatever groups it writes them."""
    return words(text)[0] in "".join(words(binding.said))


def _is_given(text: str, binding: Binding) -> bool:
    """Whether the question has the literal's words, in any form."""
    said = words(binding.said)
    if f" {search_key(text)} " in f" {' '.join(said)} ":
        return True
    hour = full_hour(text)
    if hour and any(word.rstrip("apm").lstrip("0") in (str(hour), str(hour - 12)) for word in said):
        return True
    linked = {search_key(str(value)) for clue in binding.clues for value in clue.values}
    return search_key(text) in linked or set() != stems(text) <= stems(binding.said)


def _is_told_apart(name: str, column: Column, binding: Binding) -> bool:
    """Whether the question has the name's last word, and no other row's name has it, as with "the mill"."""
    last, others = words(name)[-1:], from_column(column).distinct()
    if not last or last[0] not in words(binding.said) or stems(last[0]) <= stems(column.table.wording):
        return False
    return len(binding.rows(others.where(exp.column(column.name).like(cell_node(f"%{last[0]}%"))), 2)) == 1


def _is_clue(value: exp.Expr, column: Column, binding: Binding) -> bool:
    return any(clue.column is column and value.name in map(str, clue.values) for clue in binding.clues)


def _spellings(text: str, binding: Binding) -> Iterator[_Place]:
    """The same text in another case, with other accents or in another column."""
    held: dict[Column, list[Cell]] = defaultdict(list)
    for holder in binding.view.holders(text):
        held[holder.column].append(holder.value)
    return (_Place(*pair) for pair in held.items())


def _mentioned(text: str, binding: Binding) -> Iterator[_Place]:
    """What the question's own words were linked to, such as a name with a typo."""
    key = search_key(text)
    for clue in binding.clues:
        spelled = [search_key(str(term)) for term in clue.terms]
        if (clue.whole or len(clue.values) == 1) and key in (search_key(clue.words), *spelled):
            yield _Place(clue.column, clue.values)


def _containing(text: str, column: Column, binding: Binding) -> Iterator[_Place]:
    """The values of the column, or of its rows' names, of which the text is some whole words."""
    if not any(map(str.isalpha, text)):
        return
    for other in dict.fromkeys([column, *(column.link.table.naming if column.link else ())]):
        holding = exp.column(other.name).like(cell_node(f"%{text.strip()}%"))
        rows = binding.rows(from_column(other).distinct().where(holding), _MOST_VALUES + 1)
        values = [value for (value,) in rows if f" {search_key(text)} " in f" {search_key(str(value))} "]
        if values and len(rows) <= _MOST_VALUES:
            yield _Place(other, values)


def _distance(home: Column, column: Column, tables: list[Table | None], binding: Binding) -> int:
    """How far the place of a value is from the column in which the model looked for it."""
    if home is column:
        return 0
    if home.link or home.shown is Shown.ID:
        return _UNREACHABLE
    if home.table is column.table:
        return 1
    if home.table in tables:
        return 2
    route = _route(home, column, binding)
    return 2 + len(route) if route else _UNREACHABLE


def _route(home: Column, column: Column, binding: Binding) -> Route | None:
    routes = shortest_routes(binding.view.schema, [column.table], home.table)
    routes = [route for route in routes if route[0].near in (column, column.twin)] or routes
    # A column that is called after the value's type says that the link is meant, though it leads to many.
    named = (clue.column.table for clue in binding.clues if clue.column in clue.column.table.naming)
    is_meant = bool(home.twin) and any(table.wording == column.wording for table in named)
    return routes[0] if len(routes) == 1 and (is_meant or _is_to_one(routes[0])) else None


def _is_to_one(route: Route) -> bool:
    return all(hop.is_to_one for hop in route)


def _reach(
    home: Column, column: Column, source: RowSource, select: exp.Select, binding: Binding
) -> exp.Column:
    if present := [other for other in sources_of(select) if other.table is home.table]:
        return column_in(present[0], home)
    name = source.alias
    for hop in _route(home, column, binding) or ():
        join, name = joined(select, name, hop, "LEFT")
        select.append("joins", join)
    return exp.column(home.name, name)
