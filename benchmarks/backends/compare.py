"""Asks the same questions of the store, Oxigraph and ArcadeDB, and prints how they agree as Markdown.

    python benchmarks/backends/compare.py DATA_DIR [--model M] [--only sparql|neo4j] [--limit N]

A reply of the model is remembered by its prompt, so a back end that offers the same choices costs no model
time. For that reason no times are reported.
"""

import argparse
import runpy
import statistics
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import factwalk
from factwalk.errors import FactwalkError
from factwalk.evaluation.questions import Case, read_cases
from factwalk.formats.caching import cached_store
from factwalk.graphs import plans
from factwalk.graphs.terms import Kind, Literal
from factwalk.metering import Meter
from factwalk.models.base import Choice, Model, Prompt, Schema
from factwalk.settings import DEFAULT_MODEL
from factwalk.text import shorten

SERVERS = {"sparql": "SPARQL (Oxigraph)", "neo4j": "Bolt (ArcadeDB)"}
STORE = "store"
# Each set's questions, graph and name property, under DATA_DIR.
SETS = {
    "LNDW25": ("lndw25/dev.jsonl", "lndw25/graph.graphml", None),
    "air-routes": ("air-routes/dev.jsonl", "air-routes", "desc"),
}
NEIGHBOURS = 50_000

Serve = Callable[[Path], AbstractContextManager[str]]


class Remembering(Model):
    def __init__(self, model: Model) -> None:
        self._model, self._replies = model, {}
        for attribute in ("name", "context_size", "concurrency", "reading_budget", "embedder"):
            setattr(self, attribute, getattr(model, attribute))

    def count_tokens(self, text: str) -> int:
        return self._model.count_tokens(text)

    def generate(self, prompt: Prompt, max_tokens: int, schema: Schema | None) -> Iterator[str]:
        key = prompt, max_tokens, repr(schema)
        if key not in self._replies:
            self._replies[key] = list(self._model.generate(prompt, max_tokens, schema))
        return iter(self._replies[key])

    def choose(self, prompt: Prompt, options: Sequence[str]) -> Choice:
        key = prompt, tuple(options)
        if key not in self._replies:
            self._replies[key] = self._model.choose(prompt, options)
        return self._replies[key]


@dataclass(frozen=True)
class Outcome:
    values: tuple[str, ...] = ()
    plan: str = ""
    round_trips: int = 0
    error: str = ""

    def agrees_with(self, other: "Outcome") -> bool:
        return not self.error and not other.error and sorted(self.values) == sorted(other.values)

    def __str__(self) -> str:
        values = shorten("; ".join(self.values), 80) or "no answer"
        return f"failed: {self.error}" if self.error else f"{values} ({shorten(self.plan, 140)})"


@contextmanager
def opened(serve: Serve, store: Path) -> Iterator[factwalk.Graph]:
    with serve(store) as address, factwalk.open_graph(address) as graph:
        yield graph


def ask(case: Case, graph: factwalk.Graph, model: Model) -> Outcome:
    print(f"{graph.name}: {case.id}", file=sys.stderr)
    try:
        answer = deque(factwalk.stream(case.question, graph=graph, model=model, method="walk"), 1).pop()
    except FactwalkError as error:
        return Outcome(error=str(error))
    return Outcome(tuple(answer.values), answer.plan or "", answer.usage.graph_calls)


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


def compare(data: Path, model: Model, servers: Sequence[str], limit: int | None = None) -> str:
    backends: dict[str, Serve] = {STORE: lambda store: nullcontext(str(store))}
    for server in servers:
        backends[SERVERS[server]] = runpy.run_path(str(Path(__file__).with_name(f"{server}.py")))["serve"]
    model = Remembering(model)
    shares, differences, hubs = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        for name, (questions, source, name_property) in SETS.items():
            cases = read_cases(data / questions)[:limit]
            store = cached_store(data / source, Path(folder), name_property=name_property)
            outcomes = {}
            for backend, serve in backends.items():
                with opened(serve, store) as graph:
                    own = outcomes[backend] = [ask(case, graph, model) for case in cases]
                differing = [
                    [case.id, backend, str(expected), str(found)]
                    for case, expected, found in zip(cases, outcomes[STORE], own, strict=True)
                    if not found.agrees_with(expected)
                ]
                same = len(cases) - len(differing)
                answered = sum(bool(outcome.values) for outcome in own)
                trips = statistics.median(outcome.round_trips for outcome in own)
                share = "" if backend == STORE else f"{same} of {len(cases)} ({same / len(cases):.0%})"
                shares.append([name, backend, str(answered), share, f"{trips:g}"])
                differences += differing
        store = hub_store(Path(folder))
        for backend, serve in backends.items():
            with opened(serve, store) as graph:
                hubs.append([backend, *hub_row(graph)])
    return "\n".join(
        [
            "## The same questions on each back end\n",
            f"Model: {model.name}. A round trip to the store is a call.\n",
            table(["set", "back end", "answered", "same values as the store", "median round trips"], shares),
            "## Questions that differ\n",
            table(["question", "back end", "the store", "the back end"], differences)
            if differences
            else "None.\n",
            f"## A node with {NEIGHBOURS:,} neighbours\n",
            "In brackets: whether it is exact, and the round trips.\n",
            table(["back end", "count", "count after a filter", "top 1"], hubs),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, metavar="DATA_DIR", help="holds lndw25/ and air-routes/")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--only", choices=list(SERVERS), help="compare the store with this server alone")
    parser.add_argument("--limit", type=int, help="the first N questions of each set")
    arguments = parser.parse_args()
    servers = [arguments.only] if arguments.only else list(SERVERS)
    try:
        with factwalk.open_model(arguments.model) as model:
            print(compare(arguments.data, model, servers, arguments.limit))
    except FactwalkError as error:
        parser.exit(error.exit_status, f"{error}\n")


if __name__ == "__main__":
    main()
