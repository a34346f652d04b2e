"""Readings that a graph's operator has confirmed. A question that asks the same gets the same reading.

    confirm(answer.restated or answer.question, answer.alternatives[1], graph)

`graph` is an address, or a graph that `open_graph` gave. Lessons are kept with its corrections.
"""

from factwalk.answering.lessons.book import confirm, export_lessons, list_lessons, remove_lesson
from factwalk.answering.lessons.lesson import Lesson
from factwalk.answering.lessons.method import with_lessons

__all__ = ["Lesson", "confirm", "export_lessons", "list_lessons", "remove_lesson", "with_lessons"]
