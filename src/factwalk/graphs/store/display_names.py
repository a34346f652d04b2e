"""Ids, display names and types of the nodes in the temporary table `changed`, and names of relations."""

import json
import sqlite3
from functools import partial

from factwalk.graphs import vocabulary
from factwalk.graphs.store.bulk import interleaved, number, with_rows
from factwalk.graphs.store.relation_roles import LANGUAGE_RANK, RelationRoles
from factwalk.graphs.store.schema import NODE, TEXT, run_script
from factwalk.graphs.vocabulary import is_iri, last_part, name_from_id, unquoted

# nodes.name_rank. Chosen properties rank below zero, the latest lowest.
_LABEL_RANK, PROPERTY_RANK, _OTHER_RANK, ID_RANK = 0, 1000, 1500, 2000

FOREIGN_LABELS = range(_LABEL_RANK + 40, _LABEL_RANK + 50)  # ten times the worst `LANGUAGE_RANK`
# The literal values, as `v`, that the changed nodes have under :relation.
_VALUES = f"""changed c CROSS JOIN facts f ON f.subject = c.term AND f.relation = :relation
    CROSS JOIN terms v ON v.id = f.object AND v.kind != {NODE} AND trim(v.text) != ''"""

# The nodes that have lost the fact that named them.
_UNNAMED = "CREATE TEMP TABLE IF NOT EXISTS unnamed (term INTEGER PRIMARY KEY)"
_NODES_AT_ONCE = 20_000

_UNQUOTED = """CASE WHEN {0} GLOB '"?*"' THEN substr({0}, 2, length({0}) - 2) ELSE {0} END"""
_FIRST_TYPE = "coalesce((SELECT type FROM node_types WHERE node = c.term ORDER BY position LIMIT 1), '')"


def describe_changes(
    db: sqlite3.Connection, last_term: int, last_fact: int, name_property: str | None
) -> None:
    """Later terms and facts than these are new. Nodes that change as a consequence join `changed`."""
    db.execute(_UNNAMED)
    _add_nodes(db, last_term)
    _settle_ids(db, last_term)
    relations = RelationRoles(db)
    labels = relations.keyed(vocabulary.LABELS)
    for position, label in enumerate(labels):
        _name_by(db, label, f"{_LABEL_RANK + position} + 10 * {LANGUAGE_RANK}")
    _name_relations(db, relations)
    relations = RelationRoles(db)
    _name_by_choice(db, relations, name_property)
    # Properties are judged type by type, and then the names of classes become types.
    _assign_types(db, relations)
    for position, name in enumerate(vocabulary.NAME_PROPERTIES):
        for relation in (row for row in relations.called([name]) if row not in labels):
            _name_where_telling(
                db, relation, last_fact, PROPERTY_RANK + 10 * position, strict=name == "label"
            )
    _name_by_other_properties(db, relations, last_fact)
    if classifiers := relations.keyed(vocabulary.INSTANCE_OF):
        db.execute(
            """INSERT OR IGNORE INTO changed SELECT f.subject FROM changed c CROSS JOIN facts f
            ON f.object = c.term AND f.relation IN (SELECT value FROM json_each(?))""",
            (json.dumps(classifiers),),
        )
        _assign_types(db, relations)
    run_script(
        db, "DELETE FROM types;\nINSERT INTO types SELECT type, count(*) FROM node_types GROUP BY type"
    )


def forget_names(db: sqlite3.Connection, facts: str) -> None:
    """The nodes named by the facts in that table of ids are named anew. Call it before they are deleted."""
    db.execute(_UNNAMED)
    db.execute(
        f"""INSERT OR IGNORE INTO unnamed SELECT n.id FROM facts f CROSS JOIN nodes n ON n.id = f.subject
        CROSS JOIN terms v ON v.id = f.object AND v.kind != {NODE} AND v.text = n.name
        WHERE f.id IN {facts}"""
    )
    db.executemany(
        f"UPDATE nodes SET name = ?, name_rank = {ID_RANK} WHERE id = ?",
        ((name_from_id(id), row) for row, id in db.execute("SELECT id, text FROM terms WHERE id IN unnamed")),
    )


def _add_nodes(db: sqlite3.Connection, last_term: int) -> None:
    added = f"FROM terms NOT INDEXED WHERE id > ? AND kind = {NODE}"
    # Most ids are their own name, and never have to leave the database.
    is_plain = """instr(text, ':') = 0 AND text NOT GLOB '"*'"""
    db.execute(f"INSERT INTO nodes SELECT id, text, {ID_RANK}, NULL {added} AND {is_plain}", (last_term,))
    new = db.execute(f"SELECT id, text {added} AND NOT ({is_plain})", (last_term,))
    while page := new.fetchmany(_NODES_AT_ONCE):
        rows, ids = zip(*page, strict=True)
        values = interleaved(rows, list(map(name_from_id, ids)))
        with_rows(db, "INSERT OR FAIL INTO nodes VALUES {rows}", f"(?,?,{ID_RANK},NULL)", values)
    db.execute("INSERT OR IGNORE INTO changed SELECT id FROM nodes WHERE id > ?", (last_term,))


