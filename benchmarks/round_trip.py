"""Whether real graphs come back the same from each export format.

    python benchmarks/round_trip.py DATA

DATA is searched for GraphML, Turtle, kb.txt, and folders with a nodes.csv. Nodes (id, name, types),
facts (with qualifiers) and relations are compared as questions see them. The exit status is 1 if any differ.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from factwalk.formats.exporter import export_store
from factwalk.formats.imports.importer import import_files
from factwalk.graphs.plans import Direction
from factwalk.graphs.store import Store

EXTENSIONS = (".graphml", ".ttl", ".jsonld", ".csv")


def graphs(data: Path) -> list[list[Path]]:
    single = [
        [path] for pattern in ("*.graphml", "*.ttl", "*.ttl.gz", "kb.txt") for path in data.rglob(pattern)
    ]
    return sorted(single + [[path, path.with_name("edges.csv")] for path in data.rglob("nodes.csv")])


def seen(path: Path) -> set[tuple]:
    with Store(path) as store, store.snapshot() as graph:
        nodes = list(graph.all_nodes())
        steps = [step for step in graph.relations(nodes) if step[1] is not Direction.IN]
        return {
            *(("node", node.id, node.name, frozenset(node.types)) for node in nodes),
            *(
                ("relation", relation.id, relation.name, frozenset(relation.aliases), way)
                for relation, way in steps
            ),
            *(
                ("fact", fact)
                for relation, _ in steps
                for fact in graph.follow(nodes, relation, Direction.OUT)
            ),
        }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    failed = not (found := graphs(data))
    for files in found:
        with tempfile.TemporaryDirectory() as folder:
            import_files(files, original := Path(folder, "original.db"))
            expected = seen(original)
            for extension in EXTENSIONS:
                began = time.process_time()
                done = export_store(original, out := Path(folder, "export" + extension))
                exported = time.process_time()
                import_files([out], back := Path(folder, extension[1:] + ".db"))
                seconds = f"{exported - began:.1f} + {time.process_time() - exported:.1f} CPU s"
                differing = sorted(map(ascii, seen(back) ^ expected))
                failed |= bool(differing)
                verdict = f"{len(differing)} DIFFERENCES: {differing[:2]}" if differing else "the same"
                size = f"{done.nodes:,} nodes, {done.edges + done.properties:,} facts"
                print(f"{files[0].relative_to(data)} ({size}) {extension}: {verdict}; {seconds}", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
