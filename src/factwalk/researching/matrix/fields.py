"""What a page's layout states outright: tables, and lines such as "Weight: 2 kg"."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from factwalk.researching.matrix.claims import NO, YES
from factwalk.sources import Passage
from factwalk.sources.readers.plain import ITEM, LABEL

_TICKS = dict.fromkeys("✓✔✅☑", YES) | dict.fromkeys("✗✘❌✕", NO)
_UNIT_IN_LABEL = re.compile(r"\s*\(([^()]{1,12})\)$")
_BLANK = re.compile(r"[\W_]*|n/a|tb[acd]", re.IGNORECASE)

# The solution that a text is the name of.
Naming = Callable[[str], str | None]


class LabelledField(NamedTuple):
    """`line` is where it stands. `solution` is None for whoever the section is about."""

    label: str
    value: str
    line: str
    solution: str | None = None
    # The row below, for the first row of a table of two columns, which may be its header.
    below: str = ""


def tables(passage: Passage) -> Iterator[dict[str, list[str]]]:
    """Each table's lines with their cells."""
    prose = " ".join(passage.prose())
    for is_row, lines in groupby(
        passage.text.splitlines(), lambda line: " | " in line and line[:20] in prose
    ):
        if is_row:
            rows = {line: [cell.strip() for cell in line.split("|")] for line in lines}
            yield rows


def fields_in(passage: Passage, named: Naming) -> Iterator[LabelledField]:
    for rows in tables(passage):
        yield from filter(None, map(_tidied, _of_table(rows, named)))
    for sentence in passage.prose():
        text = sentence[mark.end() :] if (mark := ITEM.match(sentence)) else sentence
        if LABEL.match(text) and " | " not in text:
            label, _, value = text.partition(":")
            if not named(label) and (field := _tidied(LabelledField(label, value, sentence))):
                yield field


def _of_table(rows: dict[str, list[str]], named: Naming) -> Iterator[LabelledField]:
    (top, header), *body = rows.items()
    across = [named(cell) for cell in header]
    if any(across[1:]):
        for line, cells in body:
            for solution, value in zip(across[1:], cells[1:], strict=False):
                yield from [LabelledField(cells[0], value, line, solution)] if solution else ()
    elif any(named(cells[0]) for _, cells in body):
        for line, cells in body:
            if solution := named(cells[0]):
                yield from (
                    LabelledField(*pair, line, solution) for pair in zip(header[1:], cells[1:], strict=False)
                )
    elif len(header) == 2:
        yield LabelledField(header[0], header[1], top, below=body[0][0] if body else "")
        yield from (LabelledField(cells[0], cells[1], line) for line, cells in body if len(cells) == 2)


def _tidied(field: LabelledField) -> LabelledField | None:
    label, value = field.label.strip(" :*"), field.value.strip().removesuffix(".")
    value = _TICKS.get(value[:1], value)
    if (unit := _UNIT_IN_LABEL.search(label)) and re.fullmatch(r"[\d.,]+", value):
        label, value = label[: unit.start()], f"{value} {unit[1]}"
    usable = any(map(str.isalpha, label)) and not _BLANK.fullmatch(value)
    return field._replace(label=label, value=value) if usable else None
