"""How fast a large graph with skewed degrees imports, and how long questions on it take.

    python benchmarks/store.py --facts 10000000

Imports a tenth of the facts and then all of them, from delimited triples and from N-Triples, each in a
process of its own. NetworkX and Oxigraph load the smaller files. Needs `networkx`, a POSIX system, and about
400 bytes of disk for each fact.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from factwalk.answering.intent import Ask
from factwalk.answering.paths.prompts import MORE
from factwalk.answering.question import Question
from factwalk.answering.runner import run
from factwalk.answering.ways import walk
from factwalk.graphs.store import Store
from factwalk.models.base import Choice, Model

RELATIONS = [
    *("supplier", "customer", "partner", "investor", "competitor", "owner", "auditor", "landlord"),
    *("insurer", "founder", "sponsor", "advisor", "lender", "distributor", "licensee", "tenant"),
]
HUB, TO_HUB = "Grand Exchange", "member of"
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
LINES_AT_ONCE = 100_000

NETWORKX = """import sys, networkx
graph = networkx.MultiDiGraph()
graph.add_edges_from((s, o, r, {}) for s, r, o in (line[:-1].split("|") for line in open(sys.argv[1])))"""
OXIGRAPH = """import sys, pyoxigraph
store = pyoxigraph.Store(sys.argv[2])
store.bulk_load(path=sys.argv[1], format=pyoxigraph.RdfFormat.N_TRIPLES)
store.flush()"""


def name(node: int) -> str:
    """Two made-up words, which no other node has both of."""
    first, second = divmod(node * 7_368_787 % (4900 * 49_000), 49_000)
    second = second * 7 + 3
    words = (
        SYLLABLES[first // 70] + SYLLABLES[first % 70] + "n",
        SYLLABLES[second // 4900] + SYLLABLES[second // 70 % 70] + SYLLABLES[second % 70],
    )
    return " ".join(words).title()


class Synthetic:
    """A tenth of the facts join a node to the hub, a tenth are numbers, and the rest follow power laws."""

    def __init__(self, facts: int, facts_per_node: int) -> None:
        self.facts, self.nodes = facts, facts // facts_per_node

    def edges(self, count: int) -> Iterator[Iterator[tuple[int, int, int]]]:
        random = np.random.default_rng(8)
        for start in range(0, count, LINES_AT_ONCE):
            size = min(LINES_AT_ONCE, count - start)
            subjects, objects = ((self.nodes * random.random(size) ** power).astype(int) for power in (2, 4))
            relations = (len(RELATIONS) * random.random(size) ** 2).astype(int)
            # Multiplied by a prime, so that the busiest subjects are not the busiest objects.
            yield zip(
                subjects.tolist(),
                relations.tolist(),
                ((objects + 1) * 999_983 % self.nodes).tolist(),
                strict=True,
            )

    def write_triples(self, path: Path) -> None:
        names, tenth = [name(node) for node in range(self.nodes)], self.facts // 10
        with path.open("w", encoding="utf-8") as file:
            for edges in self.edges(self.facts - 2 * tenth):
                file.writelines(f"{names[s]}|{RELATIONS[r]}|{names[o]}\n" for s, r, o in edges)
            file.writelines(f"{node}|{TO_HUB}|{HUB}\n" for node in names[:tenth])
            file.writelines(f"{node}|revenue|{revenue(n)}\n" for n, node in enumerate(names[:tenth]))

    def write_n_triples(self, path: Path) -> None:
        """The same graph, with labels in place of as many edges."""
        node, relation, tenth = (
            "<http://example.org/entity/E",
            "<http://example.org/property/",
            self.facts // 10,
        )
        label, integer = (
            "<http://www.w3.org/2000/01/rdf-schema#label>",
            "<http://www.w3.org/2001/XMLSchema#integer>",
        )
        with path.open("w", encoding="utf-8") as file:
            file.write(f'{node}hub> {label} "{HUB}"@en .\n')
            file.writelines(f'{node}{n}> {label} "{name(n)}"@en .\n' for n in range(self.nodes))
            for edges in self.edges(self.facts - 2 * tenth - self.nodes - 1):
                file.writelines(f"{node}{s}> {relation}{RELATIONS[r]}> {node}{o}> .\n" for s, r, o in edges)
            file.writelines(f"{node}{n}> {relation}memberOf> {node}hub> .\n" for n in range(tenth))
            file.writelines(
                f'{node}{n}> {relation}revenue> "{revenue(n)}"^^{integer} .\n' for n in range(tenth)
            )


def revenue(node: int) -> int:
    return node * 2_654_435_761 % 200_003


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


# A child's peak memory starts from its parent's, so a small process stands between them.
LAUNCHER = """import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
unit = 1 if sys.platform == "darwin" else 1024
print(time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss * unit / 1e6)"""


def cost_of(*arguments: object) -> Cost:
    done = subprocess.run(
        [sys.executable, "-c", LAUNCHER, *map(str, arguments)], capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)
    return Cost(*map(float, done.stdout.split()))


def report(loader: str, facts: int, cost: Cost, remark: str = "") -> None:
    print(
        f"{loader:<22}{facts:>12,} facts {cost.seconds:7.1f} s {cost.cpu_seconds:7.1f} CPU s "
        f"{facts / cost.seconds:>9,.0f} a second {cost.megabytes:6,.0f} MB  {remark}",
        flush=True,
    )


class FirstOption(Model):
    """Takes no time, so that what remains is linking, graph work and the walk's own ranking."""

    reading_budget = 350

    def __init__(self, *picks: str) -> None:
        self.picks = picks

    def generate(self, prompt, max_tokens, schema):
        yield ""

    def choose(self, prompt, options):
        return Choice(next((options.index(pick) for pick in self.picks if pick in options), 0))


