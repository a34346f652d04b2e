"""What the user says about files: how to read ambiguous dates and numbers, and how to map tables."""

import re
import shlex
from dataclasses import dataclass
from typing import Any

from factwalk.errors import InputError
from factwalk.settings import Settings
from factwalk.text.charsets import given_encoding
from factwalk.text.spellings import COMMA, DAY_FIRST, MONTH_FIRST, POINT

_DATE_ORDERS = {DAY_FIRST: DAY_FIRST, "dmy": DAY_FIRST, MONTH_FIRST: MONTH_FIRST, "mdy": MONTH_FIRST}
_DECIMAL_MARKS = {POINT: POINT, ".": POINT, COMMA: COMMA, ",": COMMA}


@dataclass(frozen=True)
class Rule:
    """One `--map` rule. `place` is a table or TABLE.COLUMN, either of which may itself hold a dot."""

    place: str
    role: str

    def __str__(self) -> str:
        return f"--map {self.place}={self.role}"


@dataclass(frozen=True)
class ReadOptions:
    """`dates` and `decimal` settle only what a column's own values leave open."""

    dates: str = ""
    decimal: str = ""
    rules: tuple[Rule, ...] = ()
    encoding: str = ""  # of text that is not Unicode

    @classmethod
    def parse(cls, saved: dict[str, Any]) -> "ReadOptions":
        """From what `asdict` gave."""
        rules = tuple(Rule(**rule) for rule in saved["rules"])
        return cls(saved["dates"], saved["decimal"], rules, saved.get("encoding", ""))

    @classmethod
    def of(cls, settings: Settings) -> "ReadOptions":
        with settings.naming_source("dates"):
            dates = _one_of(_DATE_ORDERS, settings.dates, "--dates", f"{DAY_FIRST} or {MONTH_FIRST}")
        with settings.naming_source("decimal"):
            decimal = _one_of(_DECIMAL_MARKS, settings.decimal, "--decimal", f"{POINT} or {COMMA}")
        with settings.naming_source("encoding"):
            encoding = given_encoding(settings.encoding) if settings.encoding else ""
        with settings.naming_source("map"):
            return cls(dates, decimal, parse_rules(settings.map or ""), encoding)

    @property
    def flags(self) -> dict[str, str]:
        """As they are typed, by what each one settles."""
        values = {"--dates": self.dates, "--decimal": self.decimal, "--encoding": self.encoding}
        rules = {rule.place: f"--map {shlex.quote(f'{rule.place}={rule.role}')}" for rule in self.rules}
        return {flag: f"{flag} {value}" for flag, value in values.items() if value} | rules

    @property
    def key(self) -> str:
        """Differs whenever the options do, and is empty for the defaults."""
        return " ".join(filter(None, [self.dates, self.decimal, self.encoding, *map(str, self.rules)]))


def parse_rules(text: str) -> tuple[Rule, ...]:
    rules = []
    for rule in filter(str.strip, re.split(r"[;\n]", text)):
        place, _, role = (part.strip() for part in rule.rpartition("="))
        if not (place and role):
            raise InputError(
                f"--map {rule.strip()!r} is not a rule. Write TABLE.COLUMN=ROLE, as in orders.zip=text, "
                "or TABLE=ROLE, as in notes=skip."
            )
        rules.append(Rule(place, role))
    return tuple(rules)


def _one_of(choices: dict[str, str], given: str | None, flag: str, advice: str) -> str:
    if given is None:
        return ""
    if choice := choices.get(re.sub(r"[ _]", "-", given.strip().lower())):
        return choice
    raise InputError(f"{flag} cannot be {given!r}. Give {advice}.")
