"""The view as a model is shown it: CREATE TABLE statements, with values in their comments."""

from collections.abc import Mapping, Sequence

from factwalk.graphs.terms import Kind
from factwalk.graphs.view import Cell, Column, Table, TableView
from factwalk.graphs.view.figures import cell_text
from factwalk.graphs.view.schema import Shown
from factwalk.text import printable, shorten, spoken

# The tables that are shown, each with its columns that are.
Shortlist = Mapping[Table, Sequence[Column]]

_TYPES = {Kind.TEXT: "TEXT", Kind.NUMBER: "NUMERIC", Kind.DATE: "DATE", Kind.BOOLEAN: "BOOLEAN"}
_LONGEST_VALUE = 40
# A column with no more different values than this has them all listed.
FEW_VALUES = 7


def labelled(column: Column) -> str:
    return f"{column.table}.{column.label}"


def one_line(text: str, length: int) -> str:
    """A user's text cannot end a comment, and so cannot pose as a part of the prompt."""
    return shorten(printable(text), length)


def literal(cell: Cell, length: int = _LONGEST_VALUE) -> str:
    if isinstance(cell, str):
        return "'" + one_line(cell, length).replace("'", "''") + "'"
    return cell_text(cell) or "NULL"


def has_few_values(view: TableView, column: Column) -> bool:
    """Whether the column sorts its rows into a few kinds, as a status does."""
    count = len(view.samples(column, FEW_VALUES + 1))
    is_plain = column.kind is Kind.TEXT and column not in column.table.naming
    return is_plain and count <= FEW_VALUES and count < column.table.rows


def telling_values(view: TableView, column: Column) -> list[Cell]:
    """What a question's words must be turned into. The values of a key are never needed."""
    if column.link or (column.is_key and column not in column.table.naming):
        return []
    # All the rows of a short table, such as one of statuses, are its values.
    if has_few_values(view, column) or (column in column.table.naming and column.table.rows <= FEW_VALUES):
        return view.samples(column, FEW_VALUES)
    values = view.samples(column, 2 if column.kind is Kind.TEXT else 1)
    return values[:1] if sum(len(str(value)) for value in values) > _LONGEST_VALUE else values


def by_names(shown: Shortlist) -> Shortlist:
    """Without the ids of a derived view. A small model joins names more surely, and binding puts ids back."""

    def is_id(column: Column) -> bool:
        table = (column.link or column).table
        is_twin = any(other.twin is column for other in column.table.columns)
        return (
            column.shown is Shown.ID and (is_twin or column.is_key) and not (column.link and table.imported)
        )

    return {table: [column for column in columns if not is_id(column)] for table, columns in shown.items()}


def joined_to(column: Column, shown: Sequence[Column]) -> Column | None:
    """What a query joins the column to, if it is shown among these."""
    return column.link or (None if column.twin in shown else column.named_in)


def outline(view: TableView, shown: Shortlist) -> str:
    return "\n".join(
        table_text(table, columns, {column: telling_values(view, column) for column in columns})
        for table, columns in shown.items()
    )


def table_text(table: Table, columns: Sequence[Column], values: Mapping[Column, Sequence[Cell]]) -> str:
    ends = [column.label for column in table.columns if column.name in ("subject", "object")]
    is_plain = table.relation and not table.type and ends[-1] != table.name
    meaning = f"each row says: {ends[0]} {table.wording} {ends[1]}" if is_plain else ""
    lines = [f"CREATE TABLE {table.name} ({_comment([meaning, _other_words(table), table.note])}"]
    for at, column in enumerate(columns, 1):
        constraint = " PRIMARY KEY" if column.is_key else ""
        if target := joined_to(column, columns):
            constraint += f" REFERENCES {target.table.name}({target.name})"
        examples = ", ".join(map(literal, values.get(column, ())))
        comment = _comment([_other_words(column), column.unit and f"in {column.unit}", examples])
        lines.append(
            f"  {column.label} {_TYPES[column.kind]}{constraint}{',' * (at < len(columns))}{comment}"
        )
    return "\n".join([*lines, ");"])


def _other_words(part: Table | Column) -> str:
    """What the overlay or the graph also calls it."""
    wording = part.relation.wording if part.relation and isinstance(part, Column) else ""
    said = {"", spoken(part.name), spoken(part.label) if isinstance(part, Column) else ""}
    others = [other for other in (wording, *part.aliases[:2]) if spoken(other) not in said]
    return one_line(", ".join(dict.fromkeys(others)), 60)


def _comment(parts: Sequence[str]) -> str:
    text = "; ".join(filter(None, parts))
    return f" -- {one_line(text, 400)}" if text else ""
