"""Runs the benchmark sets through `factwalk eval`, and prints the targets beside the results as Markdown.

    python benchmarks/run.py DATA_DIR --out DIR [--only NAME]...

Each set has a folder under DIR and a process of its own. The same command resumes. The table is made from
whatever DIR holds, so sets can be run at different times; after changing the code, use a new DIR.
"""

import argparse
import json
import random
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from factwalk.errors import FactwalkError
from factwalk.evaluation.folder import Folder, Result
from factwalk.evaluation.questions import read_cases
from factwalk.evaluation.report import format_estimate, write_report
from factwalk.evaluation.summary import summarize, summarize_group
from factwalk.settings import DEFAULT_MODEL

FRESH = Path(__file__).parent / "fresh"
FRESH_PARTS = ("tune", "tune-more", "tune-extra", "held-out")
BASELINES = ("formatog", "tog", "io", "cot")
SAMPLE_SIZE, SAMPLE_SEED = 15, 0
SAMPLE_FILE = "baselines/sample.jsonl"
NOT_RUN = "not run"
STANDARD_ERROR = 2

Row = tuple[str, str, str]
Runs = dict[str, list[Result]]


@dataclass(frozen=True)
class Benchmark:
    name: str
    questions: Path
    graph: Path | str
    method: str = "walk"
    flags: tuple[str, ...] = ()


def benchmarks(data: Path, out: Path) -> list[Benchmark]:
    lndw = data / "lndw25/graph.graphml"
    fresh_graphs = {
        "wikidata": data / "wikidata/slice.ttl.gz",
        "carol": data / "graphrag-export/christmas-carol.graphml",
        "workshop": FRESH / "workshop",
    }
    return [
        Benchmark("lndw25", data / "lndw25/dev.jsonl", lndw),
        *(
            Benchmark(f"metaqa/{n}", data / f"metaqa/dev-{n}hop.jsonl", data / "metaqa/kb.txt")
            for n in (1, 2, 3)
        ),
        Benchmark("air-routes", data / "air-routes/dev.jsonl", data / "air-routes", flags=("--name", "desc")),
        *(
            Benchmark(f"{part}/{name}", FRESH / part / f"{name}.jsonl", graph)
            for part in FRESH_PARTS
            for name, graph in fresh_graphs.items()
        ),
        Benchmark("demo", FRESH / "demo.jsonl", "demo"),
        Benchmark("baselines/walk", out / SAMPLE_FILE, lndw),
        *(
            Benchmark(f"baselines/{m}", out / SAMPLE_FILE, lndw, m, ("--use-seeds",) if "tog" in m else ())
            for m in BASELINES
        ),
    ]


def select(known: Sequence[Benchmark], names: Sequence[str]) -> list[Benchmark]:
    """A name is a set's, or either half of it. A baseline brings the walk that it is compared with."""

    def matches(name: str) -> set[str]:
        found = {b.name for b in known if name in (b.name, *b.name.split("/"))}
        if not found and name != "none":
            raise ValueError(
                f"Unknown set {name!r}. Use none, or one of: {', '.join(b.name for b in known)}."
            )
        return found

    chosen = {found for name in names for found in matches(name)}
    if any(name.startswith("baselines/") for name in chosen):
        chosen.add("baselines/walk")
    return [benchmark for benchmark in known if not names or benchmark.name in chosen]


def write_sample(data: Path, out: Path, size: int) -> None:
    cases = read_cases(data / "lndw25/dev.jsonl")
    drawn = sorted(random.Random(SAMPLE_SEED).sample(range(len(cases)), min(size, len(cases))))
    path = out / SAMPLE_FILE
    path.parent.mkdir(parents=True, exist_ok=True)
    records = (
        {key: value for key, value in asdict(cases[i]).items() if value or key == "answers"} for i in drawn
    )
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")


def run(benchmark: Benchmark, out: Path, model: str) -> int:
    # Every setting is given, so that no variable or settings file changes the measurement.
    command = [sys.executable, "-m", "factwalk", "eval", benchmark.questions, "--graph", benchmark.graph]
    command += ["--out", out / benchmark.name, "--method", benchmark.method, "--model", model]
    command += ["--depth", "3", "--width", "3", "--no-strict", *benchmark.flags]
    print(f"\n{benchmark.name}", file=sys.stderr, flush=True)
    return subprocess.run([str(part) for part in command], stdout=STANDARD_ERROR, check=False).returncode


def pooled(runs: Runs, *prefixes: str) -> dict[str, Any] | None:
    """The summary of the sets with these names or first halves, as one set."""
    results = [
        {**result, "id": f"{name}/{result['id']}"}
        for name, results in runs.items()
        if {name, name.partition("/")[0]} & set(prefixes)
        for result in results
    ]
    return summarize_group(results) if results else None


def figure(group: dict[str, Any] | None, *keys: str, form: str = "{:.2f}") -> str:
    estimate: Any = group
    for key in keys:
        estimate = estimate and estimate[key]
    return f"{format_estimate(estimate, form)}, n = {estimate['n']}" if estimate else NOT_RUN


