"""Compares a table with the expected one, whatever the order of its rows and columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from factwalk.evaluation.values import Identity, identity, matching

Row = Sequence[str | None]
_Choice = tuple[int, list[Identity]]
_MOST_ARRANGEMENTS = 2000


def best_match(given: Sequence[Row], expected: Sequence[Row]) -> tuple[list[Row], list[bool]]:
    """The given rows cut down to the columns that fit best, and whether each is an expected one.

    A row that is expected once is right once.
    """
    width = len(expected[0])
    if not given or len(given[0]) < width:
        return list(given), [False] * len(given)
    wanted = Counter(tuple(map(identity, row)) for row in expected)
    given_columns = list(zip(*given, strict=True))
    # For each expected column: every given one in its terms, the likeliest first.
    choices: list[list[_Choice]] = []
    for gold in zip(*expected, strict=True):
        counts = Counter(map(identity, gold))
        read = [(at, matching(cells, gold)) for at, cells in enumerate(given_columns)]
        shared = {at: (Counter(keys) & counts).total() for at, keys in read}
        ranked = sorted(read, key=lambda choice: -shared[choice[0]])
        choices.append([choice for choice in ranked if shared[choice[0]]])
    places, best = list(range(width)), [False] * len(given)
    for chosen in islice(_arrangements(choices), _MOST_ARRANGEMENTS):
        left, right = Counter(wanted), []
        for row in zip(*(keys for _, keys in chosen), strict=True):
            right.append(left[row] > 0)
            left[row] -= 1
        if sum(right) > sum(best):
            places, best = [at for at, _ in chosen], right
        if sum(best) == min(len(given), len(expected)):
            break
    return [[row[at] for at in places] for row in given], best


def _arrangements(choices: Sequence[Sequence[_Choice]]) -> Iterator[tuple[_Choice, ...]]:
    """A different given column for each expected one."""
    begun: list[tuple[_Choice, ...]] = [()]
    # Dead ends count too: with a dozen like columns and one that fits nowhere, there are billions.
    for _ in range(_MOST_ARRANGEMENTS * len(choices)):
        if not begun:
            return
        if len(taken := begun.pop()) == len(choices):
            yield taken
        else:
            used = {at for at, _ in taken}
            begun += [(*taken, choice) for choice in reversed(choices[len(taken)]) if choice[0] not in used]
