"""From the text of a model's query to its result."""

from sqlglot import exp

from factwalk.answering.query.binding.clauses import move_aggregates
from factwalk.answering.query.binding.context import Binding, Bound, Lacking, Unsound
from factwalk.answering.query.binding.contradictions import split_contradiction
from factwalk.answering.query.binding.display import (
    drop_ids,
    label_groups,
    name_keys,
    refuse_echo,
    show_ranking,
)
from factwalk.answering.query.binding.figures import bind_figures, keep_unmatched
from factwalk.answering.query.binding.joins import bind_joins
from factwalk.answering.query.binding.placement import place_columns
from factwalk.answering.query.binding.values import bind_values
from factwalk.graphs.view import QueryError, UnknownColumn, parse
from factwalk.text import shorten, spoken

_ONE = exp.Literal.number(1)


def bind(sql: str, binding: Binding) -> Bound:
    """Raises `Lacking` if the graph has no answer to this query, and another `QueryError` if it is wrong."""
    view, tree = binding.view, parse(sql)
    if isinstance(tree, exp.Select) and [given.unalias() for given in tree.expressions] == [_ONE]:
        # It asks only whether there is such a row.
        tree = exp.select(exp.Exists(this=tree))
    has_star = isinstance(tree, exp.Select) and tree.is_star
    move_aggregates(tree)
    place_columns(tree, binding)
    try:
        statement = view.resolve(tree)
    except UnknownColumn as error:
        if any(table.column(error.name) for table in view.schema.tables):
            raise
        raise Lacking(f"The graph does not record “{shorten(spoken(error.name), 60)}”.") from error
    if statement.notes:
        raise Unsound(statement.notes[0])
    if not statement.columns:
        raise QueryError("The query reads no table.")
    for stage in (keep_unmatched, bind_joins, bind_values, bind_figures):
        stage(statement.tree, binding)
        statement = view.resolve(statement.tree)
    statement = view.resolve(split_contradiction(statement.tree, binding))
    if isinstance(statement.tree, exp.Select):
        if has_star:
            drop_ids(statement.tree)
        statement = view.resolve(label_groups(statement.tree))
    asked, answer = len(statement.outputs), None
    if isinstance(select := statement.tree, exp.Select):
        refuse_echo(select)
        answer = name_keys(select, binding)
        show_ranking(select, binding)
    result = view.run(statement.tree)
    if binding.absent and not any(any(row[:asked]) for row in result.rows):
        raise Lacking(binding.absent[0])
    return Bound(result, asked, answer, tuple(binding.mends), (*binding.notes, *binding.absent))
