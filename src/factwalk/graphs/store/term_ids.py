"""Row ids of terms, looked up by the thousand."""

import sqlite3
from collections.abc import Callable, Sequence
from itertools import compress, count, repeat
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from factwalk.graphs.blocks import LITERAL_PREFIXES, MARK, term_of
from factwalk.graphs.records import Ref
from factwalk.graphs.store.bulk import interleaved, number, with_rows
from factwalk.graphs.store.fingerprints import FingerprintTable, fingerprints
from factwalk.graphs.store.schema import KIND_CODES, NODE, TEXT
from factwalk.graphs.store.staged_rows import Rows
from factwalk.graphs.terms import Kind, Literal

_MAGNITUDE = "nullif(?,'')"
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
            different = list(dict.fromkeys(unknown))
            found = self._store(different)
            if len(different) == len(unknown):
                ids[missing] = found
                self._known.add(prints[missing], found)
            else:
                turns = dict(zip(different, count()))
                which = np.fromiter(map(turns.__getitem__, unknown), np.int64, len(unknown))
                ids[missing] = found[which]
                self._known.add(prints[missing[np.unique(which, return_index=True)[1]]], found)
        return ids

    def _store(self, keys: list[str]) -> Rows:
        """The ids of different keys that have not been met before."""
        columns, ids = self._alike(keys) or self._columns(keys), np.zeros(len(keys), np.int64)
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
        if len(set(columns.kinds)) == len(set(columns.scopes)) == 1:  # binding takes time
            measured = columns.kinds[0] not in (NODE, TEXT)
            row = f"(?,?,{columns.kinds[0]},{columns.scopes[0]},{_MAGNITUDE if measured else 'NULL'})"
            with_rows(self._db, sql, row, interleaved(added, columns.texts, *[columns.magnitudes] * measured))
        else:
            with_rows(self._db, sql, f"(?,?,?,?,{_MAGNITUDE})", interleaved(added, *columns))
        return ids

    def _alike(self, keys: list[str]) -> _Columns | None:
        """The keys of a table's column all start the same, which spares taking each apart."""
        first = term_of(keys[0])
        prefix = keys[0].removesuffix(first.id if isinstance(first, Ref) else first.text)
        if not (prefix and all(map(str.startswith, keys, repeat(prefix)))):
            return None
        texts, none = list(map(itemgetter(slice(len(prefix), None)), keys)), [""] * len(keys)
        if isinstance(first, Ref):
            scope = self._scope_id(first.scope) if first.local else 0
            return _Columns(texts, [NODE] * len(keys), [scope] * len(keys), none)
        found = [] if first.kind is Kind.TEXT else [Literal(text, first.kind).magnitude for text in texts]
        magnitudes = ["" if magnitude is None else magnitude for magnitude in found]
        return _Columns(texts, [KIND_CODES[first.kind]] * len(keys), [0] * len(keys), magnitudes or none)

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
