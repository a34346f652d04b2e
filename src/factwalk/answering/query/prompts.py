"""The prompt that asks for a query, and the query in its reply."""

import re
from collections.abc import Sequence
from datetime import date

from factwalk.answering.query.examples import examples
from factwalk.answering.query.outline import Shortlist, one_line, outline
from factwalk.events import Answer
from factwalk.graphs.view import TableView
from factwalk.models.base import Prompt

_TASK = (
    "Write one SQLite query that answers the question. Select everything that is asked for, and join only "
    "the tables that are needed. Reply with the query alone, on one line."
)
# The examples show that a date is given, and that most questions have no use for it.
_EXAMPLES_DAY = date(2020, 2, 3)
# What follows one of these is the model's comment on its query.
ENDS = ("```", ";\n", "\n\n")
# The text up to a semicolon or an empty line that no quotes enclose.
_STATEMENT = re.compile(r"""(?:'[^']*'|"[^"]*"|(?!;|\n\n).)*""", re.DOTALL)
_START = "SELECT"
TEST_START = "SELECT EXISTS(SELECT 1 FROM"
_QUERY = re.compile(r"```(?:\w*\n)?(.*?)(?:```|$)|^\s*((?:SELECT|WITH)\b.*)", re.DOTALL | re.IGNORECASE)


def write_query(
    view: TableView,
    shown: Shortlist,
    question: str,
    found: Sequence[str],
    history: Sequence[Answer],
    today: date | None,
) -> Prompt:
    def request(asked: str, found: Sequence[str], day: date | None, before: Sequence[Answer] = ()) -> str:
        lines = [f"Today: {day}"] * bool(today) + [line for earlier in before for line in _earlier(earlier)]
        return "\n".join([*lines, *(f"Found: {line}" for line in found), f"Question: {asked}"])

    return Prompt(
        request(question, found, today, history),
        f"{outline(view, shown)}\n\n{_TASK}",
        tuple((request(asked, found, _EXAMPLES_DAY), query) for asked, found, query in examples(view, shown)),
        reply_start=_START,
        stop=ENDS,
    )


def _earlier(answer: Answer) -> list[str]:
    values = one_line(", ".join(answer.values[:10]), 300)
    outcome = f"Its query: {answer.query}" if answer.query else f"Its answer: {values or 'none'}"
    return [f"Earlier question: {answer.restated or answer.question}", outcome]


def query_in(reply: str, start: str = _START) -> str:
    """A model that cannot be given the `start` of its reply writes all of it, perhaps in a fence."""
    before_fence = reply.rstrip().removesuffix("```")
    match = _QUERY.search(before_fence)
    query = match[1] or match[2] or "" if match else start + before_fence
    return next(_STATEMENT.finditer(query.strip()))[0].strip()
