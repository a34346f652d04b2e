"""Which files an import reads, and the first look at each."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from factwalk.files.paths import extension
from factwalk.files.sqlite import beside
from factwalk.formats.options import ReadOptions
from factwalk.formats.rdf.reader import RDF_EXTENSIONS
from factwalk.formats.round_trip.own_exports import with_edge_files
from factwalk.formats.tables.workbook import WORKBOOK_EXTENSIONS, is_workbook
from factwalk.formats.text_checks import check_text
from factwalk.formats.textfile import TextFile, bad_file
from factwalk.graphs.store.database import is_other_database

TABLE_EXTENSIONS = (".csv", ".tsv", ".psv", ".tab", ".txt")
# Files of these kinds also lie beside an exported graph without being part of it.
_AUXILIARY_EXTENSIONS = (*WORKBOOK_EXTENSIONS, ".json", ".jsonl", ".ndjson", ".parquet")
GRAPH_EXTENSIONS = (".graphml", ".gexf", ".xml", *RDF_EXTENSIONS, *TABLE_EXTENSIONS, *_AUXILIARY_EXTENSIONS)
_PROSE = ("readme", "license", "licence", "notice", "changelog")


class Listed(NamedTuple):
    path: Path
    in_folder: bool = False  # found there, not named


def is_auxiliary(path: Path) -> bool:
    return extension(path) in _AUXILIARY_EXTENSIONS


def list_files(paths: Sequence[Path]) -> list[Listed]:
    """Each file once, with the files of a folder in its place."""
    listed: dict[Path, Listed] = {}
    for entry in (entry for path in paths for entry in _entries(path)):
        if not entry.in_folder or entry.path.absolute() not in listed:
            listed[entry.path.absolute()] = entry
    return list(listed.values())


def graph_entries(paths: Sequence[Path]) -> list[Listed]:
    """The files at these paths, with the other half of an exported pair."""
    entries = list_files(paths)
    halves = with_edge_files([entry.path for entry in entries])[len(entries) :]
    return [*entries, *map(Listed, halves)]


def _entries(path: Path) -> list[Listed]:
    try:
        if not path.is_dir():
            return [Listed(path)]
        files = sorted(
            file
            for file in path.iterdir()
            if extension(file) in GRAPH_EXTENSIONS
            and not file.name.lower().startswith((".", "~$"))
            and not _is_prose(file)
            and file.is_file()
            and not (is_auxiliary(file) and file.stat().st_size == 0)
        )
    except OSError as error:
        raise bad_file(
            path, f"it cannot be read ({error.strerror}). Check the path and its permissions."
        ) from error
    if not files:
        raise bad_file(path, f"this folder holds no graph file ({', '.join(GRAPH_EXTENSIONS)}). Name a file.")
    return [Listed(file, in_folder=True) for file in files]


def _is_prose(file: Path) -> bool:
    """LICENSE.txt is, but licenses.csv is a table."""
    name = file.name.lower()
    return name.startswith(_PROSE) and (extension(file) == ".txt" or name.partition(".")[0] in _PROSE)


def check_file(entry: Listed, options: ReadOptions) -> TextFile:
    file = _packed_cells(entry.path) or check_text(entry.path, options.encoding)
    if file.head.lstrip().startswith("```"):
        raise file.error("the data stands in a Markdown code fence. Remove the lines with ```.")
    file.options, file.in_folder = options, entry.in_folder
    return file


def files_of(path: Path) -> list[Path]:
    """A database's latest rows may be only in the log beside it."""
    log = beside(path.resolve(), "-wal")
    return [path, log] if os.path.isfile(log) else [path]  # noqa: PTH113 (Path.is_file can raise)


def _packed_cells(path: Path) -> TextFile | None:
    """A workbook, a database or a Parquet file. For any fault, `check_text` has the words."""
    with suppress(OSError):
        if not path.is_file():
            return None
        with path.open("rb") as stream:
            start = stream.read(5)
            is_parquet = start == b"PAR1\x15" or (start.startswith(b"PAR1") and extension(path) == ".parquet")
            if is_parquet or is_workbook(path) or is_other_database(path):
                stream.seek(0)
                digest = hashlib.file_digest(stream, "sha256")
                for log in files_of(path)[1:]:
                    with log.open("rb") as more:
                        digest.update(hashlib.file_digest(more, "sha256").digest())
                return TextFile(path, stream.tell(), digest=digest.hexdigest())
        if start.startswith(b"PK\3\4") and extension(path) in WORKBOOK_EXTENSIONS:
            raise bad_file(path, "the workbook is damaged or cut off. Copy or save it again.")
    return None
