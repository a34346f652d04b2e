"""A query's result as an `Answer`."""

import threading
import time
from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from factwalk.answering.stock import listed
from factwalk.errors import InputError
from factwalk.events import Alternative, Answer
from factwalk.graphs.base import Graph
from factwalk.graphs.view import Column, Rows, TableView, reading
from factwalk.graphs.view.figures import is_figure, unit_of, with_unit
from factwalk.graphs.view.program import program
from factwalk.graphs.view.provenance import ROWS_SHOWN, support
from factwalk.graphs.view.sentence import headings
from factwalk.metering import Meter
from factwalk.settings import QUERY_ROWS, QUERY_SECONDS
from factwalk.text.languages import Language
from factwalk.text.tokens import tokenize


def query_answer(
    sql: str,
    graph: Graph,
    cancel: threading.Event | None = None,
    limit: int = QUERY_ROWS,
    seconds: float = QUERY_SECONDS,
) -> Answer:
    """Runs a user's own query as it is written, on one snapshot."""
    if limit < 1 or not seconds > 0:
        raise InputError("A query's limits of rows and of seconds must be above zero.")
    began = time.perf_counter()
    with Meter(cancel=cancel or threading.Event()).running() as meter, graph.snapshot() as snapshot:
        view = TableView(snapshot)
        answer = table_answer(view, view.run(sql, limit, seconds))
    return replace(answer, usage=replace(meter.usage, seconds=round(time.perf_counter() - began, 3)))


def table_answer(view: TableView, result: Rows, question: str = "", asked: int | None = None) -> Answer:
    """The answer with its evidence. `asked` is the column that gives `values`; by default the first that
    is no computed figure. A result without rows is grounded: the evidence shows what was checked.
    """
    statement, table = result.statement, alternative(result, asked)
    found = support(view, result)
    notes = list(result.notes)
    notes += [
        f"The graph gave only part of {cut.wording}, so this result proves nothing." for cut in result.cut
    ]
    if not statement.columns:
        notes.append("The query reads no table, so no fact of the graph is behind it.")
    if not result.complete:
        notes.append(f"These are the first {len(result.rows):,} rows, and there are more.")
    if found.partial:
        notes.append(f"The facts shown are a sample: those of at most {ROWS_SHOWN} rows of each table.")
    at = _asked(result) if asked is None else asked
    units = [unit_of(output.expression) for output in statement.outputs]
    grounded, language = bool(statement.columns) and not result.cut, tokenize(question).language
    return Answer(
        question or statement.sql,
        _text(table, units, at, language) if grounded else language.phrases["declined"],
        table.values if grounded else [],
        grounded=grounded,
        complete=result.complete and not (result.cut or result.has_unread),
        plan=statement.sql,
        notes=list(dict.fromkeys(notes)),
        evidence=found.facts,
        program=program(view, result, found, at, table.values),
        columns=table.columns,
        rows=table.rows,
        units=units,
        reading=table.reading,
        query=statement.sql,
    )


def settled_answer(
    view: TableView, result: Rows, question: str, asked: int | None = None, notes: Sequence[str] = ()
) -> Answer:
    """A query's result as the answer to a question: a test gives yes or no, and no rows are no answer."""
    answer, phrases = table_answer(view, result, question, asked), tokenize(question).language.phrases
    answer = replace(answer, notes=list(dict.fromkeys([*answer.notes, *notes])))
    if not any(cell is not None for row in result.rows for cell in row):
        notes = [*answer.notes, f"Nothing is recorded for: {answer.reading}"]
        return replace(answer, answer=phrases["none"], values=[], grounded=False, notes=notes)
    if answer.grounded and (verdict := _yes_or_no(result)):
        return replace(answer, answer=phrases[verdict], values=[verdict], rows=[[verdict]])
    return replace(answer, values=_whole_names(result, asked) or answer.values) if answer.grounded else answer


def _whole_names(result: Rows, asked: int | None) -> list[str]:
    """Where the answer is a row that a first and a last name make up, the two together."""
    columns = [output.column for output in result.statement.outputs]
    first = columns[asked or 0]
    parts = first.table.naming if first and first in first.table.naming else ()
    if len(parts) < 2 or not set(parts) <= set(columns):
        return []
    names = (" ".join(filter(None, (row[columns.index(part)] for part in parts))) for row in result.texts)
    return list(dict.fromkeys(filter(None, names)))


def _yes_or_no(result: Rows) -> str:
    """Empty unless the result is that of one test."""
    outputs = result.statement.outputs
    node = outputs[0].expression if len(outputs) == len(result.rows) == 1 else None
    if not isinstance(node and node.unnest(), exp.Predicate | exp.Connector | exp.Not):
        return ""
    return "yes" if result.rows[0][0] else "no"


def settled_reading(result: Rows, asked: int | None = None) -> Alternative:
    """What `settled_answer` would give, without its evidence."""
    found = alternative(result, asked)
    if verdict := _yes_or_no(result):
        return replace(found, values=[verdict], rows=[[verdict]])
    return replace(found, values=_whole_names(result, asked) or found.values)


def alternative(result: Rows, asked: int | None = None) -> Alternative:
    """The result without its evidence, which costs nothing."""
    statement, rows = result.statement, result.texts
    if asked is None and len(rows) == 1 and _all_figures(result):
        values = [cell for cell in rows[0] if cell is not None]
    else:
        at = _asked(result) if asked is None else asked
        values = list(dict.fromkeys(cell for row in rows if (cell := row[at]) is not None))
    return Alternative(reading(statement), values, headings(statement), rows, statement.sql)


def _all_figures(result: Rows) -> bool:
    return all(
        is_figure(output.expression)
        or (isinstance(cell, int | float) and not (output.column and output.column.is_key))
        for output, cell in zip(result.statement.outputs, result.rows[0], strict=True)
    )


def _asked(result: Rows) -> int:
    outputs = result.statement.outputs
    plain = [at for at, output in enumerate(outputs) if not is_figure(output.expression)]
    named = [at for at in plain if not ((column := outputs[at].column) and _is_bare_key(column))]
    return (named or plain or [0])[0]


def _is_bare_key(column: Column) -> bool:
    return column.is_key and bool(column.table.naming) and column not in column.table.naming


def _text(table: Alternative, units: Sequence[str], asked: int, language: Language) -> str:
    """The first rows as one sentence. A second column is in brackets, and more would confuse."""
    shown = [asked] if table.rows[1:] and table.columns[2:] else range(len(table.columns))
    rows = [
        [(table.columns[at], with_unit(cell, units[at])) for at in shown if (cell := row[at]) is not None]
        for row in table.rows
    ]
    if not (rows := list(filter(None, rows))):
        return language.phrases["none"]
    if len(table.rows) == 1 and len(table.columns) > 1:
        parts = [f"{heading} {cell}" for heading, cell in rows[0]]
        if len(parts) == 2 and rows[0][0][1][:1].isalpha():
            parts = [f"{rows[0][0][1]} ({parts[1]})"]
    else:
        paired = len(table.columns) == 2
        parts = [f"{row[0][1]} ({row[1][1]})" if paired and row[1:] else row[0][1] for row in rows]
    return listed(parts, language)
