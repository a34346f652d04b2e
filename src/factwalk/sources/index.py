"""The cached index of a set of documents: a SQLite file that can always be built again."""

import json
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from factwalk.errors import ServiceError
from factwalk.files.permissions import PRIVATE
from factwalk.files.write_failures import no_room_advice
from factwalk.metering import current_meter
from factwalk.sources.base import DocumentInfo, Passage
from factwalk.sources.content import Content, FileReading
from factwalk.sources.passages import passages_of
from factwalk.sources.terms import FIELD_WEIGHTS, TOKENIZER, searchable, title_key

# Part of the file's name. Raise it when the tables change, or when a reader gives other passages.
FORMAT = 4

_SCHEMA = f"""
create table if not exists origins(
    source text primary key, stamp text not null, problems text not null, exits text not null);
create table if not exists documents(
    number integer primary key, id text unique not null, source text not null, title text not null,
    title_key text not null, digest text not null);
create index if not exists documents_by_source on documents(source);
create index if not exists documents_by_title on documents(title_key);
create table if not exists contents(document integer primary key, content text not null);
create table if not exists passages(
    number integer primary key autoincrement, document integer not null, heading text not null, page integer,
    text text not null, code text not null);
create index if not exists passages_by_document on passages(document);
create table if not exists labels(document integer not null, name text not null, primary key(document, name));
create index if not exists labels_by_name on labels(name);
create virtual table if not exists words using fts5(title, heading, text, content='', tokenize='{TOKENIZER}');
create table if not exists vectors(key text primary key, vector blob not null);
"""
_PASSAGES = """select p.number, p.text, d.title, d.source, p.heading, p.page, d.id, p.code
    from passages p join documents d on d.number = p.document"""
# Scoring a passage costs more than finding it, so only those that hold the rarer words are scored.
_MOST_SCORED = 8000
_WORD_BUFFER = 64 << 20


@dataclass(frozen=True)
class LastRead:
    """A file or page as it was last read. `stamp` tells whether it has changed since."""

    stamp: str
    problems: list[str]
    exits: list[str]


