"""The ways in which people write numbers, dates and booleans, each with the form that is stored."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from factwalk.text import fold
from factwalk.text.languages import languages
from factwalk.text.literals import Kind

DAY_FIRST, MONTH_FIRST, POINT, COMMA = "day-first", "month-first", "point", "comma"

_ReadValue = Callable[[str], str | None]


class Spelling(NamedTuple):
    """`read` gives the stored form, or None for text written another way."""

    kind: Kind
    read: _ReadValue
    convention: str = ""  # the value of --dates or --decimal that it belongs to


# No leading zero, no plus sign and at most 15 digits: anything else is a code, a phone number or an id.
_WHOLE = r"-?(?:0|[1-9]\d{0,14})"
WHOLE_NUMBER = re.compile(_WHOLE, re.ASCII)
_POINT = re.compile(rf"{_WHOLE}(?:\.\d+(?:[eE][+-]?\d+)?|[eE][+-]\d+)?|-?\.\d+", re.ASCII)
_DECLARED = re.compile(r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|nan|inf(?:inity)?)", re.ASCII | re.I)
_GAPS = " \xa0\u202f\u2009'’"
_THOUSANDS = r"-?[1-9]\d{{0,2}}(?:[{}]\d{{3}}){{1,4}}"
_COMMA = re.compile(rf"(?:{_WHOLE}|{_THOUSANDS.format('.' + _GAPS)})(?:,\d+(?:[eE][+-]\d+)?)?", re.ASCII)
_LAKHS = r"-?[1-9]\d?(?:,\d\d){1,5},\d{3}"
_GROUPED = re.compile(rf"(?:{_WHOLE}|{_THOUSANDS.format(',' + _GAPS)}|{_LAKHS})(?:\.\d+)?", re.ASCII)

_CURRENCY = r"(?:US|[ACR])?\$|[€£¥₹₩₽₺]|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|SEK|NOK|DKK|PLN|zł|kr"
_MEASURE = r"%|°[CF]?|[kmc]m|k?m[²³23]|[km]g|ml|lbs?|oz|mi|ft|k?Wh?|[kKMGT]B|ms|min|km/h|mph|(?<= )[mglths]"
_DRESSED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])?(?:(?P<before>{_CURRENCY}) ?)?(?P<inner>[-(])?"
    rf"(?P<digits>[\d.](?:[\d.,{_GAPS}]*\d)?)(?:(?P<minus>-)|(?P<close>\)))?"
    rf"(?: ?(?P<after>{_CURRENCY}|{_MEASURE}))?(?P<last>\))?"
)
_MINUS_SIGNS = str.maketrans("−–", "--")
# Normalising would make 104 of "10⁴". Only a unit of area or volume may have such a digit.
_SMALL_DIGIT = re.compile("(?<!m)[¹²³⁰⁴-⁹₀-₉]")


class Undressed(NamedTuple):
    number: str
    unit: str = ""
    sign: str = ""  # as written: "-", "+" or "("


def undress(text: str) -> Undressed:
    """A number apart from its unit, with its sign in front: "(€1,200)" is "-1,200". Other text stays."""
    if len(text) > 40 or (text.isascii() and text[:1].isdigit() and text[-1].isdigit() and "m" not in text):
        return Undressed(text)
    plain = text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_MINUS_SIGNS)
    if not (match := _DRESSED.fullmatch(plain)) or _SMALL_DIGIT.search(text):
        return Undressed(text)
    signs = [sign for sign in match.group("open", "sign", "inner", "minus") if sign]
    closed = bool(match["close"] or match["last"])
    if len(signs) > 1 or closed != (signs == ["("]):
        return Undressed(text)
    sign = "".join(signs)
    unit = " ".join(filter(None, match.group("before", "after")))
    return Undressed(("-" if sign in ("-", "(") else "") + match["digits"], unit, sign)


_ZONE = r"(?:Z| UTC|[+-]\d\d(?::?\d\d)?)?(?:\[.+\])?"
_TIME = rf"(?:[T ](?:[01]\d|2[0-4]):[0-5]\d(?::[0-6]\d(?:\.\d+)?)?{_ZONE})?"
_CLOCK = r",? (?P<hour>\d\d?)(?P<rest>:[0-5]\d(?::[0-5]\d)?)(?:[ \u202f]?(?P<half>[AaPp])\.?[Mm]\.?)?"
_ISO = re.compile(rf"\d{{4}}(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12]\d|3[01]){_TIME})?)?", re.ASCII)
_WEEKDAY = r"(?:(?i:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?i:day)?,? )?"
_DATE_PARTS = {
    "D": r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?",
    "M": r"(?P<month>\d\d?)",
    "N": r"(?P<month>[A-Za-zäéû]{3,10})",
    "Y": r"(?P<year>\d{4})",
    "y": r"(?P<year>\d\d)",
    " ": r"(?:[.,]?[ \xa0]| de |[-/])",
    ".": r"\. ?",
}
_MONTHS = {
    name[:length]: number
    for language in languages()
    for number, name in enumerate(language.months, 1)
    for length in (3, 4, None)
    if name[:length] != "jui"  # juin or juillet
}
_FIRST_SHORT_YEAR = 1950


def _calendar(layout: str) -> _ReadValue:
    """A reader of dates in a layout such as "D/M/Y". N is a month's name, y a year of two digits."""
    fields = "".join(_DATE_PARTS.get(symbol, re.escape(symbol)) for symbol in layout)
    pattern = re.compile(f"{_WEEKDAY}{fields}(?:(?P<time>{_TIME})|{_CLOCK})", re.ASCII)

    def read(text: str) -> str | None:
        if not (match := pattern.fullmatch(text)):
            return None
        year, time = int(match["year"]), match["time"] or ""
        if "y" in layout:
            year = _FIRST_SHORT_YEAR + (year - _FIRST_SHORT_YEAR) % 100
        if match["hour"]:
            hour, half = int(match["hour"]), match["half"]
            if hour > (12 if half else 23):
                return None
            time = f" {hour % 12 + 12 * (half in 'Pp') if half else hour:02}{match['rest']}"
        try:
            month = _MONTHS.get(fold(match["month"])) or int(match["month"])
            return date(year, month, int(match["day"])).isoformat() + time
        except ValueError:
            return None

    return read


