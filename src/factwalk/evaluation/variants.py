"""The ways of answering that a run compares."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

# These take no steps, so a run of several depths and widths asks them once.
_WITHOUT_SEARCH = ("io", "cot", "sql", "research", "rag")


class Variant(NamedTuple):
    method: str
    model: str
    depth: int | None
    width: int | None
    # Whether a conversation's turn is asked with the turns before it.
    history: bool

    @classmethod
    def of(cls, record: Mapping[str, Any]) -> "Variant":
        """From a result, a group, or any other record with these keys."""
        variant = cls(*(record[key] for key in cls._fields))
        return variant._replace(depth=None, width=None) if variant.method in _WITHOUT_SEARCH else variant

    def differences(self, other: "Variant") -> list[str]:
        pairs = zip(self._fields, self, other, strict=True)
        return [key for key, mine, theirs in pairs if mine != theirs and None not in (mine, theirs)]


def labels(records: Iterable[Mapping[str, Any]]) -> dict[Variant, str]:
    """Each variant's method, and whatever else tells the variants apart."""
    variants = list(dict.fromkeys(map(Variant.of, records)))
    varying = {key for first in variants for second in variants for key in first.differences(second)}
    ends = {variant.model: variant.model.rpartition("/")[2] for variant in variants}
    short = all(ends.values()) and len(set(ends.values())) == len(ends)

    def label(variant: Variant) -> str:
        parts = {
            "model": ends[variant.model] if short else variant.model,
            "depth": variant.depth and f"depth {variant.depth}",
            "width": variant.width and f"width {variant.width}",
            "history": "" if variant.history else "no history",
        }
        return " · ".join([variant.method, *(part for key, part in parts.items() if part and key in varying)])

    return {variant: label(variant) for variant in variants}
