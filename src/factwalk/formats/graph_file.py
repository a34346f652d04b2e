"""One source of an import: a file, or one table of it, with the way to read it."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from factwalk.formats.repeats import with_repeats_numbered
from factwalk.formats.tables.table_mapping import TableMapping
from factwalk.formats.textfile import TextFile
from factwalk.graphs.blocks import FactBlock, Item
from factwalk.graphs.catalogue import TableEntry
from factwalk.graphs.records import FactRecord, NodeRecord, Ref

if TYPE_CHECKING:
    from factwalk.formats.tables.body import Body

_ReadItems = Callable[[], Iterator[Item]]


@dataclass(frozen=True)
class GraphFile:
    """`digest` covers all that the records depend on, which for edges includes their node files."""

    file: TextFile
    digest: str
    read: _ReadItems
    mapping: TableMapping | None = None
    refers_to: frozenset[Path] = frozenset()  # the files of the plain tables that this one has edges to
    # For a plain table: its entry, the keys of its rows' nodes, and the cells for the store to keep.
    table: TableEntry | None = None
    rows: Callable[[], Sequence[str]] = tuple
    body: "Body | None" = None
    stored: int = 0  # the source whose cells it was made from, in place of a file

    @classmethod
    def of(
        cls,
        file: TextFile,
        read: _ReadItems,
        context: Sequence[str] = (),
        mapping: TableMapping | None = None,
    ) -> "GraphFile":
        more = "".join([*context, file.options.dates, file.options.decimal])
        digest = hashlib.sha256((file.digest + more).encode(errors="replace")).hexdigest()
        return cls(file, digest if more else file.digest, read, mapping)

    def blocks(self) -> Iterator[Item]:
        """Its records, in bulk where the reader can."""
        return self.read() if self.table else with_repeats_numbered(self._counted())

    def _counted(self) -> Iterator[Item]:
        nodes = edges = values = 0
        item = None
        for item in self.read():
            if isinstance(item, NodeRecord):
                nodes += not item.ref.id.startswith("_:")
            elif isinstance(item, FactRecord):
                edges, values = (edges + 1, values) if isinstance(item.object, Ref) else (edges, values + 1)
            elif isinstance(item, FactBlock):
                edges += len(item.relations)
            yield item
        # Where nodes are declared, their values are part of them.
        self.file.settle_skipped(edges + (nodes or values))
        if item is None:
            raise self.file.error("the file holds no nodes and no facts. Check the path, or export it again.")
