"""Reads what a page's layout states outright: tables, and lines such as "Weight: 2 kg"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from factwalk.researching.matrix.names import Names, proper_names
from factwalk.researching.matrix.quantities import measure
from factwalk.researching.matrix.wording import (
    BLANK,
    NAME_LABELS,
    NOT_A_FACT,
    REMARKS,
    RIVAL,
    SELF,
    TICKS,
    VALUE_LABELS,
)
from factwalk.text import search_key

BULLET = re.compile(r"^\s*(?:[-*•–▪◦·+]|\d{1,3}[.)])\s+")
_FIELD = re.compile(
    r"(?P<label>[^\W\d][^:=!?,;]{0,45}?)(?:: | [=–—-] | ?\.{3,} ?|\t+| {3,})\s*(?P<value>\S.*)"
)
_NEXT_FIELD = re.compile(r"(?:[;,.]| [·•|/]) (?=[^\W\d][\w ]{0,30}: )")
_CLAUSE = re.compile(r"\b(?:is|are|was|has|have|we|you|it)\b", re.IGNORECASE)
_UNIT_IN_LABEL = re.compile(r"\s*\(([^()]{1,12})\)$")
_LONGEST_VALUE = 120


@dataclass(frozen=True)
class Field:
    """`line` is where it stands. `solution` is None for whoever the section is about."""

    label: str
    value: str
    line: str
    solution: str | None = None


def blocks(text: str) -> Iterator[tuple[bool, list[str]]]:
    """Runs of lines, and whether each is a table."""
    for is_table, lines in groupby(text.splitlines(), lambda line: "|" in line and len(cells_of(line)) > 1):
        yield is_table, [line.strip() for line in lines if any(map(str.isalnum, line))]


def cells_of(line: str) -> list[str]:
    line = line.strip()
    fenced = line.startswith("|") and line.endswith("|")
    return [cell.strip() for cell in (line[1:-1] if fenced else line).split("|")]


def table_names(lines: Sequence[str]) -> list[str]:
    """The names that head the rows or the columns of a table that compares things.

    One feature's values look alike, so the things are on the side along which the values differ in kind.
    """
    rows = [cells_of(line) for line in lines]
    rows = [row for row in rows if len(row) == len(rows[0])]
    if len(rows) < 2 or (len(rows[0]) == 2 and search_key(rows[0][0]) not in NAME_LABELS):
        return []
    values = [row[1:] for row in rows[1:]]
    by_row, by_column = _variety(values), _variety(list(zip(*values, strict=True)))
    titled = search_key(rows[0][0]) in NAME_LABELS and len(rows) > 2
    down = by_column < by_row or (by_column == by_row and titled)
    if len(rows[0]) == 2 and by_column:
        return []
    side = [row[0] for row in rows[1:]] if down else rows[0][1:]
    named = [cell for cell in side if _is_name(cell) and search_key(cell) not in VALUE_LABELS]
    return named if len(named) > 1 and 2 * len(named) > len(side) else []


def _variety(lines: Sequence[Sequence[str]]) -> float:
    """The share of lines whose values are of several kinds."""
    kinds = [
        {amount.kind if (amount := measure(v)) else "" for v in line if not BLANK.fullmatch(v)}
        for line in lines
    ]
    return sum(len(found) > 1 for found in kinds) / len(kinds)


def _is_name(cell: str) -> bool:
    return list(proper_names(cell)) == [(0, len(cell))]


def table_fields(lines: Sequence[str], names: Names) -> Iterator[Field]:
    rows = [cells_of(line) for line in lines]
    if not rows:
        return
    header = rows[0]
    across = [names.solution_in(cell) for cell in header]
    body = list(zip(rows[1:], lines[1:], strict=True))
    if any(across[1:]) and not any(names.solution_in(row[0]) for row in rows[1:]):
        for row, line in body:
            for title, solution, value in zip(header[1:], across[1:], row[1:], strict=False):
                if solution or SELF.search(title):
                    yield from _field(row[0], value, line, names, solution)
    elif (column := _name_column(rows, names)) is not None:
        for row, line in body:
            if solution := names.solution_in(row[column]) if column < len(row) else None:
                for position, (label, value) in enumerate(zip(header, row, strict=False)):
                    if position != column:
                        yield from _field(label, value, line, names, solution)
    elif len(rows) == 2 and len(header) > 2:
        for label, value in zip(header, rows[1], strict=False):
            yield from _field(label, value, lines[1], names)
    elif len(header) == 2 or not table_names(lines) or search_key(header[1]) in VALUE_LABELS:
        for row, line in zip(rows, lines, strict=True):
            if search_key(row[1]) not in VALUE_LABELS and not SELF.search(row[1]):
                yield from _field(row[0], row[1], line, names)


def _name_column(rows: list[list[str]], names: Names) -> int | None:
    """The column that says whose each row is. In a table of two columns only the first can."""
    for column in range(1 if len(rows[0]) == 2 else 2):
        named = sum(bool(names.known(row[column])) for row in rows[1:] if column < len(row))
        titled = search_key(rows[0][column]) in NAME_LABELS
        if (named and (len(rows[0]) > 2 or 2 * named >= len(rows) - 1)) or (titled and len(rows) > 1):
            return column
    return None


def line_fields(line: str, names: Names) -> list[Field] | None:
    """The fields of a line, or None if it is prose."""
    found: list[Field] = []
    for part in _NEXT_FIELD.split(BULLET.sub("", line)):
        match = _FIELD.fullmatch(part)
        if not match or not _is_label(match["label"]):
            return None
        label, value = match["label"].strip(), match["value"]
        if len(value) > _LONGEST_VALUE or re.search(r"[a-z]{2}\. [A-Z]", value):
            return None
        if RIVAL.search(label):
            continue
        solution = None
        if mentions := names.mentions(label):
            label = (label[: mentions[0].start] + label[mentions[0].end :].removeprefix("'s")).strip(" ()")
            if not label or not (solution := mentions[0].solution):
                return None
        found += _field(label, value, line, names, solution)
    return found


def _is_label(text: str) -> bool:
    return len(text.split()) <= 5 and not _CLAUSE.search(text) and search_key(text) not in REMARKS


def _field(label: str, value: str, line: str, names: Names, solution: str | None = None) -> Iterator[Field]:
    others = [m.start - 2 for m in names.mentions(f": {value}") if not solution or m.solution != solution]
    if others := others + [match.start() for match in RIVAL.finditer(value)]:
        # "$49 (Y: $59)" keeps what comes before the aside.
        asides = re.finditer(
            r"[(;—]|, | [–-] | (?:vs|versus|against|compared|unlike)\b", value[: min(others)]
        )
        value = value[: min((aside.start() for aside in asides), default=0)]
    value = value.strip().removesuffix(".")
    value = TICKS.get(value[:1], value)
    label = label.strip(" :*")
    if (
        (unit := _UNIT_IN_LABEL.search(label))
        and (bare := measure(value))
        and bare.kind in ("number", "year")
    ):
        label, value = label[: unit.start()], f"{value} {unit[1]}"
    if search_key(label) in NAME_LABELS or RIVAL.search(label) or not search_key(label):
        return
    if not BLANK.fullmatch(value) and not NOT_A_FACT.search(value):
        yield Field(label, value, line, solution)
