"""What a reader needs beside the columns that the model selected: names for keys, figures and ties."""

from itertools import permutations

from sqlglot import exp

from factwalk.answering.query.binding.context import Binding, Unsound, joined
from factwalk.answering.query.links import LinkHop
from factwalk.graphs.terms import Kind
from factwalk.graphs.view import (
    Column,
    Table,
    column_of,
    conjuncts,
    is_aggregate,
    is_grouped,
    own_nodes,
    source_of,
    sources_of,
)
from factwalk.graphs.view.figures import is_figure
from factwalk.graphs.view.schema import Shown
from factwalk.text import words

_MOST_TIES = 200
_ROWS_SAMPLED = 200
# In so few rows, any column may be without repeats.
_FEW_ROWS = 7


def label_groups(select: exp.Select) -> exp.Select:
    """Figures for each group mean nothing without the group. A bare count of kept groups is their number."""
    group = select.args.get("group")
    if not group or select.args.get("limit") or not all(map(is_figure, select.expressions)):
        return select
    if select.args.get("having") and [type(given.unalias()) for given in select.expressions] == [exp.Count]:
        return exp.select("COUNT(*)").from_(select.select(*group.expressions, append=False).subquery("kept"))
    return select.select(*(key.copy() for key in group.expressions), *select.expressions, append=False)


def drop_ids(select: exp.Select) -> None:
    """`*` also selects a graph's own ids, which the model was not shown and no reader wants."""
    kept = [one for one in select.expressions if not ((c := column_of(one)) and c.shown is Shown.ID)]
    select.set("expressions", kept or select.expressions)


def refuse_echo(select: exp.Select) -> None:
    """A query that selects just the value that it filters by has stopped a step short."""
    if len(select.expressions) == 1 and (where := select.args.get("where")):
        shown = select.expressions[0].unalias()
        for test in conjuncts(where.this):
            if isinstance(test, exp.EQ) and test.this == shown and isinstance(test.expression, exp.Literal):
                raise Unsound(f"The query only gives back {test.expression.sql()}.")


def name_keys(select: exp.Select, binding: Binding) -> int | None:
    """Adds the name of each row that only a key stands for. Gives the answer's place if a key leads."""
    if is_grouped(select) and not select.args.get("group"):
        return None
    shown, answer = {column_of(given) for given in select.expressions}, None
    for at, given in enumerate(list(select.expressions)):
        key, source = column_of(given), source_of(given.unalias())
        if not key or not source or not source.table or not (key.link or key.is_key):
            continue
        table = (key.link or key).table
        twin = next((column for column in key.table.columns if column.twin is key), None)
        names = (twin,) if twin else _naming(table, binding)
        if not names or (key.link or key) in names or not shown.isdisjoint(names):
            continue
        if at == 0:
            answer = 0 if _is_asked_for(key, binding) else len(select.expressions)
        alias = source.alias
        if key.link and not twin:
            if not key.link.is_key:
                continue
            alias = _already_joined(select, given.unalias(), key.link) or _join(select, alias, key, key.link)
        select.select(*(exp.column(name.name, alias) for name in names), copy=False)
        shown.update(names)
    return answer if answer is not None and answer < len(select.expressions) else None


def _already_joined(select: exp.Select, cell: exp.Expr, target: Column) -> str | None:
    for equal in own_nodes(select):
        if isinstance(equal, exp.EQ) and isinstance(equal.parent, exp.Join):
            for ours, theirs in permutations((equal.this, equal.expression)):
                if ours == cell and column_of(theirs) is target:
                    return str(theirs.table)
    return None


def _join(select: exp.Select, near: str, key: Column, target: Column) -> str:
    join, alias = joined(select, near, LinkHop(key, target), "LEFT")
    select.append("joins", join)
    return alias


def _naming(table: Table, binding: Binding) -> tuple[Column, ...]:
    """Where rows go by their key, a text in which they all differ says more."""
    if not set(table.naming) <= set(table.key):
        return table.naming
    sampled = min(table.rows, _ROWS_SAMPLED)
    for column in table.columns:
        is_plain = column.kind is Kind.TEXT and not column.link and column not in table.key
        if is_plain and len(binding.view.samples(column, sampled)) == sampled > _FEW_ROWS:
            return (column,)
    return table.naming


def _is_asked_for(key: Column, binding: Binding) -> bool:
    """Whether the question has the word that tells the key from its table, as "code" in "product code"."""
    last = words(key.wording)[-1:]
    of_table = words(f"{(key.link or key).table.wording} {(key.link or key).table.type}")
    return any(said.removesuffix("s") in last for said in words(binding.said) if said not in of_table)


def show_ranking(select: exp.Select, binding: Binding) -> None:
    """Adds the figure that ranks the rows, and the rows that tie with the last."""
    order, limit = select.args.get("order"), select.args.get("limit")
    if not order or select.args.get("distinct") or not sources_of(select):
        return
    keys = [ordered.this.unnest() for ordered in order.expressions]
    if any(key.find(exp.Rand) for key in keys):
        return
    is_text = (column := column_of(keys[0])) is not None and column.kind is Kind.TEXT
    if not is_text and keys[0] not in [given.unalias().unnest() for given in select.expressions]:
        select.select(keys[0].copy(), copy=False)
    if not limit or not limit.expression.is_int or not (count := int(limit.expression.name)):
        return
    probe = select.select(*(key.copy() for key in keys), append=False).limit(count + _MOST_TIES)
    figures = binding.rows(probe, count + _MOST_TIES)
    if len(figures) <= count or figures[count] != figures[count - 1]:
        return
    tied = figures[count:].count(figures[count - 1])
    if figures[0] == figures[-1] and (tied == _MOST_TIES or (figures[0] == (1,) and is_aggregate(keys[0]))):
        raise Unsound("Every row has the same figure, so the ranking tells nothing.")
    select.limit(count + tied, copy=False)
    binding.notes.append(f"{figures.count(figures[count - 1])} rows tie, and all of them are shown.")
