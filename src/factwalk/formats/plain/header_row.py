"""Finds the row that names a plain table's columns, below titles and above units."""

import re
from collections import Counter
from dataclasses import replace

from factwalk.formats.plain.headers import is_column_word
from factwalk.formats.spellings import is_missing, kind_of, undress
from factwalk.formats.tables import HeldTable, Row, Table, trimmed
from factwalk.graphs.terms import Kind

TITLE_ROWS = 20
_PERIOD = re.compile(r"(?:19|20)\d\d(?:-\d\d(?:-01)?)?")
_BRACKETED = re.compile(r"[(\[].{1,20}[)\]]")
_LONGEST_NAME = 200
_COLUMNS_JUDGED = 50


def with_header(bare: Table, rows: list[Row], *, trusting: bool = False) -> Table | None:
    """The table under its header. None if no row looks like one, unless the user said that there is one."""
    filled = Counter(at for _, cells in rows for at, cell in enumerate(cells) if cell)
    # Remarks beside a table, and the halves of a title, fill hardly any cells.
    used = {at for at, count in filled.items() if count > min(1, len(rows) - 2)} or set(filled)
    for at, (end, cells) in enumerate(rows[:TITLE_ROWS]):
        if _is_title(rows, at, used):
            continue
        above = rows[at - 1][1] if at and rows[at - 1][0] == end - 1 else []
        header, below = _completed(cells, above, used), rows[at + 1 :]
        if below and _continues(header, below[0][1], used):
            header, end, below = _completed(below[0][1], header, used), below[0][0], below[1:]
        if not (trusting or _names_columns(trimmed(header), [cells for _, cells in below], bare)):
            return None
        return under_header(bare, (end, header), below)
    return None


def under_header(bare: Table, header: Row, below: list[Row]) -> Table:
    end, names = header[0], trimmed(header[1])
    if len(below) > 1 and end and _holds_units(below[0][1]) and not _holds_units(below[1][1]):
        bare.file.notice("this row gives units, so it is left out.", below[0][0])
        bare, end, below = replace(bare, units=below[0][1]), below[0][0], below[1:]
    sample = [cells for _, cells in below]
    return replace(bare, header=names, width=max(bare.width, len(names)), skip=end, sample=sample)


def is_period(cell: str) -> bool:
    """Whether a value can head a column, as a year or a month does."""
    return bool(_PERIOD.fullmatch(cell))


def _is_title(rows: list[Row], at: int, used: set[int]) -> bool:
    end, cells = rows[at]
    texts = [cell for cell in cells if cell]
    following = rows[at + 1 : at + TITLE_ROWS]
    if not following:
        return False
    if len(texts) <= len(used) / 2 or (len(texts) == 1 and texts[0].startswith("# ")):
        return True
    if len(texts) <= 2 and texts[0].endswith(":"):
        return True
    below = [cell for cell in following[0][1] if cell]
    if not _all_text(texts) and len(below) >= len(texts) and all(map(is_column_word, below)):
        return True
    if len(set(texts)) < len(set(below)) == len(below) and _all_text(below) and len(following) > 1:
        # Names of groups, each over several columns.
        return not _all_text(following[1][1]) or sum(map(is_column_word, below)) > sum(
            map(is_column_word, texts)
        )
    # Details of an export, such as "Date,2025-04-03", end at an empty row.
    gap = next((n for n, (line, _) in enumerate(following[:8]) if line > end + n + 1), None)
    if len(texts) == 2 and gap is not None and _all_text(following[gap][1]):
        header = [cell for cell in following[gap][1] if cell]
        narrow = all(sum(map(bool, cells)) <= 2 for _, cells in following[:gap])
        return narrow and (
            len(header) > 2 or sum(map(is_column_word, header)) > sum(map(is_column_word, texts))
        )
    return False


def _all_text(cells: list[str]) -> bool:
    return all(kind_of(cell) is Kind.TEXT for cell in cells if cell)


def _cell(cells: list[str], at: int) -> str:
    return cells[at] if at < len(cells) else ""


def _continues(header: list[str], cells: list[str], used: set[int]) -> bool:
    """Whether a second row of the header names the columns that the first leaves open."""
    open_ = [at for at in used if not _cell(header, at)]
    first = min(used)
    return (
        bool(open_) and all(_cell(cells, at) for at in open_) and not _cell(cells, first) and _all_text(cells)
    )


def _completed(header: list[str], above: list[str], used: set[int]) -> list[str]:
    """The row above names the columns that have no name, and tells apart those that share one."""
    if sum(map(bool, above)) < 2:
        return header
    names, group = [], ""
    for at in range(max(len(header), max(used) + 1)):
        name, group = _cell(header, at), _cell(above, at) or group
        names.append(
            f"{group} {name}".strip() if name and header.count(name) > 1 else name or _cell(above, at)
        )
    return names


def _holds_units(cells: list[str]) -> bool:
    texts = [cell for cell in cells if cell not in ("", "-")]
    return len(texts) < len(cells) and all(_BRACKETED.fullmatch(t) or undress(f"1 {t}").unit for t in texts)


def _only_values(sample: list[list[str]], at: int) -> bool:
    cells = [cell for row in sample[:TITLE_ROWS] if (cell := _cell(row, at))]
    return len(cells) > 1 and all(kind_of(cell) is not Kind.TEXT for cell in cells)


def _names_columns(header: list[str], sample: list[list[str]], bare: Table) -> bool:
    names = [name for name in header if name]
    values = [name for name in names if kind_of(name) is not Kind.TEXT]
    # A word above nothing but numbers or dates is a header, whatever stands beside it.
    above_values = sum(
        bool(name) and name not in values and not is_missing(name) and _only_values(sample, at)
        for at, name in enumerate(header[:_COLUMNS_JUDGED])
    )
    if above_values > len(values):
        return True
    if not all(map(is_period, values)) or (
        len(values) == 1 and len(names) > 1 and not is_column_word(names[0])
    ):
        return False
    if len(values) == len(names) or max(map(len, names)) > _LONGEST_NAME:
        return False
    rows = [cells for cells in sample if trimmed(cells) != header]
    recurring = sum(any(_cell(row, at) == name for row in rows) for at, name in enumerate(header) if name)
    if len(names) == 2:  # a bare list of edges
        recurring = sum(any(name in row for row in rows) for name in names)
    if recurring > sum(map(is_column_word, names)):
        return False
    if len(names) == 1:  # any text has one column
        return is_column_word(names[0]) or (bare.file.path.suffix.lower() == ".csv" and " " not in names[0])
    if isinstance(bare, HeldTable):
        return True
    even = sum(len(trimmed(cells)) <= len(header) <= len(cells) for cells in sample)
    return 2 * even >= len(sample) and not all(name.count(" ") > 3 for name in names)
