"""What the model is asked in the query way, and the query in its reply."""

import re
from collections.abc import Sequence
from datetime import date

from factwalk.answering.query.clues import Clue, clue_lines
from factwalk.answering.query.examples import examples
from factwalk.answering.query.outline import Shortlist, one_line, table_text, telling_values
from factwalk.events import Answer
from factwalk.graphs.terms import Kind
from factwalk.graphs.view import Table, View
from factwalk.models.base import Prompt

_TASK = (
    "Write one SQLite query that answers the question. Select everything that is asked for, and join only "
    "the tables that are needed. Reply with the query alone, on one line."
)
_ONCE_TASK = 'Say how a figure is to be counted. Reply "once" or "each time".'
_ONCE = "Question: {question}\nDoes the figure of a {summed} count once, or each time that it has a {finer}?"
_ONCE_EXAMPLES = tuple(
    (_ONCE.format(question=question, summed=summed, finer=finer), reply)
    for question, summed, finer, reply in (
        ("What is the total area of the parks that have a pond?", "park", "pond", "once"),
        ("How much toll did the bridges take in May?", "bridge", "crossing", "each time"),
        ("What is the average weight of the horses that raced in Cork?", "horse", "race", "once"),
        ("How many kilometres has Noor hiked in all?", "trail", "hike", "each time"),
    )
)
DESCRIBE, COMPUTE, WHETHER = "describe", "compute", "yes or no"
_WAY_TASK = (
    'Say what the question needs. Reply "look up" if its answer is a recorded fact, or what a chain of facts '
    'leads to. Reply "compute" if it has to count, add up, rank, compare figures or dates, or exclude. '
    'Reply "describe" if it names one thing and asks for everything about it, and "yes or no" if that is '
    "all that it asks."
)
_WAY_EXAMPLES = (
    ("Who trained the horse that won the Lakeside Cup?", "look up"),
    ("Which ferry carries the most cars?", "compute"),
    ("Wann beginnt der Kurs „Töpfern für alle“?", "look up"),
    ("How many recipes use saffron?", "compute"),
    ("what gardens did the designer of Elm Court also lay out", "look up"),
    ("What is Elm Court?", "describe"),
    ("Which bridges opened before 1900?", "compute"),
    ("How tall is the Gull Rock lighthouse?", "look up"),
    ("Is Elm Court in Norwick?", "yes or no"),
    ("Can you list the ferries to Holm?", "look up"),
    ("Do any horses weigh over 600 kg?", "yes or no"),
    ("¿Qué jardines no tienen estanque?", "compute"),
    ("Tell me about ferry F12", "describe"),
    ("Who resigned?", "look up"),
    ("Average rent per district", "compute"),
)
_CHECK_TASK = (
    'Say whether the look-up gives what the question asks for. Reply "no" if it gives some other thing, '
    "because the data does not record what was asked."
)
_CHECK = "Question: {}\nLook-up: {}"
_CHECK_EXAMPLES = (
    ("What does a night in the Lake Room cost?", "The rate of rooms where room name is “Lake Room”.", "yes"),
    ("Who painted the Lake Room?", "The booked by of rooms where room name is “Lake Room”.", "no"),
    ("When was ferry F12 last repaired?", "The launch date of ferries where ferry code is “F12”.", "no"),
    (
        "Which jockey has won most?",
        "The name and number of races in jockeys with races where place is 1, for each jockey id, keeping "
        "the one with the highest number of races.",
        "yes",
    ),
    ("Wie viele Pferde stehen in Cork?", "The number of rows in horses where stable is “Cork”.", "yes"),
    ("How many crossings were late?", "The number of crossings.", "no"),
    (
        "How much toll did we take in May 2019?",
        "The total amount of crossings where day is from “2019-05-01” to “2019-05-31”.",
        "yes",
    ),
)
# The examples show that a date is given, and that most questions have no use for it.
_EXAMPLES_DAY = date(2020, 2, 3)
# What follows one of these is the model's comment on its query.
ENDS = ("```", ";\n", "\n\n")
_END = re.compile(r";[ \t]*\n|\n\n")
_START = "SELECT"
TEST_START = "SELECT EXISTS(SELECT 1 FROM"
_QUERY = re.compile(r"```(?:\w*\n)?(.*?)(?:```|$)|^\s*((?:SELECT|WITH)\b.*)", re.DOTALL | re.IGNORECASE)


def write_query(
    view: View, shown: Shortlist, question: str, clues: Sequence[Clue], history: Sequence[Answer], today: date
) -> Prompt:
    tables = [
        table_text(table, columns, {column: telling_values(view, column) for column in columns})
        for table, columns in shown.items()
    ]
    dated = any(column.kind is Kind.DATE for columns in shown.values() for column in columns)

    def request(asked: str, found: Sequence[str], day: date, before: Sequence[Answer] = ()) -> str:
        lines = [f"Today: {day}"] * dated + [line for earlier in before for line in _earlier(earlier)]
        return "\n".join([*lines, *(f"Found: {line}" for line in found), f"Question: {asked}"])

    return Prompt(
        request(question, clue_lines(view, clues, shown), today, history),
        "\n".join([*tables, "", _TASK]),
        tuple((request(asked, found, _EXAMPLES_DAY), query) for asked, found, query in examples(view, shown)),
        reply_start=_START,
        stop=ENDS,
    )


def _earlier(answer: Answer) -> list[str]:
    values = one_line(", ".join(answer.values[:10]), 300)
    outcome = f"Its query: {answer.query}" if answer.query else f"Its answer: {values or 'none'}"
    return [f"Earlier question: {answer.question}", outcome]


def query_in(reply: str, start: str = _START) -> str:
    """A model that cannot be given the `start` of its reply writes all of it, perhaps in a fence."""
    before_fence = reply.rstrip().removesuffix("```")
    match = _QUERY.search(before_fence)
    query = match[1] or match[2] or "" if match else start + before_fence
    return _END.split(query.strip())[0].strip().removesuffix(";")


def pick_the_way(question: str) -> tuple[Prompt, list[str]]:
    return Prompt(question, _WAY_TASK, _WAY_EXAMPLES), [DESCRIBE, "look up", COMPUTE, WHETHER]


def once_or_each(question: str, summed: Table, finer: Table) -> tuple[Prompt, list[str]]:
    """For a figure of one table that a join repeats for each row of another."""
    request = _ONCE.format(question=question, summed=summed.wording, finer=finer.wording)
    return Prompt(request, _ONCE_TASK, _ONCE_EXAMPLES), ["once", "each time"]


def check_reading(question: str, reading: str) -> tuple[Prompt, list[str]]:
    examples = tuple((_CHECK.format(asked, said), reply) for asked, said, reply in _CHECK_EXAMPLES)
    return Prompt(_CHECK.format(question, one_line(reading, 600)), _CHECK_TASK, examples), ["yes", "no"]
