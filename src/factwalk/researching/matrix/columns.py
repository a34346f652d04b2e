"""Merges the wordings of a feature into one column.

Two wordings are one feature when their labels, sentences and values are alike. The values have the last word:
they are two if one page gives a solution a different value under each, and one if it has the same under both.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from statistics import median

import numpy as np
from numpy.typing import NDArray

from factwalk.models.embedder import Embedder
from factwalk.researching.likeness import likeness, stems
from factwalk.researching.matrix.attribution import Claim
from factwalk.researching.matrix.quantities import has_unit, measure, value_key

YES_OR_NO, TEXT = "yes or no", "text"
# A run's graph keeps a solution's own names under these.
RESERVED = ("name", "alias")

_MERGE = 0.5
_MOST_WORDINGS = 600
_VAGUE_LABELS = (
    "amount",
    "duration",
    "feature",
    "length",
    "number",
    "share",
    "size",
    "time",
    "value",
    "year",
)


@dataclass(eq=False)
class Column:
    """`given` says that the user asked for it by this name."""

    name: str
    claims: list[Claim] = field(default_factory=list)
    given: bool = False

    @property
    def kind(self) -> str | None:
        """What most of its values measure, or `TEXT` or `YES_OR_NO`."""
        kinds = Counter(kind_of(claim.value) for claim in self.claims)
        return max(sorted(kinds), key=kinds.__getitem__, default=None)

    @property
    def solutions(self) -> set[str]:
        return {claim.solution for claim in self.claims}


def kind_of(value: str) -> str:
    if re.match(r"(?:yes|no|true|false|none|included|supported|not (?:included|supported))\b", value, re.I):
        return YES_OR_NO
    return amount.kind if (amount := measure(value)) else TEXT


def merge_features(claims: Sequence[Claim], given: Sequence[str], embedder: Embedder | None) -> list[Column]:
    """Every claim in one column, and a column for each of `given`. The fullest come first."""
    wordings: dict[tuple[str, str, str], Column] = {}
    for claim in claims:
        key = (claim.label.lower(), _frame(claim), kind_of(claim.value))
        wordings.setdefault(key, Column(claim.label)).claims.append(claim)
    parts = sorted(wordings.values(), key=lambda column: -len(column.claims))[:_MOST_WORDINGS]
    columns = _clustered(parts, _affinities(parts, embedder))
    for column in columns:
        column.name = _best_label(column.claims)
    columns.sort(key=lambda column: (-len(column.solutions), column.name.lower()))
    if given:
        return _as_given(columns, given, embedder)
    return _named_apart(columns)


def wordings_of(column: Column) -> list[str]:
    """Its labels, and then its sentences without their solutions and values."""
    labels, frames = {claim.label.lower() for claim in column.claims}, set(map(_frame, column.claims))
    return sorted(labels) + sorted(frames - {""})


def _frame(claim: Claim) -> str:
    """The sentence without its solution and its value."""
    bare = re.sub(
        r"\bX(?:'s)?\b",
        "",
        claim.clause.replace(claim.value, "")
        if len(claim.value) > 3 or kind_of(claim.value) != YES_OR_NO
        else claim.clause,
    )
    return " ".join(bare.split()).strip(" .").lower()


def _affinities(parts: Sequence[Column], embedder: Embedder | None) -> NDArray[np.float32]:
    """How much each two wordings look like one feature. Minus infinity where they cannot be."""
    firsts = [part.claims[0] for part in parts]
    frames = [_frame(claim) for claim in firsts]
    labels = [
        frame if _is_vague(claim) else claim.label.lower()
        for claim, frame in zip(firsts, frames, strict=True)
    ]
    said = [f"{label} {frame}".strip() for label, frame in zip(labels, frames, strict=True)]
    by_label, by_words = (likeness(embedder, texts, texts) for texts in (labels, said))
    by_text = _likeness_of_words(parts, by_words, embedder)
    kinds, sizes = [part.kind or TEXT for part in parts], [_magnitude(part) for part in parts]
    cells = [_cells(part) for part in parts]
    table = np.zeros((len(parts), len(parts)), np.float32)
    for i, j in combinations(range(len(parts)), 2):
        words = max(by_label[i, j], by_words[i, j])
        same_label = by_label[i, j] > 0.999
        # "X uses …" can go on with anything, but "X is written in …" cannot.
        telling = len(frames[i].split()) > 1 or has_unit(kinds[i])
        if frames[i] and frames[i] == frames[j] and kinds[i] == kinds[j] and telling:
            words = 1.0
        if kinds[i] != kinds[j]:
            measured = has_unit(kinds[i]) and has_unit(kinds[j])
            score = -1.0 if measured else by_label[i, j] - 0.3
        elif kinds[i] == TEXT:
            score = max(by_text[i, j], _MERGE + 0.02 if words > 0.85 else 0)
        elif kinds[i] == YES_OR_NO:
            score = words - 0.1
        else:
            bonus = 0.0 if kinds[i] == "number" else 0.35
            score = words + bonus - 0.15 * max(abs(sizes[i] - sizes[j]) - 0.3, 0)
        for solution in cells[i].keys() & cells[j].keys():
            for (page, value), (other_page, other) in product(cells[i][solution], cells[j][solution]):
                if value == other and kinds[i] != YES_OR_NO:
                    score += 0.3
                elif value == other:
                    # A page says yes to many things, and to each only once.
                    score = -math.inf if page == other_page and words < 0.8 else score
                elif YES_OR_NO in (kinds[i], kinds[j]) and kinds[i] != kinds[j]:
                    continue
                elif not (same_label and (page != other_page or kinds[i] == TEXT)):
                    # Two pages may disagree on one feature, but hardly one page with itself.
                    score = -math.inf if page == other_page or words < 0.6 else score - 0.2
        table[i, j] = table[j, i] = score
    return table


def _likeness_of_words(
    parts: Sequence[Column], by_words: NDArray[np.float32], embedder: Embedder | None
) -> NDArray[np.float32]:
    """Values in words have no unit to go by, and no one view of them is reliable, so four are added up."""
    firsts = [part.claims[0] for part in parts]
    views = (
        [", ".join(sorted({claim.value for claim in part.claims})[:3]) for part in parts],
        [f"{claim.label}: {claim.value}" for claim in firsts],
        [claim.clause or f"X's {claim.label.lower()} is {claim.value}." for claim in firsts],
    )
    total: NDArray[np.float32] = sum((likeness(embedder, texts, texts) for texts in views), by_words)
    return total * np.float32(0.3) + np.float32(0.07)


def _is_vague(claim: Claim) -> bool:
    """A model's "time" may be any time, so only the sentence tells."""
    return bool(_frame(claim)) and claim.label.lower() in _VAGUE_LABELS


