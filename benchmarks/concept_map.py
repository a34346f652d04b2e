"""Scores `factwalk map` on generated papers that cite each other, started from two of them.

python benchmarks/concept_map.py compilers --seed 7 8 9
"""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path

from made_up import files, papers

import factwalk
from factwalk.researching.concept_map import Reach, build_map
from factwalk.researching.runs import RunOptions
from factwalk.settings import DEFAULT_MODEL
from factwalk.sources import open_sources


def score(library, found):
    """The counts, and a line for each fault."""
    file_of = {document["id"]: Path(document["source"]).name for document in found["documents"]}
    reachable = library.reachable()
    wanted, reached = {paper.file for paper in reachable}, set(file_of.values())
    planted = {(paper.file, cited.file) for paper in reachable for cited in paper.cites}
    drawn = {(file_of[link["source"]], file_of[link["target"]]) for link in found["references"]}
    concepts = {concept for paper in reachable for concept in paper.concepts}
    names = [concept["name"].lower() for concept in found["concepts"]]
    counts = Counter(
        {
            "reachable": len(wanted),
            "reached": len(wanted & reached),
            "unrelated": len(library.papers) - len(wanted),
            "unrelated reached": len(reached - wanted),
            "references": len(planted),
            "references found": len(planted & drawn),
            "false references": len(drawn - planted),
            "concepts": len(concepts),
            "concepts found": len(concepts & set(names)),
            "other concepts": len(set(names) - concepts),
        }
    )
    faults = [f"missed: {one} cites {other}" for one, other in sorted(planted - drawn) if one in reached]
    faults += [f"false: {one} cites {other}" for one, other in sorted(drawn - planted)]
    return counts, faults + [f"other concept: {name}" for name in names if name not in concepts]


def measure(library, model, folder):
    for paper in library.papers:
        files.write(folder / "papers" / paper.file, paper.title, paper.blocks)
    starts = [str(folder / "papers" / paper.file) for paper in library.starts]
    with open_sources(folder / "papers", embedder=model.embedder) as source:
        options, reach = RunOptions(folder / "run.db"), Reach(len(library.papers))
        return build_map(library.topic, source, model, options, starts=starts, reach=reach)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("field", choices=list(papers.FIELDS))
    parser.add_argument("--seed", type=int, nargs="+", default=[1])
    parser.add_argument("--papers", type=int, default=30)
    parser.add_argument("--style", choices=papers.STYLES, help="one style of reference, and not a mix")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--keep", type=Path, help="a new folder for the papers and the runs")
    args = parser.parse_args()
    with factwalk.open_model(args.model) as model, tempfile.TemporaryDirectory() as scratch:
        for seed in args.seed:
            library, started = papers.generate(args.field, seed, args.papers, args.style), time.monotonic()
            found = measure(library, model, (args.keep or Path(scratch)) / str(seed)).to_json()
            n, faults = score(library, found)
            print(
                f"seed {seed}: {n['reached']} of {n['reachable']} reachable papers, "
                f"{n['unrelated reached']} of {n['unrelated']} unrelated; "
                f"{n['references found']} of {n['references']} references, {n['false references']} false; "
                f"{n['concepts found']} of {n['concepts']} concepts, {n['other concepts']} others; "
                f"{found['usage']['model_calls']} model calls; {time.monotonic() - started:.0f} s"
            )
            print(*(f"  {fault}" for fault in faults), sep="\n", flush=True)


if __name__ == "__main__":
    main()
