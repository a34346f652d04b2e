"""The schema with sample values, for people and for other programs' models."""

from typing import Any

from factwalk.graphs.view.figures import cell_text
from factwalk.graphs.view.view import TableView
from factwalk.graphs.vocabulary import NAME_PROPERTIES, is_iri
from factwalk.text import counted, printable, shorten

_SAMPLES = 2
_WIDTH = 36
NO_TABLES = "This graph has no tables: its back end lists neither types nor nodes."


def listing(view: TableView) -> dict[str, Any]:
    """The schema as JSON."""
    described = view.schema.to_json()
    for table, entry in zip(view.schema.tables, described["tables"], strict=True):
        for column, part in zip(table.columns, entry["columns"], strict=True):
            cells = view.samples(column, _SAMPLES)
            part["samples"] = [shorten(str(cell_text(cell, column.kind)), 200) for cell in cells]
    return described


def table_lines(table: dict[str, Any]) -> list[str]:
    """One table of a `listing`: a heading, and a line for each column."""
    heading = f"{_named(table)}: {counted(table['rows'], 'row')}"
    heading += f". {table['note']}" if table["note"] else ""
    cells = [(_named(column), _traits(column, table)) for column in table["columns"]]
    widths = [min(max((len(row[at]) for row in cells), default=0), _WIDTH) for at in range(2)]
    lines = [
        f"  {name:{widths[0]}}  {traits:{widths[1]}}  {_remarks(column)}"
        for (name, traits), column in zip(cells, table["columns"], strict=True)
    ]
    return [printable(line.rstrip()) for line in (heading, *lines)]


def _named(part: dict[str, Any]) -> str:
    """With the header, where the name does not spell it."""
    name, header = str(part["name"]), shorten(part["header"], 60)
    same = name.replace("_", "").lower() == header.replace(" ", "").replace("_", "").lower()
    return name if same else f'{name} "{header}"'


def _traits(column: dict[str, Any], table: dict[str, Any]) -> str:
    kind = column["kind"] + (f" in {shorten(column['unit'], 20)}" if column["unit"] else "")
    key = (
        ", key" if table["key"] == [column["name"]] else ", in key" if column["name"] in table["key"] else ""
    )
    return f"{kind}{key}" + (f" → {column['link']}" if column["link"] else "")


def _short(sample: str) -> str:
    """IRIs differ at their ends."""
    return f"…{sample[-_WIDTH + 1 :]}" if is_iri(sample) and len(sample) > _WIDTH else shorten(sample, _WIDTH)


def _remarks(column: dict[str, Any]) -> str:
    samples = " · ".join(map(_short, column["samples"]))
    others = [alias for alias in column["aliases"] if alias not in NAME_PROPERTIES]
    aliases = f"Also called {', '.join(others[:3])}." if others else ""
    remarks = shorten(f"{aliases} {column['note']}", 200)
    return f"{samples}  ({remarks})" if remarks else samples
