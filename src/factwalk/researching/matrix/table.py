"""From claims to the table: which columns it shows, and which claims fill each cell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from factwalk.researching.matrix.claims import FeatureClaim, same_value
from factwalk.researching.matrix.columns import FeatureColumn

MOST_FEATURES = 40
_MOST_CITATIONS = 3


@dataclass(frozen=True)
class CellEntry:
    """A value with the claims that give it."""

    value: str
    claims: list[FeatureClaim]


@dataclass(frozen=True)
class FeatureTable:
    """A filled cell lists its value first, and then those of sources that disagree."""

    solutions: list[str]
    columns: list[FeatureColumn]
    cells: dict[tuple[str, str], list[CellEntry]]
    left_out: int


def tabulate(
    claims: Sequence[FeatureClaim],
    solutions: list[str],
    columns: Sequence[FeatureColumn],
    subjects: Mapping[str, str | None],
) -> FeatureTable:
    """`subjects` says whom each page is about."""
    filled: dict[str, dict[str, list[CellEntry]]] = {}
    for column in columns:
        # Once a column is known to hold a yes or a no, nothing else fills it, and the other way round.
        own = [
            c
            for c in column.claims(claims)
            if not (c.hint or (column.question and c.is_closed != column.closed))
        ]
        by_solution = {
            solution: [claim for claim in own if claim.solution == solution] for solution in solutions
        }
        filled[column.name] = {
            name: _entries(found, subjects) for name, found in by_solution.items() if found
        }
    shown = [column for column in columns if column.given]
    if not shown:
        for column in sorted(columns, key=lambda column: (-len(filled[column.name]), column.name.lower())):
            if not any(_repeats(filled[column.name], filled[other.name]) for other in shown):
                shown += [column] if filled[column.name] else []
    kept = shown[: len(shown) if shown and shown[0].given else MOST_FEATURES]
    cells = {(name, column.name): found for column in kept for name, found in filled[column.name].items()}
    return FeatureTable(solutions, kept, cells, len(shown) - len(kept))


def _repeats(one: Mapping[str, list[CellEntry]], other: Mapping[str, list[CellEntry]]) -> bool:
    """Whether each value of a column is another's, from the same sentence. One sentence says yes to much."""
    return all(
        name in other
        and not best.claims[0].is_closed
        and best.claims[0].quote == other[name][0].claims[0].quote
        and same_value(best.value, other[name][0].value)
        for name, (best, *_) in one.items()
    )


def _entries(claims: Sequence[FeatureClaim], subjects: Mapping[str, str | None]) -> list[CellEntry]:
    groups: list[list[FeatureClaim]] = []
    for claim in sorted(claims, key=lambda claim: -len(claim.value)):
        if group := next((group for group in groups if same_value(group[0].value, claim.value)), None):
            group.append(claim)
        else:
            groups.append([claim])

    def trust(group: list[FeatureClaim]) -> tuple[bool, int, int]:
        own_page = any(subjects.get(claim.page) == claim.solution for claim in group)
        return own_page, len({claim.page for claim in group}), -min(map(claims.index, group))

    return [
        CellEntry(group[0].value, list({claim.quote: claim for claim in group}.values())[:_MOST_CITATIONS])
        for group in sorted(groups, key=trust, reverse=True)
    ]
