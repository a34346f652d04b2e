"""neo4j-admin's header may be a file of its own, for one or more files of bare rows."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from factwalk.files.paths import extension
from factwalk.formats.imports.input_files import TABLE_EXTENSIONS
from factwalk.formats.layouts import Layout, text_layout
from factwalk.formats.tables.headers import comparable, file_name
from factwalk.formats.tables.rows import DelimitedTable, Shape, first_rows
from factwalk.formats.textfile import TextFile


def joined_with_headers(files: Sequence[TextFile]) -> dict[Path, list[Layout]]:
    """The layout of each file of rows, and no layout for the header that it took.

    Rows belong to the header with their name (films_header.csv, films-part1.csv), else the one before them.
    """
    texts = [file for file in files if file.encoding and extension(file.path) in TABLE_EXTENSIONS]
    lone = {file.path: table for file in texts if len(texts) > 1 and (table := _lone_header(file))}
    joined: dict[Path, list[Layout]] = {}
    latest: DelimitedTable | None = None
    for file in texts if lone else ():
        if file.path in lone:
            latest = lone[file.path]
            continue
        own = text_layout(file)
        if own and (own.shape is Shape.PROPERTIES or (own.shape is Shape.TRIPLES and own.table.header)):
            continue
        named = [
            table
            for table in lone.values()
            if _base(table.file) and _base(file).startswith(_base(table.file))
        ]
        if header := max(
            named, key=lambda table: len(_base(table.file)), default=None if file.in_folder else latest
        ):
            piece = file.piece("", "line", header.file.digest + file.digest)
            sample = [cells for _, cells in first_rows(file, header.delimiter, header.quote)]
            joined[file.path] = [Layout(Shape.PROPERTIES, replace(header, file=piece, skip=0, sample=sample))]
            joined[header.file.path] = []
    return joined


def _lone_header(file: TextFile) -> DelimitedTable | None:
    layout = text_layout(file) if "\n" not in file.head.strip() else None
    return layout.table if layout and layout.shape is Shape.PROPERTIES else None


def _base(file: TextFile) -> str:
    return comparable(file_name(file.path)).replace("headers", "").replace("header", "")
