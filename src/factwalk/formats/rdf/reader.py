"""RDF in its six syntaxes, parsed by pyoxigraph. Named graphs are read as one graph."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TextIO

from factwalk.files.paths import extension
from factwalk.formats.rdf import iris, wikibase
from factwalk.formats.rdf.documents import json_ld_inputs, rdf_xml_input
from factwalk.formats.rdf.idioms import said_directly
from factwalk.formats.rdf.lines import plain_statements
from factwalk.formats.rdf.own_exports import restored
from factwalk.formats.textfile import TextFile
from factwalk.graphs.batches import batches
from factwalk.graphs.blocks import FactBlock
from factwalk.graphs.records import FactRecord, Record, Ref
from factwalk.graphs.terms import Literal
from factwalk.text import composed, shorten

if TYPE_CHECKING:
    from pyoxigraph import Quad

TURTLE, TRIG, N_QUADS, RDF_XML, JSON_LD = (
    "Turtle or N-Triples",
    "Turtle or TriG",
    "N-Quads",
    "RDF/XML",
    "JSON-LD",
)
_BY_EXTENSION = {
    **dict.fromkeys((".ttl", ".turtle", ".nt", ".ntriples"), TURTLE),
    **dict.fromkeys((".nq", ".nquads"), N_QUADS),
    **dict.fromkeys((".rdf", ".owl", ".rdfs"), RDF_XML),
    **dict.fromkeys((".jsonld", ".json-ld"), JSON_LD),
    ".trig": TRIG,
}
RDF_EXTENSIONS = tuple(_BY_EXTENSION)

_COMMENTS, _RESOURCE = r"(?:\s*#.*\n)*+\s*", r"(?:<[^\s<>]*>|_:\S+)"
_QUAD = re.compile(
    rf"{_COMMENTS}(?:{_RESOURCE}\s*<[^\s<>]*>.*\n{_COMMENTS}){{0,200}}?{_RESOURCE}\s*<[^\s<>]*>\s*"
    rf'(?:{_RESOURCE}|"(?:[^"\\\n]|\\.)*+"(?:@[\w-]+|\^\^<[^\s<>]*>)?)[ \t]+{_RESOURCE}[ \t]*\.'
)
_TURTLE = re.compile(
    rf"{_COMMENTS}(?:@prefix\s|@base\s|(?i:prefix\s+[\w.-]*:\s*<|base\s+<|(?:graph\s+)?<[^\s<>]*:[^\s<>]*>\s*\{{)"
    rf"|{_RESOURCE}\s*(?:<[^\s<>]*:[^\s<>]*>|a\s))"
)
_XML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_XML_ELEMENT = re.compile(r"<(?:[\w.-]++:)?([^\W\d][\w.-]*+)[\s>]")
_JSON_LD_KEY = re.compile(r'"@(?:context|graph|id)"\s*:')

# Stands in for a missing @base, so that a relative IRI does not depend on where the file lies.
_NO_BASE = "factwalk-relative:/"
_RANDOM_LABEL = re.compile(r"[0-9a-f]{24,32}")
_POSITION = re.compile(r"^Parser error (?:at|between) [^:]*: ")
_CUT_OFF = re.compile(r"(?i)unexpected end|end of file")
_CHARACTERS_AT_ONCE, _STATEMENTS_AT_ONCE = 1 << 18, 2000


def is_rdf(file: TextFile) -> bool:
    return _syntax(file) is not None


def _syntax(file: TextFile) -> str | None:
    named = _BY_EXTENSION.get(extension(file.path))
    # Ontologies are called .owl or .rdf in any syntax.
    if named not in (None, RDF_XML):
        return named
    head = file.head
    if _TURTLE.match(head):
        return N_QUADS if _QUAD.match(head) else TRIG
    if head.lstrip().startswith(("{", "[")) and _JSON_LD_KEY.search(head):
        return JSON_LD
    root = _XML_ELEMENT.search(_XML_COMMENT.sub("", head)) if head.lstrip().startswith("<") else None
    return RDF_XML if root and root[1] == "RDF" else named


def read_rdf_blocks(file: TextFile) -> Iterator[Record | FactBlock]:
    syntax = _syntax(file) or TRIG

    def read(start: float, end: float) -> Iterator[FactRecord | FactBlock]:
        return (
            _RdfParser(file, syntax).whole(start, end)
            if syntax in (RDF_XML, JSON_LD)
            else _by_lines(file, syntax, start, end)
        )

    def singly(start: float, end: float) -> Iterator[FactRecord]:
        for item in read(start, end):
            yield from item.records() if isinstance(item, FactBlock) else (item,)

    if iris.NAMESPACE in file.head:
        return restored(file, singly)
    return said_directly(wikibase.as_ranked(singly) if wikibase.ONTOLOGY in file.head else read(0.0, 1.0))


def _by_lines(file: TextFile, syntax: str, start: float, end: float) -> Iterator[FactRecord | FactBlock]:
    """Takes the fast way for as long as each line is a statement of its own."""
    parser, line = _RdfParser(file, syntax), 1
    with file.open(start, end) as stream:
        while text := stream.read(_CHARACTERS_AT_ONCE) + stream.readline():
            plain: Sequence[FactRecord | FactBlock] | None = plain_statements(
                text.removesuffix("\n") + "\n", line, file.scope, quads=syntax == N_QUADS
            )
            if plain is None and (plain := parser.lines(text)) is None:
                yield from parser.rest(_Resumed(text, stream), line)
                return
            yield from plain
            line += text.count("\n")


def _relative(iri: str) -> str | None:
    """The IRI as it was written, if that was without a base."""
    scheme = _NO_BASE.removesuffix("/")
    return iri[len(scheme) :].removeprefix("/") if iri.startswith(scheme) else None


class _Resumed(io.TextIOBase):
    """A stream with what was read from it put back."""

    def __init__(self, text: str, stream: TextIO) -> None:
        self._text, self._stream = io.StringIO(text), stream

    def read(self, size: int | None = -1, /) -> str:
        return self._text.read(size) or self._stream.read(-1 if size is None else size)


class _RdfParser:
    def __init__(self, file: TextFile, syntax: str) -> None:
        import pyoxigraph

        self._ox, self._file, self._syntax = pyoxigraph, file, syntax
        formats = pyoxigraph.RdfFormat
        self._format = {
            TURTLE: formats.TURTLE,
            TRIG: formats.TRIG,
            N_QUADS: formats.N_QUADS,
            RDF_XML: formats.RDF_XML,
            JSON_LD: formats.JSON_LD,
        }[syntax]
        self._anonymous: dict[str, str] = {}

    def whole(self, start: float = 0.0, end: float = 1.0) -> Iterator[FactRecord | FactBlock]:
        with self._file.open(start, end) as stream:
            contents: Iterable[Any] = [stream]
            if self._syntax == RDF_XML:
                contents = [_Resumed(rdf_xml_input(self._file, stream), stream)]
            elif self._syntax == JSON_LD:
                contents = json_ld_inputs(self._file, stream)
            for content in contents:
                yield from self.rest(content, 1)

    def lines(self, text: str) -> list[FactRecord] | None:
        """What these lines state, if each stands alone."""
        formats = self._ox.RdfFormat
        try:
            quads = list(
                self._ox.parse(text, formats.N_QUADS if self._syntax == N_QUADS else formats.N_TRIPLES)
            )
        except (SyntaxError, MemoryError):
            return None
        return list(self._records(quads, relabel=False))

    def rest(self, content: Any, line: int) -> Iterator[FactRecord | FactBlock]:
        # The strict parser refuses IRIs and language tags that other readers take. In JSON-LD it drops,
        # without a word, whatever has a space in its id or no term in the context.
        quads = self._ox.parse(content, self._format, base_iri=_NO_BASE, lenient=True)
        try:
            statements = self._whole_statements(quads, line)
            for some in batches(statements, _STATEMENTS_AT_ONCE):
                yield from self._in_bulk(some) or self._records(
                    some, relabel=self._syntax != N_QUADS and line == 1
                )
        except MemoryError as error:  # how the parser reports the limit of its buffer
            raise self._file.error("one term is longer than the limit of 16 MB. Shorten it.") from error

    def _in_bulk(self, quads: list["Quad"]) -> list[FactBlock] | None:
        """To write statements as lines and cut those up is faster than to ask each for its parts."""
        text = (self._ox.serialize(quads, format=self._ox.RdfFormat.N_QUADS) or b"").decode()
        if "_:" in text or _NO_BASE.removesuffix("/") in text:
            return None
        blocks = plain_statements(text, 1, self._file.scope, quads=True)
        return [replace(block, lines=()) for block in blocks] if blocks else None

    def _whole_statements(self, quads: Iterator["Quad"], line: int) -> Iterator["Quad"]:
        """After a bad statement the parser of lines and of Turtle goes on with the next."""
        while True:
            try:
                yield from quads
                return
            except SyntaxError as error:
                reason = shorten(_POSITION.sub("", error.msg), 200)
                problem = f"this is not valid {self._syntax} ({reason})."
                problem += " Correct it, or copy the file again if it is cut off."
                # JSON-LD has been rewritten by now, so its lines are not the file's.
                place = error.lineno + line - 1 if error.lineno and self._syntax != JSON_LD else 0
                if self._syntax in (RDF_XML, JSON_LD) or _CUT_OFF.search(error.msg) or not place:
                    raise self._file.error(problem, place) from error
                self._file.skip(problem, place)

    def _records(self, quads: Iterable["Quad"], *, relabel: bool) -> Iterator[FactRecord]:
        for quad in quads:
            subject, target = self._ref(quad.subject, relabel), quad.object
            if isinstance(target, self._ox.Triple):
                problem = (
                    f"statements about statements (RDF-star) cannot be read: {shorten(str(target), 120)}"
                )
                self._file.skip(f"{problem}. Export the graph as RDF 1.1.", 0, hash(str(quad.object)))
                continue
            relation = _relative(iri := quad.predicate.value) or iri.replace(" ", "%20")
            if not isinstance(target, self._ox.Literal):
                yield FactRecord(subject, relation, self._ref(target, relabel))
            elif language := target.language:
                yield FactRecord(subject, relation, Literal(composed(target.value)), tag=f"@{language}")
            else:
                value, tag = iris.literal_of(target.value, target.datatype.value)
                yield FactRecord(subject, relation, value, tag=tag)

    def _ref(self, term: Any, relabel: bool) -> Ref:
        if isinstance(term, self._ox.NamedNode):
            iri = term.value
            return (
                Ref(iri.replace(" ", "%20"))
                if (id := _relative(iri)) is None
                else Ref(id, True, self._file.scope)
            )
        label = term.value
        if relabel and _RANDOM_LABEL.fullmatch(
            label
        ):  # the parser's label for [], which differs on every run
            label = self._anonymous.setdefault(label, f"[{len(self._anonymous) + 1}]")
        return Ref(f"_:{label}", True, self._file.scope)
