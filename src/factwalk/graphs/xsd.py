"""How RDF's typed literals read as values."""

import unicodedata

from factwalk.graphs.terms import Kind, Literal

XSD = "http://www.w3.org/2001/XMLSchema#"
_NUMBERS = (
    "integer decimal double float long int short byte nonNegativeInteger positiveInteger "
    "nonPositiveInteger negativeInteger unsignedLong unsignedInt unsignedShort unsignedByte"
)
DATE_TYPES = tuple(XSD + name for name in ("date", "dateTime", "dateTimeStamp", "gYear", "gYearMonth"))
_KINDS = {XSD + name: Kind.NUMBER for name in _NUMBERS.split()} | dict.fromkeys(DATE_TYPES, Kind.DATE)
_BOOLEANS = {"true": "true", "1": "true", "false": "false", "0": "false"}


def typed_literal(text: str, datatype: str) -> Literal:
    """A value that does not fit its datatype is legal RDF, and stays text."""
    if kind := _KINDS.get(datatype):
        literal = Literal(text.strip(), kind)
        if literal.magnitude is not None:
            return literal
    elif datatype == XSD + "boolean" and text in _BOOLEANS:
        return Literal(_BOOLEANS[text], Kind.BOOLEAN)
    return Literal(unicodedata.normalize("NFC", text))
