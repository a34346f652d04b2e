"""Facts, relations and values as plain text."""

import re
from collections.abc import Iterable

from factwalk.graphs.terms import Fact, Kind, Literal, Relation, Term
from factwalk.text import printable, shorten, spoken

_QUALIFIERS_READ = 3
_PROSE_WORDS = 7


def wording(relation: Relation) -> str:
    return shorten(printable(relation.wording or spoken(str(relation))), 60)


def name_of(term: Term | str, length: int) -> str:
    """On one line, so that a user's text cannot pose as a part of a prompt."""
    is_date = isinstance(term, Literal) and term.kind is Kind.DATE
    return shorten(printable(str(term).removesuffix("T00:00:00Z" * is_date)), length) or "(blank)"


def is_prose(term: Term) -> bool:
    return isinstance(term, Literal) and len(term.text.split(maxsplit=_PROSE_WORDS)) >= _PROSE_WORDS


def is_opaque(term: Term) -> bool:
    """A hash or a UUID, which nobody asks for without saying so."""
    return bool(re.search(r"[0-9a-f-]{32}", str(term)[:80]))


def description(fact: Fact) -> str:
    """The sentence that an edge carries, as those of a graph that a model extracted do."""
    text = next((str(value) for _, value in fact.qualifiers if is_prose(value)), "")
    return text.partition("<SEP>")[0].strip('"')


def fact_line(fact: Fact, length: int) -> str:
    subject, value = name_of(fact.subject, length), name_of(fact.object, length)
    if described := description(fact):
        return f"{subject} – {value}: {name_of(described, 5 * length)}"
    details = ", ".join(
        f"{spoken(key)} {name_of(v, length)}" for key, v in fact.qualifiers[:_QUALIFIERS_READ]
    )
    return (
        f"{subject} – {wording(fact.relation)}: {value}{f' ({details})' * bool(details)}".removesuffix(".")
        + "."
    )


def fact_lines(facts: Iterable[Fact], length: int) -> list[str]:
    return list(dict.fromkeys(fact_line(fact, length) for fact in facts))
