"""Lists of JSON objects as tables. A list of objects inside a record becomes a table of its own."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from factwalk.files.paths import extension
from factwalk.formats.cells import cell_text
from factwalk.formats.json_text import flattened
from factwalk.formats.layouts import Layout, grid_layouts, record_layout
from factwalk.formats.options import Rule
from factwalk.formats.tables import headers
from factwalk.formats.tables.grid import Grid, GridBuilder, GridColumn, numbers
from factwalk.formats.tables.rules import TableRules
from factwalk.formats.textfile import TextFile
from factwalk.text import composed

MAX_COLUMNS = 20_000
_LINE_EXTENSIONS = (".jsonl", ".ndjson")
_QUESTION_KEYS = {"id", "question", "answers", "aliases", "seeds", "support", "kind"}
_Records = list[tuple[int, dict[str, Any]]]  # each with its line or number


def is_question_set(values: list[tuple[int, Any]]) -> bool:
    first = values[0][1]
    return (
        isinstance(first, dict)
        and "question" in first
        and ("answers" in first or first.keys() <= _QUESTION_KEYS)
    )


def json_layouts(file: TextFile, values: list[tuple[int, Any]]) -> list[Layout]:
    whole = values[0][1] if len(values) == 1 else None
    if isinstance(whole, dict) and extension(file.path) not in _LINE_EXTENSIONS:
        whole = _from_columns(whole) or whole
    if isinstance(whole, list) and whole and all(isinstance(row, list) for row in whole):
        builder = GridBuilder()
        builder.add_rows([list(map(cell_text, row)) for row in whole])
        piece = file.piece("", "item", (grid := builder.grid()).digest())
        return grid_layouts(piece, grid, TableRules(piece).shape)
    is_lines = whole is None or (isinstance(whole, dict) and extension(file.path) in _LINE_EXTENSIONS)
    lists = {"": values} if is_lines else dict(_lists(file, whole, ""))
    if len(lists) == 1 and not headers.topic(name := next(iter(lists))):
        lists = {"": lists[name]}  # {"data": […]}
    tables = _Tables(file, "line" if is_lines else "item", set(lists))
    for name, records in lists.items():
        for number, record in records:
            if not isinstance(record, dict):
                piece = file.piece(name, tables.counting, "")
                raise piece.error('this is not a record. Write each like {"name": "Ada"}.', number)
        tables.add(name, records)
    return tables.layouts


def _from_columns(whole: dict[str, Any]) -> list[Any] | None:
    """The rows of a table that is written column by column, as pandas does."""
    if isinstance(whole.get("columns"), list) and isinstance(whole.get("data"), list):
        return [whole["columns"], *whole["data"]]
    columns = list(whole.values())
    if len(columns) < 2:
        return None
    if all(isinstance(c, dict) and c.keys() == columns[0].keys() for c in columns) and all(
        map(str.isdigit, columns[0])
    ):
        columns = [[column[row] for row in columns[0]] for column in columns]
    if all(isinstance(c, list) and len(c) == len(columns[0]) and not _is_records(c) for c in columns):
        return [dict(zip(whole, row, strict=True)) for row in zip(*columns, strict=True)]
    return None


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _lists(file: TextFile, whole: Any, name: str) -> Iterator[tuple[str, _Records]]:
    if _is_records(whole):
        yield name, [(number, item) for number, item in enumerate(whole, 1) if item is not None]
    elif isinstance(whole, dict):
        members = list(whole.values())
        alike = len(members) > 1 and all(
            isinstance(m, dict) and m.keys() & members[0].keys() for m in members
        )
        if alike:  # keyed by id
            yield name, [(n, {"id": key, **member}) for n, (key, member) in enumerate(whole.items(), 1)]
            return
        for key, member in whole.items():
            yield from _lists(file, member, composed(f"{headers.topic(name)} {key}".strip()))


class _Tables:
    def __init__(self, file: TextFile, counting: str, names: set[str]) -> None:
        self.counting = counting
        self.layouts: list[Layout] = []
        self._file = file
        self._names = {*names, headers.file_name(file.path)}

    def add(self, name: str, records: _Records) -> None:
        flat = [(number, flattened(record)) for number, record in records]
        table = name or headers.table_name(self._file)
        nested = dict.fromkeys(
            key for _, record in flat for key, value in record.items() if _is_records(value)
        )
        rules = [self._take_out(table, key, flat) for key in nested]
        places: dict[str, int] = {}
        header: list[str] = []
        for key in dict.fromkeys(key for _, record in flat for key in record):
            if (column := headers.relation_name(key)) not in places:
                places[column] = len(header)
                header.append(composed(key))
            places[key] = places[column]
        if len(header) > MAX_COLUMNS:
            raise self._file.error(
                f"the records have over the limit of {MAX_COLUMNS:,} keys. List ids as values."
            )
        columns: list[list[tuple[int, str]]] = [[] for _ in header]
        for row, (_, record) in enumerate(flat):
            for key, value in record.items():
                columns[places[key]].append((row, cell_text(value)))
        grid = Grid(list(map(GridColumn.of, columns)), numbers(number for number, _ in flat))
        piece = self._file.piece(name, self.counting, repr((header, grid.digest())))
        piece.options = replace(piece.options, rules=(*piece.options.rules, *rules))
        if header and (layout := record_layout(piece, header, grid)):
            self.layouts.append(layout)

    def _take_out(self, table: str, key: str, parents: _Records) -> Rule:
        """Moves the objects under `key` to a table, leaves their keys behind, and says so as a rule."""
        name = composed(key)
        while name in self._names:
            name = f"{headers.singular(table)} {name}"
        self._names.add(name)
        groups = [(number, record, _objects(record.get(key))) for number, record in parents]
        children = [child for _, _, found in groups for child in found]
        id_key = next(
            (k for k in children[0] if k.lower() in ("id", "name") and _identifies(k, children)), ""
        )
        thing = headers.singular(headers.relation_name(key))
        column = id_key or f"{thing} key"
        rows: dict[str, tuple[int, dict[str, Any]]] = {}
        for number, record, found in groups:
            record[key] = []
            for child in found:
                identifier = cell_text(child[id_key]) if id_key else f"{thing} {len(rows) + 1}"
                rows.setdefault(identifier, (number, {column: identifier, **child}))
                record[key].append(identifier)
        self.add(name, list(rows.values()))
        return Rule(f"{table}.{key}", f"{name}.{column}")


def _objects(value: Any) -> list[dict[str, Any]]:
    items = value if isinstance(value, list) else [value]
    return [item if isinstance(item, dict) else {"value": item} for item in items if item is not None]


def _identifies(key: str, children: list[dict[str, Any]]) -> bool:
    """Whether objects that share this value are one thing, such as the author of several books."""
    first: dict[str, dict[str, Any]] = {}
    return all((text := cell_text(c.get(key))) and first.setdefault(text, c) == c for c in children)
