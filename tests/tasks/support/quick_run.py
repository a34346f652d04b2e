"""A chain of quick units.

As a program, `quick_run.py STORE LOG UNIT STATEMENTS` kills itself so many SQL statements into that unit.
"""

import datetime
import os
import signal
import sqlite3
import sys
from itertools import count
from pathlib import Path

from factwalk.tasks import Changes, Nodes, Orchestrator, Task, Unit, dispatch, ledger

SIZE = 40


class Link(Task):
    def due(self, graph):
        if (number := graph.count(Nodes("Link"))) < SIZE:
            yield Unit(str(number), number)

    def work(self, unit):
        changes, number = Changes(f"page {unit.input % 3}"), unit.input
        link = changes.node("Link", f"link {number}", sides=["é", "a\n"], _seen={"at": number})
        changes.edge(
            changes.node("Chain", f"chain of {number}", id="chain"), "has", link, {"at": number}, quote="So."
        )
        return changes.add(link, "forged", datetime.date(2000, 1, 1 + number % 28)).add(
            link, "alias", f"no {number}"
        )


def main(store, log, last, statements):
    connect, countdown, armed = sqlite3.connect, count(int(statements), -1), []
    dispatch._QUICK_SECONDS, ledger._SECONDS_OF_BACKLOG = 1, 3600

    def trace(sql):
        if armed and next(countdown) == 0:
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

    def traced(*args, **options):
        db = connect(*args, **options)
        db.set_trace_callback(trace)
        return db

    class Logged(Link):
        name = "Link"

        def work(self, unit):
            print(unit.input, file=worked)
            armed.extend([True] * (unit.input >= int(last)))
            return super().work(unit)

    sqlite3.connect = traced
    with Path(log).open("a", buffering=1) as worked:
        Orchestrator([Logged()], store).run()


if __name__ == "__main__":
    main(*sys.argv[1:])