def ordinary_questions(graph: Synthetic, count: int) -> list[str]:
    """About the subjects of random edges, so that busy nodes come up more often."""
    forms = (
        "Who is the {relation} of {subject}?",
        "What is the revenue of {subject}?",
        "What is the revenue of the {relation} of {subject}?",
        "How many {relation}s does {subject} have?",
        "Who is the supplier of the {relation} of {subject}?",
    )
    edges = list(next(graph.edges(min(LINES_AT_ONCE, graph.facts // 2))))[:count]
    return [
        forms[n % len(forms)].format(subject=name(s), relation=RELATIONS[r])
        for n, (s, r, _) in enumerate(edges)
    ]


def hub_questions(graph: Synthetic) -> dict[str, tuple[str | None, ...]]:
    """With the answer, where it follows from how the graph is made, and then what the model would say."""
    members = range(graph.facts // 10)
    rich = sum(revenue(n) > 150_000 for n in members)
    return {
        f"How many members does {HUB} have?": (str(len(members)), Ask.COUNT),
        f"Who are the members of {HUB}?": (None,),
        f"What is {name(77)} a member of?": (HUB,),
        f"Is {name(1234)} a member of {HUB}?": ("yes", Ask.WHETHER),
        f"Which suppliers of {name(500)} are members of {HUB}?": (None,),
        f"Which member of {HUB} has the highest revenue?": (None, Ask.RANK),
        f"How many members of {HUB} have a revenue over 150000?": (str(rich), Ask.COUNT, MORE),
        f"Who are the auditors of the members of {HUB}?": (None,),
        f"How are {name(40)} and {name(9000)} connected?": (None, Ask.CONNECT),
    }


def ask(store: Store, text: str, *picks: str) -> tuple[float, float, tuple[str, ...]]:
    began, cpu = time.perf_counter(), time.process_time()
    *_, answer = run(walk, Question(text, strict=True), store, FirstOption(*picks))
    return time.perf_counter() - began, time.process_time() - cpu, tuple(answer.values)


def time_questions(graph: Synthetic, path: Path, count: int) -> None:
    with Store(path) as store:
        ask(store, "What is the revenue of nobody?")  # loads the word lists
        seconds, cpu, values = zip(
            *(ask(store, text) for text in ordinary_questions(graph, count)), strict=True
        )
    print(
        f"{count} questions: median {1000 * statistics.median(seconds):.0f} ms "
        f"({1000 * statistics.median(cpu):.0f} CPU), slowest {1000 * max(seconds):.0f} ms "
        f"({1000 * max(cpu):.0f} CPU), {sum(map(bool, values))} answered"
    )
    for text, (expected, *picks) in hub_questions(graph).items():
        # A store of its own, so that no question gains from what another has worked out.
        with Store(path) as store:
            seconds, cpu, values = ask(store, text, *picks)
        verdict = "" if expected is None else "right: " if values == (expected,) else "WRONG: "
        print(
            f"{1000 * seconds:7.0f} ms ({1000 * cpu:.0f} CPU)  {text}  {verdict}{', '.join(values[:2])}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--facts", type=int, default=10_000_000)
    parser.add_argument("--facts-per-node", type=int, default=10, choices=range(2, 11), metavar="2..10")
    parser.add_argument("--questions", type=int, default=100)
    parser.add_argument("--folder", type=Path, help="where to keep the files; by default they are deleted")
    options = parser.parse_args()
    small, large = (
        Synthetic(facts, options.facts_per_node) for facts in (options.facts // 10, options.facts)
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for suffix, write in ((".txt", Synthetic.write_triples), (".nt", Synthetic.write_n_triples)):
            costs = []
            for graph in (small, large):
                file, store = folder / f"{graph.facts}{suffix}", folder / f"{graph.facts}{suffix}.db"
                write(graph, file)
                store.unlink(missing_ok=True)
                costs.append(cost_of("-m", "factwalk", "import", file, "--graph", store))
                growth = (
                    f", {costs[-1].seconds / costs[0].seconds:.1f} times as long" if graph is large else ""
                )
                report(
                    f"factwalk, {suffix}",
                    graph.facts,
                    costs[-1],
                    f"{store.stat().st_size / 1e6:,.0f} MB on disk{growth}",
                )
            file = folder / f"{small.facts}{suffix}"
            if suffix == ".txt":
                report("NetworkX, .txt", small.facts, cost_of("-c", NETWORKX, file), "in memory")
            else:
                report(
                    "Oxigraph, .nt",
                    small.facts,
                    cost_of("-c", OXIGRAPH, file, Path(scratch, "oxigraph")),
                    "on disk",
                )
            time_questions(large, store, options.questions)


if __name__ == "__main__":
    main()
