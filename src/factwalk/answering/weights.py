"""The fitted weights that sum up what speaks for a path or a query."""

import math
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

Signals = Mapping[str, float]

_CERTAIN = 1 - 1e-4


@cache
def weights() -> Mapping[str, Signals]:
    """`benchmarks/fit_weights.py` and `fit_query_weights.py` write the file."""
    return tomllib.loads(files(__package__).joinpath("weights.toml").read_text("utf-8"))


def total(table: str, signals: Signals) -> float:
    return sum(weight * signals.get(name, 0.0) for name, weight in weights()[table].items())


def chance(table: str, signals: Signals) -> float:
    return 1 / (1 + math.exp(-max(total(table, {**signals, "bias": 1.0}), -50)))


def log_odds(share: float) -> float:
    share = min(max(share, 1 - _CERTAIN), _CERTAIN)
    return math.log(share / (1 - share))
