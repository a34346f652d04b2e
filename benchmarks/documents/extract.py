"""Scores `extract` on paragraphs of HotpotQA's corpus against model-labelled facts.

    python benchmarks/documents/extract.py DATA_DIR scoring --out facts.jsonl

A fact counts as found if one joins its two ends, under any relation. Whether the facts are true to their
quotes takes a reader, so --out lists them all.
"""

import argparse
import html
import json
import tempfile
from dataclasses import asdict
from pathlib import Path

from factwalk.researching.extraction import extract
from factwalk.text import mentions


def lines_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def joins(fact, expected):
    def among(name, spellings):
        return any(mentions(name, one) or (len(name) > 3 and mentions(one, name)) for one in spellings)

    pairs = ((fact.subject, fact.object), (fact.object, fact.subject))
    return any(among(one, expected["subject"]) and among(other, expected["object"]) for one, other in pairs)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=("tuning", "scoring"))
    parser.add_argument("--limit", type=int)
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    gold = lines_of(Path(__file__).parent / options.part / "extract.jsonl")[: options.limit]
    texts = {record["title"]: record["text"] for record in lines_of(options.data / "hotpotqa/corpus.jsonl")}
    with tempfile.TemporaryDirectory() as folder:
        docs = Path(folder, "docs")
        docs.mkdir()
        for number, case in enumerate(gold):
            title = html.escape(html.unescape(case["title"]))
            page = f"<h1>{title}</h1><p>{html.escape(texts[case['title']])}</p>"
            (docs / f"{number}.html").write_text(page, "utf-8")
        result = extract(docs, run=Path(folder, "run.db"))
    found = [
        any(joins(fact, expected) for fact in result.facts if Path(fact.source).stem == str(number))
        for number, case in enumerate(gold)
        for expected in case["facts"]
    ]
    if options.out:
        options.out.write_text("".join(json.dumps(asdict(fact)) + "\n" for fact in result.facts), "utf-8")
    figures = {
        "expected facts found": f"{sum(found)} of {len(found)}",
        "facts": len(result.facts),
        "dropped": result.dropped,
        "relations": len(result.relations),
        "seconds": round(result.status.usage.seconds),
    }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
