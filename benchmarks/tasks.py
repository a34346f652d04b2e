"""What the orchestrator costs, beside LangGraph with its SQLite checkpointer. Run it on an idle machine.

pip install langgraph langgraph-checkpoint-sqlite
python benchmarks/tasks.py [--units 5000]

Each unit squares a number. The shapes:
  loop   each unit needs the one before, and only a running total is kept
  chain  each unit needs the one before, and each leaves a named record
  fan    the units are independent, and each leaves a named record

"streamed" is factwalk's `stream` in place of `run`.
Each measurement has a process and a file of its own. Imports are not timed; making the file is.
"""

import argparse
import json
import operator
import os
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import deque
from functools import partial
from importlib import metadata, util
from pathlib import Path
from typing import Annotated, TypedDict

WAIT = 0.1
WAITING_UNITS = 160


def square(number, wait):
    """The work of one unit."""
    if wait:
        time.sleep(wait)
    return number**2


def factwalk_run(shape, units, threads, wait, path, streamed=False):
    import filelock  # noqa: F401 (a run would import it while timed)

    from factwalk.tasks import Budget, Changes, Nodes, Orchestrator, Task, Unit, open_run

    class Fan(Task):
        def due(self, graph):
            return (Unit(str(number), number) for number in range(units))

        def work(self, unit):
            changes = Changes()
            changes.node("Step", f"step {unit.input}", square=square(unit.input, wait))
            return changes

    class Chain(Fan):
        def due(self, graph):
            if (number := graph.count(Nodes("Step"))) < units:
                yield Unit(str(number), number)

    class Loop(Task):
        def due(self, graph):
            number, total = graph.get("sum")["_state"]
            if number < units:
                yield Unit(str(number), [number, total])

        def work(self, unit):
            number, total = unit.input
            return Changes().set("sum", "_state", [number + 1, total + square(number, wait)])

    def run():
        task = {"loop": Loop, "chain": Chain, "fan": Fan}[shape]()
        start = Changes().set("sum", "_state", [0, 0])
        orchestrator = Orchestrator([task], path, start=start, threads=threads, budget=Budget(units=None))
        deque(orchestrator.stream(), maxlen=0) if streamed else orchestrator.run()

    def total():
        with open_run(path) as graph:
            return graph.get("sum")["_state"][1] + sum(step["square"] for step in graph.find(Nodes("Step")))

    return run, total


def langgraph_run(shape, units, threads, wait, path):
    from langgraph.channels.delta import DeltaChannel
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.graph import END, START, StateGraph
    from langgraph.types import Send

    def extend(records, writes):
        return records + [record for write in writes for record in write]

    class Records(TypedDict):
        # With a plain list, each checkpoint would repeat every record so far.
        records: Annotated[list, DeltaChannel(extend)]

    class Sum(TypedDict):
        number: int
        total: int

    def record(number):
        return {"records": [{"name": f"step {number}", "square": square(number, wait)}]}

    def add(state):
        return {"number": state["number"] + 1, "total": state["total"] + square(state["number"], wait)}

    builder = StateGraph(Sum if shape == "loop" else Records)
    if shape == "fan":
        builder.add_node("step", record)
        builder.add_conditional_edges(START, lambda _: [Send("step", number) for number in range(units)])
    else:
        done = operator.itemgetter("number") if shape == "loop" else lambda state: len(state["records"])
        builder.add_node("step", add if shape == "loop" else lambda state: record(done(state)))
        builder.add_edge(START, "step")
        builder.add_conditional_edges("step", lambda state: "step" if done(state) < units else END)
    final = {}

    def run():
        db = sqlite3.connect(path, check_same_thread=False)
        # The same promise as ours: a write-ahead log that survives a kill, and a commit before the next step.
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        limits = {"recursion_limit": units + 9, "max_concurrency": threads}
        start = {"number": 0, "total": 0} if shape == "loop" else {"records": []}
        graph = builder.compile(checkpointer=SqliteSaver(db))
        final.update(graph.invoke(start, {"configurable": {"thread_id": "1"}, **limits}, durability="sync"))
        db.close()

    return run, lambda: final["total"] if shape == "loop" else sum(r["square"] for r in final["records"])


def measure_here(system, shape, units, threads, wait, folder):
    streamed = partial(factwalk_run, streamed=True)
    prepare = {"factwalk": factwalk_run, "streamed": streamed, "langgraph": langgraph_run}[system]
    run, total = prepare(shape, units, threads, wait, Path(folder, "run.db"))
    began, began_cpu = time.perf_counter(), time.process_time()
    run()
    seconds, cpu = time.perf_counter() - began, time.process_time() - began_cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    if total() != sum(number**2 for number in range(units)):
        sys.exit(f"{system} got the wrong result.")
    print(json.dumps([seconds, cpu, peak / 1e6]))


def measure(system, shape, units, threads, wait=0.0):
    with tempfile.TemporaryDirectory() as folder:
        quiet = {"FACTWALK_HOME": folder, "LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "false"}
        job = json.dumps([system, shape, units, threads, wait, folder])
        command = [sys.executable, __file__, "--measure", job]
        output = subprocess.run(command, env=os.environ | quiet, stdout=subprocess.PIPE, check=True).stdout
    seconds, cpu, peak = json.loads(output)
    print(
        f"{system:9}  {shape:5}  {units:7,}  {threads:7}  {wait * 1000:7.0f}  {seconds:7.2f}"
        f"  {seconds / units * 1000:7.2f}  {cpu / units * 1000:11.2f}  {peak:7.0f}",
        flush=True,
    )
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--units", type=int, default=5000, help="factwalk also runs ten times as many")
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        measure_here(*json.loads(arguments.measure))
        return
    units, systems = arguments.units, ["factwalk"]
    if util.find_spec("langgraph"):
        systems.append("langgraph")
        print(", ".join(f"{p} {metadata.version(p)}" for p in ("langgraph", "langgraph-checkpoint-sqlite")))
    else:
        print("LangGraph is left out. To compare: pip install langgraph langgraph-checkpoint-sqlite")
    print("system     shape    units  threads  wait ms  seconds  ms/unit  CPU ms/unit  peak MB")
    ratios = []
    for shape, threads in (("loop", 1), ("chain", 1), ("fan", 8)):
        seconds = {system: measure(system, shape, units, threads) for system in systems}
        measure("streamed", shape, units, threads)
        growth = measure("factwalk", shape, 10 * units, threads) / seconds["factwalk"]
        ratios.append(f"{shape}: ten times the units take factwalk {growth:.1f} times as long")
        if "langgraph" in seconds:
            ratios.append(
                f"{shape}: LangGraph takes {seconds['langgraph'] / seconds['factwalk']:.2f} times as long"
            )
    for system in systems:
        one, many = (measure(system, "fan", min(units, WAITING_UNITS), threads, WAIT) for threads in (1, 16))
        ratios.append(f"waiting: {system} is {one / many:.1f} times faster on 16 threads than on one")
    print("", *ratios, sep="\n")


if __name__ == "__main__":
    main()
