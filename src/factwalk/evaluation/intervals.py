"""Bootstrap intervals over questions. The same numbers always give the same interval."""

from collections.abc import Callable, Sequence
from typing import Any, TypedDict

import numpy as np

RESAMPLES = 2000
SEED = 0
_CELLS_AT_ONCE = 1_000_000


class Estimate(TypedDict):
    """A figure from `n` questions, and its 95% percentile interval."""

    value: float
    low: float
    high: float
    n: int


def mean(values: Sequence[float]) -> Estimate | None:
    return _bootstrap(lambda rows: rows.mean(axis=-1), values)


def median(values: Sequence[float]) -> Estimate | None:
    return _bootstrap(lambda rows: np.median(rows, axis=-1), values)


def ratio_of_medians(above: Sequence[float], below: Sequence[float]) -> Estimate | None:
    """For two readings of each question, which are drawn together. None if it would divide by zero."""
    if not all(below):
        return None
    return _bootstrap(lambda a, b: np.median(a, axis=-1) / np.median(b, axis=-1), above, below)


def _bootstrap(statistic: Callable[..., Any], *readings: Sequence[float]) -> Estimate | None:
    n = len(readings[0])
    if not n:
        return None
    columns = [np.asarray(column, dtype=float) for column in readings]
    # Unlike Generator's, this stream is the same in every release of NumPy.
    random = np.random.RandomState(SEED)
    batch = max(1, _CELLS_AT_ONCE // n)
    draws = (random.randint(n, size=(min(batch, RESAMPLES - done), n)) for done in range(0, RESAMPLES, batch))
    estimates = np.concatenate([statistic(*(column[draw] for column in columns)) for draw in draws])
    value, low, high = (
        round(float(number), 6) for number in (statistic(*columns), *np.percentile(estimates, [2.5, 97.5]))
    )
    return Estimate(value=value, low=low, high=high, n=n)
