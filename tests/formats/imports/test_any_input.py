"""Seeded properties: any input gives a graph or an `InputError`, and leaves no half-written store."""

import csv
import gzip
import io
import json
import os
import random
import re
import sqlite3
import tracemalloc
import zipfile
from contextlib import closing
from datetime import date, timedelta

import pytest

from factwalk.errors import InputError
from factwalk.formats.imports.importer import import_files
from factwalk.graphs.store import Store
from factwalk.graphs.view import TableView

SEEDS = range(int(os.environ.get("SEEDS", 25)))
KEYS = (
    "id name nodes links source target labels type properties data start end identity boat_id ~id ~from ~to "
    ":ID subject relation object _id _labels date total @id @graph @list columns"
)
TEXTS = [*KEYS.split(), "", "", "", "Total", "n/a", "NULL", "1", "2", "007", "1,5", "€3", "5%", "2025-02-30"]
TEXTS += [
    "2025-02-03",
    "3/4/25",
    "36:00:00",
    "Tern",
    "a; b",
    "9" * 400,
    "1e999",
    '"',
    "é\n",
    "Note: x",
    "²",
    "_:b",
]


def random_json(rng, depth=4):
    if depth and rng.random() < 0.4 + depth / 8:
        items = [random_json(rng, depth - 1) for _ in range(rng.randrange(5))]
        return items if rng.random() < 0.4 else {rng.choice(["", *KEYS.split()]): item for item in items}
    return rng.choice([None, True, 1, 2, -0.5, "\ud800", "\0", *rng.choices(TEXTS, k=25)])


def random_rows(rng):
    width = rng.randint(1, 7)
    usual = [rng.sample(TEXTS, rng.randint(1, 4)) for _ in range(width)]
    rows = [rng.sample([*KEYS.split(), *[""] * 5], width)]
    for _ in range(rng.randrange(14)):
        odd = [[], [rng.choice(TEXTS)], rows[0], rng.choices(TEXTS, k=width)]
        rows.append(rng.choice(odd) if rng.random() < 0.25 else list(map(rng.choice, usual)))
    return rows


def as_json(rng, files):
    lists = [[random_json(rng, 2) for _ in range(rng.randrange(4))] for _ in "ab"]
    records = [
        dict(zip(rng.sample(KEYS.split(), 2), pair, strict=True)) for pair in zip(*lists, strict=False)
    ]
    value = rng.choice([random_json(rng), {"nodes": lists[0], "links": lists[1]}, records])
    return [files.write(json.dumps(value), "a.json")]


def as_csv(rng, files):
    def saved(name):
        text, rows = io.StringIO(), random_rows(rng)
        csv.writer(text).writerows(row + [""] * (len(rows[0]) - len(row)) for row in rows)
        return files.write(text.getvalue(), name)

    return [
        saved(name) for name in rng.sample(["boats.csv", "boats (1).csv", "trips.csv"], rng.randint(1, 2))
    ]


def as_workbook(rng, files):
    def adjust(book):
        sheet, row = book["Boats"], rng.randint(1, 6)
        sheet.merge_cells(start_row=row, end_row=row + 2, start_column=1, end_column=rng.randint(1, 2))
        sheet.column_dimensions[rng.choice("ABH")].hidden = True
        sheet.cell(rng.randint(1, 9), 3, rng.choice([0.5, "=A1", date(2025, 1, 2), timedelta(2)]))
        sheet.cell(rng.randint(1, 9), 4, 7).number_format = rng.choice(["0%", "000", '0" kg"', "[$€]0"])

    return [files.workbook({"Boats": random_rows(rng), "Trips": random_rows(rng)}, adjust=adjust)]


def as_sqlite(rng, files):
    (path := files.folder / "a.sqlite").unlink(missing_ok=True)
    types = [
        "",
        "TEXT",
        "INT",
        "DATE",
        "BOOLEAN",
        "REFERENCES boats",
        "REFERENCES trips (id)",
        "REFERENCES none",
    ]
    with closing(sqlite3.connect(path)) as db, db:
        for table in ("boats", "trips"):
            names = rng.sample(["id", "name", "boat id", "Boat_ID", "", "first name", "last name"], 3)
            key = rng.choice(
                ["", *(f", PRIMARY KEY ({', '.join(map(json.dumps, names[:n]))})" for n in (1, 2))]
            )
            columns = ", ".join(f"{json.dumps(name)} {rng.choice(types)}" for name in names)
            db.execute(f"CREATE TABLE {table} ({columns}{key})")
            values = [None, 1, 2, 1.0, 1e999, b"x", "\0", *rng.choices(TEXTS, k=4)]
            rows = [rng.choices(values, k=3) for _ in range(rng.randrange(6))]
            db.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?, ?, ?)", rows)
    return [path]


