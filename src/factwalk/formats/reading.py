"""Recognises each file's format and gives its records."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from factwalk.formats.graphml import GraphMLReader
from factwalk.formats.property_csv import DeclaredNodes, PropertyTable, is_property_header
from factwalk.formats.rdf import read_rdf
from factwalk.formats.tables import find_table
from factwalk.formats.textfile import TextFile
from factwalk.formats.triples import TripleReader, is_triple_header
from factwalk.graphs.records import Record

GRAPH_EXTENSIONS = (".graphml", ".xml", ".ttl", ".turtle", ".nt", ".csv", ".tsv", ".psv", ".tab", ".txt")
_RDF_EXTENSIONS = (".ttl", ".turtle", ".nt")
_FORMATS = "GraphML, Turtle, N-Triples, delimited triples, or node and edge CSV"

_XML = re.compile(r"\s*<(?:\?xml|!--|!DOCTYPE|(?:\w+:)?graphml[\s>]|[\w:]+\s+xmlns)", re.I)
_RDF = re.compile(
    r"(?:\s*#.*\n)*+\s*(?:@prefix\s|@base\s|(?i:prefix\s+[\w.-]*:\s*<|base\s+<)"
    r"|(?:<[^\s<>]*>|_:\S+)\s*(?:<[^\s<>]*:[^\s<>]*>|a\s))"
)
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')


@dataclass(frozen=True)
class GraphFile:
    """`digest` covers all that the records depend on, which for edges includes their node files."""

    file: TextFile
    digest: str
    read: Callable[[], Iterator[Record]]

    def records(self) -> Iterator[Record]:
        records = self.read()
        if (first := next(records, None)) is None:
            raise self.file.error("the file holds no nodes and no facts. Check the path, or export it again.")
        yield first
        yield from records


def extension(path: Path) -> str:
    """The extension that tells the format: ".ttl" for "a.TTL.gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def recognise(files: Sequence[TextFile]) -> list[GraphFile]:
    """The files of one import, in the order in which to read them: edge tables come last."""
    graphs: list[GraphFile] = []
    tables: list[PropertyTable] = []
    for file in files:
        reader = _reader(file)
        if isinstance(reader, PropertyTable):
            tables.append(reader)
        else:
            graphs.append(GraphFile(file, file.digest, reader))
    return graphs + _paired(tables)


def _reader(file: TextFile) -> Callable[[], Iterator[Record]] | PropertyTable:
    suffix = extension(file.path)
    if suffix in _RDF_EXTENSIONS:
        return partial(read_rdf, file)
    if suffix == ".graphml" or _XML.match(file.head):
        return GraphMLReader(file).records
    if _RDF.match(file.head):
        return partial(read_rdf, file)
    if _JSON.match(file.head):
        raise file.error(f"JSON cannot be imported. Export the graph as {_FORMATS}.")
    file.require_short_lines()
    table = find_table(file, lambda cells: is_property_header(cells) or is_triple_header(cells))
    if table is None:
        raise file.error(
            f"the format is not one that factwalk reads. Use {_FORMATS}. "
            "Triples have three cells a row, parted by |, tab, comma or semicolon."
        )
    return PropertyTable(table) if is_property_header(table.header) else TripleReader(table).records


def _paired(tables: list[PropertyTable]) -> list[GraphFile]:
    node_tables = [table for table in tables if not table.holds_edges]
    edge_tables = [table for table in tables if table.holds_edges]
    if edge_tables and not node_tables:
        raise edge_tables[0].file.error(
            "this file holds edges, whose ids mean nothing without their nodes. "
            "Pass the node file and the edge file together, or the folder that holds both."
        )
    node_ids = cache(PropertyTable.survey)

    def nodes(table: PropertyTable) -> Iterator[Record]:
        node_ids(table)
        return table.nodes()

    def edges(table: PropertyTable) -> Iterator[Record]:
        declared: DeclaredNodes = [(other, node_ids(other)) for other in node_tables]
        table.survey()
        return table.edges(declared)

    context = "".join(sorted({table.file.digest for table in node_tables}))
    return [GraphFile(table.file, table.file.digest, partial(nodes, table)) for table in node_tables] + [
        GraphFile(t.file, hashlib.sha256((t.file.digest + context).encode()).hexdigest(), partial(edges, t))
        for t in edge_tables
    ]
