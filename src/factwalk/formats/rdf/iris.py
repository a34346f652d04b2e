"""How RDF spells what it has no word for: ids that are not IRIs, declared types, qualifiers."""

import re
from urllib.parse import quote, unquote

from factwalk.graphs.terms import Kind, Literal
from factwalk.graphs.xsd import XSD, typed_literal

NAMESPACE = "urn:factwalk:"
NODE, LOCAL, RELATION, TYPE, FACT, QUALIFIER, KIND = (
    f"{NAMESPACE}{part}:" for part in ("node", "local", "relation", "type", "fact", "qualifier", "kind")
)
# The type of a node that nothing else mentions, and the mark of an edge without a direction.
ANY_NODE, UNDIRECTED = NAMESPACE + "Node", NAMESPACE + "undirected"
# Begins the label of a blank node whose own is not fit to be written. The rest is that one in hexadecimal.
BLANK = "factwalk-"
# Our JSON-LD goes on with one whole object to a line, so that it can be read a part at a time.
JSON_LD_START = f'{{"@context": {{"factwalk": "{NAMESPACE}"}}, "@graph": [\n'

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"

_SCHEMA_DATES = {
    f"{scheme}://schema.org/{name}" for scheme in ("http", "https") for name in ("Date", "DateTime")
}
_KINDS = {KIND + kind.value: kind for kind in Kind}
_YEAR, _ZONE = r"-?\d{4,}", r"(?:Z|[+-]\d\d:\d\d)?"
_DATATYPES = {
    kind: [(XSD + name, re.compile(pattern, re.ASCII)) for name, pattern in spellings.items()]
    for kind, spellings in {
        Kind.TEXT: {"string": "(?s).*"},
        Kind.BOOLEAN: {"boolean": "true|false"},
        Kind.NUMBER: {
            "integer": r"[+-]?\d+",
            "decimal": r"[+-]?(?:\d+\.\d*|\.\d+)",
            "double": r"[+-]?(?:\d+\.?\d*|\.\d+)[eE][+-]?\d+",
        },
        Kind.DATE: {
            "gYear": _YEAR,
            "gYearMonth": rf"{_YEAR}-\d\d",
            "date": rf"{_YEAR}-\d\d-\d\d{_ZONE}",
            "dateTime": rf"{_YEAR}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?{_ZONE}",
        },
    }.items()
}


def wrapped(prefix: str, text: str) -> str:
    return prefix + quote(text, safe="")


def unwrapped(prefix: str, iri: str) -> str | None:
    return unquote(iri[len(prefix) :]) if iri.startswith(prefix) else None


def literal_of(text: str, datatype: str) -> tuple[Literal, str]:
    """A typed literal's value, and the tag to keep with it."""
    if kind := _KINDS.get(datatype):
        return Literal(text, kind), ""
    value = typed_literal(text, XSD + "date" if datatype in _SCHEMA_DATES else datatype)
    return value, "" if datatype == XSD + "string" else datatype


def datatype_of(value: Literal) -> str:
    """For a value that came with no datatype. Ours serve where XML Schema's would change or refuse it."""
    for datatype, spelling in _DATATYPES[value.kind]:
        if spelling.fullmatch(value.text) and typed_literal(value.text, datatype) == value:
            return datatype
    return KIND + value.kind.value
