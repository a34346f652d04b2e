"""Takes sources out of a store, with whatever only they said.

The nodes that this affects join the temporary table `changed`, from which the derived tables catch up.
"""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from factwalk.graphs.store.bulk import number
from factwalk.graphs.store.display_names import forget_names
from factwalk.graphs.store.schema import ADD_TO_COUNTS, NODE, run_script
from factwalk.graphs.store.search_index import CHANGED_LITERALS

_SCRATCH = f"""
CREATE TEMP TABLE going (source INTEGER PRIMARY KEY);
CREATE TEMP TABLE doomed (fact INTEGER PRIMARY KEY);
CREATE TEMP TABLE touched (term INTEGER PRIMARY KEY);
CREATE TEMP TABLE touched_sets (id INTEGER PRIMARY KEY);
CREATE TEMP TABLE heirs (old INTEGER PRIMARY KEY, new INTEGER NOT NULL);
{CHANGED_LITERALS}
"""

_UNSAY = """
INSERT OR IGNORE INTO doomed SELECT fact FROM origins WHERE source IN going;
DELETE FROM origins WHERE fact IN doomed AND source IN going;
INSERT OR IGNORE INTO touched SELECT node FROM declarations WHERE source IN going;
DELETE FROM declarations WHERE node IN touched AND source IN going;
DELETE FROM kept_sources WHERE source IN going;
DELETE FROM tables WHERE source IN going;
DELETE FROM locations WHERE source IN going;
DELETE FROM recipes WHERE path NOT IN (SELECT path FROM locations);
DELETE FROM sources WHERE id IN going;
INSERT OR IGNORE INTO touched SELECT subject FROM facts WHERE id IN doomed;
DELETE FROM doomed WHERE EXISTS (SELECT 1 FROM origins WHERE fact = doomed.fact)
"""

# An heir's facts are stated again with the heir at their end, and the old ones go.
_INHERIT = """
CREATE TEMP TABLE moved AS SELECT f.id, coalesce(s.new, f.subject) AS subject, f.relation,
    coalesce(o.new, f.object) AS object, f.qualifier_set, f.undirected
FROM facts f LEFT JOIN heirs s ON s.old = f.subject LEFT JOIN heirs o ON o.old = f.object WHERE f.id IN (
    SELECT id FROM facts WHERE subject IN (SELECT old FROM heirs)
    UNION SELECT id FROM facts WHERE object IN (SELECT old FROM heirs));
INSERT OR IGNORE INTO facts SELECT NULL, subject, relation, object, qualifier_set, undirected FROM moved;
INSERT OR IGNORE INTO origins SELECT f.id, o.source, o.line, o.tag, o.quote, o.unit
FROM moved m CROSS JOIN facts f USING (subject, relation, object, qualifier_set)
CROSS JOIN origins o ON o.fact = m.id;
INSERT INTO doomed SELECT id FROM moved;
DELETE FROM origins WHERE fact IN doomed
"""

_DELETE_FACTS = """
INSERT OR IGNORE INTO touched SELECT subject FROM facts WHERE id IN doomed;
INSERT OR IGNORE INTO touched SELECT object FROM facts WHERE id IN doomed;
INSERT OR IGNORE INTO touched_sets SELECT qualifier_set FROM facts WHERE id IN doomed AND qualifier_set;
DELETE FROM facts WHERE id IN doomed;
DELETE FROM doomed
"""

_DELETE_QUALIFIERS = """
DELETE FROM touched_sets WHERE id IN (SELECT qualifier_set FROM facts WHERE qualifier_set);
INSERT OR IGNORE INTO touched SELECT value FROM qualifiers WHERE qualifier_set IN touched_sets;
DELETE FROM qualifiers WHERE qualifier_set IN touched_sets;
DELETE FROM qualifier_sets WHERE id IN touched_sets
"""

