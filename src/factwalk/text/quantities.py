"""Numbers and dates as people write them in a question."""

import re
from typing import NamedTuple

from factwalk.text.literals import Kind, Literal
from factwalk.text.tokens import Sentence

_NUMERAL = re.compile(r"(\d{4}-\d\d-\d\d)(?!\d)|(\d+(?:[.,]\d+)*)(s|k|[a-z]{1,2})?(?![\w:-])")
_YEARS = range(1000, 2200)


class Quantity(NamedTuple):
    """A number, or a period that begins at `value` and stops just before `end`."""

    span: range
    value: Literal
    end: Literal | None = None


def quantities(sentence: Sentence, skip: frozenset[int]) -> list[Quantity]:
    found: list[Quantity] = []
    for i, token in enumerate(sentence.tokens):
        if i in skip or token.continues or (found and i < found[-1].span.stop):
            continue
        if quantity := _spelled_date(sentence, i) or _number(sentence, i):
            found.append(quantity)
    return found


def place_in_order(sentence: Sentence, skip: frozenset[int]) -> Quantity | None:
    """The first ordinal, from "second" on."""
    for i, token in enumerate(sentence.tokens):
        for place, stem in enumerate(sentence.language.ordinals, 2):
            if i not in skip and (
                token.key == stem or (not sentence.language.is_english and token.key.startswith(stem))
            ):
                return Quantity(range(i, i + 1), Literal.of_number(place))
    return None


def _number(sentence: Sentence, i: int) -> Quantity | None:
    tokens, language = sentence.tokens, sentence.language
    stop, suffix = i + 1, ""
    if numeral := _NUMERAL.match(sentence.text, tokens[i].start):
        stop = next((j for j in range(i, len(tokens)) if tokens[j].start >= numeral.end()), len(tokens))
        if numeral[1]:
            year, month, day = map(int, numeral[1].split("-"))
            return _day(range(i, stop), year, month, day)
        number, suffix = _parse(numeral[2], language.decimal_mark), numeral[3] or ""
        if number is None:
            return None
        if re.search(r"(^|\s)[-−]$", sentence.text[: tokens[i].start]):
            number = -number
        if numeral[2].isdigit() and number in _YEARS and suffix in ("", "s"):
            years = 10 if suffix else 1
            return Quantity(range(i, stop), Literal.of_number(number), Literal.of_number(number + years))
    elif tokens[i].key in language.numbers and not tokens[i].function:
        number = language.numbers.index(tokens[i].key)
    elif tokens[i].key in ("a", "an") and _factor(sentence, i + 1):
        number = 1
    else:
        return None
    if factor := _factor(sentence, stop):
        number, stop = number * factor, stop + 1
    return Quantity(range(i, stop), Literal.of_number(number * (1000 if suffix == "k" else 1)))


def _parse(digits: str, decimal_mark: str) -> float | None:
    """Groups of three are thousands unless their mark is the language's decimal one."""
    grouping = "," if decimal_mark == "." else "."
    if re.fullmatch(rf"\d{{1,3}}(\{grouping}\d{{3}})+(\{decimal_mark}\d+)?", digits):
        digits = digits.replace(grouping, "")
    try:
        return float(digits.replace(",", "."))
    except ValueError:
        return None


def _factor(sentence: Sentence, i: int) -> int | None:
    return sentence.language.factors.get(sentence.tokens[i].key) if i < len(sentence.tokens) else None


def _spelled_date(sentence: Sentence, i: int) -> Quantity | None:
    """ "4 August 1961", "August 4th, 1961" or "August 1961"."""
    months = sentence.language.months
    shape = ""
    parts: dict[str, int] = {}
    for stop, token in enumerate(sentence.tokens[i : i + 5], i + 1):
        day = re.fullmatch(r"(\d\d?)(st|nd|rd|th|er)?", token.key)
        if token.key in months:
            shape, parts["month"] = shape + "m", months.index(token.key) + 1
        elif day:
            shape, parts["day"] = shape + "d", int(day[1])
        elif token.key.isdecimal() and int(token.key) in _YEARS and shape in ("m", "dm", "md"):
            return _day(range(i, stop), int(token.key), parts["month"], parts.get("day"))
        elif not shape or not token.function:
            break
    return None


def _day(span: range, year: int, month: int, day: int | None) -> Quantity:
    # The end only has to sort right, so a 32nd day or a 13th month will do.
    if day is None:
        first, end = f"{year}-{month:02}", f"{year}-{month + 1:02}"
    else:
        first, end = f"{year}-{month:02}-{day:02}", f"{year}-{month:02}-{day + 1:02}"
    return Quantity(span, Literal(first, Kind.DATE), Literal(end, Kind.DATE))
