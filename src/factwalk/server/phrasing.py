"""Puts a step through a graph as a question. Each function gives "" where it has no natural way to."""

import re

from factwalk.answering.walk.labels import Label, is_date, is_time, label_of
from factwalk.graphs.terms import Node, Term

ENGLISH = "English"

_OVERVIEW = {
    ENGLISH: "Tell me about {}.",
    "German": "Was weißt du über {}?",
    "French": "Parle-moi de {}.",
    "Spanish": "Háblame de {}.",
}
# Other languages inflect the name of a relation, so their questions go by what it means.
_WHEN = {"German": "Wann ist {}?", "French": "Quand a lieu {} ?", "Spanish": "¿Cuándo es {}?"}
_WHERE = {"German": "Wo ist {}?", "French": "Où se trouve {} ?", "Spanish": "¿Dónde está {}?"}
_VERB_PHRASE = re.compile(r"\w+([^s]s|ed) |(is|in|on|at|of) ")
_PLURALS = {"person": "people", "child": "children"}


def overview(node: Node, language: str) -> str:
    return _OVERVIEW.get(language, _OVERVIEW[ENGLISH]).format(node)


def forwards(node: Node, label: Label, far: Term, language: str) -> str:
    if language != ENGLISH:
        forms = _WHEN if is_time(far) else _WHERE if "place" in label.concepts else {}
        return forms.get(language, "").format(node)
    if label.text.endswith(" by"):
        return f"Who was {node} {label.text}?"
    return _noun(label) and f"{_asking(far)} {_is(label)} the {_noun(label)} of {node}?"


def backwards(node: Node, label: Label, far: Node, language: str) -> str:
    first, *rest = label.text.split() or [""]
    if language != ENGLISH:
        is_verb = not rest and first.endswith("t") and "about" not in label.concepts
        return f"Wer {first} {node}?" if language == "German" and is_verb else ""
    if noun := _noun(label):
        kinds = f"Which {_plural(label_of(far.types[0]).text)} have" if far.types else "What has"
        return f"{kinds} the {noun} {node}?"
    helper = "" if not rest or first.endswith("s") else "was " if first.endswith("ed") else "is "
    return f"{_asking(far)} {helper}{label.text} {node}?"


def two_steps(node: Node, first: Label, second: Label, far: Term) -> str:
    return (
        _noun(first)
        and _noun(second)
        and f"{_asking(far)} {_is(second)} the {_noun(second)} of {node}'s {_noun(first)}?"
    )


def count(node: Node, label: Label) -> str:
    return _noun(label) and f"How many {_plural(_noun(label))} does {node} have?"


def extreme(type: str, label: Label, value: Term) -> str:
    """For the earliest date or the highest number."""
    most = "earliest" if is_date(value) else "highest"
    return _noun(label) and f"Which {label_of(type).text} has the {most} {_noun(label)}?"


def _noun(label: Label) -> str:
    text = label.text.removeprefix("has ")
    return text if label.is_noun and not _VERB_PHRASE.match(text) else ""


def _is(label: Label) -> str:
    return "are" if re.search("[^sui]s$", label.text) else "is"


def _plural(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    if head in _PLURALS:
        head = _PLURALS[head]
    elif not head.endswith("s"):
        head = re.sub("(?<=[^aeiou])y$", "ie", head) + ("es" if head.endswith(("ch", "sh", "x")) else "s")
    return head + of + rest


def _asking(term: Term) -> str:
    person = isinstance(term, Node) and any("person" in label_of(type).concepts for type in term.types)
    return "Who" if person else "What"