_DELETE_TERMS = f"""
INSERT OR IGNORE INTO changed SELECT id FROM terms WHERE id IN touched AND kind = {NODE};
INSERT OR IGNORE INTO changed_literals SELECT id FROM terms WHERE id IN touched AND kind != {NODE};
DELETE FROM touched WHERE EXISTS (SELECT 1 FROM facts WHERE subject = term)
    OR EXISTS (SELECT 1 FROM facts WHERE object = term)
    OR EXISTS (SELECT 1 FROM declarations WHERE node = term)
    OR term IN (SELECT value FROM qualifiers);
DELETE FROM terms WHERE id IN touched;
DELETE FROM relations WHERE edges + properties = 0
"""


@dataclass(frozen=True)
class Removed:
    """The names of the sources that went, and what went with them."""

    sources: tuple[str, ...] = ()
    nodes: int = 0
    edges: int = 0
    properties: int = 0


def remove_sources(db: sqlite3.Connection, sources: Sequence[int], successors: Sequence[int] = ()) -> Removed:
    """Other sources' edges to a removed local node go to the node of `successors` that has the same id."""
    if not sources:
        return Removed()
    run_script(db, _SCRATCH)
    db.executemany("INSERT INTO going VALUES (?)", [(source,) for source in sources])
    names = tuple(name for (name,) in db.execute("SELECT name FROM sources WHERE id IN going"))
    scopes = _successive_scopes(db, successors)
    run_script(db, _UNSAY)
    edges, properties = _delete_facts(db)
    if scopes:
        _inherit(db, scopes)
    if number(db, "SELECT count(*) FROM touched_sets"):
        run_script(db, _DELETE_QUALIFIERS)
    run_script(db, _DELETE_TERMS)
    nodes = db.execute("DELETE FROM nodes WHERE id IN touched").rowcount
    return Removed(names, nodes, edges, properties)


def _successive_scopes(db: sqlite3.Connection, successors: Sequence[int]) -> dict[int, int]:
    """For each scope that is going, the new one that shares its ids: by the same name, else the same type."""
    pairs = db.execute(
        f"""SELECT old.scope, new.scope FROM declarations was
        CROSS JOIN terms old ON old.id = was.node AND old.scope != 0
        CROSS JOIN terms new ON new.text = old.text AND new.kind = {NODE} AND new.scope != 0
        CROSS JOIN declarations now ON now.node = new.id AND now.source IN (SELECT value FROM json_each(?))
        CROSS JOIN sources a ON a.id = was.source CROSS JOIN sources b ON b.id = now.source
        WHERE was.source IN going GROUP BY old.scope, new.scope
        ORDER BY max(a.name = b.name), max(was.type = now.type), count(*)""",
        (json.dumps(successors),),
    )
    # The best comes last, so that it wins.
    return {old: new for old, new in dict(pairs.fetchall()).items() if old != new}


def _inherit(db: sqlite3.Connection, scopes: dict[int, int]) -> None:
    db.executemany(
        f"""INSERT INTO heirs SELECT old.id, new.id FROM terms old
        CROSS JOIN terms new ON new.text = old.text AND new.kind = {NODE} AND new.scope = ?2
        WHERE old.scope = ?1 AND NOT EXISTS (SELECT 1 FROM declarations WHERE node = old.id)""",
        scopes.items(),
    )
    last = number(db, "SELECT max(id) FROM facts")
    run_script(db, _INHERIT)
    _count(db, f"f.id > {last}", +1)
    _delete_facts(db)


def _delete_facts(db: sqlite3.Connection) -> tuple[int, int]:
    counts = _count(db, "f.id IN doomed", -1)
    forget_names(db, "doomed")
    run_script(db, _DELETE_FACTS)
    return counts


def _count(db: sqlite3.Connection, facts: str, sign: int) -> tuple[int, int]:
    """Add the facts `f` that meet a condition to their relations' counts, or take them off."""
    counts = db.execute(
        f"""SELECT sum(t.kind = {NODE}), sum(t.kind != {NODE}), sum(f.undirected), f.relation
        FROM facts f NOT INDEXED CROSS JOIN terms t ON t.id = f.object WHERE {facts} GROUP BY f.relation"""
    ).fetchall()
    db.executemany(ADD_TO_COUNTS, [(*(sign * n for n in gains), relation) for *gains, relation in counts])
    return sum(row[0] for row in counts), sum(row[1] for row in counts)
