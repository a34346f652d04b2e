"""Fits the path way's weights on the tuning questions, and prints what each threshold of trust would give.

    python benchmarks/fit_weights.py DATA_DIR --replies replies.jsonl --write

The weights decide which paths get weighed, so run it again until they hardly change. `--replies` keeps the
model's replies between runs. The figures printed are from the questions that were fitted on.
"""

import argparse
import json
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np

import factwalk
from factwalk.answering.intent import Intent
from factwalk.answering.mentions import link
from factwalk.answering.paths import verdict
from factwalk.answering.paths.beam import Beam
from factwalk.answering.paths.scene import Scene
from factwalk.answering.paths.search import Search, explore, first_depth
from factwalk.answering.survey import Survey
from factwalk.answering.weights import Signals, weights
from factwalk.evaluation.metrics import score
from factwalk.evaluation.questions import Case, read_cases
from factwalk.models.recording import RecordedModel

HERE = Path(__file__).parent
CANDIDATES = 120
# The tuning sets have few near misses, and to ground one is the worst mistake.
NEAR_MISS_WEIGHT = 3
RIDGE = {"prior": 0.3, "score": 1.0, "trust": 0.5, "query": 0.15, "seconded": 0.3}

Choices = list[tuple[Signals, bool]]


@dataclass
class Observed:
    shortlist: Choices
    weighed: Choices
    trusted: tuple[Signals, bool]
    answerable: bool


class EachPathKept(RecordedModel):
    """Other weights put a path into another batch."""

    def weigh(self, prompts, text):
        return [RecordedModel.weigh(self, [prompt], text)[0] for prompt in prompts]


def tuning_sets(data: Path) -> Iterator[tuple[list[Case], str, str | None]]:
    """Questions, their graph, and the property that names its nodes."""

    def fresh(name: str) -> list[Case]:
        parts = ("tune", "tune-more", "tune-extra")
        return [case for part in parts for case in read_cases(HERE / f"fresh/{part}/{name}.jsonl")]

    own = [
        case for name in ("questions", "plain") for case in read_cases(HERE / f"unseen/tuning/{name}.jsonl")
    ]
    for graph in dict.fromkeys(case.graph for case in own):
        yield [case for case in own if case.graph == graph], graph, None
    yield read_cases(HERE / "fresh/demo.jsonl"), "demo", None
    lndw = read_cases(data / "lndw25/dev.jsonl") + read_cases(HERE / "fresh/tune/lndw25.jsonl")
    yield lndw, str(data / "lndw25/graph.graphml"), None
    films = [case for hops in "123" for case in read_cases(data / f"metaqa/dev-{hops}hop.jsonl")[:16]]
    yield films + read_cases(HERE / "fresh/tune/metaqa.jsonl"), str(data / "metaqa/kb.txt"), None
    yield read_cases(data / "air-routes/dev.jsonl")[::3], str(data / "air-routes"), "desc"
    yield read_cases(data / "ck25/dev.jsonl")[::3], str(data / "ck25/graph.ttl"), None
    yield fresh("wikidata")[::8], str(data / "wikidata/slice.ttl.gz"), None
    yield fresh("carol")[::10], str(data / "graphrag-export/christmas-carol.graphml"), None


def outcome(events: Generator):
    try:
        while True:
            next(events)
    except StopIteration as end:
        return end.value


def observe(case: Case, graph: factwalk.Graph, model: factwalk.Model) -> Observed | None:
    def is_right(path) -> bool:
        values = [str(term) for term in graph.evaluate(path.program, 300).terms]
        return bool(case.answers) and score(case, values, True)["set_f1"] >= 0.8

    def new_beam() -> tuple[Beam, list]:
        question = factwalk.Question(case.question)
        intent = Intent(question, model)
        beam = Beam(Scene(question, link(case.question, graph), Survey(graph), model, intent))
        return beam, outcome(explore(beam, first_depth(beam.scene)))

    beam, pool = new_beam()
    if not pool:
        return None
    shortlist = [(beam.signals(path), is_right(path)) for path in beam.shortlist(pool, CANDIDATES)]
    beam, pool = new_beam()
    search = Search(beam)
    found = outcome(search.run(pool))
    weighed = [(one.signals, is_right(one.path)) for one in search.ranking()]
    return Observed(shortlist, weighed, (found.signals, is_right(found.paths[0])), bool(case.answers))


