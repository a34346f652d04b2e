"""Pieces of Cypher, and how values pass between it and `Literal`s.

In a query a value is a number, a boolean or a string. Temporal values become their ISO strings, and each
item of a list is a value of its own.
"""

import re

from factwalk.graphs.terms import Kind, Literal
from factwalk.graphs.vocabulary import is_unicode

Value = bool | int | float | str

_IS_DATE = re.compile(
    "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
    "([T ][0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]+)?)?(Z| UTC|[+-][0-9]{2}(:?[0-9]{2})?)?(.[A-Za-z0-9_/+-]+])?)?"
)
_HIGHEST_LIMIT = 1_000_000
_PLAIN_NAME = re.compile(r"[\w :/#.~-]+")


class Parameters(dict[str, object]):
    """A query's parameters. Whatever comes from a question or a plan is bound here."""

    def bind(self, value: object) -> str:
        name = f"p{len(self)}"
        self[name] = value
        return f"${name}"

    def limit(self, rows: int) -> str:
        """A LIMIT, unless it is so high that a server would exhaust its memory in making room."""
        return f"LIMIT {self.bind(max(rows, 0))}" if rows <= _HIGHEST_LIMIT else ""

    def labelled(self, variable: str, label: str) -> str:
        """A MATCH of the nodes with a label."""
        if name := quoted(label):
            return f"MATCH ({variable}:{name})"
        return f"MATCH ({variable}) WHERE {self.bind(sendable(label))} IN labels({variable})"


def quoted(name: str) -> str | None:
    """A label, type or key as query text, which lets the server use its indexes. None unless it is plain."""
    return f"`{name}`" if _PLAIN_NAME.fullmatch(name) else None


def sendable(text: str) -> str | None:
    """None, which equals nothing, for text that is not valid Unicode."""
    return text if is_unicode(text) else None


def literal_of(value: Value) -> Literal:
    if isinstance(value, bool):
        return Literal(str(value).lower(), Kind.BOOLEAN)
    if isinstance(value, str):
        return Literal(value, Kind.DATE if _IS_DATE.fullmatch(value) else Kind.TEXT)
    # To Cypher 3 and 3.0 are one value, so they get one spelling.
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e18
    return Literal(str(int(value) if whole else value), Kind.NUMBER)


def value_of(literal: Literal) -> Value | None:
    """The value that would come back as this literal, if there is one."""
    value: Value | None = sendable(literal.text)
    if literal.kind is Kind.BOOLEAN:
        value = literal.text == "true"
    elif literal.kind is Kind.NUMBER:
        whole = re.fullmatch(r"-?[0-9]{1,19}", literal.text) and abs(int(literal.text)) < 2**63
        value = int(literal.text) if whole else literal.magnitude
    return value if value is not None and literal_of(value) == literal else None


def values(stored: str) -> str:
    """The list of the values in a property, which is null where the property is missing."""
    every = f"[raw IN [] + {stored} | CASE WHEN {is_plain('raw')} THEN raw ELSE toStringOrNull(raw) END]"
    return f"[kept IN {every} WHERE kept IS NOT NULL]"


def is_plain(stored: str) -> str:
    """Whether a property is one value as it stands."""
    return " OR ".join(f"{stored} IS :: {kind}" for kind in ("STRING", "INTEGER", "FLOAT", "BOOLEAN"))


def is_number(term: str) -> str:
    # The bound leaves out NaN and the infinities.
    return f"(({term} IS :: INTEGER OR {term} IS :: FLOAT) AND abs(toFloatOrNull({term})) <= 1.797e308)"


def magnitude(term: str) -> str:
    """`Literal.magnitude`, with the same operations in the same order, so that equal dates compare equal."""
    text = f"(toStringOrNull({term}) + '{' ' * 19}')"

    def number(start: int, length: int = 2) -> str:
        return f"toIntegerOrNull(substring({text}, {start}, {length}))"

    def mark(at: int) -> str:
        return f"substring({text}, {at}, 1)"

    # Servers cut regular expressions short. Where a part is no number, the sum is null.
    is_date = f"""{term} IS :: STRING AND {mark(4)} + {mark(7)} = '--'
        AND (size(toStringOrNull({term})) = 10 OR {mark(13)} = ':')
        AND {number(5)} IN range(1, 12) AND {number(8)} IN range(1, 31)"""
    seconds = f"""CASE WHEN {mark(13)} = ':' THEN {number(11)} * 3600 + {number(14)} * 60
        + CASE WHEN {mark(16)} = ':' THEN {number(17)} ELSE 0 END ELSE 0 END"""
    days = f"({number(5)} - 1) * 31 + ({number(8)} - 1) + ({seconds}) / 86400.0"
    return f"""CASE WHEN {is_number(term)} THEN toFloatOrNull({term})
        WHEN {is_date} THEN {number(0, 4)} + ({days}) / 372.0 END"""


def untyped(term: str) -> str:
    """Neo4j rejects a node's function on what it infers to be a value, even in a branch that is not taken."""
    return f"{{it: {term}}}.it"


def element_id(term: str) -> str:
    """Null for a value."""
    return f"CASE WHEN {term} IS :: NODE THEN elementId({untyped(term)}) END"


def order(term: str) -> str:
    """Sort keys: nodes by their element ids, read as numbers, then values."""
    return f"size({element_id(term)}), coalesce({element_id(term)}, {untyped(term)})"
