"""What was asked, for the operator: equal questions as one, and those that went badly first."""

import json
from collections.abc import Callable, Iterable
from datetime import date

from factwalk.events import Answer
from factwalk.server.chat.conversations import turn_json
from factwalk.server.chat.memories import recalled
from factwalk.server.database import Database
from factwalk.server.failures import Json, NotFound

_KIND = "iif(rating = 'down', 'thumbed down', outcome)"
_SHOWN = "outcome IS NOT NULL AND graph IN (SELECT value FROM json_each(:graphs))"
_SAME = f"graph, casefold(wording), {_KIND}"
_GROUPS = f"""SELECT max(id) AS latest, count(*) AS times, {_KIND} AS kind, min(handled) AS all_handled,
        count(*) FILTER (WHERE rating = 'up') AS thumbs_up,
        json_group_array(picked) FILTER (WHERE picked) AS picks,
        {_KIND} NOT IN ('answered', 'small talk') AND NOT min(handled) AS open
    FROM turns WHERE {_SHOWN} AND instr(casefold(wording), casefold(:text)) GROUP BY {_SAME}"""
_WANTED = "(:kind = 'all' OR kind = :kind OR (:kind = 'open' AND open))"


class Review:
    """It reads the conversations themselves, so a question goes with its conversation."""

    def __init__(self, database: Database, graphs: Callable[[], Iterable[str]]) -> None:
        self._database, self._graphs = database, graphs

    def questions(self, kind: str = "all", text: str = "", limit: int = -1, offset: int = 0) -> Json:
        given = {"graphs": self._served(), "kind": kind, "text": text, "limit": limit, "offset": offset}
        with self._database.transaction() as db:
            tally = db.execute(
                f"SELECT kind, count(*), sum(open) FROM ({_GROUPS}) GROUP BY kind", given
            ).fetchall()
            rows = db.execute(
                f"""SELECT g.*, id, request, error, answer, rating, wording, '[]' AS events FROM (
                    SELECT * FROM ({_GROUPS}) WHERE {_WANTED}
                    ORDER BY open DESC, times DESC, latest DESC LIMIT :limit OFFSET :offset
                ) g JOIN turns ON id = latest ORDER BY open DESC, times DESC, latest DESC""",
                given,
            ).fetchall()
        counts = {"all": sum(row[1] for row in tally), "open": sum(row[2] for row in tally)}
        questions = [
            {
                **{key: row[key] for key in ("wording", "kind", "times", "thumbs_up")},
                "handled": bool(row["all_handled"]),
                "picks": json.loads(row["picks"]),
                "turn": turn_json(row),
            }
            for row in rows
        ]
        return {"counts": counts | {row[0]: row[1] for row in tally}, "questions": questions}

    def handle(self, turn: int, handled: bool) -> None:
        """Marks a question with all that equal it. Asked again with the same outcome, it is open again."""
        with self._database.transaction(writing=True) as db:
            changed = db.execute(
                f"""UPDATE turns SET handled = :handled
                WHERE {_SHOWN} AND ({_SAME}) = (SELECT {_SAME} FROM turns WHERE id = :turn)""",
                {"graphs": self._served(), "turn": turn, "handled": handled},
            )
            if not changed.rowcount:
                raise _gone()

    def answer(self, turn: int) -> tuple[str, str, date, Answer]:
        """A turn's graph, its whole question, the day that it was asked on, and its answer."""
        with self._database.transaction() as db:
            select = f"SELECT * FROM turns WHERE id = :turn AND {_SHOWN} AND memory NOTNULL"
            if not (row := db.execute(select, {"graphs": self._served(), "turn": turn}).fetchone()):
                raise _gone()
        request = json.loads(row["request"])
        day = date.fromisoformat(request.get("today") or request["asked"][:10])
        return row["graph"], row["wording"], day, recalled(json.loads(row["memory"]))

    def _served(self) -> str:
        return json.dumps(list(self._graphs()))


def _gone() -> NotFound:
    return NotFound("There is no such question. Its conversation may have expired or been deleted.")
