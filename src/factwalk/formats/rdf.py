"""Turtle and N-Triples, parsed by pyoxigraph."""

import re
from collections.abc import Iterator

from factwalk.formats.textfile import TextFile, composed
from factwalk.graphs.records import FactRecord, NodeRecord, Record, Ref
from factwalk.graphs.terms import Literal
from factwalk.graphs.xsd import XSD, typed_literal
from factwalk.text import shorten

# Stands in for a missing @base, so that a relative IRI does not depend on where the file lies.
_NO_BASE = "factwalk-relative:/"
_RANDOM_LABEL = re.compile(r"[0-9a-f]{24,32}")
_POSITION = re.compile(r"^Parser error (?:at|between) [^:]*: ")


def read_rdf(file: TextFile) -> Iterator[Record]:
    """N-Triples is a subset of Turtle, so one parser reads both."""
    import pyoxigraph as ox

    anonymous: dict[str, str] = {}

    def ref(term: object) -> Ref:
        if isinstance(term, ox.NamedNode):
            iri = term.value
            return Ref(iri[len(_NO_BASE) :], True, file.scope) if iri.startswith(_NO_BASE) else Ref(iri)
        if isinstance(term, ox.BlankNode):
            label = term.value
            if _RANDOM_LABEL.fullmatch(label):  # the parser's label for [], which differs on every run
                label = anonymous.setdefault(label, f"[{len(anonymous) + 1}]")
            return Ref(f"_:{label}", True, file.scope)
        problem = f"statements about statements (RDF-star) cannot be read: {shorten(str(term), 120)}"
        raise file.error(f"{problem}. Export the graph as RDF 1.1.")

    with file.open() as stream:
        try:
            for quad in ox.parse(stream, ox.RdfFormat.TURTLE, base_iri=_NO_BASE):
                subject, target = ref(quad.subject), quad.object
                relation = quad.predicate.value.removeprefix(_NO_BASE)
                if subject.local:  # RDF declares a node by using it
                    yield NodeRecord(subject)
                if not isinstance(target, ox.Literal):
                    if (node := ref(target)).local:
                        yield NodeRecord(node)
                    yield FactRecord(subject, relation, node)
                elif language := target.language:
                    yield FactRecord(subject, relation, Literal(composed(target.value)), tag=f"@{language}")
                else:
                    datatype = target.datatype.value
                    tag = "" if datatype == XSD + "string" else datatype
                    yield FactRecord(subject, relation, typed_literal(target.value, datatype), tag=tag)
        except SyntaxError as error:
            reason = shorten(_POSITION.sub("", error.msg), 200)
            problem = f"this is not valid Turtle or N-Triples ({reason})"
            advice = "Correct it, or copy the file again if it is cut off."
            raise file.error(f"{problem}. {advice}", error.lineno or 0) from error
        except MemoryError as error:  # how the parser reports the limit of its buffer
            raise file.error("one term is longer than the limit of 16 MB. Shorten it.") from error
