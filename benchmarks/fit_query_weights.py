"""Fits the trust in a query, and in a path that a query was asked about, on the tuning questions.

    python benchmarks/fit_query_weights.py SPIDER_DIR --replies replies.jsonl --write

SPIDER_DIR is what `spider.py` wrote. Its near misses, in `spider-near-misses.jsonl`, are model-written. The
figures printed are from the questions that were fitted on.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import groupby
from pathlib import Path

from fit_weights import HERE, chance_by, fit_chance, outcome, show

import factwalk
from factwalk.answering.endings import WORTH_OFFERING, Proposal, second_opinion
from factwalk.answering.intent import Intent
from factwalk.answering.mentions import link
from factwalk.answering.paths.beam import Beam
from factwalk.answering.paths.scene import Scene
from factwalk.answering.paths.way import by_path
from factwalk.answering.query.way import by_query
from factwalk.answering.survey import Survey
from factwalk.answering.ways import is_worth_a_query
from factwalk.answering.weights import Signals
from factwalk.evaluation.metrics import score
from factwalk.evaluation.questions import Case, read_cases
from factwalk.models.recording import RecordedModel

# Prompts give the date, so a fixed one lets the replies be used again.
TODAY = date(2027, 1, 2)
# Surer paths are nearly always right, and would only cost time here.
SURE = 0.93


def tuning_cases(spider: Path) -> list[Case]:
    own = ("office/tuning/questions", "office/tuning/near-misses", "unseen/tuning/questions")
    cases = [case for name in own for case in read_cases(HERE / f"{name}.jsonl")]
    cases += read_cases(spider / "tune.jsonl")[::3]
    misses = read_cases(HERE / "spider-near-misses.jsonl")
    return cases + [replace(case, graph=str(spider / Path(case.graph).name)) for case in misses]


def observe(case: Case, graph: factwalk.Graph, model: factwalk.Model) -> Iterator[tuple[str, Signals, bool]]:
    def is_right(found: Proposal) -> bool:
        first = found.readings[0]
        return bool(case.answers) and score(case, first.values, True, first.rows)["exact_match"] == 1

    question = factwalk.Question(case.question, today=TODAY)
    intent = Intent(question, model)
    scene = Scene(question, link(case.question, graph), Survey(graph), model, intent)
    path = None if scene.survey.is_all_tables else outcome(by_path(Beam(scene)))
    if path and (path.confidence > SURE or not is_worth_a_query(path, scene, intent)):
        return
    query = outcome(by_query(question, scene.mentions, scene.survey.view, model, intent))
    if query and query.signals and query.readings[0].values:
        yield "query", query.signals, is_right(query)
    if query and path and path.readings and path.confidence >= WORTH_OFFERING:
        yield "seconded", second_opinion(path, query), is_right(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("spider", type=Path)
    parser.add_argument("--replies", type=Path, required=True)
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    arguments = parser.parse_args()
    seen: dict[str, list[tuple[Signals, bool]]] = {"query": [], "seconded": []}
    cases = sorted(tuning_cases(arguments.spider), key=lambda case: case.graph)
    with RecordedModel(arguments.replies, factwalk.open_model()) as model:
        for address, its_cases in groupby(cases, lambda case: case.graph):
            with factwalk.open_graph(address) as graph, graph.snapshot() as view:
                for table, signals, right in (one for c in its_cases for one in observe(c, view, model)):
                    seen[table].append((signals, right))
    fitted = {table: fit_chance(table, found) for table, found in seen.items()}
    for table, found in seen.items():
        for threshold in (0.0, 0.25, 0.6, 0.7, 0.75, 0.8):
            kept = [right for signals, right in found if chance_by(fitted[table], signals) >= threshold]
            print(f"{table} from {threshold}: {sum(kept)} right, {len(kept) - sum(kept)} wrong")
    show(fitted, arguments.write)


if __name__ == "__main__":
    main()
