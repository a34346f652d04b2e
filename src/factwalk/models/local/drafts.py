"""Guesses at a reply's next tokens, copied from wherever its last tokens occurred before."""

from collections import defaultdict
from collections.abc import Callable, Sequence

_LONGEST_MATCH = 8
_MOST_PLACES = 64
# A place whose match is one token longer counts this many times as much.
_LONGER = 3.0
# The weight of all that no place foresees.
_SURPRISE = 1.0
# Even a long copy ends somewhere.
_SUREST = 0.84


class TokenCopies:
    """The places in a prompt and its replies. Tokens that `spelling` takes to one text match each other."""

    def __init__(self, prompt: Sequence[int], spelling: Callable[[int], str]) -> None:
        self._prompt, self._spelling = list(prompt), spelling
        self._spelled = [spelling(token) for token in prompt]
        self._places: dict[str, list[int]] = defaultdict(list)
        for at, text in enumerate(self._spelled[:-1]):
            self._places[text].append(at)

    def next(self, reply: list[int]) -> tuple[int, float] | None:
        """The likeliest token after `reply`, and a rough chance that it is right."""
        tokens, spelled = self._prompt + reply, self._spelled + [self._spelling(token) for token in reply]
        last = len(tokens) - 1
        own = [at for at in range(len(self._prompt) - 1, last) if spelled[at] == spelled[last]]
        weights: dict[int, float] = defaultdict(float)
        for at in (self._places.get(spelled[last], []) + own)[: -_MOST_PLACES - 1 : -1]:
            length = 1
            while length < min(_LONGEST_MATCH, at + 1) and spelled[at - length] == spelled[last - length]:
                length += 1
            weights[tokens[at + 1]] += _LONGER**length
        if not weights:
            return None
        best = max(weights, key=weights.__getitem__)
        return best, _SUREST * weights[best] / (sum(weights.values()) + _SURPRISE)
