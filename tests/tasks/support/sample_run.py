"""A run in which units overlap and disagree, and a way to compare the stores that it leaves.

As a program, `sample_run.py STORE THREADS LOG UNITS STATEMENTS` kills itself so many SQL statements after the
run has done so many units.
"""

import random
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

from sudden_death import die_after

from factwalk.tasks import Changes, Nodes, Orchestrator, Task, Unit, UnitDone, UnitStarted, for_each

SIZE = 90


def _pause(key):
    """Lets other threads overtake."""
    time.sleep(random.Random(key).random() / 1000)


@for_each(Nodes("Part"))
def split(part):
    _pause(part.id)
    changes, number = Changes(source=f"sheet {part['number'] % 4}"), part["number"]
    for child in range(3 * number + 1, min(3 * number + 4, part["_size"])):
        made = changes.node("Part", f"part {child}", number=child, _size=part["_size"])
        changes.edge(part, "holds", made, {"place": child % 3}, quote=f"{number} holds {child}")
    colour = changes.node("Colour", f"colour {number % 5} after {number % 3}", id=f"colour {number % 5}")
    changes.edge(part, "painted", colour).add(colour, "alias", f"shade {number % 7}")
    changes.set(colour, "largest", number, rank=number).set(colour, "_seen", {"by": number})
    return changes.set(part, "state", "split")


class Weigh(Task):
    def due(self, graph):
        ready = Nodes("Part").having("state").lacking("weight").every("holds", Nodes().having("weight"))
        for part in graph.find(ready):
            yield Unit(part.id, [inner["weight"] for inner in graph.find(Nodes().linked_from(part, "holds"))])

    def work(self, unit):
        _pause(unit.key)
        return Changes().set(unit.key, "weight", 1 + sum(unit.input)).set(unit.key, "state", "weighed")


def orchestrator(path, tasks=None, size=SIZE, **options):
    start = Changes()
    start.node("Part", "part 0", number=0, _size=size)
    return Orchestrator(tasks or [split, Weigh()], path, start=start, **options)


def contents(path):
    """All that a store says and all that it has derived, without row numbers."""
    text = "(SELECT text FROM terms WHERE id = {})".format
    queries = {
        "facts": f"""SELECT {text("subject")}, r.key, {text("object")}, s.name, o.quote, o.unit,
            (SELECT group_concat(key || {text("value")}) FROM qualifiers
                WHERE qualifier_set = f.qualifier_set)
            FROM facts f JOIN relations r ON r.id = relation
            LEFT JOIN origins o ON o.fact = f.id LEFT JOIN sources s ON s.id = o.source""",
        "nodes": f"SELECT {text('nodes.id')}, name FROM nodes",
        "node types": f"SELECT {text('node')}, type FROM node_types",
        "notes": f"SELECT {text('node')}, key, value FROM notes",
        "types": "SELECT * FROM types",
        "relations": "SELECT key, name, edges, properties FROM relations",
        "texts": f"SELECT {text('term')}, role, text FROM texts",
        "words": "SELECT * FROM words",
    }
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return {name: sorted(db.execute(sql), key=repr) for name, sql in queries.items()}


def main(store, threads, log, units, statements):
    armed, done = units == "0", None

    die_after(int(statements), lambda: armed)
    with Path(log).open("w", buffering=1, encoding="utf-8") as started:
        for event in orchestrator(store, threads=int(threads)).stream():
            if isinstance(event, UnitStarted):
                print(f"{event.task}:{event.unit.key}", file=started)
            done = event.status.done if done is None else done + isinstance(event, UnitDone)
            armed = armed or done >= int(units)


if __name__ == "__main__":
    main(*sys.argv[1:])
