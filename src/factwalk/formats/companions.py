"""A corrected table that is imported again by itself needs the tables that it was linked with."""

from collections.abc import Sequence
from pathlib import Path

from factwalk.formats.listing import TABLE_EXTENSIONS, Listed, check_file, extension, is_auxiliary
from factwalk.formats.tables import Shape
from factwalk.formats.textfile import TextFile
from factwalk.graphs.store import companions
from factwalk.graphs.store.inventory import list_sources


def companion_tables(store: Path, files: Sequence[TextFile], replacing: Sequence[int]) -> list[TextFile]:
    """The tables that the store took in together with these files, or with the sources that they replace."""
    sources = list_sources(store) if replacing else []
    replaced = [path for source in sources if source.id in replacing for path in source.paths]
    others = companions(store, [*(file.path for file in files), *replaced])
    if not (others and any(map(_has_keys, files))):
        return []
    tables = filter(_may_be_table, others)
    return list(filter(_has_keys, (check_file(Listed(path), files[0].options) for path in tables)))


def earlier_tables(store: Path, files: Sequence[TextFile]) -> list[str]:
    """The names of the store's other sources that may be tables."""
    given = {file.path.resolve() for file in files}
    return [
        source.name
        for source in list_sources(store)
        if any(map(_may_be_table, source.paths)) and not given & {path.resolve() for path in source.paths}
    ]


def _may_be_table(path: Path) -> bool:
    return extension(path) in TABLE_EXTENSIONS or is_auxiliary(path)


def _has_keys(file: TextFile) -> bool:
    """Whether a file may declare or use ids that another one shares. Bare triples have only names."""
    from factwalk.formats.layouts import text_layout

    if is_auxiliary(file.path):
        return True
    if not file.encoding or extension(file.path) not in TABLE_EXTENSIONS:
        return False
    layout = text_layout(file)
    return layout is None or layout.shape is not Shape.TRIPLES or bool(layout.table.header)
