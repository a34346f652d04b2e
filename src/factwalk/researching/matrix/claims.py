"""What a page says of a solution."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from factwalk.text import search_key
from factwalk.text.amounts import in_one_unit

YES, NO = "yes", "no"


@dataclass(frozen=True)
class FeatureClaim:
    """`quote` is cut from the passage with the id `passage`. A `hint` only proposes its label as a column."""

    solution: str
    label: str
    value: str
    quote: str
    passage: str
    page: str
    hint: bool = False

    @property
    def is_closed(self) -> bool:
        return search_key(self.value) in (YES, NO)


def claims_from(notes: Sequence[Mapping[str, Any]]) -> list[FeatureClaim]:
    """A released run also noted clauses that it had not understood, or that may have been a rival's."""
    names = [field.name for field in fields(FeatureClaim)]
    sure = (note for note in notes if note["label"] and note.get("likely", True))
    return [FeatureClaim(**{name: note[name] for name in names if name in note}) for note in sure]


def same_value(one: str, other: str) -> bool:
    """Whether they agree: "1,200 g" and "1.2 kg", or "Linux" and "Linux and macOS"."""
    if amounts := in_one_unit([one, other]):
        return amounts[1][0] == amounts[1][1]
    short, long = sorted((f" {search_key(one)} ", f" {search_key(other)} "), key=len)
    return short in long
