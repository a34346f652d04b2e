"""Decides what a column or relation holds from all of its values, never from one cell."""

import re
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from factwalk.formats.textfile import TextFile
from factwalk.graphs.terms import Kind, Literal
from factwalk.text import shorten, words

# No leading zero, no plus sign and at most 15 digits: anything else is a code, a phone number or an id.
_WHOLE = r"-?(?:0|[1-9]\d{0,14})"
_WHOLE_NUMBER = re.compile(_WHOLE, re.ASCII)
_POINT = re.compile(rf"{_WHOLE}(?:\.\d+(?:[eE][+-]?\d+)?|[eE][+-]\d+)?|-?\.\d+", re.ASCII)
_DECLARED = re.compile(r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|nan|inf(?:inity)?)", re.ASCII | re.I)
_COMMA = re.compile(rf"(?:{_WHOLE}|-?[1-9]\d{{0,2}}(?:[. \xa0\u202f]\d{{3}}){{1,4}})(?:,\d+)?", re.ASCII)
_GROUPED = re.compile(rf"(?:{_WHOLE}|-?[1-9]\d{{0,2}}(?:,\d{{3}}){{1,4}})(?:\.\d+)?", re.ASCII)
_FROM_COMMA = str.maketrans(",", ".", ". \xa0\u202f")
_TIME = r"(?:[T ](?:[01]\d|2[0-4]):[0-5]\d(?::[0-6]\d(?:\.\d+)?)?(?:Z| UTC|[+-]\d\d(?::?\d\d)?)?(?:\[.+\])?)?"
_ISO = re.compile(rf"\d{{4}}(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12]\d|3[01]){_TIME})?)?", re.ASCII)
_DATE_PARTS = {
    "D": r"(?P<day>\d\d?)",
    "M": r"(?P<month>\d\d?)",
    "N": r"(?P<month>[A-Za-z]{3,9})",
    "Y": r"(?P<year>\d{4})",
    " ": r"(?:[.,]? |-)",
}
_MONTH_NAMES = words("january february march april may june july august september october november december")
_MONTHS = {form: number for number, name in enumerate(_MONTH_NAMES, 1) for form in (name, name[:3])}


def _as_is(pattern: re.Pattern[str]) -> Callable[[str], str | None]:
    return lambda text: text if pattern.fullmatch(text) else None


def _decimal_comma(text: str) -> str | None:
    return text.translate(_FROM_COMMA) if _COMMA.fullmatch(text) else None


def _grouped(text: str) -> str | None:
    return text.replace(",", "") if _GROUPED.fullmatch(text) else None


def _boolean(text: str) -> str | None:
    return text.lower() if text.lower() in ("true", "false") else None


def _declared_boolean(text: str) -> str | None:
    return {"1": "true", "yes": "true", "0": "false", "no": "false"}.get(text.lower()) or _boolean(text)


def _calendar(layout: str) -> Callable[[str], str | None]:
    """A reader of dates in a layout such as "D/M/Y". N is an English month name."""
    fields = "".join(_DATE_PARTS.get(symbol, re.escape(symbol)) for symbol in layout)
    pattern = re.compile(f"{fields}(?P<time>{_TIME})", re.ASCII)

    def read(text: str) -> str | None:
        if not (match := pattern.fullmatch(text)):
            return None
        try:
            month = _MONTHS.get(match["month"].lower()) or int(match["month"])
            return date(int(match["year"]), month, int(match["day"])).isoformat() + match["time"]
        except ValueError:
            return None

    return read


class _Spelling(NamedTuple):
    """One way to write values. `read` gives the stored form, or None for text written another way."""

    kind: Kind
    read: Callable[[str], str | None]


_PLAIN = _Spelling(Kind.NUMBER, _as_is(_POINT))
_PLAIN_DECLARED = _Spelling(Kind.NUMBER, _as_is(_DECLARED))
_ISO_DATE = _Spelling(Kind.DATE, _as_is(_ISO))
_STORED_AS_IS = (_PLAIN, _PLAIN_DECLARED, _ISO_DATE)
_LOCAL_NUMBERS = (_Spelling(Kind.NUMBER, _decimal_comma), _Spelling(Kind.NUMBER, _grouped))
_LAYOUTS = ("D.M.Y", "D/M/Y", "M/D/Y", "D-M-Y", "M-D-Y", "Y/M/D", "D N Y", "N D Y")
_DATES = (_ISO_DATE, *(_Spelling(Kind.DATE, _calendar(layout)) for layout in _LAYOUTS))
_SPELLINGS: dict[Kind | None, tuple[_Spelling, ...]] = {
    None: (_PLAIN, *_LOCAL_NUMBERS, *_DATES, _Spelling(Kind.BOOLEAN, _boolean)),
    Kind.TEXT: (),
    Kind.NUMBER: (_PLAIN_DECLARED, *_LOCAL_NUMBERS),
    Kind.DATE: _DATES,
    Kind.BOOLEAN: (_Spelling(Kind.BOOLEAN, _declared_boolean),),
}
_EXAMPLES = {Kind.NUMBER: "1234.5", Kind.DATE: "2025-04-03", Kind.BOOLEAN: "true or false"}
_REMEMBERED = 2000
_TEXT_SAMPLE = 100


