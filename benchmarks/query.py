"""How faithful and how fast `query` is, beside plain SQLite. It needs no model.

python benchmarks/query.py authors SPIDER/tune.jsonl SPIDER/databases
python benchmarks/query.py speed --rows 100000 1000000 --folder /tmp/query-speed
"""

import argparse
import csv
import json
import os
import resource
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from itertools import groupby
from pathlib import Path
from random import Random

import factwalk
from factwalk.evaluation.metrics import score
from factwalk.evaluation.questions import Case
from factwalk.formats.imports.importer import import_files

GROUPED_SUM = """SELECT c.city, sum(o.amount) FROM orders o JOIN customers c ON c.customer_id = o.customer_id
GROUP BY c.city ORDER BY 2 DESC"""
PLAIN_TABLES = """
CREATE TABLE customers (customer_id INTEGER PRIMARY KEY, name TEXT, city TEXT, segment TEXT);
CREATE TABLE orders (order_id INTEGER PRIMARY KEY, customer_id INTEGER, amount REAL, status TEXT)
"""
WARM_RUNS = 5


def authors(questions, databases):
    """The share of the authors' own queries that give their rows, grounded."""
    cases = sorted(
        map(json.loads, questions.read_text("utf-8").splitlines()), key=lambda case: case["database"]
    )
    right = without_evidence = 0
    for name, own in groupby(cases, lambda case: case["database"]):
        with factwalk.open_graph(databases / f"{name}.sqlite") as graph:
            for case in own:
                try:
                    answer = factwalk.query(case["sql"], graph=graph)
                except factwalk.InputError as error:
                    print(f"{case['id']}: {case['sql']}\n  {error}")
                    continue
                expected = Case(case["id"], "", ("",), rows=tuple(map(tuple, case["rows"])))
                without_evidence += not answer.evidence
                if answer.grounded and score(expected, [], True, answer.rows)["exact_match"]:
                    right += 1
                else:
                    print(f"{case['id']}: {case['sql']}\n  gave {answer.rows[:4]}\n  for  {case['rows'][:4]}")
    print(f"{right} of {len(cases)} right ({right / len(cases):.3f}); {without_evidence} without evidence")


def prepare(folder, rows):
    """The same orders, of a customer for each hundred, as a store and as a plain database."""
    if (folder / "store.db").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    random, customers = Random(0), rows // 100
    tables = {
        "customers": [(n, f"Customer {n}", f"City {n % 50}", "AB"[n % 2]) for n in range(1, customers + 1)],
        "orders": [
            (
                n,
                random.randint(1, customers),
                random.randint(1, 50_000) / 100,
                random.choice(("open", "paid")),
            )
            for n in range(1, rows + 1)
        ],
    }
    (folder / "plain.sqlite").unlink(missing_ok=True)
    with closing(sqlite3.connect(folder / "plain.sqlite")) as db, db:
        db.executescript(PLAIN_TABLES)
        for name, records in tables.items():
            db.executemany(f"INSERT INTO {name} VALUES (?, ?, ?, ?)", records)
            header = [column[0] for column in db.execute(f"SELECT * FROM {name}").description]
            with (folder / f"{name}.csv").open("w", newline="") as file:
                csv.writer(file).writerows([header, *records])
    import_files([folder / f"{name}.csv" for name in tables], folder / "store.db")


def timed(work):
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def measure(folder):
    """In a process of its own, so that the first query finds nothing loaded."""
    query = factwalk.query
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    with (
        factwalk.open_graph(folder / "store.db") as graph,
        closing(sqlite3.connect(folder / "plain.sqlite")) as db,
    ):
        answer, cold = timed(lambda: query(GROUPED_SUM, graph=graph))
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
        warm, plain = [], []
        for _ in range(WARM_RUNS):
            warm.append(timed(lambda: query(GROUPED_SUM, graph=graph))[1])
            rows, seconds = timed(lambda: db.execute(GROUPED_SUM).fetchall())
            plain.append(seconds)
    assert answer.grounded and answer.evidence
    assert [(city, float(total)) for city, total in answer.rows] == [(c, round(t, 2)) for c, t in rows]
    print(json.dumps([statistics.median(plain), statistics.median(warm), cold, memory / 1024]))


def speed(sizes, folder):
    print("| rows | plain SQLite | columns loaded | cold | memory added |\n| --- | --- | --- | --- | --- |")
    for rows in sizes:
        for step in ("prepare", "measure"):
            command = [sys.executable, __file__, step, "--rows", str(rows), "--folder", str(folder)]
            printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        plain, warm, cold, memory = json.loads(printed)
        times = " | ".join(f"{seconds:.2f} s, {seconds / plain:.1f} times" for seconds in (warm, cold))
        print(f"| {rows:,} | {plain:.3f} s | {times} | {memory:.0f} MB |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=("authors", "speed", "prepare", "measure"))
    parser.add_argument("paths", nargs="*", type=Path, help="for authors: the questions and the databases")
    parser.add_argument("--rows", nargs="+", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--folder", type=Path, help="keeps the made-up tables for the next run")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FACTWALK_HOME"] = scratch
        folder = given.folder or Path(scratch)
        if given.part == "authors":
            authors(*given.paths)
        elif given.part == "speed":
            speed(given.rows, folder)
        else:
            for rows in given.rows:
                prepare(folder / str(rows), rows) if given.part == "prepare" else measure(folder / str(rows))


if __name__ == "__main__":
    main()
