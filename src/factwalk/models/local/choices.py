"""The probability of each of some replies, from as few forward passes as will tell them apart."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from factwalk.models.base import Choice
from factwalk.models.local.chat import common_length

# A branch with less probability than this is not worth a pass: its options share it evenly.
_NEGLIGIBLE = 0.02

NextLogits = Callable[[list[int]], NDArray[np.float32]]


def weigh(options: Sequence[list[int]], ends: Collection[int], next_logits: NextLogits) -> Choice:
    """Walk the trie of the options' tokens, renormalising over the allowed tokens wherever it forks.

    `next_logits` gives the logits after a reply's first tokens. Any of `ends` finishes a reply.
    """
    shares = [0.0] * len(options)
    confidence: float | None = None
    # Depth first, so that each pass builds on the tokens of the one before.
    pending = [(list(range(len(options))), 1.0)]
    while pending:
        members, mass = pending.pop()
        depth = _fork([options[member] for member in members])
        if confidence is not None and (depth is None or mass < _NEGLIGIBLE):
            for member in members:
                shares[member] = mass / len(members)
            continue
        depth = depth or 0  # a lone option still gets a confidence
        branches: dict[int | None, list[int]] = defaultdict(list)
        for member in members:
            branches[options[member][depth] if depth < len(options[member]) else None].append(member)
        logits = next_logits(options[members[0]][:depth]).astype(np.float64)
        finishing = [token for token in ends if token not in branches]
        scores = np.array([_log_sum(logits[finishing if token is None else [token]]) for token in branches])
        allowed = _log_sum(scores)
        if confidence is None:
            confidence = min(float(np.exp(allowed - _log_sum(logits))), 1.0)
        pending += zip(branches.values(), (mass * np.exp(scores - allowed)).tolist(), strict=True)
    return Choice(shares.index(max(shares)), tuple(shares), confidence)


def _fork(sequences: list[list[int]]) -> int | None:
    """The first position at which they differ, if they do."""
    first, last = min(sequences), max(sequences)
    return None if first == last else common_length(first, last)


def _log_sum(values: NDArray[np.float64]) -> float:
    return float(values.max() + np.log(np.exp(values - values.max()).sum()))
