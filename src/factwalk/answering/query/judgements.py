"""The short prompts around a query: how a figure counts, and whether a result is what was asked."""

from collections.abc import Sequence

from factwalk.answering.query.outline import one_line
from factwalk.graphs.view import Table
from factwalk.models.base import Prompt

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
    ("What's out today? (today is '2019-05-02')", "The name in ferries where day is “2019-05-02”.", "yes"),
    ("How many crossings were late?", "The number of crossings.", "no"),
    (
        "How much toll did we take in May 2019?",
        "The total amount of crossings where day is from “2019-05-01” to “2019-05-31”.",
        "yes",
    ),
)
_COLUMNS_TASK = (
    "Say whether these columns record all that the question needs. Other words for the same thing will do, "
    "but not something that is only related."
)
_COLUMNS = "Columns: {1}\nQuestion: {0}"
_COLUMNS_EXAMPLES = (
    ("What does a night in the Lake Room cost?", "rooms, rate, room name", "yes"),
    ("Who painted the Lake Room?", "rooms, booked by, room name", "no"),
    ("Which jockey has won most?", "jockeys, name, races, place", "yes"),
    ("When was ferry F12 last repaired?", "ferries, launch date, ferry code", "no"),
    ("Show the number of bridges of each kind.", "bridges, material", "yes"),
    ("How many crossings were late?", "crossings", "no"),
    ("Wie viele Pferde stehen in Cork?", "horses, stable", "yes"),
    ("Which horse is the tallest?", "horses, name, weight", "no"),
)


def once_or_each(question: str, summed: Table, finer: Table) -> tuple[Prompt, list[str]]:
    """For a figure of one table that a join repeats for each row of another."""
    request = _ONCE.format(question=question, summed=summed.wording, finer=finer.wording)
    return Prompt(request, _ONCE_TASK, _ONCE_EXAMPLES), ["once", "each time"]


def check_reading(question: str, reading: str) -> tuple[Prompt, list[str]]:
    examples = tuple((_CHECK.format(asked, said), reply) for asked, said, reply in _CHECK_EXAMPLES)
    return Prompt(_CHECK.format(question, one_line(reading, 600)), _CHECK_TASK, examples), ["yes", "no"]


def check_columns(question: str, columns: Sequence[str]) -> tuple[Prompt, list[str]]:
    """The bare names show better than a whole reading that something asked for is not there."""
    examples = tuple((_COLUMNS.format(asked, names), reply) for asked, names, reply in _COLUMNS_EXAMPLES)
    request = _COLUMNS.format(question, one_line(", ".join(columns), 600))
    return Prompt(request, _COLUMNS_TASK, examples), ["yes", "no"]
