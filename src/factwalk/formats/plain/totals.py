"""Tells total rows and footnotes from the rows of a table."""

import math
import re
from collections.abc import Iterable, Sequence

from factwalk.formats.spellings import kind_of
from factwalk.formats.tables import Row
from factwalk.formats.values import Column
from factwalk.graphs.terms import Kind
from factwalk.text import fold

_SUM = r"(?:sub-? ?|sous-|grand |overall )?tota(?:l|ls|le|les|al|ux)|sum|somme|suma|\w*summe"
_WORD = (
    rf"{_SUM}|(?:ins)?gesamt(?:ergebnis)?|ergebnis|average|mean|durchschnitt|moyenne|promedio|合计|合計|итого"
)
_ONLY_LABEL = re.compile(rf"(?:{_WORD})(?: general)?\W*")
_LABEL = re.compile(rf"^(?:{_WORD})\b|\b(?:{_WORD})\W*$")
_NO_ONES_NAME = re.compile(
    r"grand total|sub-? ?total|sous-total|zwischensumme|gesamt|totals|total general|:$"
)
_HINT = re.compile(
    r"tota|sum|somme|gesamt|ergebnis|average|mean|durchschnitt|moyenne|promedio|合|итого", re.I
)
_NOTE = re.compile(r"[*†(©].+|# .+|\w[\w ]*: .+", re.S)


def label(cells: Sequence[str]) -> str:
    """The words that may mark this row as a total."""
    if not _HINT.search("\t".join(cells)):
        return ""
    texts = [cell for cell in cells if cell not in ("", "-") and kind_of(cell) is Kind.TEXT]
    return (
        texts[0] if 0 < len(set(texts)) <= 2 and len(texts[0]) < 60 and _LABEL.search(fold(texts[0])) else ""
    )


def is_note(cells: Sequence[str], apart: bool) -> bool:
    """Whether a row at the end of a table reads like "Source: accounts", or is a sentence set `apart`."""
    texts = [cell for cell in cells if cell]
    return len(texts) == 1 and (bool(_NOTE.fullmatch(texts[0])) or (apart and texts[0].count(" ") > 2))


def is_only_numbers(cells: Sequence[str]) -> bool:
    return not all(cells) and all(kind_of(cell) is Kind.NUMBER for cell in cells if cell)


def is_plainly_total(cells: Sequence[str], always_filled: Iterable[int]) -> bool:
    """Whether the label and the gaps are proof enough. A company may be called Total, but has a city too."""
    text = fold(label(cells))
    if not _ONLY_LABEL.fullmatch(text):
        return False
    return bool(_NO_ONES_NAME.search(text)) or any(cells[at] in ("", "-") for at in always_filled)


def adding_up(rows: Iterable[Row], suspects: set[int], columns: dict[int, Column]) -> set[int]:
    """The lines among `suspects` whose numbers are sums: of the rows above, a group, or all others."""
    overall, group = dict.fromkeys(columns, 0.0), dict.fromkeys(columns, 0.0)
    totals: set[int] = set()
    undecided: dict[int, dict[int, float]] = {}
    count = grouped = 0
    for line, cells in rows:
        readings = ((at, column.reading(cells[at])) for at, column in columns.items())
        numbers = {at: float(reading) for at, reading in readings if reading}
        if line in suspects:
            # One row equals its own sum by chance, so that takes a label.
            enough = 1 if label(cells) else 2
            if (count >= enough and _match(numbers, overall)) or (
                grouped >= enough and _match(numbers, group)
            ):
                totals.add(line)
                group, grouped = dict.fromkeys(columns, 0.0), 0
                continue
            if not count:
                undecided[line] = numbers
                continue
        count, grouped = count + 1, grouped + 1
        for at, number in numbers.items():
            overall[at] += number
            group[at] += number
    return totals | {line for line, numbers in undecided.items() if _match(numbers, overall)}


def _match(numbers: dict[int, float], sums: dict[int, float]) -> bool:
    """Rounding moves a total a little, and beside the sums a total row may hold averages."""
    equal = sum(
        bool(n) and math.isclose(n, sums[at], rel_tol=1e-4, abs_tol=0.011) for at, n in numbers.items()
    )
    return equal > 0 and 3 * equal >= len(numbers)


def is_bare_label(cells: Sequence[str]) -> bool:
    return bool(_ONLY_LABEL.fullmatch(fold(label(cells))))
