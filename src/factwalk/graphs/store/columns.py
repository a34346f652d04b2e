"""The store read in bulk. Lists cross as JSON, which is several times faster than row by row."""

import json
import sqlite3
import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from factwalk.graphs.catalogue import TableEntry
from factwalk.graphs.columns import ColumnCells, Handle, Handles, Use, Version
from factwalk.graphs.plans import OfType, SetPlan
from factwalk.graphs.store.backlog import await_backlog
from factwalk.graphs.store.by_value import ByValueQuery
from factwalk.graphs.store.database import open_store
from factwalk.graphs.store.query import PlanQuery
from factwalk.graphs.store.reader import StoreReader
from factwalk.graphs.store.schema import KINDS, NODE, TEXT
from factwalk.graphs.terms import Kind, Relation

ROWS_AT_ONCE = 50_000
# Up to here, rows come in the order of their file. Above it, sorting would cost more than the query.
_MOST_SORTED = 200_000
_SEARCHED_FOR_LISTS = 20_000
_SAMPLE = 200
_SCANS_A_PASS_COSTS = 30
# JSON spells numbers without leading zeros.
_IS_NUMERAL = f"""v.kind = {TEXT} AND v.text GLOB '[-0-9]*' AND v.text NOT GLOB '*[^-.0-9]*'
    AND json_valid(v.text) AND abs(v.text) < 1e15"""
_TYPED = "SELECT node, type FROM node_types WHERE type = :type"
_UNTYPED = "SELECT id AS node FROM nodes WHERE NOT EXISTS (SELECT 1 FROM node_types WHERE node = nodes.id)"