def _settle_ids(db: sqlite3.Connection, last_term: int) -> None:
    """A contested id goes to the global node, else to the oldest. The others get their scope in front."""
    scopes = f"SELECT min(scope) != max(scope) FROM terms NOT INDEXED WHERE kind = {NODE}"
    if not number(db, "SELECT count(*) FROM scopes") or not (last_term or number(db, scopes)):
        return
    db.execute(
        f"""CREATE TEMP TABLE displaced AS
        SELECT loser.id, (SELECT key FROM scopes WHERE id = loser.scope) || ':' || loser.text AS scoped_id
        FROM terms loser CROSS JOIN nodes n ON n.id = loser.id AND n.scoped_id IS NULL WHERE loser.id IN (
            SELECT id FROM terms new WHERE id > :last AND scope != 0 AND EXISTS (
                SELECT 1 FROM terms old CROSS JOIN nodes holder ON holder.id = old.id
                    AND holder.scoped_id IS NULL
                WHERE old.text = new.text AND old.kind = {NODE} AND old.id < new.id)
            UNION ALL SELECT local.id FROM terms new
            CROSS JOIN terms local ON local.text = new.text AND local.kind = {NODE} AND local.scope > 0
            WHERE new.id > :last AND new.kind = {NODE} AND new.scope = 0)
        UNION SELECT n.id, n.scoped_id FROM terms new CROSS JOIN nodes n ON n.scoped_id = new.text
        WHERE new.id > :last AND new.kind = {NODE}""",
        {"last": last_term},
    )
    taken = f"""SELECT 1 FROM terms WHERE text = :id AND kind = {NODE}
        UNION ALL SELECT 1 FROM nodes WHERE scoped_id = :id"""
    for node, scoped_id in db.execute("SELECT id, scoped_id FROM displaced"):
        while db.execute(taken, {"id": scoped_id}).fetchall():
            scoped_id += "~"
        db.execute("UPDATE nodes SET scoped_id = ? WHERE id = ?", (scoped_id, node))


def _name_by(db: sqlite3.Connection, relation: int, rank: str, only: str = "1", **parameters: str) -> None:
    """Name each changed node by its best value under `relation`, unless it has a better name."""
    db.execute(
        f"""UPDATE nodes SET name = best.text, name_rank = best.rank FROM (
            SELECT c.term, v.text, min(({rank}) * (1 << 40) + f.id) >> 40 AS rank
            FROM {_VALUES} WHERE {only} GROUP BY c.term
        ) AS best WHERE nodes.id = best.term AND best.rank < nodes.name_rank""",
        {"relation": relation, **parameters},
    )


def _name_by_choice(db: sqlite3.Connection, relations: RelationRoles, name_property: str | None) -> None:
    if name_property is not None:
        db.execute(
            """INSERT OR IGNORE INTO changed
            SELECT subject FROM facts WHERE relation IN (SELECT value FROM json_each(?))""",
            (json.dumps(relations.required(name_property)),),
        )
        db.execute("INSERT OR REPLACE INTO name_properties (key) VALUES (?)", (name_property,))
    for turn, key in db.execute("SELECT id, key FROM name_properties ORDER BY id DESC").fetchall():
        for relation in relations.chosen(key):
            _name_by(db, relation, f"{-10 * turn} + {LANGUAGE_RANK}")


def _name_by_other_properties(db: sqlite3.Connection, relations: RelationRoles, last_fact: int) -> None:
    """A node whose id is no name takes one from a property such as `entity_name`. Tables choose their own."""
    nameless = f"""EXISTS (SELECT 1 FROM nodes n CROSS JOIN terms t USING (id)
        WHERE n.id = c.term AND n.name_rank = {ID_RANK} AND (t.scope != 0 OR t.text GLOB '*[0-9]*'))
        AND NOT EXISTS (SELECT 1 FROM declarations CROSS JOIN tables USING (source) WHERE node = c.term)"""
    found = relations.naming_otherwise()
    if found and number(db, f"SELECT 1 FROM changed c WHERE {nameless} LIMIT 1"):
        for relation in found:
            _name_where_telling(
                db, relation, last_fact, _OTHER_RANK, strict=True, among=f"v.kind = {TEXT} AND {nameless}"
            )


