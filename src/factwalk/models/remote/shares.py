"""Each option's probability, from the likeliest tokens at each place of the reply that chose one."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from factwalk.models.base import Choice

_ANSWER = re.compile(r'"answer"\s*:\s*"')


class Place(NamedTuple):
    """The token written, and the log-probabilities of it and of the likeliest others."""

    token: str
    likeliest: Mapping[str, float]

    @classmethod
    def of(cls, entry: Any) -> "Place":
        """From an entry of `logprobs`, which Ollama and OpenAI spell alike."""
        return cls(entry.token, {each.token: each.logprob for each in [*(entry.top_logprobs or ()), entry]})


def weighed(chosen: int, labels: Sequence[str], places: Sequence[Place]) -> Choice:
    """The server shows only the path that it took, so options that leave it together share alike."""
    reply = "".join(place.token for place in places)
    if not (starts := [match.end() for match in _ANSWER.finditer(reply)]):
        return Choice(chosen)
    texts = {index: f'{reply[: starts[-1]]}{label}"' for index, label in enumerate(labels)}
    shares, left, written, confidence = [0.0] * len(labels), 1.0, "", None
    for token, likeliest in places:
        if len(texts) == 1:
            break
        going_on = _fitting(texts, written + token)
        if chosen not in going_on:  # a token that holds half a character, or an escape
            return Choice(chosen)
        if len(going_on) < len(texts):
            fits = {
                other: found for other in likeliest if other and (found := _fitting(texts, written + other))
            }
            total = sum(math.exp(likeliest[other]) for other in fits)
            if len(likeliest) < 2 or token not in fits or not total:
                return Choice(chosen)
            confidence = min(total, 1.0) if confidence is None else confidence
            for other in fits.keys() - {token}:
                for index in fits[other]:
                    shares[index] += left * math.exp(likeliest[other]) / total / len(fits[other])
            left *= math.exp(likeliest[token]) / total
        texts, written = going_on, written + token
    shares[chosen] += left
    best = max(range(len(labels)), key=lambda index: (shares[index], index == chosen))
    return Choice(best, tuple(shares), confidence)


def _fitting(texts: Mapping[int, str], written: str) -> dict[int, str]:
    return {i: text for i, text in texts.items() if text.startswith(written) or written.startswith(text)}
