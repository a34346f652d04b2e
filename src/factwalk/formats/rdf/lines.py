"""N-Triples and N-Quads in their usual layout, read several times faster than through a parser's objects."""

import re
from collections.abc import Sequence
from itertools import compress, count

from factwalk.formats.rdf.iris import literal_of
from factwalk.graphs.blocks import LITERAL_PREFIXES, FactBlock, key_of
from factwalk.graphs.records import Ref
from factwalk.graphs.terms import Kind
from factwalk.graphs.xsd import XSD
from factwalk.text import composed

_IRI = r"[a-zA-Z][a-zA-Z0-9+.-]*+:[^>]*+"
_BLANK = r"_:[a-zA-Z0-9_]++"
_TAG = rf"@[a-zA-Z]{{2,8}}(?:-[a-zA-Z0-9]{{2,8}})*+|\^\^<{_IRI}>|"
# An object is an IRI, a blank node, or a literal and its tag. The literal keeps its opening quote.
_OBJECT = rf'<({_IRI})>|({_BLANK}(?!")|"[^"\\]*+(?:\\.[^"\\]*+)*+)(?:"({_TAG}))?'
_TRIPLE = rf"(?:<({_IRI})>|({_BLANK})) <({_IRI})> (?:{_OBJECT})"
_LINES = {
    False: re.compile(rf"^(?:{_TRIPLE} ?\.|#.*|)\n", re.M),
    True: re.compile(rf"^(?:{_TRIPLE}(?: <{_IRI}>| {_BLANK})? ?\.|#.*|)\n", re.M),
}
_NOT_IN_IRIS = ' <"{}|^`\\\t'
_ESCAPED = re.compile(
    r"""(?:[^"\\]++|\\[tbnrf"'\\]|\\u[0-9a-fA-F]{4}|\\U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})*+"""
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_TEXT, _NUMBER = LITERAL_PREFIXES[Kind.TEXT], LITERAL_PREFIXES[Kind.NUMBER]
_INTEGER = XSD + "integer"
_INTEGER_TAG = f"^^<{_INTEGER}>"


class _Unusual(Exception):
    """Left to the parser, which reads it or says what is wrong with it."""


def plain_statements(text: str, first_line: int, scope: str, *, quads: bool) -> Sequence[FactBlock] | None:
    """What whole lines state, or None if one of them is laid out in another way."""
    # What lies between the matches, and then the six groups of a match, in turn.
    parts = _LINES[quads].split(text)
    if any(parts[::7]) or len(parts) // 7 != text.count("\n"):
        return None
    lines: Sequence[int] = range(first_line, first_line + len(parts) // 7)
    columns = [parts[at::7] for at in range(1, 7)]
    if not all(stated := columns[2]):
        lines, columns = list(compress(lines, stated)), [list(compress(c, stated)) for c in columns]
    subjects, blank_subjects, relations, objects, others, suffixes = columns
    tags = [""] * len(relations)
    iris = "".join(filter(None, [*subjects, *set(relations), *objects]))
    if any(character in iris for character in _NOT_IN_IRIS):
        return None

    blanks: dict[str, Ref] = {}
    for at in compress(count(), blank_subjects):
        subjects[at] = key_of(blanks.setdefault(label := blank_subjects[at], Ref(label, True, scope)))
    try:
        for at in compress(count(), others):
            if (other := others[at]).startswith('"'):
                objects[at], tags[at] = _literal(other[1:], suffixes[at])
            else:
                objects[at] = key_of(blanks.setdefault(other, Ref(other, True, scope)))
    except _Unusual:
        return None
    return [FactBlock(subjects, relations, objects, lines=lines, tags=tags)]


def _literal(text: str, tag: str | None) -> tuple[str, str]:
    """The key and the tag."""
    if tag is None or "\n" in text:
        raise _Unusual
    if "\\" in text:
        if not _ESCAPED.fullmatch(text):
            raise _Unusual
        text = text.encode("latin-1", "backslashreplace").decode("unicode-escape")
        if _SURROGATE.search(text):
            raise _Unusual
    if not tag.startswith("^"):
        return _TEXT + composed(text), tag.lower()
    if tag == _INTEGER_TAG and text.isascii() and text.isdigit() and len(text) < 20:
        return _NUMBER + text, _INTEGER
    value, tag = literal_of(text, tag[3:-1])
    return key_of(value), tag
