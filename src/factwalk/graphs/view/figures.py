"""How a result's cells are spelled, and which unit a figure has."""

import re
from collections.abc import Sequence
from decimal import Decimal

from sqlglot import exp

from factwalk.graphs.terms import Kind
from factwalk.graphs.view.cells import Cell
from factwalk.graphs.view.cures import ARITHMETIC
from factwalk.graphs.view.functions import tidy
from factwalk.graphs.view.names import Output, column_of, output_of
from factwalk.graphs.view.row_keys import is_aggregate

_KEEP_UNIT = (exp.Sum, exp.Avg, exp.Min, exp.Max, exp.Median, exp.Stddev, exp.Round, exp.Abs, exp.Neg)
_PASS_ON = (exp.Cast, exp.Coalesce, exp.Nullif, exp.Window, exp.Filter)


def cell_texts(rows: Sequence[Sequence[Cell]], outputs: Sequence[Output]) -> list[list[str | None]]:
    stored = [_stored_kind(output.expression) for output in outputs]
    return [[cell_text(cell, kind) for cell, kind in zip(row, stored, strict=True)] for row in rows]


def cell_text(cell: Cell | bytes, stored: Kind | None = None) -> str | None:
    """`stored` is the kind of the column that the cell is taken from as it is."""
    if stored is Kind.BOOLEAN and cell in (0, 1):
        return "true" if cell else "false"
    if isinstance(cell, float):
        number = (cell if stored else tidy(cell)) + 0.0
        plain = number == 0 or 1e-9 <= abs(number) < 1e18
        return format(Decimal(repr(number)), "f").removesuffix(".0") if plain else repr(number)
    if isinstance(cell, bytes):
        return cell.hex()
    return None if cell is None else str(cell)


def _stored_kind(node: exp.Expr | None) -> Kind | None:
    if node is None:
        return None
    column = column_of(node.this if isinstance(node, exp.Min | exp.Max) else node)
    return column.kind if column else None


def is_figure(node: exp.Expr | None) -> bool:
    """Whether a result column is counted or calculated, and not looked up."""
    if node is None:
        return False
    if output := output_of(node := node.unalias().unnest()):
        return output.column is None and is_figure(output.expression)
    return any(isinstance(part, (*ARITHMETIC, exp.Window)) or is_aggregate(part) for part in node.walk())


def currency_in(relation: str) -> str:
    """An extraction puts a currency after the relation's name: "price (€)"."""
    match = re.search(r" \(([A-Z]{0,2}[$€£¥₹₩₽₺]|[A-Z]{3})\)$", relation)
    return match[1] if match else ""


def with_unit(text: str, unit: str) -> str:
    if unit in ("$", "€", "£", "¥"):
        return f"-{unit}{text[1:]}" if text.startswith("-") else unit + text
    return f"{text} {unit}".rstrip() if unit else text


def unit_of(node: exp.Expr | None) -> str:
    if node is None:
        return ""
    node = node.unalias().unnest()
    if output := output_of(node):
        return output.column.unit if output.column else unit_of(output.expression)
    if isinstance(node, _KEEP_UNIT + _PASS_ON):
        return unit_of(node.this)
    match node:
        case exp.Select() | exp.Distinct():
            return unit_of(node.expressions[0])
        case exp.Case():
            units = {unit_of(branch.args["true"]) for branch in node.args["ifs"]}
            return units.pop() if len(units) == 1 else ""
        case exp.Add() | exp.Sub():
            units = {unit_of(side) for side in (node.this, node.expression) if not side.is_number}
            return units.pop() if len(units) == 1 else ""
        case exp.Mul() | exp.Div():
            return _product_unit(node)
    return ""


def _product_unit(node: exp.Mul | exp.Div) -> str:
    """A price times a count is a price. A constant may convert the unit, so it leaves none."""
    left, right = unit_of(node.this), unit_of(node.expression)
    if any(side.is_number and float(side.to_py()) != 1 for side in (node.this, node.expression)):
        return ""
    if "%" in (left, right):
        return ""
    if isinstance(node, exp.Mul):
        return "" if left and right else left or right
    if left and right:
        return "" if left == right else f"{left}/{right}"
    return left
