"""What was filled into a PDF form. The file keeps it apart from the page's text."""

from collections.abc import Sequence
from typing import Any

from factwalk.sources.readers.pdf_rules import Box, Rules
from factwalk.sources.readers.pdf_spans import WordRun

_MOST_FIELDS = 2000
_EMPTY = "–"


def filled_in(spans: list[WordRun], fields: Sequence[Sequence[Any]], rules: Rules) -> list[WordRun]:
    """Each value joins its label. In a grid it takes its own cell, and otherwise the field's name."""
    values = []
    for name, value, *place in sorted(fields[:_MOST_FIELDS], key=lambda field: (-round(field[5]), field[2])):
        box, is_tick = Box(*place), isinstance(value, bool)
        text = ("yes" if value else "no") if is_tick else " ".join(value.split())
        level = [span for span in spans if box.bottom - 0.5 * span.size <= span.y <= box.top]
        label = _label(spans, level, box, is_tick)
        cell = rules.box_at((box.left + box.right) / 2, (box.bottom + box.top) / 2)
        beside = cell and rules.box_at(cell.left - 4, (box.bottom + box.top) / 2)
        in_grid = cell and beside and not any(_is_in(span, cell) for span in spans)
        if label and not in_grid and not label.is_field:
            _answer(label, text or _EMPTY, box, level)
        elif text:
            before = max((span.order for span in spans if span.y > box.bottom), default=-1)
            size = label.size if label else 10.0
            text = f"{name}: {text}" if name and not in_grid else text
            y = box.bottom + 0.25 * min(box.top - box.bottom, 16)
            values.append(WordRun([], text, box.left, box.right, y, size, before + 0.5, is_field=not in_grid))
    return sorted([*spans, *values], key=lambda span: span.order)


def _label(spans: list[WordRun], level: list[WordRun], box: Box, is_tick: bool) -> WordRun | None:
    """A box to tick mostly stands before its label. Any other field follows its label, or lies under it."""
    after = [span for span in level if is_tick and -2 < span.left - box.right < 1.5 * span.size]
    before = sorted((span for span in level if span.left < box.left), key=lambda span: -span.left)[:1]
    above = [s for s in spans if -s.size < s.y - box.top < 1.5 * s.size and abs(s.left - box.left) < s.size]
    return next((span for span in (*after, *before, *above) if not span.is_field), None)


def _answer(label: WordRun, text: str, box: Box, level: list[WordRun]) -> None:
    """A blank within a sentence takes no colon."""
    words = label.text.rstrip("_.… ") if label.text.endswith(("_", "..", "…")) else label.text
    goes_on = any(span.left > box.left and not span.text[0].isupper() for span in level if span is not label)
    label.text = f"{words}{'' if goes_on or words.endswith((':', '?')) else ':'} {text}"
    label.is_field = True


def _is_in(span: WordRun, cell: Box) -> bool:
    return cell.left <= span.left < cell.right and cell.bottom <= span.y < cell.top
