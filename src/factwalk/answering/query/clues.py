"""Where in the view the question's names and values stand."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from factwalk.answering.mentions import Mention
from factwalk.answering.query.outline import Shortlist, labelled, literal
from factwalk.graphs.plans import Start
from factwalk.graphs.terms import Kind, Node, Term
from factwalk.graphs.view import Cell, Column, TableView
from factwalk.graphs.view.cells import Records, read_column
from factwalk.graphs.view.schema import Shown
from factwalk.text import search_key
from factwalk.text.tokens import stems

_MOST_TERMS = 12
_VALUES_LISTED = 3
_COLUMNS_LISTED = 3
_CELLS_OF_A_ROW = 10
_LONGEST_VALUE = 120


@dataclass(frozen=True)
class Clue:
    """The question's `words` stand for one of a column's `values`, or for a part of each."""

    words: str
    column: Column
    values: tuple[Cell, ...]
    terms: tuple[Term, ...]
    whole: bool

    @property
    def condition(self) -> str:
        column = labelled(self.column)
        if len(self.values) == 1:
            return f"{column} = {literal(self.values[0], _LONGEST_VALUE)}"
        if self.whole:
            return f"{column} IN ({', '.join(map(literal, self.values[:_VALUES_LISTED]))})"
        return f"{column} LIKE {literal(f'%{self.words}%')}"


def find_clues(view: TableView, mentions: Sequence[Mention]) -> list[Clue]:
    tables = {word for table in view.schema.tables for word in stems(table.wording)}
    columns = {word for column in view.schema.columns for word in stems(column.wording)}
    clues = []
    for mention in mentions:
        # A bare number is an amount as often as a key, and the model needs no help with either.
        if search_key(mention.text).replace(" ", "").isdigit() or not (mention.whole or mention.firm):
            continue
        # Words that the schema explains speak of a table or a column, though some cell has them too.
        explaining = tables if mention.whole and not mention.corrected else tables | columns
        if (mention.text.islower() or mention.corrected) and stems(mention.text) <= explaining:
            continue
        held: dict[Column, dict[Cell, Term]] = defaultdict(dict)
        for term in mention.terms[:_MOST_TERMS]:
            for holder in view.holders(term):
                held[holder.column][holder.value] = term
        clues += [
            Clue(mention.text, column, tuple(values), tuple(values.values()), mention.whole)
            for column, values in held.items()
        ]
    return clues


def clue_lines(view: TableView, clues: Sequence[Clue], shown: Shortlist) -> list[str]:
    """For each mention, the conditions that it may stand for, and the row if it names just one."""
    by_words: dict[str, list[Clue]] = defaultdict(list)
    for clue in clues:
        tells = (
            clue.column.table.rows == 1 or len(view.samples(clue.column, 2)) > 1 or clue.column.table.imported
        )
        if tells and clue.column in shown.get(clue.column.table, ()) and _is_spelled(clue):
            by_words[clue.words].append(clue)
    lines = []
    for found in by_words.values():
        naming = [clue for clue in found if clue.column in clue.column.table.naming]
        if len(naming) == 2 and naming[0].terms == naming[1].terms and len(naming[0].terms) == 1:
            lines.append(" AND ".join(clue.condition for clue in naming))
        else:
            # A model copies an "or" of conditions, without its brackets and whatever the question asks.
            others = ", ".join(labelled(clue.column) for clue in found[1:_COLUMNS_LISTED])
            lines.append(found[0].condition + f" (also in {others})" * bool(others))
        first = found[0]
        if len(by_words) == 1 and len(first.terms) == 1 and (naming or first.column.is_key):
            lines[-1] += _rest_of_row(view, first, shown[first.column.table])
    return list(dict.fromkeys(lines))


def _is_spelled(clue: Clue) -> bool:
    """Whether the cells spell what was mentioned, as a key that only stands for it does not."""
    column = clue.column
    if column.shown is Shown.ID and not column.is_key:
        return False
    if column.link or (column.is_key and column not in column.table.naming):
        return not column.link and search_key(str(clue.values[0])) in search_key(clue.words)
    return True


def _rest_of_row(view: TableView, clue: Clue, columns: Sequence[Column]) -> str:
    """A model that sees a figure in the row looks it up, where it would otherwise count the row."""
    if not isinstance(node := clue.terms[0], Node):
        return ""
    row = Records(view.graph.handles(Start((node,)), 1).rows)
    figures = [c for c in columns if c.kind is Kind.NUMBER and not c.link and not c.is_key]
    cells = [(c, read_column(view.graph, row, c).cells[0]) for c in figures[:_CELLS_OF_A_ROW]]
    known = ", ".join(f"{column.name} {literal(cell)}" for column, cell in cells if cell is not None)
    return f" (one row, with {known})" if known else ""
