"""Small writes, a row at a time, that keep names, types, counts and the search index in step.

An import works set-wise, which costs too much for the handful of facts that one unit of work writes.
"""

import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from typing import Any

from factwalk.graphs.blocks import Qualifiers
from factwalk.graphs.store.display_names import ID_RANK, PROPERTY_RANK
from factwalk.graphs.store.edited_names import Renamer
from factwalk.graphs.store.run_tables import RUN_SOURCE
from factwalk.graphs.store.schema import ADD_TO_COUNTS, KIND_CODES, NODE, NODE_ROW, TEXT
from factwalk.graphs.terms import Literal
from factwalk.graphs.vocabulary import ALIAS_PROPERTIES, last_part, name_from_id

# In `Editor.touched`: the node came, went or changed its types.
ITSELF = ""

_FIND_NODE = NODE_ROW.format("?1")
_MOST_KNOWN = 2000


class Editor:
    """The writes of one transaction, which the caller begins, and commits after `finish`.

    Nodes and sources go by their rows. `touched` holds the nodes that changed, by relation, and `new` those
    that this transaction made. `known` remembers the rows of relations and sources: hand it on to the next
    editor for as long as every transaction commits and nobody else writes.
    """

    def __init__(self, db: sqlite3.Connection, known: dict[tuple[str, str], int]) -> None:
        self.db = db
        self.touched: defaultdict[str, set[int]] = defaultdict(set)
        self.new: set[int] = set()
        self._known = known
        self._nodes: dict[str, int] = {}
        self._names = Renamer(db)
        self._types = Counter[str]()
        # Each relation's gain in edges, properties and undirected edges.
        self._counts: defaultdict[int, list[int]] = defaultdict(lambda: [0, 0, 0])
        self._removed = False

    def one(self, sql: str, *parameters: object) -> Any:
        """The first value that a query gives, or None."""
        row = self.db.execute(sql, parameters).fetchone()
        return row and row[0]

    def find_node(self, id: str) -> int | None:
        if id not in self._nodes and (row := self.one(_FIND_NODE, id)) is not None:
            self._nodes[id] = row
        return self._nodes.get(id)

    def node(self, id: str, name: str | None = None) -> int:
        """A node's row, which is added if it is new. `name` is what its `name` fact is about to say."""
        if (row := self.find_node(id)) is None:
            row = self._nodes[id] = self._term(id, NODE, None)
            self.db.execute(
                "INSERT INTO nodes (id, name, name_rank) VALUES (?, ?, ?)",
                (row, name, PROPERTY_RANK) if name else (row, name_from_id(id), ID_RANK),
            )
            self.new.add(row)
            self.touched[ITSELF].add(row)
            self._names.born(row, name)
        return row

    def source(self, name: str) -> int:
        return self._row("sources", "digest", RUN_SOURCE + name, name)

    def declare(self, node: int, type: str, source: int) -> None:
        self.db.execute("INSERT OR IGNORE INTO declarations VALUES (?, ?, ?, 0, 0)", (node, source, type))
        if self.db.execute("INSERT OR IGNORE INTO node_types VALUES (?, ?, 0)", (node, type)).rowcount:
            self._types[type] += 1
            self.touched[ITSELF].add(node)

    def undeclare(self, node: int, type: str, source: int) -> None:
        db = self.db
        db.execute("DELETE FROM declarations WHERE (node, source, type) = (?, ?, ?)", (node, source, type))
        if self.one("SELECT 1 FROM declarations WHERE node = ? AND type = ?", node, type):
            return
        if db.execute("DELETE FROM node_types WHERE node = ? AND type = ?", (node, type)).rowcount:
            self._types[type] -= 1
            self.touched[ITSELF].add(node)
            self._removed = True

    def add_fact(
        self, subject: int, key: str, end: int | Literal, qualifiers: Qualifiers, origin: tuple[int, str, str]
    ) -> None:
        """`origin` is (source, quote, unit). A fact that is there already only gains it."""
        kind, text = NODE, ""
        if isinstance(end, Literal):
            kind, text = KIND_CODES[end.kind], end.text
            end = self._term(text, kind, end.magnitude)
        relation = self._known.get(("relations", key)) or self._row("relations", "key", key, last_part(key))
        columns = (subject, relation, end, self._qualifier_set(qualifiers) if qualifiers else 0)
        added = self.db.execute("INSERT OR IGNORE INTO facts VALUES (NULL, ?, ?, ?, ?, 0)", columns)
        if added.rowcount:
            fact = added.lastrowid
            self._note_fact(+1, subject, relation, key, end, kind, text)
        else:
            same = "SELECT id FROM facts WHERE (subject, relation, object, qualifier_set) = (?, ?, ?, ?)"
            fact = self.one(same, *columns)
        self.db.execute(
            "INSERT OR IGNORE INTO origins (fact, line, tag, source, quote, unit) VALUES (?, 0, 0, ?, ?, ?)",
            (fact, *origin),
        )

    def remove_fact(self, fact: int) -> None:
        subject, relation, key, end, kind, undirected = self.db.execute(
            """SELECT f.subject, r.id, r.key, f.object, t.kind, f.undirected FROM facts f
            CROSS JOIN relations r ON r.id = f.relation CROSS JOIN terms t ON t.id = f.object
            WHERE f.id = ?""",
            (fact,),
        ).fetchone()
        self._note_fact(-1, subject, relation, key, end, kind, None)
        self._counts[relation][2] -= undirected
        self.db.execute("DELETE FROM origins WHERE fact = ?", (fact,))
        self.db.execute("DELETE FROM facts WHERE id = ?", (fact,))
        self._removed = True

    def remove_node_if_bare(self, node: int) -> None:
        """Remove a node that nothing declares and no fact mentions."""
        if not self.one(
            """SELECT 1 FROM declarations WHERE node = ?1 UNION ALL SELECT 1 FROM facts WHERE subject = ?1
            UNION ALL SELECT 1 FROM facts WHERE object = ?1 LIMIT 1""",
            node,
        ):
            self._names.gone(node)
            self.db.execute("DELETE FROM nodes WHERE id = ?", (node,))
            self.db.execute("DELETE FROM terms WHERE id = ?", (node,))
            self._nodes.clear()
            self.touched[ITSELF].add(node)

    def remove_source(self, source: int) -> None:
        self.db.execute("DELETE FROM sources WHERE id = ?", (source,))
        self._known.clear()

    def finish(self) -> None:
        """Count, name and index what changed."""
        self.count_and_name()
        self._names.index()

    def count_and_name(self) -> None:
        """The part of `finish` that may also be done along the way."""
        db = self.db
        db.executemany(ADD_TO_COUNTS, [(*gains, relation) for relation, gains in self._counts.items()])
        for gain in self._types.items():
            db.execute("INSERT INTO types VALUES (?1, ?2) ON CONFLICT DO UPDATE SET nodes = nodes + ?2", gain)
        self._counts.clear()
        self._types.clear()
        self._names.rename()
        if self._removed:
            self._removed = False
            db.execute("DELETE FROM types WHERE nodes = 0")
            if db.execute("DELETE FROM relations WHERE edges + properties = 0").rowcount:
                self._known.clear()

    def _row(self, table: str, column: str, key: str, name: str) -> int:
        if (table, key) not in self._known:
            if len(self._known) > _MOST_KNOWN:
                self._known.clear()
            self.db.execute(f"INSERT OR IGNORE INTO {table} ({column}, name) VALUES (?, ?)", (key, name))
            self._known[table, key] = self.one(f"SELECT id FROM {table} WHERE {column} = ?", key)
        return self._known[table, key]

    def _term(self, text: str, kind: int, magnitude: float | None) -> int:
        added = self.db.execute(
            "INSERT OR IGNORE INTO terms VALUES (NULL, ?, ?, 0, ?)", (text, kind, magnitude)
        )
        if added.rowcount and added.lastrowid:
            return added.lastrowid
        return int(self.one("SELECT id FROM terms WHERE text = ? AND kind = ? AND scope = 0", text, kind))

    def _qualifier_set(self, qualifiers: Qualifiers) -> int:
        from factwalk.graphs.store.row_ids import Interner  # it loads NumPy, and few units need it

        with closing(Interner(self.db, "")) as ids:
            return ids.qualifier_sets[qualifiers]

    def _note_fact(
        self, sign: int, subject: int, relation: int, key: str, end: int, kind: int, added: str | None
    ) -> None:
        self._counts[relation][kind != NODE] += sign
        self.touched[key].update((subject, end) if kind == NODE else (subject,))
        if kind != NODE and (key == "name" or key.lower() in ALIAS_PROPERTIES):
            if key == "name" and kind == TEXT and self._names.expects(subject, added):
                return
            self._names.changed(subject, renamed=key == "name")
        if kind == TEXT:
            self._names.literals.add(end)
