"""Decides for each relation, from all its values, whether they are names, numbers, dates or text."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from factwalk.formats.options import ReadOptions
from factwalk.formats.tables.headers import is_code, singular
from factwalk.formats.textfile import TextFile
from factwalk.formats.values import ValueColumn
from factwalk.graphs.terms import Kind, Literal
from factwalk.researching.extraction.claims import Claim, NameMention
from factwalk.researching.extraction.questions import FAQ
from factwalk.researching.names import name_key

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?"
_WEEKDAY = r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_CLOCK = r"(?:\d\d?(?:[:.]\d\d)? ?(?:[ap]m|[AP]M|[ap]\.m\.)|\d\d?:\d\d)"
_TIME = re.compile(rf"{_CLOCK}(?: ?[-–] ?{_CLOCK})?")
_DATE = re.compile(
    rf"(?:{_WEEKDAY},? )?(?:{_DAY} {_MONTH}|{_MONTH} {_DAY}\b)(?:,? \d{{4}})?|{_MONTH} \d{{4}}|{_WEEKDAY}|"
    r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}"
)
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(?::00(?:\.0+)?)?(?:Z|[+-][\d:]+)?")
_CLOCK_RANGE = re.compile(r"(\d\d?:\d\d(?: ?[apAP][mM])?) ?(?:[-–—]|to) ?(\d\d?:\d\d(?: ?[apAP][mM])?)")
_PARTS_OF_MOMENT = {
    **dict.fromkeys(("start date", "start", "starts", "date", "time", "when"), ("date", "time")),
    **dict.fromkeys(("end date", "end", "ends"), ("end date", "end time")),
}
_LONGEST_NAME = 8  # words
_NO_THINGS = ("yes", "no", "true", "false", "none", "free")


def in_parts(claim: Claim) -> Iterator[Claim]:
    """When something happens, as a date, a time and an end time, since people ask for each by itself."""
    value, relations = claim.object, _PARTS_OF_MOMENT.get(claim.relation)
    if not isinstance(value, str) or not relations:
        yield claim
        return
    moment, day, time = _MOMENT.fullmatch(value), _DATE.search(value), _TIME.search(value)
    hours = _CLOCK_RANGE.search(value)
    parts = dict(
        zip(relations, moment.groups() if moment else (day and day[0], time and time[0]), strict=True)
    )
    if hours and not moment:
        parts |= {"time": hours[1], "end time": hours[2]}
    rest = value
    for part in filter(None, parts.values()):
        rest = rest.replace(part, "", 1)
    # Anything more, such as a second day or "doors open", would be lost.
    if not moment and re.sub(r"\b(?:at|on|from|to|Uhr|h)\b|\W", "", rest):
        yield claim
        return
    yield from (
        replace(claim, relation=key, object=part, literal=True) for key, part in parts.items() if part
    )


def without_needless_ends(claims: Sequence[Claim]) -> list[Claim]:
    """Where all that has an end date ends on its own day, only markup gives it, and it tells nothing."""
    days = {(claim.subject, claim.value) for claim in claims if claim.relation == "date"}
    ends = [claim for claim in claims if claim.relation == "end date"]
    needless = all(claim.from_data and (claim.subject, claim.value) in days for claim in ends)
    return [claim for claim in claims if not (needless and claim.relation == "end date")]


def with_names(claims: Sequence[Claim], known: Container[str]) -> list[Claim]:
    """Makes names of a relation's values where some are `known` things or the values repeat."""
    by_relation: dict[str, list[Claim]] = defaultdict(list)
    for claim in claims:
        by_relation[claim.relation].append(claim)
    naming = set()
    for relation, group in by_relation.items():
        names = [claim for claim in group if isinstance(claim.object, NameMention) or _may_be_name(claim)]
        things = sum(isinstance(c.object, NameMention) or name_key(c.value) in known for c in names)
        capitalised = sum(claim.value[0].isupper() for claim in names) > len(names) / 2
        repeated = len({name_key(claim.value) for claim in names}) <= 0.8 * len(names)
        if len(names) > len(group) / 2 and (things >= len(names) / 4 or (repeated and capitalised)):
            naming.add(relation)
    return [
        replace(claim, object=NameMention(claim.value, hint=singular(claim.relation)))
        if _may_be_name(claim)
        and (claim.relation in naming or (" " in claim.value and name_key(claim.value) in known))
        else claim
        for claim in claims
    ]


def _may_be_name(claim: Claim) -> bool:
    text = claim.object
    if not isinstance(text, str) or claim.literal or text.lower() in _NO_THINGS:
        return False
    plain = text[0].isalpha() and len(text.split()) <= _LONGEST_NAME and not re.search(r"://|@|[!?]$", text)
    return plain and not _DATE.fullmatch(text) and not _TIME.search(text)


class Literals:
    """Reads values as a table's columns are read, with the same notices where they are ambiguous."""

    def __init__(self, claims: Sequence[Claim], options: ReadOptions, notice: Callable[[str], None]) -> None:
        file = TextFile(Path("Values"), 0, "", "", "", 0, on_notice=notice, options=options)
        self._columns: dict[tuple[str, str], ValueColumn] = {}
        for claim in claims:
            if isinstance(claim.object, str) and not is_code(claim.relation) and claim.subject.type != FAQ:
                key = _column_key(claim)
                if key not in self._columns:
                    self._columns[key] = ValueColumn(file, claim.relation, units=True)
                self._columns[key].see(claim.object, 0)
        for column in self._columns.values():
            column.settle()
        # Where a page shows "$5" and its data says 5.00 CAD, or only 5, the two are one amount.
        amounts = [(c, self._read(c)) for c in claims if _column_key(c) in self._columns and not c.from_prose]
        amounts = [(c, read) for c, read in amounts if read[1].kind is Kind.NUMBER]
        self._shown = {_amount_key(c, read[1]): read for c, read in amounts if not c.from_data}
        self._units = {
            (c.relation, unit): self._shown[same][0]
            for c, (unit, number) in amounts
            if c.from_data and (same := _amount_key(c, number)) in self._shown and self._shown[same][0]
        }

    def of(self, claim: Claim) -> tuple[str, Literal]:
        """The relation, with the unit of its numbers if they have one, and the value."""
        unit, value = self._read(claim)
        if claim.from_data and value.kind is Kind.NUMBER:
            value = self._shown.get(_amount_key(claim, value), (unit, value))[1]
            unit = self._units.get((claim.relation, unit), unit)
        return claim.relation + f" ({unit})" * bool(unit), value

    def _read(self, claim: Claim) -> tuple[str, Literal]:
        column = self._columns.get(_column_key(claim))
        if column is None:
            return "", Literal(claim.value)
        return column.unit if column.kind is Kind.NUMBER else "", column.literal(claim.value)


def _amount_key(claim: Claim, number: Literal) -> tuple[str, str, float | None]:
    return claim.document, claim.relation, number.magnitude


def _column_key(claim: Claim) -> tuple[str, str]:
    """Embedded data writes dates and numbers otherwise than its page, and prose keeps to no one way."""
    if claim.from_prose:
        return claim.relation, re.sub(r"[\d.,]+", "0", re.sub(r"[A-Z][a-z]+", "A", claim.value))
    if re.match(r"\d{4}-\d\d", claim.value):
        return claim.relation, "ISO"
    return claim.relation, "data" * claim.from_data
