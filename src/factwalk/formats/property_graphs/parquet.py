"""Parquet: the entities and relationships that GraphRAG writes, and any other table as rows of text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from typing import Any

from factwalk.formats.cells import cell_text, items_of
from factwalk.formats.graph_file import GraphFile
from factwalk.formats.tables.grid import Grid, GridColumn, numbers
from factwalk.formats.tables.rows import Row
from factwalk.formats.textfile import TextFile
from factwalk.formats.values import ValueColumn
from factwalk.graphs.records import FactRecord, NodeRecord, Record, Ref
from factwalk.graphs.terms import Kind, Literal
from factwalk.graphs.vocabulary import UNTYPED_RELATION
from factwalk.text import shorten

# What GraphRAG keeps for itself: links into its other tables, and positions in its drawing.
_BOOKKEEPING = ("id", "human_readable_id", "text_unit_ids", "x", "y")
_BATCH = 2000


class ParquetTable:
    def __init__(self, file: TextFile) -> None:
        self.file = replace(file, counting="row")
        with self._opened() as source:
            fields = source.schema_arrow.empty_table().flatten().schema
            self._stored = source.schema_arrow.names
        # Embeddings and images answer no question.
        opaque = [f.name for f in fields if "embedding" in f.name or "binary" in str(f.type)]
        self.header = [name for name in fields.names if name not in opaque and not name.startswith("__index")]
        self._opaque = opaque
        names = set(self.header)
        from_graphrag = {"description", "text_unit_ids"} <= names
        self.holds_relationships = from_graphrag and {"source", "target"} <= names
        self.holds_entities = from_graphrag and "type" in names and bool({"title", "name"} & names)

    def rows(self) -> Iterator[Row]:
        rows = (list(cells) for columns in self._batches() for cells in zip(*columns, strict=True))
        return enumerate(rows, 1)

    def _batches(self) -> Iterator[list[list[str]]]:
        with self._opened() as source:
            import pyarrow

            wanted = [name for name in self._stored if name not in self._opaque]
            for batch in source.iter_batches(_BATCH, columns=wanted):
                table = pyarrow.Table.from_batches([batch]).flatten()
                yield [list(map(cell_text, _values(table[name]))) for name in self.header]

    def grid(self) -> Grid:
        parts: list[list[tuple[int, GridColumn]]] = [[(0, GridColumn())] for _ in self.header]
        height = 0
        for columns in self._batches():
            for found, texts in zip(parts, columns, strict=True):
                found.append((height, GridColumn.of(enumerate(texts))))
            height += len(columns[0]) if columns else 0
        return Grid(list(map(GridColumn.joined, parts)), numbers(range(1, height + 1)))

    def mention_opaque(self) -> None:
        if self._opaque:
            self.file.notice(f"embeddings and binary data are left out: {', '.join(self._opaque)}.")

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            import pyarrow.parquet
        except ImportError as error:
            raise self.file.error(
                "reading Parquet needs pyarrow. Run: pip install 'factwalk[parquet]'"
            ) from error
        try:
            with self.file.path.open("rb") as stream:
                yield pyarrow.parquet.ParquetFile(stream)
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
            problem = (
                f"the Parquet data cannot be read ({shorten(str(error), 120)}). Copy or export it again."
            )
            raise self.file.error(problem) from error


def _values(column: Any) -> list[object]:
    """Through text, a float32 0.1 does not become 0.100000001490116."""
    if str(column.type) == "float":
        return [text and float(text) for text in column.cast("string").to_pylist()]
    return list(column.to_pylist())


def read_graphrag(tables: Sequence[ParquetTable]) -> list[GraphFile]:
    """Entities are known by their names, as in GraphRAG's GraphML, and relationships are undirected."""
    entities = [table for table in tables if table.holds_entities]

    @cache
    def declared() -> set[str]:
        return {_title(row) for table in entities for _, row, _ in _described(table, ())}

    def node(name: str, scope: str) -> Ref:
        return Ref(name) if not entities or name in declared() else Ref(name, True, scope)

    def edges(table: ParquetTable) -> Iterator[Record]:
        for line, row, values in _described(table, ("source", "target")):
            if not (row["source"] and row["target"]):
                table.file.skip("the relationship lacks a source or a target. Remove it.", line)
                continue
            source, target = (node(row[end].strip('"'), table.file.scope) for end in ("source", "target"))
            yield FactRecord(source, UNTYPED_RELATION, target, tuple(values), line, undirected=True)

    context = sorted(table.file.digest for table in entities)
    return [GraphFile.of(table.file, partial(_entities, table)) for table in entities] + [
        GraphFile.of(table.file, partial(edges, table), context) for table in tables if table not in entities
    ]


def _entities(table: ParquetTable) -> Iterator[Record]:
    for line, row, values in _described(table, ("title", "name", "type")):
        if not (name := _title(row)):
            table.file.skip("the entity has no name. Give it one, or remove it.", line)
            continue
        yield NodeRecord(Ref(name), tuple(filter(None, [row["type"].strip('"')])), line)
        for relation, value in values:
            yield FactRecord(Ref(name), relation, value, (), line)


def _title(row: dict[str, str]) -> str:
    return row.get("title", row.get("name", "")).strip('"')


def _described(
    table: ParquetTable, roles: Sequence[str]
) -> Iterator[tuple[int, dict[str, str], list[tuple[str, Literal]]]]:
    """Each row, with the values of the columns that play none of the `roles`."""
    names = sorted(set(table.header) - {*_BOOKKEEPING, *roles})
    columns = [ValueColumn(table.file, name, Kind.TEXT if name == "description" else None) for name in names]
    rows = [(line, dict(zip(table.header, cells, strict=True))) for line, cells in table.rows()]
    for column in columns:
        for line, row in rows:
            for value in items_of(row[column.name]):
                column.see(value, line)
        column.settle()
    for line, row in rows:
        yield line, row, [(c.name, c.literal(value)) for c in columns for value in items_of(row[c.name])]
