"""Two agents that never see each other's prompts or tools: all that passes between them is in the graph.

The buyer looks up who supplies each part. The planner asks the graph, and works out the days to delivery.

python examples/two_agents.py [MODEL]
"""

import sys
from typing import Literal

from factwalk.answering.tool import walk_tool
from factwalk.settings import load_settings
from factwalk.tasks import Agent, Changes, Item, Nodes, Orchestrator, for_each, open_run

RUN = "orders.db"
Part = Literal["gasket", "flywheel"]
Supplier = Literal["Norrby Rubber", "Ostrava Castings"]


def catalogue(part: Part) -> Supplier:
    """The supplier of a part."""
    return "Norrby Rubber" if part == "gasket" else "Ostrava Castings"


def delivery_days(supplier: Supplier) -> int:
    """How many days a supplier takes to deliver."""
    return 3 if supplier == "Norrby Rubber" else 14


buyer = Agent([catalogue], Supplier, "You find suppliers.")
planner = Agent(
    [walk_tool(RUN, about="parts and their suppliers"), delivery_days],
    int,
    "First ask the graph who the supplier is. Then look up that supplier's delivery days.",
)


@for_each(Nodes("Part"))
def buy(part: Item) -> Changes:
    changes = Changes()
    supplier = buyer(f"Who is the supplier of the {part}?")
    return changes.edge(part, "supplier", changes.node("Company", supplier))


@for_each(Nodes("Part").having("supplier"))
def plan(part: Item) -> Changes:
    return Changes().set(part, "days", planner(f"How many days until the {part} arrives?"))


def main(model):
    start = Changes()
    start.node("Part", "gasket")
    start.node("Part", "flywheel")
    print(Orchestrator([buy, plan], RUN, start=start, model=model).run())
    with open_run(RUN) as graph:
        for part in graph.find(Nodes("Part")):
            print(f"{part}: {part.get('days')} days")


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else load_settings().model)
