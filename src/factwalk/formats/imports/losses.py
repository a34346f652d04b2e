"""Refuses an import that would drop much of what the store took from the same path before."""

from collections.abc import Sequence

from factwalk.errors import InputError
from factwalk.formats.plain.overlap import Overlap, settled
from factwalk.formats.tables.body import Body

_FEW_ROWS, _FEW_FACTS = 5, 20


def require_most_rows(old: Body, candidates: Sequence[Body]) -> None:
    """`candidates` are the tables that the file now holds. A sheet may have been renamed."""
    before = settled(old)
    same_name = [body for body in candidates if body.file.part == old.file.part]
    kept = 0
    for overlap in (Overlap(before, settled(body)) for body in same_name or candidates):
        if 2 * len(overlap.pairs) >= min(len(before.fields), 100):
            kept = max(kept, int((overlap.equal | overlap.corrected).sum()))
    if _is_much(before.count - kept, before.count, _FEW_ROWS):
        raise _refusal(old.file.label, before.count - kept, before.count, "rows")


def require_most_facts(name: str, lost: int, total: int) -> None:
    if lost > 1 and _is_much(lost, total, _FEW_FACTS):
        raise _refusal(name, lost, total, "facts")


def _is_much(lost: int, total: int, few: int) -> bool:
    return 2 * lost > total or (lost > few and 5 * lost > total)


def _refusal(name: str, lost: int, total: int, things: str) -> InputError:
    return InputError(
        f"This would drop {lost:,} of the {total:,} {things} that the store has from {name}, so nothing was "
        "imported. Give --add to keep them beside the new ones, or --replace to drop them."
    )
