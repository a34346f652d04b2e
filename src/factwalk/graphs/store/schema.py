"""The stored format, as a list of migrations. A released migration is never edited: add another."""

import sqlite3

from factwalk.files.migrations import Migrations
from factwalk.graphs.store.run_tables import RUN_TABLES, WAITS_AND_TRACES
from factwalk.graphs.terms import Kind

APPLICATION_ID = int.from_bytes(b"fwlk", "big")

# terms.kind
NODE = 0
KIND_CODES = {Kind.TEXT: 1, Kind.NUMBER: 2, Kind.DATE: 3, Kind.BOOLEAN: 4}
KINDS = {code: kind for kind, code in KIND_CODES.items()}
TEXT, NUMBER = KIND_CODES[Kind.TEXT], KIND_CODES[Kind.NUMBER]

# texts.role
LITERAL, NAME, ALIAS = 0, 1, 2

# The row of the node whose id is {0}.
NODE_ROW = f"""SELECT id FROM terms CROSS JOIN nodes USING (id)
    WHERE text = {{0}} AND kind = {NODE} AND scoped_id IS NULL
    UNION ALL SELECT id FROM nodes WHERE scoped_id = {{0}}"""

# Adds to a relation's edges, properties and undirected edges. The last parameter is its row.
ADD_TO_COUNTS = """UPDATE relations
    SET edges = edges + ?, properties = properties + ?, undirected = undirected + ? WHERE id = ?"""


# What the sources said. Nothing here can be computed from the rest.
_STATED = """
CREATE TABLE sources (id INTEGER PRIMARY KEY, name TEXT NOT NULL, digest TEXT NOT NULL UNIQUE);
CREATE TABLE scopes (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE);
CREATE TABLE tags (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE);
CREATE TABLE name_properties (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE);
CREATE TABLE terms (
    id INTEGER PRIMARY KEY,
    text TEXT NOT NULL,      -- a literal's spelling, or a node's id in its source
    kind INTEGER NOT NULL,
    scope INTEGER NOT NULL,  -- 0 unless the id is local to an import
    magnitude REAL
);
-- An index of its own, unlike a constraint, can be built after a large import.
CREATE UNIQUE INDEX terms_by_text ON terms (text, kind, scope);
CREATE INDEX terms_by_magnitude ON terms (magnitude) WHERE magnitude IS NOT NULL;
CREATE TABLE declarations (
    node INTEGER, source INTEGER, type TEXT, position INTEGER NOT NULL, line INTEGER NOT NULL,
    PRIMARY KEY (node, source, type)
) WITHOUT ROWID;
CREATE TABLE qualifier_sets (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE);
CREATE TABLE qualifiers (
    qualifier_set INTEGER, key TEXT, value INTEGER, PRIMARY KEY (qualifier_set, key, value)
) WITHOUT ROWID;
CREATE TABLE facts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    subject INTEGER NOT NULL,
    relation INTEGER NOT NULL,
    object INTEGER NOT NULL,
    qualifier_set INTEGER NOT NULL,  -- 0 for none
    undirected INTEGER NOT NULL
);
CREATE UNIQUE INDEX facts_by_subject ON facts (subject, relation, object, qualifier_set);
CREATE INDEX facts_by_object ON facts (object, relation, subject);
CREATE TABLE origins (
    fact INTEGER, source INTEGER, line INTEGER,
    tag INTEGER,  -- the language or datatype that this source gave the literal, 0 for none
    quote TEXT DEFAULT '',
    unit TEXT DEFAULT '',
    PRIMARY KEY (fact, source, line, tag, quote, unit)
) WITHOUT ROWID
"""

# What is worked out from the above when a write ends.
_DERIVED = """
CREATE TABLE relations (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL DEFAULT '',
    aliases TEXT NOT NULL DEFAULT '[]',
    edges INTEGER NOT NULL DEFAULT 0,
    properties INTEGER NOT NULL DEFAULT 0,
    undirected INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE nodes (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    name_rank INTEGER NOT NULL,  -- a name gives way only to one of lower rank
    scoped_id TEXT               -- shown instead of a local id that another node holds
);
CREATE UNIQUE INDEX nodes_by_scoped_id ON nodes (scoped_id) WHERE scoped_id IS NOT NULL;
CREATE TABLE node_types (
    node INTEGER, type TEXT, position INTEGER NOT NULL, PRIMARY KEY (node, type)
) WITHOUT ROWID;
CREATE INDEX nodes_by_type ON node_types (type, node);
CREATE TABLE types (name TEXT PRIMARY KEY, nodes INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE texts (
    id INTEGER PRIMARY KEY, term INTEGER NOT NULL, role INTEGER NOT NULL,
    text TEXT NOT NULL, key TEXT NOT NULL, key_hash INTEGER NOT NULL
);
CREATE INDEX texts_by_term ON texts (term);
CREATE INDEX texts_by_key ON texts (key_hash, role);
CREATE VIRTUAL TABLE name_index USING fts5(key, content='', tokenize='ascii');
CREATE VIRTUAL TABLE literal_index USING fts5(key, content='', tokenize='ascii');
CREATE TABLE words (
    word TEXT PRIMARY KEY, names INTEGER NOT NULL, literals INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX spellings ON words (length(word)) WHERE word NOT GLOB '*[0-9]*'
"""


# Where each source was imported from, so that a later version of the file can take its place.
_LOCATIONS = """
CREATE TABLE locations (
    path BLOB,
    source INTEGER,
    nearby BLOB NOT NULL,    -- the path from the store's folder, which holds when both move
    batch INTEGER NOT NULL,  -- shared by files that were imported together
    PRIMARY KEY (path, source)
) WITHOUT ROWID;
-- How the file at each path was read. Only its reader knows what a recipe means.
CREATE TABLE recipes (path BLOB PRIMARY KEY, recipe TEXT NOT NULL) WITHOUT ROWID
"""


_CATALOGUE = """
CREATE TABLE tables (
    source INTEGER PRIMARY KEY,
    entry TEXT NOT NULL,
    cells BLOB  -- a copy to link later imports with, which only its reader understands
);
CREATE TABLE kept_sources (source INTEGER PRIMARY KEY);
CREATE TABLE last_import (files TEXT NOT NULL, state TEXT NOT NULL, was_empty INTEGER NOT NULL)
"""


def run_script(db: sqlite3.Connection, script: str) -> None:
    """Like `executescript`, which would commit the open transaction first."""
    for statement in script.split(";\n"):
        db.execute(statement)


def create_tables(db: sqlite3.Connection) -> None:
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    for script in (_STATED, _DERIVED, _LOCATIONS, RUN_TABLES):
        run_script(db, script)


def add_catalogue(db: sqlite3.Connection) -> None:
    run_script(db, _CATALOGUE)
    run_script(db, WAITS_AND_TRACES)


# Formats 1 and 2 were never released.
MIGRATIONS: Migrations = {3: create_tables, 4: add_catalogue}
