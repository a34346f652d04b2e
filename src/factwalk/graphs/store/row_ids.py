"""Row ids for the things that records mention, with the recent ones kept in memory."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable
from typing import TypeVar

from factwalk.graphs.blocks import Qualifiers, key_of
from factwalk.graphs.store.bulk import number
from factwalk.graphs.store.term_ids import TermIds
from factwalk.graphs.terms import Literal

_Key = TypeVar("_Key")

_CACHE_BYTES = 40_000_000
_ENTRY_BYTES = 200


class _Cache(dict[_Key, int]):
    """Asks `store` for what it lacks, and forgets everything when it has grown too large."""

    def __init__(self, store: Callable[[_Key], int], length: Callable[[_Key], int]) -> None:
        self._store, self._length = store, length
        self._bytes = 0

    def __missing__(self, key: _Key) -> int:
        if self._bytes > _CACHE_BYTES:
            self.clear()
            self._bytes = 0
        self._bytes += _ENTRY_BYTES + self._length(key)
        row = self[key] = self._store(key)
        return row


class Interner:
    """`terms` and each mapping give the row id of a key, adding the row if it is new."""

    def __init__(self, db: sqlite3.Connection, scope: str) -> None:
        self._db = db
        self._scopes = _Cache[str](lambda key: self._keyed("scopes", key or scope), len)
        self.relations = _Cache[str](lambda key: self._keyed("relations", key), len)
        self.tags = _Cache[str](lambda key: self._keyed("tags", key) if key else 0, len)
        self.qualifier_sets = _Cache[Qualifiers](
            self._qualifier_set, lambda pairs: sum(_ENTRY_BYTES + len(v.text) for _, v in pairs)
        )
        self._values: dict[Literal, int] = {}
        self.terms = TermIds(db, self._scopes.__getitem__)

    def close(self) -> None:
        """Free the memory now: the caches refer back to this object, so it would wait for the collector."""
        self.terms.close()
        self.qualifier_sets.clear()

    def expect(self, sets: Iterable[Qualifiers]) -> None:
        """Look up the values of these qualifiers all at once, which is much faster than set by set."""
        values = list(dict.fromkeys(value for pairs in sets for _, value in pairs))
        self._values = dict(zip(values, self.terms.of(list(map(key_of, values))).tolist(), strict=True))

    def _keyed(self, table: str, key: str) -> int:
        self._db.execute(f"INSERT OR IGNORE INTO {table} (key) VALUES (?)", (key,))
        return number(self._db, f"SELECT id FROM {table} WHERE key = ?", key)

    def _qualifier_set(self, qualifiers: Qualifiers) -> int:
        if not qualifiers:
            return 0
        if any(value not in self._values for _, value in qualifiers):
            self.expect([qualifiers])
        pairs = sorted({(key, self._values[value]) for key, value in qualifiers})
        digest = hashlib.blake2b(json.dumps(pairs).encode(), digest_size=16).digest()
        cursor = self._db.execute("INSERT OR IGNORE INTO qualifier_sets (digest) VALUES (?)", (digest,))
        if cursor.rowcount and (row := cursor.lastrowid):
            cursor.executemany("INSERT INTO qualifiers VALUES (?, ?, ?)", [(row, *pair) for pair in pairs])
            return row
        return number(self._db, "SELECT id FROM qualifier_sets WHERE digest = ?", digest)
