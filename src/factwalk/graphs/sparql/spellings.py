"""Terms as RDF spells them. A `Literal` has no datatype or language, so they are remembered."""

import re
from collections.abc import Iterable, Sequence

from factwalk.graphs.sparql.blanks import Blanks
from factwalk.graphs.sparql.syntax import BLANK, IRI, LITERAL, Rdf, is_valid_iri, union, values
from factwalk.graphs.terms import Kind, Literal, Node, Term
from factwalk.graphs.xsd import XSD, typed_literal

_REMEMBERED = 500_000
# The datatypes in which a value that was never seen may be written.
_SHAPES = {
    Kind.NUMBER: {
        "integer": r"[+-]?\d+",
        "decimal": r"[+-]?(\d+\.?\d*|\.\d+)",
        "double": r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?",
    },
    Kind.DATE: {
        "gYear": r"-?\d+",
        "gYearMonth": r"-?\d+-\d\d",
        "date": r"-?\d+-\d\d-[^T]+",
        "dateTime": r"-?\d+-\d\d-\d\dT.*",
    },
    Kind.BOOLEAN: {"boolean": "true|false"},
}


class Spellings:
    def __init__(self, blanks: Blanks, language: str, string_types: Sequence[str]) -> None:
        self.string_types = string_types
        self.blanks = blanks
        self._languages = dict.fromkeys(("", language, "en"))
        self._seen: dict[Literal, frozenset[Rdf]] = {}
        self._read: dict[Rdf, set[Literal]] = {}

    def literal(self, term: Rdf) -> Literal:
        return self.remember(typed_literal(term.value, term.datatype), term)

    def readings(self, term: Rdf) -> set[Literal]:
        """Each value that has been read from this spelling."""
        self.literal(term)
        return self._read.get(term, set())

    def remember(self, literal: Literal, term: Rdf) -> Literal:
        if len(self._seen) > _REMEMBERED:
            self._seen, self._read = {}, {}
        self._read.setdefault(term, set()).add(literal)
        self._seen[literal] = self._seen.get(literal, frozenset()) | {term}
        return literal

    def of(self, term: Term) -> list[Rdf]:
        if isinstance(term, Node):
            if self.blanks.knows(term.id):
                return [Rdf(BLANK, term.id)]
            return [Rdf(IRI, term.id)] if is_valid_iri(term.id) else []
        if term.kind is Kind.TEXT:
            likely = {Rdf(LITERAL, term.text, "", language) for language in self._languages}
            likely |= {Rdf(LITERAL, term.text, datatype) for datatype in self.string_types}
        else:
            shapes = _SHAPES[term.kind].items()
            likely = {Rdf(LITERAL, term.text, XSD + name) for name, s in shapes if re.fullmatch(s, term.text)}
        return sorted(likely | self._seen.get(term, frozenset()))

    def listed(self, terms: Iterable[Rdf], variable: str) -> str:
        """A pattern that binds the variable to each of the terms."""
        terms = list(dict.fromkeys(terms))
        written = values(variable, (term for term in terms if term.kind != BLANK))
        blanks = [self.blanks.pattern(term.value, variable) for term in terms if term.kind == BLANK]
        return union([written, *blanks]) if blanks else written
