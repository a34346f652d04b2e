"""Raised text. Run together with what it follows, an exponent or a footnote's mark makes another number."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import replace

from factwalk.sources.content import Block, one_line

# Readers put raised text between these. They are no characters, so no text has them.
UP, DOWN = "\ufdd1", "\ufdd2"

_RAISED = re.compile(f"{UP}([^{UP}{DOWN}]*){DOWN}")
_TYPED = re.compile(r"(?<=\d)[⁺⁻]?[⁰¹²³⁴-⁹]+")
_NOTE = re.compile(rf"{UP}\W*(\w{{1,3}})\W*{DOWN}")
_REFERENCE = re.compile(r"\[.*\]|[*†‡§¶]+|\(?\d+\)|\d+(?:(?:, ?|–)\d+)+")
_BASE = re.compile(r"(?:[$€£¥] ?)?[\w.,]*\w$|\S$")


def raised(text: str) -> str:
    inner = text.replace(UP, "").replace(DOWN, "")
    if not inner.strip():
        return inner
    before, core, after = inner.partition(inner.strip())
    return f"{before}{UP}{core}{DOWN}{after}"


def settled(blocks: Sequence[Block], notes: Collection[str] = ()) -> list[Block]:
    """Exponents get a caret and footnotes' marks go. A block that starts with a raised mark is that note."""
    notes = {*notes, *(note[1] for block in blocks if (note := _NOTE.match(block.text)))}

    def plain(text: str) -> str:
        text = _TYPED.sub(lambda typed: raised(unicodedata.normalize("NFKC", typed[0])), text)
        if UP not in text and DOWN not in text:
            return text
        text = _RAISED.sub(lambda match: _written(match, notes), text.replace(DOWN + UP, ""))
        return one_line(text.replace(UP, "").replace(DOWN, ""))

    def whole(block: Block) -> Block:
        if block.kind == "code" or block.text.isascii():
            return block
        links = tuple(replace(link, text=plain(link.text)) for link in block.links)
        return replace(block, text=plain(block.text), cells=tuple(map(plain, block.cells)), links=links)

    return [block for block in map(whole, blocks) if block.text]


def _written(match: re.Match[str], notes: Collection[str]) -> str:
    mark, start = match[1].replace("−", "-"), match.start()
    after = match.string[match.end() : match.end() + 1]
    base = found[0] if (found := _BASE.search(match.string[max(start - 30, 0) : start])) else ""
    if mark.isdigit() and after in ("/", "⁄"):
        return f" {mark}"
    if not start:
        return f"[{mark.strip('[]().')}] " if len(mark) <= 4 else mark
    if _REFERENCE.fullmatch(mark):
        return ""
    is_number = base[-1:].isdigit()
    if (
        is_number
        and base[0] in "$€£¥"
        and re.fullmatch(r"\d\d", mark)
        and "." not in base
        and mark not in notes
    ):
        return f".{mark}"
    if base.isalpha() and len(base) <= 2 and mark in ("2", "3") and (base.islower() or mark not in notes):
        return "²" if mark == "2" else "³"
    if re.fullmatch(r"[+-]?\d+(?:\.\d+)?|[a-df-np-z]", mark):
        is_power = is_number or base == ")" or (base.isalpha() and len(base) == 1) or after.isalpha()
        if mark[0] in "+-" or (mark.isdigit() and re.fullmatch(r"(?:.*x)?10", base)):
            return f"^{mark}"
        if mark in notes or (mark.isdigit() and not is_power):
            return ""
        return f"^{mark}" if is_power else mark
    if (is_number or len(base) == 1) and re.fullmatch(r"[A-Z]|\w+[-+/]\w+", mark) and mark not in notes:
        return f"^({mark})" if mark[1:] else f"^{mark}"
    # An ordinal's ending, or a sign such as ™.
    return "" if mark in notes else mark
