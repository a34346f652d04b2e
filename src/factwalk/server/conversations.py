"""Saved conversations. A server sees only those that are about its own graphs."""

import json
import secrets
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from typing import cast

from factwalk.answering.conversation import REMEMBERED_ANSWERS
from factwalk.events import Answer
from factwalk.server.database import Database, now
from factwalk.server.failures import Json, NotFound, without_folders
from factwalk.server.places import without_paths
from factwalk.server.recalling import memory_of, recalled
from factwalk.text import shorten

_TITLE_LENGTH = 80
_VISIBLE = """SELECT id, title, updated FROM conversations c WHERE NOT EXISTS (
    SELECT 1 FROM turns WHERE conversation = c.id AND graph NOT IN (SELECT value FROM json_each(?)))"""


class Conversations:
    """A turn is saved when it is asked. One that never gets an answer or an error was stopped."""

    def __init__(self, database: Database, graphs: Callable[[], Iterable[str]]) -> None:
        self._database, self._graphs = database, graphs
        self.unsaved = database.unsaved and without_folders(database.unsaved)

    def latest(self, limit: int, offset: int) -> list[Json]:
        with self._database.transaction() as db:
            select = f"{_VISIBLE} ORDER BY updated DESC LIMIT ? OFFSET ?"
            return [dict(row) for row in db.execute(select, (self._served(), limit, offset))]

    def read(self, id: str) -> Json:
        with self._database.transaction() as db:
            summary = self._summary(db, id)
            rows = db.execute("SELECT * FROM turns WHERE conversation = ? ORDER BY id", (id,)).fetchall()
        return {**summary, "turns": [_turn(row) for row in rows]}

    def last_graph(self, id: str) -> str:
        with self._database.transaction() as db:
            self._summary(db, id)
            return str(_last_turn(db, id)["graph"])

    def rename(self, id: str, title: str) -> Json:
        with self._database.transaction(writing=True) as db:
            db.execute("UPDATE conversations SET title = ? WHERE id = ?", (" ".join(title.split()), id))
            return self._summary(db, id)

    def delete(self, id: str) -> None:
        with self._database.transaction(writing=True) as db:
            self._summary(db, id)
            db.execute("DELETE FROM conversations WHERE id = ?", (id,))

    def begin(self, id: str | None, request: Json, retry: bool, named: int | None = None) -> tuple[str, int]:
        """The ids of the conversation, new if need be, and of its new turn. `named` is the turn to retry."""
        replaces = None
        with self._database.transaction(writing=True) as db:
            if id is None:
                id, title = secrets.token_hex(12), shorten(request["question"], _TITLE_LENGTH)
                db.execute("INSERT INTO conversations VALUES (?, ?, ?)", (id, title, now()))
            else:
                self._summary(db, id)
                db.execute("UPDATE conversations SET updated = ? WHERE id = ?", (now(), id))
                last = _last_turn(db, id)
                if retry and named is None:
                    named = _turn_asking(db, id, request["question"]) or last["id"]
                # Another tab may have asked since, and its turn must stay.
                if retry and named == last["id"]:
                    replaces = last["id"] if last["answered"] else last["replaces"]
                    db.execute("DELETE FROM turns WHERE id = ? AND memory IS NULL", (last["id"],))
            turn = db.execute(
                "INSERT INTO turns (conversation, graph, replaces, request) VALUES (?, ?, ?, ?)",
                (id, request["graph"], replaces, json.dumps({**request, "asked": now()})),
            )
            return id, turn.lastrowid or 0

    def history(self, turn: int) -> list[Answer]:
        """The last few answers before a turn that came from the same graph, oldest first."""
        with self._database.transaction() as db:
            rows = db.execute(
                """SELECT t.memory FROM turns own JOIN turns t USING (conversation, graph)
                WHERE own.id = ? AND t.id < own.id AND t.id IS NOT own.replaces AND t.memory IS NOT NULL
                ORDER BY t.id DESC LIMIT ?""",
                (turn, REMEMBERED_ANSWERS),
            ).fetchall()
        return [recalled(json.loads(row["memory"])) for row in reversed(rows)]

    def answered(self, turn: int, events: Sequence[Json], answer: Answer, shown: Json) -> None:
        with self._database.transaction(writing=True) as db:
            db.execute(
                "UPDATE turns SET events = ?, memory = ?, answer = ? WHERE id = ?",
                (json.dumps(events), json.dumps(memory_of(answer)), json.dumps(shown), turn),
            )
            db.execute("DELETE FROM turns WHERE id = (SELECT replaces FROM turns WHERE id = ?)", (turn,))

    def ended(self, turn: int, events: Sequence[Json], error: Json | None) -> None:
        with self._database.transaction(writing=True) as db:
            db.execute(
                "UPDATE turns SET events = ?, error = ? WHERE id = ?",
                (json.dumps(events), error and json.dumps(error), turn),
            )

    def _summary(self, db: sqlite3.Connection, id: str) -> Json:
        if not (row := db.execute(f"{_VISIBLE} AND id = ?", (self._served(), id)).fetchone()):
            raise NotFound("There is no such conversation. It may have been deleted; start a new one.")
        return dict(row)

    def _served(self) -> str:
        return json.dumps(list(self._graphs()))


def _last_turn(db: sqlite3.Connection, conversation: str) -> Json:
    select = """SELECT id, graph, replaces, memory IS NOT NULL AS answered FROM turns
        WHERE conversation = ? ORDER BY id DESC LIMIT 1"""
    return dict(db.execute(select, (conversation,)).fetchone())


def _turn_asking(db: sqlite3.Connection, conversation: str, question: str) -> int | None:
    select = "SELECT max(id) FROM turns WHERE conversation = ? AND json_extract(request, '$.question') = ?"
    return cast(int | None, db.execute(select, (conversation, question)).fetchone()[0])


def _whole(saved: Json) -> Json:
    """An answer that was saved before it had a table has its values as one."""
    rows = [[value] for value in saved["values"]] if saved["grounded"] else []
    table = {"columns": ["value"], "rows": rows, "units": [""]} if rows else {}
    return Answer("", "").to_json() | table | saved


def _turn(row: sqlite3.Row) -> Json:
    return {
        "id": row["id"],
        **json.loads(row["request"]),
        "status": "answered" if row["answer"] else "failed" if row["error"] else "stopped",
        "events": json.loads(row["events"] or "[]"),
        "answer": row["answer"] and _whole(json.loads(row["answer"])),
        "error": without_paths(json.loads(row["error"] or "null")),
    }
