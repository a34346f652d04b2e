"""Finds the row that names a plain table's columns, below titles and above units."""

import re
from collections import Counter
from dataclasses import replace

from factwalk.formats.tables.headers import is_column_word
from factwalk.formats.tables.rows import DelimitedTable, HeldTable, Row, trimmed
from factwalk.graphs.terms import Kind
from factwalk.text.spellings import is_missing, kind_of, undress

TITLE_ROWS = 20
_PERIOD = re.compile(r"(?:19|20)\d\d(?:-\d\d(?:-01)?)?")
_BRACKETED = re.compile(r"[(\[].{1,20}[)\]]")
_LONGEST_NAME = 200
_COLUMNS_JUDGED = 50
_MOST_LEVELS = 3  # rows of a header, above or below its fullest


def with_header(bare: DelimitedTable, rows: list[Row], *, trusting: bool = False) -> DelimitedTable | None:
    """The table under its header. None if no row looks like one, unless the user said that there is one."""
    filled = Counter(at for _, cells in rows for at, cell in enumerate(cells) if cell)
    # Remarks beside a table, and the halves of a title, fill hardly any cells.
    used = {at for at, count in filled.items() if count > min(1, len(rows) - 2)} or set(filled)
    for at in range(min(len(rows), TITLE_ROWS)):
        if _is_title(rows, at, used):
            continue
        first = last = at
        while (
            first
            and at - first < _MOST_LEVELS
            and rows[first - 1][0] == rows[first][0] - 1
            and _names_groups(rows[first - 1][1], used)
        ):
            first -= 1
        while (
            last + 1 < len(rows)
            and last - at < _MOST_LEVELS
            and _continues(rows[at : last + 1], rows[last + 1 :], used)
        ):
            last += 1
        header = _completed([cells for _, cells in rows[first : last + 1]], used)
        end, below = rows[last][0], rows[last + 1 :]
        if not (trusting or _names_columns(trimmed(header), [cells for _, cells in below], bare)):
            return None
        return under_header(bare, (end, header), below)
    return None


def under_header(bare: DelimitedTable, header: Row, below: list[Row]) -> DelimitedTable:
    end, names = header[0], trimmed(header[1])
    if len(below) > 1 and end and _holds_units(below[0][1]) and not _holds_units(below[1][1]):
        bare.file.notice("this row gives units, so it is left out.", below[0][0])
        bare, end, below = replace(bare, units=below[0][1]), below[0][0], below[1:]
    sample = [cells for _, cells in below]
    return replace(bare, header=names, width=max(bare.width, len(names)), skip=end, sample=sample)


def is_period(cell: str) -> bool:
    """Whether a value can head a column, as a year or a month does."""
    return bool(_PERIOD.fullmatch(cell))


def may_head(cell: str) -> bool:
    return kind_of(cell) is Kind.TEXT or is_period(cell)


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


def _names_groups(cells: list[str], used: set[int]) -> bool:
    """A title stands alone in the first column, and the name of a group above its columns."""
    return any(cells[min(used) + 1 :])


def _continues(header: list[Row], rest: list[Row], used: set[int]) -> bool:
    """Whether the next row names columns that the header's last row leaves open."""
    cells = rest[0][1]
    open_ = [at for at in used if not _cell(header[-1][1], at)]
    named = [at for at in open_ if _cell(cells, at)]
    if not named or _cell(cells, min(used)) or not all(map(may_head, cells)):
        return False
    return named == open_ or any(
        _only_values([row for _, row in rest[_MOST_LEVELS:] or rest[1:]], at) for at in named
    )


def _completed(levels: list[list[str]], used: set[int]) -> list[str]:
    """A column goes by its lowest name. Its groups' names are put before that until it is unique."""
    if len(levels) == 1:
        return levels[0]
    stacks: list[list[str]] = []
    groups = [""] * len(levels)
    for at in range(max(len(levels[-1]), max(used) + 1)):
        own = [_cell(cells, at) for cells in levels]
        if any(own):
            top, lowest = own.index(next(filter(None, own))), max(n for n, name in enumerate(own) if name)
            groups = groups[:top] + own[top:]
        stacks.append([name for name in groups[: lowest + 1] if name] if any(own) else [])
        if at <= min(used):  # the labels' header speaks for no other column
            groups = [""] * len(levels)
    # Under a header with gaps, a year says little without its group.
    has_gaps = not all(_cell(levels[-1], at) for at in used)
    depths = [1 + (has_gaps and bool(stack) and is_period(stack[-1])) for stack in stacks]
    for _ in levels:
        names = [" ".join(stack[-depth:]) for stack, depth in zip(stacks, depths, strict=True)]
        counts = Counter(names)
        depths = [depth + (counts[name] > 1) for name, depth in zip(names, depths, strict=True)]
    return names


def _holds_units(cells: list[str]) -> bool:
    texts = [cell for cell in cells if cell not in ("", "-")]
    return len(texts) < len(cells) and all(_BRACKETED.fullmatch(t) or undress(f"1 {t}").unit for t in texts)


def _only_values(sample: list[list[str]], at: int) -> bool:
    cells = [cell for row in sample[:TITLE_ROWS] if (cell := _cell(row, at)) and not is_missing(cell)]
    return len(cells) > 1 and all(kind_of(cell) is not Kind.TEXT for cell in cells)


def _is_axis(header: list[str], sample: list[list[str]]) -> bool:
    """Whether its values are dates above numbers, or count up as ages do and the next row's do not."""
    places = [at for at, name in enumerate(header) if name and kind_of(name) is not Kind.TEXT]
    values, following = ([_cell(row, at) for at in places] for row in (header, *sample[:1], [])[:2])
    if len(values) > 1 and all(kind_of(value) is Kind.DATE for value in values):
        return Kind.NUMBER in map(kind_of, following) and Kind.DATE not in map(kind_of, following)
    return len(values) > 4 and _counts_up(values) and not _counts_up(following)


def _counts_up(values: list[str]) -> bool:
    first = int(values[0]) if values[0].isdecimal() and len(values[0]) < 5 else 0
    return values == [str(first + step) for step in range(len(values))]


def _names_columns(header: list[str], sample: list[list[str]], bare: DelimitedTable) -> bool:
    names = [name for name in header if name]
    values = [name for name in names if kind_of(name) is not Kind.TEXT]
    # A word above nothing but numbers or dates is a header, whatever stands beside it.
    above_values = sum(
        bool(name) and name not in values and not is_missing(name) and _only_values(sample, at)
        for at, name in enumerate(header[:_COLUMNS_JUDGED])
    )
    if above_values > len(values) or (len(values) < len(names) and _is_axis(header, sample)):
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
