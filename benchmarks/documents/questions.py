"""Scores `research` on the Rust RFCs against model-labelled answers.

    python benchmarks/documents/questions.py DATA_DIR scoring
    python benchmarks/documents/questions.py DATA_DIR scoring --why answers.jsonl

An answer is right if it is an expected one, or holds one in at most twice as many words and two more. Whether
an account gives the document's reasons takes a reader, so --why writes each beside them, with its quotes.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

import factwalk
from factwalk.text import mentions, words


def answered(part, name, docs):
    for line in (Path(__file__).parent / part / name).read_text("utf-8").splitlines():
        case = json.loads(line)
        with tempfile.TemporaryDirectory() as folder:
            yield case, factwalk.research(case["question"], docs=docs, run=Path(folder, "run.db"))


def is_right(case, answer):
    value = " ".join(answer.values)
    return any(
        mentions(value, gold) and len(words(value)) <= 2 * len(words(gold)) + 2 for gold in case["answers"]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=("tuning", "scoring"))
    parser.add_argument("--why", type=Path)
    options = parser.parse_args()
    name = "why.jsonl" if options.why else "questions.jsonl"
    pairs = list(answered(options.part, name, options.data / "rust-rfcs"))
    figures = {
        "questions": len(pairs),
        "grounded": sum(answer.grounded for _, answer in pairs),
        "median seconds": round(statistics.median(answer.usage.seconds for _, answer in pairs), 1),
    }
    if options.why:
        rows = (
            case | {"answer": answer.answer, "quotes": [citation.quote for citation in answer.citations]}
            for case, answer in pairs
        )
        options.why.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    else:
        figures["right"] = sum(is_right(*pair) for pair in pairs)
        figures["wrong while grounded"] = sum(pair[1].grounded and not is_right(*pair) for pair in pairs)
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
