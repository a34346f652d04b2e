"""Puts a step through a graph as a question. Each function gives "" where it has no natural way to."""

import re

from factwalk.graphs.terms import Kind, Literal, Node, Term
from factwalk.text import spoken

ENGLISH = "English"

_OVERVIEW = {
    ENGLISH: "Tell me about {}.",
    "German": "Was weißt du über {}?",
    "French": "Parle-moi de {}.",
    "Spanish": "Háblame de {}.",
}
# Other languages inflect the name of a relation, so their questions go by the kind of value.
_WHEN = {"German": "Wann ist {}?", "French": "Quand a lieu {} ?", "Spanish": "¿Cuándo es {}?"}
_VERB_PHRASE = re.compile(r"\w+([^s]s|ed)\b|(is|in|on|at|of) |.* (by|of|to|in|at|on|for|with|from|into)$")
_PLURALS = {"person": "people", "child": "children"}


def overview(node: Node, language: str) -> str:
    return _OVERVIEW.get(language, _OVERVIEW[ENGLISH]).format(node)


def forwards(node: Node, label: str, far: Term, language: str) -> str:
    if language != ENGLISH:
        return _WHEN.get(language, "").format(node) if _is_date(far) else ""
    if label.endswith(" by"):
        return f"Who was {node} {label}?"
    return _noun(label) and f"{_asking(far)} {_is(label)} the {_noun(label)} of {node}?"


def backwards(node: Node, label: str, far: Node, language: str) -> str:
    first, *rest = label.split() or [""]
    if language != ENGLISH:
        is_verb = not rest and first.endswith("t")
        return f"Wer {first} {node}?" if language == "German" and is_verb else ""
    if noun := _noun(label):
        kinds = f"Which {_plural(spoken(far.types[0]))} have" if far.types else "What has"
        return f"{kinds} the {noun} {node}?"
    helper = "" if not rest or first.endswith("s") else "was " if first.endswith("ed") else "is "
    return f"{_asking(far)} {helper}{label} {node}?"


def two_steps(node: Node, first: str, second: str, far: Term) -> str:
    return (
        _noun(first)
        and _noun(second)
        and f"{_asking(far)} {_is(second)} the {_noun(second)} of {node}'s {_noun(first)}?"
    )


def count(node: Node, label: str) -> str:
    return _noun(label) and f"How many {_plural(_noun(label))} does {node} have?"


def extreme(type: str, label: str, value: Term) -> str:
    """For the earliest date or the highest number."""
    most = "earliest" if _is_date(value) else "highest"
    return _noun(label) and f"Which {spoken(type)} has the {most} {_noun(label)}?"


def _noun(label: str) -> str:
    text = label.removeprefix("has ")
    return text if not _VERB_PHRASE.match(text) else ""


def _is(label: str) -> str:
    return "are" if re.search("[^sui]s$", label) else "is"


def _plural(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    if head in _PLURALS:
        head = _PLURALS[head]
    elif not head.endswith("s"):
        head = re.sub("(?<=[^aeiou])y$", "ie", head) + ("es" if head.endswith(("ch", "sh", "x")) else "s")
    return head + of + rest


def _asking(term: Term) -> str:
    return "Who" if isinstance(term, Node) and "person" in map(spoken, term.types) else "What"


def _is_date(term: Term) -> bool:
    return isinstance(term, Literal) and term.kind is Kind.DATE
