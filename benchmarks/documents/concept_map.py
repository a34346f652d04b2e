"""Scores `map` on real documents against model-labelled concepts and references.

python benchmarks/documents/concept_map.py DATA_DIR scoring
"""

import argparse
import json
import tempfile
from pathlib import Path

from factwalk.researching.concept_map import build_map
from factwalk.researching.concept_map.terms import term_key
from factwalk.researching.opening import open_materials
from factwalk.researching.runs import RunOptions


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=("tuning", "scoring"))
    options = parser.parse_args()
    gold = json.loads((Path(__file__).parent / options.part / "map.json").read_text("utf-8"))
    with (
        tempfile.TemporaryDirectory() as folder,
        open_materials(docs=options.data / gold["documents"]) as (source, model),
    ):
        found = build_map(gold["topic"], source, model, RunOptions(Path(folder, "run.db"), threads=1))
    names = {term_key(name) for concept in found.concepts for name in (concept.name, *concept.aliases)}
    files = {document.id: Path(document.source).name for document in found.documents}
    references = {(files[link.source], files[link.target]) for link in found.references}
    expected = set(map(tuple, gold["references"]))
    missed = [spellings[0] for spellings in gold["concepts"] if names.isdisjoint(map(term_key, spellings))]
    if options.part == "tuning":
        print("Missed:", missed, "\nConcepts:", [concept.name for concept in found.concepts])
        print(*(f"{link.source} | {link.relation} | {link.target}" for link in found.links), sep="\n")
    figures = {
        "documents": len(files),
        "main concepts": f"{len(gold['concepts']) - len(missed)} of {len(gold['concepts'])}",
        "concepts": len(found.concepts),
        "links": len(found.links),
        "references": f"{len(references & expected)} of {len(expected)}",
        "other references": len(references - expected),
        "seconds": round(found.outcome.status.seconds),
    }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
