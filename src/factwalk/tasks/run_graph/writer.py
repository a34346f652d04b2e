"""Applies `Changes` to a store, so that the order in which units finish makes no difference."""

import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from factwalk.graphs.store.editor import Editor
from factwalk.graphs.store.run_tables import RETIRING_INDEXES, RUN_SOURCE
from factwalk.graphs.store.schema import NODE, run_script
from factwalk.graphs.terms import Kind, Literal
from factwalk.tasks.run_graph.changes import Changes, NewValue
from factwalk.tasks.run_graph.values import from_json, is_note

# The source of a fact that names none is its task, with this in front.
TASK_SOURCE = "task "
# The task that a run's starting changes are ascribed to.
START = "start"

_KINDS = {kind.value: kind for kind in Kind}


class Writer(Editor):
    """An editor that knows which unit wrote what."""

    def __init__(self, db: sqlite3.Connection, known: dict[tuple[str, str], int]) -> None:
        super().__init__(db, known)
        self._claimed: defaultdict[str, set[int]] = defaultdict(set)

    def apply(self, changes: Changes, task: str, position: int, key: str, made: int) -> None:
        """Write one unit's changes, apart from what they retire. `position` is that of its task."""
        unit, own = f"{task}:{key}", TASK_SOURCE + task
        for new in changes.nodes:
            node, source = self.node(new.id, new.name), self.source(new.source or own)
            self.declare(node, new.type, source)
            self.db.execute(
                "INSERT OR IGNORE INTO unit_nodes VALUES (?, ?, ?, ?)", (node, new.type, source, unit)
            )
        for value in changes.values.values():
            self._claim(value, position, made, self.source(value.source or own), unit)
        for fact in changes.facts:
            subject = self.node(fact.subject)
            end = self.node(fact.object) if isinstance(fact.object, str) else fact.object
            if isinstance(end, Literal) and self._prevailing(subject, fact.relation) is not None:
                continue
            origin = (self.source(fact.source or own), fact.quote, unit)
            self.add_fact(subject, fact.relation, end, fact.qualifiers, origin)

    def show(self) -> Mapping[str, set[int]]:
        """Make all so far visible to tasks, which do not search. Gives what has changed since last time."""
        self.count_and_name()
        touched, self.touched = self.touched, defaultdict(set)
        self.new.clear()
        self._claimed.clear()
        return touched

    def retire_unit(self, unit: str) -> None:
        self._retire("unit = ?", unit)

    def retire_source(self, name: str) -> None:
        if source := self.one("SELECT id FROM sources WHERE digest = ?", RUN_SOURCE + name):
            self._retire("source = ?", source)
            self.remove_source(source)

    def _claim(self, new: NewValue, position: int, made: int, source: int, unit: str) -> None:
        node, key, strength = self.node(new.node), new.key, (new.rank, position, made, unit)
        # Most values are the first of a node that has just been made, and need no look at what is there.
        untouched = node in self.new and node not in self._claimed[key] and node not in self.touched[key]
        before = None if untouched else self._prevailing(node, key)
        self._claimed[key].add(node)
        self.db.execute(
            "INSERT INTO claims VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (node, key, new.rank, position, unit, source, new.quote, _digest(new.value), new.value, made),
        )
        agrees = before is not None and before[0] == new.value
        if not agrees and before is not None and strength < before[1:]:
            return
        if is_note(key):
            self._note(node, key, new.value)
        elif agrees or before is None:
            if not agrees and not untouched:
                self._clear(node, key)
            self._state(node, key, new.value, (source, new.quote, unit))
        else:
            self._settle(node, key)

    def _prevailing(self, node: int, key: str) -> tuple[str, int, int, int, str] | None:
        """The strongest claim: its value, and then its strength."""
        claim: tuple[str, int, int, int, str] | None = self.db.execute(
            """SELECT value, rank, position, made, unit FROM claims WHERE node = ? AND key = ?
            ORDER BY rank DESC, position DESC, made DESC, unit DESC LIMIT 1""",
            (node, key),
        ).fetchone()
        return claim

    def _settle(self, node: int, key: str) -> None:
        """Make a property or note show the value that prevails, with every unit that agrees as an origin."""
        claim = self._prevailing(node, key)
        if is_note(key):
            self._note(node, key, claim[0] if claim else "null")
            return
        self._clear(node, key)
        if claim is not None:
            for origin in self.db.execute(
                """SELECT source, quote, unit FROM claims INDEXED BY claims_by_value
                WHERE node = ? AND digest = ? AND key = ? AND value = ?""",
                (node, _digest(claim[0]), key, claim[0]),
            ).fetchall():
                self._state(node, key, claim[0], origin)

    def _note(self, node: int, key: str, value: str) -> None:
        if value == "null":
            self.db.execute("DELETE FROM notes WHERE node = ? AND key = ?", (node, key))
        else:
            self.db.execute(
                "INSERT INTO notes VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET value = ?3",
                (node, key, value),
            )
        self.touched[key].add(node)

    def _clear(self, node: int, key: str) -> None:
        self._note(node, key, "null")
        for (fact,) in self.db.execute(
            f"""SELECT f.id FROM facts f CROSS JOIN terms v ON v.id = f.object AND v.kind != {NODE}
            WHERE f.subject = ? AND f.relation = (SELECT id FROM relations WHERE key = ?)""",
            (node, key),
        ).fetchall():
            self.remove_fact(fact)

    def _state(self, node: int, key: str, value: str, origin: tuple[int, str, str]) -> None:
        entries = from_json(value)
        for text, kind, *_ in entries:
            self.add_fact(node, key, Literal(text, _KINDS[kind]), (), origin)
        # Facts have no order, repeats or class, so a note under the property's own name keeps those.
        if sum(map(len, entries)) > 2:
            self._note(node, key, value)

    def _retire(self, which: str, parameter: object) -> None:
        def removed(table: str, columns: str) -> list[Any]:
            rows = f"FROM {table} WHERE {which} AND unit != ''"
            found = self.db.execute(f"SELECT DISTINCT {columns} {rows}", (parameter,)).fetchall()
            self.db.execute(f"DELETE {rows}", (parameter,))
            return found

        run_script(self.db, RETIRING_INDEXES)
        nodes: set[int] = set()
        for (fact,) in removed("origins", "fact"):
            if not self.one("SELECT 1 FROM origins WHERE fact = ?", fact):
                ends = """SELECT n.id FROM facts f CROSS JOIN nodes n ON n.id IN (f.subject, f.object)
                    WHERE f.id = ?"""
                nodes.update(node for (node,) in self.db.execute(ends, (fact,)))
                self.remove_fact(fact)
        for node, key in removed("claims", "node, key"):
            self._settle(node, key)
            nodes.add(node)
        for node, type, source in removed("unit_nodes", "node, type, source"):
            others = "SELECT 1 FROM unit_nodes WHERE (node, type, source) = (?, ?, ?)"
            if not self.one(others, node, type, source):
                self.undeclare(node, type, source)
            nodes.add(node)
        for node in nodes:
            if not self.one("SELECT 1 FROM claims WHERE node = ?", node):
                self.remove_node_if_bare(node)


def _digest(value: str) -> int:
    return zlib.crc32(value.encode())