class Column:
    """The values under one name. `see` them all, `settle` the kind, then turn each into a `literal`.

    With `decimal_commas`, as in a file with semicolons, "1.234" may be a thousand and more.
    With `dates_only`, the file calls the values text, for lack of a type for dates.
    """

    def __init__(
        self,
        file: TextFile,
        name: str,
        declared: Kind | None = None,
        *,
        decimal_commas: bool = False,
        dates_only: bool = False,
    ) -> None:
        self.name = name
        self.kind = Kind.TEXT
        self.spellings = (_ISO_DATE,) if dates_only else _SPELLINGS[declared]  # those that fit so far
        self._file = file
        self._declared = declared
        self._decimal_commas = decimal_commas
        self._seen: set[str] = set()
        self._only_digits = True
        self._takes_whole_numbers = False
        self._misfit: tuple[str, int] | None = None
        self._disputed: dict[frozenset[_Spelling], tuple[str, int]] = {}
        self._inferred = not (declared or dates_only)

    def see(self, text: str, line: int) -> None:
        if not self.spellings:
            if len(self._seen) < _TEXT_SAMPLE:
                self._seen.add(text)
            return
        if text in self._seen or (self._takes_whole_numbers and _WHOLE_NUMBER.fullmatch(text)):
            return
        if len(self._seen) < _REMEMBERED:
            self._seen.add(text)
        self._only_digits = self._only_digits and text.isdigit()
        readings = {spelling: value for spelling in self.spellings if (value := spelling.read(text))}
        self.spellings = tuple(readings)
        # Once only numbers are left and the sample is full, a whole number can change nothing.
        self._takes_whole_numbers = len(self._seen) >= _TEXT_SAMPLE and all(
            s.kind is Kind.NUMBER for s in readings
        )
        if not readings:
            if self._declared:
                raise self._error(f"is not a {self._declared}", self._declared, text, line)
            self._misfit = text, line
        if len(set(readings.values())) > 1:
            for one, reading in readings.items():
                for other in (other for other in readings if readings[other] != reading):
                    self._disputed.setdefault(frozenset((one, other)), (text, line))

    def settle(self) -> None:
        if not self.spellings:
            self._mention_misfit()
            return
        best, *rivals = self.spellings
        if best.kind is Kind.DATE and self._only_digits and not self._declared:
            return  # four-digit codes
        if best in (_PLAIN, _PLAIN_DECLARED) and not self._decimal_commas:
            rivals = []
        for rival in rivals:
            if dispute := self._disputed.get(frozenset((best, rival))):
                if self._declared:
                    raise self._error("can be read in two ways", best.kind, *dispute)
                self._notice("can be read in two ways", best.kind, *dispute)
                return
        self.kind = best.kind

    def literal(self, text: str) -> Literal:
        if self.kind is Kind.TEXT:
            return Literal(text)
        spelling = self.spellings[0]
        return Literal(text if spelling in _STORED_AS_IS else spelling.read(text) or text, self.kind)

    def _mention_misfit(self) -> None:
        """One "n/a" costs a column its order and its sums, which its owner should know."""
        if not (self._inferred and self._misfit) or self._misfit[0].isdigit():
            return
        for spelling in (_PLAIN, _ISO_DATE):
            if sum(1 for text in self._seen if spelling.read(text)) >= 0.8 * len(self._seen):
                self._notice(f"is not a {spelling.kind}", spelling.kind, *self._misfit)
                return

    def _notice(self, problem: str, kind: Kind, text: str, line: int) -> None:
        self._file.on_notice(str(self._error(f"{problem}, so all these values stay text", kind, text, line)))

    def _error(self, problem: str, kind: Kind, text: str, line: int) -> Exception:
        advice = (
            f"Write them like {_EXAMPLES[kind]}{', or declare them as string' if self._declared else ''}."
        )
        return self._file.error(f"{shorten(text, 40)!r} under {self.name!r} {problem}. {advice}", line)
