"""Row ids for the things that records mention, with the recent ones kept in memory."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count, filterfalse, islice
from typing import Any, TypeVar

from factwalk.graphs.blocks import LITERAL_PREFIXES, MARK, Qualifiers, key_of, term_of
from factwalk.graphs.records import Ref
from factwalk.graphs.store.bulk import interleaved, number, with_rows
from factwalk.graphs.store.schema import KIND_CODES, NODE, TEXT
from factwalk.graphs.terms import Kind

_Key = TypeVar("_Key")

_CACHE_BYTES = 480_000_000
# What an entry takes beside its text.
_ENTRY_BYTES = 125
_LITERALS = tuple(LITERAL_PREFIXES.values())
_TEXT = LITERAL_PREFIXES[Kind.TEXT]


class _Cache(dict[_Key, int]):
    """Asks `store` for what it lacks, and forgets everything when it has grown too large."""

    def __init__(self, store: Callable[[_Key], int], length: Callable[[_Key], int]) -> None:
        self._store, self._length = store, length
        self._bytes = 0

    def __missing__(self, key: _Key) -> int:
        if self._bytes > _CACHE_BYTES // 12:
            self.clear()
            self._bytes = 0
        self._bytes += _ENTRY_BYTES + self._length(key)
        row = self[key] = self._store(key)
        return row


class Interner:
    """`terms` and each mapping give the row id of a key, adding the row if it is new.

    `alone` promises that nothing else adds terms meanwhile, so that a new store's need not be looked up.
    """

    def __init__(self, db: sqlite3.Connection, scope: str, *, alone: bool = False) -> None:
        self._db = db
        self._scopes = _Cache[str](lambda key: self._keyed("scopes", key or scope), len)
        self.relations = _Cache[str](lambda key: self._keyed("relations", key), len)
        self.tags = _Cache[str](lambda key: self._keyed("tags", key) if key else 0, len)
        self.qualifier_sets = _Cache[Qualifiers](
            self._qualifier_set, lambda pairs: sum(2 * _ENTRY_BYTES + len(v.text) for _, v in pairs)
        )
        self._terms = defaultdict[str, int]()
        self._bytes = 0
        # Whether the cache holds every node, and every literal, of the store.
        self._all_nodes = self._all_literals = alone and not number(db, "SELECT max(id) FROM terms")
        # By row id, for the terms met so far.
        self.is_literal = bytearray()

    def close(self) -> None:
        """Free the memory now: the caches refer back to this object, so it would wait for the collector."""
        self._terms.clear()
        self.qualifier_sets.clear()
        self._all_nodes = self._all_literals = False

    def terms(self, keys: Sequence[str]) -> list[int]:
        """Keys are those of `graphs.blocks`. New terms are numbered in the order in which they come."""
        terms = self._terms
        if self._bytes > _CACHE_BYTES:
            self._forget()
        last = number(self._db, "SELECT max(id) FROM terms")
        self.is_literal.extend(bytes(max(last + 1 - len(self.is_literal), 0)))
        if not (self._all_nodes and self._all_literals):
            self._recall(keys)
        known = len(terms)
        terms.default_factory = count(last + 1).__next__
        rows = list(map(terms.__getitem__, keys))
        if len(terms) > known:
            self._add([*islice(reversed(terms), len(terms) - known)][::-1], last + 1)
        return rows

    def _forget(self) -> None:
        """Literals go first, since few of them come again."""
        literals = [key for key in self._terms if key.startswith(_LITERALS)]
        self._bytes -= _size(literals)
        self._all_literals = False
        if self._bytes > 0.9 * _CACHE_BYTES:
            self._terms.clear()
            self._bytes, self._all_nodes = 0, False
        for key in literals:
            self._terms.pop(key, None)

    def _recall(self, keys: Sequence[str]) -> None:
        """Put those of the keys that are in the store in the cache."""
        missing = set(filterfalse(self._terms.__contains__, keys))
        # In the index's order.
        wanted = sorted([key for key in missing if key.startswith(_LITERALS)] if self._all_nodes else missing)
        texts, kinds, scopes, _ = self._columns(wanted)
        found = with_rows(
            self._db,
            """SELECT w.column1, t.id FROM (VALUES {rows}) w
            CROSS JOIN terms t ON t.text = w.column2 AND t.kind = w.column3 AND t.scope = w.column4""",
            "(?,?,?,?)",
            interleaved(range(len(wanted)), texts, kinds, scopes),
        )
        for at, row in found:
            self._terms[wanted[at]] = row
            self.is_literal[row] = kinds[at] != NODE
        self._bytes += _size([wanted[at] for at, _ in found])

    def _add(self, keys: list[str], first: int) -> None:
        texts, kinds, scopes, magnitudes = self._columns(keys)
        self.is_literal[first:] = bytes(map(bool, kinds))
        self._bytes += _size(keys)
        # A magnitude is bound as '' for none, since binding None is slow.
        values = interleaved(range(first, first + len(keys)), texts, kinds, scopes, magnitudes)
        # OR FAIL spares SQLite a journal for each statement.
        with_rows(self._db, "INSERT OR FAIL INTO terms VALUES {rows}", "(?,?,?,?,nullif(?,''))", values)

    def _columns(self, keys: list[str]) -> tuple[list[str], list[int], list[int], list[Any]]:
        """The text, kind, scope and magnitude of each term."""
        texts, kinds, scopes = keys.copy(), [NODE] * len(keys), [0] * len(keys)
        magnitudes: list[Any] = [""] * len(keys)
        for at in [at for at, key in enumerate(keys) if MARK in key]:
            if keys[at].startswith(_TEXT):
                texts[at], kinds[at] = keys[at][2:], TEXT
            elif isinstance(term := term_of(keys[at]), Ref):
                texts[at], scopes[at] = term.id, self._scopes[term.scope] if term.local else 0
            else:
                texts[at], kinds[at] = term.text, KIND_CODES[term.kind]
                magnitudes[at] = "" if (magnitude := term.magnitude) is None else magnitude
        return texts, kinds, scopes, magnitudes

    def _keyed(self, table: str, key: str) -> int:
        self._db.execute(f"INSERT OR IGNORE INTO {table} (key) VALUES (?)", (key,))
        return number(self._db, f"SELECT id FROM {table} WHERE key = ?", key)

    def _qualifier_set(self, qualifiers: Qualifiers) -> int:
        if not qualifiers:
            return 0
        keys = [key_of(value) for _, value in qualifiers]
        values = [self._terms.get(key) or self.terms([key])[0] for key in keys]
        pairs = sorted({(name, value) for (name, _), value in zip(qualifiers, values, strict=True)})
        digest = hashlib.blake2b(json.dumps(pairs).encode(), digest_size=16).digest()
        cursor = self._db.execute("INSERT OR IGNORE INTO qualifier_sets (digest) VALUES (?)", (digest,))
        if cursor.rowcount and (row := cursor.lastrowid):
            cursor.executemany("INSERT INTO qualifiers VALUES (?, ?, ?)", [(row, *pair) for pair in pairs])
            return row
        return number(self._db, "SELECT id FROM qualifier_sets WHERE digest = ?", digest)


def _size(keys: list[str]) -> int:
    joined = "".join(keys)
    return _ENTRY_BYTES * len(keys) + len(joined) * (1 if joined.isascii() else 2)
