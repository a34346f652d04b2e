"""Scores `matrix` on real READMEs against a model-labelled table.

    python benchmarks/documents/matrix.py DATA_DIR tuning --show
    python benchmarks/documents/matrix.py DATA_DIR scoring [--web]

The features are given and the rows are discovered. With --web, the READMEs and other pages of DATA_DIR are
served behind a search server on loopback.
"""

import argparse
import json
import tempfile
from contextlib import ExitStack
from pathlib import Path

from factwalk.researching.matrix import build_matrix
from factwalk.researching.opening import open_materials
from factwalk.researching.runs import RunOptions
from factwalk.testing.loopback_web import LoopbackWeb
from factwalk.text import mentions


def figures(gold, matrix, show):
    rows = {
        name: row
        for name, spellings in gold["solutions"].items()
        for row in matrix.solutions
        if any(mentions(row, spelling) for spelling in [name, *spellings])
    }
    cells = {(cell.solution, cell.feature): cell for cell in matrix.cells}
    stated = found = filled = wrong = 0
    for expected in gold["cells"]:
        cell = cells.get((rows.get(expected["solution"]), expected["feature"]))
        value = ((cell and cell.value) or "").lower()
        right = any(all(part.lower() in value for part in parts) for parts in expected["accept"])
        counts = bool(expected["accept"]) and not expected.get("optional")
        stated, found = stated + counts, found + (counts and right)
        filled, wrong = filled + bool(value), wrong + (bool(value) and not right)
        if show and not right and (counts or value):
            quotes = [citation.quote for citation in cell.citations] if cell else []
            print(
                f"{expected['solution']}, {expected['feature']}: {value!r} {quotes} for {expected['accept']}"
            )
    closed = {cell.feature for cell in matrix.cells if cell.value in ("yes", "no")}
    valued = {cell.feature for cell in matrix.cells if cell.value} - closed
    kinds = [one["name"] in (valued if one["kind"] == "value" else closed) for one in gold["features"]]
    return {
        "columns filled with the right kind": f"{sum(kinds)} of {len(kinds)}",
        "products with a row": f"{len(rows)} of {len(gold['solutions'])}",
        "other rows": len(matrix.solutions) - len(set(rows.values())),
        "stated values found": f"{found} of {stated}",
        "filled cells that are wrong": f"{wrong} of {filled}",
        "model calls": matrix.outcome.status.usage.model_calls,
        "seconds": round(matrix.outcome.status.seconds),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=("tuning", "scoring"))
    parser.add_argument("--web", action="store_true")
    parser.add_argument("--show", action="store_true", help="print the failures, which is for tuning only")
    options = parser.parse_args()
    gold = json.loads((Path(__file__).parent / options.part / "matrix.json").read_text("utf-8"))
    folder = options.data / gold["documents"]
    with ExitStack() as stack:
        where = {"docs": folder}
        if options.web:
            others = sorted(set(folder.parent.glob("*/*.md")) - set(folder.iterdir()))[:3]
            pages = [*sorted(folder.iterdir()), *others, *sorted(options.data.glob("rust-rfcs/*"))[:2]]
            site = stack.enter_context(
                LoopbackWeb({f"/{path.name}": path.read_text("utf-8") for path in pages})
            )
            where = {"searxng": site.url, "allow_hosts": [site.host]}
        source, model = stack.enter_context(open_materials(**where))
        run = RunOptions(Path(stack.enter_context(tempfile.TemporaryDirectory())) / "run.db", threads=1)
        features = [feature["name"] for feature in gold["features"]]
        matrix = build_matrix(gold["topic"], source, model, run, features=features)
    print(json.dumps(figures(gold, matrix, options.show), indent=2))


if __name__ == "__main__":
    main()