def scrambled(rng, text):
    """With some of its quoted values and texts exchanged for others."""
    parts = re.split(r'((?<==")[^"]*(?=")|(?<=>)[^<]+(?=<))', text)
    for at in rng.sample(range(1, len(parts), 2), 3):
        parts[at] = rng.choice([*parts[1::2], "", "-1", "99999999999", "nan"])
    return "".join(parts)


def as_xml(rng, files):
    graphml = """<graphml><key id="k" for="all" attr.name="size" attr.type="int" attr.list="x">
    <default>1</default></key><graph edgedefault="undirected"><node id="a" labels=":B">
    <data key="k">[2]</data></node>
    <edge source="a" target="b" label="r"><data key="k">3</data></edge></graph></graphml>"""
    gexf = """<gexf><graph defaultedgetype="directed"><attributes class="node"><attribute id="0" title="t"
    type="listdouble"><default>1|2</default></attribute></attributes><node id="a" label="A"><attvalue for="0"
    value="[3]"/></node><edge source="a" target="b" weight="2" type="mutual"/></graph></gexf>"""
    return [files.write(scrambled(rng, rng.choice([graphml, gexf])), "a.xml")]


def as_ods(rng, files):
    text = """<d><table name="Boats"><table-column number-columns-repeated="2" visibility="visible"/>
    <table-row><table-cell><p>name</p></table-cell>
    <table-cell><p>fee<s c="1"/></p></table-cell></table-row>
    <table-row number-rows-repeated="2"><table-cell number-rows-spanned="1" date-value="2025-01-02"/>
    <table-cell value="2" value-type="percentage" number-columns-repeated="1"><p>2</p></table-cell>
    </table-row><table-row><table-cell time-value="PT1H"/><table-cell formula="x"/></table-row></table></d>"""
    with zipfile.ZipFile(files.folder / "a.ods", "w") as archive:
        archive.writestr("content.xml", scrambled(rng, text))
    return [files.folder / "a.ods"]


@pytest.mark.parametrize("save", [as_json, as_csv, as_workbook, as_sqlite, as_xml, as_ods])
def test_any_input_gives_a_graph_or_leaves_the_store_as_it_was(files, tmp_path_factory, save):
    read = 0
    for seed in SEEDS:
        # Several imports go to one store, so that they meet what is there.
        store = tmp_path_factory.mktemp("store") / "s.db" if seed % 3 == 0 else store  # noqa: F821
        rng, before = random.Random(seed), {path: path.read_bytes() for path in store.parent.iterdir()}
        print("seed", seed)
        try:
            import_files(save(rng, files), store, earlier=rng.choice(["correct", "keep", "replace"]))
        except InputError:
            assert {path: path.read_bytes() for path in store.parent.iterdir()} == before
            continue
        read += 1
        with Store(store) as opened, opened.snapshot() as graph:
            view = TableView(graph)
            for table in (table for table in view.schema.tables if table.imported and table.columns):
                assert len(view.run(f'SELECT * FROM "{table.name}"').rows) == table.rows
    assert read >= len(SEEDS) / 5


def test_records_that_share_no_keys_cost_what_their_size_calls_for(files):
    def peak(count):
        path = files.write(json.dumps([{"id": n, f"k{n}": 1} for n in range(count)]), "wide.json")
        tracemalloc.start()
        try:
            assert len(files.facts(path)) == 2 * count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(1200) < 6 * peak(300)


def test_millions_of_empty_lists_in_a_small_file_are_refused(files):
    content = gzip.compress(b'{"a": [' + b"[]," * 2_000_000 + b"[]]}")
    assert "far more values" in files.refusal(files.write(content, "a.json.gz"))
