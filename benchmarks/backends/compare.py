"""Asks the same questions of the store and of real servers, and prints how they agree as Markdown.

    python benchmarks/backends/compare.py DATA_DIR [--model M] [--only SERVER…] [--sets SET…] [--limit N]

The back ends share the model's replies, so one that offers the same choices costs no model time. Each is
timed without the model, and charged the model's time on the store.
"""

import argparse
import runpy
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import factwalk
from factwalk.errors import FactwalkError
from factwalk.evaluation.questions import Case, read_cases
from factwalk.formats.imports.cached_stores import cached_store
from factwalk.graphs import plans
from factwalk.graphs.terms import Kind, Literal
from factwalk.metering import Meter
from factwalk.models.base import Model
from factwalk.models.recording import RecordedModel
from factwalk.settings import DEFAULT_MODEL
from factwalk.text import shorten

SERVERS = {
    "sparql": "Oxigraph",
    "virtuoso": "Virtuoso",
    "neo4j": "Bolt (ArcadeDB)",
    "wikidata": "`wikidata` on Oxigraph",
}
STORE = "store"
HERE = Path(__file__).resolve().parent
# Each set's questions, graph and name property, under DATA_DIR.
SETS = {
    "LNDW25": ("lndw25/dev.jsonl", "lndw25/graph.graphml", None),
    "air-routes": ("air-routes/dev.jsonl", "air-routes", "desc"),
    "Wikidata": (HERE.parent / "fresh" / "tune-more" / "wikidata.jsonl", "wikidata/slice.ttl.gz", None),
}
HUB = "hub"
NEIGHBOURS = 50_000


class Timed(RecordedModel):
    seconds = 0.0

    def _recall(self, *call: Any) -> Any:
        began = time.perf_counter()
        try:
            return super()._recall(*call)
        finally:
            self.seconds += time.perf_counter() - began


@dataclass(frozen=True)
class Outcome:
    values: tuple[str, ...] = ()
    plan: str = ""
    round_trips: int = 0
    grounded: bool = False
    seconds: float = 0.0
    model_seconds: float = 0.0
    error: str = ""

    def agrees_with(self, other: "Outcome") -> bool:
        return not self.error and not other.error and sorted(self.values) == sorted(other.values)

    def __str__(self) -> str:
        values = shorten("; ".join(self.values), 80) or "no answer"
        return f"failed: {self.error}" if self.error else f"{values} ({shorten(self.plan, 140)})"


def ask(case: Case, graph: factwalk.Graph, model: Timed) -> Outcome:
    print(f"{graph.name}: {case.id}", file=sys.stderr)
    began, model.seconds = time.perf_counter(), 0.0
    try:
        answer = factwalk.ask(case.question, graph=graph, model=model)
    except FactwalkError as error:
        return Outcome(error=str(error))
    seconds, plan = time.perf_counter() - began - model.seconds, answer.query or answer.plan or ""
    return Outcome(
        tuple(answer.values), plan, answer.usage.graph_calls, answer.grounded, seconds, model.seconds
    )


