"""What a task, or any reader of a run, sees of the graph."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from itertools import islice
from typing import Any

from factwalk.graphs.store.run_tables import RUN_SOURCE, has_waits_and_traces
from factwalk.graphs.store.schema import KINDS, NODE, NODE_ROW
from factwalk.graphs.terms import Kind
from factwalk.metering import Usage
from factwalk.tasks.run_graph.items import Item, NodeLike, Origin, Statement, id_of
from factwalk.tasks.run_graph.matcher import Matcher
from factwalk.tasks.run_graph.query import Nodes, Unvisited
from factwalk.tasks.run_graph.selection import NODE_ID
from factwalk.tasks.run_graph.values import from_entries, from_json, from_literal, is_note, storable
from factwalk.tasks.run_graph.writer import START, TASK_SOURCE
from factwalk.tasks.status import Call, Status, UnitRecord

_UNITS_AT_ONCE = 500


class View:
    """Reads a run's graph. `Task.due` is given one, and `open_run` opens one. It belongs to one thread."""

    def __init__(
        self, matcher: Matcher, status: Callable[[], Status], task: str = "", busy: Container[str] = ()
    ) -> None:
        self._matcher, self._status, self._task, self._busy = matcher, status, task, busy
        # Lets the orchestrator tell whether what a task offers depends on the graph.
        self._consulted = False

    def find(self, nodes: Nodes, limit: int | None = None) -> Iterator[Item]:
        """The matching nodes, read as they are needed."""
        self._consulted = True
        return islice(self._items(nodes), limit)

    def first(self, nodes: Nodes) -> Item | None:
        return next(self.find(nodes), None)

    def exists(self, nodes: Nodes) -> bool:
        self._consulted = True
        return next(self._matcher.rows(nodes, self._task), None) is not None

    def count(self, nodes: Nodes) -> int:
        self._consulted = True
        return self._matcher.count(nodes, self._task)

    def get(self, node: NodeLike) -> Item | None:
        row = self._run(NODE_ROW.format("?1"), storable(id_of(node))).fetchone()
        return None if row is None else self._item(row[0])

    def facts(
        self, subject: NodeLike | None = None, relation: str | None = None, object: NodeLike | None = None
    ) -> Iterator[Statement]:
        """Edges and properties with their origins, oldest first. Without an end, this reads every fact."""
        tests, parameters = ["1"], list[str]()
        for column, wanted, lookup in (
            ("subject", subject, NODE_ROW),
            ("object", object, NODE_ROW),
            ("relation", relation, "SELECT id FROM relations WHERE key = {0}"),
        ):
            if wanted is not None:
                parameters.append(storable(id_of(wanted)))
                tests.append(f"f.{column} = ({lookup.format(f'?{len(parameters)}')})")
        rows = self._run(f"SELECT f.id FROM facts f WHERE {' AND '.join(tests)} ORDER BY +f.id", *parameters)
        return (self._statement(fact) for (fact,) in rows.fetchall())

    def sources(self) -> list[str]:
        """The sources that units have named, and that are not retired."""
        rows = self._run("SELECT name FROM sources WHERE digest GLOB ? ORDER BY name", RUN_SOURCE + "*")
        tasks = [START, *(name for (name,) in self._run("SELECT name FROM run_tasks"))]
        unnamed = {TASK_SOURCE + task for task in tasks}
        return [name for (name,) in rows if name not in unnamed]

    def finished(self, task: str, key: str) -> bool:
        """Whether that unit is done or has failed."""
        return bool(
            self._run("SELECT 1 FROM units WHERE task = ? AND key = ?", task, storable(key)).fetchall()
        )

    def units(self, task: str | None = None, *, failed: bool = False) -> Iterator[UnitRecord]:
        """The finished units in the order in which they finished, or only those that failed."""
        last = 0
        while page := self._run(
            f"""SELECT id, task, key, attempts, usage, error FROM units
            WHERE id > ?1 AND (?2 IS NULL OR task = ?2) {"AND error IS NOT NULL" if failed else ""}
            ORDER BY id LIMIT {_UNITS_AT_ONCE}""",
            last,
            task,
        ).fetchall():
            for _, name, key, attempts, usage, error in page:
                yield UnitRecord(name, key, attempts, Usage(*json.loads(usage)), error)
            last = page[-1][0]

    def calls(self, task: str | None = None, key: str | None = None) -> Iterator[Call]:
        """What the units asked of models, tools and people, attempt by attempt, and what came back."""
        if not has_waits_and_traces(self._matcher.db):
            return
        wanted = {
            column: storable(text) for column, text in (("task", task), ("key", key)) if text is not None
        }
        tests = " AND ".join(f"{column} = ?" for column in wanted) or "1"
        for (id,) in self._run(
            f"SELECT id FROM calls WHERE {tests} ORDER BY id", *wanted.values()
        ).fetchall():
            yield Call(**json.loads(self._run("SELECT call FROM calls WHERE id = ?", id).fetchone()[0]))

    def status(self) -> Status:
        self._consulted = True
        return self._status()

    def _run(self, sql: str, *parameters: Any) -> sqlite3.Cursor:
        self._consulted = True
        return self._matcher.db.execute(sql, parameters)

    def _items(self, nodes: Nodes) -> Iterator[Item]:
        busy = self._busy if Unvisited("") in nodes.conditions else ()
        for row in self._matcher.rows(nodes, self._task):
            if item := self._item(row, busy):
                yield item

    def _item(self, row: int, unless: Container[str] = ()) -> Item | None:
        heads = self._run(
            """SELECT coalesce(n.scoped_id, t.text), n.name, y.type FROM nodes n CROSS JOIN terms t USING (id)
            LEFT JOIN node_types y ON y.node = n.id WHERE n.id = ? ORDER BY y.position, y.type""",
            row,
        ).fetchall()
        id, name, _ = heads[0]
        if id in unless:
            return None
        literals, notes = defaultdict(list), {}
        # Going by relation passes over the edges of a hub.
        for key, _, text, kind in self._run(
            f"""SELECT r.key, v.magnitude, v.text, v.kind FROM relations r
            CROSS JOIN facts f ON f.subject = ?1 AND f.relation = r.id
            CROSS JOIN terms v ON v.id = f.object AND v.kind != {NODE} WHERE r.properties
            UNION SELECT key, NULL, value, NULL FROM notes WHERE node = ?1 ORDER BY 1, 2, 3, 4""",
            row,
        ):
            if kind is None:
                notes[key] = text
            else:
                literals[key].append((text, KINDS[kind]))
        properties = {key: [from_literal(*one) for one in several] for key, several in literals.items()}
        for key, text in notes.items():
            if is_note(key):
                properties[key] = [from_json(text)]
                continue
            entries = json.loads(text)
            # An import or a correction may have changed the facts since.
            if {(entry[0], Kind(entry[1])) for entry in entries} == set(literals[key]):
                properties[key] = from_entries(entries)
        return Item(id, name, tuple(type for _, _, type in heads if type is not None), properties)

    def _statement(self, fact: int) -> Statement:
        subject, relation, end, text, kind, qualifier_set = self._run(
            f"""SELECT {NODE_ID.format("f.subject")}, r.key, {NODE_ID.format("f.object")},
                v.text, v.kind, f.qualifier_set
            FROM facts f CROSS JOIN relations r ON r.id = f.relation CROSS JOIN terms v ON v.id = f.object
            WHERE f.id = ?""",
            fact,
        ).fetchone()
        qualifiers = self._run(
            """SELECT q.key, v.text, v.kind FROM qualifiers q CROSS JOIN terms v ON v.id = q.value
            WHERE q.qualifier_set = ?""",
            qualifier_set,
        )
        origins = self._run(
            """SELECT DISTINCT s.name, o.quote, o.unit FROM origins o CROSS JOIN sources s ON s.id = o.source
            WHERE o.fact = ? ORDER BY 1, 2, 3""",
            fact,
        )
        return Statement(
            subject,
            relation,
            end if kind == NODE else from_literal(text, KINDS[kind]),
            kind == NODE,
            {key: from_literal(value, KINDS[code]) for key, value, code in qualifiers},
            tuple(Origin(*origin) for origin in origins),
        )
