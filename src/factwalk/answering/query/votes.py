"""Which of several queries give the same result."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, product

from factwalk.answering.query.binding import Bound

_MOST_ARRANGEMENTS = 200

_Cells = tuple[str | None, ...]


@dataclass(frozen=True)
class Reading:
    """A result, and how many of the queries gave it."""

    bound: Bound
    votes: int

    @property
    def is_empty(self) -> bool:
        return not any(cell is not None for row in self.bound.result.rows for cell in row)


def readings(results: Sequence[Bound]) -> list[Reading]:
    """The most votes first, and among equals the earliest query. Queries that find nothing come last."""
    tables = [list(zip(*bound.result.texts, strict=True)) for bound in results]

    def backs(voter: int, candidate: int) -> bool:
        """Whether the candidate shows all that the voter selected."""
        return _within(tables[voter][: results[voter].asked], tables[candidate])

    left, found = list(range(len(results))), []
    while left:
        backers = {candidate: [voter for voter in left if backs(voter, candidate)] for candidate in left}
        best = max(left, key=lambda candidate: len(backers[candidate]))
        votes = len(backers[best])
        # Of those that say the same, the first that shows what most of them select.
        first = next((index for index in backers[best] if 2 * len(backers[index]) > votes), best)
        found.append(Reading(results[first], votes))
        left = [index for index in left if index not in backers[best] and index != best]
    return sorted(found, key=lambda reading: -reading.votes * (0.5 if reading.is_empty else 1))


def _within(narrow: list[_Cells], wide: list[_Cells]) -> bool:
    """Whether some of the `wide` columns have the same rows as the `narrow` ones, in any order."""
    if not narrow or not wide:
        return narrow == wide
    counts = [Counter(column) for column in wide]
    choices = [[wide[at] for at, c in enumerate(counts) if c == wanted] for wanted in map(Counter, narrow)]
    rows = Counter(zip(*narrow, strict=True))
    return any(
        Counter(zip(*chosen, strict=True)) == rows for chosen in islice(product(*choices), _MOST_ARRANGEMENTS)
    )
