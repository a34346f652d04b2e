"""Writes Spider's databases as folders of CSV files, with question sets that `factwalk eval` reads.

    python benchmarks/spider.py DATA_DIR OUT_DIR
    factwalk eval OUT_DIR/check.jsonl --method walk --method sql --out RESULTS

The files declare no keys or types, so factwalk has to find the links.
"""

import csv
import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path


def write_tables(database: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)) as db:
        db.text_factory = lambda data: data.decode(errors="replace")
        listed = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
        for (table,) in db.execute(listed).fetchall():
            rows = db.execute(f'SELECT * FROM "{table}"')
            with (folder / f"{table}.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([[column[0] for column in rows.description], *rows])


def main(data: Path, out: Path) -> None:
    for name in ("tune.jsonl", "check.jsonl"):
        cases = [json.loads(line) for line in (data / "spider" / name).read_text("utf-8").splitlines()]
        for database in {case["database"] for case in cases}:
            write_tables(data / "spider/databases" / f"{database}.sqlite", out / database)
        lines = (json.dumps(case | {"graph": str((out / case["database"]).resolve())}) for case in cases)
        (out / name).write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
