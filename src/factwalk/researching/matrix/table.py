"""From claims to the table: which columns it has, and which claim fills each cell."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from factwalk.models.embedder import Embedder
from factwalk.researching.likeness import stems
from factwalk.researching.matrix.attribution import Claim
from factwalk.researching.matrix.clauses import MASK
from factwalk.researching.matrix.columns import TEXT, YES_OR_NO, Column, kind_of, merge_features
from factwalk.researching.matrix.quantities import value_key

MOST_FEATURES = 40
_MOST_CITATIONS = 3


@dataclass(frozen=True)
class Entry:
    """A value with the claims that give it."""

    value: str
    claims: list[Claim]


@dataclass(frozen=True)
class Table:
    """A filled cell lists its value first, and then those of sources that disagree."""

    solutions: list[str]
    columns: list[Column]
    cells: dict[tuple[str, str], list[Entry]]
    left_out: int


def tabulate(
    claims: Sequence[Claim],
    solutions: Sequence[str],
    certain: Sequence[str],
    subjects: Mapping[str, str | None],
    features: Sequence[str],
    embedder: Embedder | None,
) -> Table:
    """`subjects` says whom each page is about. A `certain` solution has a row even if empty."""
    columns = merge_features(_with_presence([claim for claim in claims if claim.label]), features, embedder)
    for column in columns:
        column.claims = [claim for claim in column.claims if _is_own(claim, column)]
    # Something that shares no feature with the others is not of their kind.
    shared = [column for column in columns if len(column.solutions) > 1] or columns
    rows = [s for s in solutions if s in certain or any(s in column.solutions for column in shared)]
    for column in columns:
        column.claims = [claim for claim in column.claims if claim.solution in rows]
    shown = [c for c in columns if c.given or (not features and _is_feature(c, columns, len(rows)))]
    kept = shown[: max(MOST_FEATURES, len(features))]
    cells = {
        (solution, column.name): _entries([c for c in column.claims if c.solution == solution], subjects)
        for column in kept
        for solution in sorted(column.solutions)
    }
    return Table(rows, kept, cells, len(shown) - len(kept))


def _is_own(claim: Claim, column: Column) -> bool:
    """An "it" that may be a rival is settled by whether that rival is known to have this value."""
    if not claim.unless:
        return True
    sure = [other for other in column.claims if not other.unless]
    theirs = {value_key(other.value) for other in sure if other.solution == claim.unless}
    if claim.likely:
        return value_key(claim.value) not in theirs or column.kind == YES_OR_NO
    settled = any(other.solution == claim.solution for other in sure)
    return bool(theirs) and value_key(claim.value) not in theirs and not settled and column.kind != YES_OR_NO


def _is_feature(column: Column, columns: Sequence[Column], solutions: int) -> bool:
    """What one sentence says of one solution among several is a remark, unless it has a figure or a name.

    It also stays where it may be what a column of words lacks, under a wording that did not merge.
    """
    if len(column.solutions) > 1 and solutions > 2 and _is_refrain(column):
        return False
    if len(column.solutions) != 1 or solutions < 3:
        return bool(column.solutions)
    claim = column.claims[0]
    if not claim.clause or not claim.value.islower() or column.kind not in (TEXT, YES_OR_NO):
        return True
    common = [other for other in columns if other.kind == TEXT and 2 * len(other.solutions) >= solutions]
    return (
        column.kind == TEXT
        and MASK in claim.clause
        and any(claim.solution not in c.solutions for c in common)
    )


def _is_refrain(column: Column) -> bool:
    """One phrase said of several, such as "X keeps things simple", tells none from another."""
    claim = column.claims[0]
    same = len({(other.clause, other.value) for other in column.claims}) == 1
    equips = re.search(r"\b(?:has|supports|includes|offers|with|uses)\b", claim.clause)
    return same and bool(claim.clause) and column.kind == TEXT and claim.value.islower() and not equips


def _with_presence(claims: Sequence[Claim]) -> list[Claim]:
    """Where others have "Mop: no", a sentence that gives "accessory: a mop" says yes."""
    switches = {stems(claim.label): claim.label for claim in claims if kind_of(claim.value) == YES_OR_NO}
    valued = Counter(
        stems(claim.label) for claim in claims if claim.value and stems(claim.value) not in switches
    )
    return [
        replace(claim, label=switches[stems(claim.value)], value="yes")
        if claim.clause
        and stems(claim.value)
        and stems(claim.value) in switches
        and not valued[stems(claim.label)]
        else claim
        for claim in claims
    ]


def _entries(claims: Sequence[Claim], subjects: Mapping[str, str | None]) -> list[Entry]:
    by_value: dict[str, list[Claim]] = {}
    for claim in claims:
        by_value.setdefault(value_key(claim.value), []).append(claim)
    # "Linux" adds nothing to "Linux and macOS", "$4" to "$4 a month", nor "yes" to "WebDAV".
    for key in sorted(by_value, key=len):
        fuller = [other for other in by_value if other != key and kind_of(other) != YES_OR_NO]
        if any(f" {key} " in f" {other} " or key == "yes" for other in fuller):
            del by_value[key]

    def trust(group: list[Claim]) -> tuple[bool, int, bool]:
        own_page = any(subjects.get(claim.page) == claim.solution for claim in group)
        return own_page, len({claim.page for claim in group}), any(not claim.clause for claim in group)

    best, *others = (
        Entry(group[0].value, list({c.quote: c for c in group}.values())[:_MOST_CITATIONS])
        for group in sorted(by_value.values(), key=trust, reverse=True)
    )
    # Several names under one label on one page are a list, and no disagreement.
    listed = [e for e in others if kind_of(e.value) == TEXT and _place(e) == _place(best)]
    value = ", ".join(entry.value for entry in [best, *listed])
    return [
        Entry(value, best.claims + [entry.claims[0] for entry in listed]),
        *(entry for entry in others if entry not in listed),
    ]


def _place(entry: Entry) -> tuple[str, str]:
    return entry.claims[0].page, entry.claims[0].label.lower()
