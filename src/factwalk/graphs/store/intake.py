"""Turns one source's records into row ids: declarations are written, and facts are staged."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from factwalk.errors import InputError
from factwalk.graphs.blocks import FactBlock, Item, RowBlock, key_of
from factwalk.graphs.records import FactRecord, NodeRecord, Record
from factwalk.graphs.store import fact_merge
from factwalk.graphs.store.bulk import interleaved, with_rows
from factwalk.graphs.store.fact_merge import FLIPPED, HIGH, LINE, LITERAL, LOW, QUALIFIERS, RELATION, TAG
from factwalk.graphs.store.row_ids import Interner
from factwalk.graphs.store.staged_rows import Rows, Staging
from factwalk.metering import current_meter

_Key = TypeVar("_Key")

_RECORDS_AT_ONCE = 2000
_CELLS_AT_ONCE = 50_000


class Intake:
    def __init__(self, db: sqlite3.Connection, ids: Interner, scope: str, source: int, name: str) -> None:
        self._db, self._ids, self._scope, self._source, self._name = db, ids, scope, source, name
        self.directed, self.undirected = Staging(), Staging()

    def read(self, records: Iterable[Item]) -> None:
        waiting: list[Record] = []
        for record in records:
            if isinstance(record, FactBlock):
                self._take(waiting)
                self._stage(record)
            elif isinstance(record, RowBlock):
                self._stage_rows(record)
            else:
                waiting.append(record)
                if len(waiting) >= _RECORDS_AT_ONCE:
                    self._take(waiting)
        self._take(waiting)

    def close(self) -> None:
        self.directed.close()
        self.undirected.close()

    def _take(self, records: list[Record]) -> None:
        """Process the records, and empty the list."""
        if not records:
            return
        nodes = [record for record in records if isinstance(record, NodeRecord)]
        facts = [record for record in records if isinstance(record, FactRecord)]
        try:
            self._declare(nodes)
            if facts:
                self._stage(FactBlock.of(facts, self._scope))
        except UnicodeEncodeError as error:
            # `repr` escapes a lone surrogate just as `ascii` does.
            bad = ascii(error.object[error.start])[1:-1]
            line = next((record.line for record in records if bad in repr(record)), 0)
            raise InputError(
                f"{self._name}, line {line}: this is not valid Unicode. Save the file as UTF-8."
            ) from error
        records.clear()

    def _declare(self, nodes: list[NodeRecord]) -> None:
        rows = self._ids.terms.of([key_of(node.ref, self._scope) for node in nodes]).tolist()
        values = [
            value
            for row, node in zip(rows, nodes, strict=True)
            for position, type in enumerate(node.types or ("",))
            for value in (row, self._source, type, position, node.line)
        ]
        with_rows(self._db, "INSERT OR IGNORE INTO declarations VALUES {rows}", "(?,?,?,?,?)", values)
        with_rows(self._db, "INSERT OR IGNORE INTO changed VALUES {rows}", "(?)", rows)

    def _stage_rows(self, block: RowBlock) -> None:
        ids = self._ids
        nodes = ids.terms.of(block.nodes)
        for position, type in enumerate(block.types or ("",)):
            sql = f"""INSERT OR IGNORE INTO declarations
                SELECT column1, {self._source}, ?, {position}, column2 FROM (VALUES {{rows}})"""
            with_rows(self._db, sql, "(?,?)", np.column_stack([nodes, block.lines]).ravel().tolist(), [type])
        for relation, keys, places, codes in block.columns:
            ends = ids.terms.of(keys)
            for start in range(0, len(places), _CELLS_AT_ONCE):
                current_meter().check()
                some = slice(start, start + _CELLS_AT_ONCE)
                rows = np.zeros((len(places[some]), fact_merge.COLUMNS), np.int64)
                rows[:, LOW], rows[:, LINE] = nodes[places[some]], block.lines[places[some]]
                rows[:, RELATION], rows[:, HIGH] = ids.relations[relation], ends[codes[some]]
                rows[:, LITERAL] = np.frombuffer(ids.terms.is_literal, np.uint8)[rows[:, HIGH]]
                self.directed.add(rows)

    def _stage(self, block: FactBlock) -> None:
        current_meter().check()
        ids = self._ids
        rows = np.zeros((len(block.relations), fact_merge.COLUMNS), np.int64)
        ends = ids.terms.of(interleaved(block.subjects, block.objects))
        rows[:, [LOW, HIGH]] = ends.reshape(-1, 2)
        rows[:, RELATION] = _ids_of(block.relations, ids.relations)
        rows[:, LITERAL] = np.frombuffer(ids.terms.is_literal, np.uint8)[rows[:, HIGH]]
        if isinstance(block.lines, range):
            rows[:, LINE] = np.arange(block.lines.start, block.lines.stop)
        elif block.lines:
            rows[:, LINE] = block.lines
        if any(block.tags):
            rows[:, TAG] = _ids_of(block.tags, ids.tags)
        if any(block.qualifiers):
            ids.expect(block.qualifiers)
            rows[:, QUALIFIERS] = _ids_of(block.qualifiers, ids.qualifier_sets)
        if any(block.undirected):
            both_ways = np.array(block.undirected, bool) & (rows[:, LITERAL] == 0)
            edges, rows = rows[both_ways], rows[~both_ways]
            edges[:, FLIPPED] = edges[:, LOW] > edges[:, HIGH]
            edges[:, [LOW, HIGH]] = np.sort(edges[:, [LOW, HIGH]])
            self.undirected.add(edges)
        self.directed.add(rows)


def _ids_of(keys: Sequence[_Key], ids: Mapping[_Key, int]) -> Rows:
    return np.fromiter(map(ids.__getitem__, keys), np.int64, len(keys))
