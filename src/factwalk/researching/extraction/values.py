"""Decides for each relation, from all its values, whether they are names, numbers, dates or text."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from factwalk.formats.options import ReadOptions
from factwalk.formats.plain.headers import is_code, singular
from factwalk.formats.textfile import TextFile
from factwalk.formats.values import Column
from factwalk.graphs.terms import Kind, Literal
from factwalk.researching.extraction.claims import Claim, Mention
from factwalk.researching.extraction.marking import DATE, TIME
from factwalk.researching.extraction.spelling import name_key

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
    moment, day, time = _MOMENT.fullmatch(value), DATE.search(value), TIME.search(value)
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


def with_names(claims: Sequence[Claim], known: Container[str]) -> list[Claim]:
    """Makes names of a relation's values where some are `known` things or the values repeat."""
    by_relation: dict[str, list[Claim]] = defaultdict(list)
    for claim in claims:
        by_relation[claim.relation].append(claim)
    naming = set()
    for relation, group in by_relation.items():
        names = [claim for claim in group if isinstance(claim.object, Mention) or _may_be_name(claim)]
        things = sum(isinstance(c.object, Mention) or name_key(c.value) in known for c in names)
        capitalised = sum(claim.value[0].isupper() for claim in names) > len(names) / 2
        repeated = len({name_key(claim.value) for claim in names}) <= 0.8 * len(names)
        if len(names) > len(group) / 2 and (things >= len(names) / 4 or (repeated and capitalised)):
            naming.add(relation)
    return [
        replace(claim, object=Mention(claim.value, hint=singular(claim.relation)))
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
    return plain and not DATE.fullmatch(text) and not TIME.search(text)


class Literals:
    """Reads values as a table's columns are read, with the same notices where they are ambiguous."""

    def __init__(self, claims: Sequence[Claim], options: ReadOptions, notice: Callable[[str], None]) -> None:
        file = TextFile(Path("Values"), 0, "", "", "", 0, on_notice=notice, options=options)
        self._columns: dict[tuple[str, str], Column] = {}
        for claim in claims:
            if isinstance(claim.object, str) and not is_code(claim.relation):
                key = _column_key(claim)
                if key not in self._columns:
                    self._columns[key] = Column(file, claim.relation, units=True)
                self._columns[key].see(claim.object, 0)
        for column in self._columns.values():
            column.settle()

    def of(self, claim: Claim) -> tuple[str, Literal]:
        """The relation, with the unit of its numbers if they have one, and the value."""
        column = self._columns.get(_column_key(claim))
        if column is None:
            return claim.relation, Literal(claim.value)
        unit = f" ({column.unit})" if column.unit and column.kind is Kind.NUMBER else ""
        return claim.relation + unit, column.literal(claim.value)


def _column_key(claim: Claim) -> tuple[str, str]:
    """Embedded data has ISO dates where its page spells them out, and prose keeps to no one way."""
    if claim.from_prose:
        return claim.relation, re.sub(r"[\d.,]+", "0", re.sub(r"[A-Z][a-z]+", "A", claim.value))
    return claim.relation, "ISO" if re.match(r"\d{4}-\d\d", claim.value) else ""