class Versions:
    """SQLite counts changes for each connection apart, so one connection keeps count for all readers."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._db: sqlite3.Connection | None = None
        self._lock = threading.Lock()
        self._changes, self._version = -1, Version()

    def current(self) -> Version:
        await_backlog(self._path)
        with self._lock:
            self._db = self._db or open_store(self._path)
            if (changes := self._db.execute("PRAGMA data_version").fetchall()[0][0]) != self._changes:
                self._changes, self._version = changes, Version()
            return self._version

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db, self._changes, self._version = None, -1, Version()


def handles(reader: StoreReader, plan: SetPlan, limit: int) -> Handles:
    query = ByValueQuery(reader)
    if not isinstance(plan, OfType):
        select = f"SELECT id FROM {query.members(plan).table} CROSS JOIN nodes USING (id)"
    else:
        select = f"SELECT node AS id FROM node_types t WHERE type = {query.bind(plan.type)}"
        sizes = reader.column("SELECT nodes FROM types WHERE name = ?", (plan.type,))
        if sizes and sizes[0] <= min(limit, _MOST_SORTED):
            select += """ ORDER BY (SELECT (source << 32) + line FROM declarations d
                WHERE d.node = t.node AND d.type = t.type), node"""
    return _first(query, select, limit)


def subjects(reader: StoreReader, relation: Relation, limit: int) -> Handles:
    # No index starts with the relation, so each sample may scan all facts. One pass then serves the rest.
    if limit <= _SAMPLE:
        reader.samples_taken += 1
        if reader.samples_taken > _SCANS_A_PASS_COSTS:
            reader.first_subjects = reader.first_subjects or _first_subjects(reader)
            return Handles.first(
                reader.first_subjects.get(reader.relation_rows.get(relation.id, -1), []), limit
            )
    query = ByValueQuery(reader)
    row = query.bind(reader.relation_rows.get(relation.id))
    return _first(query, f"SELECT DISTINCT subject AS id FROM facts WHERE relation = {row} ORDER BY 1", limit)


def _first_subjects(reader: StoreReader) -> dict[int, list[int]]:
    found = defaultdict[int, list[int]](list)
    for subject, relation in reader.db.execute("SELECT DISTINCT subject, relation FROM facts ORDER BY 1"):
        if len(found[relation]) <= _SAMPLE:
            found[relation].append(subject)
    return found


def _first(query: PlanQuery, select: str, limit: int) -> Handles:
    [(found,)] = query.run(f"SELECT json_group_array(id) FROM ({select} LIMIT {query.bind(limit + 1)})")
    return Handles.first(json.loads(found), limit)


def cells(reader: StoreReader, rows: Sequence[Handle], relation: Relation, qualified: bool) -> ColumnCells:
    [(subjects, values, listed)] = reader.rows(
        f"""SELECT json_group_array(f.subject), json_group_array(iif(v.kind = {NODE}, v.id, v.text)),
            {"json_group_array(f.qualifier_set)" if qualified else "'[]'"}
        FROM json_each(?) j CROSS JOIN facts f ON f.subject = j.value AND f.relation = ?
        CROSS JOIN terms v ON v.id = f.object""",
        (json.dumps(rows), reader.relation_rows.get(relation.id)),
    )
    qualifiers = reader.qualifiers(sets := json.loads(listed))
    return ColumnCells(json.loads(subjects), json.loads(values), [qualifiers.get(one, ()) for one in sets])


def uses(reader: StoreReader, tables: Sequence[TableEntry]) -> list[Use]:
    types = reader.column("SELECT name FROM types ORDER BY nodes DESC, name")
    imported = {table.type: table for table in tables}
    listed = {column.relation for table in tables for column in table.columns} | {"name"}
    # An imported table is read only for its lists, and for what no table has, such as added triples.
    others = [row for row, relation in reader.relations.items() if relation.id not in listed]
    found = []
    for type in (type for type in types if type not in reader.hidden_types):
        relations = others + _lists(reader, imported[type]) if type in imported else list(reader.relations)
        found += _uses(reader, type, relations) if relations else []
    return found + _uses(reader, "", list(reader.relations))


def _lists(reader: StoreReader, table: TableEntry) -> list[int]:
    """The columns in which a cell lists several values, as far as the first rows tell."""
    found = reader.column(
        f"""SELECT relation FROM ({_TYPED} LIMIT {_SEARCHED_FOR_LISTS}) t
        CROSS JOIN facts f ON f.subject = t.node WHERE EXISTS (SELECT 1 FROM facts g
            WHERE g.subject = f.subject AND g.relation = f.relation AND g.object > f.object) GROUP BY 1""",
        {"type": table.type},
    )
    return [row for row in found if any(reader.relations[row].id == c.relation for c in table.columns)]


def _uses(reader: StoreReader, type: str, relations: list[int]) -> list[Use]:
    parameters: dict[str, object] = {"type": type, "relations": json.dumps(relations)}
    facts = f"""({_TYPED if type else _UNTYPED}) t CROSS JOIN facts f
        ON f.subject = t.node AND +f.relation IN (SELECT value FROM json_each(:relations))"""
    kinds = defaultdict[int, Counter[int]](Counter)
    several, qualified, numerals = set(), set(), Counter[int]()
    for relation, kind, count, plain, twice, has_qualifiers in reader.rows(
        f"""SELECT relation, v.kind, count(*), sum({_IS_NUMERAL}), max(EXISTS (SELECT 1 FROM facts g
            WHERE g.subject = f.subject AND g.relation = f.relation AND g.id != f.id)), max(qualifier_set)
        FROM {facts} CROSS JOIN terms v ON v.id = f.object GROUP BY 1, 2""",
        parameters,
    ):
        kinds[relation][kind] = count
        numerals[relation] += plain
        several |= {relation} if twice else set()
        qualified |= {relation} if has_qualifiers else set()

    targets = defaultdict[int, dict[str, int]](dict)
    if edges := [relation for relation in kinds if kinds[relation][NODE]]:
        for relation, target, count in reader.rows(
            f"""SELECT relation, e.type, count(*) FROM {facts}
            CROSS JOIN node_types e ON e.node = f.object GROUP BY 1, 2""",
            parameters | {"relations": json.dumps(edges)},
        ):
            targets[relation][target] = count

    qualifiers = defaultdict[int, dict[str, Counter[Kind]]](dict)
    if qualified:
        for relation, key, kind, count in reader.rows(
            f"""SELECT relation, q.key, v.kind, count(*) FROM {facts}
            CROSS JOIN qualifiers q USING (qualifier_set) CROSS JOIN terms v ON v.id = q.value
            GROUP BY 1, 2, 3""",
            parameters | {"relations": json.dumps(list(qualified))},
        ):
            qualifiers[relation].setdefault(key, Counter())[KINDS.get(kind, Kind.TEXT)] += count

    return [
        Use(
            type,
            reader.relations[relation],
            counts.total(),
            relation in several,
            {KINDS[kind]: count for kind, count in counts.items() if kind != NODE},
            counts[NODE],
            targets[relation],
            qualifiers[relation],
            relation in reader.undirected,
            numerals[relation],
        )
        for relation, counts in kinds.items()
    ]
