"""One plain table: its columns, and the node that each row becomes."""

import hashlib
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from factwalk.formats.plain.fields import Field
from factwalk.formats.tables import headers
from factwalk.formats.tables.body import Body
from factwalk.formats.tables.rules import TableRules
from factwalk.graphs.records import Ref


class Part(NamedTuple):
    """The rows of a table that one file gave."""

    body: Body
    rows: range


class Sheet:
    """`keys` and `links` fill in the type, the key and the names.

    `columns` are all that are shown, `fields` those that hold something, and `hidden` serve links only.
    """

    def __init__(self, body: Body) -> None:
        self.body, self.file = body, body.file
        self.rules = TableRules(body.file)
        self.name = self.rules.table if body.schema else headers.unnumbered(self.rules.table)
        self.count = len(body.grid)
        self.parts = [Part(body, range(self.count))]
        self.name_after(self.name)
        if not self.topic and body.file.is_only_part:
            self.name_after(headers.file_name(body.file.path))
        self.types: tuple[str, ...] = ()
        self.key: Field | None = None
        self.naming: list[Field] = []
        every = self._every_field()
        self.hidden = [f for f in every if f.cells.hidden and f.filled and not self.rules.names(f.name)]
        self.columns = [f for f in every if not f.cells.hidden or self.rules.names(f.name)]
        self.fields = [field for field in self.columns if field.filled]

    def name_after(self, name: str) -> None:
        self.topic = headers.topic(name)
        self.type = headers.singular(self.topic)

    def column(self, header: str) -> Field | None:
        return next((field for field in self.columns if field.header.casefold() == header.casefold()), None)

    @cached_property
    def scope(self) -> str:
        """Two tables with the same rows, such as buyers and sellers, still list different things."""
        if self.body.nodes:
            return self.body.nodes[0]
        content = [part.body.file.digest for part in self.parts]
        marks = (content, self.name, self.types, self.key and self.key.name, sorted(self.body.left_out))
        return hashlib.sha256(ascii(marks).encode()).hexdigest()[:12]

    @cached_property
    def ids(self) -> list[str]:
        """Each row's id. A row without a key of its own is numbered."""
        if self.body.nodes:
            return self.body.nodes[1]
        thing, key = self.type or "row", self.key
        if key is None:
            return [f"{thing} {number}" for number in range(1, self.count + 1)]
        ids = key.texts(self.count)
        if key.different < self.count or "" in key.keys:
            taken, used = set(ids), Counter[str]()
            for row, text in enumerate(ids):
                used[text] += 1
                if used[text] > 1 or not text:
                    ids[row] = f"{text} ({used[text]})" if text else f"{thing} {row + 1}"
                    while ids[row] in taken:
                        ids[row] += "~"
                    taken.add(ids[row])
        return ids

    def ref(self, row: int) -> Ref:
        return Ref(str(self.ids[row]), True, self.scope)

    def _every_field(self) -> list[Field]:
        body, written, spoken = self.body, set[str](), set[str]()
        unnamed = [cell or f"column {at + 1}" for at, cell in enumerate(body.header)]
        names = [headers.unused_name(headers.relation_name(cell) or cell, spoken) for cell in unnamed]
        self.rules.check_columns(names)
        fields = [
            Field(body, at, headers.unused_name(unnamed[at], written), name, self.rules.kind(name))
            for at, name in enumerate(names)
            if (body.header[at] or len(body.grid.columns[at].rows)) and not self.rules.has(name, "skip")
        ]
        return [field for field in fields if not self._is_row_number(field)]

    def _is_row_number(self, field: Field) -> bool:
        """pandas and R write one before the named columns."""
        if field.at or field.exact or field.name not in ("column 1", "unnamed: 0"):
            return False
        return any(field.keys == set(map(str, range(first, first + self.count))) for first in (0, 1))