def _name_where_telling(
    db: sqlite3.Connection, relation: int, last_fact: int, rank: int, *, strict: bool, among: str = "1"
) -> None:
    """Use a property for the types whose nodes it tells apart. `strict` suits one that may hold a type."""
    telling = partial(vocabulary.tells_apart, strict=strict)
    # What an earlier import judged stays judged.
    new = f"(f.id > {last_fact} OR +c.term IN unnamed) AND {among}"
    groups = db.execute(
        f"""SELECT {_FIRST_TYPE} AS type, count(DISTINCT c.term), count(DISTINCT v.id) FROM {_VALUES}
        WHERE {new} GROUP BY type""",
        {"relation": relation},
    ).fetchall()
    types = [type for type, nodes, values in groups if telling(nodes, values)]
    # One or two nodes cannot show that a value is a type, so the whole import speaks for them.
    if strict and (few := {type for type, nodes, _ in groups if nodes <= 2}):
        overall = f"SELECT count(DISTINCT c.term), count(DISTINCT v.id) FROM {_VALUES} WHERE {new}"
        if not telling(*db.execute(overall, {"relation": relation}).fetchone()):
            types = [type for type in types if type not in few]
    only = new
    if len(types) < len(groups):
        only += f" AND {_FIRST_TYPE} IN (SELECT value FROM json_each(:types))"
    if strict:
        only += (
            " AND NOT EXISTS (SELECT 1 FROM node_types WHERE node = c.term AND lower(type) = lower(v.text))"
        )
    _name_by(db, relation, f"{rank} + {LANGUAGE_RANK}", only, types=json.dumps(types))


def _assign_types(db: sqlite3.Connection, relations: RelationRoles) -> None:
    db.execute("DELETE FROM node_types WHERE node IN changed")
    db.execute(
        f"""INSERT OR IGNORE INTO node_types SELECT d.node, {_UNQUOTED.format("d.type")}, d.position
        FROM changed c CROSS JOIN declarations d ON d.node = c.term WHERE d.type != ''"""
    )
    for relation in relations.keyed(vocabulary.INSTANCE_OF):
        db.execute(
            """INSERT OR IGNORE INTO node_types SELECT c.term, class.name, 1000 + f.id
            FROM changed c CROSS JOIN facts f ON f.subject = c.term AND f.relation = ?
            CROSS JOIN nodes class ON class.id = f.object""",
            (relation,),
        )
    for relation in relations.called(vocabulary.TYPE_PROPERTIES, iris=False):
        db.execute(
            f"""INSERT OR IGNORE INTO node_types
            SELECT c.term, {_UNQUOTED.format("v.text")}, f.id FROM {_VALUES}
            WHERE v.kind = {TEXT} AND v.text != '""'
            AND NOT EXISTS (SELECT 1 FROM node_types WHERE node = c.term)""",
            {"relation": relation},
        )


def _name_relations(db: sqlite3.Connection, relations: RelationRoles) -> None:
    claims = json.dumps(relations.keyed([vocabulary.DIRECT_CLAIM]))
    alternatives = json.dumps(relations.keyed(vocabulary.ALTERNATIVE_LABELS))
    for row, key in db.execute("SELECT id, key FROM relations").fetchall():
        name, aliases = unquoted(last_part(key)), []
        if is_iri(key):
            # The predicate itself, and the Wikibase property that it is the direct claim of.
            describers = db.execute(
                f"""WITH predicate AS (SELECT id FROM terms WHERE text = ? AND kind = {NODE} AND scope = 0)
                SELECT id, name, name_rank FROM nodes WHERE id IN (
                    SELECT id FROM predicate UNION SELECT subject FROM facts
                    WHERE object IN predicate AND relation IN (SELECT value FROM json_each(?)))
                ORDER BY name_rank, id""",
                (key, claims),
            ).fetchall()
            name = next((label for _, label, rank in describers if rank < ID_RANK), name)
            aliases = [alias for node, _, _ in describers for alias in _values(db, node, alternatives)]
            aliases += vocabulary.USUAL_WORDINGS.get(key, ())
        db.execute(
            "UPDATE relations SET name = ?, aliases = ? WHERE id = ?",
            (name, json.dumps(list(dict.fromkeys(aliases))), row),
        )


def _values(db: sqlite3.Connection, node: int, relations: str) -> list[str]:
    rows = db.execute(
        f"""SELECT v.text FROM facts f CROSS JOIN terms v ON v.id = f.object AND v.kind != {NODE}
        WHERE f.subject = ? AND f.relation IN (SELECT value FROM json_each(?))
        ORDER BY {LANGUAGE_RANK}, f.id""",
        (node, relations),
    )
    return [text for (text,) in rows]
