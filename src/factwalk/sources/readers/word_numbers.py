"""The numbers that Word puts before clauses and headings. The file holds only the rules for them."""

import re
from dataclasses import dataclass, replace
from typing import Any

from factwalk.sources.readers.word_package import W, setting

_ROMAN = tuple(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ["m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"],
        strict=True,
    )
)


@dataclass(frozen=True)
class _Level:
    start: int
    format: str
    text: str
    style: str
    is_legal: bool
    restarts: bool


class ListNumbers:
    """Counts as the paragraphs go by. Lists of one definition share their counters."""

    def __init__(self, root: Any) -> None:
        abstracts = {one.get(f"{W}abstractNumId"): one for one in root.iterfind(f"{W}abstractNum")}
        by_style = {setting(one, "styleLink"): one for one in abstracts.values()}
        self._lists: dict[str, tuple[Any, dict[int, _Level]]] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        self._counters: dict[Any, dict[int, int]] = {}
        for one in root.iterfind(f"{W}num"):
            id, abstract = one.get(f"{W}numId"), abstracts.get(setting(one, "abstractNumId"))
            if abstract is None:
                continue
            if link := setting(abstract, "numStyleLink"):
                abstract = by_style.get(link, abstract)
            levels = dict(map(_level, (*abstract.iterfind(f"{W}lvl"), *one.iter(f"{W}lvl"))))
            for override in one.iterfind(f"{W}lvlOverride"):
                depth, start = _number(override.get(f"{W}ilvl")), setting(override, "startOverride")
                if start and depth in levels:
                    levels[depth] = replace(levels[depth], start=_number(start))
                    self._restarts[id, depth] = _number(start)
            self._lists[id] = abstract, levels

    def next(self, id: str, depth: str | None, styles: list[str]) -> str:
        """The number of the next paragraph in this list. Without a `depth`, its style tells it."""
        abstract, levels = self._lists.get(id, (None, {}))
        by_style = (at for style in styles for at, level in levels.items() if level.style == style)
        at = _number(depth) if depth else next(by_style, 0)
        if at not in levels:
            return ""
        counts = self._counters.setdefault(abstract, {})
        counts[at] = self._restarts.pop((id, at), counts[at] + 1 if at in counts else levels[at].start)
        for other, level in levels.items():
            if other < at:
                counts.setdefault(other, level.start)
            elif other > at and level.restarts:
                counts.pop(other, None)

        def part(place: re.Match[str]) -> str:
            if (of := int(place[1]) - 1) not in levels or of not in counts:
                return ""
            return _spelled(counts[of], "decimal" if levels[at].is_legal else levels[of].format)

        return "" if levels[at].format == "bullet" else re.sub(r"%(\d)", part, levels[at].text)


def _level(element: Any) -> tuple[int, _Level]:
    return _number(element.get(f"{W}ilvl")) % 9, _Level(
        _number(setting(element, "start")),
        setting(element, "numFmt") or "decimal",
        (setting(element, "lvlText") or "")[:60],
        setting(element, "pStyle") or "",
        element.find(f"{W}isLgl") is not None,
        setting(element, "lvlRestart") != "0",
    )


def _number(text: str | None) -> int:
    return int(text[:6]) if text and text.isdecimal() else 0


def _spelled(number: int, format: str) -> str:
    if format == "none":
        return ""
    if not 0 < number < 4000 or not format.endswith(("Letter", "Roman")):
        return f"{number:02}" if format == "decimalZero" else str(number)
    text = ""
    if format.endswith("Letter"):
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    for value, letters in _ROMAN if format.endswith("Roman") else ():
        times, number = divmod(number, value)
        text += letters * times
    return text.upper() if format.startswith("upper") else text
