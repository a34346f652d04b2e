"""Keeps the search index in step with the nodes in the temporary table `changed`."""

import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import Any

from factwalk.graphs.store.bulk import DeferredIndexes, interleaved, number, with_rows
from factwalk.graphs.store.display_names import FOREIGN_LABELS
from factwalk.graphs.store.relation_roles import RelationRoles
from factwalk.graphs.store.schema import ALIAS, LITERAL, NAME, NODE, TEXT, run_script
from factwalk.graphs.vocabulary import is_iri, name_from_id
from factwalk.text import fold, printable, search_key, spoken

_TEXTS_AT_ONCE = 2000
_ROWS_PER_FETCH = 100
_CHARACTERS_AT_ONCE = 5_000_000
_FEW_PROPERTIES = 3
_WORDS_AT_ONCE = 1_000_000
# What the full-text index gathers before it writes: SQLite's default, and ours for an import.
_USUAL_HASH, _LARGE_HASH = 1 << 20, 1 << 25
_ASCII_WORDS = {code: chr(code).lower() if chr(code).isalnum() else " " for code in range(1, 128)}
_WANTED = """CREATE TEMP TABLE IF NOT EXISTS wanted (
    term INT, text TEXT, role INT, PRIMARY KEY (term, text)) WITHOUT ROWID"""
CHANGED_LITERALS = "CREATE TEMP TABLE IF NOT EXISTS changed_literals (term INTEGER PRIMARY KEY)"
# SQL on the literal `v`. One that only ever names its own subject is found as that node instead.
IS_MORE_THAN_A_NAME = """EXISTS (SELECT 1 FROM facts f WHERE f.object = v.id
    AND NOT EXISTS (SELECT 1 FROM texts x WHERE x.term = f.subject AND x.text = v.text))"""


def index_key(text: str) -> str:
    """Texts with the same key match exactly. One without words, such as "!!!", is its own key."""
    return search_key(text) or printable(fold(text).strip())


def index_keys(texts: Sequence[str]) -> list[str]:
    """`index_key` of each, with a short cut for ASCII."""
    joined = "\0".join(texts) if all(map(str.isascii, texts)) else "\0".join([t * t.isascii() for t in texts])
    keys = list(map(" ".join, map(str.split, joined.translate(_ASCII_WORDS).split("\0"))))
    if len(keys) != len(texts):
        return list(map(index_key, texts))
    return keys if all(keys) else [key or index_key(text) for key, text in zip(keys, texts, strict=True)]


def key_hash(key: str) -> int:
    return zlib.crc32(key.encode())


def index_changes(db: sqlite3.Connection, last_term: int) -> None:
    """Later terms than `last_term` are new."""
    run_script(db, f"{_WANTED};\n{CHANGED_LITERALS}")
    db.execute(f"INSERT INTO wanted SELECT id, name, {NAME} FROM nodes WHERE id IN changed")
    db.execute(
        f"""INSERT OR IGNORE INTO wanted SELECT c.term, v.text, {ALIAS} FROM changed c
        CROSS JOIN facts f ON f.subject = c.term AND f.relation IN (SELECT value FROM json_each(?))
        CROSS JOIN terms v ON v.id = f.object AND v.kind != {NODE}""",
        (RelationRoles(db).aliases(),),
    )
    db.executemany(f"INSERT OR IGNORE INTO wanted VALUES (?, ?, {ALIAS})", list(_words_in_iris(db)))
    indexes = DeferredIndexes(db)
    if not last_term:
        indexes.defer("texts_by_key")
    _apply(db, "changed")
    if last_term:
        _note_literals(db, last_term)
    literals = (
        "changed_literals c CROSS JOIN terms v ON v.id = c.term" if last_term else "terms v NOT INDEXED"
    )
    db.execute(
        f"""INSERT INTO wanted SELECT v.id, v.text, {LITERAL} FROM {literals}
        WHERE v.kind = {TEXT} AND {IS_MORE_THAN_A_NAME}"""
    )
    _apply(db, "changed_literals")
    indexes.build()


def _words_in_iris(db: sqlite3.Connection) -> Iterator[tuple[int, str]]:
    """A class, or whatever is labelled only in another language, is also found by the words in its IRI."""
    if not number(db, "SELECT count(*) FROM relations WHERE key GLOB 'http*'"):
        return
    for term, iri, name in db.execute(
        f"""SELECT n.id, t.text, n.name FROM changed c CROSS JOIN nodes n ON n.id = c.term
        CROSS JOIN terms t USING (id)
        WHERE n.name_rank BETWEEN {FOREIGN_LABELS.start} AND {FOREIGN_LABELS.stop - 1}
        OR n.id IN (SELECT node FROM node_types WHERE type = 'Class')"""
    ):
        if is_iri(iri) and not any(map(str.isdigit, written := name_from_id(iri))):
            spellings = {index_key(text): text for text in (spoken(written), written)}
            yield from ((term, text) for key, text in spellings.items() if key != index_key(name))


