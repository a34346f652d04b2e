"""Measures `research`: beside `rag` on questions with answers, or on one open question about a long text.

python benchmarks/research.py questions DATA/hotpotqa DATA/musique --out results
python benchmarks/research.py story examples/research/saltmere.md "Why did Saltmere abandon its lighthouse?"

A folder of questions holds dev.jsonl and corpus.jsonl. The same --out resumes.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import factwalk
from factwalk.evaluation.metrics import token_f1
from factwalk.researching.tree import view
from factwalk.text import mentions

METHODS = ("research", "rag")


def lines_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def f1(case, result):
    golds = ["; ".join(case["answers"]), *case.get("aliases", ())]
    return max(token_f1("; ".join(result["values"]), gold) for gold in golds)


def recall(case, result):
    gold = set(case["support"])
    return len(gold & {passage["title"] for passage in result.get("read", ())}) / len(gold)


def cause(case, result):
    """Why an answer scored below one half."""
    if recall(case, result) < 1:
        return "a gold passage was not read"
    if any(mentions(citation["quote"], case["answers"][0]) for citation in result["citations"]):
        return "the right sentence, but other words of it"
    return "all read, but another answer" if result["values"] else "all read, but no short answer"


def summary(cases, results, texts):
    """One method's figures. Quotes are checked against the corpus file itself, not against the index."""
    pairs = [(cases[result["id"]], result) for result in results]
    quotes = [citation for result in results for citation in result["citations"]]
    grounded = [f1(case, result) for case, result in pairs if result["grounded"]]
    return {
        "questions": len(pairs),
        "token F1": round(statistics.mean(f1(*pair) for pair in pairs), 3),
        "gold passages read": round(statistics.mean(recall(*pair) for pair in pairs), 3),
        "passages read": round(statistics.mean(len(result.get("read", ())) for result in results), 1),
        "median seconds": statistics.median(result["usage"]["seconds"] for result in results),
        "model calls": round(statistics.mean(result["usage"]["model_calls"] for result in results), 1),
        "grounded": len(grounded),
        "grounded and wrong": grounded.count(0),
        "quotes": len(quotes),
        "quotes word for word": sum(any(c["quote"] in text for text in texts[c["title"]]) for c in quotes),
        **Counter(f"failed: {cause(*pair)}" for pair in pairs if f1(*pair) < 0.5),
    }


def questions(arguments):
    columns = {}
    for folder in arguments.folders:
        out, corpus = arguments.out / folder.name, folder / "corpus.jsonl"
        command = ["eval", folder / "dev.jsonl", "--docs", corpus, "--out", out]
        command += [part for method in METHODS for part in ("--method", method)]
        for flag in ("model", "limit", "range"):
            command += [f"--{flag}", str(value)] if (value := getattr(arguments, flag)) else []
        subprocess.run([sys.executable, "-m", "factwalk", *command], check=True, stdout=sys.stderr)
        cases, texts = {case["id"]: case for case in lines_of(folder / "dev.jsonl")}, defaultdict(list)
        for record in lines_of(corpus):
            texts[record["title"]].append(record["text"])
        results = lines_of(out / "results.jsonl")
        for method in METHODS:
            own = [result for result in results if result["method"] == method]
            columns[f"{folder.name}, {method}"] = summary(cases, own, texts)
    print(f"| measure | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 1)}")
    for row in dict.fromkeys(row for figures in columns.values() for row in figures):
        print(f"| {row} | {' | '.join(str(figures.get(row, 0)) for figures in columns.values())} |")
    return all(figures["quotes"] == figures["quotes word for word"] for figures in columns.values())


def story(arguments):
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder) / "run.db"
        answer = factwalk.research(arguments.question, docs=arguments.text, model=arguments.model, run=run)
        depths = {None: -1}
        for node in view(run)["nodes"]:
            depths[node["id"]] = depths[node["parent"]] + 1
            print(f"{'  ' * depths[node['id']]}{node['question']} ({node['status']})")
    # A file's lines may be wrapped where a passage's are not.
    text = " ".join(arguments.text.read_text("utf-8").split())
    figures = {
        "depth": max(depths.values()),
        "grounded": answer.grounded,
        "sections cited": len({citation.heading for citation in answer.citations}),
        "quotes": len(answer.citations),
        "quotes word for word": sum(" ".join(c.quote.split()) in text for c in answer.citations),
        "model calls": answer.usage.model_calls,
        "seconds": answer.usage.seconds,
    }
    print("", answer.answer, json.dumps(figures, indent=2), sep="\n")
    return figures["quotes"] == figures["quotes word for word"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    scored, told = commands.add_parser("questions"), commands.add_parser("story")
    scored.add_argument("folders", type=Path, nargs="+")
    scored.add_argument("--out", type=Path, required=True)
    scored.add_argument("--limit", type=int)
    scored.add_argument("--range")
    told.add_argument("text", type=Path)
    told.add_argument("question")
    for command, measure in ((scored, questions), (told, story)):
        command.add_argument("--model")
        command.set_defaults(measure=measure)
    arguments = parser.parse_args()
    sys.exit(0 if arguments.measure(arguments) else "A quote is not in its source.")


if __name__ == "__main__":
    main()
