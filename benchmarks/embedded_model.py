"""Speed and peak memory of an embedded model. Run it on an idle machine.

python benchmarks/embedded_model.py HuggingFaceTB/SmolLM2-1.7B-Instruct HOME [--full-context]
"""

import argparse
import sys
import time
from pathlib import Path

from factwalk.metering import Meter
from factwalk.models.base import Prompt
from factwalk.models.local import LocalModel

SENTENCE = "The river flows past a quiet town and on into the sea. "


def measure(label, work):
    started = time.perf_counter()
    with Meter().running() as meter:
        work()
    seconds, usage = time.perf_counter() - started, meter.usage
    read = usage.input_tokens - usage.cached_tokens
    print(f"{label}: {seconds:.2f} s, {read} tokens read, {usage.output_tokens} written")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("home", type=Path)
    parser.add_argument("--full-context", action="store_true", help="also read a prompt of 3,900 tokens")
    arguments = parser.parse_args()

    started = time.perf_counter()
    model = LocalModel(arguments.source, arguments.home)
    print(f"open: {time.perf_counter() - started:.2f} s")
    prefix, options = SENTENCE * 30, ["yes", "no"]
    measure("choose, new prefix", lambda: model.choose(Prompt("Is it wet?", prefix), options))
    measure("choose, known prefix", lambda: model.choose(Prompt("Does it reach the sea?", prefix), options))
    measure("write", lambda: list(model.stream(Prompt("Tell a long story.", prefix), 40)))
    measure("embed 100 names", lambda: model.embedder.embed([f"length of river {n}" for n in range(100)]))
    if arguments.full_context:
        long = SENTENCE * (3900 // model.count_tokens(SENTENCE.strip()))
        measure("full context", lambda: list(model.stream(Prompt(long), 8)))
    if sys.platform != "win32":
        import resource

        unit = 1 if sys.platform == "darwin" else 1024
        print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
