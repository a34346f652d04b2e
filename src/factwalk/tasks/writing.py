"""Applies `Changes` to a store, so that the order in which units finish makes no difference."""

import json
import zlib

from factwalk.graphs.store.editing import Editor
from factwalk.graphs.store.run_tables import RUN_SOURCE
from factwalk.graphs.store.schema import NODE
from factwalk.graphs.terms import Kind, Literal
from factwalk.tasks.changes import Changes, NewValue
from factwalk.tasks.values import is_note

# The source of a fact that names none is its task, with this in front.
TASK_SOURCE = "task "


class Writer(Editor):
    """An editor that knows which unit wrote what."""

    def apply(self, changes: Changes, task: str, position: int, key: str) -> None:
        """Write one unit's changes, apart from what they retire. `position` is that of its task."""
        unit, own = f"{task}:{key}", TASK_SOURCE + task
        for new in changes.nodes:
            node, source = self.node(new.id), self.source(new.source or own)
            self.declare(node, new.type, source)
            self.db.execute(
                "INSERT OR IGNORE INTO unit_nodes VALUES (?, ?, ?, ?)", (node, new.type, source, unit)
            )
        for value in changes.values.values():
            self._claim(value, position, self.source(value.source or own), unit)
        for fact in changes.facts:
            subject = self.node(fact.subject)
            if isinstance(fact.object, str):
                end = self.node(fact.object)
            elif self._prevailing(subject, fact.relation) is None:
                end = self.literal(fact.object)
            else:
                continue
            origin = (self.source(fact.source or own), fact.quote, unit)
            self.add_fact(subject, fact.relation, end, fact.qualifiers, origin)

    def retire_unit(self, unit: str) -> None:
        self._retire("unit = ?", unit)

    def retire_source(self, name: str) -> None:
        if source := self.one("SELECT id FROM sources WHERE digest = ?", RUN_SOURCE + name):
            self._retire("source = ?", source)
            self.db.execute("DELETE FROM sources WHERE id = ?", (source,))

    def _claim(self, new: NewValue, position: int, source: int, unit: str) -> None:
        node = self.node(new.node)
        before = self._prevailing(node, new.key)
        self.db.execute(
            "INSERT INTO claims VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (node, new.key, new.rank, position, unit, source, new.quote, _digest(new.value), new.value),
        )
        if self._prevailing(node, new.key) != before:
            self._settle(node, new.key)
        elif new.value == before and not is_note(new.key):
            self._state(node, new.key, new.value, (source, new.quote, unit))

    def _prevailing(self, node: int, key: str) -> str | None:
        value: str | None = self.one(
            """SELECT value FROM claims WHERE node = ? AND key = ?
            ORDER BY rank DESC, position DESC, unit DESC LIMIT 1""",
            node,
            key,
        )
        return value

    def _settle(self, node: int, key: str) -> None:
        """Make a property or note show the value that prevails, with every unit that agrees as an origin."""
        db, value = self.db, self._prevailing(node, key)
        if is_note(key):
            db.execute("DELETE FROM notes WHERE node = ? AND key = ?", (node, key))
            if value not in (None, "null"):
                db.execute("INSERT INTO notes VALUES (?, ?, ?)", (node, key, value))
            self.touched[key].add(node)
            return
        for (fact,) in db.execute(
            f"""SELECT f.id FROM facts f CROSS JOIN terms v ON v.id = f.object AND v.kind != {NODE}
            WHERE f.subject = ? AND f.relation = (SELECT id FROM relations WHERE key = ?)""",
            (node, key),
        ).fetchall():
            self.remove_fact(fact)
        if value is not None:
            for origin in db.execute(
                """SELECT source, quote, unit FROM claims INDEXED BY claims_by_value
                WHERE node = ? AND digest = ? AND key = ? AND value = ?""",
                (node, _digest(value), key, value),
            ).fetchall():
                self._state(node, key, value, origin)

    def _state(self, node: int, key: str, value: str, origin: tuple[int, str, str]) -> None:
        for text, kind in json.loads(value):
            self.add_fact(node, key, self.literal(Literal(text, Kind(kind))), (), origin)

    def _retire(self, which: str, parameter: object) -> None:
        def removed(table: str, columns: str) -> list[tuple]:  # type: ignore[type-arg]
            rows = f"FROM {table} WHERE {which} AND unit != ''"
            found = self.db.execute(f"SELECT DISTINCT {columns} {rows}", (parameter,)).fetchall()
            self.db.execute(f"DELETE {rows}", (parameter,))
            return found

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