def _dates(layouts: str, convention: str = "") -> tuple[Spelling, ...]:
    return tuple(Spelling(Kind.DATE, _calendar(layout), convention) for layout in layouts.split("|"))


def _serial_date(text: str) -> str | None:
    """A spreadsheet counts days. Only those from 1927 to 2091 are taken."""
    if not re.fullmatch(r"[1-6]\d{4}(?:\.0+)?", text, re.ASCII):
        return None
    return (date(1899, 12, 30) + timedelta(int(text[:5]))).isoformat()


def _matching(pattern: re.Pattern[str], old: str = "", new: str = "", dropped: str = "") -> _ReadValue:
    if not dropped:
        return lambda text: text if pattern.fullmatch(text) else None
    table = str.maketrans(old, new, dropped)
    return lambda text: text.translate(table) if pattern.fullmatch(text) else None


def _boolean(text: str) -> str | None:
    return text.lower() if text.lower() in ("true", "false") else None


def _declared_boolean(text: str) -> str | None:
    return {"1": "true", "yes": "true", "0": "false", "no": "false"}.get(text.lower()) or _boolean(text)


PLAIN = Spelling(Kind.NUMBER, _matching(_POINT), POINT)
PLAIN_DECLARED = Spelling(Kind.NUMBER, _matching(_DECLARED), POINT)
ISO_DATE = Spelling(Kind.DATE, _matching(_ISO))
SERIAL_DATE = Spelling(Kind.DATE, _serial_date)
_LOCAL_NUMBERS = (
    Spelling(Kind.NUMBER, _matching(_COMMA, ",", ".", "." + _GAPS), COMMA),
    Spelling(Kind.NUMBER, _matching(_GROUPED, dropped="," + _GAPS), POINT),
)
DATES = (
    ISO_DATE,
    *_dates("D.M.Y|Y/M/D|Y-M-D|Y.M.D|D N Y|N D Y"),
    *_dates("D/M/Y|D-M-Y", DAY_FIRST),
    *_dates("M/D/Y|M-D-Y", MONTH_FIRST),
)
# "03/04/25" leaves even the year's place open, so these count only when --dates is given.
SHORT_DATES = (*_dates("D/M/y|D.M.y|D-M-y", DAY_FIRST), *_dates("M/D/y|M-D-y", MONTH_FIRST), *_dates("D N y"))
SPELLINGS: dict[Kind | None, tuple[Spelling, ...]] = {
    None: (PLAIN, *_LOCAL_NUMBERS, *DATES, Spelling(Kind.BOOLEAN, _boolean)),
    Kind.TEXT: (),
    Kind.NUMBER: (PLAIN_DECLARED, *_LOCAL_NUMBERS),
    Kind.DATE: (*DATES, SERIAL_DATE),
    Kind.BOOLEAN: (Spelling(Kind.BOOLEAN, _declared_boolean),),
}


_DECIMAL = re.compile(rf"{_WHOLE}(?:\.\d+)?", re.ASCII)
_NO_VALUE = [
    *"n/a na n.a. nan nat null none tbd k.a. n.d. n.p. (na) - -- – — ? : . .. ... … / *".split(),  # noqa: SIM905
    # Statistics give a letter for why a figure is withheld.
    *(brackets.format(letter) for letter in "cdnsuwxz" for brackets in ("[{}]", "({})")),
]
# In every letter case.
MISSING = frozenset(
    "".join(letters) for mark in _NO_VALUE for letters in product(*zip(mark, mark.upper(), strict=True))
)


def usual_pattern(fitting: tuple[Spelling, ...]) -> re.Pattern[str] | None:
    """Values that all of these spellings read, and read alike."""
    if fitting == (ISO_DATE,):
        return _ISO
    if any(spelling.kind is not Kind.NUMBER for spelling in fitting):
        return None
    return _DECIMAL if all(spelling.convention == POINT for spelling in fitting) else WHOLE_NUMBER


def is_missing(text: str) -> bool:
    """Whether this says that there is no number or date. Among text, NA is Namibia and Null a surname."""
    return text in MISSING


@lru_cache(4096)
def kind_of(text: str) -> Kind:
    """What one cell looks like. Good for finding headers and totals; `Column` decides what is stored."""
    if not any(map(str.isdigit, text[:40])):
        return Kind.BOOLEAN if _boolean(text) else Kind.TEXT
    number = undress(text).number
    for spelling in (*SPELLINGS[None], *SHORT_DATES):
        if spelling.read(number if spelling.kind is Kind.NUMBER else text):
            return spelling.kind
    return Kind.TEXT


def usual_kind(cells: Iterable[str]) -> Kind | None:
    """What most of the cells that have a value look like."""
    kinds = [kind_of(cell) for cell in cells if cell and not is_missing(cell)]
    return max(kinds, key=kinds.count, default=None)
