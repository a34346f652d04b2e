"""A chain of quick units.

As a program, `quick_run.py STORE LOG UNIT STATEMENTS` kills itself so many SQL statements into that unit.
"""

import datetime
import sys
from pathlib import Path

from sudden_death import die_after

from factwalk.tasks import Changes, Nodes, Orchestrator, Task, Unit
from factwalk.tasks.scheduler import dispatch, ledger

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
    armed = []
    dispatch._QUICK_SECONDS, ledger._SECONDS_OF_BACKLOG = 1, 3600

    class Logged(Link):
        name = "Link"

        def work(self, unit):
            print(unit.input, file=worked)
            armed.extend([True] * (unit.input >= int(last)))
            return super().work(unit)

    die_after(int(statements), lambda: armed)
    with Path(log).open("a", buffering=1) as worked:
        Orchestrator([Logged()], store).run()


if __name__ == "__main__":
    main(*sys.argv[1:])