def fit(table: str, groups: Sequence[Choices]) -> dict[str, float]:
    """Conditional logit, by damped Newton steps: a right choice should win within its group."""
    names = list(weights()[table])
    mixed = [group for group in groups if len({right for _, right in group}) == 2]
    rows = [np.array([[signals.get(name, 0.0) for name in names] for signals, _ in g]) for g in mixed]
    found = np.zeros(len(names))
    for _ in range(80):
        slope, curvature = RIDGE[table] * found, RIDGE[table] * np.eye(len(names))
        for matrix, group in zip(rows, mixed, strict=True):
            shares = np.exp(matrix @ found - (matrix @ found).max()) + 1e-12
            wanted = shares * [right for _, right in group]
            shares, wanted = shares / shares.sum(), wanted / wanted.sum()
            centred = matrix - shares @ matrix
            slope += (shares - wanted) @ matrix
            curvature += centred.T @ (centred * shares[:, None])
        found -= np.linalg.solve(curvature, slope) / 2
    return {name: round(float(weight), 2) for name, weight in zip(names, found, strict=True)}


def fit_chance(table: str, seen: Sequence[tuple[Signals, bool]]) -> dict[str, float]:
    """Trust is a choice between the best reading and giving no answer."""
    return fit(table, [[({**signals, "bias": 1.0}, right), ({}, not right)] for signals, right in seen])


def chance_by(fitted: Signals, signals: Signals) -> float:
    return 1 / (1 + np.exp(-sum(weight * {**signals, "bias": 1.0}[name] for name, weight in fitted.items())))


def show(fitted: dict[str, dict[str, float]], write: bool) -> None:
    tables = (
        "\n".join([f"[{t}]", *(f"{k} = {json.dumps(w)}" for k, w in found.items())])
        for t, found in {**weights(), **fitted}.items()
    )
    print(text := "\n\n".join(tables))
    if write:
        Path(str(files("factwalk.answering") / "weights.toml")).write_text(f"{text}\n", "utf-8")


def report(seen: Sequence[Observed], fitted: dict[str, dict[str, float]]) -> None:
    def best(group: Choices) -> bool:
        return max(group, key=lambda one: sum(w * one[0][name] for name, w in fitted["score"].items()))[1]

    def trust(signals: Signals) -> float:
        return verdict.named_share(signals) * chance_by(fitted["trust"], signals)

    answerable = [one for one in seen if one.answerable]
    weighed = sum(any(right for _, right in one.weighed) for one in answerable)
    print(f"of {len(answerable)}, weighed: {weighed}, first: {sum(best(one.weighed) for one in answerable)}")
    for threshold in (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8):
        kept = [one for one in seen if trust(one.trusted[0]) >= threshold]
        right, misses = sum(one.trusted[1] for one in kept), sum(not one.answerable for one in kept)
        print(f"from {threshold}: {right} right, {len(kept) - right} wrong, of which {misses} near misses")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--replies", type=Path, required=True)
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    arguments = parser.parse_args()
    seen: list[Observed] = []
    with EachPathKept(arguments.replies, factwalk.open_model()) as model:
        for cases, address, name in tuning_sets(arguments.data):
            with factwalk.open_graph(address, name=name) as graph, graph.snapshot() as view:
                seen += filter(None, (observe(case, view, model) for case in cases))
    judged = [one for one in seen if verdict.named_share(one.trusted[0]) == 1]
    judged += [one for one in judged if not one.answerable] * (NEAR_MISS_WEIGHT - 1)
    fitted = {
        "prior": fit("prior", [one.shortlist for one in seen]),
        "score": fit("score", [one.weighed for one in seen]),
        "trust": fit_chance("trust", [one.trusted for one in judged]),
    }
    report(seen, fitted)
    show(fitted, arguments.write)


if __name__ == "__main__":
    main()
