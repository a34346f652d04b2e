"""Small writes, a row at a time, that keep names, types, counts and the search index in step.

An import works set-wise, which costs too much for the handful of facts that one unit of work writes.
"""

import sqlite3
from collections import defaultdict
from contextlib import closing
from typing import Any

from factwalk.graphs.store.indexing import _update_words, index_key, key_hash
from factwalk.graphs.store.interning import Interner, Qualifiers
from factwalk.graphs.store.run_tables import RUN_SOURCE
from factwalk.graphs.store.schema import ALIAS, KIND_CODES, LITERAL, NAME, NODE, TEXT
from factwalk.graphs.store.vocabulary import Vocabulary, last_part, name_from_id
from factwalk.graphs.terms import Literal

# The row of the node whose id is {0}.
NODE_ROW = f"""SELECT id FROM terms CROSS JOIN nodes USING (id)
    WHERE text = {{0}} AND kind = {NODE} AND scoped_id IS NULL
    UNION ALL SELECT id FROM nodes WHERE scoped_id = {{0}}"""

# In `Editor.touched`: the node came, went or changed its types.
ITSELF = ""

_NAMED_RANK, _ID_RANK = 1000, 2000


class Editor:
    """The writes of one transaction, which the caller begins, and commits after `finish`.

    Nodes, literals and sources go by their rows. `touched` holds the nodes that changed, by relation.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.touched: defaultdict[str, set[int]] = defaultdict(set)
        self._literals: set[int] = set()
        self._removed = False

    def one(self, sql: str, *parameters: object) -> Any:
        """The first value that a query gives, or None."""
        row = self.db.execute(sql, parameters).fetchone()
        return row and row[0]

    def node(self, id: str) -> int:
        """A node's row. Like those of literals, relations and sources, it is added if it is new."""
        if (row := self.one(NODE_ROW.format("?1"), id)) is None:
            row = self._term(id, NODE, None)
            self.db.execute(
                f"INSERT INTO nodes (id, name, name_rank) VALUES (?, ?, {_ID_RANK})", (row, name_from_id(id))
            )
            self.touched[ITSELF].add(row)
        return int(row)

    def literal(self, literal: Literal) -> int:
        return self._term(literal.text, KIND_CODES[literal.kind], literal.magnitude)

    def source(self, name: str) -> int:
        return self.one("SELECT id FROM sources WHERE digest = ?", RUN_SOURCE + name) or self._insert(
            "INSERT INTO sources (name, digest) VALUES (?, ?)", name, RUN_SOURCE + name
        )

    def declare(self, node: int, type: str, source: int) -> None:
        self.db.execute("INSERT OR IGNORE INTO declarations VALUES (?, ?, ?, 0, 0)", (node, source, type))
        if self.db.execute("INSERT OR IGNORE INTO node_types VALUES (?, ?, 0)", (node, type)).rowcount:
            self._count_type(node, type, +1)

    def undeclare(self, node: int, type: str, source: int) -> None:
        db = self.db
        db.execute("DELETE FROM declarations WHERE (node, source, type) = (?, ?, ?)", (node, source, type))
        if self.one("SELECT 1 FROM declarations WHERE node = ? AND type = ?", node, type):
            return
        if db.execute("DELETE FROM node_types WHERE node = ? AND type = ?", (node, type)).rowcount:
            self._count_type(node, type, -1)

    def add_fact(
        self, subject: int, key: str, end: int, qualifiers: Qualifiers, origin: tuple[int, str, str]
    ) -> None:
        """`origin` is (source, quote, unit). A fact that is there already only gains it."""
        relation = self.one("SELECT id FROM relations WHERE key = ?", key) or self._insert(
            "INSERT INTO relations (key, name) VALUES (?, ?)", key, last_part(key)
        )
        columns = (subject, relation, end, self._qualifier_set(qualifiers))
        fact = self.one(
            "SELECT id FROM facts WHERE (subject, relation, object, qualifier_set) = (?, ?, ?, ?)", *columns
        )
        if fact is None:
            fact = self._insert(
                """INSERT INTO facts (subject, relation, object, qualifier_set, undirected)
                VALUES (?, ?, ?, ?, 0)""",
                *columns,
            )
            self._count_fact(fact, +1)
        self.db.execute(
            "INSERT OR IGNORE INTO origins (fact, line, tag, source, quote, unit) VALUES (?, 0, 0, ?, ?, ?)",
            (fact, *origin),
        )

    def remove_fact(self, fact: int) -> None:
        self._count_fact(fact, -1)
        self.db.execute("DELETE FROM origins WHERE fact = ?", (fact,))
        self.db.execute("DELETE FROM facts WHERE id = ?", (fact,))

    def remove_node_if_bare(self, node: int) -> None:
        """Remove a node that nothing declares and no fact mentions."""
        if not self.one(
            """SELECT 1 FROM declarations WHERE node = ?1 UNION ALL SELECT 1 FROM facts WHERE subject = ?1
            UNION ALL SELECT 1 FROM facts WHERE object = ?1 LIMIT 1""",
            node,
        ):
            self._index(node, {})
            self.db.execute("DELETE FROM nodes WHERE id = ?", (node,))
            self.db.execute("DELETE FROM terms WHERE id = ?", (node,))
            self.touched[ITSELF].add(node)

    def finish(self) -> None:
        """Name and index what changed."""
        for node in self.touched.get("name", ()):
            self._rename(node)
        naming = [key for key in self.touched if key.lower() in (ITSELF, "name", "alias", "aliases")]
        if renamed := {node for key in naming for node in self.touched[key]}:
            aliases = Vocabulary(self.db).aliases()
            for node in sorted(renamed):
                self._index_node(node, aliases)
        for literal in sorted(self._literals):
            self._index_literal(literal)
        if self._removed:
            self.db.execute("DELETE FROM relations WHERE edges + properties = 0")
            self.db.execute("DELETE FROM types WHERE nodes = 0")

    def _insert(self, sql: str, *parameters: object) -> int:
        return self.db.execute(sql, parameters).lastrowid or 0

    def _term(self, text: str, kind: int, magnitude: float | None) -> int:
        known = self.one("SELECT id FROM terms WHERE text = ? AND kind = ? AND scope = 0", text, kind)
        return known or self._insert(
            "INSERT INTO terms (text, kind, scope, magnitude) VALUES (?, ?, 0, ?)", text, kind, magnitude
        )

    def _qualifier_set(self, qualifiers: Qualifiers) -> int:
        if not qualifiers:
            return 0
        with closing(Interner(self.db, "")) as ids:
            return ids.qualifier_sets[qualifiers]

    def _count_type(self, node: int, type: str, sign: int) -> None:
        self.db.execute(
            "INSERT INTO types VALUES (?1, ?2) ON CONFLICT DO UPDATE SET nodes = nodes + ?2", (type, sign)
        )
        self.touched[ITSELF].add(node)
        self._removed |= sign < 0

    def _count_fact(self, fact: int, sign: int) -> None:
        subject, relation, key, end, kind, undirected = self.db.execute(
            """SELECT f.subject, r.id, r.key, f.object, t.kind, f.undirected FROM facts f
            CROSS JOIN relations r ON r.id = f.relation CROSS JOIN terms t ON t.id = f.object
            WHERE f.id = ?""",
            (fact,),
        ).fetchone()
        counter = "edges" if kind == NODE else "properties"
        self.db.execute(
            f"UPDATE relations SET {counter} = {counter} + ?, undirected = undirected + ? WHERE id = ?",
            (sign, sign * undirected, relation),
        )
        self.touched[key].update((subject, end) if kind == NODE else (subject,))
        if kind == TEXT:
            self._literals.add(end)
        self._removed |= sign < 0

    def _rename(self, node: int) -> None:
        if (id := self.one("SELECT text FROM terms WHERE id = ?", node)) is None:
            return
        name = self.one(
            f"""SELECT min(v.text) FROM facts f CROSS JOIN terms v ON v.id = f.object AND v.kind != {NODE}
            WHERE f.subject = ? AND f.relation = (SELECT id FROM relations WHERE key = 'name')""",
            node,
        )
        self.db.execute(
            f"UPDATE nodes SET name = ?, name_rank = ? WHERE id = ? AND name_rank >= {_NAMED_RANK}",
            (name or name_from_id(id), _NAMED_RANK if name else _ID_RANK, node),
        )

    def _index_node(self, node: int, aliases: str) -> None:
        if (name := self.one("SELECT name FROM nodes WHERE id = ?", node)) is None:
            return
        others = self.db.execute(
            f"""SELECT v.text FROM facts f CROSS JOIN terms v ON v.id = f.object AND v.kind != {NODE}
            WHERE f.subject = ? AND f.relation IN (SELECT value FROM json_each(?))""",
            (node, aliases),
        )
        self._index(node, {text: ALIAS for (text,) in others} | {name: NAME})

    def _index_literal(self, literal: int) -> None:
        # As in an import, a literal that only ever names its own subject is found as that node instead.
        text = self.one(
            """SELECT v.text FROM terms v WHERE v.id = ? AND EXISTS (
                SELECT 1 FROM facts f WHERE f.object = v.id
                AND NOT EXISTS (SELECT 1 FROM texts x WHERE x.term = f.subject AND x.text = v.text))""",
            literal,
        )
        self._index(literal, {} if text is None else {text: LITERAL})

    def _index(self, term: int, wanted: dict[str, int]) -> None:
        """Make the texts by which a term is found equal to `wanted`, which gives the role of each."""
        db = self.db
        held = db.execute("SELECT id, role, text, key FROM texts WHERE term = ?", (term,)).fetchall()
        for row, role, text, key in held:
            if wanted.get(text) == role:
                del wanted[text]
            else:
                _update_words(db, [(row, role, key)], -1)
                db.execute("DELETE FROM texts WHERE id = ?", (row,))
        for text, role in wanted.items():
            key = index_key(text)
            row = self._insert(
                "INSERT INTO texts VALUES (NULL, ?, ?, ?, ?, ?)", term, role, text, key, key_hash(key)
            )
            _update_words(db, [(row, role, key)], +1)
