"""The names and search texts of what an `Editor` changed."""

import sqlite3

from factwalk.graphs.store.display_names import ID_RANK, PROPERTY_RANK
from factwalk.graphs.store.relation_roles import RelationRoles
from factwalk.graphs.store.schema import ALIAS, LITERAL, NAME, NODE
from factwalk.graphs.store.search_index import IS_MORE_THAN_A_NAME, index_key, key_hash, update_words
from factwalk.graphs.vocabulary import name_from_id


class Renamer:
    """Most nodes are made with their name and never get another, so nothing is looked up for those."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        # The text literals that have gained or lost a fact.
        self.literals: set[int] = set()
        # New nodes by name: those whose `name` fact is yet to come, and those that have it.
        self._promised: dict[int, str] = {}
        self._plain: dict[int, str] = {}
        self._renamed: set[int] = set()
        self._changed: set[int] = set()

    def born(self, node: int, name: str | None) -> None:
        if name:
            self._promised[node] = name
        else:
            self._changed.add(node)

    def expects(self, node: int, name: str | None) -> bool:
        """Whether this `name` fact is the one that the node was made with."""
        if name is None or self._promised.get(node) != name:
            return False
        self._plain[node] = self._promised.pop(node)
        return True

    def changed(self, node: int, *, renamed: bool) -> None:
        (self._renamed if renamed else self._changed).add(node)

    def gone(self, node: int) -> None:
        """Its row may go to another term, so it leaves the index now."""
        self._index(node, {})
        self._promised.pop(node, None)
        self._plain.pop(node, None)
        self._renamed.discard(node)
        self._changed.discard(node)

    def rename(self) -> None:
        for node in (*self._renamed, *self._promised):
            self._rename(node)
            self._changed.add(node)
        self._renamed.clear()
        self._promised.clear()

    def index(self) -> None:
        """Once, after the last `rename`."""
        changed = self._changed
        self._add([(node, NAME, name) for node, name in self._plain.items() if node not in changed])
        aliases = RelationRoles(self._db).aliases() if changed else ""
        for node in sorted(changed):
            self._index_node(node, aliases)
        for literal in sorted(self.literals):
            self._index_literal(literal)

    def _rename(self, node: int) -> None:
        id, name = self._db.execute(
            f"""SELECT (SELECT text FROM terms WHERE id = ?1), min(v.text)
            FROM facts f CROSS JOIN terms v ON v.id = f.object AND v.kind != {NODE}
            WHERE f.subject = ?1 AND f.relation = (SELECT id FROM relations WHERE key = 'name')""",
            (node,),
        ).fetchone()
        self._db.execute(
            f"UPDATE nodes SET name = ?, name_rank = ? WHERE id = ? AND name_rank >= {PROPERTY_RANK}",
            (name or name_from_id(id), PROPERTY_RANK if name else ID_RANK, node),
        )

    def _index_node(self, node: int, aliases: str) -> None:
        texts = self._db.execute(
            f"""SELECT v.text, {ALIAS} FROM facts f CROSS JOIN terms v ON v.id = f.object AND v.kind != {NODE}
            WHERE f.subject = ?1 AND f.relation IN (SELECT value FROM json_each(?2))
            UNION ALL SELECT name, {NAME} FROM nodes WHERE id = ?1""",
            (node, aliases),
        )
        self._index(node, dict(texts))

    def _index_literal(self, literal: int) -> None:
        texts = self._db.execute(
            f"SELECT v.text, {LITERAL} FROM terms v WHERE v.id = ? AND {IS_MORE_THAN_A_NAME}", (literal,)
        )
        self._index(literal, dict(texts))

    def _index(self, term: int, wanted: dict[str, int]) -> None:
        """Make the texts by which a term is found equal to `wanted`, which gives the role of each."""
        db = self._db
        held = db.execute("SELECT id, role, text, key FROM texts WHERE term = ?", (term,)).fetchall()
        for row, role, text, key in held:
            if wanted.get(text) == role:
                del wanted[text]
            else:
                update_words(db, [(row, role, key)], -1)
                db.execute("DELETE FROM texts WHERE id = ?", (row,))
        self._add([(term, role, text) for text, role in wanted.items()])

    def _add(self, texts: list[tuple[int, int, str]]) -> None:
        """Index (term, role, text) rows, which are all literals or all names."""
        rows = []
        for term, role, text in texts:
            key = index_key(text)
            added = self._db.execute(
                "INSERT INTO texts VALUES (NULL, ?, ?, ?, ?, ?)", (term, role, text, key, key_hash(key))
            )
            rows.append((added.lastrowid or 0, role, key))
        if rows:
            update_words(self._db, rows, +1)
