"""What to leave out of a folder. Beside an exported graph often lie settings, caches and reports."""

from factwalk.errors import InputError
from factwalk.formats.graph_file import GraphFile
from factwalk.formats.imports.input_files import is_auxiliary
from factwalk.formats.layouts import Layout, lists_records
from factwalk.formats.property_graphs.parquet import ParquetTable
from factwalk.formats.tables.body import Body
from factwalk.formats.tables.rows import Shape
from factwalk.formats.textfile import TextFile

Recognised = GraphFile | Layout | ParquetTable | Body


class NotData(InputError):
    """A file that holds neither a graph nor a table, which in a folder is no fault."""


def wanted_parts(parts: list[Recognised], failures: list[tuple[TextFile, InputError]]) -> list[Recognised]:
    """`failures` are those of files found in a folder. They stand unless the file can be done without."""
    found = [part for part in parts if part.file.in_folder]
    with_graph = {part.file.path.parent for part in found if _is_graph(part)}
    with_graphrag = {part.file.path.parent for part in found if isinstance(part, ParquetTable)}
    for file, error in failures:
        if not parts or not (isinstance(error, NotData) or file.path.parent in with_graph):
            raise error
    for file, error in failures:
        file.on_notice(f"Left out {error}")

    def is_spare(part: Recognised) -> bool:
        path = part.file.path
        if isinstance(part, Layout):
            return part.shape is Shape.PLAIN and is_auxiliary(path) and path.parent in with_graph
        return path.name == "graph.graphml" and path.parent in with_graphrag  # the same graph, in brief

    spare = [part for part in found if is_spare(part)]
    if names := sorted({part.file.path.name for part in spare}):
        advice = "To import one of them too, name it."
        spare[0].file.on_notice(f"Left out, since the folder holds a graph: {', '.join(names)}. {advice}")
    return [part for part in parts if not (part.file.in_folder and is_spare(part))]


def _is_graph(part: Recognised) -> bool:
    if not isinstance(part, Layout):
        return not isinstance(part, Body)
    return not (part.shape is Shape.PLAIN or is_auxiliary(part.file.path) or lists_records(part))
