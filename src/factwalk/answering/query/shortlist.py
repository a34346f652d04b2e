"""Which tables and columns a model is shown, when it cannot read them all."""

from collections.abc import Iterable, Sequence
from itertools import chain

from factwalk.answering.query.clues import Clue
from factwalk.answering.query.links import hops, shortest_routes
from factwalk.answering.query.outline import Shortlist
from factwalk.graphs.view import Column, Schema, Table
from factwalk.graphs.vocabulary import NAME_PROPERTIES, last_part
from factwalk.models.base import Model
from factwalk.text import words

# About what a column takes with its type and values.
_TOKENS_A_COLUMN = 15
# A prefix is read once, so even a small model can afford more than one choice makes good use of.
_LEAST_BUDGET = 2000


def shortlist(schema: Schema, question: str, clues: Sequence[Clue], model: Model) -> Shortlist:
    """All of them if they fit, so that every question has the same prefix."""
    budget = min(max(2 * model.profile.reading_budget, _LEAST_BUDGET), model.context_size // 2)
    room = budget // _TOKENS_A_COLUMN
    # A table of names says nothing that the tables of the things do not.
    tables = [
        t
        for t in schema.tables
        if not (t.relation and last_part(t.relation.id) in NAME_PROPERTIES and t.columns[1].link)
    ]
    if _size(tables) <= room:
        return {table: table.columns for table in tables}
    columns = [column for table in tables for column in table.columns]
    scores = dict(zip(columns, likeness(question, columns, model), strict=True))
    named = list(dict.fromkeys(c.column for c in clues if c.column in scores and not c.column.link))
    core = _core(schema, tables, room)
    placed = {clue.words for clue in clues if clue.column.table in core}
    best = max(scores, key=scores.__getitem__)
    if best.table in core and all(clue.words in placed for clue in clues if not clue.words.islower()):
        return {table: table.columns for table in tables if table in core}
    # This prefix is read anew for most questions.
    room //= 2
    del named[room // 8 :]
    kept: dict[Table, set[Column]] = {}
    for column in chain(named, sorted(columns, key=lambda column: -scores[column])):
        needed = _needed(schema, column, list(kept))
        size = sum(map(len, kept.values())) + len(kept)
        if not kept or size + sum(other not in kept.get(other.table, ()) for other in needed) <= room:
            for other in needed:
                kept.setdefault(other.table, set()).add(other)
    for column, target in schema.links:
        if column.table in kept and target.table in kept:
            kept[column.table].add(column)
            kept[target.table].add(target)
    return {t: [column for column in t.columns if column in kept[t]] for t in schema.tables if t in kept}


def _size(tables: Iterable[Table]) -> int:
    return sum(len(table.columns) + 1 for table in tables)


def _core(schema: Schema, tables: Sequence[Table], room: int) -> list[Table]:
    """The largest table, and as many of those that links lead to as fit. Most questions are about them."""
    core: list[Table] = []
    near = {max(tables, key=lambda table: table.rows)}
    while fitting := [t for t in tables if t in near and t not in core and _size([*core, t]) <= room]:
        core.append(max(fitting, key=lambda table: table.rows))
        near.update(hop.far.table for hop in hops(schema, core[-1]))
    return core


def _needed(schema: Schema, column: Column, tables: list[Table]) -> set[Column]:
    """The column, what tells its table's rows apart, and the way there from `tables`."""
    table = column.table
    if table.relation:
        needed = set(table.columns)
    else:
        needed = {column, *table.key, *table.naming, *([column.twin] if column.twin else [])}
    routes = [] if table in tables else shortest_routes(schema, tables, table)
    return needed.union(*(routes[0] if routes else ()))


def likeness(question: str, columns: Sequence[Column], model: Model) -> list[float]:
    """How well each column's words match the question, or the best of its words."""
    texts = [" ".join([column.table.wording, column.wording, *column.aliases[:2]]) for column in columns]
    asked = words(question)
    shared = [
        len(set(words(column.wording)) & set(asked)) / len(words(column.wording) or "?") for column in columns
    ]
    if model.embedder is None:
        return [s + len(set(words(text)) & set(asked)) / 10 for s, text in zip(shared, texts, strict=True)]
    cosines = model.embedder.embed(texts) @ model.embedder.embed([question, *asked]).T
    return list(cosines[:, 0] + cosines.max(axis=1) + shared)
