"""The records of a plain table whose key, names and links are chosen."""

from collections.abc import Iterator

from factwalk.formats.plain.fields import Field
from factwalk.formats.plain.mapping import ColumnMapping, TableMapping
from factwalk.formats.plain.sheet import Sheet
from factwalk.formats.plain.targets import Target
from factwalk.formats.spellings import WHOLE_NUMBER
from factwalk.graphs.catalogue import ColumnEntry, TableEntry
from factwalk.graphs.records import FactRecord, NodeRecord, Record
from factwalk.graphs.terms import Kind, Literal

_SHOWN_AS_NAME = ("name", "title", "label")  # what the store takes for a name, best first


def _is_whole(field: Field) -> bool:
    return (
        field.is_digits
        and field.declared is not Kind.TEXT
        and all(map(WHOLE_NUMBER.fullmatch, field.named_keys))
    )


def _kind(field: Field) -> Kind:
    return (
        Kind.NUMBER
        if field.is_text and field.named_keys == field.keys != set() and _is_whole(field)
        else field.column.kind
    )


class SheetReader:
    def __init__(self, sheet: Sheet, links: dict[Field, Target]) -> None:
        self._sheet = sheet
        self._links = links
        for field in sheet.fields:
            if field not in links:
                field.settle()
        self._naming = self._added_name()

    def mapping(self) -> TableMapping:
        sheet = self._sheet
        columns = tuple(
            ColumnMapping(
                field.name,
                field.relation,
                "edge" if field in self._links else field.column.kind.value,
                str(self._links.get(field, "")),
                field.column.unit if field.column.kind is Kind.NUMBER else "",
                is_key=field is sheet.key,
                is_name=field in sheet.naming,
            )
            for field in sheet.fields
        )
        left_out = tuple(sorted(sheet.left_out.items()))
        return TableMapping(
            sheet.name, sheet.file.label, "table", "", sheet.count, sheet.type, columns, left_out
        )

    def entry(self) -> TableEntry | None:
        sheet = self._sheet
        if not sheet.types:
            return None
        key = (sheet.headers[sheet.key.at],) if sheet.key and not sheet.key.repeated else ()
        return TableEntry(
            sheet.name, sheet.types[0], tuple(map(self._column, sheet.columns)), key, sheet.count
        )

    def _column(self, field: Field) -> ColumnEntry:
        name = self._sheet.headers[field.at]
        if not (target := self._links.get(field)):
            kind = _kind(field)
            return ColumnEntry(name, field.relation, kind, field.column.unit if kind is Kind.NUMBER else "")
        other = target.sheet
        column = other.headers[target.fields[0].at] if len(target.fields) == 1 else ""
        kind = Kind.NUMBER if _is_whole(field) and _is_whole(target.fields[0]) else Kind.TEXT
        return ColumnEntry(name, field.relation, kind, "", other.name, column)

    def records(self) -> Iterator[Record]:
        sheet = self._sheet
        for node, line, cells in sheet.rows():
            yield NodeRecord(node, sheet.types, line)
            if name := " ".join(value for field in self._naming for value in field.values(cells[field.at])):
                yield FactRecord(node, "name", Literal(name), (), line)
            for field in sheet.fields:
                target = self._links.get(field)
                for value in field.values(cells[field.at]):
                    if target is None:
                        yield FactRecord(node, field.relation, field.literal(value), (), line)
                    elif not field.is_gap(value) or target.find(value):
                        for other in target.find_all(value):
                            yield FactRecord(node, field.relation, other, (), line)

    def _added_name(self) -> list[Field]:
        """The columns to state once more as `name`, where the store would otherwise show something else."""
        sheet = self._sheet
        by_name = {field.name: field for field in sheet.fields if field not in self._links}
        shown = next((by_name[name] for name in _SHOWN_AS_NAME if name in by_name), sheet.key)
        if not sheet.naming or sheet.naming == [shown]:
            return []
        if rival := by_name.get("name"):
            rival.relation = "last name" if rival in sheet.naming else "other name"
        return sheet.naming
