"""Recognises each file's format, by its extension or else its content, and gives its records."""

import re
from collections.abc import Sequence
from functools import partial

from factwalk.errors import InputError
from factwalk.files.paths import extension
from factwalk.formats.databases.servers import read_server
from factwalk.formats.databases.sqlite import read_sqlite
from factwalk.formats.graph_file import GraphFile
from factwalk.formats.imports.folders import NotData, Recognised, wanted_parts
from factwalk.formats.imports.input_files import is_auxiliary
from factwalk.formats.imports.json_records import is_question_set, json_layouts
from factwalk.formats.imports.split_headers import joined_with_headers
from factwalk.formats.json_text import read_json
from factwalk.formats.layouts import Layout, grid_layouts, record_layout, several_tables, text_layout
from factwalk.formats.plain.book import read_tables
from factwalk.formats.property_graphs.apoc_csv import read_apoc_table
from factwalk.formats.property_graphs.gexf import read_gexf
from factwalk.formats.property_graphs.graphml import GraphMLReader
from factwalk.formats.property_graphs.json_graphs import json_graph
from factwalk.formats.property_graphs.parquet import ParquetTable, read_graphrag
from factwalk.formats.property_graphs.property_csv import read_property_tables
from factwalk.formats.rdf.reader import is_rdf, read_rdf_blocks
from factwalk.formats.round_trip.own_exports import export_reader
from factwalk.formats.tables.body import Body
from factwalk.formats.tables.rows import Shape
from factwalk.formats.tables.rules import TableRules
from factwalk.formats.tables.workbook import is_workbook, read_sheets
from factwalk.formats.textfile import TextFile
from factwalk.graphs.store.database import is_other_database

_XML = re.compile(r"\s*<(?:\?xml|!--|!DOCTYPE|(?:\w+:)?(?:graphml|gexf)[\s>]|[\w:]+\s+xmlns)", re.I)
_XML_ROOT = re.compile(r"<!--.*?-->|<(?:[\w.-]+:)?([^\W\d][\w.-]*)[\s/>]", re.S)
_JSON = re.compile(r'\s*(?:(?:\[\s*)?\{\s*"|\[\s*\[\s*")')


def recognise(
    files: Sequence[TextFile], earlier: Sequence[TextFile] = (), stored: Sequence[Body] = ()
) -> list[GraphFile]:
    """The sources of one import, in the order in which to read them: edge tables follow their nodes.

    `earlier` files and `stored` tables come first, so that a column keeps its link where a new table fits
    no better.
    """
    joined = joined_with_headers(files) | joined_with_headers(earlier)
    parts: list[Recognised] = []
    failures: list[tuple[TextFile, InputError]] = []
    for file in [*earlier, *files]:
        try:
            parts += joined[file.path] if file.path in joined else _parts(file)
        except InputError as error:
            if not (file.in_folder and (isinstance(error, NotData) or is_auxiliary(file.path))):
                raise
            failures.append((file, error))
    parts = wanted_parts(parts, failures)
    if files:
        _require_known_tables(files, parts)
    parts = [part for part in parts if not TableRules(part.file).has("", "skip")]
    if files and not parts:
        raise files[0].error("nothing is left to import. Check the rules of --map.")

    layouts = [part for part in parts if isinstance(part, Layout)]
    graphs = [part for part in parts if isinstance(part, GraphFile)]
    graphs += read_graphrag([part for part in parts if isinstance(part, ParquetTable)])
    for table in (layout.table for layout in layouts if layout.shape is Shape.APOC):
        reader = GraphMLReader(table.file, partial(read_apoc_table, table))
        graphs.append(GraphFile.of(table.file, reader.records))
    properties = [layout.table for layout in layouts if layout.shape is Shape.PROPERTIES]
    bodies = [part for part in parts if isinstance(part, Body)]
    return graphs + read_tables(layouts, bodies, stored) + read_property_tables(properties)


def _parts(file: TextFile) -> Sequence[Recognised]:
    if file.url or (not file.encoding and is_other_database(file.path)):
        return _database(file)
    if not file.encoding:
        return _sheets(file) if is_workbook(file.path) else _parquet(file)
    if read := export_reader(file):
        return [GraphFile(file, file.digest, read)]
    if is_rdf(file):
        return [GraphFile(file, file.digest, partial(read_rdf_blocks, file))]
    suffix = extension(file.path)
    if suffix in (".graphml", ".gexf") or _XML.match(file.head):
        elements = partial(read_gexf, file) if _xml_root(file) == "gexf" else None
        return [GraphFile.of(file, GraphMLReader(file, elements).records)]
    if suffix in (".json", ".jsonl", ".ndjson") or _JSON.match(file.head):
        return _json(file)
    if layout := text_layout(file, TableRules(file).shape):
        return [layout]
    if suffix != ".txt" and (layouts := several_tables(file)):
        return layouts
    problem = file.error(
        "the format is not one that factwalk reads. A table needs a header that names its columns "
        f"(if it has one, give --map '{TableRules(file).table}=table'). Triples have three cells a row, "
        "parted by |, tab, comma or semicolon."
    )
    raise NotData(problem) if suffix == ".txt" else problem


def _xml_root(file: TextFile) -> str:
    return next((match[1] for match in _XML_ROOT.finditer(file.head) if match[1]), "")


def _json(file: TextFile) -> Sequence[Recognised]:
    values = read_json(file)
    if graph := json_graph(file, values):
        return [graph]
    if file.in_folder and is_question_set(values):
        return []
    if layouts := json_layouts(file, values):
        return layouts
    advice = 'Write a list such as [{"name": "Ada"}], or "nodes" and "links".'
    raise NotData(file.error(f"this JSON holds neither records nor a graph. {advice}"))


def _sheets(file: TextFile) -> Sequence[Recognised]:
    layouts = []
    sheets = read_sheets(file)
    for sheet, grid in sheets:
        sheet.is_only_part = len(sheets) == 1
        rules = TableRules(sheet)
        if found := grid_layouts(sheet, grid, Shape.PLAIN if rules.has("", "skip") else rules.shape):
            layouts += found
        else:
            advice = f"If it has a header, give --map '{rules.table}=table'."
            sheet.notice(f"no table with a header was found, so the sheet is left out. {advice}")
    if not layouts:
        raise file.error("no sheet holds a table. Put a row of column names above the data.")
    return layouts


def _database(file: TextFile) -> Sequence[Recognised]:
    if bodies := read_server(file) if file.url else read_sqlite(file):
        return bodies
    raise file.error("the database holds no tables. Check the path.")


def _parquet(file: TextFile) -> Sequence[Recognised]:
    table = ParquetTable(file)
    if table.holds_entities or table.holds_relationships:
        return [table]
    table.mention_opaque()
    if not (layout := table.header and record_layout(table.file, table.header, table.grid())):
        raise file.error("the file holds no columns that can be read. Export it again.")
    return [layout]


def _require_known_tables(files: Sequence[TextFile], parts: Sequence[Recognised]) -> None:
    """A rule that applies to nothing is a typing error, or else was meant for another graph."""
    tables = [TableRules(part.file) for part in parts if part.file.options == files[0].options]
    for rule in files[0].options.rules:
        if all(table.column_in(rule.place) is None for table in tables):
            problem = f"{rule} names no table. There are: {', '.join(table.table for table in tables)}."
            if any(isinstance(part, Layout | Body) for part in parts):
                raise InputError(problem)
            files[0].on_notice(problem)
