"""How alike short texts are: by meaning where there is an embedder, and always by their words."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from factwalk.models.encoders.embedder import Embedder
from factwalk.text import words
from factwalk.text.languages import languages, stem


@lru_cache(maxsize=8192)
def stems(text: str) -> frozenset[str]:
    """The stems of the words that are not English grammar."""
    english = languages()[0]
    return frozenset(stem(word, english) for word in words(text) if word not in english.function_words)


def likeness(embedder: Embedder | None, rows: Sequence[str], columns: Sequence[str]) -> NDArray[np.float32]:
    """A number for each pair, from about 0 for strangers to 1 for the same text."""
    table = np.zeros((len(rows), len(columns)), np.float32)
    holders: dict[str, list[int]] = {}
    for column, text in enumerate(columns):
        for word in stems(text):
            holders.setdefault(word, []).append(column)
    for row, text in enumerate(rows):
        for word in stems(text):
            table[row, holders.get(word, [])] += 1
    heights, widths = ([len(stems(text)) or 1 for text in side] for side in (rows, columns))
    table /= np.sqrt(np.outer(heights, widths))
    if embedder is None or not table.size:
        return table
    # Rounded, since a vector's last digits depend on what else was in its batch.
    meaning = np.round(embedder.embed(rows) @ embedder.embed(columns).T, 3)
    return np.where(table > 0.999, table, meaning)