def _note_literals(db: sqlite3.Connection, last_term: int) -> None:
    """The text values of the changed nodes join `changed_literals`."""
    # A few properties are looked up one by one. For more, it is faster to read all of a node's facts.
    few = number(db, "SELECT count(*) FROM relations WHERE properties") <= _FEW_PROPERTIES
    db.execute(
        f"""INSERT OR IGNORE INTO changed_literals SELECT v.id FROM changed c
        CROSS JOIN nodes n ON n.id = c.term CROSS JOIN facts f ON f.subject = c.term
            AND {"" if few else "+"}f.relation IN (SELECT id FROM relations WHERE properties)
        CROSS JOIN terms v ON v.id = f.object AND v.kind = {TEXT} AND (v.id <= ? OR v.text != n.name)""",
        (last_term,),
    )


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
        update_words(db, rows, -1)
    db.execute(f"DELETE {stale}")
    db.execute(
        f"DELETE FROM wanted WHERE (term, text) IN (SELECT term, text FROM texts WHERE term IN {terms})"
    )
    _add_wanted(db)
    db.execute("DELETE FROM wanted")


def _add_wanted(db: sqlite3.Connection) -> None:
    """The texts are all literals or all names."""
    wanted = number(db, "SELECT count(*) FROM wanted")
    if not wanted:
        return
    literal = number(db, "SELECT role FROM wanted LIMIT 1") == LITERAL
    before = last = number(db, "SELECT max(id) FROM texts")
    indexes, words = DeferredIndexes(db), Counter[str]()
    if wanted > before:
        indexes.defer("texts_by_key")
    for rows in _chunks(db.execute("SELECT term, role, text FROM wanted")):
        terms, roles, texts = zip(*rows, strict=True)
        keys = index_keys(texts)
        values = interleaved(
            range(last + 1, last + 1 + len(rows)),
            terms,
            roles,
            texts,
            keys,
            [*map(zlib.crc32, map(str.encode, keys))],
        )
        with_rows(db, "INSERT OR FAIL INTO texts VALUES {rows}", "(?,?,?,?,?,?)", values)
        last += len(rows)
        words.update(_words_of(keys))
        if len(words) > _WORDS_AT_ONCE:
            _count_words(db, words, literal, +1)
            words.clear()
    _count_words(db, words, literal, +1)
    indexes.build()
    index = _index(literal)
    resize = f"INSERT INTO {index} ({index}, rank) VALUES ('hashsize', ?)"
    db.execute(resize, (_LARGE_HASH,))
    db.execute(f"INSERT OR FAIL INTO {index} (rowid, key) SELECT id, key FROM texts WHERE id > ?", (before,))
    db.execute(resize, (_USUAL_HASH,))


def _chunks(rows: sqlite3.Cursor) -> Iterator[list[Any]]:
    """Rows that end in a text, in lists of bounded size."""
    chunk, characters = [], 0
    while some := rows.fetchmany(_ROWS_PER_FETCH):
        chunk += some
        characters += sum([len(row[-1]) for row in some])
        if len(chunk) >= _TEXTS_AT_ONCE or characters >= _CHARACTERS_AT_ONCE:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def update_words(db: sqlite3.Connection, texts: list[tuple[int, int, str]], sign: int) -> None:
    """Add (id, role, key) rows, which are all literals or all names, to the word indexes, or remove them."""
    literal = texts[0][1] == LITERAL
    index = _index(literal)
    command = "NULL" if sign > 0 else "'delete'"
    db.executemany(
        f"INSERT INTO {index} ({index}, rowid, key) VALUES ({command}, ?, ?)",
        [(row, key) for row, _, key in texts],
    )
    _count_words(db, Counter(_words_of([key for _, _, key in texts])), literal, sign)


def _index(literal: bool) -> str:
    return "literal_index" if literal else "name_index"


def _words_of(keys: list[str]) -> Iterator[str]:
    """Once for each key that has the word."""
    return chain.from_iterable(map(set, map(str.split, keys)))


def _count_words(db: sqlite3.Connection, counts: Counter[str], literal: bool, sign: int) -> None:
    words = sorted(counts)
    with_rows(
        db,
        """INSERT OR FAIL INTO words VALUES {rows} ON CONFLICT (word)
        DO UPDATE SET names = names + excluded.names, literals = literals + excluded.literals""",
        f"(?,0,{sign}*?)" if literal else f"(?,{sign}*?,0)",
        interleaved(words, list(map(counts.__getitem__, words))),
    )
    if sign < 0:
        db.executemany("DELETE FROM words WHERE word = ? AND names + literals = 0", [(w,) for w in words])
