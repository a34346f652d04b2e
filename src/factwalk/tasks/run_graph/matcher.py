"""Finds the rows of the nodes that match a query.

No index can list the nodes that lack something, and a scan would pass over all the finished work each time.
So the orchestrator keeps the matches of each query that is asked again, and rechecks only what changed.
"""

import json
import sqlite3
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import count

from factwalk.graphs.store.editor import ITSELF
from factwalk.graphs.store.schema import run_script
from factwalk.tasks.run_graph.query import LinkedWith, NeighbourTest, Nodes, Unvisited
from factwalk.tasks.run_graph.selection import Selection, ends

Touched = Mapping[str, set[int]]

_FIRST_PAGE, _LARGEST_PAGE = 16, 1024
_KEPT_QUERIES = 64
# A query that nobody has asked for during this many changes is not worth keeping.
_STALE = 20_000

_TABLES = """
CREATE TEMP TABLE matches (query INT, node INT, sort, tie, PRIMARY KEY (query, node)) WITHOUT ROWID;
CREATE INDEX temp.matches_in_order ON matches (query, sort, tie)
"""

_selection = lru_cache(256)(Selection)


def visits(task: str) -> str:
    """In `Touched`: the nodes whose unit of this task was recorded or forgotten."""
    return f"\0{task}"


def _whole_type(query: Nodes) -> bool:
    """The store itself keeps these listed and counted."""
    return query.type is not None and not query.conditions and query.order is None


def _page_sizes() -> Iterator[int]:
    return (min(_FIRST_PAGE << min(page, 16), _LARGEST_PAGE) for page in count())


