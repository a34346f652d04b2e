"""RDF terms and the pieces that queries are made of. Text gets into a query only through this module."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from factwalk.graphs.xsd import DATE_TYPES, XSD

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
BLANK, IRI, LITERAL = "bnode", "uri", "literal"
# An IRI that no graph holds.
ABSENT = "urn:factwalk:invalid"
NOTHING = "FILTER(1 = 0)"

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})
_SURROGATES = re.compile("[\ud800-\udfff]")
_LANGUAGE = re.compile(r"[a-zA-Z]+(-[a-zA-Z0-9]+)*")
_KEY_BASE = 100_000_000
_DOUBLE = f"<{XSD}double>"


class Rdf(NamedTuple):
    """A term as the endpoint spells it. A plain string has neither datatype nor language."""

    kind: str
    value: str
    datatype: str = ""
    language: str = ""

    def __str__(self) -> str:
        """The term in a query. A blank node cannot be written there."""
        if self.kind != LITERAL:
            return iri(self.value)
        if is_language(self.language):
            return f"{string(self.value)}@{self.language}"
        return string(self.value) + (f"^^{iri(self.datatype)}" if self.datatype else "")

    @property
    def order(self) -> tuple[int, str, str]:
        """Sorts as `order_key` does in a query."""
        return (0 if self.kind == BLANK else len(self.value)), self.value, self.datatype


Row = dict[str, Rdf]


@lru_cache(maxsize=50_000)
def is_valid_iri(text: str) -> bool:
    from pyoxigraph import NamedNode

    try:
        NamedNode(text)
    except ValueError:
        return False
    return True


def is_language(text: str) -> bool:
    return _LANGUAGE.fullmatch(text) is not None


def iri(text: str) -> str:
    """Text that is no IRI becomes one that no graph holds."""
    return f"<{text}>" if is_valid_iri(text) else f"<{ABSENT}>"


def string(text: str) -> str:
    escaped = _SURROGATES.sub("\ufffd", text).translate(_ESCAPES)
    # Some parsers expand \u before they see that its backslash is itself escaped.
    return '"' + re.sub(r"(?<=\\)[uU]", lambda letter: f"\\u{ord(letter[0]):04X}", escaped) + '"'


def double(number: float) -> str:
    return f'"{number!r}"^^{_DOUBLE}'


def values(variable: str, terms: Iterable[object]) -> str:
    """`terms` are `Rdf`s or pieces of a query."""
    # On Virtuoso an empty list would also empty the other branches of a UNION.
    listed = " ".join(dict.fromkeys(map(str, terms)))
    if listed.startswith("<nodeID://"):  # Virtuoso's blank node, which it does not find if it is listed alone
        listed += f" <{ABSENT}>"
    return f"VALUES {variable} {{ {listed} }}" if listed else f"{{ {variable} <{ABSENT}> <{ABSENT}> }}"


def one_of(expression: str, terms: Iterable[str]) -> str:
    return f"{expression} IN ({', '.join(terms)})"


def union(patterns: Iterable[str]) -> str:
    return " UNION ".join(f"{{ {pattern} }}" for pattern in patterns) or f"{{ {NOTHING} }}"


def order_key(variable: str) -> str:
    """Shorter first, so that numbered IRIs come in the order of their numbers."""
    return f"CONCAT(STR({_KEY_BASE} + STRLEN(STR({variable}))), STR({variable}))"


def unkeyed(key: str) -> str:
    """The text that `order_key` was given."""
    return key[len(str(_KEY_BASE)) :]


def is_text(variable: str) -> str:
    return (
        f'(isLiteral({variable}) && (LANG({variable}) != "" || !(isNumeric({variable}) '
        f"|| {one_of(f'DATATYPE({variable})', map(iri, (*DATE_TYPES, XSD + 'boolean')))})))"
    )


def number(variable: str) -> str:
    """A finite number as a double. For anything else the expression fails, which leaves it unbound."""
    value = f"{_DOUBLE}(STR({variable}))"
    return f"IF(isNumeric({variable}) && ABS({value}) < 1e308, {value}, ?unbound)"


def magnitude(variable: str) -> str:
    """`Literal.magnitude`, by the same arithmetic, so that equal dates come out equal."""
    text = f"STR({variable})"
    day, time = f'REPLACE({text}, "^[+-]?[0-9]+", "")', f'STRAFTER({text}, "T")'

    def part(source: str, start: int, default: int) -> str:
        return f"COALESCE({_DOUBLE}(SUBSTR({source}, {start}, 2)), {default}e0)"

    year = f'{_DOUBLE}(REPLACE({text}, "^([+-]?[0-9]+).*$", "$1"))'
    seconds = f"({part(time, 1, 0)} * 3600 + {part(time, 4, 0)} * 60 + {part(time, 7, 0)})"
    days = f"((({part(day, 2, 1)} - 1) * 31 + ({part(day, 5, 1)} - 1)) + {seconds} / 86400)"
    dated = one_of(f"DATATYPE({variable})", map(iri, DATE_TYPES))
    return f"COALESCE({number(variable)}, IF({dated}, {year} + {days} / 372, ?unbound))"
