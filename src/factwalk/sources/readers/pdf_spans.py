"""A PDF page's words, put together by where they stand."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any, TypeVar

from factwalk.sources.readers.pdf_rules import Rules
from factwalk.sources.readers.right_to_left import SCRIPT, in_reading_order, ligature
from factwalk.sources.readers.superscripts import raised

# Gaps, in type sizes: a space, one between texts that were not drawn in turn, and one wider than any space.
_SPACE, _APART, _WIDE = 0.18, 0.55, 0.95


@dataclass(slots=True, eq=False)
class WordPiece:
    """A word, or a part of one. `order` is its place in the file, and `y` its baseline."""

    text: str
    left: float
    right: float
    y: float
    size: float
    spaced: bool
    order: float


@dataclass(slots=True, eq=False)
class WordRun:
    """Words on one baseline with only spaces between them: a line of a paragraph, or of a cell."""

    pieces: list[WordPiece]
    text: str
    left: float
    right: float
    y: float
    size: float
    order: float
    is_field: bool = False

    @classmethod
    def of(cls, pieces: list[WordPiece]) -> "WordRun":
        """`pieces` go from left to right. The first may be a mark or an initial, so a long word counts."""
        usual = max(pieces, key=lambda piece: (piece.text[0].isalnum(), len(piece.text)))
        right, order = max(piece.right for piece in pieces), min(piece.order for piece in pieces)
        return cls(pieces, _text(pieces), pieces[0].left, right, usual.y, usual.size, order)

    def is_beside(self, other: "WordRun") -> bool:
        return abs(self.y - other.y) <= 0.3 * max(self.size, other.size)

    def overlaps(self, other: "WordRun") -> bool:
        return self.left < other.right and other.left < self.right


_Words = TypeVar("_Words", WordPiece, WordRun)


def spans_of(found: Sequence[Sequence[Any]], rules: Rules) -> list[WordRun]:
    """In the file's order."""
    pieces = [WordPiece(*piece, order) for order, piece in enumerate(found) if piece[4] > 0]  # type: ignore[call-arg]
    _lower_onto_lines(pieces)
    spans = [WordRun.of(run) for line in on_baselines(pieces) for run in _runs(line, rules)]
    return sorted(spans, key=lambda span: span.order)


def on_baselines(parts: Sequence[_Words]) -> list[list[_Words]]:
    """From the top, and each line from the left."""
    lines: list[list[_Words]] = []
    for part in sorted(parts, key=lambda part: -part.y):
        if not lines or lines[-1][0].y - part.y > 0.25 * part.size:
            lines.append([])
        lines[-1].append(part)
    return [sorted(line, key=lambda part: part.left) for line in lines]


def _lower_onto_lines(pieces: list[WordPiece]) -> None:
    """Small type just above or below the line that it touches belongs to that line."""

    def lower(small: WordPiece, base: WordPiece, gap: float) -> bool:
        rise = (small.y - base.y) / base.size
        if not (small.size < 0.9 * base.size and -0.3 < gap / base.size < 0.6 and 0.1 < abs(rise) < 0.65):
            return False
        if not SCRIPT.match(small.text):
            small.text = raised(small.text) if rise > 0 else small.text
        small.y, small.spaced = base.y, False
        return True

    base = None
    for before, piece in pairwise(pieces):
        base = base or before
        if not lower(piece, base, piece.left - before.right):
            if base is before:
                lower(before, piece, piece.left - before.right)
            base = None
    for before, piece in pairwise(pieces):
        if unicodedata.combining(piece.text[0]) and abs(before.y - piece.y) < piece.size:
            piece.y = before.y


def _runs(line: list[WordPiece], rules: Rules) -> Iterator[list[WordPiece]]:
    run, right = [line[0]], line[0].right
    for before, piece in pairwise(line):
        gap = (piece.left - right) / max(piece.size, before.size)
        in_turn = abs(piece.order - before.order) == 1
        if gap > (_WIDE if in_turn else _APART) or (gap > 0.1 and rules.part(right, piece.left, piece.y)):
            yield run
            run = []
        # Some programs make type bold by drawing it twice.
        if in_turn or piece.text != before.text or piece.left - before.left > 0.05 * piece.size:
            run.append(piece)
        right = max(right, piece.right) if len(run) > 1 else piece.right
    yield run


def _text(pieces: list[WordPiece]) -> str:
    if any(SCRIPT.match(piece.text) for piece in pieces):
        return in_reading_order(_glyphs(pieces))
    parts = [pieces[0].text]
    for before, piece in pairwise(pieces):
        gap = (piece.left - before.right) / max(piece.size, before.size)
        parts += [" " * (gap > _SPACE or (piece.spaced and gap > 0.02)), piece.text]
    return "".join(parts).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _glyphs(pieces: list[WordPiece]) -> list[str]:
    """The letters of a ligature share one box, and a vowel's mark lies over its letter."""
    marks = [piece for piece in pieces if unicodedata.combining(piece.text[0])]
    letters = [piece for piece in pieces if not unicodedata.combining(piece.text[0])] or marks
    boxes = [
        list(same)
        for _, same in groupby(letters, lambda piece: (round(piece.left, 2), round(piece.right, 2)))
    ]
    texts = [ligature("".join(p.text for p in box)) if box[1:] else box[0].text for box in boxes]
    for mark in marks if letters is not marks else ():
        offsets = [abs(box[0].left + box[0].right - mark.left - mark.right) for box in boxes]
        texts[offsets.index(min(offsets))] += mark.text
    glyphs, right = [], boxes[0][0].left
    for text, (piece, *_) in zip(texts, boxes, strict=True):
        glyphs += [" "] * (piece.left - right > _SPACE * piece.size) + [text]
        right = max(right, piece.right)
    return glyphs