def _cells(column: Column) -> dict[str, set[tuple[str, str]]]:
    cells: dict[str, set[tuple[str, str]]] = {}
    for claim in column.claims:
        if claim.likely:
            cells.setdefault(claim.solution, set()).add((claim.page, value_key(claim.value)))
    return cells


def _magnitude(column: Column) -> float:
    amounts = [amount.size for claim in column.claims if (amount := measure(claim.value))]
    return math.log10(median(amounts) + 1e-9) if amounts else 0.0


def _clustered(parts: Sequence[Column], table: NDArray[np.float32]) -> list[Column]:
    """Joins the best pair again and again. A group's affinity lies between its best and its mean."""
    members = {i: [i] for i in range(len(parts))}
    best, mean = table.copy(), table.copy()
    np.fill_diagonal(mean, -np.inf)
    while len(members) > 1:
        scores = (best + mean) / 2
        i, j = map(int, np.unravel_index(scores.argmax(), scores.shape))
        if scores[i, j] < _MERGE:
            break
        one, other = len(members[i]), len(members[j])
        best[i] = best[:, i] = np.maximum(best[i], best[j])
        mean[i] = mean[:, i] = (one * mean[i] + other * mean[j]) / (one + other)
        mean[j] = mean[:, j] = -np.inf
        members[i] += members.pop(j)
    return [
        Column("", [claim for i in sorted(group) for claim in parts[i].claims]) for group in members.values()
    ]


def _best_label(claims: Sequence[Claim]) -> str:
    """A label that a page wrote counts for more than one that a model thought of."""
    votes: Counter[str] = Counter()
    for claim in claims:
        votes[claim.label.lower()] += 1 if _is_vague(claim) else 4 if claim.clause else 10
    label = max(sorted(votes), key=votes.__getitem__)
    written = min(claim.label for claim in claims if claim.label.lower() == label)
    return written[0].upper() + written[1:] if written.islower() else written


def _named_apart(columns: list[Column]) -> list[Column]:
    taken = set(RESERVED)
    for column in columns:
        labels = sorted({claim.label.capitalize() for claim in column.claims})
        numbered = (f"{column.name} ({number})" for number in range(2, len(columns) + 3))
        column.name = next(name for name in (column.name, *labels, *numbered) if name.lower() not in taken)
        taken.add(column.name.lower())
    return columns


def _as_given(columns: list[Column], given: Sequence[str], embedder: Embedder | None) -> list[Column]:
    """The user's features, each with the claims of the columns that mean it, and then the other columns."""
    wanted = [Column(name, given=True) for name in given]
    pairs = []
    for column in columns:
        labels = sorted(
            {claim.label.lower() for claim in column.claims} | {column.kind or ""} - {TEXT, YES_OR_NO}
        )
        table = likeness(embedder, [name.lower() for name in given], labels)
        for target, row in zip(wanted, table, strict=True):
            # "Battery life" is close to "battery type", so a label must not just share a word.
            exact = any(stems(target.name) == stems(label) for label in labels)
            pairs.append((float(row.max()) + exact, len(column.solutions), target, column))
    rest = list(columns)
    for score, _, target, column in sorted(pairs, key=lambda pair: (-pair[0], -pair[1])):
        fits = not target.claims or (score > 1 and not target.solutions & column.solutions)
        if score >= 0.68 and column in rest and (fits or score >= 2):
            target.claims += column.claims
            rest.remove(column)
    return wanted + rest
