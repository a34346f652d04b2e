"""Merges one source's facts, given as row ids, into the tables `facts` and `origins`."""

import math
import sqlite3

import numpy as np
from numpy.typing import NDArray

from factwalk.graphs.store.bulk import number, with_rows
from factwalk.graphs.store.schema import ADD_TO_COUNTS
from factwalk.graphs.store.staged_rows import Rows
from factwalk.metering import current_meter

# The columns of a staged fact. LOW and HIGH are its subject and object, except that an undirected edge
# has the lower row id first and FLIPPED says whether that turned it round. So repeats sort together.
LOW, RELATION, HIGH, QUALIFIERS, FLIPPED, LITERAL, LINE, TAG = range(8)
COLUMNS = 8
_ROWS_AT_ONCE = 50_000

_STORED = """SELECT w.column1, f.id FROM (VALUES {rows}) w CROSS JOIN facts f ON f.subject = w.column2
    AND f.relation = w.column3 AND f.object = w.column4 AND f.qualifier_set = w.column5"""


class Merger:
    """Counts what it adds, and notes the subjects of new facts in the temporary table `changed`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.edges = self.properties = 0
        # No stored fact has a later term than this, which spares most rows a look-up.
        self._last_used = number(db, "SELECT max(id) FROM terms")
        self._last_old = self._last_used

    def merge(self, source: int, rows: Rows, *, undirected: bool) -> None:
        current_meter().check()
        rows = rows.take(_order(rows), axis=0)
        first = np.ones(len(rows), bool)
        first[1:] = (rows[1:, :FLIPPED] != rows[:-1, :FLIPPED]).any(axis=1)
        # An undirected edge takes the direction in which it was first written.
        facts = rows[first]
        flipped = facts[:, FLIPPED] == 1
        facts[flipped, LOW], facts[flipped, HIGH] = facts[flipped, HIGH], facts[flipped, LOW]

        ids = self._stored_ids(facts, undirected)
        new = ids == 0
        last = number(self._db, "SELECT seq FROM sqlite_sequence WHERE name = 'facts'")
        ids[new] = last + 1 + np.arange(new.sum())
        facts = facts[new]
        self._insert("facts", [ids[new], *facts[:, :FLIPPED].T, np.full(len(facts), undirected)])
        self._insert(
            "origins (fact, source, line, tag)",
            [ids[np.cumsum(first) - 1], np.full(len(rows), source), rows[:, LINE], rows[:, TAG]],
        )
        subjects = facts[:, LOW]
        self._insert("changed", [np.unique(subjects[subjects <= self._last_old])])
        self._count(facts, undirected)

    def end_pass(self) -> None:
        """Call it when the rows to come may repeat those merged so far."""
        self._last_used = number(self._db, "SELECT max(id) FROM terms")

    def _stored_ids(self, facts: Rows, undirected: bool) -> Rows:
        """Each fact's id, or 0 if it is new."""
        ids = np.zeros(len(facts), np.int64)
        known = np.flatnonzero(np.maximum(facts[:, LOW], facts[:, HIGH]) <= self._last_used)
        searches = [(_STORED, [LOW, RELATION, HIGH, QUALIFIERS])]
        if undirected:
            searches.insert(0, (_STORED + " AND f.undirected", [HIGH, RELATION, LOW, QUALIFIERS]))
        for start in range(0, len(known), _ROWS_AT_ONCE):
            places = known[start : start + _ROWS_AT_ONCE]
            for sql, columns in searches:
                values = np.column_stack([places, facts[places][:, columns]]).ravel().tolist()
                if found := with_rows(self._db, sql, "(?,?,?,?,?)", values):
                    at, stored = np.array(found).T
                    ids[at] = stored
        return ids

    def _insert(self, table: str, columns: list[NDArray[np.integer]]) -> None:
        for start in range(0, len(columns[0]), _ROWS_AT_ONCE):
            parts = [column[start : start + _ROWS_AT_ONCE].astype(np.int64) for column in columns]
            # A column with one value throughout is written into the statement, since binding takes time.
            bound = [at == 0 or part.min() != part.max() for at, part in enumerate(parts)]
            row = ",".join("?" if varies else str(part[0]) for part, varies in zip(parts, bound, strict=True))
            values = np.column_stack([part for part, varies in zip(parts, bound, strict=True) if varies])
            sql = f"INSERT OR IGNORE INTO {table} VALUES {{rows}}"
            with_rows(self._db, sql, f"({row})", values.ravel().tolist())

    def _count(self, facts: Rows, undirected: bool) -> None:
        relations, places, totals = np.unique(facts[:, RELATION], return_inverse=True, return_counts=True)
        properties = np.bincount(places[facts[:, LITERAL] == 1], minlength=len(relations))
        edges = totals - properties
        gains = np.column_stack([edges, properties, edges * undirected, relations])
        self._db.executemany(ADD_TO_COUNTS, gains.tolist())
        self.edges += int(edges.sum())
        self.properties += int(properties.sum())


def _order(rows: Rows) -> NDArray[np.intp]:
    """The order of the index, and among equals the order written."""
    keys = [rows[:, column] - rows[:, column].min() for column in (LOW, RELATION, HIGH, QUALIFIERS)]
    sizes = [int(key.max()) + 1 for key in keys]
    if math.prod(sizes) >= 2**63:
        return np.lexsort(keys[::-1])
    return np.argsort(np.ravel_multi_index(keys, sizes), kind="stable")
