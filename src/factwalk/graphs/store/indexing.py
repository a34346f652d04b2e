"""Keeps the search index in step with the nodes in the temporary table `changed`."""

import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from factwalk.graphs.store.schema import ALIAS, LITERAL, NAME, NODE, TEXT, run_script
from factwalk.graphs.store.vocabulary import Vocabulary
from factwalk.text import fold, printable, search_key

_TEXTS_AT_ONCE = 50_000
_CHARACTERS_AT_ONCE = 5_000_000
_WANTED = """CREATE TEMP TABLE IF NOT EXISTS wanted (
    term INT, text TEXT, role INT, PRIMARY KEY (term, text)) WITHOUT ROWID"""
CHANGED_LITERALS = "CREATE TEMP TABLE IF NOT EXISTS changed_literals (term INTEGER PRIMARY KEY)"


def index_key(text: str) -> str:
    """Texts with the same key match exactly. One without words, such as "!!!", is its own key."""
    return search_key(text) or printable(fold(text).strip())


def key_hash(key: str) -> int:
    return zlib.crc32(key.encode())


def index_changes(db: sqlite3.Connection) -> None:
    run_script(db, f"{_WANTED};\n{CHANGED_LITERALS}")
    db.execute(f"INSERT INTO wanted SELECT id, name, {NAME} FROM nodes WHERE id IN changed")
    db.execute(
        f"""INSERT OR IGNORE INTO wanted SELECT c.term, v.text, {ALIAS} FROM changed c
        CROSS JOIN facts f ON f.subject = c.term AND f.relation IN (SELECT value FROM json_each(?))
        CROSS JOIN terms v ON v.id = f.object AND v.kind != {NODE}""",
        (Vocabulary(db).aliases(),),
    )
    _apply(db, "changed")

    db.execute(
        f"""INSERT OR IGNORE INTO changed_literals SELECT v.id FROM changed c
        CROSS JOIN facts f ON f.subject = c.term
            AND +f.relation IN (SELECT id FROM relations WHERE properties)
        CROSS JOIN terms v ON v.id = f.object AND v.kind = {TEXT}"""
    )
    # A literal that only ever names its own subject is found as that node instead.
    db.execute(
        f"""INSERT INTO wanted SELECT v.id, v.text, {LITERAL} FROM changed_literals c
        CROSS JOIN terms v ON v.id = c.term AND v.kind = {TEXT} WHERE EXISTS (
            SELECT 1 FROM facts f WHERE f.object = v.id
            AND NOT EXISTS (SELECT 1 FROM texts x WHERE x.term = f.subject AND x.text = v.text))"""
    )
    _apply(db, "changed_literals")


def index_texts(db: sqlite3.Connection, texts: Iterable[tuple[int, str, int]]) -> None:
    """Index (term, text, role) rows in a store that holds nothing else, to search texts from elsewhere."""
    run_script(db, f"{_WANTED};\nCREATE TEMP TABLE IF NOT EXISTS changed (term INTEGER PRIMARY KEY)")
    for _, group in groupby(sorted(texts, key=lambda row: row[2] == LITERAL), lambda row: row[2] == LITERAL):
        db.executemany("INSERT OR IGNORE INTO wanted VALUES (?, ?, ?)", group)
        _apply(db, "changed")


def _apply(db: sqlite3.Connection, terms: str) -> None:
    """Make the texts of the terms in that table equal to those in `wanted`, and empty `wanted`."""
    stale = f"""FROM texts AS x WHERE term IN {terms} AND NOT EXISTS (
        SELECT 1 FROM wanted w WHERE w.term = x.term AND w.text = x.text AND w.role = x.role)"""
    for rows in _chunks(db.execute(f"SELECT id, role, key {stale}")):
        _update_words(db, rows, -1)
    db.execute(f"DELETE {stale}")
    db.execute(
        f"DELETE FROM wanted WHERE (term, text) IN (SELECT term, text FROM texts WHERE term IN {terms})"
    )
    last = db.execute("SELECT coalesce(max(id), 0) FROM texts").fetchone()[0]
    for rows in _chunks(db.execute("SELECT term, role, text FROM wanted")):
        texts = [
            (row, term, role, text, key := index_key(text), key_hash(key))
            for row, (term, role, text) in enumerate(rows, last + 1)
        ]
        last += len(texts)
        db.executemany("INSERT INTO texts VALUES (?, ?, ?, ?, ?, ?)", texts)
        _update_words(db, [(row, role, key) for row, _, role, _, key, _ in texts], +1)
    db.execute("DELETE FROM wanted")


def _chunks(rows: sqlite3.Cursor) -> Iterator[list[Any]]:
    """Rows that end in a text, in lists of bounded size."""
    chunk, characters = [], 0
    for row in rows:
        chunk.append(row)
        characters += len(row[-1])
        if len(chunk) >= _TEXTS_AT_ONCE or characters >= _CHARACTERS_AT_ONCE:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def _update_words(db: sqlite3.Connection, texts: list[tuple[int, int, str]], sign: int) -> None:
    """Add (id, role, key) rows, which are all literals or all names, to the word indexes, or remove them."""
    literal = texts[0][1] == LITERAL
    index = "literal_index" if literal else "name_index"
    command = "NULL" if sign > 0 else "'delete'"
    db.executemany(
        f"INSERT INTO {index} ({index}, rowid, key) VALUES ({command}, ?, ?)",
        [(row, key) for row, _, key in texts],
    )
    counts = Counter(word for _, _, key in texts for word in set(key.split()))
    db.executemany(
        """INSERT INTO words VALUES (?, ?, ?) ON CONFLICT (word)
        DO UPDATE SET names = names + excluded.names, literals = literals + excluded.literals""",
        [(word, 0, sign * n) if literal else (word, sign * n, 0) for word, n in sorted(counts.items())],
    )
    if sign < 0:
        db.executemany("DELETE FROM words WHERE word = ? AND names + literals = 0", [(w,) for w in counts])
