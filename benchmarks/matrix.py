"""Scores `factwalk matrix` on generated pages about eight made-up products.

python benchmarks/matrix.py stoves hosting --seed 7          from a folder
python benchmarks/matrix.py stoves --seed 7 --web            through a search server on loopback
"""

import argparse
import re
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from made_up import files, products

import factwalk
from factwalk.researching.matrix import build_matrix
from factwalk.researching.runs import RunOptions
from factwalk.settings import DEFAULT_MODEL
from factwalk.sources import open_sources
from factwalk.testing.loopback_web import LoopbackWeb


def plain(text):
    return " ".join(word for word in re.findall(r"[a-z]+|\d+|\+", text.lower()) if word != "a")


def says(cell, value):
    """Whether the cell holds the planted value, with two other words at most."""
    found, wanted = plain(cell or ""), plain(value)
    return f" {wanted} " in f" {found} " and len(found.split()) <= len(wanted.split()) + 2


def score(catalogue, matrix):
    """The counts, and a line for each fault. A planted feature's column is that with most of its values."""
    cells = {(cell["solution"], cell["feature"]): cell["value"] for cell in matrix["cells"]}
    by_spelling = {plain(name).replace(" ", ""): name for name in matrix["solutions"]}
    rows = [(p, by_spelling.get(plain(p.name).replace(" ", ""))) for p in catalogue.products]
    counts = Counter(products=len(rows), found=sum(row is not None for _, row in rows))
    counts["extra rows"] = len(matrix["solutions"]) - counts["found"]
    counts["extra columns"] = len(matrix["features"])
    faults = [f"no row for {product.name}" for product, row in rows if row is None]
    for feature in catalogue.labels:
        planted = [(row, product.values[feature]) for product, row in rows]
        hits = {c: sum(says(cells.get((row, c)), v) for row, v in planted if v) for c in matrix["features"]}
        column = max(hits, key=hits.get) if any(hits.values()) else None
        counts["extra columns"] -= column is not None
        for (product, row), (_, value) in zip(rows, planted, strict=True):
            cell = cells.get((row, column))
            counts["values" if value else "gaps"] += 1
            if says(cell, value) if value else cell is None:
                counts["values found" if value else "gaps unknown"] += 1
            else:
                faults.append(f"{product.name}, {feature}: planted {value}, found {cell}")
    for product, row in rows:
        own = [value for value in product.values.values() if value]
        theirs = {v for other, _ in rows for v in other.values.values() if v not in (None, "yes", "no")}
        for column in matrix["features"]:
            cell = cells.get((row, column))
            if any(says(cell, value) for value in theirs) and not any(says(cell, value) for value in own):
                counts["in a wrong row"] += 1
                faults.append(f"wrong row: {product.name}, {column}: {cell}")
    return counts, faults


def measure(catalogue, model, folder, *, web=False, given=False):
    with ExitStack() as stack:
        if web:
            pages = {f"/{n}.html": files.html_page(*page) for n, page in enumerate(catalogue.pages)}
            site = stack.enter_context(LoopbackWeb(pages))
            where = {"searxng": site.url, "allow_hosts": [site.host]}
        else:
            for n, page in enumerate(catalogue.pages):
                files.write(folder / "pages" / f"page-{n}{('.md', '.html', '.txt')[n % 3]}", *page)
            where = {"docs": folder / "pages"}
        source = stack.enter_context(open_sources(**where, embedder=model.embedder))
        features = list(catalogue.labels) if given else []
        return build_matrix(catalogue.topic, source, model, RunOptions(folder / "run.db"), features=features)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("domains", nargs="+", choices=list(products.DOMAINS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--products", type=int, default=8)
    parser.add_argument("--web", action="store_true")
    parser.add_argument("--given", action="store_true", help="name the features instead of discovering them")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--keep", type=Path, help="a new folder for the pages and the runs")
    args = parser.parse_args()
    with factwalk.open_model(args.model) as model, tempfile.TemporaryDirectory() as scratch:
        for domain in args.domains:
            catalogue, started = products.generate(domain, args.seed, args.products), time.monotonic()
            folder = (args.keep or Path(scratch)) / domain
            matrix = measure(catalogue, model, folder, web=args.web, given=args.given).to_json()
            n, faults = score(catalogue, matrix)
            print(
                f"{domain}: {n['found']} of {n['products']} products and {n['extra rows']} other rows; "
                f"{n['values found']} of {n['values']} values ({n['values found'] / n['values']:.0%}), "
                f"{n['in a wrong row']} in a wrong row; {n['gaps unknown']} of {n['gaps']} gaps unknown; "
                f"{n['extra columns']} other columns; {matrix['usage']['model_calls']} model calls; "
                f"{time.monotonic() - started:.0f} s"
            )
            print(*(f"  {fault}" for fault in faults), sep="\n", flush=True)


if __name__ == "__main__":
    main()
