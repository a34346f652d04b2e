"""How a table was read, in words and as JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from factwalk.text import counted

_HOW_TO_OVERRIDE = (
    "To change this, give --map TABLE.COLUMN=ROLE, where ROLE is key, name, text, number, date, skip or the "
    "table that the column refers to; or --map TABLE=table, triples, skip, all-rows or type:NAME."
)
_MOST_LEFT_OUT = 5


@dataclass(frozen=True)
class ColumnMapping:
    """`kind` is that of its values, or "edge" if it `refers_to` a table's column."""

    column: str
    relation: str
    kind: str
    refers_to: str = ""
    unit: str = ""
    is_key: bool = False
    is_name: bool = False

    def __str__(self) -> str:
        what = f'edges "{self.relation}" to {self.refers_to}' if self.refers_to else self.kind
        roles = ["key"] * self.is_key + ["name"] * self.is_name
        return ", ".join([*roles, f"{what} in {self.unit}" if self.unit else what])


@dataclass(frozen=True)
class TableMapping:
    """`read_as` is "table", "edges" or "triples". `left_out` has the totals and notes, by line."""

    table: str
    file: str
    read_as: str
    remark: str = ""
    rows: int = 0
    type: str = ""
    columns: tuple[ColumnMapping, ...] = ()
    left_out: tuple[tuple[int, str], ...] = ()

    def lines(self) -> Iterator[str]:
        if self.read_as != "table":
            yield f"{self.file}: read as {self.read_as}, {self.remark}."
            return
        each = f'a node of type "{self.type}"' if self.type else "a node"
        rows = counted(self.rows, "row")
        yield f'{self.file}: read as the table "{self.table}" of {rows}, each {each}.'
        width = min(max((len(column.column) for column in self.columns), default=0), 30)
        for column in self.columns:
            yield f"  {column.column:<{width}}  {column}"
        if self.left_out:
            shown = ", ".join(f"{line} ({text})" for line, text in self.left_out[:_MOST_LEFT_OUT])
            more = len(self.left_out) - _MOST_LEFT_OUT
            yield f"  Left out as totals or notes: row {shown}{f' and {more:,} more' if more > 0 else ''}."


def describe(mappings: Sequence[TableMapping]) -> Iterator[str]:
    for mapping in mappings:
        yield from mapping.lines()
    if any(mapping.read_as == "table" for mapping in mappings):
        yield _HOW_TO_OVERRIDE
    elif mappings:
        yield f"To read it as a plain table, give --map '{mappings[0].table}=table'."
