"""Saved conversations. A server sees only those that are about its own graphs."""

import json
import re
import secrets
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from typing import cast

from factwalk.answering.conversation import REMEMBERED_ANSWERS
from factwalk.events import Answer
from factwalk.server.chat.memories import memory_of, recalled
from factwalk.server.database import Database, now, outcome_of
from factwalk.server.failures import Json, NotFound, without_folders
from factwalk.server.served.places import without_paths
from factwalk.text import shorten

_TITLE_LENGTH = 80
_VISIBLE = """SELECT id, title, updated FROM conversations c
    WHERE owner IS ? AND (expires ISNULL OR expires > ?) AND NOT EXISTS (
    SELECT 1 FROM turns WHERE conversation = c.id AND graph NOT IN (SELECT value FROM json_each(?)))"""


class Conversations:
    """The operator's. A turn is saved when it is asked. One that ends in no answer or error was stopped."""

    def __init__(self, database: Database, graphs: Callable[[], Iterable[str]]) -> None:
        self._database, self._graphs = database, graphs
        self.unsaved = database.unsaved and without_folders(database.unsaved)
        self._owner: str | None = None
        self._seconds: float | None = None

    def of(self, owner: str, seconds: float) -> "Conversations":
        """A visitor's, each of which is kept for so long after its last question."""
        theirs = copy(self)
        theirs._owner, theirs._seconds = owner, seconds
        return theirs

    def shorten_lives(self, seconds: float) -> None:
        """A shorter time also holds for what was asked under a longer one."""
        with self._database.transaction(writing=True) as db:
            db.execute(
                """UPDATE conversations SET expires = strftime('%s', updated) + 1 + ?1
                WHERE expires > strftime('%s', updated) + 1 + ?1""",
                (seconds,),
            )

    def delete_expired(self) -> None:
        with self._database.transaction(writing=True) as db:
            db.execute("DELETE FROM conversations WHERE expires <= ?", (time.time(),))

    def delete_about(self, graph: str) -> None:
        with self._database.transaction(writing=True) as db:
            select = "SELECT conversation FROM turns WHERE graph = ?"
            db.execute(f"DELETE FROM conversations WHERE id IN ({select})", (graph,))

    def latest(self, limit: int, offset: int) -> list[Json]:
        with self._database.transaction() as db:
            select = f"{_VISIBLE} ORDER BY updated DESC LIMIT ? OFFSET ?"
            return [dict(row) for row in db.execute(select, (*self._scope(), limit, offset))]

    def read(self, id: str) -> Json:
        with self._database.transaction() as db:
            summary = self._summary(db, id)
            rows = db.execute("SELECT * FROM turns WHERE conversation = ? ORDER BY id", (id,)).fetchall()
        return {**summary, "turns": [turn_json(row) for row in rows]}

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
        replaces, expires = None, self._seconds and time.time() + self._seconds
        with self._database.transaction(writing=True) as db:
            if id is None:
                id, title = secrets.token_hex(12), shorten(request["question"], _TITLE_LENGTH)
                db.execute(
                    "INSERT INTO conversations VALUES (?, ?, ?, ?, ?)",
                    (id, title, now(), self._owner, expires),
                )
            else:
                self._summary(db, id)
                db.execute(
                    "UPDATE conversations SET updated = ?, expires = ? WHERE id = ?", (now(), expires, id)
                )
                last = _last_turn(db, id)
                if retry and named is None:
                    named = _turn_asking(db, id, request["question"]) or last["id"]
                # Another tab may have asked since, and its turn must stay.
                if retry and named == last["id"]:
                    replaces = last["id"] if last["answered"] else last["replaces"]
                    db.execute("DELETE FROM turns WHERE id = ? AND memory IS NULL", (last["id"],))
            turn = db.execute(
                "INSERT INTO turns (conversation, graph, replaces, wording, request) VALUES (?, ?, ?, ?, ?)",
                (
                    id,
                    request["graph"],
                    replaces,
                    request["question"],
                    json.dumps({**request, "asked": now()}),
                ),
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
            # A retry that says the same again must not take a thumb away from the operator.
            db.execute(
                """UPDATE turns AS own SET rating = (SELECT rating FROM turns
                WHERE id = own.replaces AND json_extract(answer, '$.answer') = json_extract(?, '$'))
                WHERE id = ?""",
                (json.dumps(answer.answer), turn),
            )
            db.execute("DELETE FROM turns WHERE id = (SELECT replaces FROM turns WHERE id = ?)", (turn,))
            wording = _note_pick(db, turn, answer.question) or answer.restated or None
            db.execute(
                """UPDATE turns SET events = ?, memory = ?, answer = ?, outcome = ?,
                wording = coalesce(?, wording) WHERE id = ?""",
                (*map(json.dumps, (events, memory_of(answer), shown)), outcome_of(shown), wording, turn),
            )

    def ended(self, turn: int, events: Sequence[Json], error: Json | None) -> None:
        with self._database.transaction(writing=True) as db:
            db.execute(
                "UPDATE turns SET events = ?, error = ?, outcome = ? WHERE id = ?",
                (json.dumps(events), error and json.dumps(error), error and "failed", turn),
            )

    def rate(self, id: str, turn: int, rating: str | None) -> None:
        with self._database.transaction(writing=True) as db:
            self._summary(db, id)
            update = """UPDATE turns SET rating = ?, handled = 0
                WHERE id = ? AND conversation = ? AND answer NOTNULL"""
            if not db.execute(update, (rating, turn, id)).rowcount:
                raise NotFound("This conversation has no answer at that turn.")

    def _summary(self, db: sqlite3.Connection, id: str) -> Json:
        if not (row := db.execute(f"{_VISIBLE} AND id = ?", (*self._scope(), id)).fetchone()):
            raise NotFound("There is no such conversation. It may have been deleted; start a new one.")
        return dict(row)

    def _scope(self) -> tuple[str | None, float, str]:
        return self._owner, time.time(), json.dumps(list(self._graphs()))


def _last_turn(db: sqlite3.Connection, conversation: str) -> Json:
    select = """SELECT id, graph, replaces, memory IS NOT NULL AS answered FROM turns
        WHERE conversation = ? ORDER BY id DESC LIMIT 1"""
    return dict(db.execute(select, (conversation,)).fetchone())


def _turn_asking(db: sqlite3.Connection, conversation: str, question: str) -> int | None:
    select = "SELECT max(id) FROM turns WHERE conversation = ? AND json_extract(request, '$.question') = ?"
    return cast(int | None, db.execute(select, (conversation, question)).fetchone()[0])


def _note_pick(db: sqlite3.Connection, turn: int, message: str) -> str | None:
    """For a reading's number: notes the pick on the turn that offered it, and gives that one's question."""
    if not (number := re.fullmatch(r"([1-9])[.)]?", message.strip())):
        return None
    # Earlier picks may lie between the two.
    offer = db.execute(
        """SELECT t.id, t.wording, json_array_length(t.answer, '$.alternatives') AS readings
        FROM turns own JOIN turns t USING (conversation)
        WHERE own.id = ? AND t.id < own.id AND t.answer NOTNULL
        AND json_extract(t.request, '$.question') GLOB '*[^0-9.) ]*' ORDER BY t.id DESC LIMIT 1""",
        (turn,),
    ).fetchone()
    if not offer or int(number[1]) > (offer["readings"] or 0):
        return None
    db.execute("UPDATE turns SET picked = ? WHERE id = ?", (int(number[1]), offer["id"]))
    return str(offer["wording"])


def _whole(saved: Json) -> Json:
    """An answer that was saved before it had a table has its values as one."""
    rows = [[value] for value in saved["values"]] if saved["grounded"] else []
    table = {"columns": ["value"], "rows": rows, "units": [""]} if rows else {}
    return Answer("", "").to_json() | table | saved


def turn_json(row: sqlite3.Row) -> Json:
    unanswered = "failed" if row["error"] else "stopped" if row["events"] else "running"
    return {
        "id": row["id"],
        **json.loads(row["request"]),
        "status": "answered" if row["answer"] else unanswered,
        "rating": row["rating"],
        "events": json.loads(row["events"] or "[]"),
        "answer": row["answer"] and _whole(json.loads(row["answer"])),
        "error": without_paths(json.loads(row["error"] or "null")),
    }
