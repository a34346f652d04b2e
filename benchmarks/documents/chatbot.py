"""Extracts a site on loopback, and scores the answers to its visitors' questions.

    python benchmarks/documents/chatbot.py SITE_DIR scoring --run festival.db

An answer is right if it is grounded and has the expected values and no others, or is not grounded where
the site has no answer. A sentence counts as the value that it holds. The same --run spares the extraction.
"""

import argparse
import json
import statistics
from collections import Counter
from dataclasses import replace
from datetime import date
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import factwalk
from factwalk.answering.ways import walk
from factwalk.evaluation.questions import read_cases
from factwalk.researching.extraction import extract
from factwalk.text import mentions
from factwalk.text.amounts import day_in

# The site's sitemap and markup name this address, and the questions are asked on this day.
ADDRESS, TODAY = ("127.0.0.1", 18741), date(2027, 1, 1)


def on_the_day(question, graph, model):
    return walk(replace(question, today=TODAY), graph, model)


def is_right(case, answer):
    def gives(value, gold):
        return mentions(value, gold) or day_in(value) == gold

    if not (case.answers and answer.grounded):
        return not (case.answers or answer.grounded)
    shown = [*answer.values, *(cell for row in answer.rows for cell in row if cell)]
    found = all(any(gives(value, gold) for value in shown) for gold in case.answers)
    return found and max(len(answer.rows), 1) <= len(case.answers)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("site", type=Path)
    parser.add_argument("part", choices=("tuning", "scoring"))
    parser.add_argument("--run", type=Path, required=True)
    options = parser.parse_args()
    with ThreadingHTTPServer(ADDRESS, partial(SimpleHTTPRequestHandler, directory=options.site)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        extract("http://{}:{}/".format(*ADDRESS), run=options.run, exclude=["/archive/"])
        server.shutdown()
    outcomes, seconds = Counter(), []
    for case in read_cases(Path(__file__).parent / options.part / "festival.jsonl"):
        answer = factwalk.ask(case.question, graph=options.run, method=on_the_day, strict=True)
        missed = (
            "wrong while grounded" if answer.grounded else "unsure" if answer.alternatives else "declined"
        )
        outcomes[outcome := "right" if is_right(case, answer) else missed] += 1
        seconds.append(answer.usage.seconds)
        if options.part == "tuning":
            print(outcome, case.question, answer.answer, answer.query or answer.plan, sep=" | ", flush=True)
    print(json.dumps({**outcomes, "median seconds": round(statistics.median(seconds), 1)}, indent=2))


if __name__ == "__main__":
    main()
