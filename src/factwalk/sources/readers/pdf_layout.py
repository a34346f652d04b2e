"""A PDF page as lines in reading order, with its tables as rows and its form's values beside their labels."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from factwalk.sources.readers.pdf_forms import filled_in
from factwalk.sources.readers.pdf_rules import Rules
from factwalk.sources.readers.pdf_spans import WordRun, on_baselines, spans_of
from factwalk.sources.readers.pdf_tables import PrintedTable, aligned_tables, ruled_tables
from factwalk.sources.readers.right_to_left import SCRIPT


class PrintedLine(NamedTuple):
    """A table's row has `cells`, each as its lines. Its `table` counts from 1 on each page."""

    text: str
    size: float
    height: float
    cells: tuple[tuple[str, ...], ...] = ()
    table: int = 0
    is_field: bool = False


def lines_of(page: Mapping[str, Any]) -> list[PrintedLine]:
    """Outside tables, the file's order is taken for the reader's. That keeps columns of text apart."""
    rules = Rules(page["rules"])
    spans = spans_of(page["pieces"], rules)
    spans = filled_in(spans, page["fields"], rules)
    tables = list(ruled_tables(spans, rules))
    tables += aligned_tables([span for span in _outside(tables, spans) if not span.is_field])
    placed = list(_text_lines(_outside(tables, spans)))
    for number, table in enumerate(tables, 1):
        order = min(span.order for row in table for cell in row for span in cell)
        placed += ((order, row) for row in _rows(table, number))
    lines = [line for _, line in sorted(placed, key=lambda pair: pair[0])]
    turned = (line for pieces in page["turned"] for _, line in _text_lines(spans_of(pieces, Rules())))
    return [*_top_down(lines), *turned]


def _outside(tables: Sequence[PrintedTable], spans: list[WordRun]) -> list[WordRun]:
    taken = {span for table in tables for row in table for cell in row for span in cell}
    return [span for span in spans if span not in taken]


def _text_lines(spans: list[WordRun]) -> Iterator[tuple[float, PrintedLine]]:
    groups: list[list[WordRun]] = []
    for span in spans:
        new_field = span.is_field and groups and groups[-1][-1].is_field and span.text[0].isupper()
        if new_field or not (groups and groups[-1][-1].is_beside(span)):
            groups.append([])
        groups[-1].append(span)
    for group in groups:
        longest = max(group, key=lambda span: len(span.text))
        is_field = any(span.is_field for span in group)
        yield (
            group[0].order,
            PrintedLine(_across(group), longest.size, round(longest.y, 1), is_field=is_field),
        )


def _across(spans: Sequence[WordRun]) -> str:
    if len(spans) == 1:
        return spans[0].text
    ordered = sorted(spans, key=lambda span: span.left)
    if any(SCRIPT.search(span.text) for span in spans) and not any(span.is_field for span in spans):
        return WordRun.of([piece for span in ordered for piece in span.pieces]).text
    return " ".join(span.text for span in ordered)


def _top_down(lines: list[PrintedLine]) -> list[PrintedLine]:
    """A page that was drawn from the bottom up is read from the top."""
    rises = sum(after.height > before.height for before, after in pairwise(lines))
    return (
        sorted(lines, key=lambda line: -line.height) if len(lines) > 3 and rises > len(lines) / 2 else lines
    )


def _rows(table: PrintedTable, number: int) -> Iterator[PrintedLine]:
    letters = [c for row in table for cell in row for span in cell for c in span.text if c.isalpha()]
    from_the_right = 2 * len(SCRIPT.findall("".join(letters))) > len(letters)
    for row in table:
        cells = [tuple(map(_across, on_baselines(cell))) for cell in (row[::-1] if from_the_right else row)]
        if spans := [span for cell in row for span in cell]:
            text = " ".join(line for cell in cells for line in cell)
            is_field = any(span.is_field for span in spans)
            yield PrintedLine(
                text, spans[0].size, max(span.y for span in spans), tuple(cells), number, is_field
            )
