"""Row ids for the things that records mention, with the recent ones kept in memory."""

import hashlib
import json
import sqlite3
from collections.abc import Callable
from typing import TypeVar

from factwalk.graphs.records import Ref
from factwalk.graphs.store.schema import KIND_CODES, NODE
from factwalk.graphs.terms import Kind, Literal

_Key = TypeVar("_Key")
Qualifiers = tuple[tuple[str, Literal], ...]

_CACHE_BYTES = 200_000_000
_ENTRY_BYTES = 200


class _Cache(dict[_Key, int]):
    """Asks `store` for what it lacks, and forgets everything when it has grown too large."""

    def __init__(self, store: Callable[[_Key], int], length: Callable[[_Key], int], budget: int) -> None:
        self._store, self._length, self._budget = store, length, budget
        self._bytes = 0

    def __missing__(self, key: _Key) -> int:
        if self._bytes > self._budget:
            self.clear()
            self._bytes = 0
        self._bytes += _ENTRY_BYTES + self._length(key)
        row = self[key] = self._store(key)
        return row


class Interner:
    """Each mapping gives the row id of its key, adding the row if it is new."""

    def __init__(self, db: sqlite3.Connection, scope: str) -> None:
        self._cursor = db.cursor()
        small = _CACHE_BYTES // 5
        self._scopes = _Cache[str](lambda key: self._keyed("scopes", key or scope), len, small)
        self.nodes = _Cache[Ref](self._node, lambda ref: len(ref.id), _CACHE_BYTES)
        self.literals = _Cache[tuple[str, Kind]](self._literal, lambda key: len(key[0]), small)
        self.relations = _Cache[str](lambda key: self._keyed("relations", key), len, small)
        self.tags = _Cache[str](lambda key: self._keyed("tags", key), len, small)
        self.qualifier_sets = _Cache[Qualifiers](
            self._qualifier_set, lambda pairs: sum(_ENTRY_BYTES + len(v.text) for _, v in pairs), small
        )

    def close(self) -> None:
        """Free the memory now: the caches refer back to this object, so it would wait for the collector."""
        self._cursor.close()
        for cache in (self.nodes, self.literals, self.qualifier_sets):
            cache.clear()

    def _keyed(self, table: str, key: str) -> int:
        self._cursor.execute(f"INSERT OR IGNORE INTO {table} (key) VALUES (?)", (key,))
        return int(self._cursor.execute(f"SELECT id FROM {table} WHERE key = ?", (key,)).fetchone()[0])

    def _node(self, ref: Ref) -> int:
        return self._term(ref.id, NODE, self._scopes[ref.scope] if ref.local else 0, None)

    def _literal(self, key: tuple[str, Kind]) -> int:
        text, kind = key
        return self._term(text, KIND_CODES[kind], 0, Literal(text, kind).magnitude)

    def _term(self, text: str, kind: int, scope: int, magnitude: float | None) -> int:
        cursor = self._cursor
        cursor.execute(
            "INSERT OR IGNORE INTO terms VALUES (NULL, ?, ?, ?, ?)", (text, kind, scope, magnitude)
        )
        if cursor.rowcount and cursor.lastrowid:
            return cursor.lastrowid
        cursor.execute("SELECT id FROM terms WHERE text = ? AND kind = ? AND scope = ?", (text, kind, scope))
        return int(cursor.fetchone()[0])

    def _qualifier_set(self, qualifiers: Qualifiers) -> int:
        pairs = sorted({(key, self.literals[value.text, value.kind]) for key, value in qualifiers})
        digest = hashlib.blake2b(json.dumps(pairs).encode(), digest_size=16).digest()
        cursor = self._cursor
        cursor.execute("INSERT OR IGNORE INTO qualifier_sets (digest) VALUES (?)", (digest,))
        if cursor.rowcount and (row := cursor.lastrowid):
            cursor.executemany("INSERT INTO qualifiers VALUES (?, ?, ?)", [(row, *pair) for pair in pairs])
            return row
        return int(cursor.execute("SELECT id FROM qualifier_sets WHERE digest = ?", (digest,)).fetchone()[0])