class Index:
    """Safe to share between threads."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        try:
            self._connection = self._connect()
        except sqlite3.OperationalError as error:
            raise self._failure(error) from error
        except sqlite3.DatabaseError:
            path.unlink()
            self._connection = self._connect()

    def _connect(self) -> sqlite3.Connection:
        with suppress(OSError):  # SQLite reports it
            self.path.touch(PRIVATE, exist_ok=False)
        connection = sqlite3.connect(self.path, timeout=60, check_same_thread=False)
        try:
            connection.execute("pragma secure_delete = on")
            connection.executescript(f"pragma synchronous = normal; pragma cache_size = -65536; {_SCHEMA}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _failure(self, error: Exception) -> ServiceError:
        advice = no_room_advice("Free some space there, or delete that file.")
        return ServiceError(f"The index {self.path} failed: {error}. {advice}")

    @contextmanager
    def using(self) -> Iterator[sqlite3.Connection]:
        """The connection, for one thread and one transaction."""
        with self._lock:
            try:
                with self._connection:
                    yield self._connection
            except sqlite3.DatabaseError as error:
                raise self._failure(error) from error

    def rows(self, query: str, *parameters: object) -> list[Any]:
        with self.using() as connection:
            return connection.execute(query, parameters).fetchall()

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def last_reads(self) -> dict[str, LastRead]:
        rows = self.rows("select source, stamp, problems, exits from origins order by source")
        return {row[0]: LastRead(row[1], json.loads(row[2]), json.loads(row[3])) for row in rows}

    def put(self, readings: Sequence[tuple[str, str, FileReading]]) -> None:
        """Replace what each (source, stamp, reading) held. A document that is unchanged is left as it is."""
        with self.using() as connection:
            # FTS5 writes a segment whenever its buffer is full, and merging those is what grows with size.
            connection.execute("insert into words(words, rank) values ('hashsize', ?)", (_WORD_BUFFER,))
            for source, stamp, reading in readings:
                _replace(connection, source, reading)
                exits = [url for content in reading.contents for url in content.exits]
                row = (source, stamp, json.dumps(reading.problems), json.dumps(exits))
                connection.execute("insert or replace into origins values (?, ?, ?, ?)", row)

    def drop(self, sources: Sequence[str]) -> None:
        with self.using() as connection:
            for source in sources:
                _replace(connection, source, FileReading([]))
                connection.execute("delete from origins where source = ?", (source,))
            if sources:
                # Until it is merged, the index of words keeps those of deleted passages.
                connection.execute("insert into words(words) values ('optimize')")

    def documents(self, condition: str = "1", *parameters: object) -> list[DocumentInfo]:
        query = f"select id, title, source, digest from documents where {condition} order by source, id"
        return [DocumentInfo(*row) for row in self.rows(query, *parameters)]

    def content(self, document: str) -> Content | None:
        rows = self.rows(
            "select content from contents join documents on number = document where id = ?", document
        )
        return Content.loads(rows[0][0]) if rows else None

    def size(self) -> int:
        return int(self.rows("select count(*) from passages")[0][0])

    def passages(self, numbers: Sequence[int] | None = None) -> dict[int, Passage]:
        chosen = "" if numbers is None else " where p.number in (select value from json_each(?))"
        rows = self.rows(_PASSAGES + chosen, *([] if numbers is None else [json.dumps(list(numbers))]))
        return {
            number: Passage(text, title, source, heading, page, id, code=tuple(map(int, code.split())))
            for number, text, title, source, heading, page, id, code in rows
        }

    def titled(self, keys: Sequence[str], limit: int) -> list[int]:
        """The first passage of each document whose `title_key` is among `keys`."""
        query = """select (select min(number) from passages where document = d.number) from documents d
            where title_key in (select value from json_each(?)) order by length(title_key) desc, id limit ?"""
        return [row[0] for row in self.rows(query, json.dumps(keys), limit) if row[0] is not None]

    def matching(self, terms: Sequence[str], limit: int) -> dict[int, float]:
        """The BM25 scores of the best passages that hold any of `terms`, which are quoted phrases."""
        count = "select count(*) from (select 1 from words where words match ? limit ?)"
        counts = {term: self.rows(count, term, _MOST_SCORED + 1)[0][0] for term in terms}
        found = sorted((term for term in counts if counts[term]), key=counts.__getitem__)
        if not found:
            return {}
        total = 0
        rarer = [term for term in found if (total := total + counts[term]) <= _MOST_SCORED]
        best = f"select rowid, -bm25(words, {FIELD_WEIGHTS}) as score from words where words match ?1"
        order = "order by score desc, rowid limit ?2"
        among = "and +rowid in (select rowid from words where words match ?3)"
        every = " OR ".join(found)
        if len(rarer) < len(found):
            for narrower in (" OR ".join(rarer), " AND ".join(found)):
                rows = self.rows(f"{best} {among} {order}", every, limit, narrower) if narrower else []
                if len(rows) >= min(limit, 5):
                    return dict(rows)
        return dict(self.rows(f"{best} {order}", every, limit))


def _replace(connection: sqlite3.Connection, source: str, reading: FileReading) -> None:
    query = "select id, number, digest, title from documents where source = ?"
    old = {row[0]: row[1:] for row in connection.execute(query, (source,))}
    titles = Counter[str]()
    for content in reading.contents:
        if content.is_empty():
            continue
        current_meter().check()
        titles[content.title] += 1
        repeat = f"#{titles[content.title]}" if titles[content.title] > 1 else ""
        document = f"{source}#{content.title.replace('#', '##')}{repeat}" if reading.records else source
        stored, digest = content.dumps(), content.digest()
        if before := old.pop(document, None):
            # The digest can miss a change of markup alone.
            same = "select 1 from contents where document = ? and content = ?"
            if before[1] == digest and connection.execute(same, (before[0], stored)).fetchone():
                continue
            _delete(connection, before[0], before[2])
        row = (document, source, content.title, title_key(content.title), digest)
        number = connection.execute("insert into documents values (null, ?, ?, ?, ?, ?)", row).lastrowid
        connection.execute("insert into contents values (?, ?)", (number, stored))
        labels = [(number, name) for name in content.labels]
        connection.executemany("insert or ignore into labels values (?, ?)", labels)
        for passage in passages_of(DocumentInfo(document, content.title, source), content):
            heading, text, code = passage.heading, passage.text, " ".join(map(str, passage.code))
            added = connection.execute(
                "insert into passages values (null, ?, ?, ?, ?, ?)",
                (number, heading, passage.page, text, code),
            )
            connection.execute(
                "insert into words(rowid, title, heading, text) values (?, ?, ?, ?)",
                (added.lastrowid, *map(searchable, (content.title, heading, text))),
            )
    for number, _, title in old.values():
        _delete(connection, number, title)


def _delete(connection: sqlite3.Connection, document: int, title: str) -> None:
    rows = connection.execute("select number, heading, text from passages where document = ?", (document,))
    connection.executemany(
        "insert into words(words, rowid, title, heading, text) values ('delete', ?, ?, ?, ?)",
        [(number, *map(searchable, (title, heading, text))) for number, heading, text in rows],
    )
    connection.execute("delete from passages where document = ?", (document,))
    connection.execute("delete from labels where document = ?", (document,))
    connection.execute("delete from contents where document = ?", (document,))
    connection.execute("delete from documents where number = ?", (document,))
