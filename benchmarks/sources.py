"""Measures the document index.

python benchmarks/sources.py scale [--passages 100000]   indexing and search, at that size and a tenth of it
python benchmarks/sources.py recall FOLDER...            folders with corpus.jsonl and dev.jsonl
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from itertools import accumulate
from pathlib import Path

from factwalk.models.encoders.embedder import MiniLM
from factwalk.settings import load_settings
from factwalk.sources.corpus import Corpus

QUERIES = 100
VOCABULARY = 200_000


def vocabulary(embedder_folder: Path, rng: random.Random) -> list[str]:
    """English words, the common ones first, and then made-up names. The embedder's cost depends on that."""
    known = json.loads((embedder_folder / "tokenizer.json").read_text(encoding="utf-8"))["model"]["vocab"]
    words = [word for word in sorted(known, key=known.get) if word.isascii() and word.isalpha() and word[1:]]
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    return words + ["".join(rng.choices(syllables, k=3)) for _ in range(VOCABULARY - len(words))]


def write_corpus(path: Path, size: int, words: list[str], rng: random.Random) -> list[tuple[str, str]]:
    """Passages of 90 words by Zipf's law. Returns queries of 10 words from one passage, with its title."""
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    asked, queries = set(rng.sample(range(size), QUERIES)), []
    with path.open("w", encoding="utf-8") as file:
        for number in range(size):
            drawn = rng.choices(words, cum_weights=weights, k=90)
            title = " ".join(rng.sample(words, 2)).title()
            text = " ".join(" ".join(drawn[i : i + 18]).capitalize() + "." for i in range(0, 90, 18))
            file.write(json.dumps({"title": title, "text": text}) + "\n")
            if number in asked:
                queries.append((" ".join(rng.sample(drawn, 10)), title))
    return queries


def scale(largest: int) -> None:
    home, rng = load_settings().home, random.Random(1)
    embedder = MiniLM(home)
    words = vocabulary(home / "models" / "all-MiniLM-L6-v2", rng)
    print(
        "| passages | indexing, s | its CPU, s | reopening, s | search, median ms | p95 | slowest | found |"
    )
    print("| --- " * 8 + "|")
    seconds = []
    for size in (largest // 10, largest):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "corpus.jsonl")
            queries = write_corpus(path, size, words, rng)
            start, cpu = time.perf_counter(), time.process_time()
            Corpus([path], Path(folder), embedder=embedder).close()
            seconds.append(time.perf_counter() - start)
            cpu, start = time.process_time() - cpu, time.perf_counter()
            with Corpus([path], Path(folder), embedder=embedder) as corpus:
                reopening, times, found = time.perf_counter() - start, [], 0
                for query, title in queries:
                    start = time.perf_counter()
                    found += title in [passage.title for passage in corpus.search(query)]
                    times.append((time.perf_counter() - start) * 1000)
        times.sort()
        print(
            f"| {size:,} | {seconds[-1]:.1f} | {cpu:.1f} | {reopening:.2f} | {statistics.median(times):.0f} "
            f"| {times[len(times) * 95 // 100]:.0f} | {times[-1]:.0f} | {found} of {len(queries)} |"
        )
    print(f"Ten times the passages took {seconds[1] / seconds[0]:.1f} times as long to index.")


def recall(folders: list[Path]) -> None:
    home = load_settings().home
    embedder = MiniLM(home)
    ways = {
        "words": {},
        "words, best matches embedded": {"embedder": embedder, "embed_up_to": 0},
        "words, all embedded": {"embedder": embedder, "embed_up_to": 10**9},
    }
    print("| set | ranked by | gold in the top 5 | in the top 10 | questions with all in the top 5 |")
    print("| --- " * 5 + "|")
    for folder in folders:
        lines = (folder / "dev.jsonl").read_text(encoding="utf-8").splitlines()
        questions = [json.loads(line) for line in lines]
        for way, options in ways.items():
            with Corpus([folder / "corpus.jsonl"], home, **options) as corpus:
                found = [[p.title for p in corpus.search(q["question"], 10)] for q in questions]
            gold = [set(question["support"]) for question in questions]
            at = {
                k: [len(g & set(f[:k])) / len(g) for g, f in zip(gold, found, strict=True)] for k in (5, 10)
            }
            figures = (statistics.mean(at[5]), statistics.mean(at[10]), at[5].count(1) / len(gold))
            print(f"| {folder.name} | {way} | " + " | ".join(f"{figure:.2f}" for figure in figures) + " |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("scale").add_argument("--passages", type=int, default=100_000)
    commands.add_parser("recall").add_argument("folders", type=Path, nargs="+")
    arguments = parser.parse_args()
    scale(arguments.passages) if arguments.command == "scale" else recall(arguments.folders)
