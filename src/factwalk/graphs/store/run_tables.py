"""The bookkeeping of a run of tasks. None of it shows as facts."""

import sqlite3

from factwalk.files.migrations import format_version

# A source's digest starts with this when units of work wrote it, not a file.
RUN_SOURCE = "run:"

RUN_TABLES = """
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE run_tasks (
    position INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE,
    done INTEGER NOT NULL, failed INTEGER NOT NULL, usage TEXT NOT NULL
);
CREATE TABLE units (
    id INTEGER PRIMARY KEY, task TEXT NOT NULL, key TEXT NOT NULL,
    attempts INTEGER NOT NULL, usage TEXT NOT NULL, source TEXT NOT NULL,
    error TEXT,  -- NULL unless it failed
    input TEXT,  -- kept to try it again
    UNIQUE (task, key)
);
CREATE INDEX failed_units ON units (task, id) WHERE error IS NOT NULL;
CREATE INDEX units_by_source ON units (source) WHERE source != '';
CREATE TABLE unit_nodes (
    node INTEGER, type TEXT, source INTEGER, unit TEXT, PRIMARY KEY (node, type, source, unit)
) WITHOUT ROWID;
CREATE INDEX unit_nodes_by_unit ON unit_nodes (unit);
CREATE INDEX unit_nodes_by_source ON unit_nodes (source);
CREATE TABLE claims (  -- every value that a unit has set, whether or not it prevailed
    node INTEGER NOT NULL, key TEXT NOT NULL,
    rank INTEGER NOT NULL, position INTEGER NOT NULL, unit TEXT NOT NULL,
    source INTEGER NOT NULL, quote TEXT NOT NULL, digest INTEGER NOT NULL, value TEXT NOT NULL
);
CREATE INDEX claims_by_strength ON claims (node, key, rank, position, unit);
CREATE INDEX claims_by_value ON claims (node, digest);
CREATE INDEX claims_by_unit ON claims (unit);
CREATE INDEX claims_by_source ON claims (source);
CREATE TABLE notes (node INTEGER NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (node, key));
CREATE INDEX notes_by_value ON notes (key, substr(value, 1, 64));
CREATE INDEX origins_by_unit ON origins (unit) WHERE unit != '';
CREATE INDEX unit_origins_by_source ON origins (source) WHERE unit != ''
"""

# Part of format 4. `made` is a unit's place in the order in which the run made them.
WAITS_AND_TRACES = """
ALTER TABLE units ADD COLUMN made INTEGER NOT NULL DEFAULT 0;
ALTER TABLE claims ADD COLUMN made INTEGER NOT NULL DEFAULT 0;
DROP INDEX claims_by_strength;
CREATE INDEX claims_by_strength ON claims (node, key, rank, position, made, unit);
CREATE TABLE waits (  -- units that need a person's reply
    id INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT NOT NULL, key TEXT NOT NULL,
    question TEXT NOT NULL, schema TEXT NOT NULL,
    job TEXT NOT NULL,  -- what it takes to go on
    reply TEXT,
    UNIQUE (task, key)
);
CREATE TABLE calls (id INTEGER PRIMARY KEY, task TEXT NOT NULL, key TEXT NOT NULL, call TEXT NOT NULL);
CREATE INDEX calls_by_unit ON calls (task, key);
DROP INDEX unit_nodes_by_unit;
DROP INDEX unit_nodes_by_source;
DROP INDEX claims_by_unit;
DROP INDEX claims_by_source;
DROP INDEX origins_by_unit;
DROP INDEX unit_origins_by_source
"""

# Most runs never retire anything, so these are made when one first does.
RETIRING_INDEXES = """
CREATE INDEX IF NOT EXISTS unit_nodes_by_unit ON unit_nodes (unit);
CREATE INDEX IF NOT EXISTS unit_nodes_by_source ON unit_nodes (source);
CREATE INDEX IF NOT EXISTS claims_by_unit ON claims (unit);
CREATE INDEX IF NOT EXISTS claims_by_source ON claims (source);
CREATE INDEX IF NOT EXISTS origins_by_unit ON origins (unit) WHERE unit != '';
CREATE INDEX IF NOT EXISTS unit_origins_by_source ON origins (source) WHERE unit != ''
"""


def has_waits_and_traces(db: sqlite3.Connection) -> bool:
    """A read-only store of format 3 is read as it is."""
    return format_version(db) >= 4
