"""Arabic and Hebrew as a page shows them, put back in the order in which they are read."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

SCRIPT = re.compile("[\u0590-\u08ff\ufb1d-\ufdcf\ufdf0-\ufdff\ufe70-\ufefc]")

# Over a line's classes of direction: Latin words and numbers, and the Arabic or Hebrew among Latin.
_NUMBER = r"t*d(?:s?d)*t*"
_LEFTWARD = re.compile(rf"L(?:[^R]*L)?(?:[ns]?{_NUMBER})*|{_NUMBER}")
_RIGHTWARD = re.compile(r"R(?:[^L]*R)?")
_CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "d", "AN": "d", "ES": "s", "CS": "s", "ET": "t"}
_BRACKETS = {bracket: pair for pair in ("()", "[]", "{}", "«»") for bracket in pair}


def in_reading_order(glyphs: Sequence[str]) -> str:
    """`glyphs` go from left to right. Each is a letter with its marks, a ligature, a word or a space."""
    classes = "".join(map(_class, glyphs))
    sizes = [
        sum(len(glyph) for glyph, one in zip(glyphs, classes, strict=True) if one == way) for way in "RL"
    ]
    # A line that starts and ends in Latin is Latin, whatever it quotes.
    strong = re.sub("[^RL]", "", classes)
    if strong[:1] + strong[-1:] == "RR" or (sizes[0] >= sizes[1] and strong[:1] + strong[-1:] != "LL"):
        ordered = _from_the_right(list(glyphs), classes)
    else:
        ordered = list(glyphs)
        for run in _RIGHTWARD.finditer(classes):
            ordered[run.start() : run.end()] = _from_the_right(ordered[run.start() : run.end()], run[0])
    text = "".join(
        unicodedata.normalize("NFKC", glyph) if SCRIPT.match(glyph) else glyph for glyph in ordered
    )
    return _with_brackets_paired(text)


def ligature(letters: str) -> str:
    """The letters of one glyph, which PDFium has mostly reversed like those of a word."""
    backwards = letters[::-1]
    return letters if letters in _ligatures() and backwards not in _ligatures() else backwards


def _from_the_right(glyphs: list[str], classes: str) -> list[str]:
    for run in _LEFTWARD.finditer(classes):
        glyphs[run.start() : run.end()] = glyphs[run.start() : run.end()][::-1]
    return glyphs[::-1]


def _class(glyph: str) -> str:
    found = [_CLASSES.get(unicodedata.bidirectional(character), "n") for character in glyph]
    return next((one for one in "RLd" if one in found), found[0])


def _with_brackets_paired(text: str) -> str:
    """Files differ in whether they store a bracket as it looks or as it was typed. Its spaces tell."""

    def bracket(match: re.Match[str]) -> str:
        opens = text[match.start() - 1 : match.start()] in ("", " ")
        closes = not text[match.end() : match.end() + 1].isalnum()
        return match[0] if opens == closes else _BRACKETS[match[0]][closes]

    return re.sub(r"[()\[\]{}«»]", bracket, text)


@cache
def _ligatures() -> frozenset[str]:
    forms = map(chr, (*range(0xFC00, 0xFDFC), *range(0xFEF5, 0xFEFD)))
    return frozenset({unicodedata.normalize("NFKC", form) for form in forms} | {"لله"})
