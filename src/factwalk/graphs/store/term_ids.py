"""Row ids of terms, looked up by the thousand, with as many kept in memory as a budget allows."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count, filterfalse, islice
from typing import Any, NamedTuple

import numpy as np

from factwalk.graphs.blocks import LITERAL_PREFIXES, MARK, term_of
from factwalk.graphs.records import Ref
from factwalk.graphs.store.bulk import interleaved, number, with_rows
from factwalk.graphs.store.schema import KIND_CODES, NODE, TEXT
from factwalk.graphs.store.staging import Rows
from factwalk.graphs.terms import Kind

_CACHE_BYTES = 420_000_000
# What an entry takes beside its text.
_ENTRY_BYTES = 125
_LITERALS = tuple(LITERAL_PREFIXES.values())
_TEXT = LITERAL_PREFIXES[Kind.TEXT]

_STORED = """SELECT w.column1, t.id FROM (VALUES {rows}) w
    CROSS JOIN terms t ON t.text = w.column2 AND t.kind = w.column3 AND t.scope = w.column4"""


class _Columns(NamedTuple):
    texts: list[str]
    kinds: list[int]
    scopes: list[int]
    # With "" for none, since binding None is slow.
    magnitudes: list[Any]


class TermIds:
    """Nothing else may add terms while this is in use.

    An empty store needs no index on its terms meanwhile: those that leave the cache are found by their hash.
    """

    def __init__(self, db: sqlite3.Connection, scope_id: Callable[[str], int]) -> None:
        self._db, self._scope_id = db, scope_id
        self._cache = defaultdict[str, int]()
        self._bytes = 0
        last = number(db, "SELECT max(id) FROM terms")
        self.needs_index = last > 0
        # The sorted hashes of forgotten keys, and their row ids.
        self._hashes = self._hashed = np.zeros(0, np.int64)
        # By row id, for the terms met so far.
        self.is_literal = bytearray(last + 1)

    def close(self) -> None:
        self._cache.clear()
        self._hashes = self._hashed = np.zeros(0, np.int64)

    def of(self, keys: Sequence[str]) -> Rows:
        """Keys are those of `graphs.blocks`. New terms are added, and numbered in the order given."""
        cache = self._cache
        if self._bytes > _CACHE_BYTES:
            self._forget()
        if self.needs_index or len(self._hashes):
            self._recall(list(set(filterfalse(cache.__contains__, keys))))
        known = len(cache)
        cache.default_factory = count(len(self.is_literal)).__next__
        rows = np.fromiter(map(cache.__getitem__, keys), np.int64, len(keys))
        if len(cache) > known:
            self._add([*islice(reversed(cache), len(cache) - known)][::-1])
        return rows

    def one(self, key: str) -> int:
        return self._cache.get(key) or int(self.of([key])[0])

    def _add(self, keys: list[str]) -> None:
        columns, first = self._columns(keys), len(self.is_literal)
        self.is_literal += bytes(map(bool, columns.kinds))
        self._bytes += _size(keys)
        values = interleaved(range(first, first + len(keys)), *columns)
        # OR FAIL spares SQLite a journal for each statement.
        with_rows(self._db, "INSERT OR FAIL INTO terms VALUES {rows}", "(?,?,?,?,nullif(?,''))", values)

    def _forget(self) -> None:
        """Literals go first, since few of them come again. Then the latest nodes, which are seldom hubs."""
        keys = [key for key in self._cache if key.startswith(_LITERALS)]
        if _size(keys) < self._bytes / 5:
            nodes = (key for key in reversed(self._cache) if not key.startswith(_LITERALS))
            keys += islice(nodes, len(self._cache) // 4 + 1)
        self._bytes -= _size(keys)
        rows = np.fromiter(map(self._cache.pop, keys), np.int64, len(keys))
        if not self.needs_index:
            # A term may have been forgotten before.
            rows, first = np.unique(np.concatenate([self._hashed, rows]), return_index=True)
            hashes = np.concatenate([self._hashes, _hashes(keys)])[first]
            order = np.argsort(hashes)
            self._hashes, self._hashed = hashes[order], rows[order]

    def _recall(self, keys: list[str]) -> None:
        """Put those of the keys that are in the store in the cache."""
        if self.needs_index:
            keys.sort()
            sql, row, guesses = _STORED, "(?,?,?,?)", []
        else:
            hashes = _hashes(keys)
            starts, ends = (np.searchsorted(self._hashes, hashes, side) for side in ("left", "right"))
            places = np.repeat(np.arange(len(keys)), ends - starts)
            matches = starts[places] + np.arange(len(places)) - np.searchsorted(places, places)
            keys = [keys[at] for at in places.tolist()]
            sql, row, guesses = (
                _STORED + " AND t.id = w.column5",
                "(?,?,?,?,?)",
                [self._hashed[matches].tolist()],
            )
        columns = self._columns(keys)
        found = with_rows(self._db, sql, row, interleaved(range(len(keys)), *columns[:3], *guesses))
        for at, id in found:
            self._cache[keys[at]] = id
            self.is_literal[id] = columns.kinds[at] != NODE
        self._bytes += _size([keys[at] for at, _ in found])

    def _columns(self, keys: list[str]) -> _Columns:
        texts, kinds, scopes, magnitudes = columns = _Columns(
            keys.copy(), [NODE] * len(keys), [0] * len(keys), [""] * len(keys)
        )
        for at in [at for at, key in enumerate(keys) if MARK in key]:
            if keys[at].startswith(_TEXT):
                texts[at], kinds[at] = keys[at][len(_TEXT) :], TEXT
            elif isinstance(term := term_of(keys[at]), Ref):
                texts[at], scopes[at] = term.id, self._scope_id(term.scope) if term.local else 0
            else:
                texts[at], kinds[at] = term.text, KIND_CODES[term.kind]
                magnitudes[at] = "" if (magnitude := term.magnitude) is None else magnitude
        return columns


def _hashes(keys: list[str]) -> Rows:
    return np.fromiter(map(hash, keys), np.int64, len(keys))


def _size(keys: list[str]) -> int:
    width = 1 if all(map(str.isascii, keys)) else 2
    return _ENTRY_BYTES * len(keys) + width * sum(map(len, keys))
