"""A map from strings to row ids that keeps no strings, and is searched for thousands at once.

A dict of millions takes three times the memory, and waits for that memory on each look-up in turn.
"""

import zlib
from collections.abc import Sequence

import numpy as np

from factwalk.graphs.store.staged_rows import Rows

_HASH, _CHECK, _ID = range(3)
_FIRST_SIZE = 1 << 10
_MOVED_AT_ONCE = 1 << 18


def fingerprints(keys: Sequence[str]) -> Rows:
    """96 bits for each key. Among a billion keys, two share them with a chance of under one in 10^11."""
    prints = np.empty((len(keys), 2), np.int64)
    prints[:, _HASH] = np.fromiter(map(hash, keys), np.int64, len(keys))
    prints[:, _CHECK] = np.fromiter(map(zlib.crc32, map(str.encode, keys)), np.int64, len(keys))
    return prints


class FingerprintTable:
    """Open addressing. A slot holds the number of an entry, and entry 0 stands for none."""

    def __init__(self) -> None:
        self._slots = np.zeros(_FIRST_SIZE, np.uint32)
        self._entries = np.zeros((1, 3), np.int64)
        self._count = 1

    def find(self, prints: Rows) -> Rows:
        """The id of each, or 0."""
        ids, places, mask = np.zeros(len(prints), np.int64), np.arange(len(prints)), len(self._slots) - 1
        hashes, checks = prints[:, _HASH], prints[:, _CHECK]
        slots = hashes & mask
        while len(places):
            entries = self._entries.take(self._slots.take(slots), axis=0)
            found = entries[:, _ID]
            ids[places] = found
            other = np.flatnonzero(
                (found != 0) & ((entries[:, _HASH] != hashes) | (entries[:, _CHECK] != checks))
            )
            places, hashes, checks, slots = (
                places[other],
                hashes[other],
                checks[other],
                (slots[other] + 1) & mask,
            )
        return ids

    def add(self, prints: Rows, ids: Rows) -> None:
        """They must all be new, and differ."""
        first, self._count = self._count, self._count + len(ids)
        if self._count > len(self._entries):
            self._entries.resize((self._count + self._count // 4, 3), refcheck=False)
        self._entries[first : self._count] = np.column_stack([prints, ids])
        if 3 * self._count > len(self._slots):
            self._slots, first = np.zeros(1 << (3 * self._count).bit_length(), np.uint32), 1
        for start in range(first, self._count, _MOVED_AT_ONCE):
            self._place(np.arange(start, min(start + _MOVED_AT_ONCE, self._count)))

    def _place(self, numbers: Rows) -> None:
        mask = len(self._slots) - 1
        slots = self._entries[numbers, _HASH] & mask
        while len(numbers):
            # Of several that want one free slot, one gets it and the others move on.
            free = self._slots[slots] == 0
            self._slots[slots[free]] = numbers[free]
            left = self._slots[slots] != numbers
            numbers, slots = numbers[left], (slots[left] + 1) & mask
