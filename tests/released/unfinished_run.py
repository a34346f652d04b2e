"""What wrote fixtures/unfinished-3.db.gz: `job(broken=True, budget=Budget(units=7)).run()`."""

from factwalk.tasks import Changes, Nodes, Orchestrator, Task, Unit, for_each


class Count(Task):
    def due(self, graph):
        if (number := graph.get("Tally/laps")["laps"] + 1) <= 12:
            yield Unit(f"round-{number}", number)

    def work(self, unit):
        return Changes().set("Tally/laps", "laps", unit.input)


def job(towns=("Oslo", "Bergen", "Bodø"), broken=False, **options):
    @for_each(Nodes("Town"), priority=1, attempts=1)
    def measure(town):
        if broken and town.name == "Bergen":
            raise ValueError("no ruler")
        return Changes(source="ruler").set(town, "letters", len(town.name))

    start = Changes()
    start.node("Tally", "laps", laps=0, lanes=["outer", "inner"])
    for town in towns:
        start.node("Town", town)
    return Orchestrator([measure, Count()], start=start, threads=1, **options)
