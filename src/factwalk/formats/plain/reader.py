"""The records of a plain table whose key, names and links are chosen."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from factwalk.formats.plain.fields import Field
from factwalk.formats.plain.links import Links
from factwalk.formats.plain.sheet import Part, Sheet
from factwalk.formats.tables.body import Body
from factwalk.formats.tables.grid import GridColumn, numbers
from factwalk.formats.tables.headers import unused_name
from factwalk.formats.tables.table_mapping import ColumnMapping, TableMapping
from factwalk.graphs.blocks import LITERAL_PREFIXES, CodedColumn, RowBlock, key_of
from factwalk.graphs.catalogue import ColumnEntry, TableEntry
from factwalk.graphs.records import Ref
from factwalk.graphs.terms import Kind

_SHOWN_AS_NAME = ("name", "title", "label")  # what the store takes for a name, best first


class SheetReader:
    def __init__(self, sheet: Sheet, links: Links) -> None:
        self._sheet = sheet
        self._links = links.columns
        self._joint = links.joint
        self._fields = sorted(
            [*sheet.fields, *(f for f in sheet.hidden if f in self._links)], key=lambda f: f.at
        )
        for field in sheet.columns:
            if field not in self._links:
                field.settle()
        self._naming = self._added_name()

    def mapping(self, part: Part) -> TableMapping:
        sheet = self._sheet
        columns = tuple(
            ColumnMapping(
                field.name,
                field.relation,
                "edge" if field in self._links else field.stored_kind.value,
                str(self._links.get(field, "")),
                field.unit,
                is_key=field is sheet.key,
                is_name=field in sheet.naming,
            )
            for field in self._fields
        )
        left_out = tuple(sorted(part.body.left_out.items()))
        type = sheet.type or "".join(sheet.types[:1])
        return TableMapping(
            sheet.name, part.body.file.label, "table", "", sheet.count, type, columns, left_out
        )

    def entry(self) -> TableEntry:
        sheet, schema = self._sheet, self._sheet.body.schema
        key = [sheet.key] if sheet.key and sheet.key.different == sheet.count else []
        if schema and schema.key and not sheet.key:
            key = list(filter(None, map(sheet.column, schema.key)))
        return TableEntry(
            sheet.name,
            "".join(sheet.types[:1]),
            tuple(self._column(f) for f in sorted({*sheet.columns, *self._links}, key=lambda f: f.at)),
            tuple(field.header for field in key),
            sheet.count,
            tuple(field.header for field in sheet.naming),
        )

    def _column(self, field: Field) -> ColumnEntry:
        if not (target := self._links.get(field)):
            kind = Kind.NUMBER if field.is_text and field.is_whole else field.stored_kind
            return ColumnEntry(
                field.header,
                field.relation,
                kind,
                field.unit,
                "",
                "",
                *field.unread(),
                field.column.mixes_units,
            )
        [first, *more] = target.fields
        column = "" if more or first in target.sheet.hidden else first.header
        kind = field.kind if field.exact else Kind.NUMBER if field.is_whole and column else Kind.TEXT
        return ColumnEntry(field.header, field.relation, kind, "", target.sheet.name, column)

    def node_keys(self, part: Part) -> list[str]:
        prefix = key_of(Ref("", True, self._sheet.scope))
        return list(map(prefix.__add__, self._sheet.ids[part.rows.start : part.rows.stop]))

    def blocks(self, part: Part) -> Iterator[RowBlock]:
        sheet = self._sheet
        columns = [("name", self._names())] * bool(self._naming)
        for field in self._fields:
            target = self._links.get(field)
            columns.append((field.relation, target.found(field) if target else field.literals()))
        columns += [
            (relation, target.found_jointly(fields, sheet.count)) for relation, fields, target in self._joint
        ]
        if len(part.rows) < sheet.count:
            places = numbers([-1] * sheet.count)
            places[part.rows.start : part.rows.stop] = np.arange(len(part.rows))
            columns = [(relation, cells.moved(places)) for relation, cells in columns]
        yield RowBlock(
            self.node_keys(part),
            sheet.types,
            sheet.body.grid.lines[part.rows.start : part.rows.stop],
            [CodedColumn(relation, cells.values, cells.rows, cells.codes) for relation, cells in columns],
        )

    def _names(self) -> GridColumn:
        prefix = LITERAL_PREFIXES[Kind.TEXT]
        if len(self._naming) == 1:
            cells = self._naming[0].cells.rewritten([value or None for value in self._naming[0].cells.values])
        else:
            parts = zip(*(field.cells.texts(self._sheet.count) for field in self._naming), strict=True)
            cells = GridColumn.of(
                (row, name) for row, texts in enumerate(parts) if (name := " ".join(filter(None, texts)))
            )
        return replace(cells, values=list(map(prefix.__add__, cells.values)))

    def _added_name(self) -> list[Field]:
        """The columns to state once more as `name`, where the store would otherwise show something else."""
        sheet = self._sheet
        by_name = {field.name: field for field in sheet.fields if field not in self._links}
        shown = next((by_name[name] for name in _SHOWN_AS_NAME if name in by_name), sheet.key)
        if not sheet.naming or sheet.naming == [shown]:
            return []
        taken = {field.relation for field in sheet.columns}
        for rival in (field for field in sheet.columns if field.relation == "name"):
            rival.relation = unused_name("last name" if rival in sheet.naming else "other name", taken)
        return sheet.naming

    def used(self, body: Body, targets: set[Field]) -> Body:
        """A part without the cells that are skipped, or hidden and in no link, since the store keeps it."""
        sheet = self._sheet
        wanted = {sheet.body.header[f.at].casefold() for f in (*sheet.columns, *self._links, *targets)}
        columns = [
            cells if name.casefold() in wanted else GridColumn(hidden=cells.hidden)
            for name, cells in zip(body.header, body.grid.columns, strict=True)
        ]
        return replace(body, grid=replace(body.grid, columns=columns))
