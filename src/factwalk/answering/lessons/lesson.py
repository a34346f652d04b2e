"""A confirmed reading, as it is saved."""

from dataclasses import dataclass, field
from typing import Any

from factwalk.graphs.curation_file import Curation

LESSONS = "lessons"

Json = dict[str, Any]


@dataclass(frozen=True)
class Lesson:
    """`question` is answered by `query`, or else by `program`, which is a plan as JSON.

    `asked` is the day that the question's "today" was. With `for_one_day`, the reading has a date that the
    question does not spell out, so it serves only that day.
    """

    number: int
    made: str
    asked: str
    question: str
    reading: str
    query: str | None
    program: Json | None
    for_one_day: bool
    # The question's names that the reading uses, and for each of a plan's nodes how to find it again.
    slots: list[Json] = field(repr=False)
    nodes: dict[str, Json] = field(repr=False)

    def __str__(self) -> str:
        return f"{self.question} → {self.reading}" + f" (only on {self.asked})" * self.for_one_day

    def to_json(self) -> Json:
        shown = {key: value for key, value in vars(self).items() if key not in ("slots", "nodes")}
        return {**shown, "text": str(self)}


def lessons_in(curation: Curation) -> list[Lesson]:
    with curation.explained():
        return [Lesson(**entry) for entry in curation.entries(LESSONS)]


def wording(question: str) -> str:
    """What two typings of one question share."""
    return " ".join(question.casefold().split()).strip("¿?!. ")