def accuracy_rows(runs: Runs) -> Iterator[Row]:
    yield "LNDW25, token F1", "0.78", figure(pooled(runs, "lndw25"), "scores", "token_f1")
    for hops, target in ((1, "0.92"), (2, "0.88"), (3, "0.70")):
        yield f"MetaQA {hops}-hop, set F1", target, figure(pooled(runs, f"metaqa/{hops}"), "scores", "set_f1")
    right = NOT_RUN
    if air := pooled(runs, "air-routes"):
        exact = air["scores"]["exact_match"]
        counts = {key: exact[key] * exact["n"] for key in ("value", "low", "high")}
        right = "{value:.0f} of {n} ({low:.0f} to {high:.0f})".format(**counts, n=exact["n"])
    yield "air-routes, exactly right", "21 of 24", right
    fresh = {part: pooled(runs, part) for part in (*FRESH_PARTS, "demo")}
    for part, group in fresh.items():
        yield f"fresh questions ({part}), set F1", "0.70", figure(group, "answerable", "set_f1")
    for part, group in fresh.items():
        if group is None or group["near_misses_grounded"]:
            grounded = figure(group, "near_misses_grounded", form="{:.0%}")
            yield f"near misses ({part}) that come back grounded", "10% at most", grounded


def cost_rows(runs: Runs) -> Iterator[Row]:
    walk = pooled(runs, *(name for name in runs if not name.startswith("baselines/")))
    errors = f"{walk['instruction_errors']} in {walk['questions']} questions" if walk else NOT_RUN
    yield "instruction errors", "0", errors
    for cost, measure, form in (
        ("model_calls", "model calls", "{:.3g}"),
        ("uncached_tokens", "uncached input tokens", "{:,.0f}"),
        ("seconds", "seconds", "{:.1f}"),
    ):
        yield f"median {measure} per question", "", figure(walk, "cost", cost, "median", form=form)
    pair = runs.get("baselines/walk", []) + runs.get("baselines/formatog", [])
    difference = next(iter(summarize(pair)["differences"]), None)
    yield "against `formatog`, times faster", "10", figure(difference, "times_faster", form="{:.1f}")
    yield (
        "against `formatog`, token F1 ahead by",
        "above 0",
        figure(difference, "scores", "token_f1", form="{:+.2f}"),
    )
    peak = walk and walk["peak_memory_mb"]
    yield "peak memory", "6 GB", f"{peak / 1000:.2f} GB" if peak else NOT_RUN


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def report_baselines(runs: Runs, out: Path) -> str:
    """Puts the methods side by side in one report, and returns their table."""
    names = [name for name in runs if name.startswith("baselines/")]
    results = [result for name in names for result in runs[name]]
    manifest = Folder(out / names[0]).manifest()
    assert manifest is not None
    summary = {
        "expected": len(names) * manifest["questions"]["count"],
        **summarize(results),
        "manifest": manifest,
    }
    seeded = [group["method"] for group in summary["groups"] if "tog" in group["method"]]
    manifest["settings"] |= {"methods": [g["method"] for g in summary["groups"]], "use_seeds": seeded}
    write_report(Folder(out / "baselines"), summary, results)
    rows = [
        (
            f"`{group['method']}`",
            "given" if group["method"] in seeded else "no",
            figure(group, "scores", "token_f1"),
            format_estimate(group["instruction_error_rate"], "{:.0%}"),
            format_estimate(group["cost"]["model_calls"]["median"], "{:.3g}"),
            format_estimate(group["cost"]["uncached_tokens"]["median"], "{:,.0f}"),
            format_estimate(group["cost"]["seconds"]["median"], "{:.1f}"),
        )
        for group in summary["groups"]
    ]
    header = ("method", "seeds", "token F1", "questions with an instruction error")
    table = markdown((*header, "median calls", "median uncached tokens", "median seconds"), rows)
    ids = ", ".join(case.id for case in read_cases(out / SAMPLE_FILE))
    return f"{table}\n\nThe sample of LNDW25, drawn with seed {SAMPLE_SEED}: {ids}."


def tables(known: Sequence[Benchmark], out: Path) -> Iterator[str]:
    runs = {b.name: results for b in known if (results := Folder(out / b.name).results())}
    yield markdown(("measure", "target", "result (95% interval)"), [*accuracy_rows(runs), *cost_rows(runs)])
    if any(name.startswith("baselines/") for name in runs):
        yield report_baselines(runs, out)
    if models := sorted({result["model"] for results in runs.values() for result in results}):
        yield f"Model: {', '.join(models)}."
    for name, results in runs.items():
        manifest = Folder(out / name).manifest()
        expected = manifest["questions"]["count"] if manifest else 0
        failed = sum(result["error"] is not None for result in results)
        if failed or len(results) < expected:
            yield f"{name}: {len(results)} of {expected} questions have run, and {failed} of those failed."


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "data", type=Path, metavar="DATA_DIR", help="holds lndw25/, metaqa/, air-routes/ and so on"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="NAME",
        help="lndw25, metaqa, metaqa/2, air-routes, tune, tune/carol, tune-more, tune-extra, held-out, demo, "
        "baselines, or one baseline such as formatog; none only prints the table",
    )
    parser.add_argument(
        "--sample", type=int, default=SAMPLE_SIZE, help="how many questions the baselines get"
    )
    parser.add_argument("--model", default=DEFAULT_MODEL)
    options = parser.parse_args(arguments)
    known = benchmarks(options.data, options.out)
    try:
        chosen = select(known, options.only)
        if any(benchmark.name.startswith("baselines/") for benchmark in chosen):
            write_sample(options.data, options.out, options.sample)
        statuses = [run(benchmark, options.out, options.model) for benchmark in chosen]
        print("\n\n".join(tables(known, options.out)))
    except (ValueError, FactwalkError) as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        return 130
    return int(any(statuses))


if __name__ == "__main__":
    sys.exit(main())
