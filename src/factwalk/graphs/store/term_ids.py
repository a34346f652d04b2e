"""Row ids of terms, looked up by the thousand."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import compress, count
from typing import Any, NamedTuple

import numpy as np

from factwalk.graphs.blocks import LITERAL_PREFIXES, MARK, term_of
from factwalk.graphs.records import Ref
from factwalk.graphs.store.bulk import interleaved, number, with_rows
from factwalk.graphs.store.fingerprints import FingerprintTable, fingerprints
from factwalk.graphs.store.schema import KIND_CODES, NODE, TEXT
from factwalk.graphs.store.staging import Rows
from factwalk.graphs.terms import Kind

_AT_ONCE = 20_000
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
    """Nothing else may add terms while this is in use. A store that had none needs no index meanwhile."""

    def __init__(self, db: sqlite3.Connection, scope_id: Callable[[str], int]) -> None:
        self._db, self._scope_id = db, scope_id
        self._known = FingerprintTable()
        last = number(db, "SELECT max(id) FROM terms")
        self.needs_index = last > 0
        # By row id, for the terms met so far.
        self.is_literal = bytearray(last + 1)

    def close(self) -> None:
        self._known = FingerprintTable()

    def of(self, keys: Sequence[str]) -> Rows:
        """Keys are those of `graphs.blocks`. New terms are added, and numbered in the order given."""
        if len(keys) > _AT_ONCE:
            return np.concatenate([self.of(keys[at : at + _AT_ONCE]) for at in range(0, len(keys), _AT_ONCE)])
        prints = fingerprints(keys)
        ids = self._known.find(prints)
        if len(missing := np.flatnonzero(ids == 0)):
            unknown = list(map(keys.__getitem__, missing.tolist()))
            turns = defaultdict[str, int](count().__next__)
            which = np.fromiter(map(turns.__getitem__, unknown), np.int64, len(unknown))
            found = self._store(list(turns))
            ids[missing] = found[which]
            self._known.add(prints[missing[np.unique(which, return_index=True)[1]]], found)
        return ids

    def _store(self, keys: list[str]) -> Rows:
        """The ids of different keys that have not been met before."""
        columns, ids = self._columns(keys), np.zeros(len(keys), np.int64)
        if self.needs_index:
            for at, id in with_rows(
                self._db, _STORED, "(?,?,?,?)", interleaved(range(len(keys)), *columns[:3])
            ):
                ids[at], self.is_literal[id] = id, columns.kinds[at] != NODE
            new = (ids == 0).tolist()
            columns = _Columns._make(list(compress(column, new)) for column in columns)
        added = range(len(self.is_literal), len(self.is_literal) + len(columns.texts))
        ids[ids == 0] = np.arange(added.start, added.stop)
        self.is_literal += bytes(map(bool, columns.kinds))
        # OR FAIL spares SQLite a journal for each statement.
        sql = "INSERT OR FAIL INTO terms VALUES {rows}"
        with_rows(self._db, sql, "(?,?,?,?,nullif(?,''))", interleaved(added, *columns))
        return ids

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
