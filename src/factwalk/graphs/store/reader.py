"""One connection, and the translation between its rows and terms, relations and facts."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from factwalk.graphs.base import Offer, Origin
from factwalk.graphs.plans import Plan, SetPlan
from factwalk.graphs.store.bookkeeping import hidden_types
from factwalk.graphs.store.bulk import number
from factwalk.graphs.store.relation_roles import LANGUAGE_RANK, RelationRoles
from factwalk.graphs.store.schema import KIND_CODES, KINDS, NODE, NODE_ROW
from factwalk.graphs.terms import Fact, Literal, Node, Relation, Term

_CACHED_TERMS = 50_000
_CACHED_PLANS = 2_000
_CACHED_OFFERS = 500
_ORIGINS = 10


class StoreReader:
    """Remembers what it has read until the store changes. One thread uses it at a time."""

    def __init__(self, db: sqlite3.Connection, name_property: str | None) -> None:
        self.db = db
        self._name_property = name_property
        self._version: int | None = None
        self._terms: dict[int, Term] = {}
        self._hidden: list[str] | None = None
        self.relations: dict[int, Relation] = {}
        self.relation_rows: dict[str, int] = {}
        self.undirected: set[int] = set()
        # The relations that override the stored names.
        self.naming: list[int] = []
        # The rows of each plan's members, or None where they are too many to hold.
        self.known_sets: dict[SetPlan, list[int] | None] = {}
        self.known_offers: dict[tuple[SetPlan, int], list[Offer]] = {}
        # Counts, totals and the like.
        self.known_values: dict[Plan, tuple[Literal, ...]] = {}
        # The vocabulary's words without digits, by length.
        self.spellings: dict[int, list[str]] = {}
        # How many samples of a relation's subjects were asked for, and once that is many, all the samples.
        self.samples_taken = 0
        self.first_subjects: dict[int, list[int]] = {}

    def begin(self) -> None:
        self.db.execute("BEGIN")
        self.db.execute("SELECT 1 FROM relations LIMIT 1").fetchall()
        version = number(self.db, "PRAGMA data_version")
        if version != self._version:
            self._reload()
            self._version = version

    def _reload(self) -> None:
        rows = self.rows("SELECT id, key, name, aliases, undirected = edges + properties FROM relations")
        self.relations = {
            row: Relation(key, name, tuple(json.loads(also))) for row, key, name, also, _ in rows
        }
        self.relation_rows = {relation.id: row for row, relation in self.relations.items()}
        self.undirected = {row[0] for row in rows if row[-1]}
        if self._name_property is not None:
            self.naming = RelationRoles(self.db).required(self._name_property)
        self._terms, self.known_sets, self.known_offers, self.spellings = {}, {}, {}, {}
        self.known_values, self._hidden, self.samples_taken, self.first_subjects = {}, None, 0, {}

    @property
    def hidden_types(self) -> list[str]:
        if self._hidden is None:
            self._hidden = hidden_types(self.db)
        return self._hidden

    def trim(self) -> None:
        """Bound the caches. Call it between queries."""
        if len(self._terms) > _CACHED_TERMS:
            self._terms.clear()
        if len(self.known_sets) > _CACHED_PLANS:
            self.known_sets.clear()
        if len(self.known_values) > _CACHED_PLANS:
            self.known_values.clear()
        if len(self.known_offers) > _CACHED_OFFERS:
            self.known_offers.clear()

    def rows(self, sql: str, parameters: Sequence[object] | dict[str, object] = ()) -> list[Any]:
        try:
            return self.db.execute(sql, parameters).fetchall()
        except UnicodeEncodeError:
            # Text with a lone surrogate cannot be stored, so nothing matches it.
            return []

    def column(self, sql: str, parameters: Sequence[object] | dict[str, object] = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, parameters)]

    def row_of(self, term: Term) -> int | None:
        if isinstance(term, Literal):
            sql = "SELECT id FROM terms WHERE text = ? AND kind = ? AND scope = 0"
            found = self.rows(sql, (term.text, KIND_CODES[term.kind]))
        else:
            found = self.rows(NODE_ROW.format("?1"), (term.id,))
        return found[0][0] if found else None

    def held(self, terms: Iterable[Term]) -> list[int]:
        """The rows of the nodes, and of the literals that end a fact, in order and each once."""
        return [
            row
            for term in dict.fromkeys(terms)
            if (row := self.row_of(term)) is not None
            and (isinstance(term, Node) or self.rows("SELECT 1 FROM facts WHERE object = ? LIMIT 1", (row,)))
        ]

    def terms(self, rows: Sequence[int]) -> list[Term]:
        if missing := list({row for row in rows if row not in self._terms}):
            self._load_terms(json.dumps(missing))
        return [self._terms[row] for row in rows]

    def nodes(self, rows: Sequence[int]) -> list[Node]:
        return [term for term in self.terms(rows) if isinstance(term, Node)]

    def _load_terms(self, rows: str) -> None:
        types = defaultdict(list)
        for node, type in self.rows(
            """SELECT node, t.type FROM json_each(?) j CROSS JOIN node_types t ON node = j.value
            ORDER BY position""",
            (rows,),
        ):
            types[node].append(type)
        names = self._chosen_names(rows) if self.naming else {}
        for row, kind, text, name in self.rows(
            """SELECT t.id, t.kind, coalesce(n.scoped_id, t.text), n.name
            FROM json_each(?) j CROSS JOIN terms t ON t.id = j.value LEFT JOIN nodes n ON n.id = t.id""",
            (rows,),
        ):
            self._terms[row] = (
                Node(text, names.get(row, name), tuple(types.get(row, ())))
                if kind == NODE
                else Literal(text, KINDS[kind])
            )

    def _chosen_names(self, rows: str) -> dict[int, str]:
        # The best value comes last, so that it wins.
        return dict(
            self.rows(
                f"""SELECT f.subject, v.text FROM json_each(?) j
                CROSS JOIN facts f ON f.subject = j.value AND f.relation IN (SELECT value FROM json_each(?))
                CROSS JOIN terms v ON v.id = f.object AND v.kind != {NODE} AND trim(v.text) != ''
                ORDER BY {LANGUAGE_RANK} DESC, f.id DESC""",
                (rows, json.dumps(self.naming)),
            )
        )

    def origins(self, fact: Fact) -> tuple[Origin, ...]:
        rows = self.rows(
            f"""SELECT DISTINCT s.name, o.line, o.quote FROM origins o CROSS JOIN sources s ON s.id = o.source
            WHERE o.fact = ? LIMIT {_ORIGINS}""",
            (fact.id,),
        )
        return tuple(map(Origin._make, rows))

    def qualifiers(self, sets: Iterable[int]) -> dict[int, tuple[tuple[str, Term], ...]]:
        rows = self.rows(
            "SELECT * FROM qualifiers WHERE qualifier_set IN (SELECT value FROM json_each(?))",
            (json.dumps(list(set(sets))),),
        )
        self.terms([row[2] for row in rows])
        terms, found = self._terms, defaultdict(list)
        for qualifier_set, key, value in sorted(rows, key=lambda row: (row[1], str(terms[row[2]]))):
            found[qualifier_set].append((key, terms[value]))
        return {qualifier_set: tuple(pairs) for qualifier_set, pairs in found.items()}

    def facts(self, ids: Sequence[int]) -> list[Fact]:
        rows = self.rows(
            """SELECT f.id, subject, relation, object, qualifier_set
            FROM json_each(?) j CROSS JOIN facts f ON f.id = j.value""",
            (json.dumps(ids),),
        )
        self.terms([row[1] for row in rows] + [row[3] for row in rows])
        terms, qualifiers = self._terms, self.qualifiers(row[4] for row in rows)
        return [
            Fact(node, self.relations[relation], terms[end], qualifiers.get(qualifier_set, ()), str(id))
            for id, subject, relation, end, qualifier_set in rows
            if isinstance(node := terms[subject], Node)
        ]
