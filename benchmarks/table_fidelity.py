"""Whether databases come through an import whole, as SQLite files and as folders of CSV files.

    python benchmarks/table_fidelity.py DATABASE.sqlite...

Compares each cell of `SELECT *` with the database's own, and the links that were found with the foreign keys
that it declares. Numbers are compared as numbers, and text without the spaces around it.
"""

import argparse
import csv
import sqlite3
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from factwalk.formats.imports.importer import import_files
from factwalk.graphs.store import Store
from factwalk.graphs.view import TableView

Tables = dict[str, tuple[list[str], list[tuple[object, ...]]]]
Link = tuple[str, str, str]


def contents(database: Path) -> tuple[Tables, set[Link]]:
    tables, links = {}, set()
    with closing(sqlite3.connect(f"{database.absolute().as_uri()}?immutable=1", uri=True)) as db:
        db.text_factory = lambda data: data.decode(errors="replace")
        listed = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
        for (name,) in db.execute(listed).fetchall():
            rows = db.execute(f'SELECT * FROM "{name}"')
            tables[name] = [column[0] for column in rows.description], rows.fetchall()
            keys = db.execute('SELECT "from", "table" FROM pragma_foreign_key_list(?)', (name,))
            links |= {
                (name.lower(), column.lower(), other.lower()) for column, other in keys if tables[name][1]
            }
    return tables, links


def as_csv(tables: Tables, folder: Path) -> Path:
    folder.mkdir()
    for name, (header, rows) in tables.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
    return folder


def comparable(cell: object) -> object:
    text = "" if cell is None else str(cell).strip()
    try:
        return float(text) if text[-1:].isdigit() else text
    except ValueError:
        return text


def compare(source: Path, store: Path, tables: Tables, declared: set[Link], tally: Counter[str]) -> None:
    import_files([source], store)
    with Store(store) as opened, opened.snapshot() as graph:
        view, entries = TableView(graph), {entry.name: entry for entry in graph.tables()}
        for name, (header, rows) in tables.items():
            shown = next(
                (table for table in view.schema.tables if table.header == name and table.imported), None
            )
            tally["tables"] += 1
            if not shown or ([c.name for c in entries[name].columns], shown.rows) != (header, len(rows)):
                tally["tables misread"] += 1
                print(f"{source.name}: {name} is misread")
                continue
            found = view.run(f'SELECT * FROM "{shown.name}"', limit=len(rows) + 1).rows
            for column, was, now in zip(
                header, zip(*rows, strict=True), zip(*found, strict=True), strict=False
            ):
                changed = [pair for pair in zip(was, now, strict=True) if len(set(map(comparable, pair))) > 1]
                tally.update({"cells": len(was), "cells changed": len(changed)})
                if changed:
                    print(f"{source.name}: {name}.{column}: {len(changed)} cells, such as {changed[0]}")
    links = {
        (n.lower(), c.name.lower(), c.target.lower()) for n in entries for c in entries[n].columns if c.target
    }
    tally.update({"links declared": len(declared), "of them found": len(links & declared)})
    tally["other links"] += len(links - declared)
    for what, some in (("missed", declared - links), ("also found", links - declared)):
        for table, column, other in sorted(some):
            print(f"{source.name}: {what} {table}.{column} -> {other}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("databases", type=Path, nargs="+")
    tallies = {"SQLite": Counter[str](), "CSV": Counter[str]()}
    for database in parser.parse_args().databases:
        tables, declared = contents(database)
        with tempfile.TemporaryDirectory() as scratch:
            folder = as_csv(tables, Path(scratch, database.stem))
            for (form, tally), source in zip(tallies.items(), (database, folder), strict=True):
                compare(source, Path(scratch, f"{form}.db"), tables, declared, tally)
    for form, tally in tallies.items():
        print(form, dict(tally))


if __name__ == "__main__":
    main()
