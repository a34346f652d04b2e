"""How long each kind of file takes to import and to export, small and large, beside another version.

    python benchmarks/files.py --beside ../older/src --rows 100000 csv xlsx

The table has eight columns of orders, one of them free text. The graph files hold the same facts. Each figure
is the whole command in a process of its own. Needs a POSIX system.
"""

import argparse
import csv
import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import factwalk

HEADER = ["order id", "customer", "city", "product", "date", "quantity", "amount", "note"]
GRAPH_FORMATS = ("graphml", "ttl", "nt", "jsonld")
Rows = list[list[object]]


def orders(count: int) -> Rows:
    rng = random.Random(1)
    words = ["".join(rng.choices("abcdefghiklmnoprstu", k=6)).title() for _ in range(900)]
    return [
        [
            f"O{number}",
            " ".join(rng.choices(words[:70], k=2)),
            rng.choice(words[:50]),
            rng.choice(words),
            date(2020, 1, 1) + timedelta(rng.randrange(2000)),
            rng.randrange(1, 20),
            rng.randrange(100_000) / 100,
            " ".join(rng.choices(words, k=4)),
        ]
        for number in range(count)
    ]


def as_csv(rows: Rows, path: Path) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([HEADER, *rows])


def as_xlsx(rows: Rows, path: Path) -> None:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("orders")
    for row in [HEADER, *rows]:
        sheet.append(row)
    book.save(path)


def as_json(rows: Rows, path: Path) -> None:
    path.write_text(json.dumps([dict(zip(HEADER, row, strict=True)) for row in rows], default=str))


def as_parquet(rows: Rows, path: Path) -> None:
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.table(list(map(list, zip(*rows, strict=True))), names=HEADER), path)


def as_sqlite(rows: Rows, path: Path) -> None:
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(f"CREATE TABLE orders ({', '.join(map(json.dumps, HEADER))})")
        db.executemany(
            "INSERT INTO orders VALUES (?,?,?,?,?,?,?,?)", ([*r[:4], str(r[4]), *r[5:]] for r in rows)
        )


TABLES: dict[str, Callable[[Rows, Path], None]] = {
    "csv": as_csv,
    "xlsx": as_xlsx,
    "json": as_json,
    "parquet": as_parquet,
    "sqlite": as_sqlite,
}


def timed(source: Path, *arguments: object) -> str:
    """Seconds and peak memory. A fresh process starts it, since a child inherits its parent's peak."""
    measure = (
        "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, capture_output=True); "
    )
    measure += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss // 1024)"
    command = [sys.executable, "-c", measure, sys.executable, "-m", "factwalk", *map(str, arguments)]
    started = time.perf_counter()
    done = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": str(source)}, capture_output=True, text=True
    )
    return "fails" if done.returncode else f"{time.perf_counter() - started:.1f} s, {int(done.stdout)} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=[*TABLES, *GRAPH_FORMATS])
    parser.add_argument("--rows", type=int, nargs="+", default=[100, 100_000])
    parser.add_argument("--beside", type=Path, help="the src folder of another version")
    options = parser.parse_args()
    sources = [Path(factwalk.__file__).parents[1], *filter(None, [options.beside])]
    for count in options.rows:
        rows = orders(count)
        for format in options.formats:
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch)
                path, stores = folder / f"orders.{format}", [folder / f"{n}.db" for n in range(len(sources))]
                if format in TABLES:
                    TABLES[format](rows, path)
                else:
                    as_csv(rows, folder / "orders.csv")
                    timed(sources[0], "import", folder / "orders.csv", "--graph", folder / "all.db")
                    print(
                        count,
                        "export",
                        format,
                        timed(sources[0], "export", "--graph", folder / "all.db", "--out", path),
                    )
                times = [
                    timed(source, "import", path, "--graph", store)
                    for source, store in zip(sources, stores, strict=True)
                ]
                print(count, "import", format, " beside ".join(times), flush=True)


if __name__ == "__main__":
    main()