class Matcher:
    """Runs each query afresh."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def rows(self, query: Nodes, task: str) -> Iterator[int]:
        parts = _selection(query, task)
        select = f"SELECT c.node FROM {parts.candidates} c WHERE {parts.test}"
        if query.order is not None:
            order = f"ORDER BY {parts.sort} {parts.direction}, {parts.tie} {parts.direction}"
            yield from [row for (row,) in self.db.execute(f"{select} {order}", parts.parameters)]
            return
        last = 0
        for size in _page_sizes():
            page = self.db.execute(
                f"{select} AND c.node > :last ORDER BY c.node LIMIT :size",
                parts.parameters | {"last": last, "size": size},
            ).fetchall()
            yield from (row for (row,) in page)
            if len(page) < size:
                return
            last = page[-1][0]

    def count(self, query: Nodes, task: str) -> int:
        if _whole_type(query):
            counted = self.db.execute("SELECT nodes FROM types WHERE name = ?", (query.type,)).fetchall()
            return int(counted[0][0]) if counted else 0
        parts = _selection(query, task)
        sql = f"SELECT count(*) FROM {parts.candidates} c WHERE {parts.test}"
        return int(self.db.execute(sql, parts.parameters).fetchone()[0])


class _Standing:
    """The matches of one query, and the changes that they have yet to take in."""

    def __init__(self, db: sqlite3.Connection, number: int, parts: Selection) -> None:
        self._db, self.number, self._parts = db, number, parts
        self._keys = _keys(parts.query, parts.task, nested=True)
        self._changes: defaultdict[str, set[int]] = defaultdict(set)
        self.lag = self.uses = 0
        self.size = self._add(parts.candidates, {})

    def note(self, touched: Touched) -> None:
        for key in self._keys & touched.keys():
            self._changes[key] |= touched[key]
            self.lag += len(touched[key])

    def catch_up(self) -> None:
        if not self.lag:
            return
        nodes = {"nodes": json.dumps(list(self._affected(self._parts.query)))}
        listed = "SELECT value FROM json_each(:nodes)"
        self.size -= self._db.execute(
            f"DELETE FROM matches WHERE query = {self.number} AND node IN ({listed})", nodes
        ).rowcount
        self.size += self._add(f"(SELECT id AS node FROM nodes WHERE id IN ({listed}))", nodes)
        self._changes.clear()
        self.lag = 0

    def rows(self) -> Iterator[int]:
        direction, beyond = ("DESC", "<") if self._parts.query.descending else ("ASC", ">")
        after: tuple[object, ...] = ()
        for size in _page_sizes():
            rest = f"AND (sort, tie) {beyond} (?, ?)" if after else ""
            page = self._db.execute(
                f"""SELECT node, sort, tie FROM matches WHERE query = {self.number} {rest}
                ORDER BY sort {direction}, tie {direction} LIMIT {size}""",
                after,
            ).fetchall()
            yield from (row[0] for row in page)
            if len(page) < size:
                return
            after = page[-1][1:]

    def _add(self, candidates: str, parameters: dict[str, str]) -> int:
        parts = self._parts
        return self._db.execute(
            f"""INSERT INTO matches SELECT {self.number}, c.node, {parts.sort}, {parts.tie}
            FROM {candidates} c WHERE {parts.test}""",
            parts.parameters | parameters,
        ).rowcount

    def _affected(self, query: Nodes) -> set[int]:
        """The nodes that may have entered or left `query`, or moved within it."""
        own = _keys(query, self._parts.task, nested=False) & self._changes.keys()
        nodes = {node for key in own for node in self._changes[key]}
        for condition in query.conditions:
            if isinstance(condition, NeighbourTest) and (others := self._affected(condition.others)):
                near, far = ends(condition.incoming)
                found = self._db.execute(
                    f"""SELECT f.{near} FROM json_each(?) j CROSS JOIN facts f ON f.{far} = j.value
                    AND f.relation = (SELECT id FROM relations WHERE key = ?)""",
                    (json.dumps(list(others)), condition.relation),
                )
                nodes.update(node for (node,) in found)
        return nodes


def _keys(query: Nodes, task: str, *, nested: bool) -> set[str]:
    """The kinds of change to a node that bear on `query`."""
    keys = {ITSELF} if query.order is None else {ITSELF, query.order}
    for condition in query.conditions:
        if isinstance(condition, Unvisited):
            keys.add(visits(condition.task or task))
        else:
            keys.add(
                condition.relation if isinstance(condition, LinkedWith | NeighbourTest) else condition.key
            )
        if nested and isinstance(condition, NeighbourTest):
            keys |= _keys(condition.others, task, nested=True)
    return keys


class StandingMatcher(Matcher):
    """For the one connection that writes, and so can report every change."""

    def __init__(self, db: sqlite3.Connection) -> None:
        super().__init__(db)
        run_script(db, _TABLES)
        self._numbers = count()
        self._seen: OrderedDict[tuple[Nodes, str], None] = OrderedDict()
        self._kept: dict[tuple[Nodes, str], _Standing] = {}
        # The queries that are being read, which must not be dropped to make room.
        self._reading: list[_Standing] = []

    def rows(self, query: Nodes, task: str) -> Iterator[int]:
        if (standing := self._standing(query, task)) is None:
            yield from super().rows(query, task)
            return
        self._reading.append(standing)
        try:
            yield from standing.rows()
        finally:
            self._reading.remove(standing)

    def count(self, query: Nodes, task: str) -> int:
        standing = self._standing(query, task)
        return super().count(query, task) if standing is None else standing.size

    def has_standing(self) -> bool:
        return bool(self._kept)

    def note(self, touched: Touched) -> None:
        for key, standing in list(self._kept.items()):
            standing.note(touched)
            if standing.lag > _STALE:
                self._drop(key)

    def forget(self) -> None:
        """For when someone else has written to the store."""
        for key in list(self._kept):
            self._drop(key)

    def _standing(self, query: Nodes, task: str) -> _Standing | None:
        if _whole_type(query):
            return None
        key = query, task
        if key not in self._kept:
            if key not in self._seen:
                self._seen[key] = None
                if len(self._seen) > 16 * _KEPT_QUERIES:
                    self._seen.popitem(last=False)
                return None
            if len(self._kept) >= _KEPT_QUERIES:
                # A flood of queries about single nodes must not push out the one that a task lives on.
                idle = (old for old, standing in self._kept.items() if standing not in self._reading)
                if rarest := min(idle, key=lambda old: self._kept[old].uses, default=None):
                    self._drop(rarest)
            self._kept[key] = _Standing(self.db, next(self._numbers), _selection(query, task))
        standing = self._kept[key]
        standing.uses += 1
        standing.catch_up()
        return standing

    def _drop(self, key: tuple[Nodes, str]) -> None:
        self.db.execute("DELETE FROM matches WHERE query = ?", (self._kept.pop(key).number,))
        self._seen.pop(key, None)
