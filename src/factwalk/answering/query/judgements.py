"""The short prompts around a query: which way a question takes, and what a result means."""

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
DESCRIBE, LOOK_UP, COMPUTE, WHETHER = "describe", "look up", "compute", "yes or no"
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
_KIND_TASK = "Write a question that someone asked of their records, and that got this kind of answer."
_CLOSED, _OPEN = "Answer: yes or no", "Answer: names or figures"
_KIND_EXAMPLES = (
    (_OPEN, "Which gardens have no pond?"),
    (_CLOSED, "Is Elm Court in Norwick?"),
    (_OPEN, "Can you list the ferries to Holm?"),
    (_CLOSED, "Wurde die Brücke schon repariert?"),
    (_OPEN, "Is the ferry or the bus cheaper?"),
    (_CLOSED, "do any horses weigh over 600 kg"),
    (_OPEN, "Wie viele Rezepte gibt es?"),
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


def pick_the_way(question: str) -> tuple[Prompt, list[str]]:
    return Prompt(question, _WAY_TASK, _WAY_EXAMPLES), [DESCRIBE, LOOK_UP, COMPUTE, WHETHER]


def kinds_of_answer() -> list[Prompt]:
    """A question of yes or no is likelier after the first of these, and any other after the second."""
    return [Prompt(kind, _KIND_TASK, _KIND_EXAMPLES) for kind in (_CLOSED, _OPEN)]


def once_or_each(question: str, summed: Table, finer: Table) -> tuple[Prompt, list[str]]:
    """For a figure of one table that a join repeats for each row of another."""
    request = _ONCE.format(question=question, summed=summed.wording, finer=finer.wording)
    return Prompt(request, _ONCE_TASK, _ONCE_EXAMPLES), ["once", "each time"]


def check_reading(question: str, reading: str) -> tuple[Prompt, list[str]]:
    examples = tuple((_CHECK.format(asked, said), reply) for asked, said, reply in _CHECK_EXAMPLES)
    return Prompt(_CHECK.format(question, one_line(reading, 600)), _CHECK_TASK, examples), ["yes", "no"]
