"""Decides what a column or relation holds from all of its values, never from one cell."""

import re
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from factwalk.formats.textfile import TextFile
from factwalk.graphs.terms import Kind, Literal
from factwalk.text import shorten

# No leading zero, no plus sign and at most 15 digits: anything else is a code, a phone number or an id.
_WHOLE = r"-?(?:0|[1-9]\d{0,14})"
_POINT = re.compile(rf"{_WHOLE}(?:\.\d+(?:[eE][+-]?\d+)?|[eE][+-]\d+)?|-?\.\d+", re.ASCII)
_DECLARED = re.compile(r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|nan|inf(?:inity)?)", re.ASCII | re.I)
_COMMA = re.compile(rf"(?:{_WHOLE}|-?[1-9]\d{{0,2}}(?:[. \xa0\u202f]\d{{3}}){{1,4}})(?:,\d+)?", re.ASCII)
_GROUPED = re.compile(rf"(?:{_WHOLE}|-?[1-9]\d{{0,2}}(?:,\d{{3}}){{1,4}})(?:\.\d+)?", re.ASCII)
_FROM_COMMA = str.maketrans(",", ".", ". \xa0\u202f")
_TIME = r"(?:[T ](?:[01]\d|2[0-4]):[0-5]\d(?::[0-6]\d(?:\.\d+)?)?(?:Z| UTC|[+-]\d\d(?::?\d\d)?)?(?:\[.+\])?)?"
_ISO = re.compile(rf"\d{{4}}(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12]\d|3[01]){_TIME})?)?", re.ASCII)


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
    """A reader of dates in a layout such as "D/M/Y"."""
    parts = {"D": r"(?P<day>\d\d?)", "M": r"(?P<month>\d\d?)", "Y": r"(?P<year>\d{4})"}
    pattern = re.compile("".join(parts.get(c, re.escape(c)) for c in layout) + f"(?P<time>{_TIME})", re.ASCII)

    def read(text: str) -> str | None:
        if not (match := pattern.fullmatch(text)):
            return None
        try:
            return (
                date(int(match["year"]), int(match["month"]), int(match["day"])).isoformat() + match["time"]
            )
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
_LOCAL_NUMBERS = (_Spelling(Kind.NUMBER, _decimal_comma), _Spelling(Kind.NUMBER, _grouped))
_LAYOUTS = ("D.M.Y", "D/M/Y", "M/D/Y", "D-M-Y", "M-D-Y", "Y/M/D")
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
        self._disputed: dict[frozenset[_Spelling], tuple[str, int]] = {}

    def see(self, text: str, line: int) -> None:
        if not self.spellings or text in self._seen:
            return
        if len(self._seen) < _REMEMBERED:
            self._seen.add(text)
        self._only_digits = self._only_digits and text.isdigit()
        readings = {spelling: value for spelling in self.spellings if (value := spelling.read(text))}
        self.spellings = tuple(readings)
        if not readings and self._declared:
            raise self._refusal(f"is not a {self._declared} like the others", text, line)
        if len(set(readings.values())) > 1:
            for one, reading in readings.items():
                for other in (other for other in readings if readings[other] != reading):
                    self._disputed.setdefault(frozenset((one, other)), (text, line))

    def settle(self) -> None:
        if not self.spellings:
            return
        best, *rivals = self.spellings
        if best.kind is Kind.DATE and self._only_digits and not self._declared:
            return  # four-digit codes
        if best in (_PLAIN, _PLAIN_DECLARED) and not self._decimal_commas:
            rivals = []
        for rival in rivals:
            if dispute := self._disputed.get(frozenset((best, rival))):
                if self._declared:
                    raise self._refusal("can be read in two ways", *dispute)
                self._file.on_notice(
                    str(self._refusal("can be read in two ways, so it stays text", *dispute))
                )
                return
        self.kind = best.kind

    def literal(self, text: str) -> Literal:
        if self.kind is Kind.TEXT:
            return Literal(text)
        return Literal(self.spellings[0].read(text) or text, self.kind)

    def _refusal(self, problem: str, text: str, line: int) -> Exception:
        example = _EXAMPLES[self._declared or self.spellings[0].kind]
        advice = f"Write every value like {example}" + (
            ", or declare them as string." if self._declared else "."
        )
        return self._file.error(f"{shorten(text, 40)!r} under {self.name!r} {problem}. {advice}", line)