def hub_store(folder: Path) -> Path:
    """One node with 50,000 neighbours, which have the sizes 1 to 50,000."""
    (hub := folder / "hub").mkdir()
    numbers = range(1, NEIGHBOURS + 1)
    nodes = ["~id,~label,name,size:int", "hub,Club,Hub,", *(f"m{n},Member,Member {n},{n}" for n in numbers)]
    edges = ["~id,~from,~to,~label", *(f"e{n},m{n},hub,joined" for n in numbers)]
    for name, lines in (("nodes.csv", nodes), ("edges.csv", edges)):
        (hub / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return cached_store(hub, folder)


def hub_row(graph: factwalk.Graph) -> list[str]:
    """The count, a count after a filter and the largest, each with its round trips."""
    start = plans.Start((graph.search("Hub")[0].term,))
    joined = next(offer.relation for offer in graph.offers(start) if offer.relation.name == "joined")
    members = plans.Follow(start, joined, plans.Direction.IN)
    one = plans.Start(graph.evaluate(members, 1).terms)
    size = plans.Property(
        next(offer.relation for offer in graph.offers(one) if offer.relation.name == "size")
    )
    large = plans.Condition(plans.Comparison.GREATER, Literal(str(NEIGHBOURS - 10), Kind.NUMBER))
    cells = []
    for plan, expected in (
        (plans.Count(members), str(NEIGHBOURS)),
        (plans.Count(plans.Filter(members, size, (large,))), "10"),
        (plans.Top(members, size), f"Member {NEIGHBOURS}"),
    ):
        with Meter().running() as meter:
            result = graph.evaluate(plan)
        found = ", ".join(map(str, result.terms))
        verdict = "exact" if found == expected and result.complete else f"WRONG, not {expected}"
        cells.append(f"{found} ({verdict}; {meter.usage.graph_calls})")
    return cells


def table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def backends(servers: Sequence[str], source: Path, store: Path) -> Iterator[tuple[str, factwalk.Graph]]:
    """Each back end with the graph. A server of RDF is given a dump as it is."""
    with factwalk.open_graph(store) as graph:
        yield STORE, graph
    for server in servers:
        tools = runpy.run_path(str(HERE / f"{server}.py"))
        serve, data = (
            ("serve_dump", source) if source.suffix == ".gz" and "serve_dump" in tools else ("serve", store)
        )
        if serve in tools:
            with tools[serve](data) as address, factwalk.open_graph(address) as graph:
                yield SERVERS[server], graph


def summary(own: Sequence[Outcome], stores: Sequence[Outcome]) -> list[str]:
    pairs = list(zip(own, stores, strict=True))
    same = sum(found.agrees_with(expected) for found, expected in pairs)
    clashes = sum(a.grounded and b.grounded and not a.agrees_with(b) for a, b in pairs)
    seconds, of_model = sum(o.seconds for o in own), sum(o.model_seconds for o in stores)
    return [
        str(sum(outcome.grounded for outcome in own)),
        f"{same} of {len(own)}",
        str(clashes),
        f"{statistics.median(outcome.round_trips for outcome in own):g}",
        f"{seconds / len(own):.2f}",
        f"{(seconds + of_model) / (sum(o.seconds for o in stores) + of_model):.1f}",
    ]


def compare(
    data: Path, live: Model, servers: Sequence[str], sets: Sequence[str], limit: int | None
) -> Iterator[str]:
    shares, differences = [], []
    with tempfile.TemporaryDirectory() as folder:
        model = Timed(Path(folder, "replies.jsonl"), live)
        for name in (name for name in sets if name != HUB):
            questions, source, name_property = SETS[name]
            every = read_cases(data / questions)
            cases = every[:: max(len(every) // limit, 1)][:limit] if limit else every
            store = cached_store(data / source, Path(folder), name_property=name_property)
            outcomes = {}
            for backend, graph in backends(servers, data / source, store):
                own = outcomes[backend] = [ask(case, graph, model) for case in cases]
                shares.append([name, backend, *summary(own, outcomes[STORE])])
                differences += [
                    [case.id, backend, str(expected), str(found)]
                    for case, expected, found in zip(cases, outcomes[STORE], own, strict=True)
                    if not found.agrees_with(expected)
                ]
        yield "## The same questions on each back end\n"
        yield f"Model: {model.name}. A round trip to the store is a call.\n"
        head = ["set", "back end", "grounded", "same values", "other grounded values", "median round trips"]
        yield table([*head, "s a question without the model", "time over the store's"], shares)
        yield "## Questions that differ\n"
        yield (
            table(["question", "back end", "the store", "the back end"], differences)
            if differences
            else "None.\n"
        )
        if HUB in sets:
            store = hub_store(Path(folder))
            hubs = [[backend, *hub_row(graph)] for backend, graph in backends(servers, store, store)]
            yield f"## A node with {NEIGHBOURS:,} neighbours\n"
            yield "In brackets: whether it is exact, and the round trips.\n"
            yield table(["back end", "count", "count after a filter", "top 1"], hubs)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "data", type=Path, metavar="DATA_DIR", help="holds lndw25/, air-routes/ and wikidata/"
    )
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--only", nargs="+", choices=list(SERVERS), default=list(SERVERS))
    parser.add_argument("--sets", nargs="+", choices=[*SETS, HUB], default=[*SETS, HUB])
    parser.add_argument("--limit", type=int, help="N questions of each set, evenly spaced")
    arguments = parser.parse_args()
    try:
        with factwalk.open_model(arguments.model) as model:
            print(*compare(arguments.data, model, arguments.only, arguments.sets, arguments.limit), sep="\n")
    except FactwalkError as error:
        parser.exit(error.exit_status, f"{error}\n")


if __name__ == "__main__":
    main()
